// Package names provides the actions that turn names and token symbols into addresses.
package names

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
)

// New returns the provider of resolve_name and find_token.
func New(pool *chain.Pool, service *names.Service) action.Provider {
	return action.Provider{
		Name:        "names",
		Description: "ENS names, Basenames and token symbols",
		Actions:     []*action.Action{resolveName(pool, service), findToken(pool, service)},
		Supports:    action.EVM,
	}
}
