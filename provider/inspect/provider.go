// Package inspect provides the actions that read signing requests and past events.
package inspect

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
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
