package fork

import (
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// Sketch runs one message with no node: under the newest rules in a block of that number and time,
// on the code and storage that the callbacks give, with every balance zero. It fills in [Tx.Reads].
func Sketch(chainID, number, timestamp uint64, m Message, code func(common.Address) []byte, slot func(common.Address, common.Hash) common.Hash) Tx {
	header := chain.Header{Number: number, Time: timestamp, GasLimit: MaxGas, Difficulty: new(big.Int)}
	c := chain.Chain{ID: chainID}
	known := facts{}
	source := func(k key) fact {
		f, ok := known[k]
		if !ok {
			switch onlySends := k.address == m.From && (m.To == nil || *m.To != m.From); {
			case k.kind == kindSlot:
				f.word = slot(k.address, k.slot)
			case k.kind == kindCode && (onlySends || k.address == header.Miner):
				f = codeFact(nil, certain)
			case k.kind == kindCode:
				f = codeFact(code(k.address), certain)
			}
			f.certainty = certain
			known[k] = f
		}
		return f
	}
	p := plan{steps: []step{{Message: m}}, recordReads: true}
	return p.attempt(context.Background(), newEnvironment(c, header, assumedRules(c, osaka)), source, newSteering()).result.Txs[0]
}
