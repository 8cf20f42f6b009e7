package prepare

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/explain"
)

// exposure is what the user stands to lose and gain of one asset.
type exposure struct {
	lost, gained big.Int
	// approved is what others may take directly. What they take by Permit2 passes through two
	// allowances: the token's to Permit2, and one within it.
	approved, toPermit2, inPermit2 big.Int
	// causes tells the losses and approvals in words.
	causes []string
}

// atStake counts an approval as the loss of its amount.
func (e *exposure) atStake() *big.Int {
	byPermit2 := &e.toPermit2
	if e.inPermit2.Cmp(byPermit2) > 0 {
		byPermit2 = &e.inPermit2
	}
	sum := new(big.Int).Add(&e.lost, &e.approved)
	return sum.Add(sum, byPermit2)
}

// ownStake leaves out what the calls themselves brought in, such as coin wrapped in order to be swapped.
func (e *exposure) ownStake() *big.Int { return new(big.Int).Sub(e.atStake(), &e.gained) }

// exposures are the effects of a plan on the user, by asset; the coin's address is zero.
type exposures struct {
	assets  []common.Address
	byAsset map[common.Address]*exposure
	// unbounded tells in words what has no amount, and so can be within no bound.
	unbounded []string
}

func (x *exposures) of(asset common.Address) *exposure {
	if x.byAsset[asset] == nil {
		x.byAsset[asset], x.assets = &exposure{}, append(x.assets, asset)
	}
	return x.byAsset[asset]
}

// exposures covers the sender and the accounts in [explain.Orders].
func (plan *Plan) exposures() *exposures {
	x := &exposures{byAsset: map[common.Address]*exposure{}}
	users, orders := map[string]string{}, explain.OrdersOf(plan.Report)
	for account := range orders.Accounts {
		users[account] = account
	}
	users[plan.From.Hex()] = "the sender"

	payers := map[string]bool{}
	for _, change := range plan.Report.AssetChanges {
		if users[change.Holder] == "" {
			continue
		}
		effect := effectOf(change)
		if e := x.of(effect.Asset); effect.Loss {
			payers[change.Holder] = true
			e.lost.Add(&e.lost, effect.Amount.ToInt())
			e.causes = append(e.causes, fmt.Sprintf("the balance of %s changes by %s", users[change.Holder], change.Formatted))
		}
	}
	for _, approval := range plan.Report.Approvals {
		if orders.Gives(approval) && !approval.Revoked {
			payers[approval.Owner] = true
			x.approve(approval)
		}
	}
	for _, change := range plan.Report.AssetChanges {
		// Whoever is paid can pose as an account and keep what it owes, so another's gain counts only if no one else pays.
		paysAlone := users[change.Holder] != "" && (len(payers) == 0 || len(payers) == 1 && payers[change.Holder])
		if effect := effectOf(change); !effect.Loss && (change.Holder == plan.From.Hex() || paysAlone) {
			gained := &x.of(effect.Asset).gained
			gained.Add(gained, effect.Amount.ToInt())
		}
	}
	for _, control := range plan.Report.Control {
		if !control.Initial && users[control.From]+users[control.Contract] != "" {
			x.unbounded = append(x.unbounded, "control changes: "+control.Formatted)
		}
	}
	return x
}

func (x *exposures) approve(a explain.Approval) {
	cause := fmt.Sprintf("%s is approved for %s", a.Spender, a.Formatted)
	if a.Kind == explain.Operator {
		x.unbounded = append(x.unbounded, cause)
		return
	}
	e, permit2 := x.of(common.HexToAddress(a.Asset)), explain.Permit2Address().Hex()
	sum, amount := &e.approved, explain.Integer(a.Amount)
	switch {
	case a.Kind == explain.ERC721:
		amount.SetInt64(1)
	case a.Kind == explain.Permit2 && a.Via == permit2:
		sum = &e.inPermit2
	case a.Kind == explain.ERC20 && a.Spender == permit2:
		sum = &e.toPermit2
	}
	sum.Add(sum, amount)
	e.causes = append(e.causes, cause)
}

// changesOf returns one holder's asset changes.
func changesOf(report *explain.Report, holder common.Address) []explain.AssetChange {
	name := holder.Hex()
	return slices.DeleteFunc(slices.Clone(report.AssetChanges), func(change explain.AssetChange) bool { return change.Holder != name })
}
