package wallet

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/wallet/ledger"
)

// reach says whose assets some calls put at the wallet's disposal. Limits bound what the wallet can
// move, from whichever account.
type reach struct {
	wallet string
	// accounts are the wallet and those that act on its orders.
	accounts map[string]bool
	// called are the contracts that it asks for more than a transfer or an approval.
	called map[string]bool
	// pays is set when an account of its own gives something up, so that what others lose may be the other side of a trade.
	pays bool
}

func reachOf(report *explain.Report, wallet common.Address) reach {
	r := reach{wallet: wallet.Hex(), accounts: prepare.Accounts(report), called: map[string]bool{}}
	for _, tx := range report.Trace.Txs {
		c := &call.Call{To: tx.To, Data: tx.Data, Value: new(big.Int)}
		if tx.Value != nil {
			c.Value = tx.Value
		}
		if _, isDirect := directIn(c, wallet); !isDirect {
			r.called[tx.To.Hex()] = true
		}
	}
	for _, change := range report.AssetChanges {
		r.pays = r.pays || r.owns(change.Holder) && explain.Integer(change.Delta).Sign() < 0
	}
	return r
}

// owns leaves out the accounts that the policy has not named, since any contract can pose as one.
func (r reach) owns(holder string) bool {
	return holder == r.wallet || r.accounts[holder] && r.called[holder]
}

// answersFor reports whether the rights that owner gives away are the wallet's doing.
func (r reach) answersFor(owner string) bool { return r.accounts[owner] || r.called[owner] && !r.pays }

// drawsOn reports whether the calls may be spending from a holder that is no account, as from a
// treasury that the wallet has a role in.
func (r reach) drawsOn(holder string) bool {
	return r.called[holder] || !r.pays && len(r.called) > 0
}

// losses sums what the accounts lose, and what is drawn from others and does not arrive with the
// wallet. It also names one holder besides the wallet whose loss is in the sum, if there is any.
func (r reach) losses(changes []explain.AssetChange) (lost ledger.Amounts, other string) {
	type holding struct{ asset, id string }
	arrived := map[holding]*big.Int{}
	for _, change := range changes {
		h := holding{change.Asset, change.TokenID}
		if arrived[h] == nil {
			arrived[h] = new(big.Int)
		}
		if delta := explain.Integer(change.Delta); delta.Sign() > 0 && r.owns(change.Holder) {
			arrived[h].Add(arrived[h], delta)
		}
	}
	lost = ledger.Amounts{}
	for _, change := range changes {
		h, loss := holding{change.Asset, change.TokenID}, new(big.Int).Neg(explain.Integer(change.Delta))
		switch {
		case loss.Sign() <= 0, r.accounts[change.Holder]:
		case r.drawsOn(change.Holder):
			loss, arrived[h] = minus(loss, arrived[h]), minus(arrived[h], loss)
		default:
			continue
		}
		if loss.Sign() > 0 {
			if lost.Add(change.Asset, loss); other == "" && change.Holder != r.wallet {
				other = change.Holder
			}
		}
	}
	return lost, other
}
