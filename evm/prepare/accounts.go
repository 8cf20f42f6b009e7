package prepare

import (
	"bytes"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// maxSearched bounds the bytes of calldata that [Accounts] searches. Beyond it, any caller is taken for an account.
const maxSearched = 256 << 20

// Accounts returns, by address in hex, the sender of a run and the accounts that act on its orders:
// Safes, ERC-4337 accounts, and any contract that makes a call whose target and data the sender's
// own calldata spells out. A contract can pose as one, so their losses may be held against the
// sender, but their gains prove nothing.
func Accounts(report *explain.Report) map[string]bool {
	accounts, budget := map[string]bool{}, maxSearched
	for _, op := range report.Operations {
		accounts[op.Account] = true
	}
	for _, tx := range report.Trace.Txs {
		accounts[tx.From.Hex()] = true
		args := tx.Data[min(len(tx.Data), 4):]
		tx.Root.Walk(func(f *fork.Frame) bool {
			if f.Error == "" && (f.Type == "CALL" || f.Type == "DELEGATECALL") && f.To != f.From && len(f.Input) >= 4 {
				if budget -= len(args); budget < 0 || bytes.Contains(args, f.To[:]) && bytes.Contains(args, f.Input) {
					accounts[f.From.Hex()] = true
				}
			}
			return f.Error == ""
		})
	}
	return accounts
}
