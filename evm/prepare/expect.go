package prepare

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/fault"
)

// maxBounds is the most entries in one list of an [Expect].
const maxBounds = 32

// bounds is an [Expect] in addresses and base units, as a link carries it.
type bounds struct {
	Spend   []bound `json:"spend,omitempty"`
	Receive []bound `json:"receive,omitempty"`
}

type bound struct {
	// Asset is the zero address for the chain's coin.
	Asset  common.Address `json:"asset"`
	Amount *hexutil.Big   `json:"amount"`

	unit *abi.Unit
}

func (b bound) format(amount *big.Int) string {
	if b.unit != nil {
		return abi.FormatAmount(amount, *b.unit)
	}
	return fmt.Sprintf("%s of %s", amount, assetName(b.Asset))
}

func assetName(asset common.Address) string {
	if asset == (common.Address{}) {
		return explain.Native
	}
	return asset.Hex()
}

func (p *Preparer) readExpect(ctx context.Context, client *chain.Client, expect *Expect) (*bounds, error) {
	if expect == nil {
		return nil, nil
	}
	spend, err := p.readBounds(ctx, client, "expect.spendAtMost", expect.SpendAtMost)
	if err != nil {
		return nil, err
	}
	receive, err := p.readBounds(ctx, client, "expect.receiveAtLeast", expect.ReceiveAtLeast)
	return &bounds{Spend: spend, Receive: receive}, err
}

func (p *Preparer) readBounds(ctx context.Context, client *chain.Client, field string, amounts []Amount) ([]bound, error) {
	if len(amounts) > maxBounds {
		return nil, fault.New(fault.LimitExceeded, "Split the transaction.", "%s holds at most %d assets", field, maxBounds)
	}
	var list []bound
	for i, a := range amounts {
		where := fmt.Sprintf("%s[%d]", field, i)
		asset, err := p.opts.Builder.Asset(ctx, client, a.Asset)
		if err != nil {
			return nil, fault.Within(where, err)
		}
		amount, err := asset.ParseAmount(a.Amount)
		if err != nil {
			return nil, fault.Within(where, err)
		}
		b := bound{Amount: (*hexutil.Big)(amount), unit: asset.Unit}
		if !asset.Native {
			b.Asset = asset.Address
		}
		if amount.Sign() < 0 || amount.BitLen() > 256 {
			return nil, fault.New(fault.InvalidInput, "Give an amount of zero or more.", "%s: %s is out of range", where, amount)
		}
		if slices.ContainsFunc(list, func(other bound) bool { return other.Asset == b.Asset }) {
			return nil, fault.New(fault.InvalidInput, "List each asset once.", "%s: %s is listed twice", where, assetName(b.Asset))
		}
		list = append(list, b)
	}
	return list, nil
}

// breaches lists the ways in which the simulated effects depart from the plan's bounds.
func (plan *Plan) breaches() []string {
	if plan.bounds == nil {
		return nil
	}
	if plan.Report.EffectsUnknown || slices.ContainsFunc(plan.Stages, func(stage *Plan) bool { return stage.Report.EffectsUnknown }) {
		return []string{"the effects could not be determined, so they cannot be checked"}
	}
	end := plan.exposures()
	breaches := plan.bounds.overspent(end, (*exposure).atStake)
	for _, floor := range plan.bounds.Receive {
		if gained := &end.of(floor.Asset).gained; gained.Cmp(floor.Amount.ToInt()) < 0 {
			breaches = append(breaches, fmt.Sprintf("the sender receives %s, where at least %s was expected", floor.format(gained), floor.format(floor.Amount.ToInt())))
		}
	}
	for i := 0; i < len(plan.Stages) && len(breaches) == 0; i++ {
		for _, breach := range plan.bounds.overspent(plan.Stages[i].exposures(), (*exposure).ownStake) {
			breaches = append(breaches, fmt.Sprintf("after before[%d], which may be mined without the later calls, %s", i, breach))
		}
	}
	if len(breaches) > maxBounds {
		breaches = append(breaches[:maxBounds], fmt.Sprintf("and %d more", len(breaches)-maxBounds))
	}
	return breaches
}

// overspent lists what is at stake beyond spendAtMost.
func (b *bounds) overspent(x *exposures, stakeOf func(*exposure) *big.Int) []string {
	breaches := slices.Clone(x.unbounded)
	for _, asset := range x.assets {
		e := x.of(asset)
		limit, listed := b.limit(asset)
		switch stake := stakeOf(e); {
		case stake.Sign() <= 0:
		case !listed:
			breaches = append(breaches, fmt.Sprintf("%s (%s), which spendAtMost does not list", joinAnd(e.causes), assetName(asset)))
		case stake.Cmp(limit.Amount.ToInt()) > 0:
			breaches = append(breaches, fmt.Sprintf("%s, where at most %s was expected", joinAnd(e.causes), limit.format(limit.Amount.ToInt())))
		}
	}
	return breaches
}

func (b *bounds) limit(asset common.Address) (bound, bool) {
	i := slices.IndexFunc(b.Spend, func(limit bound) bool { return limit.Asset == asset })
	if i < 0 {
		return bound{}, false
	}
	return b.Spend[i], true
}

func joinAnd(causes []string) string {
	const shown = 3
	if len(causes) > shown {
		causes = append(causes[:shown:shown], fmt.Sprintf("%d more", len(causes)-shown))
	}
	return strings.Join(causes, " and ")
}
