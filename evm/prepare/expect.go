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

// exposure is what the sender stands to lose and gain of one asset.
type exposure struct {
	lost, gained big.Int
	// causes tells the losses and approvals in words.
	causes []string
}

// breaches lists the ways in which the simulated effects depart from the plan's bounds.
func (plan *Plan) breaches() []string {
	if plan.bounds == nil {
		return nil
	}
	if plan.Report.EffectsUnknown {
		return []string{"the effects could not be determined, so they cannot be checked"}
	}
	exposures, order, breaches := plan.exposures()
	for _, asset := range order {
		e := exposures[asset]
		limit, listed := plan.bounds.limit(asset)
		switch {
		case e.lost.Sign() == 0:
		case !listed:
			breaches = append(breaches, fmt.Sprintf("%s (%s), which spendAtMost does not list", joinAnd(e.causes), assetName(asset)))
		case e.lost.Cmp(limit.Amount.ToInt()) > 0:
			breaches = append(breaches, fmt.Sprintf("%s, where at most %s was expected", joinAnd(e.causes), limit.format(limit.Amount.ToInt())))
		}
	}
	for _, floor := range plan.bounds.Receive {
		gained := new(big.Int)
		if e := exposures[floor.Asset]; e != nil {
			gained = &e.gained
		}
		if gained.Cmp(floor.Amount.ToInt()) < 0 {
			breaches = append(breaches, fmt.Sprintf("the sender receives %s, where at least %s was expected", floor.format(gained), floor.format(floor.Amount.ToInt())))
		}
	}
	if len(breaches) == 0 {
		breaches = plan.interimBreaches()
	}
	if len(breaches) > maxBounds {
		breaches = append(breaches[:maxBounds], fmt.Sprintf("and %d more", len(breaches)-maxBounds))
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

// exposures sums the sender's effects by asset. An approval counts as the loss of its amount;
// what has no amount can be within no bound, and is returned as a breach.
func (plan *Plan) exposures() (byAsset map[common.Address]*exposure, order []common.Address, breaches []string) {
	sender := plan.From.Hex()
	byAsset = map[common.Address]*exposure{}
	of := func(name string) *exposure {
		var asset common.Address
		if name != explain.Native {
			asset = common.HexToAddress(name)
		}
		if byAsset[asset] == nil {
			byAsset[asset] = &exposure{}
			order = append(order, asset)
		}
		return byAsset[asset]
	}
	for _, change := range plan.changes() {
		e, delta := of(change.Asset), integer(change.Delta)
		if delta.Sign() > 0 {
			e.gained.Add(&e.gained, delta)
			continue
		}
		e.lost.Sub(&e.lost, delta)
		e.causes = append(e.causes, "the sender's balance changes by "+change.Formatted)
	}
	for _, approval := range plan.Report.Approvals {
		if approval.Owner != sender || approval.Revoked {
			continue
		}
		cause := fmt.Sprintf("%s is approved for %s", approval.Spender, approval.Formatted)
		amount := integer(approval.Amount)
		switch approval.Kind {
		case explain.Operator:
			breaches = append(breaches, cause)
			continue
		case explain.ERC721:
			amount.SetInt64(1)
		}
		e := of(approval.Asset)
		e.lost.Add(&e.lost, amount)
		e.causes = append(e.causes, cause)
	}
	for _, control := range plan.Report.Control {
		if !control.Initial && (control.From == sender || control.Contract == sender) {
			breaches = append(breaches, "control changes: "+control.Formatted)
		}
	}
	return byAsset, order, breaches
}

// interimBreaches finds approvals that a later call uses up or removes. The net effects miss them,
// but the calls may be mined one by one, and the spender can act in between.
func (plan *Plan) interimBreaches() []string {
	var breaches []string
	for i, c := range plan.Calls[:len(plan.Calls)-1] {
		g, ok := grantIn(c)
		if !ok || g.amount.Sign() == 0 {
			continue
		}
		if plan.isNFT(g.token) && !g.operator {
			g.amount = big.NewInt(1)
		}
		if limit, listed := plan.bounds.limit(g.token); !listed || g.operator || g.amount.Cmp(limit.Amount.ToInt()) > 0 {
			breaches = append(breaches, fmt.Sprintf("before[%d] lets %s take more of %s than spendAtMost allows", i, g.spender, g.token))
		}
	}
	return breaches
}

func (plan *Plan) isNFT(token common.Address) bool {
	return slices.ContainsFunc(plan.Report.AssetChanges, func(c explain.AssetChange) bool {
		return c.Standard == explain.ERC721 && c.Asset == token.Hex()
	})
}

// changes are the sender's own asset changes.
func (plan *Plan) changes() []explain.AssetChange { return changesOf(plan.Report, plan.From) }

func changesOf(report *explain.Report, holder common.Address) []explain.AssetChange {
	name := holder.Hex()
	own := []explain.AssetChange{}
	for _, change := range report.AssetChanges {
		if change.Holder == name {
			own = append(own, change)
		}
	}
	return own
}

func joinAnd(causes []string) string {
	const shown = 3
	if len(causes) > shown {
		causes = append(causes[:shown:shown], fmt.Sprintf("%d more", len(causes)-shown))
	}
	return strings.Join(causes, " and ")
}
