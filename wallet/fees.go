package wallet

import (
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// quote is the price of a plan's first call.
type quote struct {
	gas uint64
	// price is the most paid for a unit of gas. tip is nil on a chain without EIP-1559.
	price, tip *big.Int
	// most is the highest fee that the call can pay, and later that of the calls after it.
	most, later *big.Int
	block       uint64
}

// price quotes a plan, and refuses fees over the caps or beyond the account's means. If it
// replaces a transaction, it outbids that one.
func (a *account) price(ctx context.Context, plan *prepare.Plan, used ledger.Amounts, replaces *types.Transaction) (*quote, error) {
	limit, err := a.cap(ctx, policy.Fees)
	if err != nil {
		return nil, err
	}
	var (
		head              chain.Header
		gasPrice, balance chain.Quantity
		tip               *chain.Quantity
	)
	if err := a.batch(ctx,
		chain.HeaderRequest(&head, chain.BlockRef{}),
		chain.NewRequest(&gasPrice, "eth_gasPrice"),
		chain.NewRequest(&balance, "eth_getBalance", a.address, chain.BlockRef{}),
		optional(chain.NewRequest(&tip, "eth_maxPriorityFeePerGas")),
	); err != nil {
		return nil, err
	}
	// A rollup's data fee has no cap in the transaction, so we reckon with twice today's.
	dataFee := new(big.Int)
	if fee := plan.Report.Fee; fee != nil {
		dataFee = times(explain.Integer(fee.L1), 2)
	}

	q := &quote{gas: plan.GasLimit(0), price: gasPrice.Big(), later: new(big.Int), block: head.Number}
	lowestPrice, lowestTip := new(big.Int), new(big.Int)
	if replaces != nil {
		q.gas, lowestPrice, lowestTip = max(q.gas, replaces.Gas()), outbid(replaces.GasFeeCap()), outbid(replaces.GasTipCap())
	} else if ahead, err := a.book.Pending(); err != nil {
		return nil, err
	} else if len(ahead) > 0 && q.gas > params.TxGas && q.gas < params.MaxTxGas/2 {
		q.gas += fork.NewSlotGas(&head) // those ahead are not simulated, and may empty a slot that this call fills
	}
	if head.BaseFee != nil {
		if q.tip = tip.Big(); q.tip == nil {
			q.tip = minus(q.price, head.BaseFee)
		}
		q.tip = greatest(q.tip, lowestTip)
		room := minus(least(limit.PerTx, minus(limit.PerDay, used.Of(policy.Fees)), minus(balance.Big(), plan.Calls[0].Value)), dataFee)
		q.price = feeCap(head.BaseFee, q.tip, room.Div(room, new(big.Int).SetUint64(max(q.gas, 1))))
	}
	q.price = greatest(q.price, lowestPrice)
	q.most = new(big.Int).Add(times(q.price, q.gas), dataFee)
	highest := q.most
	for i := 1; i < len(plan.Calls); i++ {
		fee := times(q.price, plan.GasLimit(i))
		if q.later.Add(q.later, fee); fee.Cmp(highest) > 0 {
			highest = fee
		}
	}
	if err := limit.Check(highest, new(big.Int).Add(q.most, q.later), used.Of(policy.Fees)); err != nil {
		return nil, fault.Within("fees", err)
	}
	if needed := new(big.Int).Add(q.most, plan.Calls[0].Value); needed.Cmp(balance.Big()) > 0 {
		return nil, fault.New(fault.InvalidInput, "Ask the user to fund "+a.address.Hex()+", or send less. Nothing was sent.",
			"the wallet has %s, and needs %s for the value and the fee", abi.FormatAmount(balance.Big(), a.chain.Coin), abi.FormatAmount(needed, a.chain.Coin))
	}
	return q, nil
}

// outbid adds an eighth; go-ethereum's pool demands a tenth.
func outbid(fee *big.Int) *big.Int {
	raised := new(big.Int).Rsh(fee, 3)
	return raised.Add(raised, fee).Add(raised, big.NewInt(1))
}

// feeCap lets the base fee double. Where the caps or the balance afford less it goes down to what
// one full block can add, an eighth.
func feeCap(base, tip, affordable *big.Int) *big.Int {
	tight := new(big.Int).Add(base, tip)
	ample := new(big.Int).Add(tight, base)
	if tight.Add(tight, new(big.Int).Rsh(base, 3)); affordable.Cmp(tight) < 0 {
		return tight
	}
	return least(ample, affordable)
}

// transaction is the plan's first call at this price.
func (q *quote) transaction(plan *prepare.Plan, nonce uint64) *types.Transaction {
	c := plan.Calls[0]
	if q.tip == nil {
		return types.NewTx(&types.LegacyTx{Nonce: nonce, GasPrice: q.price, Gas: q.gas, To: c.To, Value: c.Value, Data: c.Data})
	}
	return types.NewTx(&types.DynamicFeeTx{
		ChainID: new(big.Int).SetUint64(plan.Chain.ID), Nonce: nonce, GasTipCap: q.tip, GasFeeCap: q.price,
		Gas: q.gas, To: c.To, Value: c.Value, Data: c.Data,
	})
}
