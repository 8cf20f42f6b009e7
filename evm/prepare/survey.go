package prepare

import (
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// strayNonces is how many of the user's other transactions may come before a link's own, and
// still let those be found with no hash reported.
const strayNonces = 8

// sending is a transaction that may carry some of a link's calls.
type sending struct {
	whereabouts
	// steps are the calls that it carries, by position in the link.
	steps []int
	// opaque is set when its inner calls cannot be seen, so that it may carry any.
	opaque bool
	report *explain.Report
}

// survey is what the chain shows of one link, or of one hash with no link.
type survey struct {
	*Preparer
	client   *chain.Client
	link     *link
	sendings []*sending
}

// surveyLink looks at the given hashes, at those reported for l, and at the sender's next nonces.
func (p *Preparer) surveyLink(ctx context.Context, client *chain.Client, l *link, hashes ...common.Hash) (*survey, error) {
	s := &survey{Preparer: p, client: client, link: l}
	var reported []common.Hash
	p.load(ctx, reportedKey(l), &reported)
	found, err := s.discover(ctx)
	if err != nil {
		return nil, err
	}
	// Mined ones come first and in order, so that each of two equal calls gets its own step.
	for _, hash := range slices.Concat(found, reported, hashes) {
		if err := s.add(ctx, hash); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// discover finds the link's calls among the sender's own mined transactions.
func (s *survey) discover(ctx context.Context) ([]common.Hash, error) {
	l := s.link
	var head hexutil.Uint64
	var count chain.Quantity
	if err := batch(ctx, s.client,
		chain.Request{Method: "eth_getTransactionCount", Params: []any{l.From, chain.BlockRef{}}, Result: &count},
		chain.Request{Method: "eth_blockNumber", Result: &head},
	); err != nil {
		return nil, err
	}
	var hashes []common.Hash
	after, end := l.Block, min(count.Uint64(), l.Nonce+uint64(len(l.Calls))+strayNonces)
	for nonce := l.Nonce; nonce < end && after < uint64(head); nonce++ {
		tx, err := FindByNonce(ctx, s.client, l.From, nonce, after, uint64(head))
		if err != nil {
			return nil, err
		}
		if tx == nil || tx.BlockNumber == nil {
			continue
		}
		after = *tx.BlockNumber - 1
		if slices.ContainsFunc(l.Calls, func(c linkCall) bool { return c.is(tx.To, tx.Input, tx.Value) }) {
			hashes = append(hashes, tx.Hash)
		}
	}
	return hashes, nil
}

func (s *survey) find(hash common.Hash) *sending {
	return s.first(func(sent *sending) bool { return sent.hash == hash })
}

func (s *survey) first(is func(*sending) bool) *sending {
	if i := slices.IndexFunc(s.sendings, is); i >= 0 {
		return s.sendings[i]
	}
	return nil
}

// carrier returns the sending in that state which carries a step.
func (s *survey) carrier(step int, state string) *sending {
	return s.first(func(sent *sending) bool { return sent.state == state && slices.Contains(sent.steps, step) })
}

func (s *survey) add(ctx context.Context, hash common.Hash) error {
	if s.find(hash) != nil {
		return nil
	}
	w, err := s.locate(ctx, s.client, hash)
	if err != nil {
		return err
	}
	sent := &sending{whereabouts: w}
	// What was mined before the link was made cannot be its outcome.
	if w.tx != nil && (w.receipt == nil || w.receipt.BlockNumber > s.link.Block) {
		if w.tx.From == s.link.From {
			s.claim(sent, w.tx.To, w.tx.Input, w.tx.Value)
		}
		if len(sent.steps) == 0 && w.receipt != nil {
			if err := s.claimInner(ctx, sent); err != nil {
				return err
			}
		}
	}
	s.sendings = append(s.sendings, sent)
	return nil
}

// claim gives sent the first equal call that is not yet done, or else any equal call.
func (s *survey) claim(sent *sending, to *common.Address, data []byte, value *big.Int) bool {
	repeated := -1
	for step, c := range s.link.Calls {
		if !c.is(to, data, value) || slices.Contains(sent.steps, step) {
			continue
		}
		if repeated = step; s.carrier(step, Mined) == nil {
			break
		}
	}
	if repeated >= 0 {
		sent.steps = append(sent.steps, repeated)
	}
	return repeated >= 0
}

// claimInner looks inside a transaction for the calls, as a Safe, a smart account or a batch makes them.
func (s *survey) claimInner(ctx context.Context, sent *sending) error {
	report, err := s.explain(ctx, sent)
	if err != nil {
		return err
	}
	trace := report.Trace
	if trace == nil || trace.Source != fork.Local && trace.Source != fork.NodeTrace {
		direct := sent.tx.From == s.link.From && (sent.tx.To == nil || *sent.tx.To != s.link.From)
		sent.opaque = !direct
		return nil
	}
	var visit func(frame *fork.Frame, undone bool)
	visit = func(frame *fork.Frame, undone bool) {
		undone = undone || frame.Error != ""
		if frame.Type == "CALL" && frame.From == s.link.From && s.claim(sent, &frame.To, frame.Input, frame.Value) {
			if undone {
				sent.state = Failed
			}
			return
		}
		for _, inner := range frame.Calls {
			visit(inner, undone)
		}
	}
	for _, tx := range trace.Txs {
		visit(tx.Root, false)
	}
	return nil
}

func (s *survey) explain(ctx context.Context, sent *sending) (*explain.Report, error) {
	if sent.report == nil {
		mined, err := s.opts.Simulator.Mined(ctx, s.client, sent.hash)
		if err != nil {
			return nil, err
		}
		sent.report = mined.Report
	}
	return sent.report, nil
}

// outcome is the sending that speaks for the link, or nil while the last call awaits the user.
func (s *survey) outcome() *sending {
	last := len(s.link.Calls) - 1
	for _, state := range []string{Mined, Pending, Failed} {
		if sent := s.carrier(last, state); sent != nil {
			return sent
		}
	}
	done := 0
	for _, sent := range slices.Backward(s.sendings) {
		switch {
		case sent.state == Mined:
			done++
		case sent.state == Failed && len(sent.steps) > 0 && s.carrier(sent.steps[0], Mined) != nil:
		case sent.state == Replaced && sent.replacement != nil && s.find(sent.replacement.Hash) != nil:
		default:
			return sent
		}
	}
	// Wallets let users edit a call, so one that matches nothing may still be the last.
	if newest := len(s.sendings) - 1; done > 0 && (s.sendings[newest].opaque || done > last && len(s.sendings[newest].steps) == 0) {
		return s.sendings[newest]
	}
	return nil
}
