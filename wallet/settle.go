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

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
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
	// Reserve is the most that it can add to the day, its fee included.
	Reserve ledger.Amounts `json:"reserve"`
	// Payment is set for a direct transfer, which a receipt can confirm with no replay.
	Payment bool `json:"payment,omitempty"`
	// Hashes has one for each fee at which it was signed. Any of them may be mined.
	Hashes []string `json:"hashes"`
	// Block is the head when it was first signed, and Signed the time when it last was.
	Block  uint64    `json:"block"`
	Signed time.Time `json:"signed"`
	// Ended is set once it is settled, and Undone from when that is taken back until it is sent again.
	Ended  *ending   `json:"ended,omitempty"`
	Undone time.Time `json:"undone,omitzero"`
}

// sent is a signed transaction, and what the chain says of it.
type sent struct {
	ledger.Tx
	intent
	receipt *chain.Receipt
	// unanswered is set when the node failed to say whether there is a receipt.
	unanswered bool
	cost       ledger.Amounts
}

func sentOf(tx ledger.Tx) (*sent, error) {
	s := &sent{Tx: tx}
	return s, json.Unmarshal(tx.Detail, &s.intent)
}

func (a *account) pending() ([]*sent, error) {
	txs, err := a.book.Pending()
	if err != nil {
		return nil, err
	}
	open := make([]*sent, len(txs))
	for i, tx := range txs {
		if open[i], err = sentOf(tx); err != nil {
			return nil, err
		}
	}
	return open, nil
}

// sync takes back what a reorganisation undid, settles the transactions that have ended and
// reconciles the grants, all as of one block.
func (a *account) sync(ctx context.Context) error {
	header, genesis, err := a.review(ctx)
	if err != nil {
		return err
	}
	open, err := a.pending()
	if err != nil {
		return err
	}
	counted, err := a.grants()
	if err != nil || len(open)+len(counted) == 0 {
		return err
	}
	head := moment{header.Number, header.Time}
	ended, err := a.findEnded(ctx, open, head)
	if err != nil {
		return err
	}
	// Allowances are followed in the order of the chain, so one change that cannot be seen yet holds up the later ones.
	inOrder := true
	for _, tx := range ended {
		before, touchesGrants := counted.clone(), len(tx.Effect.Sets)+len(tx.Effect.Draws) > 0
		switch {
		case touchesGrants && !inOrder:
		case tx.receipt != nil:
			a.settleMined(ctx, tx, counted, head)
		default:
			a.settleMissing(ctx, tx, ended, counted, head)
		}
		inOrder = inOrder && (tx.Status != ledger.Pending || !touchesGrants)
		tx.Undone = time.Time{}
		tx.Ended = &ending{Head: header.Number, HeadHash: header.Hash, Genesis: genesis.Hash, When: a.Ledger.Now(), Freed: counted.fallSince(before)}
	}
	spent := ledger.Amounts{}
	if inOrder {
		if err := a.reconcile(ctx, counted, head, spent); err != nil {
			return err
		}
	}
	return a.book.Atomically(func() (err error) {
		for _, tx := range ended {
			if tx.Status == ledger.Pending {
				continue
			}
			if tx.Detail, err = json.Marshal(tx.intent); err != nil {
				return err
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

// findEnded returns the transactions whose nonce is used by head. Where one of a transaction's
// hashes has a receipt, it gets that hash and that receipt.
func (a *account) findEnded(ctx context.Context, open []*sent, head moment) ([]*sent, error) {
	if len(open) == 0 {
		return nil, nil
	}
	var count chain.Quantity
	requests := []chain.Request{chain.NewRequest(&count, "eth_getTransactionCount", a.address, chain.AtNumber(head.Block))}
	receipts := make([][]*chain.Receipt, len(open))
	for i, tx := range open {
		receipts[i] = make([]*chain.Receipt, len(tx.Hashes))
		for j, hash := range tx.Hashes {
			requests = append(requests, optional(chain.NewRequest(&receipts[i][j], "eth_getTransactionReceipt", hash)))
		}
	}
	if err := a.batch(ctx, requests...); err != nil {
		return nil, err
	}
	answers := requests[1:]
	for i, tx := range open {
		for j, receipt := range receipts[i] {
			tx.unanswered, answers = tx.unanswered || answers[0].Err != nil, answers[1:]
			if receipt != nil && receipt.BlockHash != (common.Hash{}) {
				tx.Hash, tx.receipt = tx.Hashes[j], receipt
			}
		}
	}
	return slices.DeleteFunc(open, func(tx *sent) bool { return tx.Nonce >= count.Uint64() }), nil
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
		if (err != nil || mined.Receipt == nil) && (ctx.Err() != nil || a.Ledger.Now().Sub(tx.Signed) < lagGrace) {
			tx.Status = ledger.Pending // the node that was asked for the replay may be behind
			return
		}
		if err == nil && mined.Receipt != nil && mined.Method == fork.Local && !mined.EffectsUnknown {
			if mined.ReturnedFalse {
				tx.Status = prepare.Failed
			}
			if mined.Fee != nil {
				tx.cost[policy.Fees] = explain.Integer(mined.Fee.Total)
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
func (a *account) settleMissing(ctx context.Context, tx *sent, ended []*sent, counted grants, head moment) {
	if slices.ContainsFunc(ended, func(own *sent) bool { return own.Nonce == tx.Nonce && own.receipt != nil }) {
		tx.Status = prepare.Replaced
		return
	}
	// A node that lagged may have given us a nonce that was used a little earlier.
	const lag = 16
	since := tx.Block - min(tx.Block, lag)
	if tx.Block > head.Block {
		since = 0 // a development chain was started again
	}
	rival, err := prepare.FindByNonce(ctx, a.client, a.address, tx.Nonce, since, head.Block)
	switch {
	case err == nil && rival != nil && !slices.Contains(tx.Hashes, rival.Hash.Hex()):
		tx.Status = prepare.Replaced
		if own, _ := a.book.Signed(rival.Hash.Hex()); own {
			return // that one is counted by itself
		}
	case !tx.unanswered && ctx.Err() == nil && a.Ledger.Now().Sub(tx.Signed) > giveUpAfter:
		tx.Status = prepare.Unknown
	default:
		return
	}
	// Whoever else holds the key may have sent the same call at a higher fee.
	tx.cost = ledger.Amounts{policy.Fees: tx.Reserve.Of(policy.Fees)}
	e := tx.Effect
	e.Sets = slices.DeleteFunc(slices.Clone(e.Sets), func(set grant) bool { return set.Amount.Cmp(counted.of(set).Amount) <= 0 })
	a.apply(tx, e, nil, counted, head)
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
			if before, _, _ := replay.Answer(set.left()); before.OK {
				unused = abi.Word(before.Output, 0).Big()
			}
		}
		tx.cost.Add(set.Token.Hex(), minus(old.Amount, unused))
		old.Amount, old.Since = set.Amount, head
	}
}

// paidFee is what was reserved where the receipt alone does not give the fee: an operator's depends on the block's fork.
func paidFee(tx *sent) *big.Int {
	charged := func(n *big.Int) bool { return n != nil && n.Sign() > 0 }
	if r := tx.receipt; r.EffectiveGasPrice == nil || charged(r.OperatorFeeScalar) || charged(r.OperatorFeeConstant) {
		return tx.Reserve.Of(policy.Fees)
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
		amount := abi.Word(log.Data, 0).Big()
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
