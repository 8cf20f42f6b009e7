package bytecode

import "github.com/holiman/uint256"

// binary applies a two-operand opcode; a was on top of the stack. A result keeps its operands
// even when its number is known, because a mask on a constant still shows a type.
func (m *machine) binary(op byte, a, b *value) *value {
	switch op {
	case opGt, opSgt:
		op, a, b = op-1, b, a
	case opShl, opShr, opSar, opByte, opSignextend:
		a, b = b, a
	case opAdd, opMul, opOr, opXor, opEq:
		if a.has(known) && (!b.has(known) || op == opMul && a.equals(32)) {
			a, b = b, a
		}
	case opAnd:
		if a.has(known) && (!b.has(known) || m.maskWidth(a) > m.maskWidth(b)) {
			a, b = b, a
		}
	}
	if b.has(small) && (b.sum == 1 && (op == opMul || op == opDiv) || b.sum == 0 && (op == opShl || op == opShr)) {
		return a // unoptimised code shifts by nothing to reach the first field of a storage word
	}

	v := m.values.next()
	*v = value{op: op, a: a, b: b, is: (a.is | b.is) & inherited, epoch: m.epoch}
	if a.is&b.is&known != 0 {
		m.fold(v)
	} else {
		m.combine(v)
	}
	if op == opSlt && !m.vyper { // Vyper also compares so to convert a number
		a.is |= signedResult
		b.is |= signedResult
	}
	if op != opAdd && op != opSub {
		m.markLength(v)
	}
	if a.from != nil || b.from != nil {
		m.observe(v)
	}
	return v
}

// maskWidth ranks the operands of an AND of two constants, to tell the mask from the masked.
func (m *machine) maskWidth(v *value) int {
	start, length := m.ones(v)
	if start != 0 && start+length != 256 || length < 5 {
		return 0
	}
	return length
}

func (m *machine) unary(op byte, a *value) *value {
	v := m.newValue(op, fingerprint(op, a.sum, 0), a.is&inherited)
	v.a = a
	switch {
	case op == opIszero && a.has(known):
		v.is, v.sum = v.is|known|small, truth(a.equals(0))
	case op == opNot && a.has(known):
		n := m.numberOf(a)
		m.setNumber(v, n.Not(&n))
	case op == opNot:
		v.sum = ^a.sum
	}
	if op == opIszero {
		m.used(a, tested)
	}
	if op == opIszero && a.op == opIszero && a.a.has(raw) {
		v.from = a.a.from
		m.cleaned(a.a, word{boolean, 1})
	}
	return v
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// combine gives a fingerprint to a result with an unknown operand.
func (m *machine) combine(v *value) {
	a, b := v.a, v.b
	switch scale := v.scale(); {
	case v.op == opAdd:
		v.sum = a.sum + b.sum
	case v.op == opSub:
		v.sum = a.sum - b.sum
	case scale != 0:
		v.sum = a.sum * uint64(scale)
	case b.equals(0) && (v.op == opMul || v.op == opAnd):
		v.sum = 0
	case a.op == opFirstWord && (v.op == opShr && b.equals(224) || v.op == opDiv && m.powerOfTwo(b) == 224),
		a.op == opSelector && v.op == opAnd && b.equals(0xffffffff):
		*v = *m.selector()
		return
	default:
		v.sum = fingerprint(v.op, a.sum, b.sum)
		return
	}
	if v.sum < maxOffset { // the unknowns cancelled
		v.is = known | small
	}
}

// fold computes a result from two known operands.
func (m *machine) fold(v *value) {
	if v.a.below(1<<32) && v.b.below(1<<32) {
		if n, ok := foldSmall(v.op, v.a.sum, v.b.sum); ok {
			v.is, v.sum = v.is|known|small, n
			return
		}
	}
	x, y := m.numberOf(v.a), m.numberOf(v.b)
	shift := uint(256)
	if v.b.below(256) {
		shift = uint(v.b.sum)
	}
	var n uint256.Int
	switch v.op {
	case opAdd:
		n.Add(&x, &y)
	case opMul:
		n.Mul(&x, &y)
	case opSub:
		n.Sub(&x, &y)
	case opDiv:
		n.Div(&x, &y)
	case opSdiv:
		n.SDiv(&x, &y)
	case opMod:
		n.Mod(&x, &y)
	case opSmod:
		n.SMod(&x, &y)
	case opExp:
		if base := m.powerOfTwo(v.a); base >= 0 {
			n.Lsh(n.SetOne(), uint(base)*shift)
		} else {
			m.fuel -= 2 * y.BitLen()
			n.Exp(&x, &y)
		}
	case opSignextend:
		n.ExtendSign(&x, &y)
	case opLt:
		n[0] = truth(x.Lt(&y))
	case opSlt:
		n[0] = truth(x.Slt(&y))
	case opEq:
		n[0] = truth(x.Eq(&y))
	case opAnd:
		n.And(&x, &y)
	case opOr:
		n.Or(&x, &y)
	case opXor:
		n.Xor(&x, &y)
	case opByte:
		n = *x.Byte(&y)
	case opShl:
		n.Lsh(&x, shift)
	case opShr:
		n.Rsh(&x, shift)
	case opSar:
		n.SRsh(&x, shift)
	}
	m.fuel -= 2
	m.setNumber(v, &n)
}

// foldSmall is the quick path of fold, for operands under 2^32.
func foldSmall(op byte, x, y uint64) (uint64, bool) {
	switch op {
	case opAdd:
		return x + y, true
	case opMul:
		return x * y, true
	case opSub:
		return x - y, x >= y
	case opLt, opSlt:
		return truth(x < y), true
	case opEq:
		return truth(x == y), true
	case opAnd:
		return x & y, true
	case opShl:
		return x << y, y < 32
	}
	return 0, false
}

// markLength notes on an operand of v what v shows, should that operand be a length.
func (m *machine) markLength(v *value) {
	a, b := v.a, v.b
	switch v.op {
	case opAnd:
		if b.has(known) && (b.sum == 31 || b.sum == ^uint64(31)) {
			m.markRounded(a, 3)
		}
	case opDiv, opMod:
		if b.equals(32) {
			m.markRounded(a, 3)
		}
	case opMul, opShl:
		if scale := v.scale(); scale != 0 && scale%32 == 0 {
			m.mark(a, scaled)
		}
	case opLt:
		if a.equals(31) || a.equals(32) && b.has(counted) { // too long for one word, or a loop by words
			m.mark(b, rounded)
		} else if a.below(31) {
			m.mark(b, counted)
			b.turns = uint8(a.sum)
		}
	case opXor, opEq: // Vyper counts up until the counter equals the bound
		if m.vyper {
			m.walked(a, b)
			m.walked(b, a)
		}
		if m.vyper && b.below(256) {
			m.mark(a, counted)
			a.turns = uint8(b.sum)
		}
	}
}

func (m *machine) mark(v *value, t traits) {
	v.is |= t
	if v.has(raw) {
		v.from.slot.marks |= t
	}
}

// markRounded marks v, and the lengths that it adds a constant to.
func (m *machine) markRounded(v *value, depth int) {
	m.mark(v, rounded)
	if depth > 0 && (v.op == opAdd || v.op == opSub) && v.b.has(known) {
		m.markRounded(v.a, depth-1)
		if v.a.equals(31) { // a constant length may be either operand
			m.markRounded(v.b, depth-1)
		}
	}
}
