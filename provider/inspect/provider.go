// Package inspect provides the actions that read signing requests and past events.
package inspect

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/inspect"
)

type provider struct {
	pool      *chain.Pool
	builder   *call.Builder
	inspector *inspect.Inspector
	account   string
}

// New returns the provider of explain_request and get_events. account is the default signer, or empty.
func New(pool *chain.Pool, builder *call.Builder, inspector *inspect.Inspector, account string) action.Provider {
	p := &provider{pool, builder, inspector, account}
	return action.Provider{
		Name:        "inspect",
		Description: "Explain signing requests, and read a contract's events",
		Actions:     []*action.Action{p.explainRequestAction(), p.getEventsAction()},
		Supports:    action.EVM,
	}
}
