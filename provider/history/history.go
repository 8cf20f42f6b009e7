// Package history lets an agent recall what it did, and records that without being asked.
//
// Give [New] to a kit as a provider, and [Record] as middleware.
package history

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/vault"
)

// New returns the actions recall_history and remember. pool and builder look up a contract
// that is given by name or symbol.
func New(v *vault.Vault, pool *chain.Pool, builder *call.Builder) action.Provider {
	return action.Provider{
		Name:        "history",
		Description: "What this agent used, prepared, sent and noted before.",
		Actions:     []*action.Action{recallHistory(v, pool, builder), remember(v)},
		OptIn:       true,
	}
}
