package abi

import (
	"encoding/json"
	"strings"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

type form uint8

const (
	formText form = iota // a whole argument, or a JSON string
	formBare             // a number, boolean or other word without quotes
	formList
	formObject
)

// literal is an argument as it was written. Numbers stay text, so nothing is rounded.
type literal struct {
	form  form
	text  string
	items []literal
	keys  []string
}

func opensLiteral(s string) bool {
	s = strings.TrimSpace(s)
	return s != "" && strings.IndexByte("[{(", s[0]) >= 0
}

// parseLiteral reads JSON, and also cast's notation: (0xab…,[1,2]), with no quotes.
func parseLiteral(s string) (literal, error) {
	r := literalReader{rest: s}
	value, err := r.value(0)
	if err == nil && strings.TrimSpace(r.rest) != "" {
		err = r.expected("the end")
	}
	return value, err
}

type literalReader struct{ rest string }

func (r *literalReader) accept(c string) (found bool) {
	r.rest, found = strings.CutPrefix(strings.TrimSpace(r.rest), c)
	return found
}

func (r *literalReader) value(depth int) (literal, error) {
	switch {
	case depth > maxDepth:
		return literal{}, tooDeep()
	case r.accept("["):
		return r.group(formList, "]", depth)
	case r.accept("("):
		return r.group(formList, ")", depth)
	case r.accept("{"):
		return r.group(formObject, "}", depth)
	default:
		return r.scalar()
	}
}

func (r *literalReader) group(f form, end string, depth int) (literal, error) {
	group := literal{form: f}
	for !r.accept(end) {
		if len(group.items) > 0 && !r.accept(",") {
			return group, r.expected(`"," or "` + end + `"`)
		}
		if f == formObject {
			key, err := r.scalar()
			if err != nil {
				return group, err
			}
			if !r.accept(":") {
				return group, r.expected(`":"`)
			}
			group.keys = append(group.keys, key.text)
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return group, err
		}
		group.items = append(group.items, item)
	}
	return group, nil
}

func (r *literalReader) scalar() (literal, error) {
	r.rest = strings.TrimSpace(r.rest)
	if strings.HasPrefix(r.rest, `"`) {
		return r.quoted()
	}
	end := strings.IndexAny(r.rest, `,:[](){}"`)
	if end <= 0 {
		return literal{}, r.expected("a value and a closing bracket")
	}
	bare := literal{form: formBare, text: strings.TrimSpace(r.rest[:end])}
	r.rest = r.rest[end:]
	return bare, nil
}

func (r *literalReader) quoted() (literal, error) {
	special := func(c rune) bool { return c < ' ' || c > '~' || c == '\\' }
	if plain, rest, closed := strings.Cut(r.rest[1:], `"`); closed && !strings.ContainsFunc(plain, special) {
		r.rest = rest
		return literal{text: plain}, nil
	}
	for i := 1; i < len(r.rest); i++ {
		switch r.rest[i] {
		case '\\':
			i++
		case '"':
			var value literal
			if json.Unmarshal([]byte(r.rest[:i+1]), &value.text) != nil {
				return value, r.expected("a JSON string")
			}
			r.rest = r.rest[i+1:]
			return value, nil
		}
	}
	return literal{}, r.expected("a closing quote")
}

func (r *literalReader) expected(what string) error {
	const advice = `Write an array or tuple as JSON, as in ["0x…", "100"].`
	if r.rest == "" {
		return fault.New(fault.InvalidInput, advice, "bad JSON: expected %s, but the text ends", what)
	}
	return fault.New(fault.InvalidInput, advice, "bad JSON: expected %s at %s", what, text.Quote(r.rest, 30))
}
