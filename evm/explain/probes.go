package explain

import (
	"bytes"
	"cmp"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/fork"
)

// MaxProbes bounds the probes of one run. What lies beyond is reported as unconfirmed.
const MaxProbes = 1024

// Probes returns the reads that let [Explainer.Explain] check a run's events against balances,
// allowances and owners. It suits [fork.Options.Probes].
func Probes(run *fork.Result) []fork.Probe {
	probes := surveyOf(run).probes()
	return probes[:min(len(probes), MaxProbes)]
}

// EventsTellAll reports whether the events of a run made with [Probes] account for every change
// of assets but the value sent. It suits [fork.Options.EventsTellAll].
func EventsTellAll(run *fork.Result) bool {
	s, all := surveyOf(run), true
	for _, tx := range run.Txs {
		tx.Root.Walk(func(f *fork.Frame) bool {
			pays := f != tx.Root && f.Error == "" && !delegated(f) && positive(f.Value)
			if f.Type == "SELFDESTRUCT" || pays && !logsItsValue(f) {
				all = false
			}
			return all && f.Error == ""
		})
	}
	return all && !slices.ContainsFunc(s.holdings.keys, func(h holding) bool {
		if h.standard != ERC1155 && (h.standard != ERC20 || s.collectible(h.token)) {
			return false
		}
		r := s.read(h.probe())
		if !r.complete() {
			return false
		}
		// A balance that is worked out from other numbers may match the events only by chance.
		_, after, _ := run.Answer(h.probe())
		isWorkedOut := slices.ContainsFunc(after.Reads, func(read fork.SlotRead) bool {
			bits := read.Value.Big().BitLen() // an address, as a proxy reads, is longer than any index
			return bits > 0 && read.Value != common.BigToHash(r.after) && (bits <= 128 || bits > 160)
		})
		return (r.changed() && isWorkedOut) || new(big.Int).Sub(r.after, r.before).Cmp(cmp.Or(s.holdings.values[h], new(big.Int))) != 0
	})
}

// logsItsValue reports whether the callee announces what it received, as wrapped ether does.
func logsItsValue(f *fork.Frame) bool {
	value := common.BigToHash(f.Value)
	return slices.ContainsFunc(f.Logs, func(log fork.Log) bool { return bytes.Equal(log.Data, value[:]) })
}

// UnitProbes returns only the reads of symbols and decimals. They hardly ever change, so for a
// run that did not happen locally they may be asked of the node at any block.
func UnitProbes(run *fork.Result) []fork.Probe {
	probes := surveyOf(run).unitProbes()
	return probes[:min(len(probes), maxUnitProbes)]
}

const maxUnitProbes = 64

// probes puts the sender's affairs first, so that a flood of events cannot crowd them out.
func (s *survey) probes() []fork.Probe {
	var own, rest []fork.Probe
	add := func(concerns common.Address, probes ...fork.Probe) {
		if concerns == s.sender() {
			own = append(own, probes...)
		} else {
			rest = append(rest, probes...)
		}
	}
	for _, key := range s.grants.keys {
		add(key.owner, key.probe())
		g := s.grants.values[key]
		// Any call to the spender makes the run fetch its code.
		if spender := cmp.Or(key.spender, g.spender); spender != (common.Address{}) && s.unseen(spender) {
			add(key.owner, fork.Probe{To: spender})
		}
		if key.kind == ERC721 {
			s.token(key.token).ids.set(key.id, true)
		} else if key.kind != Operator && positive(g.set) && !IsUnlimited(g.set) {
			add(key.owner, selTotalSupply.probe(key.token))
		}
	}
	for _, key := range s.getters.keys {
		rest = append(rest, key.getter.probe(key.contract))
	}
	for _, key := range s.roles.keys {
		rest = append(rest, key.probe())
	}
	for _, h := range s.holdings.keys {
		if h.standard == ERC20 || h.standard == ERC1155 {
			add(h.holder, h.probe())
		}
	}
	for _, token := range s.tokens.keys {
		for _, id := range s.tokens.values[token].ids.keys {
			rest = append(rest, selOwnerOf.probe(token, id))
		}
	}
	units := s.unitProbes()
	first := min(len(units), maxUnitProbes)
	return append(append(append(own, units[:first]...), rest...), units[first:]...)
}

func (s *survey) unseen(a common.Address) bool {
	_, seen := s.run.Code[a]
	return !seen
}

func (s *survey) unitProbes() []fork.Probe {
	var probes []fork.Probe
	seen := map[common.Address]bool{}
	ask := func(token common.Address) {
		if !seen[token] {
			seen[token] = true
			probes = append(probes, selSymbol.probe(token), selDecimals.probe(token))
		}
	}
	for _, token := range s.tokens.keys {
		ask(token)
	}
	// The transfers of a call that fails should still be told in the token's unit.
	for _, tx := range s.run.Txs {
		if tx.Success {
			continue
		}
		tx.Root.Walk(func(f *fork.Frame) bool {
			if sel := selectorOf(f.Input); f.Type == "CALL" && (sel == selTransfer || sel == selTransferFrom || sel == selApprove) {
				ask(f.To)
			}
			return true
		})
	}
	return probes
}

func (h holding) probe() fork.Probe {
	if h.standard == ERC1155 {
		return selBalanceOf1155.probe(h.token, wordOf(h.holder), h.id)
	}
	return selBalanceOf.probe(h.token, wordOf(h.holder))
}

func (k grantKey) probe() fork.Probe {
	switch k.kind {
	case ERC721:
		return selGetApproved.probe(k.token, k.id)
	case Operator:
		return selIsApprovedForAll.probe(k.token, wordOf(k.owner), wordOf(k.spender))
	case Permit2:
		return selPermit2Allowance.probe(k.via, wordOf(k.owner), wordOf(k.token), wordOf(k.spender))
	default:
		return selAllowance.probe(k.token, wordOf(k.owner), wordOf(k.spender))
	}
}

func (k roleKey) probe() fork.Probe { return selHasRole.probe(k.contract, k.role, wordOf(k.account)) }

// reading is the first word of a probe's answer on each side of the run; nil where it gave none.
type reading struct {
	before, after *big.Int
	asked         bool
	outOfGas      bool
}

func (s *survey) read(p fork.Probe) reading {
	before, after, asked := s.run.Answer(p)
	r := reading{firstWord(before), firstWord(after), asked, before.OutOfGas || after.OutOfGas}
	if r.before == nil && r.after != nil && s.created[p.To] {
		r.before = new(big.Int)
	}
	return r
}

func firstWord(a fork.Answer) *big.Int {
	if !a.OK || len(a.Output) < 32 {
		return nil
	}
	return new(big.Int).SetBytes(a.Output[:32])
}

func (r reading) complete() bool { return r.before != nil && r.after != nil }

// refused reports whether the contract answered on neither side, and so lacks the function.
func (r reading) refused() bool { return r.asked && !r.outOfGas && r.before == nil && r.after == nil }

func (r reading) changed() bool { return r.complete() && r.before.Cmp(r.after) != 0 }

// addressOf reads an answer as an address; no answer is the zero address.
func addressOf(n *big.Int) common.Address {
	if n == nil {
		return common.Address{}
	}
	return common.BigToAddress(n)
}
