package resolve

import (
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/fork"
)

// maxHops bounds a chain of proxies.
const maxHops = 8

// layer is one piece of code that serves calls to the contract.
type layer struct {
	address common.Address
	hash    common.Hash
	code    []byte
	// storage is the account in whose name the code runs.
	storage common.Address
	// forwards is set for a proxy's code, and adminOnly when only its admin reaches its own functions.
	forwards, adminOnly bool
	// serves lists a facet's selectors; it is nil for any other code.
	serves map[[4]byte]bool
}

// survey is what the chain shows of a contract, before any ABI is looked up. It is a function of
// the answers in its state alone.
type survey struct {
	*state
	chainID uint64
	address common.Address
	recover func(hash common.Hash, code []byte) *recovery
	clock   clock

	// layers lists the code in the order in which a call meets it.
	layers []layer
	hops   []Hop
	token  *Token
	owner  common.Address
	notes  []string
	// unseen lists the contracts that a probe called and whose code is not known yet.
	unseen []common.Address
	// open is set when the layers may not show every function.
	open       bool
	incomplete bool
	// The first routing questions in used show where calls go, and the first essential are no details.
	routing, essential int
}

func (r *Resolver) survey(st *state, chainID uint64, address common.Address, detailed bool) *survey {
	st.restart()
	s := &survey{state: st, chainID: chainID, address: address, recover: r.recover}
	if root, known := s.load(address, address); known && len(root.code) > 0 {
		s.layers = []layer{root}
		if r.recover(root.hash, root.code).refusal != nil {
			s.followSlots()
		} else {
			s.follow()
		}
		s.routing = len(s.used)
		s.readToken()
	}
	s.essential = len(s.used)
	if detailed && len(s.layers) > 0 {
		s.readTokenName()
		s.readControl()
	}
	return s
}

func (s *survey) load(address, storage common.Address) (layer, bool) {
	a, known := s.need(codeOf(address))
	return layer{address: address, hash: a.Word, code: s.codes[a.Word], storage: storage}, known
}

func (s *survey) last() *layer { return &s.layers[len(s.layers)-1] }

func (s *survey) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

func (s *survey) giveUp() {
	s.open = true
	s.note("Its fallback reads more state than is followed, so it may be a proxy with functions that are not listed.")
}

// mayOffer reports whether asking for a function is worth a call.
func (s *survey) mayOffer(selector [4]byte) bool {
	// Precompiled contracts have a stub of a few bytes for code.
	return s.open || len(s.last().code) < 32 ||
		slices.ContainsFunc(s.layers, func(l layer) bool { return mentions(l.code, selector) })
}

// follow sends a call with an unused selector and sees where it goes. Slots can be decoys and
// DELEGATECALL has other uses, so only that proves a proxy.
func (s *survey) follow() {
	root := s.layers[0]
	if _, delegated := types.ParseDelegation(root.code); !delegated && !canForward(root.code) {
		return
	}
	s.setClock()
	p := s.run(stranger, unusedSelector)
	s.rely(p)
	if p.hops() == 0 && len(p.Reads) > 0 && canDelegate(root.code) {
		p = s.tryInsiders(p)
	}
	frame := p.Root
	for depth := 0; s.followDesignator(); depth++ {
		next := p.forward(frame)
		if next == nil {
			s.noteHandler(p, frame)
			break
		}
		storage := next.To
		if delegates(next) {
			storage = s.last().storage
		}
		if !s.advance(s.identify(p, frame, next, depth), storage) {
			break
		}
		frame = next
	}
	s.followSelectors(p)
	if len(s.hops) == 0 && canDelegate(root.code) && len(p.Reads) > 0 && !s.open {
		if target := s.addressFrom(slotOf(s.address, slotImplementation)); target != (common.Address{}) {
			s.note("Its EIP-1967 slot names %s, but a trial call was not forwarded there: the slot is a decoy, or the proxy is paused or guarded.", target)
		}
	}
}

// tryInsiders repeats a probe that went nowhere as each caller the code knows, for proxies that serve only their owner.
func (s *survey) tryInsiders(refused *probe) *probe {
	for _, caller := range refused.suspects(nil) {
		if p := s.run(caller, unusedSelector); p.hops() > 0 {
			s.rely(p)
			s.note("It forwarded a call from %s, but not one from a stranger.", caller)
			return p
		}
	}
	return refused
}

// followDesignator takes the step of EIP-7702, which the EVM takes with no frame, and only once.
// It reports whether there is code to go on with.
func (s *survey) followDesignator() bool {
	from := *s.last()
	target, delegated := types.ParseDelegation(from.code)
	if !delegated {
		return true
	}
	if !s.advance(Hop{Kind: KindEIP7702, Address: from.address, Target: target, Admin: from.address}, from.storage) {
		return false
	}
	if _, again := types.ParseDelegation(s.last().code); again {
		s.last().forwards = true
		s.note("%s is itself a delegated account, and only one delegation is followed, so calls fail.", target)
		return false
	}
	return true
}

// advance adds a hop and the code that it leads to, and reports whether there is such code.
func (s *survey) advance(hop Hop, storage common.Address) bool {
	s.last().forwards = true
	if reserved(hop.Target) {
		s.note("It is a proxy with no target set, so a call that it forwards does nothing.")
		return false
	}
	if slices.ContainsFunc(s.layers, func(l layer) bool { return l.address == hop.Target && l.storage == storage }) {
		s.note("Its proxies form a cycle at %s, so a call that they forward fails.", hop.Target)
		return false
	}
	if len(s.hops) == maxHops {
		s.note("Only the first %d proxies were followed, so functions are missing.", maxHops)
		s.open = true
		return false
	}
	s.hops = append(s.hops, hop)
	if hop.Kind == KindSafe {
		s.guesses = append(s.guesses, slotOf(storage, slotSafeHandler)) // which the singleton's fallback reads
	}
	target, known := s.load(hop.Target, storage)
	if len(target.code) == 0 {
		if known {
			s.note("It forwards to %s, which has no code, so a forwarded call does nothing, though it may succeed.", hop.Target)
		}
		return false
	}
	s.layers = append(s.layers, target)
	return true
}

func (s *survey) noteHandler(p *probe, frame *fork.Frame) {
	if i := slices.IndexFunc(frame.Calls, p.handsOver); i >= 0 {
		s.note("Other calls go to the fallback handler %s, whose functions are not listed.", frame.Calls[i].To)
	}
}

// followSlots is for code that the local EVM cannot run, where the standard slots are all there is to go by.
func (s *survey) followSlots() {
	s.open = true
	hop := Hop{Kind: KindEIP1967, Address: s.address, Target: s.addressFrom(slotOf(s.address, slotImplementation))}
	if reserved(hop.Target) {
		hop.Kind, hop.Target = KindZeppelinOS, s.addressFrom(slotOf(s.address, slotZeppelin))
	}
	if reserved(hop.Target) {
		if hop.Beacon = s.addressFrom(slotOf(s.address, slotBeacon)); reserved(hop.Beacon) {
			return
		}
		hop.Kind, hop.Target = KindBeacon, s.addressFrom(callOf(hop.Beacon, selImplementation[:]))
	}
	s.note("Its code cannot be run here, so the proxy's target was read from a storage slot and is not proven.")
	s.advance(hop, s.address)
}
