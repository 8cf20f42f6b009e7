package abi

import (
	"encoding/binary"
	"reflect"
	"slices"

	gethabi "github.com/ethereum/go-ethereum/accounts/abi"

	"github.com/chaintool-go/chaintool/fault"
)

// level is the items of one argument list, dynamic tuple or dynamic array, for go-ethereum to lay out.
//
// Given a nested type whole, go-ethereum needs a reflect type for each shape, and Go never frees
// those. So it gets one level at a time, and sees only runs of words and byte strings.
type level struct {
	arguments gethabi.Arguments
	values    []any
	run       [][word]byte // the words since the last dynamic item
	head      int          // the bytes of head so far
	nested    []nesting
}

// nesting is an inner level, which is passed off as bytes. Its first word then replaces their length.
type nesting struct {
	offsetAt int
	first    [word]byte
}

func (l *level) add(s *shape, value any) error {
	switch s.class {
	case classSlice, classArray, classTuple:
		return l.addItems(s, value)
	case classString:
		if v, ok := value.(string); ok {
			l.addBytes([]byte(v))
			return nil
		}
	case classBytes:
		if v, ok := asBytes(value); ok {
			l.addBytes(v)
			return nil
		}
	default:
		w, err := s.toWord(value)
		l.run, l.head = append(l.run, w), l.head+word
		return err
	}
	return s.mismatch(value)
}

func (l *level) addItems(s *shape, value any) error {
	items := reflect.ValueOf(value)
	if items.Kind() != reflect.Slice || (s.class != classSlice && items.Len() != s.size) {
		return s.mismatch(value)
	}
	inner := l // a static array or tuple is its items in place
	if s.dynamic {
		inner = &level{}
	}
	if s.class != classTuple && s.elem.dynamic {
		inner.arguments = slices.Grow(inner.arguments, items.Len())
	} else if s.class != classTuple {
		inner.run = slices.Grow(inner.run, min(items.Len()*s.elem.head, maxStaticBytes)/word)
	}
	for i := range items.Len() {
		if err := inner.add(s.child(i), items.Index(i).Interface()); err != nil {
			return err
		}
	}
	if !s.dynamic {
		return nil
	}
	data, err := inner.pack()
	if err != nil {
		return err
	}
	n := nesting{offsetAt: l.head}
	if s.class == classSlice {
		binary.BigEndian.PutUint64(n.first[word-8:], uint64(items.Len())) //nolint:gosec // a length
	} else {
		n.first, data = [word]byte(data), data[word:]
	}
	l.nested = append(l.nested, n)
	l.addBytes(data)
	return nil
}

func (l *level) addBytes(data []byte) {
	l.endRun()
	l.push(gethabi.Type{T: gethabi.BytesTy}, data)
	l.head += word
}

func (l *level) endRun() {
	if len(l.run) > 0 {
		l.push(gethabi.Type{T: gethabi.ArrayTy, Size: len(l.run), Elem: &gethabi.Type{T: gethabi.FixedBytesTy, Size: word}}, l.run)
		l.run = nil
	}
}

func (l *level) push(t gethabi.Type, value any) {
	l.arguments, l.values = append(l.arguments, gethabi.Argument{Type: t}), append(l.values, value)
}

func (l *level) pack() ([]byte, error) {
	l.endRun()
	data, err := l.arguments.Pack(l.values...)
	if err != nil {
		return nil, fault.From(err)
	}
	for _, n := range l.nested {
		offset, _ := size(data[n.offsetAt:], len(data))
		copy(data[offset:], n.first[:])
	}
	return data, nil
}
