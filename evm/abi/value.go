package abi

import (
	"encoding/json"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/internal/text"
)

// Value is a decoded value as replies show it.
type Value struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Value is a string (numbers in decimal, addresses checksummed, bytes in hex), a bool, a
	// [Record] for a tuple with named fields, or []any for other tuples and for arrays.
	Value any `json:"value"`
	// Formatted is the value for people, such as "1.5 USDC", where its unit is known.
	Formatted string `json:"formatted,omitempty"`
}

// Text returns the value on one line: Formatted if set, a string in quotes, arrays and tuples as JSON.
func (v Value) Text() string {
	if v.Formatted != "" {
		return v.Formatted
	}
	if s, ok := v.Value.(string); ok {
		if v.Type == "string" {
			return text.Quote(s, -1)
		}
		return s
	}
	encoded, _ := json.Marshal(v.Value) // strings, booleans and lists of them always marshal
	return string(encoded)
}

// Record is a tuple with named fields. It marshals as a JSON object in declared order.
type Record []Field

// Field is one field of a [Record].
type Field struct {
	Name  string
	Value any
}

// MarshalJSON writes the record as an object.
func (r Record) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, field := range r {
		pair, err := json.Marshal(map[string]any{field.Name: field.Value})
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, pair[1:len(pair)-1]...)
	}
	return append(out, '}'), nil
}

// Values pairs plain values with their parameters, for a reply. Hidden characters in strings are
// escaped; use [Bound] to cap the size. The result is not nil.
func Values(params []Param, values []any) []Value {
	out := make([]Value, min(len(params), len(values)))
	for i := range out {
		out[i] = Value{Name: params[i].Name, Type: params[i].Canonical()}
		s, err := shapeOf(params[i], 0)
		if err != nil {
			s = &shape{}
		}
		out[i].Value = s.show(values[i])
	}
	return out
}

func (s *shape) show(value any) any {
	switch v := value.(type) {
	case *big.Int:
		return FormatAmount(v, Unit{Decimals: s.scale})
	case common.Address:
		return v.Hex()
	case common.Hash:
		return v.Hex()
	case []byte:
		return hexutil.Encode(v)
	case bool:
		return v
	case []any:
		if s.elem != nil || len(v) == len(s.fields) {
			return s.showItems(v)
		}
	}
	return text.Clean(fmt.Sprint(value), -1)
}

func (s *shape) showItems(values []any) any {
	items := make([]any, len(values))
	for i, value := range values {
		items[i] = s.child(i).show(value)
	}
	if s.class != classTuple {
		return items
	}
	record, seen := make(Record, len(items)), make(map[string]bool, len(items))
	for i, field := range s.fields {
		if field.Name == "" || seen[field.Name] {
			return items
		}
		record[i], seen[field.Name] = Field{field.Name, items[i]}, true
	}
	return record
}
