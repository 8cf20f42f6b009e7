package abi

import (
	"encoding/json"
	"slices"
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
	form form
	text string
	// key is its name, if it is inside an object.
	key   string
	items []literal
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

type literalReader struct {
	rest string
	// open holds the items of the groups that are being read, so that each group is allocated once.
	open []literal
}

func (r *literalReader) accept(c byte) bool {
	r.skipSpace()
	found := r.rest != "" && r.rest[0] == c
	if found {
		r.rest = r.rest[1:]
	}
	return found
}

func (r *literalReader) skipSpace() {
	if r.rest != "" && (r.rest[0] <= ' ' || r.rest[0] > '~') {
		r.rest = strings.TrimSpace(r.rest)
	}
}

func (r *literalReader) value(depth int) (literal, error) {
	switch {
	case depth > maxDepth:
		return literal{}, tooDeep()
	case r.accept('['):
		return r.group(formList, ']', depth)
	case r.accept('('):
		return r.group(formList, ')', depth)
	case r.accept('{'):
		return r.group(formObject, '}', depth)
	default:
		return r.scalar()
	}
}

func (r *literalReader) group(f form, end byte, depth int) (literal, error) {
	first := len(r.open)
	for !r.accept(end) {
		if len(r.open) > first && !r.accept(',') {
			return literal{}, r.expected(`"," or "` + string(end) + `"`)
		}
		var key literal
		if f == formObject {
			var err error
			if key, err = r.scalar(); err != nil {
				return literal{}, err
			}
			if !r.accept(':') {
				return literal{}, r.expected(`":"`)
			}
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return literal{}, err
		}
		item.key = key.text
		r.open = append(r.open, item)
	}
	items := r.open[first:]
	if r.open = r.open[:first]; depth > 0 {
		items = slices.Clone(items)
	}
	return literal{form: f, items: items}, nil
}

func (r *literalReader) scalar() (literal, error) {
	r.skipSpace()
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
	if plain, rest, closed := strings.Cut(r.rest[1:], `"`); closed && text.IsPlain(plain) && !strings.Contains(plain, `\`) {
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
