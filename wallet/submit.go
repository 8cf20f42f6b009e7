// Package wallet decides where a prepared write goes: to the user as a link, or through the
// spending policy to a signer.
//
// [Handoff] is the default and never signs. [Gate] is the only way to a [Signer]: it simulates
// each write, judges its effects, reserves them in the ledger, and pays once for each idempotency
// key. [Provider] is the part of a wallet that any chain family can offer.
package wallet

import (
	"context"

	"github.com/chaintool-go/chaintool/evm/prepare"
)

// Write is a request to change a chain.
type Write struct {
	prepare.Request
	// From is the user's account, for a hand-off; it defaults to the configured one. A signing
	// wallet sends only from its own.
	From string
	// IdempotencyKey makes a repeated request pay once. A signing wallet demands it.
	IdempotencyKey string
	// Intent, if set, stands for Request when a repeated key is compared. It is for actions that
	// derive their calls from the chain's state, and so may derive others on a retry.
	Intent string
}

// Outcome is a prepared write and, if a wallet signed it, what became of it.
type Outcome struct {
	*prepare.Result
	// Hash is that of the last call; BeforeHashes are those of the calls before it.
	Hash         string   `json:"hash,omitempty"`
	BeforeHashes []string `json:"beforeHashes,omitempty"`
	// Status is mined, failed, replaced, [Stopped], or pending while the outcome is not known.
	Status   string `json:"status,omitempty"`
	Explorer string `json:"explorer,omitempty"`
	// Repeated is set when the idempotency key was used before, so that this is that request's outcome.
	Repeated bool `json:"repeated,omitempty"`
}

// Stopped is the status of a sequence whose first calls were mined and whose others will not be sent.
const Stopped = "stopped"

// Submitter is the one way by which an action writes to an EVM chain.
type Submitter interface {
	// Submit prepares w, and sends it if the wallet signs and its policy allows.
	Submit(ctx context.Context, w Write) (*Outcome, error)
	// Signs reports whether Submit can move funds with no person asked.
	Signs() bool
	// Address is the wallet's account, or "" when a hand-off has no default sender.
	Address() string
}
