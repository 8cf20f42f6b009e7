package bytecode

import "math/bits"

// maxVariables bounds the variables and the links that one contract may have.
const maxVariables = 1 << 13

// zeroConstant names the variable for public constants that are zero.
const zeroConstant = 0

// inference settles the types that compile alike, such as uint256 and bytes32, from how words are
// used anywhere in the contract.
type inference struct {
	variables arena[variable]
	slots     arena[slot]
	// named holds the variables that functions share: storage words, mapping keys, and the
	// parameters of events and of calls.
	named   map[uint64]*variable
	links   [][2]*variable
	text    []byte
	choices []choice
}

// variable is a place that holds words of one type.
type variable struct {
	// slot is set for an argument. It may be read only while its function is explored.
	slot *slot
	// uses are its own; linked adds those of every variable that it exchanges words with.
	uses, linked uses
	// word is the type that the code shows, or that linked variables do.
	word, vote word
	// late is the first type that an argument was forced into, by a decoder or not.
	late word
	// decoded is set for an argument that was loaded before the function's body began.
	decoded bool
	// site is the instruction that first loaded an argument, or a number for a storage word.
	site uint32
	// kin leads to the variable that stands for all that are linked, where chosen is their likeliest type.
	kin    *variable
	chosen word
	// holds is the storage word that a mapping's key leads to. held are the uses of that word, or of the
	// content of the byte string whose length this is.
	holds *variable
	held  uses
}

// family returns the variable that stands for all those linked with v.
func (v *variable) family() *variable {
	for v.kin != nil {
		if v.kin.kin != nil {
			v.kin = v.kin.kin
		}
		v = v.kin
	}
	return v
}

func (m *machine) newVariable() *variable {
	v := m.variables.next()
	*v = variable{}
	m.fuel -= 8
	return v
}

// shared returns the variable with this name, or nil when there are too many.
func (m *machine) shared(name uint64) *variable {
	m.fuel -= 4
	v := m.named[name]
	if v == nil && len(m.named) < maxVariables {
		v = m.newVariable()
		m.named[name] = v
	}
	return v
}

func (m *machine) used(v *value, how uses) {
	if v.from != nil {
		if v.from.uses&signedUse != 0 {
			how &^= unsignedUse
		}
		v.from.uses |= how
	}
}

// flow notes that a value goes to a variable, which so has its type.
func (m *machine) flow(v *value, to *variable, how uses) {
	m.used(v, how)
	switch {
	case to == nil || v.from == to:
	case v.from != nil:
		m.link(v.from, to)
	default:
		switch w := m.evident(v); {
		case m.vyper && v.equals(1):
			to.uses |= toByte // True, unless something computes with it
		case w == word{fixedBytes, 32}:
			to.uses |= digest
		case w == word{signed, 32}:
			to.uses |= signedUse
		case w.kind == unsigned:
			to.uses |= numeric
		case m.vyper && w.known():
			to.word = w
		case w.kind == address:
			to.uses |= toAddress
		}
	}
}

func (m *machine) link(a, b *variable) {
	if link := [2]*variable{a, b}; len(m.links) < maxVariables && (len(m.links) == 0 || m.links[len(m.links)-1] != link) {
		m.links = append(m.links, link)
	}
}

// observe notes how the operation v uses the variables among its operands.
func (m *machine) observe(v *value) {
	a, b := v.a, v.b
	var how uses
	switch v.op {
	case opMul, opDiv:
		if how = numeric | multiplied; m.powerOfTwo(b) >= 8 && m.powerOfTwo(b)%8 == 0 {
			how = 0 // a shift, in code from before there were shifts
		} else if v.op == opMul && b.equals(2) {
			how |= doubled
		} else if v.op == opMul && (m.onlyTested() || m.evident(a).kind == boolean || m.evident(b).kind == boolean) {
			how = numeric // assembly multiplies anything, to test two words at once or to select one
		}
	case opAdd:
		if b.has(known) && m.onlyTested() { // the optimiser adds the negation to test for a constant
			m.equate(a, b)
		} else if how = numeric; a.sum == b.sum {
			how |= doubled
		}
	case opMod, opExp:
		how = numeric
	case opSub:
		if a.from != b.from && !m.onlyTested() {
			how = numeric
		} else {
			m.equate(a, b)
		}
	case opLt:
		switch how = numeric | unsignedUse; {
		case m.vyper && (a.has(known) || b.has(known)):
			how = compared
		case m.maskWidth(a) == 160, m.powerOfTwo(b) == 160: // whether it holds an address
			how = toAddress
		case a.from != nil && b.from != nil, a.op == opKeccak, b.op == opKeccak: // hashes are sorted too
			how = ordered | unsignedUse
			m.equate(a, b)
		}
		// Loops count from 0, and the copying of a byte string asks whether it fills a word.
		how |= bounded.when(a.below(1024) && a.sum > 1 && a.sum != 31 && a.sum != 32 || b.below(1024) && b.sum != 32)
	case opSlt, opSdiv, opSmod, opSar:
		if !v.has(ofSize) {
			how = signedUse
		}
	case opEq, opXor:
		m.equate(a, b)
	case opOr:
		how = ored
	case opByte:
		m.used(a, bitwise)
		m.used(b, numeric)
	case opShl, opShr:
		m.used(a, shifted|doubled.when(v.op == opShl && b.equals(1)))
		m.used(b, numeric)
	case opAnd, opSignextend:
		w := m.cleanup(v)
		m.used(a, cutTo(w))
		if a.from != nil && w.known() && (a.from.slot != nil || w.bytes == 32) {
			if v.from = a.from; a.has(raw) {
				m.cleaned(a, w)
			}
			if w == (word{fixedBytes, 32}) {
				a.from.uses |= digest
			}
		}
	}
	m.used(a, how)
	m.used(b, how)
}

// onlyTested reports whether the result of the current instruction goes straight into a branch,
// as when the optimiser subtracts to test for inequality.
func (m *machine) onlyTested() bool {
	next := m.pc + 1
	if next < len(m.code) && pushWidth(m.code[next]) > 0 {
		next += 1 + pushWidth(m.code[next])
		return next < len(m.code) && m.code[next] == opJumpi
	}
	return next < len(m.code) && m.code[next] == opIszero
}

func (m *machine) equate(a, b *value) {
	if a.from == nil {
		a, b = b, a
	}
	if a.from != b.from && (a.op != opAnd || m.cleanup(a).kind != fixedBytes) { // a prefix says nothing of the whole
		m.flow(b, a.from, 0)
		m.used(a, equated.when(!b.has(known))|matched.when(b.has(known) && !b.equals(0)))
	}
}

// evident returns the type that the making of a value shows, if any.
func (m *machine) evident(v *value) word {
	if w := m.cleanup(v); w.known() {
		return w
	}
	switch v.op {
	case opLt, opSlt, opEq, opIszero, opCall, opStaticcall, opDelegatecall:
		return word{boolean, 1}
	case opCaller, opAddress, opOrigin, opCoinbase, opCreate, opCreate2:
		return word{address, 20}
	case opKeccak, opBlockhash, opExtcodehash, opBlobhash:
		return word{fixedBytes, 32}
	case opSdiv, opSmod, opSar:
		return word{signed, 32}
	}
	if v.has(known) {
		return m.literal(v)
	}
	if v.has(signedResult) && (v.op == opAdd || v.op == opSub) {
		return word{signed, 32}
	}
	switch v.op {
	case opAdd, opSub, opMul, opDiv, opMod, opExp, opAddmod, opMulmod, opTimestamp, opNumber, opCallvalue, opBalance,
		opSelfbalance, opChainid, opGas, opGasprice:
		return word{unsigned, 32}
	}
	return word{}
}

// literal guesses the type of a constant from its bits.
func (m *machine) literal(v *value) word {
	n := m.numberOf(v)
	set := 0
	for _, limb := range n {
		set += bits.OnesCount64(limb)
	}
	switch length := n.BitLen(); {
	case length == 0:
		return word{}
	case set == 256:
		return word{unsigned, 32}
	case n[3] == ^uint64(0) && n[2] == ^uint64(0):
		return word{signed, 32}
	case length > 232 && set < 200 && set > 1:
		return word{fixedBytes, 32}
	case length > 144 && length <= 160 && set > 50 && set < 130 && trailingZeros(&n) < 16:
		return word{address, 20}
	}
	return word{unsigned, 32}
}
