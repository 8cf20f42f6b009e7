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

const (
	// strayNonces is how many of the user's other transactions may come before a link's own, and
	// still let those be found with no hash reported.
	strayNonces = 8
	// maxOpened is how many transactions are replayed in search of a link's calls, since anyone can report a hash.
	maxOpened = 8
)

// sending is a transaction that may carry some of a link's calls.
type sending struct {
	whereabouts
	// steps are the calls that it carries, by position in the link.
	steps []int
	// opaque is set when its inner calls cannot be seen, so that it may carry any.
	opaque bool
	// foreign is set when it is too old to be the link's outcome, or has nothing to do with its sender.
	foreign bool
	report  *explain.Report
}

// survey is what the chain shows of one link, or of one hash with no link.
type survey struct {
	*Preparer
	client   *chain.Client
	link     *link
	sendings []*sending

	// The rest spares each refresh the work of those before it. own holds the sender's transactions
	// below nonce, which is to be looked for in the blocks above after.
	own          []chain.Transaction
	nonce, after uint64
	dismissed    []common.Hash
	opened       int
}

func (p *Preparer) newSurvey(client *chain.Client, l *link) *survey {
	return &survey{Preparer: p, client: client, link: l}
}

// refresh looks at the sender's next nonces, at the hashes reported for the link, and at given.
func (s *survey) refresh(ctx context.Context, given *common.Hash) error {
	s.sendings = slices.DeleteFunc(s.sendings, func(sent *sending) bool { return sent.state != Mined && sent.state != Failed })
	// Mined ones come first and in order, so that each of two equal calls gets its own step.
	hashes, err := s.discover(ctx)
	if err != nil {
		return err
	}
	var reported []common.Hash
	s.load(ctx, reportedKey(s.link), &reported)
	if hashes = append(hashes, reported...); given != nil {
		hashes = append(hashes, *given)
	}
	for _, hash := range hashes {
		if s.find(hash) != nil || slices.Contains(s.dismissed, hash) {
			continue
		}
		sent, err := s.examine(ctx, hash)
		switch {
		case err != nil:
			return err
		case sent.foreign && (given == nil || hash != *given):
			s.dismissed = append(s.dismissed, hash)
		default:
			s.sendings = append(s.sendings, sent)
		}
	}
	return nil
}

// discover finds the link's calls among the sender's own transactions: those mined, and those in
// the node's pending block if it has one.
func (s *survey) discover(ctx context.Context) ([]common.Hash, error) {
	l := s.link
	var head hexutil.Uint64
	var count, queued chain.Quantity
	if err := batch(ctx, s.client,
		chain.Request{Method: "eth_getTransactionCount", Params: []any{l.From, chain.BlockRef{}}, Result: &count},
		chain.Request{Method: "eth_getTransactionCount", Params: []any{l.From, "pending"}, Result: &queued, Optional: true},
		chain.Request{Method: "eth_blockNumber", Result: &head},
	); err != nil {
		return nil, err
	}
	end := l.Nonce + uint64(len(l.Calls)) + strayNonces
	for s.nonce, s.after = max(s.nonce, l.Nonce), max(s.after, l.Block); s.nonce < min(count.Uint64(), end) && s.after < uint64(head); s.nonce++ {
		tx, err := FindByNonce(ctx, s.client, l.From, s.nonce, s.after, uint64(head))
		if err != nil {
			return nil, err
		}
		if tx != nil && tx.BlockNumber != nil {
			s.after, s.own = *tx.BlockNumber-1, append(s.own, *tx)
		} else if s.nonce+1 == count.Uint64() {
			break // head may come from a node that lags, so the newest is looked for again
		}
	}
	var pending struct{ Transactions []chain.Transaction }
	if queued.Uint64() > count.Uint64() && count.Uint64() < end {
		_ = batch(ctx, s.client, chain.Request{Method: "eth_getBlockByNumber", Params: []any{"pending", true}, Result: &pending, Optional: true})
	}
	var hashes []common.Hash
	for _, tx := range slices.Concat(s.own, pending.Transactions) {
		if tx.From == l.From && tx.Nonce < end && slices.ContainsFunc(l.Calls, func(c linkCall) bool { return c.is(tx.To, tx.Input, tx.Value) }) {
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

// examine finds where a transaction stands, and which of the link's calls it carries.
func (s *survey) examine(ctx context.Context, hash common.Hash) (*sending, error) {
	w, err := s.locate(ctx, s.client, hash)
	sent := &sending{whereabouts: w}
	if sent.foreign = w.receipt != nil && w.receipt.BlockNumber <= s.link.Block; err != nil || w.tx == nil || sent.foreign {
		return sent, err
	}
	if w.tx.From == s.link.From && s.claim(sent, w.tx.To, w.tx.Input, w.tx.Value) || w.receipt == nil {
		return sent, nil
	}
	return sent, s.claimInner(ctx, sent)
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
	var trace *fork.Result
	if s.opened++; s.opened <= maxOpened {
		report, err := s.explain(ctx, sent)
		if err != nil {
			return err
		}
		trace = report.Trace
	}
	if trace == nil || trace.Source != fork.Local && trace.Source != fork.NodeTrace {
		direct := sent.tx.From == s.link.From && (sent.tx.To == nil || *sent.tx.To != s.link.From)
		sent.opaque = !direct
		return nil
	}
	sent.foreign = true
	var visit func(frame *fork.Frame, undone bool)
	visit = func(frame *fork.Frame, undone bool) {
		undone = undone || frame.Error != ""
		sent.foreign = sent.foreign && frame.From != s.link.From && (frame.To != s.link.From || len(frame.Input) == 0)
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
		case sent.state == Replaced && s.find(sent.replacement.Hash) != nil:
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
