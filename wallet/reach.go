package wallet

import (
	"bytes"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/wallet/ledger"
)

// reach says whose assets some calls put at the wallet's disposal. Limits bound what the wallet can
// move, from whichever account. Nothing here depends on whether the wallet pays, since it can add a wei at will.
type reach struct {
	explain.Orders
	wallet  string
	changes []explain.AssetChange
	// called are the contracts that it asks for more than a transfer or an approval, and calldata is what it asks.
	called   map[string]bool
	calldata [][]byte
	// gainers are the holders that gain some asset, and receives is set when the wallet is among them.
	gainers  map[string]bool
	receives bool
	// minted is the change in each asset's supply.
	minted ledger.Amounts
}

func reachOf(report *explain.Report, wallet common.Address) reach {
	r := reach{
		Orders: explain.OrdersOf(report), wallet: wallet.Hex(), changes: report.AssetChanges,
		called: map[string]bool{}, gainers: map[string]bool{}, minted: ledger.Amounts{},
	}
	for _, tx := range report.Trace.Txs {
		c := &call.Call{To: tx.To, Data: tx.Data, Value: new(big.Int)}
		if tx.Value != nil {
			c.Value = tx.Value
		}
		if _, isDirect := directIn(c, wallet); !isDirect {
			r.called[tx.To.Hex()], r.calldata = true, append(r.calldata, tx.Data)
		}
	}
	for _, change := range r.changes {
		delta := explain.Integer(change.Delta)
		if r.minted.Add(change.Asset, delta); delta.Sign() > 0 {
			r.gainers[change.Holder], r.receives = true, r.receives || r.owns(change.Holder)
		}
	}
	return r
}

// owns leaves out the accounts that the policy has not named, since any contract can pose as one.
func (r reach) owns(holder string) bool {
	return holder == r.wallet || r.Accounts[holder] && r.called[holder]
}

// names reports whether the wallet's calldata holds an address.
func (r reach) names(holder string) bool {
	address := common.HexToAddress(holder)
	return slices.ContainsFunc(r.calldata, func(data []byte) bool { return bytes.Contains(data, address[:]) })
}

// approves reports whether an approval is the wallet's doing.
func (r reach) approves(a explain.Approval) bool {
	return r.Gives(a) || r.called[a.Owner] && r.names(a.Spender) && !r.Relays(a)
}

// delegates reports whether the rights that owner gives away are the wallet's doing.
func (r reach) delegates(owner string) bool {
	return r.Accounts[owner] || r.called[owner] && !r.receives
}

// drawsOn reports whether the calls may be spending from a holder that is no account, as from a
// treasury that the wallet has a role in. One that redeems its own token, as a vault does, is
// paying a debt, and one behind the called contract that gains something is trading.
func (r reach) drawsOn(holder string) bool {
	return len(r.called) > 0 && r.minted.Of(holder).Sign() >= 0 && (r.called[holder] || !r.gainers[holder])
}

// losses sums what the accounts lose, and what is drawn from others and does not arrive with the
// wallet. It also names one holder besides the wallet whose loss is in the sum, if there is any.
func (r reach) losses() (lost ledger.Amounts, other string) {
	// directed is what goes to those whom the wallet names.
	arrived, directed := ledger.Amounts{}, ledger.Amounts{}
	for _, change := range r.changes {
		switch holding, delta := change.Asset+change.TokenID, explain.Integer(change.Delta); {
		case delta.Sign() <= 0:
		case r.owns(change.Holder):
			arrived.Add(holding, delta)
		case r.names(change.Holder):
			directed.Add(holding, delta)
		}
	}
	lost = ledger.Amounts{}
	for _, change := range r.changes {
		holding, loss := change.Asset+change.TokenID, new(big.Int).Neg(explain.Integer(change.Delta))
		switch {
		case loss.Sign() <= 0, r.Accounts[change.Holder]:
		case r.drawsOn(change.Holder):
			loss, arrived[holding] = minus(loss, arrived.Of(holding)), minus(arrived.Of(holding), loss)
			// The rest is a protocol's own business: its fees, its rounding, and moves between its contracts.
			if r.receives || !r.called[change.Holder] && !r.names(change.Holder) {
				loss, directed[holding] = least(loss, directed.Of(holding)), minus(directed.Of(holding), loss)
			}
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
