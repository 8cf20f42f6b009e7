package fork

import (
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/chain"
)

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

// tokenTopics are those of the events that concern only the holders whom they name.
var tokenTopics = sync.OnceValue(func() (topics []common.Hash) {
	for _, event := range []string{
		"Transfer(address,address,uint256)", "Approval(address,address,uint256)", "Deposit(address,uint256)", "Withdrawal(address,uint256)",
	} {
		topics = append(topics, crypto.Keccak256Hash([]byte(event)))
	}
	return topics
})

// chooseRelated goes back through the block, taking each transaction that shares a trait with
// ours or with one already taken, that silently called a contract which they used, or that did
// something unusual, such as a rebase, to a contract that logs in ours.
func chooseRelated(chosen []bool, txs []chain.Transaction, ours *chain.Transaction, logs map[common.Hash][]chain.Log) (taken int) {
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
	isUnusual := func(log chain.Log) bool {
		return (len(log.Topics) == 0 || !slices.Contains(tokenTopics(), log.Topics[0])) &&
			slices.ContainsFunc(logs[ours.Hash], func(own chain.Log) bool { return own.Address == log.Address })
	}
	for i := range slices.Backward(txs) {
		tx := &txs[i]
		isSilentCall := tx.To != nil && len(logs[tx.Hash]) == 0 &&
			(used[*tx.To] || slices.ContainsFunc(addressesIn(tx.Input), func(a common.Address) bool { return used[a] }))
		if isSilentCall || slices.ContainsFunc(logs[tx.Hash], isUnusual) ||
			slices.ContainsFunc(traitsOf(tx, logs[tx.Hash]), func(t trait) bool { return wanted[t] }) {
			chosen[i], taken = true, taken+1
			take(tx)
		}
	}
	return taken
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
