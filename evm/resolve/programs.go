package resolve

import (
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// program is creation code for the node to run in an eth_call. It uses no recent opcode.
type program []byte

func (p program) op(ops ...vm.OpCode) program {
	for _, op := range ops {
		p = append(p, byte(op))
	}
	return p
}

// push takes numbers below 2^24.
func (p program) push(numbers ...int) program {
	for _, n := range numbers {
		p = append(p.op(vm.PUSH3), byte(n>>16), byte(n>>8), byte(n))
	}
	return p
}

func (p program) address(a common.Address) program { return append(p.op(vm.PUSH20), a[:]...) }

// askClock asks for the block's number and time as contracts see them, which on Arbitrum is not as the header has them.
var askClock = question{Method: ethCall, Input: hexutil.Encode(program{}.
	op(vm.NUMBER).push(0).op(vm.MSTORE, vm.TIMESTAMP).push(32).op(vm.MSTORE).push(64, 0).op(vm.RETURN))}

// codeHasher's output is the code hash of each address, which spares a warm resolution the download
// of code. A zero word comes first, as new code may not start with 0xEF.
func codeHasher(addresses []common.Address) []byte {
	var p program
	for i, address := range addresses {
		p = p.address(address).op(vm.EXTCODEHASH).push(32 * (i + 1)).op(vm.MSTORE)
	}
	return p.push(32*(len(addresses)+1), 0).op(vm.RETURN)
}

// lookAhead's output is the address that q's call returns, and then its code, or whether a call of its
// owner() succeeded and what that gave. So what lies behind a beacon comes with the beacon's answer.
func lookAhead(q question) []byte {
	input := common.FromHex(q.Input)
	p := program{}.push(len(input), len(input)).op(vm.CODESIZE, vm.SUB).push(0).op(vm.CODECOPY).
		push(32, 0, len(input), 0).address(q.To).push(probeGas).op(vm.STATICCALL, vm.POP).push(0).op(vm.MLOAD)
	if q.Method == codeBehind {
		p = p.op(vm.DUP1, vm.EXTCODESIZE, vm.DUP1).push(0, 32).op(vm.DUP5, vm.EXTCODECOPY).push(32)
	} else {
		p = append(p.op(vm.PUSH4), selOwner[:]...).push(32).op(vm.MSTORE).
			push(0, 0, 4, 60).op(vm.DUP5).push(probeGas).op(vm.STATICCALL).push(32).op(vm.MSTORE).
			op(vm.RETURNDATASIZE).push(0, 64).op(vm.RETURNDATACOPY, vm.RETURNDATASIZE).push(64)
	}
	return append(p.op(vm.ADD).push(0).op(vm.RETURN), input...)
}

// takeAhead turns the output of [lookAhead] into the answer to an ordinary question.
func (s *state) takeAhead(guess question, output []byte) {
	behind := wordAddress(output)
	if reserved(behind) {
		return
	}
	q, data, err := codeOf(behind), output[32:], error(nil)
	if guess.Method == ownerBehind {
		if len(output) < 64 {
			return
		}
		if q, data = callOf(behind, selOwner[:]), output[64:]; output[63] == 0 {
			err = &chain.RevertError{}
		}
	}
	if _, known := s.answers[q]; !known {
		s.answers[q] = s.read(q, data, common.Hash{}, err)
	}
}
