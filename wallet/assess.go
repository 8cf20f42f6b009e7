package wallet

import (
	"context"
	"maps"
	"math/big"
	"slices"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet/ledger"
)

// assessment is the policy's consent to a sequence, with what to reserve for it.
type assessment struct {
	// first is the first call's effect, and reserve what that adds to the day.
	first   effect
	reserve ledger.Amounts
	// hold is what the later calls can add.
	hold ledger.Amounts
}

// assess judges a plan that succeeds. Calls are mined one by one and the sequence can end after
// any of them, so each prefix must pass by itself.
func (a *account) assess(ctx context.Context, plan *prepare.Plan, used ledger.Amounts) (*assessment, error) {
	counted, err := a.drawable()
	if err != nil {
		return nil, err
	}
	verdict, earlier := &assessment{hold: ledger.Amounts{}}, &explain.Report{}
	for i, prefix := range append(slices.Clone(plan.Stages), plan) {
		if err := a.judgeEffects(prefix, earlier); err != nil {
			return nil, err
		}
		earlier = prefix.Report
		e := a.predict(prefix, counted)
		added := e.added(counted)
		if err := a.within(ctx, e.atStake(), added, used); err != nil && e.other != "" {
			return nil, fault.Within("counting what it takes from "+e.other, err)
		} else if err != nil {
			return nil, err
		}
		if i == 0 {
			verdict.first, verdict.reserve = e, added
		}
		for asset, amount := range added {
			if more := minus(amount, verdict.reserve.Of(asset)); more.Cmp(verdict.hold.Of(asset)) > 0 {
				verdict.hold[asset] = more
			}
		}
	}
	return verdict, nil
}

// predict is the simulated effect, but a transfer counts at least as much as it asks for.
func (a *account) predict(plan *prepare.Plan, counted grants) effect {
	e, asked := effectOf(plan.Report, a.address, counted), ledger.Amounts{}
	for _, c := range plan.Calls {
		if d, ok := directIn(c, a.address); ok && d.amount != nil {
			asked.Add(d.asset, d.amount)
		}
	}
	for asset, amount := range asked {
		e.loseAtLeast(asset, amount)
	}
	return e
}

// drawable returns the counted grants, less what transactions in flight will draw.
func (a *account) drawable() (grants, error) {
	counted, err := a.grants()
	if err != nil {
		return nil, err
	}
	open, err := a.pending()
	for _, tx := range open {
		for id, drawn := range tx.Effect.Draws {
			if g := counted[id]; g != nil {
				g.Amount = minus(g.Amount, drawn)
			}
		}
	}
	return counted, err
}

func (a *account) within(ctx context.Context, stake, added, used ledger.Amounts) error {
	for _, asset := range slices.Sorted(maps.Keys(stake)) {
		limit, err := a.cap(ctx, asset)
		if err != nil {
			return err
		}
		if err := limit.Check(stake[asset], added.Of(asset), used.Of(asset)); err != nil {
			return err
		}
	}
	return nil
}

// withinPerTx holds direct transfers to their limits before it is known whether they would succeed.
func (a *account) withinPerTx(ctx context.Context, plan *prepare.Plan) error {
	for _, c := range plan.Calls {
		if d, ok := directIn(c, a.address); ok && d.amount != nil && d.amount.Sign() > 0 {
			if err := a.within(ctx, map[string]*big.Int{d.asset: d.amount}, nil, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
