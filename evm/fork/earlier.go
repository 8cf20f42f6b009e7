package fork

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// confirmingTime is how long a replay goes on to run more earlier transactions, if one run already
// agrees with the receipt.
const confirmingTime = 15 * time.Second

// runAfterEarlier runs p after ever more of the block's earlier transactions: those that visibly
// share state with ours, then those that name a contract whose storage it reads, then all.
// agreeing, if not nil, is a result that stands unless a surer one is found.
func (r *replay) runAfterEarlier(ctx context.Context, p plan, set ruleSet, agreeing *Result) (result *Result, reason string, err error) {
	txs := r.block.Transactions
	txs = txs[:max(0, slices.IndexFunc(txs, func(tx chain.Transaction) bool { return tx.Hash == r.tx.Hash }))]
	logs := map[common.Hash][]chain.Log{r.tx.Hash: r.receipt.Logs}
	for _, receipt := range r.receipts {
		logs[receipt.TxHash] = receipt.Logs
	}
	var a *attempt
	chosen := make([]bool, len(txs))
	confirming, cancel := context.WithTimeout(ctx, confirmingTime)
	defer cancel()
	for width, widen := range []func(){
		func() { chooseRelated(chosen, txs, r.tx, logs) },
		func() { chooseMentioning(chosen, txs, a.result.Txs[0], logs) },
		func() { chosen = slices.Repeat([]bool{true}, len(txs)) },
	} {
		widen()
		if earlier := r.stepsOf(txs, chosen, logs); a == nil || len(earlier) > len(p.earlier) {
			limited := ctx
			if p.earlier = earlier; agreeing != nil {
				limited = confirming
			}
			if a, err = r.settle(limited, p); err != nil {
				if agreeing == nil || ctx.Err() != nil || errors.Is(err, errReorganised) {
					return nil, "", err
				}
				break
			}
		}
		if !r.agrees(a) {
			if reason := r.env.foreign(a); reason != "" && agreeing == nil {
				return nil, reason, nil
			}
			continue
		}
		skipped := int(r.receipt.Index) - len(p.earlier)
		if skipped <= 0 || r.vouchedFor(a.result, width) {
			return noteSkipped(a.result, skipped), "", nil
		}
		agreeing = a.result
	}
	if agreeing != nil {
		r.unconfirmed, agreeing.Unknown = true, []string{"The replay agrees with the receipt, but not every earlier transaction " +
			"of the block could be run. Amounts that no event shows, and the state diff, may be off."}
		return agreeing, "", nil
	}

	tx := a.result.Txs[0]
	if tx.Success && r.sameOutcome(tx) && r.env.chain.Family != chain.Ethereum && r.block.BaseFee != nil {
		a.result.Unknown = append(a.result.Unknown, fmt.Sprintf(
			"The replay gives the receipt's status and events, but counts %d gas: this chain prices gas its own way.", tx.GasUsed))
		return a.result, "", nil
	}
	// Before London a header does not show the rules, and few chains' schedules are known.
	for e := set.era - 1; e >= frontier && r.block.BaseFee == nil && scheduleOf(r.chainID) == nil; e-- {
		r.env = newEnvironment(r.env.chain, r.block.Header, ruleSet{era: e})
		if a, err = r.settle(ctx, p); err != nil {
			return nil, "", err
		}
		if r.agrees(a) {
			return a.result, "", nil
		}
	}
	return nil, r.disagreement(tx), nil
}

// vouchedFor reports whether agreeing with the receipt is proof enough of a run on state that may
// be stale. A receipt shows neither the coin that inner calls move nor the arguments of an error.
func (r *replay) vouchedFor(run *Result, width int) bool {
	tx := run.Txs[0]
	switch {
	case len(tx.Root.AllLogs()) == 0 && width == 0: // a call on stale state can cost the same gas
		return false
	case !tx.Success:
		return len(tx.Output) <= 4 || bytes.HasPrefix(tx.Output, []byte(errorSelector))
	default:
		return r.options.EventsTellAll == nil || r.options.EventsTellAll(run)
	}
}

// errorSelector begins Solidity's Error(string).
const errorSelector = "\x08\xc3\x79\xa0"

// stepsOf returns the chosen transactions, and hints at the state that they will need.
func (r *replay) stepsOf(txs []chain.Transaction, chosen []bool, logs map[common.Hash][]chain.Log) []step {
	var steps []step
	for i := range txs {
		if !chosen[i] {
			continue
		}
		steps = append(steps, r.step(&txs[i]))
		r.hints.message(MessageOf(&txs[i]))
		for _, log := range logs[txs[i].Hash] {
			r.hints.account(log.Address)
		}
	}
	return steps
}

func noteSkipped(result *Result, skipped int) *Result {
	if result.Unknown = nil; skipped > 0 && len(result.Txs[0].Reads) > 0 {
		result.Unknown = []string{fmt.Sprintf("The replay agrees with the receipt without %d earlier "+
			"transactions of the block. If they wrote to the same slots, the state diff's absolute values are off.", skipped)}
	}
	return result
}
