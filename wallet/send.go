package wallet

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/progress"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

const (
	// MaxCalls is the longest sequence that a [Gate] sends.
	MaxCalls = 16
	// sequenceLife is how long after its first call a sequence may go on.
	sequenceLife = 15 * time.Minute
)

// Submit sends w if it would succeed and the policy allows it, and waits for it to be mined. A
// write that would fail is an outcome with no hash, and one that the policy refuses is
// POLICY_DENIED with a hand-off. Once anything may have been sent, the only error is that of a
// policy that stops a sequence midway. The same key again sends nothing twice.
func (g *Gate) Submit(ctx context.Context, w Write) (*Outcome, error) {
	if err := ledger.CheckKey(w.IdempotencyKey); err != nil {
		return nil, err
	}
	if len(w.Before) >= MaxCalls {
		return nil, fault.New(fault.LimitExceeded, "Split the sequence.", "with a signing wallet, before holds at most %d calls", MaxCalls-1)
	}
	a, err := g.account(ctx, w.Chain)
	if err != nil {
		return nil, err
	}
	if err := a.checkSender(ctx, w.From); err != nil {
		return nil, err
	}
	s := &sending{account: a, write: w}
	for watch := a.watch(ctx); ; {
		err := a.locked(ctx, func() error { return s.advance(ctx) })
		if s.request == nil {
			if s.behind && watch.rest(ctx) {
				continue
			}
			return s.unsent, err
		}
		if fault.Is(err, fault.PolicyDenied) {
			return nil, s.deniedMidway(err)
		}
		if err != nil {
			s.trouble = err
		}
		if s.ended() {
			return s.outcome(), nil
		}
		progress.Report(ctx, len(s.request.Txs)-1, len(s.order.Calls), "waiting for "+s.latest().Hash)
		if !watch.await(ctx, s.latest()) {
			return s.outcome(), nil
		}
	}
}

func (a *account) checkSender(ctx context.Context, from string) error {
	if from == "" {
		return nil
	}
	sender, _, err := a.Builder.Account(ctx, a.client, "from", from)
	if err == nil && sender != a.address {
		return fault.New(fault.InvalidInput, "Leave out from, or use prepare_tx for the user's own account.",
			"this wallet sends only from %s, not from %s", a.address, sender)
	}
	return err
}

// sending is the work on one write.
type sending struct {
	*account
	write Write
	// request and order are nil until the ledger has a transaction for the key.
	request *ledger.Request
	order   *order
	// unsent is the outcome of a write that would fail.
	unsent   *Outcome
	repeated bool
	// behind is set while the node does not show the wallet's last transaction.
	behind bool
	// trouble is the last error since something was signed.
	trouble error
}

// advance does all that can be done without waiting. The account is locked.
func (s *sending) advance(ctx context.Context) error {
	if s.behind = false; s.request == nil {
		if err := s.recall(ctx); err != nil {
			return err
		}
	}
	if err := s.sync(ctx); err != nil {
		return err
	}
	if s.request == nil {
		return s.send(ctx, s.write.Request)
	}
	if err := s.reload(); err != nil {
		return err
	}
	switch latest := s.latest(); {
	case s.ended():
		return s.book.Hold(s.request.Key, nil, 0)
	case latest.Status == ledger.Pending:
		s.trouble = s.push(ctx, latest)
		return s.reload()
	case s.Ledger.Now().Sub(s.request.Created) > sequenceLife:
		return s.stop("the request is more than 15 minutes old")
	}
	err := s.send(ctx, s.order.rest(s.write.Chain, len(s.request.Txs)))
	switch {
	case s.unsent != nil:
		return s.stop(s.unsent.Refusal.Reason)
	case fault.Is(err, fault.PolicyDenied), fault.Is(err, fault.InvalidInput), fault.Is(err, fault.InvalidConfig):
		return cmp.Or(s.stop(fault.From(err).Message), err)
	}
	return err
}

// send simulates and judges the calls that are left, on the chain as it is now, and sends the first.
func (s *sending) send(ctx context.Context, calls prepare.Request) error {
	result, err := s.Preparer.Prepare(ctx, s.address.Hex(), calls)
	if err != nil {
		return err
	}
	// Behind one URL, the node that simulates may be behind the one that gave the last receipt.
	last, err := s.newest()
	if err != nil {
		return err
	}
	if sender := result.Plan.Report.Trace.Sender; last != nil && sender.Balance != nil && sender.Nonce <= last.Nonce {
		s.behind = true
		return fault.New(fault.NodeUnavailable, "Repeat the request with the same idempotencyKey.", "the node does not yet show the wallet's last transaction")
	}
	if err := s.checkLinks(ctx, result.Plan); err != nil {
		return err
	}
	if err = s.judgeCalls(result.Plan.Calls); err == nil {
		err = s.withinPerTx(ctx, result.Plan)
	}
	if err == nil && !result.OK {
		s.unsent = &Outcome{Result: result}
		return nil
	}
	if err == nil {
		err = s.pay(ctx, result)
	}
	if fault.Is(err, fault.PolicyDenied) && result.Handoff != nil {
		return s.refuse(err, result)
	}
	return err
}

// pay reserves, signs, records and broadcasts a plan's first call, in that order.
func (s *sending) pay(ctx context.Context, result *prepare.Result) error {
	plan, key := result.Plan, s.write.IdempotencyKey
	if s.request != nil {
		if err := s.book.Hold(key, nil, 0); err != nil {
			return err
		}
	}
	used, err := s.book.Used()
	if err != nil {
		return err
	}
	verdict, err := s.assess(ctx, plan, used)
	if err != nil {
		return err
	}
	price, err := s.price(ctx, plan, used, nil)
	if err != nil {
		return err
	}
	nonce, err := s.nextNonce(ctx, plan.Report.Trace.Sender.Nonce)
	if err != nil {
		return err
	}
	tx, err := s.sign(ctx, price.transaction(plan, nonce))
	if err != nil {
		return err
	}
	if err := s.record(tx, result, verdict, price); err != nil {
		return err
	}
	if s.trouble = s.broadcast(ctx, s.latest()); !turnedDown(s.trouble) {
		return nil
	}
	if err := s.book.Cancel(s.latest()); err != nil {
		return err
	}
	return cmp.Or(s.reload(), error(fault.Wrap(s.trouble, fault.InvalidInput, "That transaction was not sent. Remove the cause and try again.",
		"%s", fault.From(s.trouble).Message)))
}

func (s *sending) record(tx ledger.Tx, result *prepare.Result, verdict *assessment, price *quote) (err error) {
	request, o := ledger.Request{Key: s.write.IdempotencyKey, Digest: digest(s.write)}, newOrder(s.write, result)
	if s.request != nil {
		request, o, tx.Step = *s.request, s.order, len(s.request.Txs)
	}
	d, isDirect := directIn(result.Plan.Calls[0], s.address)
	// The caller's bounds are on the whole sequence, so they fit the rest only while nothing has moved.
	if !isDirect || !d.approval {
		o.Expect = nil
	}
	if request.Detail, err = json.Marshal(o); err != nil {
		return err
	}
	verdict.reserve[policy.Fees], verdict.hold[policy.Fees] = price.most, price.later
	tx.Detail, err = json.Marshal(intent{
		Effect: verdict.first, Reserve: verdict.reserve, Hashes: []string{tx.Hash}, Block: price.block, Signed: s.Ledger.Now(),
		Payment: isDirect && !d.approval && !s.allows(result.Plan.Calls[0]),
	})
	if err != nil {
		return err
	}
	if err := s.book.Atomically(func() error {
		return cmp.Or(s.book.Reserve(request, tx, verdict.reserve), s.book.Hold(request.Key, verdict.hold, sequenceLife))
	}); err != nil {
		return err
	}
	tx.Key = request.Key
	request.Txs = append(slices.Clone(request.Txs), tx)
	s.request, s.order = &request, o
	return nil
}

// stop ends a sequence for good.
func (s *sending) stop(reason string) (err error) {
	stopped := *s.order
	stopped.Stopped = reason
	if s.request.Detail, err = json.Marshal(stopped); err != nil {
		return err
	}
	if err := s.book.Atomically(func() error {
		return cmp.Or(s.book.Save(*s.request), s.book.Hold(s.request.Key, nil, 0))
	}); err != nil {
		return err
	}
	s.order = &stopped
	return nil
}
