package abi

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/fault"
)

const (
	// Offsets may point at the same data many times. Decoding stops once it has read maxInflation
	// times the input and inflationSlack bytes more; go-ethereum's decoder has no such bound.
	maxInflation   = 8
	inflationSlack = 4096

	decodeAdvice = "Check that the types are those of the contract."
)

// Unpack decodes data. Trailing bytes are allowed; a word outside its type's range is not.
func Unpack(params []Param, data []byte) ([]any, error) {
	list, err := shapeOfList(params, 0)
	if err != nil {
		return nil, err
	}
	d := decoder{budget: maxInflation*len(data) + inflationSlack}
	return d.items(list, list.size, data)
}

// UnpackCall returns the arguments in data, if it is a call of this function or a revert with this error.
func (e Entry) UnpackCall(data []byte) ([]any, bool) {
	if len(data) < 4 || [4]byte(data) != e.Selector() {
		return nil, false
	}
	values, err := Unpack(e.Inputs, data[4:])
	if err != nil {
		return nil, false
	}
	return values, true
}

// Word returns the i-th 32 bytes of data, reading zeros past its end as the EVM does.
func Word(data []byte, i int) (w common.Hash) {
	copy(w[:], data[min(word*i, len(data)):])
	return w
}

// UnpackLog decodes a log into one value for each input, in declared order. An indexed string,
// bytes, array or tuple is logged only as its hash, which is returned as a common.Hash.
func (e Entry) UnpackLog(topics []common.Hash, data []byte) ([]any, error) {
	if len(topics) != e.TopicCount() {
		return nil, malformed("the log has %d topics, and event %s has %d", len(topics), e.Label(), e.TopicCount())
	}
	if !e.Anonymous {
		if topics[0] != e.Topic() {
			return nil, malformed("the log is not of event %s", e.Label())
		}
		topics = topics[1:]
	}
	var plain []Param
	for _, p := range e.Inputs {
		if !p.Indexed {
			plain = append(plain, p)
		}
	}
	fromData, err := Unpack(plain, data)
	if err != nil {
		return nil, err
	}
	values := make([]any, len(e.Inputs))
	for i, p := range e.Inputs {
		if !p.Indexed {
			values[i], fromData = fromData[0], fromData[1:]
			continue
		}
		if values[i], err = fromTopic(p, topics[0]); err != nil {
			return nil, err
		}
		topics = topics[1:]
	}
	return values, nil
}

func fromTopic(p Param, topic common.Hash) (any, error) {
	s, err := shapeOf(p, 0)
	if err != nil {
		return nil, err
	}
	if s.class > classFixedBytes {
		return topic, nil
	}
	return s.fromWord(topic[:])
}

type decoder struct{ budget int }

func (d *decoder) spend(n int) error {
	if d.budget -= n; d.budget < 0 {
		return fault.New(fault.LimitExceeded, "Read the raw bytes instead; no compiler encodes data this way.",
			"the data decodes to more than %d times its size", maxInflation)
	}
	return nil
}

// items decodes the count items of an array or tuple that starts at data.
func (d *decoder) items(s *shape, count int, data []byte) ([]any, error) {
	if s.class != classTuple && count > len(data)/s.elem.head {
		return nil, tooShort(s)
	}
	// Each item costs a little, so that deep nesting cannot multiply values either.
	if err := d.spend(count * 4); err != nil {
		return nil, err
	}
	values := make([]any, count)
	at := 0
	for i := range values {
		child := s.child(i)
		if len(data)-at < child.head {
			return nil, tooShort(child)
		}
		start, ok := at, true
		if child.dynamic {
			start, ok = size(data[at:], len(data))
		}
		if !ok {
			return nil, tooShort(child)
		}
		var err error
		if values[i], err = d.value(child, data[start:]); err != nil {
			return nil, err
		}
		at += child.head
	}
	return values, nil
}

func (d *decoder) value(s *shape, data []byte) (any, error) {
	if s.class == classArray || s.class == classTuple {
		return d.items(s, s.size, data)
	}
	if err := d.spend(word); err != nil {
		return nil, err
	}
	if !s.dynamic {
		return s.fromWord(data[:word])
	}
	length, ok := size(data, len(data)-word)
	if !ok {
		return nil, tooShort(s)
	}
	data = data[word:]
	if s.class == classSlice {
		return d.items(s, length, data)
	}
	if err := d.spend(length); err != nil {
		return nil, err
	}
	if s.class == classString {
		return string(data[:length]), nil
	}
	return bytes.Clone(data[:length]), nil
}

// size reads an offset or length of at most limit.
func size(data []byte, limit int) (int, bool) {
	if len(data) < word || !isZero(data[:word-8]) {
		return 0, false
	}
	n := binary.BigEndian.Uint64(data[word-8:])
	return int(n), n <= uint64(limit)
}

func (s *shape) fromWord(w []byte) (any, error) {
	switch s.class {
	case classUint, classInt:
		n := new(big.Int).SetBytes(w)
		if s.class == classInt && w[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(common.Big1, 256))
		}
		if s.inRange(n) {
			return n, nil
		}
	case classAddress:
		if isZero(w[:word-common.AddressLength]) {
			return common.BytesToAddress(w), nil
		}
	case classBool:
		if isZero(w[:word-1]) && w[word-1] <= 1 {
			return w[word-1] == 1, nil
		}
	default:
		if isZero(w[s.size:]) {
			return bytes.Clone(w[:s.size]), nil
		}
	}
	return nil, malformed("0x%x is not a valid %s", w, s.Type)
}

func isZero(data []byte) bool {
	for _, b := range data {
		if b != 0 {
			return false
		}
	}
	return true
}

func tooShort(s *shape) error { return malformed("the data ends before its %s does", s.Type) }

func malformed(format string, args ...any) error {
	return fault.New(fault.InvalidInput, decodeAdvice, "cannot decode: %s", fmt.Sprintf(format, args...))
}
