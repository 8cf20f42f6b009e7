// Package tomlfile reads the TOML files that users write, strictly: a misspelt key is an error.
package tomlfile

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const maxBytes = 1 << 20

// Read fills into from the file at path. manual names the page that lists the keys.
// Errors give the line and never quote it, since it may hold a secret.
func Read(path, manual string, into any) error {
	data, err := text.ReadFile(path, maxBytes)
	if err != nil {
		return fault.Wrap(err, fault.InvalidConfig, fault.From(err).Next, "%s", fault.From(err).Message)
	}
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(into)
	var (
		unknown   *toml.StrictMissingError
		malformed *toml.DecodeError
	)
	switch {
	case err == nil:
		var tree any
		_ = toml.Unmarshal(data, &tree) // it has just been parsed
		if key := repeatedKey(tree); key != "" {
			return fault.New(fault.InvalidConfig, "Keep one, in lower case.", "%s has the key %s twice, in different cases", path, text.Quote(key, 80))
		}
		return nil
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		return fault.Wrap(err, fault.InvalidConfig, "Correct or remove it; "+manual+" lists the keys.",
			"%s, line %d: unknown key %s", path, line, text.Quote(strings.Join(unknown.Errors[0].Key(), "."), 80))
	case errors.As(err, &malformed):
		line, column := malformed.Position()
		problem, next := explain(strings.TrimPrefix(malformed.Error(), "toml: "), characterAt(data, line, column))
		return fault.Wrap(err, fault.InvalidConfig, next+" See "+manual+".", "%s, line %d, column %d: %s", path, line, column, problem)
	default:
		return fault.Wrap(err, fault.InvalidConfig, "Correct the file; see "+manual+".", "%s: %v", path, err)
	}
}

// repeatedKey finds keys that differ only in case, which the decoder would take for one.
func repeatedKey(node any) string {
	children, _ := node.([]any)
	table, _ := node.(map[string]any)
	seen := map[string]bool{}
	for key, child := range table {
		if key = strings.ToLower(key); seen[key] {
			return key
		}
		seen[key], children = true, append(children, child)
	}
	for _, child := range children {
		if key := repeatedKey(child); key != "" {
			return key
		}
	}
	return ""
}

// explain turns the parser's message about the character r into a cause and a next step.
func explain(message string, r rune) (problem, next string) {
	switch {
	case r >= utf8.RuneSelf && r != utf8.RuneError:
		return text.Stray(r), "Type the line again, with plain spaces and straight quotes."
	case strings.Contains(message, "escape"):
		return message, `Write a Windows path in single quotes, as in path = 'C:\Users\me\out'.`
	case strings.HasPrefix(message, "cannot decode"):
		problem, _, _ = strings.Cut(strings.Replace(message, "cannot decode", "this key does not take a", 1), " into ")
		return problem, "Write numbers, true and false without quotes, text in quotes, and lists in [brackets]."
	default:
		return message, `Correct the line: text goes in straight quotes, as in key = "value".`
	}
}

// characterAt counts lines and the bytes of a line from 1.
func characterAt(data []byte, line, column int) (r rune) {
	if lines := bytes.Split(data, []byte("\n")); line >= 1 && line <= len(lines) && column >= 1 && column <= len(lines[line-1]) {
		r, _ = utf8.DecodeRune(lines[line-1][column-1:])
	}
	return r
}
