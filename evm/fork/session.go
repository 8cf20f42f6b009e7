package fork

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
)

// The work that one call of [Run] or [Replay] may do before it turns to the node's own answer.
const (
	maxRounds = 256
	// maxProbeRounds are spent on probes once the messages have all that they need.
	maxProbeRounds = 5
	maxFacts       = 60_000
	// maxGetterCalls applies where each piece of state costs a call.
	maxGetterCalls = 5_000
	maxCodeBytes   = 48 << 20
	maxTotalGas    = 2_000_000_000
)

// limitError says, as the end of a sentence, which limit a run met.
type limitError string

func (e limitError) Error() string { return string(e) }

var errReorganised = errors.New("the block was replaced")

// session gathers the state of one block, as runs turn out to need it.
type session struct {
	client *chain.Client
	cache  *Cache
	env    *environment

	// at is the block whose state is read; trusted is its hash if cached state may be taken as is.
	at      chain.Header
	trusted common.Hash
	chainID uint64

	// overlay hides the node's state: overrides, a prestate, the block's opening writes.
	overlay facts
	known   facts
	hints   hints
	bulk    bulkSupport

	steering                       steering
	rounds, getterCalls, codeBytes int
	gasUsed                        uint64
	start                          time.Time
	// allowed is the time until the caller's deadline, if there is one.
	allowed time.Duration
	// rationed counts the rounds in which a contract's unknown slots were cut short.
	rationed map[common.Address]int
}

func newSession(ctx context.Context, client *chain.Client, cache *Cache) *session {
	if cache == nil {
		cache = NewCache()
	}
	s := &session{client: client, cache: cache, overlay: facts{}, known: facts{}, steering: newSteering()}
	s.start, s.allowed, s.rationed = time.Now(), math.MaxInt64, map[common.Address]int{}
	if deadline, ok := ctx.Deadline(); ok {
		s.allowed = deadline.Sub(s.start)
	}
	if c, ok := client.Known(); ok {
		s.chainID = c.ID
	}
	if !s.cache.allowsBulk(s.chainID) {
		s.bulk = bulkRefused
	}
	return s
}

// pin fixes the block whose state is read, and the one that is executed.
func (s *session) pin(at chain.Header, env *environment) {
	s.at, s.env, s.chainID = at, env, env.chain.ID
	if s.client.Public() {
		s.trusted = at.Hash
	}
	// The cache may say more, now that chain and block are known.
	maps.DeleteFunc(s.known, func(_ key, f fact) bool { return f.recalled || f.certainty == unknown })
	maps.Copy(s.overlay, env.opening())
}

func (s *session) lookup(k key) fact {
	if f, ok := s.overlay[k]; ok {
		return f
	}
	return s.recall(k)
}

// recall returns what is known of the node's own state.
func (s *session) recall(k key) fact {
	f, ok := s.known[k]
	if !ok {
		// Kept, so that other sessions cannot change a guess between a run and its check.
		f = s.cache.get(s.chainID, k, s.trusted)
		s.known[k] = f
	}
	return f
}

// settle runs the plan until a run has read nothing but the node's state at the pinned block.
func (s *session) settle(ctx context.Context, p plan) (*attempt, error) {
	for probeRounds := 0; ; {
		a, err := s.try(ctx, p)
		if err != nil {
			return nil, err
		}
		if a.stepsSure && a.overflow {
			return nil, limitError(fmt.Sprintf("its trace is over %d calls or %d MB", maxFrames, maxTraceBytes>>20))
		}
		if len(a.doubts) == 0 {
			return s.finish(a), nil
		}
		if a.stepsSure {
			probeRounds++
		} else if s.bulk == bulkRefused {
			a.doubts = s.ration(a.doubts)
		}
		if probeRounds <= maxProbeRounds {
			err = s.fetch(ctx, a.doubts)
		}
		if _, limited := errors.AsType[limitError](err); probeRounds > maxProbeRounds || (limited && a.stepsSure) {
			for _, probe := range a.unsure {
				delete(a.result.Answers, probe)
			}
			return s.finish(a), nil
		}
		if err != nil {
			return nil, err
		}
		if !a.steered && !a.overflow && s.confirms(a) {
			return s.finish(a), nil
		}
	}
}

// ration bounds the unknown slots that one round asks of each contract, where each costs a call. A
// run on made-up state may scan without end, as a Uniswap V3 pool does for its next tick. The
// bound grows each time that it is met, so a real scan costs only a few more rounds.
func (s *session) ration(keys []key) []key {
	const first, growthBits = 24, 2
	asked := map[common.Address]int{}
	over := func(a common.Address) bool { return asked[a] > first<<(growthBits*s.rationed[a]) }
	keys = slices.DeleteFunc(keys, func(k key) bool {
		if k.kind != kindSlot || s.lookup(k).certainty != unknown {
			return false
		}
		asked[k.address]++
		return over(k.address)
	})
	for address := range asked {
		if over(address) {
			s.rationed[address]++
		}
	}
	return keys
}

// try runs the plan once, on what is known.
func (s *session) try(ctx context.Context, p plan) (*attempt, error) {
	if s.gasUsed > maxTotalGas {
		return nil, limitError(fmt.Sprintf("finding its state took over %d million gas of computing", maxTotalGas/1_000_000))
	}
	a := p.attempt(ctx, s.env, s.lookup, s.steering)
	s.gasUsed += a.gasUsed
	if err := ctx.Err(); err != nil {
		return nil, fault.From(err) // the EVM was cut short
	}
	return a, nil
}

// confirms reports whether every guess of the attempt has proved right, which spares another run.
func (s *session) confirms(a *attempt) bool {
	for k, assumed := range a.assumed {
		if f := s.lookup(k); f.certainty != certain || f.word != assumed.word {
			return false
		}
	}
	return true
}

func (s *session) finish(a *attempt) *attempt {
	a.collectCode(s.hints.accounts, certain)
	s.cache.put(s.chainID, s.at.Hash, s.known)
	return a
}

// fetch reads the needed keys at the pinned block in one round trip, and with them any hints.
func (s *session) fetch(ctx context.Context, needed []key) error {
	if s.rounds++; s.rounds > maxRounds {
		return limitError(fmt.Sprintf("each piece of state it reads leads to another, for over %d round trips", maxRounds))
	}
	if most := s.allowed / 3 * 2; time.Since(s.start) > most { // the rest is for the node's own answer
		return limitError(fmt.Sprintf("reading its state took over %s", most.Round(time.Second)))
	}
	if len(s.known) > maxFacts || s.codeBytes > maxCodeBytes {
		return limitError(fmt.Sprintf("it reads over %d pieces of state or %d MB of code", maxFacts, maxCodeBytes>>20))
	}
	block := chain.AtNumber(s.at.Number)
	for {
		f := s.newFetch(s.wanted(needed), block, certain)
		if s.getterCalls += f.getters; s.getterCalls > maxGetterCalls {
			return limitError(fmt.Sprintf("it reads over %d pieces of state, at one request each", maxGetterCalls))
		}
		// State is named by number, which every node takes; the hash shows that it is still our block.
		var header chain.Header
		requests := append(f.requests, chain.HeaderRequest(&header, block))
		if err := s.client.Batch(ctx, requests); err != nil {
			return err
		}
		if err := requests[len(requests)-1].Err; err != nil {
			return err
		}
		if header.Hash != s.at.Hash {
			return errReorganised
		}
		if complete, err := f.collect(requests); complete || err != nil {
			return err
		}
	}
}

// again repeats work whose block was replaced while it read.
func again[T any](work func() (T, error)) (T, error) {
	for tries := 1; ; tries++ {
		out, err := work()
		if !errors.Is(err, errReorganised) {
			return out, err
		}
		if tries == 4 {
			return out, fault.Wrap(err, fault.NodeUnavailable, "Try again, or name an older block.",
				"the node kept replacing the block whose state was being read")
		}
	}
}
