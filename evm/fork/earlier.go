package fork

import (
	"iter"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// selections yields ever larger sets of the block's earlier transactions: those that visibly share
// state with ours, those that name a contract whose storage ours read in the last attempt, and all.
func (r *replay) selections(last **attempt) iter.Seq[[]step] {
	return func(yield func([]step) bool) {
		txs := r.block.Transactions
		txs = txs[:max(0, slices.IndexFunc(txs, func(tx chain.Transaction) bool { return tx.Hash == r.tx.Hash }))]
		logs := map[common.Hash][]chain.Log{r.tx.Hash: r.receipt.Logs}
		for _, receipt := range r.receipts {
			logs[receipt.TxHash] = receipt.Logs
		}
		chosen, count := make([]bool, len(txs)), -1
		for _, widen := range []func(){
			func() { chooseRelated(chosen, txs, r.tx, logs) },
			func() { chooseMentioning(chosen, txs, (*last).result.Txs[0], logs) },
			func() {
				for i := range chosen {
					chosen[i] = true
				}
			},
		} {
			widen()
			var steps []step
			for i := range txs {
				if chosen[i] {
					steps = append(steps, r.step(&txs[i]))
					r.hints.message(MessageOf(&txs[i]))
					for _, log := range logs[txs[i].Hash] {
						r.hints.account(log.Address)
					}
				}
			}
			if len(steps) > count && !yield(steps) {
				return
			}
			count = len(steps)
		}
	}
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
		isSilentCall := tx.To != nil && len(tx.Input) > 0 && len(logs[tx.Hash]) == 0 && used[*tx.To]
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
