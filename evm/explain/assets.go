package explain

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/fork"
)

// change is a holding's net change.
type change struct {
	holding
	delta *big.Int
	// claimed is what events told, where balances say otherwise.
	claimed     *big.Int
	unconfirmed bool
	// uncounted marks ERC-721 tokens that moved without our learning their ids.
	uncounted bool
}

// assets settles every holding that the survey names.
func (e *explanation) assets() {
	var changes []change
	for _, h := range e.holdings.keys {
		claimed := e.holdings.values[h]
		switch {
		case h.standard == Native:
			changes = append(changes, change{holding: h, delta: claimed})
		case h.standard == ERC721:
			if r := e.read(selOwnerOf.probe(h.token, h.id)); r.before == nil && r.after == nil && claimed.Sign() != 0 {
				changes = append(changes, e.unconfirmed(h, claimed, r)...)
			}
		case h.standard == ERC1155 || !e.countsItems(h.token):
			changes = append(changes, e.settle(h, claimed)...)
		}
	}
	changes = append(changes, e.collectibles()...)

	sender := e.sender()
	slices.SortStableFunc(changes, func(a, b change) int { return rank(a.holder == sender) - rank(b.holder == sender) })
	for _, c := range changes {
		if c.claimed != nil {
			e.report.facts.misreported = append(e.report.facts.misreported, e.misreport(c))
		}
		if c.delta.Sign() != 0 {
			e.changes = append(e.changes, c)
			e.report.AssetChanges = append(e.report.AssetChanges, e.assetChange(c))
		}
	}
	e.listTransfers()
}

// countsItems reports whether a contract's balanceOf is a number of ERC-721 tokens, and no amount.
func (e *explanation) countsItems(contract common.Address) bool {
	signs := e.tokens.values[contract]
	return e.collectible(contract) || signs != nil && len(signs.ids.keys) > 0 && e.token(contract).decimals == nil
}

// positions names, by holder, an ERC-721 token that stays with its holder while the holder's own
// call to its contract rewrites it, as adding to a liquidity position or to a lock does.
func (e *explanation) positions() map[string]string {
	held := map[string]string{}
	for _, tx := range e.run.Txs {
		tx.Root.Walk(func(f *fork.Frame) bool {
			signs := e.tokens.values[f.To]
			if f.Error != "" || f.Type != "CALL" || signs == nil {
				return f.Error == ""
			}
			for _, id := range signs.rewritten[:min(len(signs.rewritten), maxListed)] {
				owner, spender := e.read(selOwnerOf.probe(f.To, id)), e.read(selGetApproved.probe(f.To, id))
				if owner.complete() && !owner.changed() && !spender.changed() && addressOf(owner.after) == f.From {
					held[f.From.Hex()] = e.item(f.To, id)
				}
			}
			return true
		})
	}
	return held
}

func rank(first bool) int {
	if first {
		return 0
	}
	return 1
}

// settle lets balanceOf decide a fungible holding.
func (e *explanation) settle(h holding, claimed *big.Int) []change {
	if h.standard == ERC20 && !e.isToken(h.token) || claimed == nil && e.mirrors(h.probe()) {
		return nil
	}
	r := e.read(h.probe())
	if claimed == nil {
		claimed = new(big.Int)
	}
	if !r.complete() {
		if claimed.Sign() == 0 && (r.before == nil) == (r.after == nil) {
			return nil
		}
		return e.unconfirmed(h, claimed, r)
	}
	c := change{holding: h, delta: new(big.Int).Sub(r.after, r.before)}
	if c.delta.Cmp(claimed) != 0 {
		c.claimed = claimed
	}
	return []change{c}
}

// isToken keeps out staking pools and ledgers, which have balanceOf, Deposit and Withdrawal too.
func (e *explanation) isToken(contract common.Address) bool {
	t := e.token(contract)
	signs := e.tokens.values[contract]
	return signs != nil && signs.transfers || t.Listed ||
		(t.symbol != "" || t.decimals != nil) && (e.run.Source != fork.Local || e.declares(contract, selTransfer))
}

// unconfirmed is for a claim that could not be checked. It stands, marked, unless the contract
// plainly keeps no balances.
func (e *explanation) unconfirmed(h holding, claimed *big.Int, r reading) []change {
	e.report.EffectsUnknown = true
	switch {
	case r.refused():
		e.unknown("%s emitted transfer events but answers no question about holdings, so they are not counted.", h.token.Hex())
		return nil
	case r.asked:
		e.unknown("%s did not tell a balance on both sides of the run, so its changes rest on its events.", h.token.Hex())
	}
	return []change{{holding: h, delta: claimed, unconfirmed: true}}
}

// collectibles lets ownerOf decide where each ERC-721 token went, and balanceOf whether more did.
func (e *explanation) collectibles() []change {
	var changes []change
	counted := map[holding]int64{}
	for _, token := range e.tokens.keys {
		for _, id := range e.tokens.values[token].ids.keys {
			r := e.read(selOwnerOf.probe(token, id))
			from, to := addressOf(r.before), addressOf(r.after)
			for i, holder := range []common.Address{from, to} {
				if from == to || holder == (common.Address{}) {
					continue
				}
				c := change{holding: holding{ERC721, token, id, holder}, delta: big.NewInt(int64(2*i - 1))}
				counted[holding{standard: ERC20, token: token, holder: holder}] += c.delta.Int64()
				changes = append(changes, c)
			}
		}
	}
	for _, h := range e.holdings.keys {
		switch r := e.read(selOwnerOf.probe(h.token, h.id)); {
		case h.standard == ERC721 && (r.before != nil || r.after != nil):
			held := int64(rank(addressOf(r.before) == h.holder) - rank(addressOf(r.after) == h.holder))
			if claimed := e.holdings.values[h]; claimed.Cmp(big.NewInt(held)) != 0 && held == 0 {
				changes = append(changes, change{holding: h, delta: new(big.Int), claimed: claimed})
			}
		case h.standard == ERC20 && e.countsItems(h.token) && !e.report.EffectsUnknown:
			if count := e.read(h.probe()); count.complete() {
				rest := new(big.Int).Sub(count.after, count.before)
				rest.Sub(rest, big.NewInt(counted[h]))
				h.standard = ERC721
				changes = append(changes, change{holding: h, delta: rest, uncounted: true})
			}
		}
	}
	return changes
}

func (e *explanation) assetChange(c change) AssetChange {
	a := AssetChange{Holder: c.holder.Hex(), Asset: Native, Delta: c.delta.String(), Standard: c.standard, Unconfirmed: c.unconfirmed}
	a.Formatted = sign(c.delta) + e.amount(c.standard, c.token, c.id, c.delta)
	if c.standard != Native {
		a.Asset, a.LookAlike = c.token.Hex(), e.token(c.token).LookAlike
	}
	if c.uncounted {
		a.Formatted = fmt.Sprintf("%+d %s (ids unknown)", c.delta, e.token(c.token))
	} else if c.standard == ERC721 || c.standard == ERC1155 {
		a.TokenID = c.id.Big().String()
	}
	if c.claimed != nil {
		a.Claimed = c.claimed.String()
	}
	return a
}

func sign(n *big.Int) string {
	switch n.Sign() {
	case -1:
		return "-"
	case 1:
		return "+"
	default:
		return ""
	}
}

// misreport is a holding whose events and balances disagree.
type misreport struct {
	holder common.Address
	// against is set when the holder fares worse than the events say, by more than rounding or interest.
	against bool
	// void is set when the events claim a change and there is none.
	void     bool
	sentence string
}

func (e *explanation) misreport(c change) misreport {
	write := func(n *big.Int) string { return sign(n) + e.amount(c.standard, c.token, c.id, n) }
	sentence := fmt.Sprintf("The events of %s claim %s for %s, but the balance changes by %s.", c.token.Hex(), write(c.claimed), c.holder.Hex(), write(c.delta))
	if c.claimed.Sign() == 0 {
		sentence = fmt.Sprintf("The balance of %s changes by %s, which no event of %s announces.", c.holder.Hex(), write(c.delta), c.token.Hex())
	}
	return misreport{
		holder:   c.holder,
		against:  fallsShort(c.delta, c.claimed, c.standard),
		void:     c.delta.Sign() == 0,
		sentence: sentence,
	}
}

// fallsShort reports whether got is below due. Tokens that keep shares round each transfer by a
// few base units, which is let pass.
func fallsShort(got, due *big.Int, standard string) bool {
	gap := new(big.Int).Sub(due, got)
	if standard == ERC20 && gap.BitLen() <= 3 && due.BitLen() > 16 {
		return false
	}
	return gap.Sign() > 0
}

// listTransfers keeps the moves of assets that are real, for a picture of the flow.
func (e *explanation) listTransfers() {
	type asset struct {
		standard string
		token    common.Address
	}
	moved := map[asset]bool{{standard: Native}: true}
	for _, c := range e.changes {
		moved[asset{c.standard, c.token}] = true
	}
	for _, m := range e.moves {
		if !moved[asset{m.standard, m.token}] || m.amount.Sign() == 0 {
			continue
		}
		if len(e.report.Transfers) == maxDecoded {
			e.report.Omitted = append(e.report.Omitted, fmt.Sprintf("transfers after the first %d", maxDecoded))
			return
		}
		e.report.Transfers = append(e.report.Transfers, e.transfer(m))
	}
}

func (e *explanation) transfer(m move) Transfer {
	t := Transfer{From: m.from.Hex(), To: m.to.Hex(), Asset: Native, Amount: m.amount.String(), Formatted: e.amount(m.standard, m.token, m.id, m.amount)}
	if m.standard != Native {
		t.Asset = m.token.Hex()
	}
	if m.standard == ERC721 || m.standard == ERC1155 {
		t.TokenID = m.id.Big().String()
	}
	return t
}
