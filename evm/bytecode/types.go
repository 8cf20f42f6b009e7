package bytecode

import (
	"slices"
	"strconv"
)

// word is a type that fits one word. The zero word is unknown.
type word struct {
	kind  kind
	bytes uint8
}

type kind uint8

const (
	unsigned kind = iota + 1
	signed
	fixedBytes
	address
	boolean
	decimal
)

func (w word) known() bool { return w.kind != 0 }

func (w word) append(out []byte) []byte {
	switch w.kind {
	case signed:
		return strconv.AppendInt(append(out, "int"...), 8*int64(w.bytes), 10)
	case fixedBytes:
		return strconv.AppendInt(append(out, "bytes"...), int64(w.bytes), 10)
	case unsigned:
		return strconv.AppendInt(append(out, "uint"...), 8*int64(w.bytes), 10)
	case address:
		return append(out, "address"...)
	case boolean:
		return append(out, "bool"...)
	case decimal:
		return append(out, "fixed168x10"...)
	}
	return append(out, "uint256"...)
}

// lowBits is the type of a word in which only so many low bits may be set.
func lowBits(n int) word {
	switch {
	case n == 1:
		return word{boolean, 1}
	case n == 160:
		return word{address, 20}
	case n%8 == 0 && n > 0 && n < 256:
		return word{unsigned, uint8(n / 8)}
	}
	return word{}
}

// cleanup returns the type that the operation v forces its operand a into, if it is a cleanup.
func (m *machine) cleanup(v *value) word {
	switch v.op {
	case opAnd:
		switch start, length := m.ones(v.b); {
		case length == 0 || length%8 != 0:
		case start+length == 256:
			return word{fixedBytes, uint8(length / 8)}
		case start == 0:
			return lowBits(length)
		}
	case opSignextend:
		if v.b.below(32) {
			return word{signed, uint8(v.b.sum + 1)}
		}
	case opIszero:
		if v.a.op == opIszero {
			return word{boolean, 1}
		}
	}
	return word{}
}

// typ is an ABI type, with what only the whole contract can settle left open.
type typ struct {
	form form
	// word is the type of a single word, where the code at hand shows it; guess is for when
	// nothing else does.
	word, guess word
	// from settles the rest: which word, or string or bytes.
	from *variable
	// parts holds the members of a tuple, or the element of an array.
	parts []typ
	// length is that of a fixed array.
	length int
	// indirect is set for an argument that an offset leads to, so that some part of it is dynamic.
	indirect bool
}

type form uint8

const (
	oneWord form = iota
	byteString
	tuple
	fixedArray
	dynamicArray
)

// element makes one type of the members that an array's element has.
func element(members []typ) []typ {
	if len(members) == 1 {
		return members
	}
	return []typ{{form: tuple, parts: members}}
}

// spell writes a type list in canonical form.
func (m *machine) spell(types []typ) string {
	m.text = m.appendTypes(m.text[:0], types)
	return string(m.text)
}

func (m *machine) appendTypes(out []byte, types []typ) []byte {
	for i, t := range types {
		if i > 0 {
			out = append(out, ',')
		}
		switch t.form {
		case oneWord:
			out = m.settle(t).append(out)
		case byteString:
			if m.isText(t) {
				out = append(out, "string"...)
			} else {
				out = append(out, "bytes"...)
			}
		case tuple:
			out = append(m.appendTypes(append(out, '('), t.parts), ')')
		case fixedArray:
			out = append(m.appendTypes(out, t.parts), '[')
			out = append(strconv.AppendInt(out, int64(t.length), 10), ']')
		case dynamicArray:
			out = append(m.appendTypes(out, t.parts), "[]"...)
		}
	}
	return out
}

func (t typ) dynamic() bool {
	return t.form == byteString || t.form == dynamicArray || slices.ContainsFunc(t.parts, typ.dynamic)
}
