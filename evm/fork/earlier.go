package fork

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// runAfterEarlier runs p after ever more of the block's earlier transactions: those that visibly
// share state with ours, then those that name a contract whose storage it reads, then all.
func (r *replay) runAfterEarlier(ctx context.Context, p plan, set ruleSet) (result *Result, reason string, err error) {
	txs := r.block.Transactions
	txs = txs[:max(0, slices.IndexFunc(txs, func(tx chain.Transaction) bool { return tx.Hash == r.tx.Hash }))]
	logs := map[common.Hash][]chain.Log{r.tx.Hash: r.receipt.Logs}
	for _, receipt := range r.receipts {
		logs[receipt.TxHash] = receipt.Logs
	}
	var a *attempt
	chosen := make([]bool, len(txs))
	for width, widen := range []func(){
		func() { chooseRelated(chosen, txs, r.tx, logs) },
		func() { chooseMentioning(chosen, txs, a.result.Txs[0], logs) },
		func() { chosen = slices.Repeat([]bool{true}, len(txs)) },
	} {
		widen()
		if earlier := r.stepsOf(txs, chosen, logs); a == nil || len(earlier) > len(p.earlier) {
			p.earlier = earlier
			if a, err = r.settle(ctx, p); err != nil {
				if _, limited := errors.AsType[limitError](err); limited && result != nil {
					return result, "", nil
				}
				return nil, "", err
			}
		}
		if r.agrees(a) {
			result = noteSkipped(a.result, int(r.receipt.Index)-len(p.earlier))
			// With no logs a receipt says little: a revert on stale state can cost the same gas.
			if len(r.receipt.Logs) > 0 || width > 0 {
				return result, "", nil
			}
		} else if reason := r.env.foreign(a.result); reason != "" {
			return nil, reason, nil
		}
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

// trait is a sign of the state that a transaction touches: an account's ether, a contract as a
// whole, or a holder within a contract.
type trait struct {
	address common.Address
	holder  common.Hash
	ether   bool
}

func traitsOf(tx *chain.Transaction, logs []chain.Log) []trait {
	traits := []trait{{address: tx.From, ether: true}}
	if tx.To != nil && tx.Value.Sign() > 0 && len(tx.Input) == 0 {
		traits = append(traits, trait{address: *tx.To, ether: true})
	}
	for _, log := range logs {
		holders := 0
		for _, topic := range log.Topics[min(1, len(log.Topics)):] {
			if _, ok := addressIn(topic[:]); ok {
				traits, holders = append(traits, trait{address: log.Address, holder: topic}), holders+1
			}
		}
		// Only a plain transfer or approval says all whom it concerns; a mint also moves the supply.
		if holders != 2 || len(log.Data) > common.HashLength {
			traits = append(traits, trait{address: log.Address})
		}
	}
	if tx.To != nil && len(tx.Input) > 0 && len(logs) == 0 {
		traits = append(traits, trait{address: *tx.To})
	}
	return traits
}

// chooseRelated goes back through the block, taking each transaction that shares a trait with
// ours or with one already taken, or that silently called a contract which they used.
func chooseRelated(chosen []bool, txs []chain.Transaction, ours *chain.Transaction, logs map[common.Hash][]chain.Log) {
	wanted, used := map[trait]bool{}, map[common.Address]bool{}
	take := func(tx *chain.Transaction) {
		for _, t := range traitsOf(tx, logs[tx.Hash]) {
			wanted[t] = true
			used[t.address] = used[t.address] || !t.ether
		}
		if tx.To != nil && len(tx.Input) > 0 {
			used[*tx.To] = true
		}
	}
	take(ours)
	for i := range slices.Backward(txs) {
		tx := &txs[i]
		isSilentCall := tx.To != nil && len(logs[tx.Hash]) == 0 && used[*tx.To]
		if isSilentCall || slices.ContainsFunc(traitsOf(tx, logs[tx.Hash]), func(t trait) bool { return wanted[t] }) {
			chosen[i] = true
			take(tx)
		}
	}
}

func chooseMentioning(chosen []bool, txs []chain.Transaction, ours Tx, logs map[common.Hash][]chain.Log) {
	read := map[common.Address]bool{}
	for _, slot := range ours.Reads {
		read[slot.Address] = true
	}
	for i, tx := range txs {
		mentioned := addressesIn(tx.Input)
		if tx.To != nil {
			mentioned = append(mentioned, *tx.To)
		}
		for _, log := range logs[tx.Hash] {
			mentioned = append(mentioned, log.Address)
		}
		chosen[i] = chosen[i] || slices.ContainsFunc(mentioned, func(a common.Address) bool { return read[a] })
	}
}
