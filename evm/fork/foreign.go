package fork

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
)

// foreign returns why the chain would not run the calls as our EVM did, or "".
func (env *environment) foreign(a *attempt) (reason string) {
	if a.ran[vm.BLOCKHASH] && env.header.L1BlockNumber != nil {
		return "it reads block hashes, which this chain makes up its own way"
	}
	for _, tx := range a.result.Txs {
		tx.Root.Walk(func(f *Frame) bool {
			if reason == "" {
				reason = env.foreignFrame(f, a.result.Code[f.To])
			}
			return reason == ""
		})
	}
	return reason
}

func (env *environment) foreignFrame(f *Frame, code []byte) string {
	if env.precompiles[f.To] != nil || f.Type == vm.SELFDESTRUCT.String() {
		return ""
	}
	_, delegates := types.ParseDelegation(code)
	ownRules := env.chain.Family != chain.Ethereum
	// Some chains give their precompiles one byte of code, so that Solidity will call them.
	isStub := len(code) == 1 && (code[0] == byte(vm.INVALID) || code[0] == 0xef)
	isUnknownLow := isLow(f.To) && len(code) == 0 && f.To != (common.Address{}) && f.To != common.HexToAddress("0xdead") &&
		(len(f.Input) > 0 || f.Value == nil || f.Value.Sign() == 0)
	isArbOS := env.chain.Family == chain.Arbitrum && isLow(f.To) && f.To[18] == 0 && f.To[19] >= 0x64
	switch {
	case ownRules && len(code)%64 == 32 && code[0] == byte(vm.STOP):
		return fmt.Sprintf("the code at %s is for EraVM", f.To)
	case ownRules && (isStub || isUnknownLow || isArbOS):
		return fmt.Sprintf("it calls %s, a precompile that only this chain's nodes have", f.To)
	case len(code) > 1 && code[0] == 0xef && !delegates:
		return fmt.Sprintf("the code at %s is not EVM bytecode (Stylus or EOF)", f.To)
	default:
		return ""
	}
}

// foreignInstruction returns a reason if the run met an instruction that our rules lack, unless
// the node says that it lacks it too. The instruction is then merely invalid, and our run right.
func (sim *simulation) foreignInstruction(ctx context.Context, a *attempt) (reason string, err error) {
	opcodes := slices.Sorted(maps.Keys(a.after.undefined))
	requests := make([]chain.Request, len(opcodes))
	for i, op := range opcodes {
		requests[i] = chain.OptionalRequest(nil, "eth_call", chain.CallArgs{From: readerAddress(), Data: []byte{byte(op)}}, chain.AtNumber(sim.at.Number))
	}
	if err := sim.client.Batch(ctx, requests); err != nil {
		return "", err
	}
	for i, request := range requests {
		halt, halted := errors.AsType[*chain.RevertError](request.Err)
		if !halted || !slices.ContainsFunc([]string{"opcode", "instruction", "notactivated"},
			func(word string) bool { return strings.Contains(strings.ToLower(halt.Message), word) }) {
			return fmt.Sprintf("the code at %s uses an instruction that is unknown under the rules we applied", a.after.undefined[opcodes[i]]), nil
		}
	}
	return "", nil
}

// crossCheck compares a local result with the node's estimate, on chains that price gas their own
// way or may have rules that we lack. It costs them one more round trip.
func (sim *simulation) crossCheck(ctx context.Context, result *Result) (*Result, error) {
	family := sim.env.chain.Family
	if (family == chain.Ethereum || family == chain.OP) && !sim.env.rules.IsAmsterdam {
		return result, nil
	}
	first, block := &result.Txs[0], chain.AtNumber(sim.at.Number)
	var estimate chain.Quantity
	requests := []chain.Request{sim.callRequest(&estimate, "eth_estimateGas", first.Message)}
	requests[0].Optional = family != chain.Arbitrum // there, our own count is sure to be too low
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
	if sameCall && ((first.Success && nodeReverts) || (!first.Success && nodeSucceeds && first.Gas == 0)) {
		return sim.askNode(ctx, "our EVM and the node disagree on whether it succeeds", true)
	}
	if family == chain.Arbitrum {
		addL1Gas(result, l1)
	} else if !nodeSucceeds && first.Success {
		result.Unknown = append(result.Unknown, "Gas is counted by Ethereum's rules; the node did not confirm that this chain's are the same.")
	}
	// An estimate is above the gas used by refunds and reserves, but not by this much.
	if nodeGas := estimate.Uint64(); nodeSucceeds && first.Success {
		if nodeGas > 2*first.GasUsed || (first.GasLimit > 0 && nodeGas > first.GasLimit) {
			result.Unknown = append(result.Unknown, fmt.Sprintf(
				"The node estimates %d gas where we count %d, so this chain may charge more than is shown.", nodeGas, first.GasUsed))
		}
		if ours := first.GasLimit; ours > 0 && nodeGas > ours {
			for i := range result.Txs {
				if tx := &result.Txs[i]; tx.Gas == 0 && tx.GasLimit > 0 {
					tx.GasLimit = withMargin(max(tx.GasLimit*nodeGas/ours, tx.GasLimit+nodeGas-ours))
				}
			}
		}
	}
	return result, nil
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
