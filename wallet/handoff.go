package wallet

import (
	"context"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
)

// Handoff is the default wallet. It may know the user's address, and it never signs.
type Handoff struct {
	Pool     *chain.Pool
	Builder  *call.Builder
	Preparer *prepare.Preparer
	// Account is the user's address or name, if it is known.
	Account string
}

// Name is "handoff".
func (Handoff) Name() string { return "handoff" }

// Signs is false.
func (Handoff) Signs() bool { return false }

// Address is the user's.
func (h Handoff) Address() string { return h.Account }

// Submit returns the write prepared, with a link for the user.
func (h Handoff) Submit(ctx context.Context, w Write) (*Outcome, error) {
	result, err := h.Preparer.Prepare(ctx, w.From, w.Request)
	if err != nil {
		return nil, err
	}
	return &Outcome{Result: result}, nil
}

// Transfer prepares a payment of the chain's coin.
func (h Handoff) Transfer(ctx context.Context, t Transfer) (*Transferred, error) {
	return transfer(ctx, h, t)
}

// Details describes the user's account.
func (h Handoff) Details(ctx context.Context, ref string) (*Details, error) {
	if h.Account == "" {
		return nil, fault.New(fault.InvalidInput, "Start chaintool with --account and the user's public address.", "the user's account is not known")
	}
	client, err := h.Pool.Client(ctx, ref)
	if err != nil {
		return nil, err
	}
	account, _, err := h.Builder.Account(ctx, client, "account", h.Account)
	if err != nil {
		return nil, err
	}
	return describe(ctx, h, client, account)
}
