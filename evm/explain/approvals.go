package explain

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// approvals settles every approval that the survey names.
func (e *explanation) approvals() {
	for _, key := range e.grants.keys {
		g, r := e.grants.values[key], e.read(key.probe())
		settle := e.allowance
		if key.kind == ERC721 {
			settle = e.tokenApproval
		}
		if a, ok := settle(key, g, r); ok && (g.last != nil || !e.mirrors(key.probe())) {
			a.Unconfirmed = !r.complete() && (key.kind != ERC721 || r.after == nil)
			a.Silent = g.last == nil && !a.Unconfirmed
			e.report.EffectsUnknown = e.report.EffectsUnknown || a.Unconfirmed
			e.report.Approvals = append(e.report.Approvals, a)
		}
	}
}

// allowance settles an ERC-20, operator or Permit2 approval.
func (e *explanation) allowance(key grantKey, g *grant, r reading) (Approval, bool) {
	amount, expires, extended := r.after, g.expires, false
	if key.kind == Permit2 && r.complete() {
		before, after, _ := e.run.Answer(key.probe())
		expires = abi.Word(after.Output, 1).Big().Uint64()
		extended = amount.Sign() > 0 && expires > abi.Word(before.Output, 1).Big().Uint64()
	}
	switch {
	case !r.complete():
		// With no getter to ask, an approve call alone may be any function of that name.
		if g.set == nil || g.last == nil && (r.asked || !e.token(key.token).Listed) {
			return Approval{}, false
		}
		if amount = g.last; amount == nil {
			amount = g.set
		}
	case r.after.Cmp(r.before) > 0 || extended:
	case g.set == nil:
		// An operator cannot be spent, so one that is gone was removed.
		if key.kind != Operator || !r.changed() {
			return Approval{}, false
		}
	case !r.changed() && r.after.Cmp(g.set) != 0 && r.after.Sign() > 0:
		return Approval{}, false // the event did not come true
	}
	if amount.Sign() == 0 && positive(g.set) {
		if key.kind != Operator && e.paid(key.owner, key.token) {
			e.report.facts.spent = append(e.report.facts.spent, e.approval(key, g.set, expires))
		}
		return Approval{}, false
	}
	return e.approval(key, amount, expires), true
}

func (e *explanation) paid(owner, token common.Address) bool {
	r := e.read(holding{standard: ERC20, token: token, holder: owner}.probe())
	return r.changed() || !r.asked
}

func (e *explanation) approval(key grantKey, amount *big.Int, expires uint64) Approval {
	t := e.token(key.token)
	a := NewApproval(key.kind, t, key.owner, key.spender, amount)
	a.SpenderHasCode = e.hasCode(key.spender)
	if key.kind == Permit2 {
		a.Via = key.via.Hex()
		if !a.Revoked {
			a.Expires = expires
		}
	}
	a.WeighAgainst(t, e.read(selTotalSupply.probe(key.token)).after)
	return a
}

// WeighAgainst marks an approval unlimited if it dwarfs the token's supply, which is nil if unknown.
// Some write "unlimited" as a round number. Supply can grow, hence the margin.
func (a *Approval) WeighAgainst(t Token, supply *big.Int) {
	if !a.Unlimited && positive(supply) && Integer(a.Amount).Cmp(new(big.Int).Lsh(supply, 10)) > 0 {
		a.Unlimited, a.Formatted = true, "in effect unlimited "+t.String()
	}
}

// NewApproval describes an approval of kind [ERC20], [Permit2] or [Operator]. Amount 0 revokes.
func NewApproval(kind string, t Token, owner, spender common.Address, amount *big.Int) Approval {
	a := Approval{
		Kind: kind, Owner: owner.Hex(), Spender: spender.Hex(), Asset: hexOrNone(t.Address),
		LookAlike: t.LookAlike, Revoked: amount.Sign() == 0,
	}
	if kind == Operator {
		a.Unlimited, a.Formatted = !a.Revoked, "all of "+t.String()
	} else {
		a.Amount, a.Unlimited, a.Formatted = amount.String(), IsUnlimited(amount), t.Allowance(amount)
	}
	return a
}

// tokenApproval settles the approval of one ERC-721 token. One that ends because the token moves
// was spent.
func (e *explanation) tokenApproval(key grantKey, g *grant, r reading) (Approval, bool) {
	holder := e.read(selOwnerOf.probe(key.token, key.id))
	owner, spender, revoked := g.owner, g.spender, g.spender == common.Address{}
	switch before, after := addressOf(r.before), addressOf(r.after); {
	case r.after == nil:
		if g.set == nil || r.before != nil {
			return Approval{}, false
		}
	case after != common.Address{} && (after != before || after == g.spender):
		spender, revoked = after, false
	case after != before && !holder.changed():
		spender, revoked = before, true
	default:
		return Approval{}, false
	}
	if holder.after != nil {
		owner = addressOf(holder.after)
	}
	return Approval{
		Kind: ERC721, Owner: owner.Hex(), Spender: spender.Hex(), Asset: key.token.Hex(), TokenID: key.id.Big().String(),
		Revoked: revoked, Formatted: e.item(key.token, key.id), SpenderHasCode: e.hasCode(spender), LookAlike: e.token(key.token).LookAlike,
	}, true
}

func (e *explanation) hasCode(a common.Address) *bool {
	code, known := e.run.Code[a]
	if !known {
		return nil
	}
	has := IsContract(code)
	return &has
}

// IsContract reports whether code rules its account. Under an EIP-7702 delegation a key still does.
func IsContract(code []byte) bool {
	_, delegation := types.ParseDelegation(code)
	return len(code) > 0 && !delegation
}
