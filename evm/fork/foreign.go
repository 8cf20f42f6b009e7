package fork

import (
	"bytes"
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
	"github.com/ethereum/go-ethereum/core/vm/program"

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
	const precompile = "it calls %s, a precompile that this chain's nodes run their own way"
	if !strings.Contains(f.Type, "CALL") {
		return ""
	}
	if env.precompiles[f.To] != nil {
		// Chains that follow a fork often leave out its KZG and BLS precompiles.
		if !env.likeEthereum() && f.To[19] >= 0x0a {
			return fmt.Sprintf(precompile, f.To)
		}
		return ""
	}
	_, delegates := types.ParseDelegation(code)
	ownRules := env.chain.Family != chain.Ethereum
	// Some chains give their precompiles one byte of code, so that Solidity will call them.
	isStub := len(code) == 1 && code[0] != byte(vm.STOP)
	isArbOS := env.chain.Family == chain.Arbitrum && isLow(f.To) && f.To[18] == 0 && f.To[19] >= 0x64
	switch {
	case ownRules && len(code)%64 == 32 && code[0] == byte(vm.STOP):
		return fmt.Sprintf("the code at %s is for EraVM", f.To)
	case ownRules && (isStub || isArbOS || (len(code) == 0 && seemsPrecompile(f))):
		return fmt.Sprintf(precompile, f.To)
	case ownRules && delegates && !env.rules.IsPrague:
		return fmt.Sprintf("%s delegates its code, which this chain allows without the rest of Prague", f.To)
	case len(code) > 1 && code[0] == 0xef && !delegates:
		return fmt.Sprintf("the code at %s is not EVM bytecode (Stylus or EOF)", f.To)
	default:
		return ""
	}
}

// seemsPrecompile reports whether the call is more than a payment, to an address that a chain chose.
func seemsPrecompile(f *Frame) bool {
	const zeroBytes = 12 // more than any search for a pretty address finds
	switch {
	case f.To == common.Address{} || f.To == common.HexToAddress("0xdead"):
		return false
	case len(f.Input) > 0:
		return bytes.Count(f.To[:], []byte{0}) >= zeroBytes
	default:
		return isLow(f.To) && (f.Value == nil || f.Value.Sign() == 0)
	}
}

// foreignInstruction returns a reason if the run met an instruction that our rules lack, unless
// the node says that it lacks it too. The instruction is then merely invalid, and our run right.
func (sim *simulation) foreignInstruction(ctx context.Context, a *attempt) (reason string, err error) {
	opcodes := slices.Sorted(maps.Keys(a.after.undefined))
	requests := make([]chain.Request, len(opcodes))
	for i, op := range opcodes {
		requests[i] = sim.runCode(nil, []byte{byte(op)})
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

// foreignContext returns a reason if the run read something of the block that this chain does not take
// from the header, as Scroll makes up block hashes and Polygon's headers name no miner.
func (s *session) foreignContext(ctx context.Context, a *attempt) (reason string, err error) {
	if s.env.likeEthereum() {
		return "", nil
	}
	ours := map[vm.OpCode]common.Hash{
		vm.COINBASE: common.BytesToHash(s.at.Miner[:]), vm.BLOCKHASH: s.at.ParentHash, vm.PREVRANDAO: s.at.MixHash,
	}
	if s.at.Difficulty.Sign() != 0 {
		ours[vm.PREVRANDAO] = common.BigToHash(s.at.Difficulty)
	}
	opcodes := slices.DeleteFunc(slices.Sorted(maps.Keys(ours)), func(op vm.OpCode) bool { return !a.ran[op] })
	outputs, requests := make([]hexutil.Bytes, len(opcodes)), make([]chain.Request, len(opcodes))
	for i, op := range opcodes {
		// The word follows a zero byte, since created code may not begin with 0xef.
		code := program.New().Push(s.at.Number-1).Op(op).Push(1).Op(vm.MSTORE).Return(0, 1+common.HashLength)
		requests[i] = s.runCode(&outputs[i], code.Bytes())
	}
	if err := s.client.Batch(ctx, requests); err != nil {
		return "", err
	}
	for i, op := range opcodes {
		if len(outputs[i]) == 0 || common.BytesToHash(outputs[i]) != ours[op] {
			return fmt.Sprintf("it reads %s, which this chain does not take from the block's header", op), nil
		}
	}
	return "", nil
}

// runCode has the node run creation code in the pinned block.
func (s *session) runCode(output any, code []byte) chain.Request {
	return chain.OptionalRequest(output, "eth_call", chain.CallArgs{From: readerAddress(), Data: code}, chain.AtNumber(s.at.Number))
}
