// Package simulate provides the actions that say what a call would do, and what a transaction did.
package simulate

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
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

func wantsFull(detail string) (bool, error) {
	switch detail {
	case "", "short", "brief", "summary":
		return false, nil
	case "full":
		return true, nil
	default:
		return false, fault.New(fault.InvalidInput, `Give "full", or leave detail out.`, "detail cannot be %s", text.Quote(detail, 40))
	}
}
