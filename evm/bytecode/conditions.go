package bytecode

// facts are what a path has learnt from the branches behind it.
type facts uint16

const (
	emptyCalldata facts = 1 << iota
	sizeCompared        // with that of a selector
	refusesEther
	ruledOut // the path went against a known condition
	callerIsStored
	callerIsFixed
	callerIsSelf
	callerIsListed // a mapping holds a flag for the caller
	callerIsNamed  // by another contract's answer

	callerChecked = callerIsStored | callerIsFixed | callerIsSelf | callerIsListed | callerIsNamed
)

// check notes that v must be as true as holds says, or else the call meets the given fate.
func (m *machine) check(v *value, holds bool, otherwise place) {
	m.assume(v, holds)
	m.require(v, holds, otherwise, 3)
}

func (m *machine) require(v *value, holds bool, otherwise place, depth int) {
	switch {
	case v.op == opOr && !holds, v.op == opAnd && holds && !v.b.has(known):
		for _, part := range [2]*value{v.a, v.b} {
			if root, same := part.condition(); depth > 0 {
				m.require(root, same == holds, otherwise, depth-1)
			}
		}
	case v.op == opCallvalue && !holds:
		// solc checks before anything else; a later check is the author's, in a payable function.
		if m.dispatching() || m.fn.forks == 0 && (m.vyper || m.fn.untouched() && otherwise&silent != 0 && !m.pastPrologue()) {
			m.facts |= refusesEther
			m.fn.refusesEther = m.fn.refusesEther || !m.dispatching()
		}
	case v.has(ofSize) && (v.op == opLt || v.op == opSlt):
		m.sizeChecked(v, holds)
	default:
		m.validated(v, holds, otherwise)
	}
}

// pastPrologue reports whether solc's code has begun to decode arguments.
func (m *machine) pastPrologue() bool {
	return m.compiler == "solc" && (m.fn.root.end > 0 || m.fn.slots > 0)
}

// assume notes that v is as true as holds says on the current path.
func (m *machine) assume(v *value, holds bool) {
	if v.has(known) {
		return
	}
	m.decided, m.outcome = v.sum, holds
	switch {
	case v.op == opLt && v.a.op == opCalldatasize:
		m.facts |= sizeCompared
	case v.op == opCalldatasize && !holds && m.dispatching():
		// Old solc opens by sending empty calldata to the fallback.
		if m.facts&sizeCompared != 0 || m.low[2] == nil || !m.low[2].equals(0x60) {
			m.facts |= emptyCalldata
		}
	case v.op == opEq && holds, (v.op == opXor || v.op == opSub) && !holds:
		m.facts |= m.callerIs(v.a, v.b) | m.callerIs(v.b, v.a)
	case holds && (v.op == opAnd || v.op == opSload):
		if word := m.field(v); word.op == opSload && word.a.op == opKeccak && word.a.b != nil &&
			m.field(word.a.b).op == opCaller && (m.vyper || v.op == opAnd && v.b.equals(0xff)) && !m.mayBeOwnWrite(word) {
			m.facts |= callerIsListed
		}
	}
}

// callerIs says what it means that a equals b, if a is the caller.
func (m *machine) callerIs(a, b *value) facts {
	if m.field(a).op != opCaller {
		return 0
	}
	switch b = m.field(b); {
	case b.op == opSload && !m.mayBeOwnWrite(b):
		return callerIsStored
	case b.op == opAddress:
		return callerIsSelf
	case b.op == opReturndatacopy:
		return callerIsNamed
	case b.has(known) && !b.equals(0), b.op == opCodecopy:
		return callerIsFixed
	}
	return 0
}

// field strips the masks and shifts that cut a value out of a word.
func (m *machine) field(v *value) *value {
	for range 12 {
		switch {
		case v.has(known):
			return v
		case v.op == opIszero && v.a.op == opIszero:
			v = v.a.a
		case (v.op == opAnd || v.op == opShr || v.op == opShl || v.op == opSignextend) && v.b.has(known),
			(v.op == opDiv || v.op == opMul) && m.powerOfTwo(v.b)%8 == 0:
			v = v.a
		default:
			return v
		}
	}
	return v
}
