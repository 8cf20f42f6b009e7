package prepare

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
)

// Review simulates a link's calls afresh and holds them to the link's bounds and expiry. It trusts
// nothing else in the link, and makes no new one.
func (p *Preparer) Review(ctx context.Context, handoff string) (*Review, error) {
	l, err := parseLink(handoff)
	if err != nil {
		return nil, err
	}
	client, err := p.clientOf(ctx, l)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Client: client, From: l.From, bounds: l.Expect}
	for _, c := range l.Calls {
		plan.Calls = append(plan.Calls, &call.Call{To: c.To, Data: c.Data, Value: c.Value.ToInt()})
	}
	review := &Review{From: l.From.Hex(), Expires: l.expiry(), Expired: p.expired(l), Sent: []string{}}

	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.simulate(groupCtx, plan) })
	group.Go(func() error {
		s := p.newSurvey(client, l)
		if err := s.refresh(groupCtx, nil); err != nil {
			return err
		}
		for _, sent := range s.sendings {
			review.Sent = append(review.Sent, sent.hash.Hex())
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if l.Expect != nil {
		plan.bounds = &bounds{Spend: p.withUnits(ctx, client, l.Expect.Spend), Receive: p.withUnits(ctx, client, l.Expect.Receive)}
		review.Expect = &Expect{SpendAtMost: readable(plan.bounds.Spend), ReceiveAtLeast: readable(plan.bounds.Receive)}
	}
	result, err := p.judge(ctx, plan)
	if err != nil {
		return nil, err
	}
	review.Result = *result
	review.Simulation = plan.Report.Brief(true)
	review.Chain, review.Used = Describe(plan.Chain), len(review.Sent) > 0
	if review.Expired {
		review.refuse(Expired, "the link expired at "+review.Expires)
	} else if review.OK {
		review.Handoff = p.handoff(ctx, plan, l)
	}
	return review, nil
}

// withUnits asks the chain for the assets' units. One that gives none is shown in base units.
func (p *Preparer) withUnits(ctx context.Context, client *chain.Client, list []bound) []bound {
	list = slices.Clone(list)
	for i, b := range list {
		if asset, err := p.opts.Builder.Asset(ctx, client, assetName(b.Asset)); err == nil {
			list[i].unit = asset.Unit
		}
	}
	return list
}

func readable(list []bound) []Amount {
	var amounts []Amount
	for _, b := range list {
		amounts = append(amounts, Amount{Asset: assetName(b.Asset), Amount: b.format(b.Amount.ToInt())})
	}
	return amounts
}

// Describe returns what a wallet may be told of c. Its endpoints come from the catalogue alone,
// since those that an operator gave may hold a key.
func Describe(c chain.Chain) ChainInfo {
	info := ChainInfo{ID: c.ID, Name: c.Name, Title: c.Title, Coin: Coin(c.Coin), Explorer: c.Explorer, Testnet: c.Testnet, RPCURLs: []string{}}
	for _, listed := range chain.Catalogue() {
		if listed.ID == c.ID {
			info.RPCURLs = append(info.RPCURLs, listed.RPC...)
		}
	}
	return info
}
