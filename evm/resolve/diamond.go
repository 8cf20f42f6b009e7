package resolve

import (
	"bytes"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
)

const (
	maxFacets = 200
	// provenRoutes is how many of a diamond's selectors are tried in the EVM, if it has no more
	// facets than that. Each costs a storage read in every resolution.
	provenRoutes = 48
	// maxGuessedRoutes bounds the selectors that are tried on a router that lists none.
	maxGuessedRoutes = 128
)

// facet is code and the selectors that are routed to it.
type facet struct {
	address   common.Address
	selectors [][4]byte
}

// followSelectors finds the facets of a contract that chooses its target by selector.
func (s *survey) followSelectors(p *probe) {
	at := len(s.layers) - 1
	if at > 0 && !canDelegate(s.layers[at].code) {
		at-- // the last layer is only the target for selectors that have none of their own
	}
	router := s.layers[at]
	if !canDelegate(router.code) {
		return
	}
	bySelector := s.dependsOnSelector(p)
	if !bySelector && !mentions(router.code, selFacets) {
		return
	}
	kind, facets := KindDiamond, s.prove(s.askLoupe(), p.From)
	if len(facets) == 0 && bySelector {
		s.open = true
		s.note("It looks up other selectors one by one and does not list them, so functions may be missing. A whole signature still works.")
		if _, asked := s.peek(callOf(s.address, selFacets[:])); asked {
			kind, facets = KindRouter, s.guessFacets(p.From, router.storage)
		}
	}
	if len(facets) == 0 {
		return
	}
	s.layers[at].forwards = true
	var layers []layer
	for _, f := range facets {
		l, _ := s.load(f.address, router.storage)
		if len(l.code) == 0 {
			s.note("Its facet %s has no code.", f.address)
			continue
		}
		l.serves = map[[4]byte]bool{}
		for _, selector := range f.selectors {
			l.serves[selector] = true
		}
		layers = append(layers, l)
		s.hops = append(s.hops, Hop{Kind: kind, Address: router.address, Target: f.address})
	}
	s.layers = slices.Insert(s.layers, at+1, layers...)
}

// dependsOnSelector reports whether another unused selector makes the contract read other state,
// or whether it asked another contract about the selector.
func (s *survey) dependsOnSelector(p *probe) bool {
	asked := false
	p.Root.Walk(func(f *fork.Frame) bool {
		asked = asked || !bytes.Contains(f.Input, p.Data) && bytes.Contains(f.Input, unusedSelector[:])
		return !asked
	})
	return asked || !slices.Equal(p.touched, s.run(p.From, otherSelector).touched)
}

// askLoupe returns the facets that the contract claims, by the loupe of EIP-2535.
func (s *survey) askLoupe() []facet {
	var facets []facet
	rows, known := s.list(selFacets[:], "(address,bytes4[])[]")
	if known && rows == nil {
		// facets() can pass a node's gas cap where the smaller questions do not.
		addresses, _ := s.list(selFacetAddresses[:], "address[]")
		for _, address := range addresses[:min(len(addresses), maxFacets+1)] {
			word := common.LeftPadBytes(address.(common.Address).Bytes(), 32)
			selectors, _ := s.list(slices.Concat(selFacetSelectors[:], word), "bytes4[]")
			rows = append(rows, []any{address, selectors})
		}
	}
	if len(rows) > maxFacets {
		s.note("Only its first %d facets are listed.", maxFacets)
		rows, s.open = rows[:maxFacets], true
	}
	for _, row := range rows {
		f := facet{address: row.([]any)[0].(common.Address)}
		for _, selector := range row.([]any)[1].([]any) {
			f.selectors = append(f.selectors, [4]byte(selector.([]byte)))
		}
		// A diamond may name itself for the functions in its own code.
		if !s.isLayer(f.address) && !reserved(f.address) {
			facets = append(facets, f)
		}
	}
	return facets
}

// list calls the contract for one array. It is nil when the call fails or gives something else.
func (s *survey) list(input []byte, arrayType string) (items []any, known bool) {
	a, known := s.need(callOf(s.address, input))
	types, _ := abi.ParseTypes(arrayType)
	values, err := abi.Unpack(types, a.Output)
	if err != nil {
		return nil, known
	}
	return values[0].([]any), known
}

// prove checks the loupe's claims in the EVM, taking selectors from each facet in turn, and
// returns the routes as they really are.
func (s *survey) prove(claimed []facet, caller common.Address) []facet {
	var stubs []common.Address
	longest := 0
	for _, f := range claimed {
		stubs, longest = append(stubs, f.address), max(longest, len(f.selectors))
	}
	var facets []facet
	routed := map[[4]byte]bool{}
	for turn := range longest {
		for _, f := range claimed {
			if turn >= len(f.selectors) || routed[f.selectors[turn]] {
				continue
			}
			selector, target := f.selectors[turn], f.address
			if turn == 0 || len(routed) < provenRoutes {
				target = s.routeOf(caller, selector, stubs)
			}
			routed[selector] = true
			if target != f.address {
				s.note("Its list of facets disagrees with where trial calls go; the calls were believed.")
			}
			if i := slices.IndexFunc(facets, func(f facet) bool { return f.address == target }); i >= 0 {
				facets[i].selectors = append(facets[i].selectors, selector)
			} else if !reserved(target) {
				facets = append(facets, facet{target, [][4]byte{selector}})
			}
		}
	}
	return facets
}

// guessFacets finds the code to which a few common selectors are routed, and tries the rest of that code's functions.
func (s *survey) guessFacets(caller, storage common.Address) (facets []facet) {
	tried := 0
	for _, seed := range [][4]byte{selTransfer, selBalanceOf, selSymbol, selName, selOwner, selSupportsInterface} {
		f := facet{address: s.routeOf(caller, seed, nil), selectors: [][4]byte{seed}}
		if reserved(f.address) || slices.ContainsFunc(facets, func(known facet) bool { return known.address == f.address }) {
			continue
		}
		if l, _ := s.load(f.address, storage); len(l.code) > 0 {
			for _, own := range s.recover(l.hash, l.code).Functions {
				if tried++; tried <= maxGuessedRoutes && s.routeOf(caller, own.Selector, []common.Address{f.address}) == f.address {
					f.selectors = append(f.selectors, own.Selector)
				}
			}
		}
		facets = append(facets, f)
	}
	return facets
}

// routeOf returns the first new code to which a selector is forwarded, or zero. That code is not
// run, so the result does not depend on the state that it reads.
func (s *survey) routeOf(caller common.Address, selector [4]byte, stubs []common.Address) (target common.Address) {
	p := s.run(caller, selector, stubs...)
	for f := p.forward(p.Root); f != nil && reserved(target); f = p.forward(f) {
		if !s.isLayer(f.To) {
			target = f.To
		}
	}
	if !reserved(target) && !slices.Contains(stubs, target) {
		p = s.run(caller, selector, target)
	}
	s.rely(p)
	return target
}
