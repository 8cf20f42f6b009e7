package wallet

import (
	"math/big"

	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// Budget is one limit of a policy with what is left of it, as people read them.
type Budget struct {
	// Asset is a token's address, "native" or "fees".
	Asset  string `json:"asset"`
	PerTx  string `json:"perTx"`
	PerDay string `json:"perDay"`
	// Used counts the last 24 hours, what is in flight, and approvals and permits that stand.
	Used string `json:"used"`
	Left string `json:"left"`
}

// Budgets sets what a book has used against the caps.
func Budgets(caps []policy.Cap, used ledger.Amounts) []Budget {
	budgets := make([]Budget, len(caps))
	for i, c := range caps {
		spent := used.Of(c.Asset)
		left := new(big.Int).Sub(c.PerDay, spent)
		if left.Sign() < 0 {
			left.SetInt64(0)
		}
		budgets[i] = Budget{Asset: c.Asset, PerTx: c.Format(c.PerTx), PerDay: c.Format(c.PerDay), Used: c.Format(spent), Left: c.Format(left)}
	}
	return budgets
}
