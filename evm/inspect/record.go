package inspect

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// record is a struct of a message or of calldata, by field name. Its values are the plain ones of
// package abi, and records.
type record map[string]any

func (r record) bytes(name string) []byte {
	data, _ := r[name].([]byte)
	return data
}

func (r record) address(name string) common.Address {
	a, _ := r[name].(common.Address)
	return a
}

func (r record) number(name string) *big.Int {
	if n, ok := r[name].(*big.Int); ok {
		return n
	}
	return new(big.Int)
}

// list returns the records in a field, whether it holds one or an array.
func (r record) list(name string) []record {
	if one, ok := r[name].(record); ok {
		return []record{one}
	}
	items, _ := r[name].([]any)
	var records []record
	for _, item := range items {
		if one, ok := item.(record); ok {
			records = append(records, one)
		}
	}
	return records
}

// recordOf names decoded values after their parameters, so that calldata reads like a message.
func recordOf(params []abi.Param, values []any) record {
	r := record{}
	for i, p := range params {
		r[p.Name] = named(p, values[i])
	}
	return r
}

func named(p abi.Param, value any) any {
	items, isList := value.([]any)
	if !isList || len(p.Components) == 0 {
		return value
	}
	elem, isArray := p.Elem()
	if !isArray {
		return recordOf(p.Components, items)
	}
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = named(elem, item)
	}
	return list
}
