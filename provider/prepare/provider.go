// Package prepare provides the actions that hand a write to the user's wallet and follow it.
package prepare

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/evm/prepare"
)

// New returns prepare_tx and tx_status.
func New(p *prepare.Preparer) action.Provider {
	return action.Provider{
		Name:        "prepare",
		Description: "Unsigned transactions for the user's own wallet.",
		Actions:     []*action.Action{prepareTx(p), txStatus(p)},
		Supports:    action.EVM,
	}
}

// Page returns the actions that the web app needs and a model does not.
func Page(p *prepare.Preparer, pool *chain.Pool, inspector *inspect.Inspector) action.Provider {
	return action.Provider{
		Name:        "page",
		Description: "What the signing page calls.",
		Actions:     []*action.Action{reviewHandoff(p), reportHandoff(p), reviewSignature(p, inspector), listChains(pool)},
		OptIn:       true,
		Supports:    action.EVM,
	}
}
