package bytecode

import "github.com/holiman/uint256"

const maxStack = 1024

// machine runs code on unknown input. It explores the dispatcher once, and then each function
// once, gathering the evidence for all questions on the way.
type machine struct {
	program
	shapes [256]shape

	path
	stack [maxStack + 1]*value
	// epoch counts jumps, and so dates values.
	epoch uint32
	// fuel is the work left for the routine being explored; spent, the work done on the contract.
	fuel, spent int

	values   arena[value]
	writes   arena[write]
	wides    arena[uint256.Int]
	sumTerms []term
	sumFuel  int

	explorer
	inference
	findings
	// fn is the function being explored, or the fallback while the dispatcher is.
	fn *routine
}

// path is the state of one line of execution, but for the content of its stack.
type path struct {
	pc, height int
	memory     *write
	// low holds the first three words of memory, which compilers use all the time.
	low [3]*value
	// salt tells apart paths with the same stack, such as the buckets of a jump table.
	salt uint64
	// decided is the sum of the last unknown condition, and outcome is how it came out.
	decided uint64
	outcome bool
	facts   facts
	// written is the set of storage words that were written.
	written uint64
	// checks counts the checks passed since the last fork.
	checks int
	// checked is the last branch if it was a check, and checkedAt is its epoch.
	checked   int
	checkedAt uint32
	// turning is the last branch that was no check, and turnedAt is what checks was there.
	turning, turnedAt int
	// returned is the epoch of the last return from an internal routine. encoding is what that
	// was when the free memory pointer was last read: an ABI encoder starts there.
	returned, encoding uint32
	// loaded is the address of the last word read from memory since a word was written.
	loaded uint64
	// member is what was checked to be under a small constant since then, as an encoder checks an enum.
	member *value
	// loop is set from the start of an early turn of a counted loop to the next write.
	loop loopTurn
}

// loopTurn is a turn, from 1, of a loop with a constant number of turns.
type loopTurn struct{ turn, of uint16 }

// run follows the current path to its end, and queues the branches that it passes.
func (m *machine) run() {
	code, stack := m.code, &m.stack
	pc, top := m.pc, m.height
	for ; pc < len(code); pc++ {
		op := code[pc]
		shape := m.shapes[op]
		if m.fuel--; m.fuel < 0 || top < int(shape.pops) || top >= maxStack {
			return
		}
		switch op {
		case opJumpdest:
		case opPop:
			top--
		case opDup1, 0x81, 0x82, 0x83, 0x84, 0x85, 0x86, 0x87, 0x88, 0x89, 0x8a, 0x8b, 0x8c, 0x8d, 0x8e, opDup16:
			stack[top] = stack[top-int(shape.pops)]
			top++
		case opSwap1, 0x91, 0x92, 0x93, 0x94, 0x95, 0x96, 0x97, 0x98, 0x99, 0x9a, 0x9b, 0x9c, 0x9d, 0x9e, opSwap16:
			other := top - int(shape.pops)
			stack[top-1], stack[other] = stack[other], stack[top-1]
		case opPush0, opPush1, opPush2, 0x62, opPush4, 0x64, 0x65, 0x66, opPush8:
			next := min(pc+1+int(op-opPush0), len(code))
			n, is := bigEndian(code[pc+1:next]), known|small
			if m.isDestination(n) {
				if next < len(code) && code[next] == opJump {
					m.epoch++
					pc = int(n)
					continue
				}
				is |= label
			}
			stack[top] = m.newValue(op, n, is)
			top++
			pc = next - 1
		case opAdd, opMul, opSub, opDiv, opSdiv, opMod, opSmod, opExp, opSignextend,
			opLt, opGt, opSlt, opSgt, opEq, opAnd, opOr, opXor, opByte, opShl, opShr, opSar:
			top--
			m.pc = pc
			v := m.binary(op, stack[top], stack[top-1])
			stack[top-1] = v
			if v.has(ofSelector) && m.dispatching() {
				if m.height = top; m.enumerate(v) {
					return
				}
			}
		case opIszero, opNot:
			stack[top-1] = m.unary(op, stack[top-1])
		case opMload:
			stack[top-1] = m.mload(stack[top-1])
		case opMstore:
			top -= 2
			m.mstore(stack[top+1], stack[top])
		case opJump:
			var ok bool
			if pc, top, ok = m.jump(stack[top-1], top-1); !ok {
				return
			}
		case opJumpi:
			top -= 2
			if m.pc, m.height = pc, top; !m.branch(stack[top+1], stack[top]) {
				return
			}
			pc = m.pc - 1
		default:
			m.pc, m.height = pc, top
			if !shape.valid || !m.step(op, shape) {
				return
			}
			top += int(shape.pushes) - int(shape.pops)
			pc += pushWidth(op)
		}
	}
	m.succeed()
}

// jump returns the place that a JUMP leads to, and the height of the stack there.
func (m *machine) jump(target *value, height int) (pc, left int, ok bool) {
	m.epoch++
	m.returned = m.epoch
	if target.has(small) {
		target.is |= jumpedTo
		if m.vyper && target.has(label) && target.turns == savedLabel {
			m.salt -= mix(target.sum, 0)
		}
		return int(target.sum), height, m.isDestination(target.sum)
	}
	// A function pointer from storage: go on as if its routine returned one word.
	m.fn.lost = true
	for i := height - 1; i >= max(0, height-8) && !m.vyper; i-- {
		if back := m.stack[i]; back.has(label) && back.op == opPush2 {
			m.stack[i] = m.unknown(opJump)
			m.facts |= ruledOut
			return int(back.sum), i + 1, true
		}
	}
	return 0, 0, false
}

// operand returns the i-th operand of the instruction at m.pc.
func (m *machine) operand(i int) *value { return m.stack[m.height-1-i] }

// step runs one of the rarer instructions, and reports whether the path goes on.
func (m *machine) step(op byte, shape shape) bool {
	m.fn.effects |= shape.effect
	var result *value
	switch op {
	case opStop, opSelfdestruct:
		m.succeed()
		return false
	case opReturn:
		m.returns(m.operand(0), m.operand(1))
		m.succeed()
		return false
	case opRevert:
		m.reverts(m.operand(0), m.operand(1))
		return false
	case opCalldataload:
		result = m.calldataload(m.operand(0), 0, false)
	case opCalldatasize:
		result = m.newValue(op, fingerprint(op, 0, 0), ofSize)
	case opCalldatacopy, opCodecopy, opReturndatacopy, opMcopy:
		m.copy(op, m.operand(0), m.operand(1), m.operand(2))
	case opExtcodecopy:
		m.copy(op, m.operand(1), m.operand(2), m.operand(3))
	case opKeccak:
		result = m.keccak(m.operand(0), m.operand(1))
	case opSload, opTload:
		result = m.sload(op, m.operand(0))
	case opSstore, opTstore:
		m.sstore(op, m.operand(0), m.operand(1))
	case opCall, opCallcode, opDelegatecall, opStaticcall:
		result = m.call(op)
	case opLog0 + 1, opLog0 + 2, opLog0 + 3, opLog4:
		m.log(int(op - opLog0))
	case opCalltokenid:
		m.tron = true
	case opPC:
		result = m.newValue(op, uint64(m.pc), known|small)
	case opCodesize:
		result = m.newValue(op, uint64(len(m.code)), known|small)
	case opReturndatasize:
		if result = m.newValue(op, fingerprint(op, uint64(m.fn.calls), 0), 0); m.fn.calls == 0 {
			result = m.number(0) // a cheap zero in hand-written code
		}
	case opAddmod, opMulmod:
		m.used(m.operand(0), numeric)
		m.used(m.operand(1), numeric)
	case opBlockhash:
		m.used(m.operand(0), numeric)
	case opCreate, opCreate2:
		m.usedTerms(m.operand(2), payload)
		if op == opCreate2 {
			m.used(m.operand(3), digest)
		}
	default:
		if pushWidth(op) > 0 {
			result = m.constant(op, m.immediate(m.pc))
			if op == opPush32 && m.code[min(m.pc+1, len(m.code)-1)] == 0 {
				m.fn.effects |= readsImmutable // a compiler would push a literal without leading zeros
				if result.equals(0) {
					result = m.unknown(opCodecopy) // an artifact's immutables are not filled in yet
				}
			}
		}
	}
	if shape.pushes > 0 {
		if result == nil {
			result = m.unknown(op)
		}
		m.stack[m.height-int(shape.pops)] = result
	}
	return true
}
