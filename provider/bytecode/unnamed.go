package bytecode

import (
	"slices"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
)

// unnamed returns a result's entries in the order of signatures.Name, with only what the code shows.
func unnamed(r *bytecode.Result) (entries abi.ABI) {
	types := func(list string) []abi.Param {
		params, _ := abi.ParseTypes(list) // a list beyond the limits of package abi counts as empty
		return params
	}
	for _, f := range r.Functions {
		entries = append(entries, abi.Entry{
			Kind: abi.Function, ID: f.Selector[:], Inputs: types(f.Inputs), Outputs: types(f.Outputs), StateMutability: f.StateMutability,
		})
	}
	for _, e := range r.Events {
		topics := slices.Repeat([]abi.Param{{Type: "bytes32", Indexed: true}}, e.Indexed)
		entries = append(entries, abi.Entry{Kind: abi.Event, ID: e.Topic[:], Inputs: append(topics, types(e.Data)...)})
	}
	for _, e := range r.Errors {
		entries = append(entries, abi.Entry{Kind: abi.Error, ID: e.Selector[:], Inputs: types(e.Inputs)})
	}
	if r.Fallback {
		entries = append(entries, abi.Entry{Kind: abi.Fallback})
	}
	if r.Receive {
		entries = append(entries, abi.Entry{Kind: abi.Receive, StateMutability: abi.Payable})
	}
	return entries
}
