package wallet

import (
	"context"

	"github.com/chaintool-go/chaintool/evm/prepare"
)

// Handoff is the default wallet. It may know the user's address, and it never signs.
type Handoff struct {
	Preparer *prepare.Preparer
	Account  string
}

// Submit returns the write prepared, with a link for the user.
func (h Handoff) Submit(ctx context.Context, w Write) (*Outcome, error) {
	result, err := h.Preparer.Prepare(ctx, w.From, w.Request)
	return &Outcome{Result: result}, err
}

// Signs is false.
func (Handoff) Signs() bool { return false }

// Address is the user's.
func (h Handoff) Address() string { return h.Account }
