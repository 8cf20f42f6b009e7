package text

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
)

// JSONProblem words an error of [json.Unmarshal] on data for whoever wrote the file: it gives the
// line, and names no Go type.
func JSONProblem(data []byte, err error) string {
	line := func(offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("line %d: %s cannot be a JSON %s", line(min(wrong.Offset, int64(len(data)))), cmp.Or(wrong.Field, "the whole"), Clean(wrong.Value, 40))
	}
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	switch {
	case !ok || syntax.Offset > int64(len(data)):
		return Clean(err.Error(), 160)
	case syntax.Offset == 0:
		return "it is empty"
	}
	r, size := utf8.DecodeLastRune(data[:syntax.Offset])
	at, problem := syntax.Offset-int64(size), err.Error()
	switch {
	case r >= utf8.RuneSelf && r != utf8.RuneError:
		problem = Stray(r)
	case r == '/':
		problem = "JSON has no comments"
	case (r == '}' || r == ']') && bytes.HasSuffix(bytes.TrimSpace(data[:at]), []byte(",")):
		problem = fmt.Sprintf("a comma stands before %q", r)
	}
	return fmt.Sprintf("line %d: %s", line(at), problem)
}

// Stray describes a character beyond ASCII that a parser stopped at.
func Stray(r rune) string {
	return fmt.Sprintf("unexpected %U, which may be a curly quote or a special space from a web page or word processor", r)
}

// JSONSize is how many bytes v takes in a reply. It is for values that always marshal.
func JSONSize(v any) int {
	data, _ := json.Marshal(v)
	return len(data)
}
