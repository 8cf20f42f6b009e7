package solana

import (
	"context"
	"encoding/json"
	"time"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/pause"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

const (
	termsVersion = 1
	poll         = 500 * time.Millisecond
	// resendEvery is in polls. Leaders drop transactions, and the same bytes can be mined only once.
	resendEvery = 4
)

// terms is what the ledger keeps beside a signed transaction.
type terms struct {
	Version     int
	Amount, Fee uint64
	// Slot is when it was signed, and LastHeight the last block that can take it.
	Slot, LastHeight uint64
}

func termsOf(tx ledger.Tx) (t terms, err error) {
	if json.Unmarshal(tx.Detail, &t) != nil || t.Version != termsVersion {
		err = fault.New(fault.Unsupported, "Use the version of chaintool that sent it.", "the ledger's record of %s cannot be read", tx.Hash)
	}
	return t, err
}

// cost takes an outcome that cannot be learned for a payment.
func (t terms) cost(status string) ledger.Amounts {
	switch status {
	case prepare.Lapsed:
		return nil
	case prepare.Failed:
		return ledger.Amounts{policy.Fees: lamports(t.Fee)}
	default:
		return ledger.Amounts{policy.Native: lamports(t.Amount), policy.Fees: lamports(t.Fee)}
	}
}

// follow broadcasts tx until its outcome is known or the wait is over. No failure is reported:
// whatever went wrong, the transaction may be mined, and so it stays pending.
func (w *Wallet) follow(ctx context.Context, tx ledger.Tx) ledger.Tx {
	ctx, cancel := context.WithTimeout(ctx, w.wait)
	defer cancel()
	for n := 0; tx.Status == ledger.Pending && ctx.Err() == nil; n++ {
		if n%resendEvery == 0 {
			_, _ = w.node.SendRawTransactionWithOpts(ctx, tx.Raw, rpc.TransactionOpts{SkipPreflight: true})
		}
		if t, err := termsOf(tx); err == nil {
			tx.Status = w.outcome(ctx, tx, t)
			w.settle(ctx, tx, t)
		}
		if tx.Status == ledger.Pending {
			_ = pause.For(ctx, poll) // the loop ends with the context
		}
	}
	return tx
}

// settle records a final status. If that fails the reservation stands, until the next send settles it.
func (w *Wallet) settle(ctx context.Context, tx ledger.Tx, t terms) {
	if tx.Status == ledger.Pending {
		return
	}
	if book, err := w.ledger.Lock(ctx, w.network.name, w.Address()); err == nil {
		defer book.Unlock()
		_ = book.Settle(tx, tx.Status, t.cost(tx.Status))
	}
}

// used settles what earlier calls left pending, and returns what counts against the limits.
func (w *Wallet) used(ctx context.Context, book *ledger.Book) (ledger.Amounts, error) {
	pending, err := book.Pending()
	if err != nil {
		return nil, err
	}
	for _, tx := range pending {
		t, err := termsOf(tx)
		if err != nil {
			return nil, err
		}
		if status := w.outcome(ctx, tx, t); status != ledger.Pending {
			if err := book.Settle(tx, status, t.cost(status)); err != nil {
				return nil, err
			}
		}
	}
	return book.Used()
}

// outcome asks the node what became of tx. It is pending unless the answer is sure.
func (w *Wallet) outcome(ctx context.Context, tx ledger.Tx, t terms) string {
	signature, err := sol.SignatureFromBase58(tx.Hash)
	if err != nil {
		return ledger.Pending
	}
	// The height comes first, so that the status which follows covers every block up to it.
	final, err := w.node.GetEpochInfo(ctx, rpc.CommitmentFinalized)
	if err != nil || final == nil {
		return ledger.Pending
	}
	expired := final.BlockHeight > t.LastHeight
	statuses, err := w.node.GetSignatureStatuses(ctx, expired, signature)
	if err != nil || len(statuses.Value) != 1 {
		return ledger.Pending
	}
	switch status := statuses.Value[0]; {
	case status == nil && expired && statuses.Context.Slot >= final.AbsoluteSlot:
		return w.absence(ctx, t)
	case status == nil, status.ConfirmationStatus != rpc.ConfirmationStatusConfirmed && status.ConfirmationStatus != rpc.ConfirmationStatusFinalized:
		return ledger.Pending
	case status.Err != nil:
		return prepare.Failed
	default:
		return prepare.Mined
	}
}

// absence judges an expired transaction that the node does not know: that proves nothing if the node has dropped its blocks.
func (w *Wallet) absence(ctx context.Context, t terms) string {
	switch first, err := w.node.GetFirstAvailableBlock(ctx); {
	case err != nil:
		return ledger.Pending
	case first > t.Slot:
		return prepare.Unknown
	default:
		return prepare.Lapsed
	}
}
