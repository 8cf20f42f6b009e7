package explain

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// maxSearched bounds the bytes of calldata that [OrdersOf] searches. Beyond it, any call is taken to be spelt out.
const maxSearched = 256 << 20

// Orders tells what contracts do in a run because its sender says so.
type Orders struct {
	// Accounts has, by address in hex, the sender and those that act for it: Safes, ERC-4337 accounts,
	// and any contract that makes a call whose target and data the sender's calldata spells out. A
	// contract can pose as one, so their losses may be held against the sender, but their gains prove nothing.
	Accounts map[string]bool

	// announced are the accounts that are known to be such, and no router.
	announced map[string]bool
	// spelt has the callers and targets of the calls that are spelt out.
	spelt map[[2]common.Address]bool
	// pulled has the owner, contract and spender of each allowance that is drawn on.
	pulled map[[3]common.Address]bool
	// loses has each holder and asset with a net loss.
	loses map[[2]string]bool
}

// OrdersOf reads a report's trace.
func OrdersOf(report *Report) Orders {
	o := Orders{map[string]bool{}, map[string]bool{}, map[[2]common.Address]bool{}, map[[3]common.Address]bool{}, map[[2]string]bool{}}
	for _, op := range report.Operations {
		o.Accounts[op.Account], o.announced[op.Account] = true, true
	}
	for _, c := range report.AssetChanges {
		o.loses[[2]string{c.Holder, c.Asset}] = o.loses[[2]string{c.Holder, c.Asset}] || strings.HasPrefix(c.Delta, "-")
	}
	if report.Trace == nil {
		return o
	}
	budget := maxSearched
	for _, tx := range report.Trace.Txs {
		o.Accounts[tx.From.Hex()], o.announced[tx.From.Hex()] = true, true
		args := tx.Data[min(len(tx.Data), 4):]
		tx.Root.Walk(func(f *fork.Frame) bool {
			if f.Error != "" || f.Type != "CALL" && f.Type != "DELEGATECALL" || f.To == f.From || len(f.Input) < 4 {
				return f.Error == ""
			}
			if budget -= len(args); budget < 0 || bytes.Contains(args, f.To[:]) && bytes.Contains(args, f.Input) {
				o.Accounts[f.From.Hex()], o.spelt[[2]common.Address{f.From, f.To}] = true, true
			}
			if sel := selectorOf(f.Input); (sel == selTransferFrom || sel == selPermit2Transfer) && abi.Word(f.Input[4:], 2) != (common.Hash{}) {
				o.pulled[[3]common.Address{addressIn(abi.Word(f.Input[4:], 0)), f.To, f.From}] = true
			}
			return true
		})
	}
	return o
}

// Gives reports whether an approval is given by one of the accounts, and not as a relay.
func (o Orders) Gives(a Approval) bool { return o.Accounts[a.Owner] && !o.Relays(a) }

// Relays reports whether a contract gives an approval of its own accord, in order to pass on tokens
// that it has just been given. Aggregators leave such approvals standing, often unlimited ones.
func (o Orders) Relays(a Approval) bool {
	owner, keeper := common.HexToAddress(a.Owner), common.HexToAddress(cmp.Or(a.Via, a.Asset))
	return !o.announced[a.Owner] && !o.spelt[[2]common.Address{owner, keeper}] && !o.loses[[2]string{a.Owner, a.Asset}] &&
		o.pulled[[3]common.Address{owner, keeper, common.HexToAddress(a.Spender)}]
}
