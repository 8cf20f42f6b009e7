package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// Item is an entry and the number of sources that declare it.
type Item struct {
	abi.Entry
	Weight int
}

// Storable reports whether the entry's names and lists fit the form's one-byte lengths.
func Storable(e abi.Entry) bool {
	var fits func(params []abi.Param) bool
	fits = func(params []abi.Param) bool {
		return len(params) <= math.MaxUint8 && !slices.ContainsFunc(params, func(p abi.Param) bool {
			return max(len(p.Name), len(p.Type)) > math.MaxUint8 || !fits(p.Components)
		})
	}
	return len(e.Name) <= math.MaxUint8 && fits(e.Inputs) && fits(e.Outputs)
}

// Encode returns the table of items, which must be [Storable]. It does not depend on their order.
func Encode(items []Item) Table {
	type keyed struct {
		Item
		selector [4]byte
		text     string
	}
	sorted := make([]keyed, len(items))
	for i, item := range items {
		sorted[i] = keyed{item, item.Selector(), item.String()}
	}
	slices.SortFunc(sorted, func(a, b keyed) int {
		return cmp.Or(bytes.Compare(a.selector[:], b.selector[:]), b.Weight-a.Weight, strings.Compare(a.text, b.text))
	})
	out := binary.BigEndian.AppendUint32([]byte(magic), uint32(len(items)))
	p := pool{offsets: map[string]int{}}
	kinds, mutabilities := kinds(), mutabilities()
	for _, item := range sorted {
		flags := slices.Index(kinds[:], item.Kind)<<4 | slices.Index(mutabilities[:], item.StateMutability)
		out = append(out, item.selector[:]...)
		out = append(out, byte(flags), byte(min(item.Weight, math.MaxUint8)))
		out = append(out, slices.Concat(p.text(item.Name), p.params(item.Inputs), p.params(item.Outputs))...)
	}
	return Table(append(out, p.data...))
}

type pool struct {
	data    []byte
	offsets map[string]int
}

// add stores content once and returns the reference to it.
func (p *pool) add(content []byte) []byte {
	offset, ok := p.offsets[string(content)]
	if !ok {
		offset = len(p.data)
		p.offsets[string(content)] = offset
		p.data = append(p.data, content...)
	}
	return []byte{byte(offset >> 16), byte(offset >> 8), byte(offset)}
}

func (p *pool) text(s string) []byte { return p.add(append([]byte{byte(len(s))}, s...)) }

func (p *pool) params(params []abi.Param) []byte {
	list := []byte{byte(len(params))}
	for _, param := range params {
		stored := slices.Concat([]byte{0}, p.text(param.Type), p.text(param.Name))
		if param.Indexed {
			stored[0] |= isIndexed
		}
		if len(param.Components) > 0 {
			stored[0] |= isTuple
			stored = append(stored, p.params(param.Components)...)
		}
		list = append(list, p.add(stored)...)
	}
	return p.add(list)
}
