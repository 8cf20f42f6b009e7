package solana

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/gagliardetto/solana-go/rpc/jsonrpc"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const mainnet = "solana-mainnet"

type network struct{ name, genesis, rpc string }

// networks ends with the one that stands for any other genesis.
func networks() []network {
	return []network{
		{mainnet, "5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d", rpc.MainNetBeta_RPC},
		{"solana-devnet", "EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG", rpc.DevNet_RPC},
		{"solana-testnet", "4uhcVJyU9pJkvQyS88uRDiswHXSCkY3zQawwpjk2NsNY", rpc.TestNet_RPC},
		{"solana-local", "", rpc.LocalNet_RPC},
	}
}

func findNetwork(ref string) (network, error) {
	for _, n := range networks() {
		if strings.EqualFold(ref, n.name) || ref == n.genesis {
			return n, nil
		}
	}
	return network{}, fault.New(fault.UnknownChain, "Give solana-mainnet, solana-devnet, solana-testnet or solana-local.",
		"%s is not a Solana network", text.Quote(ref, 60))
}

func (n network) explorer(signature string) string {
	page := "https://explorer.solana.com/tx/" + signature
	switch {
	case n.genesis == "":
		return ""
	case n.name == mainnet:
		return page
	default:
		return page + "?cluster=" + strings.TrimPrefix(n.name, "solana-")
	}
}

// checkNetwork makes sure that the request and the node both mean the wallet's network. A Solana
// transaction names none, so a mainnet node would spend real SOL under devnet's limits.
func (w *Wallet) checkNetwork(ctx context.Context, ref string) (sol.Hash, error) {
	if asked, err := findNetwork(cmp.Or(ref, w.network.name)); err != nil || asked != w.network {
		return sol.Hash{}, fault.New(fault.UnknownChain, "Leave out chain.", "this wallet is on %s, not %s", w.network.name, text.Quote(ref, 60))
	}
	if known := w.genesis.Load(); known != nil {
		return *known, nil
	}
	genesis, err := w.node.GetGenesisHash(ctx)
	if err != nil || genesis.IsZero() {
		return genesis, nodeFailed(ctx, err)
	}
	all := networks()
	served := all[slices.IndexFunc(all, func(n network) bool { return n.genesis == genesis.String() || n.genesis == "" })]
	if served != w.network {
		return genesis, fault.New(fault.InvalidConfig, "Correct SOLANA_RPC_URL or NETWORK_ID.", "the node serves %s, and the wallet is set to %s", served.name, w.network.name)
	}
	w.genesis.Store(&genesis)
	return genesis, nil
}

// nodeFailed words a failed request. The library's own text holds the node's URL, and so maybe its key.
func nodeFailed(ctx context.Context, cause error) error {
	const next = "Try again with the same idempotencyKey, or set SOLANA_RPC_URL to another node."
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if refusal, ok := errors.AsType[*jsonrpc.RPCError](cause); ok {
		return fault.Wrap(cause, fault.NodeUnavailable, next, "the Solana node refused the request with code %d", refusal.Code)
	}
	return fault.Wrap(cause, fault.NodeUnavailable, next, "the Solana node cannot be reached, or its reply was not understood")
}
