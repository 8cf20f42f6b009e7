// Package simulate provides the actions that say what a call would do, and what a transaction did.
package simulate

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/simulate"
)

type provider struct {
	pool      *chain.Pool
	builder   *call.Builder
	simulator *simulate.Simulator
	account   string
}

// New returns the provider. account is the default sender, or empty.
func New(pool *chain.Pool, builder *call.Builder, simulator *simulate.Simulator, account string) action.Provider {
	p := &provider{pool, builder, simulator, account}
	return action.Provider{
		Name:        "simulate",
		Description: "Run calls and mined transactions on a local EVM, and explain them.",
		Actions:     []*action.Action{p.simulateAction(), p.decodeTxAction()},
	}
}
