package fork

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/params"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// fewSkipped is how many earlier transactions are run just to be sure of the state that ours met.
// More are run only if the state at the end of the block casts doubt, and state is cheap to read.
const fewSkipped = 16

// runAfterEarlier runs p after ever more of the block's earlier transactions: those that visibly
// share state with ours, then those that name a contract whose storage it reads, then all.
// agreeing, if not nil, is a result that stands unless a surer one is found.
func (r *replay) runAfterEarlier(ctx context.Context, p plan, set ruleSet, agreeing *Result) (result *Result, reason string, err error) {
	txs := r.block.Transactions
	txs = txs[:max(0, slices.IndexFunc(txs, func(tx chain.Transaction) bool { return tx.Hash == r.tx.Hash }))]
	logs := map[common.Hash][]chain.Log{r.tx.Hash: r.receipt.Logs}
	receipts := map[common.Hash]*chain.Receipt{}
	for i, receipt := range r.receipts {
		logs[receipt.TxHash], receipts[receipt.TxHash] = receipt.Logs, &r.receipts[i]
	}
	vouched, stale := false, []key(nil)
	var a *attempt
	chosen := make([]bool, len(txs))
	// Once a run agrees with the receipt, a surer one gets only part of the time.
	confirming, cancel := context.WithTimeout(ctx, r.allowed/4)
	defer cancel()
	chooseAll := func() { chosen = slices.Repeat([]bool{true}, len(txs)) }
	for width, widen := range []func(){
		func() {
			// A few that remain would be run in the end, and now they take no round trips of their own.
			if related := chooseRelated(chosen, txs, r.tx, logs); len(txs)-related <= min(related, fewSkipped) {
				chooseAll()
			}
		},
		func() { chooseMentioning(chosen, txs, a.result.Txs[0], logs) },
		chooseAll,
	} {
		widen()
		if earlier := r.stepsOf(txs, chosen, receipts); a == nil || len(earlier) > len(p.earlier) {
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
		strayed, ranAll := r.strayed(p.earlier, a.earlier, receipts), len(p.earlier) == int(r.receipt.Index)
		if ranAll && strayed == 0 {
			return a.result, "", nil
		}
		skipped := int(r.receipt.Index) - len(p.earlier) + strayed // those that may have written to storage
		for i, tx := range txs {
			if !chosen[i] && writesNothing(&tx, receipts[tx.Hash]) {
				skipped--
			}
		}
		if skipped == 0 {
			stale = nil
		} else if a.result != agreeing {
			if stale, err = r.staleSlots(ctx, a, ranAll || skipped > fewSkipped); err != nil {
				return nil, "", err
			}
		}
		agreeing, vouched = a.result, r.vouchedFor(a.result, width)
		if vouched && (len(stale) == 0 || (skipped > fewSkipped && r.bulk == bulkRefused)) {
			break
		}
	}
	if agreeing != nil {
		r.unconfirmed = !vouched
		return withDoubts(agreeing, stale, vouched), "", nil
	}

	tx := a.result.Txs[0]
	if tx.Success && r.sameOutcome(tx) && r.env.chain.Family != chain.Ethereum && r.block.BaseFee != nil {
		if r.env.ownPrices = true; r.strayed(p.earlier, a.earlier, receipts) == 0 { // only the gas differs
			return a.result, "", nil
		}
		stale, err = r.staleSlots(ctx, a, true)
		r.unconfirmed = !r.vouchedFor(a.result, 1)
		return withDoubts(a.result, stale, !r.unconfirmed), "", err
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

// writesNothing reports whether the transaction is a payment that ran no code, or the chain's own bookkeeping.
func writesNothing(tx *chain.Transaction, receipt *chain.Receipt) bool {
	return receipt != nil && len(receipt.Logs) == 0 &&
		(receipt.GasUsed == 0 || (len(tx.Input) == 0 && receipt.GasUsed-receipt.GasUsedForL1 == params.TxGas))
}

// strayed counts the earlier transactions that did not run as their receipts say, as one does that
// calls a chain's own precompile. What they wrote is no better known than if they had been skipped.
func (r *replay) strayed(steps []step, got []Tx, receipts map[common.Hash]*chain.Receipt) (n int) {
	for i, tx := range got {
		want := receipts[steps[i].mined.Hash]
		if want == nil || !want.HasStatus || want.GasUsed == 0 {
			continue
		}
		if tx.Success != want.Success || (tx.Success && !r.env.ownPrices && tx.GasUsed+want.GasUsedForL1 != want.GasUsed) {
			n++
		}
	}
	return n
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
func (r *replay) stepsOf(txs []chain.Transaction, chosen []bool, receipts map[common.Hash]*chain.Receipt) []step {
	var steps []step
	for i := range txs {
		if !chosen[i] {
			continue
		}
		receipt := receipts[txs[i].Hash]
		steps = append(steps, r.step(&txs[i], receipt))
		if r.hints.message(MessageOf(&txs[i])); receipt != nil {
			for _, log := range receipt.Logs {
				r.hints.account(log.Address)
			}
		}
	}
	return steps
}

// staleSlots lists the slots of a run that skipped transactions may have written before it. With
// checkEnd, a slot is trusted if the block ends with the value that the run left there, unless the
// run overwrote it unread.
func (r *replay) staleSlots(ctx context.Context, a *attempt, checkEnd bool) ([]key, error) {
	var read, unread []key
	seen := map[key]bool{}
	for _, slot := range a.result.Txs[0].Reads {
		if k := slotKey(slot.Address, slot.Slot); !seen[k] {
			read, seen[k] = append(read, k), true
		}
	}
	for _, change := range a.result.Storage {
		switch k := slotKey(change.Address, change.Slot); {
		case seen[k]:
		case change.Before == common.Hash{} && !r.env.ownPrices: // the gas shows that it was empty
			read = append(read, k)
		default:
			unread = append(unread, k)
		}
	}
	if checkEnd && len(read) > 0 {
		end := newSession(ctx, r.client, nil)
		end.at, end.bulk = r.block.Header, r.bulk
		// After any other failure, the slots that were not read stay in doubt.
		if err := end.fetch(ctx, read); errors.Is(err, errReorganised) || ctx.Err() != nil {
			return nil, err
		}
		read = slices.DeleteFunc(read, func(k key) bool {
			return end.known[k].certainty == certain && end.known[k].word == a.after.StateDB.GetState(k.address, k.slot)
		})
	}
	return append(read, unread...), nil
}

// withDoubts marks what a run that skipped transactions leaves open.
func withDoubts(result *Result, stale []key, vouched bool) *Result {
	const skipped = "The replay agrees with the receipt, but not every earlier transaction of the block was reproduced. "
	isStale := map[key]bool{}
	for _, k := range stale {
		isStale[k] = true
	}
	for i, change := range result.Storage {
		result.Storage[i].Unsure = isStale[slotKey(change.Address, change.Slot)]
	}
	switch {
	case !vouched:
		result.Unknown = []string{skipped + "Amounts that no event shows may be off."}
	case len(stale) > 0:
		result.Unknown = []string{skipped + "The state diff gives only the values that are sure, and what inner calls returned may be off."}
	}
	return result
}
