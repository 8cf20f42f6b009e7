package signatures

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
)

// Name is [Unnamed] with names where a known one hashes to the ID and fits the recovered types.
func Name(r *bytecode.Result) abi.ABI {
	entries := Unnamed(r)
	for i, e := range entries {
		switch e.Kind {
		case abi.Function, abi.Error:
			entries[i] = firstFit(e, known.Find(e.Kind, e.Selector()))
		case abi.Event:
			entries[i] = nameEvent(e, Events(e.Topic()))
		}
	}
	search(entries)
	return entries
}

// Apply names an entry of [Unnamed] after a candidate from elsewhere, if that hashes to its ID and fits.
func Apply(unnamed, candidate abi.Entry) (abi.Entry, bool) {
	candidate.Kind = unnamed.Kind
	candidate.Inputs, candidate.Outputs = slices.Clone(candidate.Inputs), slices.Clone(candidate.Outputs)
	if topic := candidate.Topic(); candidate.Name == "" || len(unnamed.ID) == 0 || !bytes.HasPrefix(topic[:], unnamed.ID) {
		return unnamed, false
	}
	name := firstFit
	if unnamed.Kind == abi.Event {
		name, candidate.StateMutability = nameEvent, ""
	}
	named := name(unnamed, []abi.Entry{candidate})
	return named, named.Name != ""
}

// Unnamed returns an entry with an ID for each recovered function, event and error, in that
// order, and then those for fallback and receive. An event's topics come before its data.
func Unnamed(r *bytecode.Result) abi.ABI {
	entries := make(abi.ABI, 0, len(r.Functions)+len(r.Events)+len(r.Errors)+2)
	for _, f := range r.Functions {
		entries = append(entries, abi.Entry{Kind: abi.Function, ID: f.Selector[:], Inputs: types(f.Inputs), Outputs: types(f.Outputs), StateMutability: f.StateMutability})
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

// types reads a recovered type list. One beyond the limits of package abi counts as empty.
func types(list string) []abi.Param {
	params, _ := abi.ParseTypes(list)
	return params
}

func firstFit(recovered abi.Entry, candidates []abi.Entry) abi.Entry {
	for _, named := range candidates {
		if !Fits(named.Inputs, recovered.Inputs) {
			continue
		}
		// The hash does not cover what is returned, so there the code has the last word: USDT's
		// transfer returns nothing. A read that seems to return nothing has only forwarded the call.
		if !Fits(named.Outputs, recovered.Outputs) && (len(recovered.Outputs) > 0 || !named.ReadOnly()) {
			named.Outputs = recovered.Outputs
		} else {
			named.Outputs = keepSeen(named.Outputs, recovered.Outputs)
		}
		named.StateMutability = recovered.StateMutability
		return named
	}
	return recovered
}

// keepSeen returns the table's return types, except for a word whose type the code has shown.
// A number narrower than the contract's own would fail to decode, so it is not assumed.
func keepSeen(usual, recovered []abi.Param) []abi.Param {
	if len(usual) != len(recovered) {
		return usual
	}
	for i, p := range recovered {
		_, isArray := p.Elem()
		_, usuallyArray := usual[i].Elem()
		if isArray || usuallyArray || isDynamic(p) || p.Components != nil || usual[i].Components != nil {
			continue
		}
		if p.Type == "address" && usual[i].Type == "uint160" || p.Type == "uint160" && usual[i].Type == "address" {
			continue // the code cannot tell them apart
		}
		if !isWhole(p.Type) || !isWhole(usual[i].Type) && usual[i].Type != "address" {
			usual[i].Type = p.Type
		}
	}
	return usual
}

// nameEvent has a whole hash to go by, which settles the name and types. What remains is to find
// which parameters are indexed.
func nameEvent(recovered abi.Entry, candidates []abi.Entry) abi.Entry {
	data := func(e abi.Entry) []abi.Param {
		return slices.DeleteFunc(slices.Clone(e.Inputs), func(p abi.Param) bool { return p.Indexed })
	}
	hasTopics := func(c abi.Entry) bool { return c.TopicCount() == recovered.TopicCount() }
	fits := func(c abi.Entry) bool { return hasTopics(c) && Fits(data(c), data(recovered)) }
	for _, test := range []func(abi.Entry) bool{fits, hasTopics} {
		if i := slices.IndexFunc(candidates, test); i >= 0 {
			return candidates[i]
		}
	}
	if len(candidates) > 0 {
		// Authors index the first parameters far more often than others, so low masks come first.
		const maxChoices = 1 << 10
		named := candidates[0]
		for mask := uint(0); mask < maxChoices && bits.Len(mask) <= len(named.Inputs); mask++ {
			for i := range named.Inputs {
				named.Inputs[i].Indexed = mask>>i&1 == 1
			}
			if fits(named) {
				return named
			}
		}
	}
	return recovered
}
