package wallet

import (
	"cmp"
	"context"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// patience is how long a transaction that pays the base fee may wait before its tip is raised.
const patience = 3 * time.Minute

// push helps a pending transaction on, with those that it waits behind: it offers again what the
// node has lost, and raises the fee of the first in line. It returns what still holds them up.
func (a *account) push(ctx context.Context, own ledger.Tx) error {
	open, err := a.pending()
	if err != nil {
		return err
	}
	var (
		head                    chain.Header
		gasPrice, mined, pooled chain.Quantity
	)
	if err := a.batch(ctx,
		chain.HeaderRequest(&head, chain.BlockRef{}),
		chain.NewRequest(&gasPrice, "eth_gasPrice"),
		chain.NewRequest(&mined, "eth_getTransactionCount", a.address, chain.BlockRef{}),
		chain.NewRequest(&pooled, "eth_getTransactionCount", a.address, "pending"),
	); err != nil {
		return err
	}
	line := map[uint64]*sent{}
	for _, tx := range open {
		if earlier := line[tx.Nonce]; tx.Nonce >= mined.Uint64() && tx.Nonce <= own.Nonce && (earlier == nil || earlier.Key != own.Key) {
			line[tx.Nonce] = tx
		}
	}
	var trouble error
	for _, tx := range open {
		lost, undone := tx.Nonce >= pooled.Uint64(), !tx.Undone.IsZero()
		switch {
		case line[tx.Nonce] != tx:
			continue
		case undone && lost && tx.Key != own.Key:
			trouble = cmp.Or(trouble, error(fault.New(fault.Conflict, "", "it waits behind the request with idempotencyKey %s, "+
				"which a reorganisation undid: repeat that request to pay it, or send any other to drop it", text.Quote(tx.Key, 80))))
			continue
		case undone:
			if err := a.revive(ctx, tx); err != nil {
				return err
			}
		}
		hash := tx.Hash
		if tx.Nonce == mined.Uint64() {
			trouble = cmp.Or(trouble, a.reprice(ctx, tx, head.BaseFee, gasPrice.Big()))
		}
		if lost || tx.Hash != hash || tx.Key == own.Key {
			trouble = cmp.Or(trouble, a.broadcast(ctx, tx.Tx))
		}
	}
	return trouble
}

// reprice replaces tx, if it pays too little, by the same call with the same nonce. Only one of
// the two can be mined.
func (a *account) reprice(ctx context.Context, tx *sent, baseFee, gasPrice *big.Int) error {
	old := new(types.Transaction)
	if err := old.UnmarshalBinary(tx.Raw); err != nil {
		return err
	}
	base := cmp.Or(baseFee, new(big.Int))
	pays := least(old.GasFeeCap(), new(big.Int).Add(base, old.GasTipCap()))
	if pays.Cmp(base) >= 0 && (pays.Cmp(gasPrice) >= 0 || a.Ledger.Now().Sub(tx.Signed) < patience) {
		return nil
	}
	if err := a.replace(ctx, tx, old); err != nil {
		return fault.Within(tx.Hash+" pays too low a fee, which cannot be raised", err)
	}
	return nil
}

// replace judges the call afresh. One that would now revert is replaced too, to free its nonce.
func (a *account) replace(ctx context.Context, tx *sent, old *types.Transaction) error {
	result, err := a.Preparer.Prepare(ctx, a.address.Hex(), prepare.Request{
		Chain: chainKey(a.chain.ID), Address: old.To().Hex(), Calldata: hexutil.Encode(old.Data()), Value: old.Value().String(),
	})
	if err != nil {
		return err
	}
	if err := a.judgeCalls(result.Plan.Calls); err != nil {
		return err
	}
	used, err := a.book.Used()
	if err != nil {
		return err
	}
	next := *tx
	if next.Reserve = tx.Reserve.Clone(); result.OK {
		if err := a.reassess(ctx, &next.intent, result.Plan, used); err != nil {
			return err
		}
	}
	used[policy.Fees] = minus(used.Of(policy.Fees), tx.Reserve.Of(policy.Fees))
	price, err := a.price(ctx, result.Plan, used, old)
	if err != nil {
		return err
	}
	signed, err := a.sign(ctx, price.transaction(result.Plan, tx.Nonce))
	if err != nil {
		return err
	}
	next.Hash, next.Raw, next.Signed = signed.Hash, signed.Raw, a.Ledger.Now()
	next.Reserve[policy.Fees], next.Hashes = price.most, append(next.Hashes, signed.Hash)
	if err := a.reopen(&next, 0); err != nil {
		return err
	}
	*tx = next
	return nil
}

// reassess judges a call in flight as it would run now, and reserves whatever more it would cost.
func (a *account) reassess(ctx context.Context, in *intent, plan *prepare.Plan, used ledger.Amounts) error {
	if err := a.judgeEffects(plan, &explain.Report{}); err != nil {
		return err
	}
	counted, err := a.grants()
	if err != nil {
		return err
	}
	in.Effect = a.predict(plan, counted)
	more := ledger.Amounts{}
	for asset, amount := range in.Effect.added(counted) {
		more[asset] = minus(amount, in.Reserve.Of(asset))
		in.Reserve.Add(asset, more[asset])
	}
	return a.within(ctx, in.Effect.atStake(), more, used)
}
