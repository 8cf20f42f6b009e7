package abi

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Env looks up what arguments refer to. Each function gets the innermost parameter; the item of
// an array has the array's name.
type Env struct {
	// Address resolves text that is not hex. If nil, only hex is accepted.
	Address func(p Param, text string) (common.Address, error)
	// Unit resolves every symbol after a number, ether included. If nil, [EtherUnit] does.
	Unit func(p Param, symbol string) (Unit, error)
	// Amount, if set, reads every number that has a symbol, and Unit is not used. The very
	// pointer that it returns becomes the value.
	Amount func(p Param, text string) (*big.Int, error)
}

// Conversion shows what a name or an amount with a unit was taken to mean.
type Conversion struct {
	Field string `json:"field"`
	Input string `json:"input"`
	Value string `json:"value"`
}

// ParseArgs turns text into one value for each parameter. An array is JSON text, and a tuple a
// JSON array or object. All arguments may also come as one JSON object, by name, or as one JSON
// array when there are several.
func ParseArgs(params []Param, args []string, env Env) ([]any, []Conversion, error) {
	list, err := shapeOfList(params, 0)
	if err != nil {
		return nil, nil, err
	}
	r := argReader{env: env}
	values, err := r.arguments(list, args)
	if err != nil {
		failure := *fault.From(err)
		if failure.Code == fault.InvalidInput {
			failure.Next += " Expected arguments: (" + text.Clean(join(params, Param.String, ", "), 1000) + ")."
		}
		return nil, nil, &failure
	}
	return values, r.conversions, nil
}

// spread returns the arguments, if args is one object or array that holds them all.
func spread(params []Param, args []string) ([]literal, bool) {
	if len(args) != 1 || !opensLiteral(args[0]) {
		return nil, false
	}
	if len(params) == 1 && strings.TrimSpace(args[0])[0] != '{' {
		return nil, false // a list is then the one argument, and is not parsed twice
	}
	whole, err := parseLiteral(args[0])
	if err != nil {
		return nil, false
	}
	if whole.form == formList {
		return whole.items, len(whole.items) == len(params)
	}
	items, err := byName(params, whole)
	if err == nil && len(params) == 1 && params[0].Type == "tuple" {
		// A tuple whose only field has the tuple's own name.
		if _, err := byName(params[0].Components, whole); err == nil && items[0].form < formList {
			return nil, false
		}
	}
	return items, err == nil
}

// byName orders an object's values as params. A name's leading or trailing underscores are optional.
func byName(params []Param, object literal) ([]literal, error) {
	index := make(map[string]int, len(params))
	note := func(name string, i int) {
		if _, taken := index[name]; taken {
			i = -1
		}
		index[name] = i
	}
	for i, p := range params {
		note("="+p.Name, i)
		note("~"+strings.Trim(p.Name, "_"), i)
	}
	const advice = "Give each field once by its name, or all of them in order as a JSON array."
	items, given := make([]literal, len(params)), make([]bool, len(params))
	for _, item := range object.items {
		key := item.key
		i, ok := index["="+key]
		if !ok {
			i, ok = index["~"+strings.Trim(key, "_")]
		}
		if !ok || i < 0 || key == "" {
			return nil, fault.New(fault.InvalidInput, advice, "no single field is named %s", text.Quote(key, 60))
		}
		if given[i] {
			return nil, fault.New(fault.InvalidInput, advice, "field %s is given twice", text.Quote(key, 60))
		}
		items[i], given[i] = item, true
	}
	if i := slices.Index(given, false); i >= 0 {
		return nil, fault.New(fault.InvalidInput, advice, "field %s is missing", label(params[i], i))
	}
	return items, nil
}

type argReader struct {
	env         Env
	conversions []Conversion
	// trail leads to the value that is being read. It is put into words only when someone needs it.
	trail []step
}

// step is the i-th item of an array, a tuple or the argument list.
type step struct {
	in *shape
	i  int
}

func (r *argReader) path() string {
	path := label(r.trail[0].in.Components[r.trail[0].i], r.trail[0].i)
	for _, s := range r.trail[1:] {
		if name := s.in.child(s.i).Name; s.in.class == classTuple && name != "" {
			path += "." + name
		} else {
			path += "[" + strconv.Itoa(s.i) + "]"
		}
	}
	return path
}

func (r *argReader) arguments(list *shape, args []string) ([]any, error) {
	items, together := spread(list.Components, args)
	switch {
	case together && list.size == 1 && list.fields[0].class == classString:
		// The object might have been meant as the string itself, so the reply shows the reading.
		r.conversions = []Conversion{{label(list.Components[0], 0), text.Clean(args[0], 200), text.Clean(items[0].text, 200)}}
	case together:
	case len(args) == list.size:
		items = make([]literal, len(args))
		for i, arg := range args {
			items[i].text = arg
		}
	default:
		return nil, wrongCount(list.Components, args)
	}
	values, err := r.items(list, items)
	if err != nil {
		return nil, fault.Within("argument "+r.path(), err)
	}
	return values, nil
}

func wrongCount(params []Param, args []string) error {
	given := len(args)
	if given == 1 && opensLiteral(args[0]) {
		whole, err := parseLiteral(args[0])
		if err == nil && whole.form == formObject {
			_, err = byName(params, whole)
		}
		if err != nil {
			return fault.Within("args", err)
		}
	}
	noun, next := "arguments", "Give one value for each, in order."
	if len(params) == 1 {
		noun = "argument"
		if _, isArray := params[0].Elem(); isArray || params[0].Type == "tuple" {
			next = "An array or tuple is one argument, with brackets of its own: [[1, 2]] as args."
		}
	}
	return fault.New(fault.InvalidInput, next, "expected %d %s, got %d", len(params), noun, given)
}

func (r *argReader) converted(input, value string) {
	r.conversions = append(r.conversions, Conversion{Field: r.path(), Input: text.Clean(input, 200), Value: value})
}

// items leaves the trail at the value that it fails on.
func (r *argReader) items(s *shape, items []literal) (values []any, err error) {
	values, depth := make([]any, len(items)), len(r.trail)
	for i, item := range items {
		r.trail = append(r.trail[:depth], step{s, i})
		if values[i], err = r.value(s.child(i), item); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (r *argReader) value(s *shape, in literal) (any, error) {
	if s.class < classSlice {
		return r.scalar(s, in)
	}
	items, err := itemsOf(s, in)
	if err != nil {
		return nil, err
	}
	return r.items(s, items)
}

func itemsOf(s *shape, in literal) (items []literal, err error) {
	if in.form == formText && opensLiteral(in.text) {
		if in, err = parseLiteral(in.text); err != nil {
			return nil, err
		}
	}
	switch {
	case in.form == formObject && s.class == classTuple:
		return byName(s.Components, in)
	case in.form != formList:
		return nil, fault.New(fault.InvalidInput, `Write it as JSON, as in ["0x…", "100"].`, "%s needs a JSON array", text.Clean(s.Canonical(), 200))
	case s.class != classSlice && len(in.items) != s.size:
		return nil, fault.New(fault.InvalidInput, "Give one value for each item.", "%s has %d items, got %d", text.Clean(s.Canonical(), 200), s.size, len(in.items))
	default:
		return in.items, nil
	}
}

func (r *argReader) scalar(s *shape, in literal) (any, error) {
	if in.form >= formList {
		return nil, fault.New(fault.InvalidInput, "Check the nesting of the arguments.", "%s takes one value, not an array or object", s.Type)
	}
	if in.form == formBare && in.text == "null" {
		return nil, fault.New(fault.InvalidInput, "Give a value: the ABI has no null.", "null is not a %s", s.Type)
	}
	switch s.class {
	case classString:
		if in.form == formBare && !json.Valid([]byte(in.text)) {
			return nil, fault.New(fault.InvalidInput, "Put strings in double quotes.", "bad JSON: %s has no quotes", text.Quote(in.text, 40))
		}
		return in.text, nil
	case classBool:
		switch strings.ToLower(strings.TrimSpace(in.text)) {
		case "true":
			return true, nil
		case "false":
			return false, nil
		}
		return nil, fault.New(fault.InvalidInput, "Give true or false.", "%s is not a bool", text.Quote(in.text, 40))
	case classAddress:
		return r.address(s, strings.TrimSpace(in.text))
	case classBytes, classFixedBytes:
		data, err := ParseHex(in.text)
		if err == nil && s.class == classFixedBytes && len(data) != s.size {
			err = fault.New(fault.InvalidInput, fmt.Sprintf("Give 0x and exactly %d hex digits; nothing is padded for you.", 2*s.size),
				"%s takes %d bytes, got %d", s.Type, s.size, len(data))
		}
		return data, err
	default:
		n, err := r.number(s, strings.TrimSpace(in.text))
		if err != nil {
			return nil, err
		}
		return n, s.checkRange(n)
	}
}

func (r *argReader) address(s *shape, in string) (common.Address, error) {
	if r.env.Address == nil || in == "" || LooksLikeAddress(in) {
		return ParseAddress(in)
	}
	address, err := r.env.Address(s.Param, in)
	if err == nil {
		r.converted(in, address.Hex())
	}
	return address, err
}

func (r *argReader) number(s *shape, in string) (*big.Int, error) {
	if s.scale > 0 {
		if d, ok := splitNumber(in); ok && d.symbol == "" && !d.hex {
			if n, exact := d.scaled(s.scale); exact {
				return n, nil
			}
		}
		return nil, fault.New(fault.InvalidInput, fmt.Sprintf("Give a number with at most %d decimals.", s.scale), "%s is not a %s", text.Quote(in, 90), s.Type)
	}
	if n, isDigits := smallNumber(in); isDigits {
		return n, nil
	}
	if in == "type("+s.Type+").max" {
		_, high := s.limits()
		r.converted(in, high.String())
		return high, nil
	}
	if slices.Contains([]string{"max", "unlimited", "infinite"}, strings.ToLower(in)) {
		return nil, fault.New(fault.InvalidInput, "If the largest number really is meant, write type("+s.Type+").max.", "%s is not a number", text.Quote(in, 20))
	}
	if AmountSymbol(in) == "" {
		return parseNumber(in, nil)
	}
	n, err := r.amount(s.Param, in)
	if err == nil {
		r.converted(in, n.String())
	}
	return n, err
}

// smallNumber is the quick way for the commonest number: digits that fit 64 bits.
func smallNumber(s string) (*big.Int, bool) {
	n, err := strconv.ParseUint(s, 10, 64)
	return new(big.Int).SetUint64(n), err == nil && len(s) <= maxAmountText
}

func (r *argReader) amount(p Param, in string) (*big.Int, error) {
	switch {
	case r.env.Amount != nil:
		return r.env.Amount(p, in)
	case r.env.Unit != nil:
		return parseNumber(in, func(symbol string) (Unit, error) { return r.env.Unit(p, symbol) })
	default:
		return parseNumber(in, nil)
	}
}
