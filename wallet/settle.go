package wallet

import (
	"context"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// giveUpAfter is how long we look for a transaction whose nonce is used. After that it is counted
// as mined, and its outcome is reported as not known.
const giveUpAfter = time.Hour

// intent is what the ledger keeps beside a signed transaction.
type intent struct {
	Effect effect `json:"effect"`
	// Fee is the most that it can pay.
	Fee *big.Int `json:"fee"`
	// Payment is set for a direct transfer, which a receipt can confirm with no replay.
	Payment bool `json:"payment,omitempty"`
	// Block is the head when it was signed.
	Block  uint64    `json:"block"`
	Signed time.Time `json:"signed"`
}

// sent is a transaction that is not settled, and what the chain says of it.
type sent struct {
	ledger.Tx
	intent
	receipt *chain.Receipt
	cost    ledger.Amounts
}

func (a *account) pending() ([]*sent, error) {
	txs, err := a.book.Pending()
	if err != nil {
		return nil, err
	}
	open := make([]*sent, len(txs))
	for i, tx := range txs {
		open[i] = &sent{Tx: tx}
		if err := json.Unmarshal(tx.Detail, &open[i].intent); err != nil {
			return nil, err
		}
	}
	return open, nil
}

// sync settles the transactions that have ended and reconciles the grants, all as of one block.
func (a *account) sync(ctx context.Context) error {
	open, err := a.pending()
	if err != nil {
		return err
	}
	counted, err := a.grants()
	if err != nil || len(open)+len(counted) == 0 {
		return err
	}
	var header chain.Header
	if err := a.batch(ctx, chain.HeaderRequest(&header, chain.BlockRef{})); err != nil {
		return err
	}
	head := moment{header.Number, header.Time}
	if err := a.settle(ctx, open, counted, head); err != nil {
		return err
	}
	spent := ledger.Amounts{}
	if err := a.reconcile(ctx, counted, head, spent); err != nil {
		return err
	}
	return a.book.Atomically(func() error {
		for _, tx := range open {
			if tx.Status == ledger.Pending {
				continue
			}
			if err := a.book.Settle(tx.Tx, tx.Status, tx.cost); err != nil {
				return err
			}
		}
		for _, g := range counted {
			if err := a.saveGrant(g); err != nil {
				return err
			}
		}
		return a.book.Spend(spent)
	})
}

// settle gives a status and a cost to each transaction that ended by head, and applies it to counted.
func (a *account) settle(ctx context.Context, open []*sent, counted grants, head moment) error {
	if len(open) == 0 {
		return nil
	}
	var count chain.Quantity
	requests := []chain.Request{chain.NewRequest(&count, "eth_getTransactionCount", a.address, chain.AtNumber(head.Block))}
	for _, tx := range open {
		requests = append(requests, optional(chain.NewRequest(&tx.receipt, "eth_getTransactionReceipt", tx.Hash)))
	}
	if err := a.batch(ctx, requests...); err != nil {
		return err
	}
	for _, tx := range open {
		switch {
		case tx.Nonce >= count.Uint64():
		case tx.receipt != nil && tx.receipt.BlockHash != common.Hash{}:
			a.settleMined(ctx, tx, counted, head)
		default:
			a.settleMissing(ctx, tx, open, counted, head)
		}
	}
	return nil
}

func (a *account) settleMined(ctx context.Context, tx *sent, counted grants, head moment) {
	tx.Status, tx.cost = prepare.Failed, ledger.Amounts{policy.Fees: paidFee(tx)}
	if !tx.receipt.Success {
		return
	}
	tx.Status = prepare.Mined
	logged := loggedLosses(tx.receipt, a.address)
	tokens := maps.Clone(tx.Effect.Lost)
	delete(tokens, policy.Native)
	confirmed := maps.EqualFunc(logged, tokens, func(x, y *big.Int) bool { return x.Cmp(y) == 0 })
	if ranCode := tx.receipt.GasUsed != params.TxGas; !tx.Payment || !confirmed || len(tokens) == 0 && ranCode {
		mined, err := a.Simulator.Mined(ctx, a.client, tx.receipt.TxHash)
		if err == nil && mined.Receipt != nil && mined.Method == fork.Local && !mined.EffectsUnknown {
			if mined.ReturnedFalse {
				tx.Status = prepare.Failed
			}
			if mined.Fee != nil {
				tx.cost[policy.Fees] = integer(mined.Fee.Total)
			}
			a.apply(tx, effectOf(mined.Report, a.address, counted), mined.Trace, counted, head)
			return
		}
	}
	// With no replay, the prediction and the logs each give a floor.
	for asset, amount := range logged {
		tx.Effect.loseAtLeast(asset, amount)
	}
	a.apply(tx, tx.Effect, nil, counted, head)
}

// settleMissing is for a transaction whose nonce is used but which has no receipt. Receipts can
// lag, so only the sight of another transaction with that nonce proves it replaced.
func (a *account) settleMissing(ctx context.Context, tx *sent, open []*sent, counted grants, head moment) {
	// A node that lagged may have given us a nonce that was used a little earlier.
	const lag = 16
	since := tx.Block - min(tx.Block, lag)
	if tx.Block > head.Block {
		since = 0 // a development chain was started again
	}
	rival, err := prepare.FindByNonce(ctx, a.client, a.address, tx.Nonce, since, head.Block)
	switch {
	case err == nil && rival != nil && rival.Hash.Hex() != tx.Hash:
		tx.Status = prepare.Replaced
		if slices.ContainsFunc(open, func(own *sent) bool { return own.Hash == rival.Hash.Hex() }) {
			return
		}
	case a.Ledger.Now().Sub(tx.Signed) > giveUpAfter:
		tx.Status = prepare.Unknown
	default:
		return
	}
	// Whoever else holds the key may have sent the same call at a higher fee.
	tx.cost = ledger.Amounts{policy.Fees: tx.Fee}
	tx.Effect.Sets = slices.DeleteFunc(tx.Effect.Sets, func(set grant) bool { return set.Amount.Cmp(counted.of(set).Amount) <= 0 })
	a.apply(tx, tx.Effect, nil, counted, head)
}

// apply charges an effect. Only a replay shows what was drawn, and how much of a replaced allowance
// was unused; without one, nothing is given back.
func (a *account) apply(tx *sent, e effect, replay *fork.Result, counted grants, head moment) {
	for asset, amount := range e.Lost {
		tx.cost.Add(asset, amount)
	}
	if replay != nil {
		for id, drawn := range e.Draws {
			counted[id].Amount = minus(counted[id].Amount, drawn)
		}
	}
	for _, set := range e.Sets {
		old, unused := counted.of(set), new(big.Int)
		if replay != nil {
			if before, _, _ := replay.Answer(set.left(a.address)); before.OK {
				unused = word(before.Output, 0).Big()
			}
		}
		tx.cost.Add(set.Token.Hex(), minus(old.Amount, unused))
		old.Amount, old.Since = set.Amount, head
	}
}

func paidFee(tx *sent) *big.Int {
	if tx.receipt.EffectiveGasPrice == nil {
		return tx.Fee
	}
	fee := times(tx.receipt.EffectiveGasPrice, tx.receipt.GasUsed)
	if tx.receipt.L1Fee != nil {
		fee.Add(fee, tx.receipt.L1Fee)
	}
	return fee
}

// loggedLosses nets the account's Transfer events by token. An ERC-721 token counts as one.
func loggedLosses(receipt *chain.Receipt, owner common.Address) ledger.Amounts {
	transferred := crypto.Keccak256Hash([]byte("Transfer(address,address,uint256)"))
	lost := ledger.Amounts{}
	for _, log := range receipt.Logs {
		if len(log.Topics) < 3 || log.Topics[0] != transferred {
			continue
		}
		amount := word(log.Data, 0).Big()
		if len(log.Topics) == 4 {
			amount.SetInt64(1)
		}
		if addressIn(log.Topics[1]) == owner {
			lost.Add(log.Address.Hex(), amount)
		}
		if addressIn(log.Topics[2]) == owner {
			lost.Add(log.Address.Hex(), new(big.Int).Neg(amount))
		}
	}
	maps.DeleteFunc(lost, func(_ string, amount *big.Int) bool { return amount.Sign() <= 0 })
	return lost
}
