package action

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Limits on an action's input.
const (
	MaxInputBytes = 4 << 20
	MaxInputDepth = 64
	// MaxInputValues bounds the memory that parsing takes, which is far more for a value than for a byte.
	MaxInputValues = 200_000
)

// maxExactNumber is the largest integer that no JSON library has rounded on the way here.
const maxExactNumber = 1<<53 - 1

// Normalize brings input to the advertised schema, or says why it does not fit. Where the schema
// has a string, a number, boolean, array or object becomes its JSON text; where it has another
// type, JSON text is read; a lone value stands for a list of one; null stands for absent.
func (a *Action) Normalize(input json.RawMessage) (json.RawMessage, error) {
	if len(input) > MaxInputBytes {
		return nil, fault.New(fault.LimitExceeded, "Send less in one call.", "the input is larger than %d bytes", MaxInputBytes)
	}
	// Escapes count too: JSON text inside a string can spell its commas with them.
	if bytes.Count(input, []byte(","))+bytes.Count(input, []byte("["))+bytes.Count(input, []byte(`\u00`)) > MaxInputValues {
		return nil, fault.New(fault.LimitExceeded, "Send less in one call.", "the input holds more than %d values", MaxInputValues)
	}
	if !utf8.Valid(input) {
		return nil, notUTF8()
	}
	var value any
	if len(bytes.TrimSpace(input)) > 0 {
		var err error
		if value, err = parseJSON(input); err != nil {
			return nil, fault.Wrap(err, fault.InvalidInput, a.advice(), "the input is not valid JSON: %s", text.Clean(strings.TrimPrefix(err.Error(), "jsontext: "), 200))
		}
	}
	if value == nil {
		value = map[string]any{}
	}
	if err := checkLimits(value, 0); err != nil {
		return nil, err
	}
	value, err := conform(a.Schema(), value, "")
	if err != nil {
		return nil, fault.Wrap(err, fault.InvalidInput, a.advice(), "%v", err)
	}
	return json.Marshal(value)
}

// TextInput returns the input whose fields are strings or lists of them, as flags and queries give them.
func TextInput(fields map[string]any) (json.RawMessage, error) {
	if !utf8.ValidString(fmt.Sprint(fields)) {
		return nil, notUTF8()
	}
	return json.Marshal(fields)
}

// notUTF8 refuses what encoding/json would silently turn into other characters.
func notUTF8() error {
	return fault.New(fault.InvalidInput, "Save or send it as UTF-8; give other bytes as hex.", "the input is not UTF-8 text")
}

func (a *Action) advice() string {
	advice := a.Name + " takes a JSON object with " + fieldList(a.Schema()) + "."
	if a.Example != "" {
		advice += " Example: " + a.Example
	}
	return advice
}

func fieldList(s *jsonschema.Schema) string {
	names := fieldsOf(s)
	if len(names) == 0 {
		return "no fields"
	}
	return strings.Join(names, ", ")
}

// checkLimits refuses deep nesting, and numbers that a client may have rounded before sending.
func checkLimits(value any, depth int) error {
	if depth > MaxInputDepth {
		return fault.New(fault.LimitExceeded, "Send a flatter value.", "the input is nested more than %d deep", MaxInputDepth)
	}
	switch v := value.(type) {
	case json.Number:
		if f, _ := v.Float64(); math.Abs(f) > maxExactNumber {
			return fault.New(fault.InvalidInput, "Send it as a decimal string, in quotes.",
				"the JSON number %s is past 2^53, so it may have been rounded", text.Clean(v.String(), 80))
		}
	case []any:
		for _, item := range v {
			if err := checkLimits(item, depth+1); err != nil {
				return err
			}
		}
	case map[string]any:
		for _, item := range v {
			if err := checkLimits(item, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func conform(s *jsonschema.Schema, value any, path string) (any, error) {
	if s == nil || s.Type == "" {
		return value, nil
	}
	if written, ok := value.(string); ok && s.Type != "string" {
		parsed, err := parseJSON([]byte(written))
		// Only a list is read out of text meant for a list: "007" or "null" must stay as typed.
		if _, isList := parsed.([]any); err == nil && (isList || s.Type != "array") {
			value = parsed
		}
	}
	switch s.Type {
	case "string":
		if value != nil {
			return asText(value)
		}
	case "array":
		return conformArray(s, value, path)
	case "object":
		if fields, ok := value.(map[string]any); ok {
			return conformObject(s, fields, path)
		}
	case "boolean":
		if _, ok := value.(bool); ok {
			return value, nil
		}
	case "integer", "number":
		if n, ok := value.(json.Number); ok {
			return conformNumber(s, n, path)
		}
	}
	if path == "" {
		path = "the input"
	}
	got, _ := json.Marshal(value)
	return nil, fmt.Errorf("%s must be of type %s, not %s", path, s.Type, text.Clean(string(got), 60))
}

func asText(value any) (string, error) {
	if s, ok := value.(string); ok {
		return s, nil
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(b.String(), "\n"), err
}

func conformNumber(s *jsonschema.Schema, n json.Number, path string) (any, error) {
	f, _ := n.Float64()
	switch {
	case s.Minimum != nil && f < *s.Minimum:
		return nil, fmt.Errorf("%s must be at least %v", path, *s.Minimum)
	case s.Maximum != nil && f > *s.Maximum:
		return nil, fmt.Errorf("%s must be at most %v", path, *s.Maximum)
	case s.Type == "number":
		return n, nil
	case f != math.Trunc(f):
		return nil, fmt.Errorf("%s must be a whole number", path)
	case math.Abs(f) > maxExactNumber:
		return nil, fmt.Errorf("%s is too large", path)
	}
	return int64(f), nil
}

func conformArray(s *jsonschema.Schema, value any, path string) (any, error) {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	for i, item := range items {
		var err error
		if items[i], err = conform(s.Items, item, path+"["+strconv.Itoa(i)+"]"); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func conformObject(s *jsonschema.Schema, fields map[string]any, path string) (any, error) {
	if path != "" {
		path += "."
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		property, declared := s.Properties[name]
		if !declared {
			if property = s.AdditionalProperties; property != nil && property.Not != nil {
				return nil, unknownField(s, fields, path, name)
			}
		}
		if fields[name] == nil {
			delete(fields, name)
			continue
		}
		var err error
		if fields[name], err = conform(property, fields[name], path+text.Clean(name, 80)); err != nil {
			return nil, err
		}
	}
	for _, name := range s.Required {
		if _, ok := fields[name]; !ok {
			return nil, fmt.Errorf("%s%s is required", path, name)
		}
	}
	return fields, nil
}

// unknownField suggests the one required field that is missing, since "to" for "address" is a
// likelier slip than any misspelling, and else the nearest name.
func unknownField(s *jsonschema.Schema, fields map[string]any, path, name string) error {
	near := slices.DeleteFunc(slices.Clone(s.Required), func(required string) bool { return fields[required] != nil })
	if len(near) != 1 {
		near = text.Nearest(name, fieldsOf(s), 1)
	}
	hint := "the fields are " + fieldList(s)
	if len(near) > 0 {
		hint = "did you mean " + near[0]
	}
	return fmt.Errorf("unknown field %s (%s)", text.Quote(path+name, 80), hint)
}
