package resolve

import (
	"context"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"golang.org/x/time/rate"

	"github.com/chaintool-go/chaintool/evm/chain"
)

const (
	// maxRounds and maxQuestions bound what one contract can make us ask.
	maxRounds    = 24
	maxQuestions = 1500
	// maxHashed keeps the output of [codeHasher] within the size allowed for new code.
	maxHashed = 500

	// A contract is read afresh for each of freshBurst quick requests, then freshRate times a second.
	freshRate  = 10
	freshBurst = 50
	maxStandIn = time.Second
)

type contractKey struct {
	chainID uint64
	address common.Address
}

// fact is a question on which a result depended, and its answer.
type fact struct {
	question
	answer
	// Detail marks facts that only [Resolver.Resolve] needs.
	Detail bool `json:",omitempty"`
}

// reading is what the chain said when a contract was last resolved. Its facts tell the next
// resolution what to ask in its first batch. They are never believed without asking, so a fork or
// a restarted node with the same chain id gets no wrong answer from them.
type reading struct {
	ChainID  uint64
	Facts    []fact
	Detailed bool
	// NoHashes is set for nodes that cannot run [codeHasher].
	NoHashes bool

	// The rest is only in memory. contract follows from the facts.
	contract *Contract
	// route lists the facts that an upgrade changes.
	route []fact
	life  shelfLife
	taken time.Time
	fresh *rate.Limiter
}

// standsIn reports whether the contract is in such demand that this reading may be used as it is.
func (last *reading) standsIn() bool {
	return last.contract != nil && time.Since(last.taken) < maxStandIn && !last.fresh.Allow()
}

func (last *reading) sameRoute(ctx context.Context, req request, s *state) (bool, error) {
	questions := make([]question, len(last.route))
	for i, f := range last.route {
		questions[i] = f.question
	}
	err := s.fetch(ctx, req, questions, nil)
	return err == nil && (&reading{Facts: last.route}).confirmed(s, false), err
}

// lastReading looks on the client's chain or, before the node has named its chain, on the one
// where the address was last seen.
func (r *Resolver) lastReading(ctx context.Context, client *chain.Client, address common.Address) *reading {
	on, known := client.Known()
	if !known && !r.cache.load(ctx, cacheKey("chain", address), &on.ID) {
		return nil
	}
	if last, ok := r.readings.Get(contractKey{on.ID, address}); ok {
		return last
	}
	var last reading
	if !r.cache.load(ctx, cacheKey("reading", on.ID, address), &last) {
		return nil
	}
	return &last
}

func (r *Resolver) resolve(ctx context.Context, req request) (*Contract, error) {
	began := time.Now()
	last := r.lastReading(ctx, req.client, req.address)
	var early *inquiry
	if on, known := req.client.Known(); known && last == nil && req.detailed {
		early = r.inquire(ctx, on.ID, req.address, r.sourcesFor(on.ID))
	}
	state := r.newState(ctx)
	questions, byHash := firstBatch(req, last)
	if err := state.fetch(ctx, req, questions, byHash); err != nil {
		return nil, err
	}
	on, err := req.client.Chain(ctx)
	if err != nil {
		return nil, err
	}
	if last != nil && last.ChainID != on.ID {
		last = nil
	}
	if last != nil && last.contract != nil && r.usable(last.life, req.detailed) && last.confirmed(state, req.detailed) {
		again := *last
		again.taken = began
		r.remember(req, &again)
		return last.contract, nil
	}

	// Each piece of code is described as soon as it is found, while the chain is still being read.
	descriptions := map[codeKey]*future[*description]{}
	describe := func(l layer) *future[*description] {
		key := codeKey{on.ID, l.address, l.hash}
		if descriptions[key] == nil {
			with := effort{insist: req.detailed}
			if l.address == req.address {
				with.early = early
			}
			descriptions[key] = start(func() (*description, error) { return r.describe(ctx, key, l.code, with), nil })
		}
		return descriptions[key]
	}
	found, err := r.surveyFully(ctx, req, on.ID, state, func(l layer) { describe(l) })
	if err != nil {
		return nil, err
	}
	for _, l := range found.layers {
		if _, err := describe(l).wait(ctx); err != nil {
			return nil, err
		}
	}
	next := found.reading(last, req.detailed, began)
	next.NoHashes = next.NoHashes || on.Family == chain.ZkSync // its code hashes are not Keccak's
	if len(found.layers) > 0 {
		next.contract, next.life = r.assemble(found, func(l layer) *description { return describe(l).value })
	}
	r.remember(req, next)
	if req.block.IsLatest() && !next.sameAs(last) {
		r.persist(ctx, req.address, next, state)
	}
	if next.contract == nil {
		return nil, noContract(req.address, on, req.block)
	}
	return next.contract, nil
}

// firstBatch repeats the last reading's questions, or else guesses at those of a token behind a proxy.
func firstBatch(req request, last *reading) (questions []question, byHash []common.Address) {
	a := req.address
	if req.detailed && (last == nil || !last.Detailed) {
		questions = []question{callOf(a, selName[:]), callOf(a, selOwner[:])}
	}
	if last == nil {
		return append(questions, codeOf(a), slotOf(a, slotImplementation), slotOf(a, slotAdmin), slotOf(a, slotBeacon),
			slotOf(a, slotZeppelin), slotOf(a, common.Hash{}), callOf(a, selSymbol[:]), callOf(a, selDecimals[:])), nil
	}
	for _, f := range last.Facts {
		switch {
		case f.Detail && !req.detailed:
		case f.Method == getCode && f.Word != common.Hash{} && !last.NoHashes && len(byHash) < maxHashed:
			byHash = append(byHash, f.To)
		default:
			questions = append(questions, f.question)
		}
	}
	return questions, byHash
}

func (last *reading) confirmed(s *state, detailed bool) bool {
	return (last.Detailed || !detailed) && !slices.ContainsFunc(last.Facts, func(f fact) bool {
		a, known := s.answers[f.question]
		return (detailed || !f.Detail) && (!known || !a.same(f.answer))
	})
}

// surveyFully surveys and fetches until nothing is missing, telling onLayer of the code that it finds.
func (r *Resolver) surveyFully(ctx context.Context, req request, chainID uint64, s *state, onLayer func(layer)) (*survey, error) {
	for round := 1; ; round++ {
		found := r.survey(s, chainID, req.address, req.detailed)
		for _, q := range s.used {
			// Without code or storage there is no saying whether this is a proxy. A failed call costs one detail.
			if err := s.answers[q].err; err != nil && q.Method != ethCall {
				return nil, err
			} else if err != nil {
				found.incomplete = true
			}
		}
		if found.incomplete {
			found.note("The node failed to answer a call, so token data, an owner or a diamond's facets may be missing.")
		}
		for _, l := range found.layers {
			onLayer(l)
		}
		if len(s.missing) == 0 {
			return found, nil
		}
		if round == maxRounds || len(s.answers)+len(s.missing) > maxQuestions {
			found.giveUp()
			return found, nil
		}
		if err := s.fetch(ctx, req, slices.Concat(s.missing, s.guesses), nil); err != nil {
			return nil, err
		}
	}
}

// reading records what the survey depended on.
func (s *survey) reading(last *reading, detailed bool, taken time.Time) *reading {
	next := &reading{ChainID: s.chainID, Detailed: detailed, taken: taken}
	for i, q := range s.used {
		if a, known := s.answers[q]; known {
			next.Facts = append(next.Facts, fact{q, a, i >= s.essential})
			if i < s.routing && (q.Method != getCode || replaceable(s.codes[a.Word])) {
				next.route = append(next.route, fact{question: q, answer: a})
			}
		}
	}
	if last != nil {
		next.fresh, next.NoHashes = last.fresh, last.NoHashes || s.hashesFailed
		for _, f := range last.Facts {
			if !detailed && f.Detail && !s.noted[f.question] {
				next.Facts = append(next.Facts, f) // still what the next Resolve will want to ask
			}
		}
	}
	if next.fresh == nil {
		next.fresh = rate.NewLimiter(freshRate, freshBurst)
	}
	return next
}

// replaceable reports whether one transaction can give an account other code.
func replaceable(code []byte) bool {
	_, delegated := types.ParseDelegation(code)
	return delegated || len(code) == 0
}

func (last *reading) sameAs(other *reading) bool {
	return other != nil && last.NoHashes == other.NoHashes && slices.EqualFunc(last.Facts, other.Facts, func(a, b fact) bool {
		return a.question == b.question && a.same(b.answer)
	})
}

func (r *Resolver) remember(req request, next *reading) {
	if req.block.IsLatest() {
		r.readings.Add(contractKey{next.ChainID, req.address}, next)
	}
}

func (r *Resolver) persist(ctx context.Context, address common.Address, next *reading, s *state) {
	for _, f := range next.Facts {
		if code := s.codes[f.Word]; f.Method == getCode && len(code) > 0 {
			r.keepCode(ctx, f.Word, code)
		}
	}
	r.cache.save(ctx, cacheKey("reading", next.ChainID, address), next, keepLong)
	r.cache.save(ctx, cacheKey("chain", address), next.ChainID, keepLong)
}
