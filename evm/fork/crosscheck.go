package fork

import (
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/params"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
)

// crossCheck compares a local result with the node's estimate, on chains that price gas their own
// way or may have rules that we lack. It costs them one more round trip.
func (sim *simulation) crossCheck(ctx context.Context, result *Result, prepaid bool) (*Result, error) {
	family := sim.env.chain.Family
	if sim.env.likeEthereum() && !sim.env.ownPrices && !sim.env.rules.IsAmsterdam {
		return result, nil
	}
	first, block := &result.Txs[0], chain.AtNumber(sim.at.Number)
	var estimate chain.Quantity
	requests := []chain.Request{sim.callRequest(&estimate, "eth_estimateGas", first.Message)}
	requests[0].Optional = family != chain.Arbitrum // there, a limit from our own count is sure to be too low
	l1 := make([]hexutil.Bytes, len(result.Txs))
	if family == chain.Arbitrum {
		for i, tx := range result.Txs {
			requests = append(requests, chain.OptionalRequest(&l1[i], "eth_call", arbitrumL1Call(tx.Message), block))
		}
	}
	if err := sim.client.Batch(ctx, requests); err != nil {
		return nil, err
	}

	_, nodeReverts := errors.AsType[*chain.RevertError](requests[0].Err)
	nodeSucceeds := requests[0].Err == nil
	// The node's verdict counts only if it judged the same call: it may drop overrides in silence.
	sameCall := !sim.options.movesTime() && (len(sim.options.Overrides) == 0 || sim.bulk == bulkWorks)
	// An estimate charges nothing in advance, and may go above the gas that was given.
	explained := prepaid || (first.Gas != 0 && ranOutOfGas(first.Root))
	if sameCall && ((first.Success && nodeReverts) || (!first.Success && nodeSucceeds && !explained)) {
		return sim.askNode(ctx, "our EVM and the node disagree on whether it succeeds", true)
	}
	if family == chain.Arbitrum {
		addL1Gas(result, l1)
	}
	switch nodeGas := estimate.Uint64(); {
	case !first.Success:
	case sim.env.ownPrices:
		sim.reprice(result, nodeGas, nodeSucceeds && sameCall)
	case nodeSucceeds:
		sim.raiseLimits(result, nodeGas)
	case family != chain.Arbitrum:
		result.Unknown = append(result.Unknown, "Gas is counted by Ethereum's rules; the node did not confirm that this chain's are the same.")
	}
	return result, nil
}

// reprice takes the first call's gas from the node, which can estimate no other.
func (sim *simulation) reprice(result *Result, nodeGas uint64, estimated bool) {
	const ownWay = "This chain prices gas its own way. "
	others := result.Txs
	if first := &result.Txs[0]; estimated {
		if others = others[1:]; nodeGas > first.GasUsed {
			if first.GasUsed, first.Root.GasUsed = nodeGas, nodeGas; first.Gas == 0 && first.GasLimit > 0 {
				first.GasLimit = max(nodeGas, min(sim.env.withMargin(nodeGas), sim.env.gasCap()))
			}
			result.Unknown = append(result.Unknown, ownWay+"The gas is the node's estimate, which counts no refund; that of inner calls is Ethereum's.")
		}
	}
	for i := range others {
		if tx := &others[i]; tx.Gas == 0 && tx.GasLimit > params.TxGas {
			tx.GasLimit = min(2*tx.GasLimit, sim.env.gasCap())
		}
	}
	if len(others) > 0 {
		result.Unknown = append(result.Unknown, ownWay+"A call that the node did not estimate may cost more than is shown; its gas limit is doubled, and was not tested.")
	}
}

// raiseLimits heeds an estimate that is higher than refunds and reserves explain.
func (sim *simulation) raiseLimits(result *Result, nodeGas uint64) {
	used, limit := result.Txs[0].GasUsed, result.Txs[0].GasLimit
	tooLow := limit > 0 && nodeGas > limit
	// go-ethereum ends its search for an estimate when it is within 1.5%.
	if nodeGas > 2*used || (tooLow && nodeGas > limit+limit/50) {
		result.Unknown = append(result.Unknown, fmt.Sprintf(
			"The node estimates %d gas where we count %d, so this chain may charge more than is shown.", nodeGas, used))
	}
	for i := range result.Txs {
		if tx := &result.Txs[i]; tooLow && tx.Gas == 0 && tx.GasLimit > 0 {
			tx.GasLimit = sim.env.withMargin(max(tx.GasLimit*nodeGas/limit, tx.GasLimit+nodeGas-limit))
		}
	}
}

// arbitrumL1Call asks NodeInterface for the gas that pays for a transaction's data.
func arbitrumL1Call(m Message) chain.CallArgs {
	to := common.Address{}
	if m.To != nil {
		to = *m.To
	}
	data, _ := abi.MustParse("gasEstimateL1Component(address,bool,bytes)").Pack(to, m.To == nil, m.Data) // the types are right
	return chain.CallArgs{To: new(common.HexToAddress("0xc8")), Data: data}
}

func addL1Gas(result *Result, answers []hexutil.Bytes) {
	note := "Gas includes the node's estimate of what Arbitrum charges for L1 data, which varies with L1 prices."
	for i, answer := range answers {
		if len(answer) < common.HashLength {
			note = "Gas leaves out what Arbitrum charges for L1 data, which the node would not estimate."
			continue
		}
		tx, gas := &result.Txs[i], numberOf(common.Hash(answer)).Uint64()
		if tx.GasUsed += gas; tx.GasLimit > 0 && tx.Gas == 0 {
			tx.GasLimit += gas + gas/2
		}
	}
	result.Unknown = append(result.Unknown, note)
}
