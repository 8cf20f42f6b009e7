package wallet

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/pause"
	"github.com/chaintool-go/chaintool/wallet/ledger"
)

const (
	firstPoll, slowestPoll = 10 * time.Millisecond, 2 * time.Second
	// resendAfter is how long we wait before offering a transaction again, in case it was dropped.
	resendAfter = 12 * time.Second
)

// nextNonce is the node's count of pending transactions, moved past our own that it has missed.
// Ours beyond a gap are left alone, so that a chain which was started again is not held up, and so
// are undone ones, so that a chain which was wound back gets no payment that was not asked for.
// mined is the count that the simulation saw.
func (a *account) nextNonce(ctx context.Context, mined uint64) (uint64, error) {
	open, err := a.pending()
	if err != nil {
		return 0, err
	}
	var count chain.Quantity
	if err := a.client.Call(ctx, &count, "eth_getTransactionCount", a.address, "pending"); err != nil {
		return 0, err
	}
	nonce := max(count.Uint64(), mined)
	for _, tx := range open {
		if tx.Nonce != nonce || !tx.Undone.IsZero() {
			continue
		}
		// If the node will not have it, the nonce is used again: only one of the two can be mined.
		if err := a.broadcast(ctx, tx.Tx); err == nil || chain.Rejected(err) && !turnedDown(err) {
			nonce++
		} else if !turnedDown(err) {
			return 0, err
		}
	}
	return nonce, nil
}

// sign has the signer sign tx, and checks that it signed just that.
func (a *account) sign(ctx context.Context, tx *types.Transaction) (ledger.Tx, error) {
	id := new(big.Int).SetUint64(a.chain.ID)
	signed, err := a.Signer.SignTx(ctx, tx, id)
	if err != nil {
		return ledger.Tx{}, err
	}
	scheme := types.LatestSignerForChainID(id)
	if signed == nil || !signed.Protected() || scheme.Hash(signed) != scheme.Hash(tx) {
		return ledger.Tx{}, a.badSignature()
	}
	if from, err := types.Sender(scheme, signed); err != nil || from != a.address {
		return ledger.Tx{}, a.badSignature()
	}
	raw, err := signed.MarshalBinary()
	return ledger.Tx{Hash: signed.Hash().Hex(), Nonce: tx.Nonce(), Raw: raw, Status: ledger.Pending}, err
}

func (a *account) badSignature() error {
	return fault.New(fault.InvalidConfig, "Check the signer's account. Nothing was sent.",
		"the signer %s did not sign what it was given as %s", a.Signer.Name(), a.address)
}

// broadcast offers a transaction to the node. That the node has it already is no error.
func (a *account) broadcast(ctx context.Context, tx ledger.Tx) error {
	err := a.client.Call(ctx, nil, "eth_sendRawTransaction", hexutil.Bytes(tx.Raw))
	if err == nil {
		return nil
	}
	var known *struct{ Hash common.Hash }
	if a.client.Call(ctx, &known, "eth_getTransactionByHash", tx.Hash) == nil && known != nil {
		return nil
	}
	return err
}

// turnedDown reports whether a broadcast surely had no effect. A complaint about the nonce or a
// duplicate is not enough: a gateway may have delivered the transaction twice.
func turnedDown(err error) bool {
	said, ok := errors.AsType[*chain.NodeError](err)
	if !ok || !chain.Rejected(err) && !chain.Unsupported(err) {
		return false
	}
	return !slices.ContainsFunc([]string{"nonce", "already", "known", "replace"}, func(word string) bool {
		return strings.Contains(strings.ToLower(said.Message), word)
	})
}

// watch waits, with growing pauses, for transactions to leave the pool.
type watch struct {
	*account
	deadline time.Time
	pause    time.Duration
}

func (a *account) watch(ctx context.Context) *watch {
	wait := a.Wait
	// The caller must still get the hash before its own time runs out.
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)*3/4)
	}
	return &watch{account: a, deadline: time.Now().Add(wait), pause: firstPoll}
}

// rest pauses, and returns false when the time is up.
func (w *watch) rest(ctx context.Context) bool {
	if pause.For(ctx, min(w.pause, time.Until(w.deadline))) != nil {
		return false
	}
	w.pause = min(w.pause*3/2, slowestPoll)
	return time.Now().Before(w.deadline)
}

// await returns true when tx is worth another look, and false when the time is up.
func (w *watch) await(ctx context.Context, tx ledger.Tx) bool {
	ctx, cancel := context.WithDeadline(ctx, w.deadline)
	defer cancel()
	for start := time.Now(); time.Since(start) < resendAfter; {
		if !w.rest(ctx) {
			return false
		}
		var count chain.Quantity
		if w.client.Call(ctx, &count, "eth_getTransactionCount", w.address, chain.BlockRef{}) == nil && count.Uint64() > tx.Nonce {
			break
		}
	}
	return true
}
