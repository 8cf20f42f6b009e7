// Package table is the stored form of the signature table, which is searched where it lies.
//
// The form is a header, fixed-size records sorted by selector, and a pool. The pool holds each
// distinct string, parameter and parameter list once, and a reference is a 3-byte offset into it.
package table

import (
	"encoding/binary"
	"sort"

	"github.com/chaintool-go/chaintool/evm/abi"
)

const (
	magic      = "SIG1"
	headerSize = len(magic) + 4

	// Offsets within a record, after its selector.
	atFlags, atWeight, atName, atInputs, atOutputs, recordSize = 4, 5, 6, 9, 12, 15

	refSize = 3

	// Flags of a parameter, which is stored as flags, type, name and, for a tuple, components.
	isIndexed, isTuple = 1, 2
)

func kinds() [3]abi.Kind { return [...]abi.Kind{abi.Function, abi.Event, abi.Error} }

func mutabilities() [5]string {
	return [...]string{"", abi.Pure, abi.View, abi.NonPayable, abi.Payable}
}

// Table is an encoded table.
type Table string

// Record is one entry of a table, not yet decoded.
type Record struct{ data, pool string }

// Len returns the number of records, or 0 for a table of another version.
func (t Table) Len() int {
	if len(t) < headerSize || t[:len(magic)] != magic {
		return 0
	}
	return int(binary.BigEndian.Uint32([]byte(t[len(magic):headerSize])))
}

// At returns the i-th record.
func (t Table) At(i int) Record {
	return Record{string(t[headerSize+i*recordSize:][:recordSize]), string(t[headerSize+t.Len()*recordSize:])}
}

// Find returns the entries of a kind whose hash starts with selector, most used first.
func (t Table) Find(kind abi.Kind, selector [4]byte) []abi.Entry {
	var found []abi.Entry
	key := string(selector[:])
	for i := sort.Search(t.Len(), func(i int) bool { return t.At(i).data[:atFlags] >= key }); i < t.Len(); i++ {
		r := t.At(i)
		if r.data[:atFlags] != key {
			break
		}
		if r.Kind() == kind {
			found = append(found, r.Entry())
		}
	}
	return found
}

// Kind returns the entry's kind.
func (r Record) Kind() abi.Kind { return kinds()[r.data[atFlags]>>4] }

// Name returns the entry's name.
func (r Record) Name() string { return r.text(r.data[atName:]) }

// Weight returns how many sources declare the entry.
func (r Record) Weight() int { return int(r.data[atWeight]) }

// Arity returns the number of the entry's inputs.
func (r Record) Arity() int { return int(r.follow(r.data[atInputs:])[0]) }

// Entry decodes the record.
func (r Record) Entry() abi.Entry {
	return abi.Entry{
		Kind: r.Kind(), Name: r.Name(), StateMutability: mutabilities()[r.data[atFlags]&15],
		Inputs: r.params(r.data[atInputs:]), Outputs: r.params(r.data[atOutputs:]),
	}
}

func (r Record) follow(ref string) string {
	return r.pool[int(ref[0])<<16|int(ref[1])<<8|int(ref[2]):]
}

func (r Record) text(ref string) string {
	s := r.follow(ref)
	return s[1:][:s[0]]
}

func (r Record) params(ref string) []abi.Param {
	list := r.follow(ref)
	var params []abi.Param
	for i := range int(list[0]) {
		stored := r.follow(list[1+i*refSize:])
		p := abi.Param{Indexed: stored[0]&isIndexed != 0, Type: r.text(stored[1:]), Name: r.text(stored[1+refSize:])}
		if stored[0]&isTuple != 0 {
			p.Components = r.params(stored[1+2*refSize:])
		}
		params = append(params, p)
	}
	return params
}
