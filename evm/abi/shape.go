package abi

import (
	"strconv"
	"strings"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	word = 32
	// maxDepth bounds the nesting of arrays and tuples, in types and in arguments.
	maxDepth = 32
	// maxStaticBytes bounds a fixed-size type, far above what a block can carry.
	maxStaticBytes = 1 << 25
	// maxName bounds an identifier.
	maxName = 256

	typeAdvice = "Use ABI types such as address, uint256, bytes32, string or (address,uint256)[]. Write a contract as address, an enum as uint8 and a struct as a tuple."
)

type class uint8

const (
	classUint class = iota
	classInt
	classAddress
	classBool
	classFixedBytes
	classBytes
	classString
	classSlice
	classArray
	classTuple
)

// shape is a parameter with its type analysed.
type shape struct {
	Param
	class class
	// size counts the bits of a number, the bytes of a bytesN or the items of an array.
	size int
	// scale counts the decimals of a fixed-point number.
	scale   uint8
	elem    *shape
	fields  []*shape
	dynamic bool
	// head is the room that the value takes in its parent.
	head int
}

// child returns the shape of the i-th item of an array or tuple.
func (s *shape) child(i int) *shape {
	if s.class == classTuple {
		return s.fields[i]
	}
	return s.elem
}

// shapeOfList analyses a parameter list as one tuple.
func shapeOfList(params []Param, depth int) (*shape, error) {
	s := &shape{Type: "tuple", Components: params, class: classTuple, size: len(params)}
	for _, p := range params {
		field, err := shapeOf(p, depth+1)
		if err != nil {
			return nil, err
		}
		s.fields = append(s.fields, field)
		s.dynamic = s.dynamic || field.dynamic
		s.head += field.head
	}
	if s.dynamic {
		s.head = word
	}
	return s, nil
}

func shapeOf(p Param, depth int) (*shape, error) {
	if depth > maxDepth {
		return nil, tooDeep()
	}
	if elem, ok := p.Elem(); ok {
		return shapeOfArray(p, elem, depth)
	}
	if p.Type == "tuple" {
		if len(p.Components) == 0 {
			return nil, fault.New(fault.InvalidInput, "List the tuple's fields, as in (address,uint256).", "a tuple has no fields")
		}
		s, err := shapeOfList(p.Components, depth)
		if err == nil {
			s.Param = p
		}
		return s, err
	}
	s := &shape{Param: p, head: word}
	if !s.setElementary() {
		return nil, unknownType(p.Type)
	}
	return s, nil
}

func shapeOfArray(p, elem Param, depth int) (*shape, error) {
	inner, err := shapeOf(elem, depth+1)
	if err != nil {
		return nil, err
	}
	s := &shape{Param: p, class: classSlice, elem: inner, dynamic: true, head: word}
	length, closed := strings.CutSuffix(p.Type[len(elem.Type)+1:], "]")
	if closed && length == "" {
		return s, nil
	}
	s.class, s.size, s.dynamic = classArray, positive(length), inner.dynamic
	if !closed || s.size == 0 {
		return nil, unknownType(p.Type)
	}
	if s.size > maxStaticBytes/inner.head {
		return nil, fault.New(fault.LimitExceeded, "Check the array's length.", "type %s takes more than %d bytes", text.Quote(p.Type, 60), maxStaticBytes)
	}
	if !s.dynamic {
		s.head = s.size * inner.head
	}
	return s, nil
}

func (s *shape) setElementary() bool {
	switch s.Type {
	case "address":
		s.class = classAddress
	case "bool":
		s.class = classBool
	case "string":
		s.class, s.dynamic = classString, true
	case "bytes":
		s.class, s.dynamic = classBytes, true
	case "function":
		s.class, s.size = classFixedBytes, 24
	default:
		return s.setSized()
	}
	return true
}

func (s *shape) setSized() bool {
	if size, ok := strings.CutPrefix(s.Type, "bytes"); ok {
		s.class, s.size = classFixedBytes, positive(size)
		return s.size >= 1 && s.size <= word
	}
	signed, unsigned := strings.CutPrefix(s.Type, "u")
	if !unsigned {
		s.class = classInt
	}
	if bits, ok := strings.CutPrefix(signed, "int"); ok {
		s.size = positive(bits)
	} else if sizes, ok := strings.CutPrefix(signed, "fixed"); ok {
		bits, decimals, _ := strings.Cut(sizes, "x")
		if scale := positive(decimals); scale >= 1 && scale <= 80 {
			s.size, s.scale = positive(bits), uint8(scale)
		}
	}
	return s.size >= 8 && s.size <= 256 && s.size%8 == 0
}

// positive reads a number with no sign or leading zero, or returns 0.
func positive(s string) int {
	if s == "" || s[0] < '1' || s[0] > '9' {
		return 0
	}
	n, err := strconv.Atoi(s)
	if err != nil {
		return 0
	}
	return n
}

func unknownType(name string) error {
	return fault.New(fault.InvalidInput, typeAdvice, "%s is not an ABI type", text.Quote(name, 60))
}

func tooDeep() error {
	return fault.New(fault.LimitExceeded, "Check the brackets.", "arrays and tuples nest more than %d deep", maxDepth)
}

func isIdentifier(s string) bool {
	if s == "" || len(s) > maxName || isDigit(s[0]) {
		return false
	}
	for i := range len(s) {
		if !isWordByte(s[i]) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '$'
}
