package prepare

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/pause"
	"github.com/chaintool-go/chaintool/internal/progress"
)

// MaxWait is the longest that one query waits, which stays under the time-outs of MCP clients.
const MaxWait = 45 * time.Second

// Query names a transaction by its hash, by its link, or by both.
type Query struct {
	Chain, Hash, Handoff string
	// Wait is how long to wait for a final answer, up to [MaxWait].
	Wait time.Duration
}

// Status says what became of a transaction or a link, and whether that is what was prepared.
func (p *Preparer) Status(ctx context.Context, q Query) (*Status, error) {
	client, l, hash, err := p.readQuery(ctx, q)
	if err != nil {
		return nil, err
	}
	s := p.newSurvey(client, l)
	deadline := time.Now().Add(min(q.Wait, MaxWait))
	for interval := 100 * time.Millisecond; ; interval = min(2*interval, 2*time.Second) {
		focus, err := s.look(ctx, hash)
		if err != nil {
			return nil, err
		}
		open := focus == nil && !p.expired(l) || focus != nil && (focus.state == Pending || focus.state == Unknown)
		if !open || !time.Now().Before(deadline) {
			return s.conclude(ctx, focus)
		}
		progress.Report(ctx, 0, 0, "waiting for the transaction")
		if err := pause.For(ctx, min(interval, time.Until(deadline))); err != nil {
			return nil, err
		}
	}
}

func (p *Preparer) expired(l *link) bool { return p.opts.Now().Unix() > l.Expires }

func (p *Preparer) readQuery(ctx context.Context, q Query) (client *chain.Client, l *link, hash *common.Hash, err error) {
	if q.Hash == "" && q.Handoff == "" {
		return nil, nil, nil, fault.New(fault.InvalidInput, "Give the transaction's hash, or handoff: the link from prepare_tx.", "there is nothing to look up")
	}
	if q.Hash != "" {
		parsed, err := chain.ParseTxHash(q.Hash)
		if err != nil {
			return nil, nil, nil, err
		}
		hash = &parsed
	}
	if q.Handoff == "" {
		client, err = p.opts.Pool.Client(ctx, q.Chain)
		return client, nil, hash, err
	}
	if l, err = parseLink(q.Handoff); err == nil {
		client, err = p.clientOf(ctx, l)
	}
	return client, l, hash, err
}

// look surveys the chain once, and returns the sending that the answer is about.
func (s *survey) look(ctx context.Context, hash *common.Hash) (*sending, error) {
	if s.link == nil {
		w, err := s.locate(ctx, s.client, *hash)
		if err == nil {
			s.link, err = s.linkBehind(ctx, s.client, w)
		}
		if err != nil || s.link == nil {
			return &sending{whereabouts: w}, err
		}
	}
	if err := s.refresh(ctx, hash); err != nil {
		return nil, err
	}
	if hash != nil {
		return s.find(*hash), nil
	}
	return s.outcome(), nil
}

// linkBehind returns the link that we made for this very call, if we remember one.
func (p *Preparer) linkBehind(ctx context.Context, client *chain.Client, w whereabouts) (*link, error) {
	on, err := client.Chain(ctx)
	if err != nil || w.tx == nil {
		return nil, err
	}
	var l link
	if !p.load(ctx, callKey(on.ID, w.tx.From, w.tx.To, w.tx.Input, w.tx.Value), &l) || !l.wellFormed() ||
		w.receipt != nil && w.receipt.BlockNumber <= l.Block {
		return nil, nil
	}
	return &l, nil
}

func (s *survey) conclude(ctx context.Context, focus *sending) (*Status, error) {
	status := &Status{Status: Unsigned, HumanSummary: "It is not signed yet, as far as the chain shows."}
	if focus != nil {
		if err := s.describe(ctx, focus, status); err != nil {
			return nil, err
		}
	} else if s.expired(s.link) {
		status.Status, status.HumanSummary = Lapsed, "The link expired before it was signed; prepare the transaction again if it is still wanted."
	}
	if s.link == nil {
		return status, nil
	}
	if focus == nil || slices.Contains(focus.steps, len(s.link.Calls)-1) {
		status.LinkID = s.link.id()
	}
	if err := s.compare(ctx, focus, status); err != nil {
		return nil, err
	}
	if status.Status == Mined || status.Status == Pending || status.Status == Unknown {
		return status, nil
	}
	return status, s.offerRevocation(ctx, status)
}

// describe tells of one transaction, whatever was prepared.
func (s *survey) describe(ctx context.Context, sent *sending, status *Status) error {
	on, err := s.client.Chain(ctx)
	if err != nil {
		return err
	}
	status.Status, status.Hash, status.Explorer = sent.state, sent.hash.Hex(), on.TxURL(sent.hash)
	switch sent.state {
	case Pending:
		status.HumanSummary = "It was sent and is not mined yet. Do not send it again."
	case Unknown:
		status.HumanSummary = fmt.Sprintf("The node for %s does not know this hash. It may not have arrived yet, be on another chain, "+
			"have been dropped, or be older than the node's index; that does not show that it failed.", on.Name)
	case Replaced:
		status.ReplacedBy = sent.replacement.Hash.Hex()
		status.HumanSummary = fmt.Sprintf("Another transaction from the same account, %s, took its nonce, so it will never be mined. "+
			"Check that one before sending again: a wallet that speeds a transaction up repeats the same call.", status.ReplacedBy)
	default:
		report, err := s.explain(ctx, sent)
		if err != nil {
			return err
		}
		holder := sent.tx.From
		if s.link != nil && (len(sent.steps) > 0 || sent.opaque) {
			holder = s.link.From
		}
		if report.ReturnedFalse {
			status.Status = Failed
		}
		status.Block, status.GasUsed = sent.receipt.BlockNumber, sent.receipt.GasUsed
		status.HumanSummary, status.AssetChanges = report.Summary(holder, explain.Past), changesOf(report.Brief(false), holder)
	}
	return nil
}

// offerRevocation covers approvals that were mined for a last call which was not.
func (s *survey) offerRevocation(ctx context.Context, status *Status) error {
	if s.carrier(len(s.link.Calls)-1, Mined) != nil && status.Status != Failed {
		return nil
	}
	var standing []explain.Approval
	for _, sent := range s.sendings {
		if sent.state != Mined || sent.tx.From != s.link.From && len(sent.steps) == 0 {
			continue
		}
		report, err := s.explain(ctx, sent)
		if err != nil {
			return err
		}
		for _, a := range report.Approvals {
			standing = slices.DeleteFunc(standing, func(old explain.Approval) bool {
				return old.Kind == a.Kind && old.Asset == a.Asset && old.Spender == a.Spender && old.TokenID == a.TokenID
			})
			if a.Owner == s.link.From.Hex() && !a.Revoked && len(standing) < MaxCalls {
				standing = append(standing, a)
			}
		}
	}
	if len(standing) == 0 {
		return nil
	}
	revoke := &Revoke{}
	for _, a := range standing {
		revoke.Calls = append(revoke.Calls, revocation(a))
	}
	last := revoke.Calls[len(revoke.Calls)-1]
	result, err := s.Prepare(ctx, s.link.From.Hex(), Request{
		Chain: fmt.Sprint(s.link.ChainID), Address: last.To, Fn: last.Fn, Args: last.Args, Before: revoke.Calls[:len(revoke.Calls)-1],
	})
	if err != nil {
		return err
	}
	if trace := result.Plan.Report.Trace; result.OK && trace.Source == fork.Local && len(trace.Storage) == 0 {
		return nil // they have been taken back or used up since
	}
	if revoke.HumanSummary = result.HumanSummary; result.OK {
		revoke.URL = result.Handoff.URL
	}
	status.Revoke = revoke
	status.HumanSummary += " An approval for it was mined and the call was not. Unless the call is still wanted, revoke that approval."
	return nil
}
