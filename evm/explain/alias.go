package explain

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/fork"
)

// source is a question, and a changed slot that its answer came from.
type source struct {
	question string
	slot     slotKey
}

// mirrors reports whether p's contract only repeats what a token with events answers too. Tokens
// such as SNX and GUSD are several contracts, each with balanceOf, over one store.
func (e *explanation) mirrors(p fork.Probe) bool {
	if e.announced == nil {
		e.findAnnounced()
	}
	own := e.read(p)
	return own.changed() && slices.ContainsFunc(e.sources(p), func(s source) bool {
		token, ok := e.announced[s]
		if !ok || token == p.To {
			return false
		}
		other := e.read(fork.Probe{To: token, Data: p.Data})
		return other.complete() && other.before.Cmp(own.before) == 0 && other.after.Cmp(own.after) == 0
	})
}

func (e *explanation) findAnnounced() {
	e.announced = map[source]common.Address{}
	note := func(p fork.Probe) {
		for _, s := range e.sources(p) {
			e.announced[s] = p.To
		}
	}
	for h, claimed := range e.holdings.values {
		if h.standard == ERC20 && claimed != nil {
			note(h.probe())
		}
	}
	for key, g := range e.grants.values {
		if g.last != nil {
			note(key.probe())
		}
	}
}

func (e *explanation) sources(p fork.Probe) (found []source) {
	_, after, _ := e.run.Answer(p)
	for _, read := range after.Reads {
		if slot := (slotKey{read.Address, read.Slot}); e.changed[slot] != nil {
			found = append(found, source{string(p.Data), slot})
		}
	}
	return found
}
