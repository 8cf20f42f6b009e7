package explain

import (
	"bytes"
	"cmp"
	"maps"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/fork"
)

// survey is what a run's calls, events and storage writes suggest. It decides what to probe, and
// the same survey of the final run decides what to do with the answers.
type survey struct {
	run *fork.Result

	// moves are the movements that values and events claim, in order.
	moves []move
	// sends are the movements that a call spells out: plain payments and transfer calls.
	sends    []move
	holdings ordered[holding, *big.Int] // with the net change claimed, nil if only suspected
	grants   ordered[grantKey, *grant]
	roles    ordered[roleKey, bool]
	getters  ordered[getterKey, bool]
	// notices are the standard events that concern control and inner operations.
	notices []notice

	// places has the place of each of the run's changed slots.
	places    []place
	tokens    ordered[common.Address, *tokenSigns]
	written   ordered[common.Address, bool]
	delegates map[common.Address][]common.Address
	created   map[common.Address]bool
	safes     map[common.Address]bool
	// safeDelegations are delegatecalls that a Safe was told to make.
	safeDelegations []safeDelegation
	declared        map[getterKey]bool
}

// move is one movement of an asset. The zero token with standard Native is the chain's coin.
type move struct {
	standard string
	token    common.Address
	id       common.Hash
	from, to common.Address
	amount   *big.Int
	// by is the account that asked for a send.
	by common.Address
}

// holding is what one holder has of one asset.
type holding struct {
	standard string
	token    common.Address
	id       common.Hash
	holder   common.Address
}

// tokenSigns is the evidence that a contract is a token.
type tokenSigns struct {
	transfers bool // it emitted a standard transfer, or was asked for one
	mints     bool // it emitted Transfer from or to zero, so Deposit and Withdrawal add nothing
	ids       ordered[common.Hash, bool]
	// rewritten are the ids under which it changed storage.
	rewritten []common.Hash
}

type roleKey struct {
	contract, account common.Address
	role              common.Hash
}

type getterKey struct {
	contract common.Address
	getter   selector
}

type notice struct {
	fork.Log
	name  string
	words []common.Hash
	frame *fork.Frame
}

type safeDelegation struct{ safe, target common.Address }

// ordered is a map that remembers the order of its keys, so that reports are reproducible.
type ordered[K comparable, V any] struct {
	keys   []K
	values map[K]V
}

func (o *ordered[K, V]) set(key K, value V) {
	if !o.has(key) {
		if o.values == nil {
			o.values = map[K]V{}
		}
		o.keys = append(o.keys, key)
	}
	o.values[key] = value
}

func (o *ordered[K, V]) has(key K) bool {
	_, ok := o.values[key]
	return ok
}

func surveyOf(run *fork.Result) *survey {
	s := &survey{
		run:       run,
		delegates: map[common.Address][]common.Address{},
		created:   map[common.Address]bool{},
		safes:     map[common.Address]bool{},
		declared:  map[getterKey]bool{},
	}
	// A proxy's code is known only once all its frames have been seen.
	for _, tx := range run.Txs {
		tx.Root.Walk(func(f *fork.Frame) bool {
			if known := s.delegates[f.From]; delegated(f) && len(known) < maxDelegates && !slices.Contains(known, f.To) {
				s.delegates[f.From] = append(known, f.To)
			}
			return true
		})
	}
	for _, tx := range run.Txs {
		if tx.Success {
			s.frame(tx.Root)
		}
	}
	s.claimMoves()
	s.readWrites()
	return s
}

// maxDelegates bounds the pieces of code that are searched on behalf of one contract.
const maxDelegates = 16

func delegated(f *fork.Frame) bool { return f.Type == "DELEGATECALL" || f.Type == "CALLCODE" }

func creates(f *fork.Frame) bool { return f.Type == "CREATE" || f.Type == "CREATE2" }

// frame takes in a frame and all below it, in the order of execution. Nothing in a failed frame counts.
func (s *survey) frame(f *fork.Frame) {
	if positive(f.Value) && !delegated(f) && f.From != f.To {
		s.moves = append(s.moves, move{standard: Native, from: f.From, to: f.To, amount: f.Value})
	}
	switch {
	case creates(f):
		s.created[f.To] = true
	case f.Type == "CALL":
		s.call(f)
	}
	if delegated(f) && selectorOf(f.Input) == selMultiSend && s.safes[f.From] {
		for _, inner := range f.Calls {
			if delegated(inner) && inner.Error == "" {
				s.safeDelegations = append(s.safeDelegations, safeDelegation{f.From, inner.To})
			}
		}
	}
	inOrder(f, func(log fork.Log) { s.event(f, log) }, s.frame)
}

// inOrder visits a frame's own logs and its subcalls that succeeded, as they happened.
func inOrder(f *fork.Frame, log func(fork.Log), call func(*fork.Frame)) {
	logs := f.Logs
	for i, inner := range f.Calls {
		for ; len(logs) > 0 && logs[0].Position <= i; logs = logs[1:] {
			log(logs[0])
		}
		if inner.Error == "" {
			call(inner)
		}
	}
	for _, l := range logs {
		log(l)
	}
}

func (s *survey) token(a common.Address) *tokenSigns {
	if !s.tokens.has(a) {
		s.tokens.set(a, &tokenSigns{})
	}
	return s.tokens.values[a]
}

// suspect has a holding probed, though no event claims that it changed.
func (s *survey) suspect(h holding) {
	if h.holder != (common.Address{}) && !s.holdings.has(h) {
		s.token(h.token)
		s.holdings.set(h, nil)
	}
}

// claimMoves nets the moves into holdings.
func (s *survey) claimMoves() {
	s.moves = slices.DeleteFunc(s.moves, func(m move) bool { return m.standard == wrapped && s.token(m.token).mints })
	for i, m := range s.moves {
		if m.standard == wrapped {
			m.standard = ERC20
			s.moves[i] = m
		}
		for side, holder := range []common.Address{m.from, m.to} {
			if holder == (common.Address{}) && m.standard != Native {
				continue // a mint or a burn
			}
			h := holding{m.standard, m.token, m.id, holder}
			net := s.holdings.values[h]
			if net == nil {
				net = new(big.Int)
				s.holdings.set(h, net)
			}
			if side == 0 {
				net.Sub(net, m.amount)
			} else {
				net.Add(net, m.amount)
			}
		}
	}
	for _, tx := range s.run.Txs {
		for _, contract := range slices.SortedFunc(maps.Keys(tx.Burned), common.Address.Cmp) {
			h := holding{standard: Native, holder: contract}
			s.holdings.set(h, new(big.Int).Sub(cmp.Or(s.holdings.values[h], new(big.Int)), tx.Burned[contract]))
		}
	}
}

// declares reports whether a contract's code, or code that it delegated to, holds a selector.
// Code can hide its selectors, so this may only spare probes that nothing else calls for.
func (s *survey) declares(contract common.Address, sel selector) bool {
	key := getterKey{contract, sel}
	found, known := s.declared[key]
	if !known {
		needle := bytes.TrimLeft(sel.probe(contract).Data, "\x00")
		holds := func(a common.Address) bool { return bytes.Contains(s.run.Code[a], needle) }
		found = holds(contract) || slices.ContainsFunc(s.delegates[contract], holds)
		s.declared[key] = found
	}
	return found
}

// collectible reports whether a contract's transferFrom and approve take a token id, not an amount.
// Code also holds the selectors that it calls, as Uniswap's position manager does allowance.
func (s *survey) collectible(contract common.Address) bool {
	return s.declares(contract, selOwnerOf) && (!s.declares(contract, selAllowance) || !s.declares(contract, selDecimals))
}

func (s *survey) sender() common.Address {
	if len(s.run.Txs) == 0 {
		return common.Address{}
	}
	return s.run.Txs[0].From
}
