// Package contract provides the actions that say what a contract offers, read from it, and encode calls to it.
package contract

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

// Options are what the actions work with.
type Options struct {
	Pool     *chain.Pool
	Resolver *resolve.Resolver
	Builder  *call.Builder
	// Account is the caller of reads that name none. It may be empty.
	Account string
}

// New returns the provider of resolve_abi, read_contract and encode_call.
func New(opts Options) action.Provider {
	return action.Provider{
		Name:        "contract",
		Description: "What a contract offers, reads from it, and calldata for it",
		Actions:     []*action.Action{resolveABI(opts), readContract(opts), encodeCall(opts)},
		Supports:    action.EVM,
	}
}

// NewBatch returns the provider of read_many, which a model is offered only on request.
func NewBatch(opts Options) action.Provider {
	return action.Provider{
		Name:        "batch",
		Description: "Many reads at one block",
		Actions:     []*action.Action{readMany(opts)},
		OptIn:       true,
		Supports:    action.EVM,
	}
}
