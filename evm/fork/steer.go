package fork

import (
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/params"
)

// Once a run has read unknown state it cannot be a result, and its one use is to show what else
// will be needed. So it is steered: where a branch can only end in a revert, as when a made-up
// balance fails a require, it takes the other one.

// lookAhead bounds the instructions examined to judge one branch.
const lookAhead = 400

// steering remembers what the runs of a session have worked out about code: which branches are
// doomed and, as the EVM's [vm.JumpDestCache], where a jump may land.
type steering struct {
	verdicts  map[branch]bool
	jumpDests map[common.Hash]vm.BitVec
}

func newSteering() steering { return steering{map[branch]bool{}, map[common.Hash]vm.BitVec{}} }

func (s steering) Load(code common.Hash) (vm.BitVec, bool) {
	bits, ok := s.jumpDests[code]
	return bits, ok
}

func (s steering) Store(code common.Hash, bits vm.BitVec) { s.jumpDests[code] = bits }

// branch knows its code by where that lies in memory, since a tracer is not told the hash.
type branch struct {
	code *byte
	pc   uint64
}

// steer may rewrite the condition of the JUMPI at pc.
func (s steering) steer(pc uint64, scope tracing.OpContext) {
	stack, code := scope.StackData(), scope.ContractCode()
	if len(stack) < 2 {
		return
	}
	condition := &stack[len(stack)-2]
	taken, other := stack[len(stack)-1].Uint64(), pc+1
	if condition.IsZero() {
		taken, other = other, taken
	}
	if !s.doomed(code, taken) || s.doomed(code, other) {
		return
	}
	if condition.IsZero() {
		condition.SetOne()
	} else {
		condition.Clear()
	}
}

func (s steering) doomed(code []byte, pc uint64) bool {
	b := branch{&code[0], pc}
	verdict, known := s.verdicts[b]
	if !known {
		walk := pathWalk{code: code, budget: lookAhead, table: stackEffects()}
		verdict = walk.reverts(pc, nil)
		s.verdicts[b] = verdict
	}
	return verdict
}

var stackEffects = sync.OnceValue(func() *vm.JumpTable {
	table, _ := vm.LookupInstructionSet(params.Rules{IsCancun: true}) // defined for Cancun
	return &table
})

// pathWalk follows every path from an instruction, knowing only the small constants pushed on
// the way: enough to pass through the internal functions that build an error message.
type pathWalk struct {
	code   []byte
	table  *vm.JumpTable
	budget int
	forks  []uint64
}

const notConstant = -1

// reverts reports whether every path from pc reverts before it touches state or returns.
func (w *pathWalk) reverts(pc uint64, stack []int) bool {
	for ; w.budget > 0 && pc < uint64(len(w.code)); pc++ {
		w.budget--
		op := vm.OpCode(w.code[pc])
		pops, room := w.table[op].Stack()
		for len(stack) < pops {
			stack = slices.Insert(stack, 0, notConstant)
		}
		top := len(stack) - 1
		switch {
		case op == vm.REVERT || op == vm.INVALID:
			return true
		case op == vm.SLOAD || op == vm.SSTORE || op >= vm.LOG0 || !w.table[op].HasCost():
			return false
		case op.IsPush():
			size := uint64(op - vm.PUSH0)
			stack = append(stack, w.constant(pc+1, size))
			pc += size
		case op >= vm.DUP1 && op <= vm.DUP16:
			stack = append(stack, stack[top-int(op-vm.DUP1)])
		case op >= vm.SWAP1 && op <= vm.SWAP16:
			other := top - 1 - int(op-vm.SWAP1)
			stack[top], stack[other] = stack[other], stack[top]
		case op == vm.JUMP:
			return stack[top] != notConstant && w.reverts(uint64(stack[top]), stack[:top])
		case op == vm.JUMPI:
			place := placeOf(pc, stack)
			if slices.Contains(w.forks, place) {
				return true // a loop, whose way out is judged where it was first met
			}
			w.forks = append(w.forks, place)
			if stack[top] == notConstant || !w.reverts(uint64(stack[top]), slices.Clone(stack[:top-1])) {
				return false
			}
			stack = stack[:top-1]
		default:
			stack = stack[:len(stack)-pops]
			for range int(params.StackLimit) + pops - room {
				stack = append(stack, notConstant)
			}
		}
	}
	return false
}

// constant reads a pushed value that is short enough to be a jump target.
func (w *pathWalk) constant(at, size uint64) int {
	if size > 3 || at+size > uint64(len(w.code)) {
		return notConstant
	}
	value := 0
	for _, b := range w.code[at : at+size] {
		value = value<<8 | int(b)
	}
	return value
}

// placeOf tells a loop from a second call of one function, by the return addresses on the stack.
func placeOf(pc uint64, stack []int) uint64 {
	for _, value := range stack {
		if value != notConstant {
			pc = pc*1_000_003 + uint64(value)
		}
	}
	return pc
}
