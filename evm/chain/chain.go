// Package chain knows the EVM chains and speaks JSON-RPC to their nodes.
//
// Start with [NewPool] and [Pool.Client]. A [Client] expects public nodes to throttle, lag, cap
// batches and drop replies. It gives the node's answer or an error, never a guess.
package chain

import (
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// Family groups chains whose execution and fees differ from Ethereum's in the same way.
type Family string

// The families. Other is a chain with rules of its own, or one that we know nothing about.
const (
	Ethereum Family = "ethereum"
	OP       Family = "op"
	Arbitrum Family = "arbitrum"
	ZkSync   Family = "zksync"
	Polygon  Family = "polygon"
	Other    Family = "other"
)

// LocalID is the chain id of development nodes such as anvil and Hardhat.
const LocalID = 31337

// Chain describes one network.
type Chain struct {
	ID      uint64
	Name    string // short and lower case, as users type it
	Title   string
	Aliases []string
	Coin    abi.Unit
	// Explorer is the base URL of a block explorer, or empty.
	Explorer string
	Family   Family
	Testnet  bool
	// RPC lists endpoints, best first. Those from a user may hold a key: never show them.
	RPC []string
}

// TxURL returns the explorer's page for a transaction, or "" when the chain has no explorer.
func (c Chain) TxURL(hash common.Hash) string {
	if c.Explorer == "" {
		return ""
	}
	return strings.TrimSuffix(c.Explorer, "/") + "/tx/" + hash.Hex()
}
