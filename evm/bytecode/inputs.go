package bytecode

// inputs turns the slots that the current function touched into its argument types.
func (m *machine) inputs() []typ {
	root := m.fn.root
	end := root.end
	if end == 0 || m.vyper {
		end = max(end, root.reach(4))
	}
	return m.members(region{root, 4, 0, 4}, 4, end, 0)
}

// region is the data that an offset leads to.
type region struct {
	*slot
	// start is where its members start, and stride is their period if they are elements.
	start, stride int
	// origin is what the offsets among its members count from.
	origin int
}

// reach is the end of the last word that was used after an offset.
func (s *slot) reach(end int) int {
	for _, c := range s.children {
		if c.at%32 == 4 {
			end = max(end, c.at+32)
		}
	}
	for _, g := range s.groups {
		end = max(end, g.end)
	}
	return end
}

// member returns the slot at an address, or the most telling one at that place in any element.
func (r region) member(at int) *slot {
	var best *slot
	for _, c := range r.children {
		if c.at == at || r.stride > 0 && c.at > at && (c.at-at)%r.stride == 0 {
			if best == nil || best.telling() < c.telling() {
				best = c
			}
		}
	}
	return best
}

func (s *slot) telling() int {
	return int(4*truth(s.isOffset)+2*truth(s.checked.known() || s.early.known())+truth(s.late.known())) + len(s.children)
}

// members lists the types of the words from start to end. The first inner groups of the region
// enclose them already.
func (m *machine) members(r region, start, end, inner int) []typ {
	end = min(end, start+32*maxWords)
	var types []typ
	for at := start; at < end; {
		if m.spent += 8 + len(r.children)/2 + len(r.groups); m.spent > contractFuel {
			break
		}
		if i, g := r.groupAt(at, end, inner); i >= 0 {
			types = append(types, m.grouped(r, g, i+1))
			at = g.end
			continue
		}
		types = append(types, m.slotType(r.member(at), r.origin))
		at += 32
	}
	return types
}

// groupAt finds the outermost group that starts at an address. Decoders show outer groups first.
func (r region) groupAt(at, end, inner int) (int, group) {
	for i := inner; i < len(r.groups); i++ {
		g := r.groups[i]
		if g.start < 0 && g.end > at && !r.loadedFirst(at, g) {
			g.start = at
		}
		if g.start == at && g.end > at && g.end <= end && (g.end-at)%32 == 0 {
			return i, g
		}
	}
	return -1, group{}
}

// loadedFirst reports whether a word from at to the end of g belongs to something before g.
func (r region) loadedFirst(at int, g group) bool {
	for _, c := range r.children {
		if c.at >= at && c.at < g.end && c.decoded {
			return true
		}
	}
	for _, other := range r.groups {
		if other.end > at && other.end < g.end {
			return true
		}
	}
	return false
}

func (m *machine) grouped(r region, g group, inner int) typ {
	if !g.array {
		return typ{form: tuple, parts: m.members(r, g.start, g.end, inner)}
	}
	size := 32
	if i, first := r.groupAt(g.start, g.end, inner); i >= 0 && first.end < g.end && (g.end-g.start)%(first.end-g.start) == 0 {
		size = first.end - g.start
	} else {
		inner = len(r.groups)
	}
	within := *r.slot
	within.children = nil
	for _, c := range r.children {
		if c.at < g.end {
			within.children = append(within.children, c)
		}
	}
	elements := region{&within, g.start, size, r.origin}
	return typ{form: fixedArray, length: (g.end - g.start) / size, parts: element(m.members(elements, g.start, g.start+size, inner))}
}

// slotType is the type of a word, or of what it leads to if it is an offset from origin.
func (m *machine) slotType(s *slot, origin int) typ {
	switch {
	case s == nil:
		return typ{}
	case !s.isOffset && s.end == 0 || s.depth > maxDepth:
		return m.wordType(s)
	}
	first := region{slot: s}.member(origin)
	reach := s.reach(origin)
	switch {
	case first == nil && max(reach, s.end) <= origin+32:
		return typ{form: byteString, from: s.variable}
	case first == nil || first.isOffset && first.stride == 0 || s.isTuple(origin, first):
	case first.stride == 1 || first.stride == 0 && first.marks&rounded != 0:
		return typ{form: byteString, from: first.variable}
	case first.stride%32 == 0 && first.stride > 0, first.marks&scaled != 0,
		reach > origin+32 && (first.marks&counted != 0 || !m.vyper && s.end <= origin+32):
		stride := max(32, first.stride)
		if m.vyper && first.stride == 0 {
			stride = m.vyperStride(s, origin+32)
		}
		elements := region{s, origin + 32, stride, origin + 32}
		return typ{form: dynamicArray, parts: element(m.members(elements, origin+32, origin+32+stride, 0))}
	case reach <= origin+32 && s.end <= origin+32 || m.vyper && first.capped:
		return typ{form: byteString, from: first.variable}
	}
	end, inner := s.end, 0
	if end <= origin+32 {
		end = max(reach, origin+32)
	}
	if len(s.groups) > 0 && s.groups[0].start <= origin && s.groups[0].end >= end {
		if g := s.groups[0]; g.array {
			return m.grouped(region{s, origin, 0, origin}, group{origin, g.end, true}, 1)
		}
		inner = 1
	}
	return typ{form: tuple, parts: m.members(region{s, origin, 0, origin}, origin, end, inner)}
}

// isTuple reports whether a decoder checked for a head at origin, and not for a length.
func (s *slot) isTuple(origin int, first *slot) bool {
	return len(s.groups) > 0 && s.groups[0].start == origin && !s.groups[0].array ||
		s.end > origin+32 && first.stride == 0 && first.marks&(scaled|rounded) == 0
}

// vyperStride is the size of an element that Vyper copies field by field.
func (m *machine) vyperStride(s *slot, start int) int {
	return max(32, s.reach(start)-start)
}

func (m *machine) wordType(s *slot) typ {
	t := typ{from: s.variable}
	switch {
	case s.checked.known():
		t.word = s.checked
	case s.early.known():
		t.word = s.early
	case !s.decoded && !m.vyper:
		t.word = s.late
	}
	s.word = t.word
	return t
}

// cleaned notes that a word of calldata was forced into a type.
func (m *machine) cleaned(v *value, w word) {
	s := v.from.slot
	if v.epoch == m.epoch && !s.early.known() && !m.vyper && s.uses == 0 {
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
	a, b := v.a, v.b
	var w word
	switch {
	case v.op == opEq && holds, (v.op == opSub || v.op == opXor) && !holds:
		if !a.has(raw) {
			a, b = b, a
		}
		if b.from == a.from {
			w = m.cleanup(b)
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
	s.capped = s.capped || bound.below(maxOffset)
	switch {
	case m.vyper && slack == 0 && (bound.equals(2) && s.uses&^compared == 0 && m.fn.untouched() || m.powerOfTwo(bound) == 160):
		return lowBits(m.powerOfTwo(bound))
	case !m.vyper && bound.below(256) && otherwise&bare != 0 && v.epoch+3 >= m.epoch && (m.fn.untouched() || s.depth > 1):
		return word{unsigned, 1} // an enum
	}
	return word{}
}
