package resolve

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// assemble joins the ABIs of a survey's layers into the contract as its callers see it.
func (r *Resolver) assemble(s *survey, describe func(layer) *description) (*Contract, shelfLife) {
	c := &Contract{ChainID: s.chainID, Address: s.address, Proxy: s.hops, Token: s.token, Owner: s.owner, Partial: s.open && len(s.notes) > 0, Notes: s.notes}
	c.Provenance.Confidence = Verified
	c.Changeable = len(s.notes) > 0 || slices.ContainsFunc(s.hops, func(hop Hop) bool { return !hop.Fixed })
	life := r.newShelfLife(s.incomplete)
	// A call passes through the proxies' code first, so what lies behind them is no surer than they are.
	ceiling := Verified
	adminOnly := map[entryID]bool{}
	for i, l := range s.layers {
		own := describe(l)
		life = life.limitedBy(own.life)
		confidence := own.Provenance.Confidence
		if l.forwards && confidence == Inferred {
			confidence = Named // a proxy's own unnamed functions, or its having none, leave the names behind it as good
		}
		if l.serves != nil && confidence.Below(Matched) {
			confidence = recoveredConfidence(own.Entries, l.serves)
		}
		if ceiling.Below(confidence) && own.Provenance.Source != SourceStandard {
			c.note(fmt.Sprintf("The code behind the proxy is %s, but the proxy's own code is only %s, which caps the confidence.", confidence, ceiling))
		}
		c.merge(l, own.Entries, ceiling, adminOnly)
		c.absorb(own.Contract, l, i > 0)
		if l.serves == nil {
			c.Name, c.Doc, c.Compiler, c.StorageLayout = own.Name, own.Doc, own.Compiler, own.StorageLayout
		}
		if l.serves == nil || !c.Provenance.Confidence.Below(confidence) {
			c.Provenance.Source = own.Provenance.Source
		}
		c.Provenance.Confidence = Weakest(c.Provenance.Confidence, confidence)
		if l.forwards {
			ceiling = Weakest(ceiling, confidence)
		}
	}
	if c.Provenance.Confidence == Named {
		c.Provenance.Confidence = recoveredConfidence(c.Entries, nil)
	}
	if s.last().forwards {
		c.Provenance.Confidence = Inferred // the last hop leads to no code that we have seen
	}
	if c.Provenance.Confidence.Below(Supplied) && r.supplied.forAddress(s.chainID, s.address) != nil {
		// An ABI given for a proxy's address speaks for all the code behind it.
		c.Provenance.Source, c.Provenance.Confidence = SourceSupplied, Supplied
	}
	r.checkLists(c, s.chainID)
	c.plain = c.ABI()
	return c, life
}

// merge adds a layer's entries. On a clash the earlier layer's function answers, unless only the
// proxy's admin can reach it.
func (c *Contract) merge(l layer, entries []Entry, ceiling Confidence, adminOnly map[entryID]bool) {
	for _, e := range entries {
		id := idOf(e.Entry)
		switch e.Kind {
		case abi.Constructor, abi.Fallback, abi.Receive:
			if l.serves != nil || e.Kind == abi.Constructor && (l.forwards || l.address != c.Address) {
				continue
			}
		case abi.Function:
			if l.serves != nil && !l.serves[[4]byte(id.hash[:4])] {
				continue
			}
			if l.adminOnly && e.Source != SourceSupplied {
				e.Behaviour = append(slices.Clip(e.Behaviour), "the proxy's own, for its admin")
			}
		}
		e.Confidence = Weakest(e.Confidence, ceiling)
		kept, added := c.add(e)
		if !added && (adminOnly[id] || improves(*kept, e)) {
			*kept, added = e, true
		}
		if added {
			adminOnly[id] = l.adminOnly && e.Kind == abi.Function && e.Source != SourceSupplied
		}
	}
	// A facet may serve a selector by its fallback, or in a way that the analysis missed.
	for _, selector := range slices.SortedFunc(maps.Keys(l.serves), func(a, b [4]byte) int { return slices.Compare(a[:], b[:]) }) {
		if _, listed := c.Function(selector); !listed {
			c.note("The types of " + hexutil.Encode(selector[:]) + " are unknown: its facet's ABI lacks it.")
			c.add(Entry{Kind: abi.Function, ID: selector[:], Confidence: Inferred, Source: SourceBytecode, Guessed: true})
		}
	}
}

// improves reports whether a later layer's entry describes the same thing as kept, and better.
func improves(kept, later Entry) bool {
	if kept.Kind == abi.Function && kept.Source != SourceSupplied {
		return kept.Name == "" && later.Name != "" && abi.Types(kept.Inputs) == abi.Types(later.Inputs)
	}
	return kept.Confidence.Below(later.Confidence) || kept.Guessed && !later.Guessed
}

// absorb takes over a layer's doubts.
func (c *Contract) absorb(own *Contract, l layer, behindProxy bool) {
	c.Partial = c.Partial || own.Partial
	for _, source := range own.Provenance.Unavailable {
		if !slices.Contains(c.Provenance.Unavailable, source) {
			c.Provenance.Unavailable = append(c.Provenance.Unavailable, source)
		}
	}
	for _, note := range own.Notes {
		if behindProxy && !isOutageNote(note) {
			note = "At " + l.address.Hex() + ": " + note
		}
		c.note(note)
	}
}

func (c *Contract) note(note string) {
	if !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}

// recoveredConfidence is Named if there are functions, among only if that is given, and all have names.
func recoveredConfidence(entries []Entry, only map[[4]byte]bool) Confidence {
	confidence := Inferred
	for _, e := range entries {
		if e.Kind != abi.Function || only != nil && !only[e.Selector()] {
			continue
		}
		if e.Name == "" {
			return Inferred
		}
		confidence = Named
	}
	return confidence
}
