package bytecode

import "slices"

// sizeChecked learns how much data a decoder expects, from a check of CALLDATASIZE: the comparison
// v must be as true as holds says.
func (m *machine) sizeChecked(v *value, holds bool) {
	have, need := v.a, v.b
	if holds {
		have, need = need, have
	}
	if m.dispatching() || !have.has(ofSize) {
		return
	}
	root, end := m.fn.root, offset(need.sum-have.sum)+int(truth(holds))
	terms := m.terms(need, have)
	var deepest *term
	for i, t := range terms {
		switch {
		case t.op == opCalldatasize && t.times == -1:
		case !t.has(raw) || t.times < 0:
			return
		case deepest == nil || t.from.slot.depth > deepest.from.slot.depth:
			deepest = &terms[i]
		}
	}
	if deepest != nil && m.vyper {
		return
	}
	if deepest == nil {
		decoding := m.fn.untouched() && m.fn.forks == 0
		if decoding && root.end == 0 && len(root.children) == 0 && end%32 == 4 {
			m.fn.headAt = m.pc
			if root.end = end; v.op == opSlt && !m.viaIR && !m.vyper {
				m.noteDecoder()
			}
			return
		}
		if m.vyper || root.end == 0 || end > root.end {
			m.fn.readsRawData = true
			return
		}
	} else if s := deepest.from.slot; !holds && !need.has(known) && s.parent != root && !s.isOffset {
		s.stride = deepest.times // data may reach the very end, where an offset must leave room
		return
	}
	base, _ := m.locate(terms, 1)
	if base.depth != len(terms)-1 {
		return
	}
	base.isOffset = true
	m.fn.looked = m.fn.looked || m.inDecoder()
	switch start := -offset(have.sum); {
	case holds && start == 0:
		m.fn.arrayStart = end - 32
	case holds:
	case need.below(maxOffset) && start > 0:
		base.group(group{start: start, end: end})
	case start == 0 && end%32 == 4:
		base.group(group{start: m.arrayStart(base, need, end), end: end, array: true})
	}
	if base != root {
		base.end = max(base.end, (end+27)/32*32+4)
	}
}

// noteDecoder finds the return address of the decoder that is running, above that of the body.
func (m *machine) noteDecoder() {
	for i := 1; i < min(m.height, 4); i++ {
		if m.stack[i].has(label) && m.stack[i-1].has(label) {
			m.fn.decoder, m.fn.decoderAt = m.stack[i], i
			return
		}
	}
}

func (m *machine) inDecoder() bool {
	return m.fn.decoder != nil && m.stack[m.fn.decoderAt] == m.fn.decoder
}

// soleStruct reports whether static arguments are one struct, whose own size check the optimiser
// has dropped. The decoder leaves a calldata struct unread, and allocates first for one in memory.
func (r *routine) soleStruct(types []typ) bool {
	grouped := len(types) == 1 && types[0].form != oneWord
	return r.decoder != nil && len(types) > 0 && !grouped && !slices.ContainsFunc(types, typ.dynamic) && (!r.looked || r.allocates)
}

// arrayStart finds where the fixed array starts whose end a decoder checks. The optimiser may have
// folded the start into the end; the array then follows what is decoded already.
func (m *machine) arrayStart(base *slot, need *value, end int) int {
	start := 4
	if begun := m.fn.arrayStart; begun > 0 && begun < end {
		start = begun
	} else if need.op == opAdd {
		for _, operand := range [2]*value{need.a, need.b} {
			if at := offset(operand.sum); at%32 == 4 && at < end {
				start = max(start, at)
			}
		}
	}
	m.fn.arrayStart = 0
	m.fuel -= (len(base.children) + len(base.groups)) / 4
	for _, c := range base.children {
		if c.at < end {
			start = max(start, c.at+32)
		}
	}
	for _, g := range base.groups {
		if g.end < end {
			start = max(start, g.end)
		}
	}
	return start
}

// cleaned notes that a word of calldata was forced into a type.
func (m *machine) cleaned(v *value, w word) {
	s := v.from.slot
	if v.epoch == m.epoch && !s.early.known() && !m.vyper && s.uses&^cleaning == 0 && s.decoded {
		s.early = w
	}
	if !s.late.known() && s.uses&(numeric|stored) == 0 {
		s.late = w
	}
}

// validated learns a type from a check that a word of calldata must pass: v must be as true as
// holds says.
func (m *machine) validated(v *value, holds bool, otherwise place) {
	if v.op == opLt && holds && v.b.below(maxWords) {
		m.fn.index, m.fn.bound = v.a, int(v.b.sum)
	} else if v.op == opLt && !holds && v.a.below(maxWords) {
		m.fn.index, m.fn.bound = v.b, int(v.a.sum)+1
	}
	if v.a == nil || v.b == nil || otherwise&silent == 0 {
		return
	}
	if v.op == opLt && m.fn.bound < 256 && !m.vyper && (m.fn.index == v.a || m.fn.index == v.b) {
		m.member = m.fn.index
	}
	a, b := v.a, v.b
	var w word
	switch {
	case v.op == opEq && holds, (v.op == opSub || v.op == opXor) && !holds:
		if !a.has(raw) {
			a, b = b, a
		}
		if b.from == a.from {
			m.used(a, verbatim.when(a == b))
			w = m.cleanup(b)
			m.validates = m.validates || w.known() && a.has(raw) && a.epoch+8 >= m.epoch
		}
	case v.op == opShr && !holds && b.below(256):
		w = lowBits(int(b.sum))
	case v.op == opShl && !holds && b.below(256) && b.sum%8 == 0:
		w = word{fixedBytes, uint8(b.sum / 8)}
	case v.op == opLt && holds && b.has(known):
		w = m.limited(a, b, 0, otherwise)
	case v.op == opLt && !holds && a.has(known):
		a, w = b, m.limited(b, a, 1, otherwise)
	case v.op == opSlt && m.vyper:
		if a.has(known) {
			a, b = b, a
		}
		if start, length := m.ones(b); start == 0 && length == 127 || start == 127 {
			w = word{signed, 16}
		} else if n := m.magnitude(b); n == 161 {
			w = word{decimal, 21}
		}
	}
	if w == (word{unsigned, 21}) && m.tron {
		w = word{address, 20} // it may come with Tron's prefix byte
	}
	if w == (word{signed, 21}) && m.vyper && !m.recentVyper() {
		w.kind = decimal
	}
	if a.has(raw) && w.known() && !a.from.slot.checked.known() {
		a.from.slot.checked = w
	}
}

// magnitude is the number of bits in the absolute value of a constant.
func (m *machine) magnitude(v *value) int {
	if !v.has(known) {
		return 0
	}
	n := m.numberOf(v)
	return n.Abs(&n).BitLen()
}

// limited returns the type implied by a check that v is under bound+slack.
func (m *machine) limited(v, bound *value, slack uint64, otherwise place) word {
	if !v.has(raw) {
		return word{}
	}
	s := v.from.slot
	if s.limit == 0 && bound.below(maxOffset) {
		s.limit = int(bound.sum+slack) - 1
	}
	switch {
	case m.vyper && slack == 0 && (bound.equals(2) && s.uses&^(compared|tested|bounded|buffered|packed) == 0 && m.fn.untouched() || m.powerOfTwo(bound) == 160):
		return lowBits(m.powerOfTwo(bound))
	case !m.vyper && bound.below(256) && otherwise&bare != 0 && m.returned <= v.epoch && v.epoch+2 >= m.epoch && s.uses&key == 0 && (m.fn.untouched() || !s.decoded):
		return word{unsigned, 1} // an enum
	}
	return word{}
}

// testsLength reports whether a condition is on the length of an argument, as in the loop with
// which Vyper decodes an array before it checks for ether.
func (v *value) testsLength() bool {
	for _, part := range [3]*value{v, v.a, v.b} {
		if part != nil && part.has(raw) && part.from.slot.depth > 1 && part.from.slot.limit > 0 {
			return true
		}
	}
	return false
}
