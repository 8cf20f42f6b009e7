package wallet

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/prepare"
)

// Provider is an account on a chain of any family. Where a method takes a chain, "" means the
// default one; a wallet that is bound to one network refuses any other.
type Provider interface {
	// Name is the kind of wallet, such as "handoff" or "key".
	Name() string
	// Address is the wallet's account, or "" when a hand-off has no default sender.
	Address() string
	// Signs reports whether the wallet can move funds with no person asked.
	Signs() bool
	// Details returns the account's network, its balance of the coin, and what its policy has left.
	Details(ctx context.Context, chain string) (*Details, error)
	// Transfer sends the coin if the wallet signs and its policy allows, or prepares the transfer.
	Transfer(ctx context.Context, t Transfer) (*Transferred, error)
}

// EVM is a [Provider] that can make any call on EVM chains.
type EVM interface {
	Provider
	Submitter
}

// Details describes an account on one network.
type Details struct {
	// Provider is [Provider.Name].
	Provider string         `json:"provider"`
	Address  string         `json:"address"`
	Network  action.Network `json:"network"`
	// Balance is of the chain's coin, in base units; Formatted is as people read it.
	Balance   string `json:"balance"`
	Formatted string `json:"formatted"`
	Signs     bool   `json:"signs"`
	// Limits, Allowed and Recipients tell a signing wallet's policy.
	Limits     []Budget `json:"limits,omitempty"`
	Allowed    []string `json:"allowed,omitempty"`
	Recipients []string `json:"recipients,omitempty"`
}

// Transfer is a request to send a chain's coin.
type Transfer struct {
	Chain string
	// From is the user's account, for a hand-off.
	From string
	To   string
	// Value carries its unit, as in "0.1 ETH".
	Value          string
	IdempotencyKey string
}

// Transferred holds a transfer's hash, or the link with which the user signs it.
type Transferred struct {
	// OK is false when the transfer failed, or would.
	OK           bool   `json:"ok"`
	HumanSummary string `json:"humanSummary"`
	Hash         string `json:"hash,omitempty"`
	// Status and Repeated are as in [Outcome].
	Status   string           `json:"status,omitempty"`
	Repeated bool             `json:"repeated,omitempty"`
	Explorer string           `json:"explorer,omitempty"`
	Refusal  *prepare.Refusal `json:"refusal,omitempty"`
	Risks    []explain.Risk   `json:"risks,omitempty"`
	Handoff  *prepare.Handoff `json:"handoff,omitempty"`
}
