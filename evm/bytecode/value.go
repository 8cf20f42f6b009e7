package bytecode

import (
	"math/bits"

	"github.com/holiman/uint256"
)

// value is a stack word: the operation that made it, and its number where that is known.
type value struct {
	// sum is the number itself when it is small. Otherwise it is a fingerprint that follows
	// addition and scaling: each unknown adds a random multiple of 2^offsetBits. So two addresses
	// are equal when their sums are, and the low bits of a sum hold its constant part.
	sum uint64
	// a and b are the operands. Where one of them is a constant and order allows, it is b.
	a, b *value
	// from is the argument or storage word that this value is a copy of, if any.
	from *variable
	// wide indexes machine.wides, for a known value that is not small.
	wide uint32
	// epoch counts the jumps made before this value was.
	epoch uint32
	is    traits
	op    byte
	// turns is the last loop counter that was compared with this value.
	turns uint8
}

type traits uint16

const (
	known traits = 1 << iota
	small        // known, and fits sum
	label        // a pushed jump destination
	raw          // a word of calldata as it was loaded

	// Traits that pass from operands to results.
	ofSelector
	ofSize // derived from CALLDATASIZE

	// Traits of a length, gathered since it was last written to memory.
	rounded // rounded to whole words, so it counts bytes
	scaled  // multiplied by a number of words, so it counts elements
	counted // the bound of a loop

	jumpedTo // a label that some path has jumped to

	signedResult // a signed comparison checked it for overflow

	inherited   = ofSelector | ofSize
	lengthMarks = rounded | scaled | counted
)

const (
	offsetBits = 24
	maxOffset  = 1 << (offsetBits - 1)
	// maxScale keeps a scaled fingerprint from losing its random bits.
	maxScale = 1 << 16
)

func (v *value) has(t traits) bool { return v.is&t != 0 }

func (v *value) equals(n uint64) bool { return v.is&small != 0 && v.sum == n }

// below reports whether v is a known number under n.
func (v *value) below(n uint64) bool { return v.is&small != 0 && v.sum < n }

// offset is the constant part of a sum.
func offset(sum uint64) int { return int(int64(sum<<(64-offsetBits)) >> (64 - offsetBits)) }

// distance returns to - from when the two sums differ by a constant.
func distance(from, to uint64) (int, bool) {
	d := int64(to - from)
	return int(d), -maxOffset < d && d < maxOffset
}

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return hi ^ lo
}

// fingerprint is the sum of an unknown with the given identity.
func fingerprint(op byte, a, b uint64) uint64 {
	return (mix(mix(a, uint64(op)), b) | 1) << offsetBits
}

func (m *machine) newValue(op byte, sum uint64, is traits) *value {
	v := m.values.next()
	*v = value{op: op, sum: sum, is: is, epoch: m.epoch}
	return v
}

func (m *machine) number(n uint64) *value { return m.newValue(opPush1, n, known|small) }

// unknown returns a value that equals no other.
func (m *machine) unknown(op byte) *value {
	return m.newValue(op, fingerprint(op, uint64(m.values.used), 1), 0)
}

// constant returns the value of up to 32 big-endian bytes.
func (m *machine) constant(op byte, data []byte) *value {
	var n uint256.Int
	v := m.newValue(op, 0, 0)
	m.setNumber(v, n.SetBytes(data))
	return v
}

func (m *machine) setNumber(v *value, n *uint256.Int) {
	v.is |= known
	v.sum = n[0]
	if n.IsUint64() {
		v.is |= small
		return
	}
	m.fuel -= 2
	v.wide = uint32(m.wides.used)
	*m.wides.next() = *n
	if negative := n[1]&n[2]&n[3] == ^uint64(0); !negative {
		v.sum = fingerprint(opPush32, mix(n[0], n[1]), mix(n[2], n[3]))
	}
}

// numberOf returns the number of a known value.
func (m *machine) numberOf(v *value) uint256.Int {
	if v.has(small) {
		return uint256.Int{v.sum}
	}
	return *m.wides.at(uint(v.wide))
}

// ones describes a known value made of one run of set bits: where it starts, and its length.
// The length is 0 for any other value.
func (m *machine) ones(v *value) (start, length int) {
	if !v.has(known) {
		return 0, 0
	}
	n := m.numberOf(v)
	for _, limb := range n {
		length += bits.OnesCount64(limb)
	}
	if start = trailingZeros(&n); start+length != n.BitLen() {
		return 0, 0
	}
	return start, length
}

// powerOfTwo returns the exponent of a known power of two, or -1.
func (m *machine) powerOfTwo(v *value) int {
	if start, length := m.ones(v); length == 1 {
		return start
	}
	return -1
}

func trailingZeros(n *uint256.Int) int {
	for i, limb := range n {
		if limb != 0 {
			return 64*i + bits.TrailingZeros64(limb)
		}
	}
	return 256
}

// scale returns the constant by which v multiplies its operand a, or 0.
func (v *value) scale() int {
	switch {
	case v.op == opMul && v.b.below(maxScale):
		return int(v.b.sum)
	case v.op == opShl && v.b.below(16):
		return 1 << v.b.sum
	}
	return 0
}

// withoutOffset strips the constants that were added to or taken from v.
func (v *value) withoutOffset() *value {
	for range 4 {
		if v.op != opAdd && v.op != opSub || !v.b.has(known) {
			break
		}
		v = v.a
	}
	return v
}

// condition strips negations. The original is true when the result is as true as holds says.
func (v *value) condition() (root *value, holds bool) {
	holds = true
	for i := 0; v.op == opIszero && i < 16; i++ {
		v, holds = v.a, !holds
	}
	return v, holds
}

// term is one part of a sum.
type term struct {
	*value
	times int
}

// terms splits v into the unknowns that it adds up. The result lasts until the next call.
func (m *machine) terms(v, minus *value) []term {
	m.sumTerms, m.sumFuel = m.sumTerms[:0], 48
	m.addTerms(v, 1)
	if minus != nil {
		m.addTerms(minus, -1)
	}
	m.fuel -= (48 - m.sumFuel) / 2
	kept := m.sumTerms[:0]
	for _, t := range m.sumTerms {
		if t.times != 0 {
			kept = append(kept, t)
		}
	}
	return kept
}

func (m *machine) addTerms(v *value, times int) {
	if v.has(known) || m.sumFuel == 0 {
		return
	}
	m.sumFuel--
	switch scale := v.scale(); {
	case v.op == opAdd:
		m.addTerms(v.a, times)
		m.addTerms(v.b, times)
	case v.op == opSub:
		m.addTerms(v.a, times)
		m.addTerms(v.b, -times)
	case v.op == opNot:
		m.addTerms(v.a, -times)
	case scale != 0 && -maxScale < times && times < maxScale:
		m.addTerms(v.a, times*scale)
	default:
		for i := range m.sumTerms {
			if m.sumTerms[i].sum == v.sum {
				m.sumTerms[i].times += times
				return
			}
		}
		m.sumTerms = append(m.sumTerms, term{v, times})
	}
}
