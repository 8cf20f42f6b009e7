package bytecode

const (
	// maxWords bounds the words in one tuple, and the slots of one function.
	maxWords = 1024
	maxDepth = 8
)

// slot is a word of calldata. A slot whose word is an offset has the slots that it leads to as
// children; the root stands for the calldata itself.
type slot struct {
	*variable
	parent   *slot
	children []*slot
	depth    int
	// at is the constant part of the slot's address; the rest is the sum of its ancestors' words.
	at  int
	sum uint64

	// isOffset is set once the word is part of an address.
	isOffset bool
	// end is the furthest constant address, after this offset, that a decoder checked to exist.
	end int
	// groups are the static tuples and arrays that a decoder showed after this offset.
	groups []group

	// stride is the size of the elements that the word counts, if it is a length.
	stride int
	marks  traits
	// capped is set when the word is checked against a small maximum.
	capped bool
	// checked is the type that a decoder validated. early is the type that it cleaned the word to
	// on loading it, and late the first that any other code did.
	checked, early, late word
}

// group is a run of words that make one static value. A start of -1 is unknown.
type group struct {
	start, end int
	array      bool
}

func (m *machine) child(parent *slot, at int) *slot {
	m.fuel -= len(parent.children) / 4
	for _, c := range parent.children {
		if c.at == at {
			return c
		}
	}
	if m.fn.slots == maxWords || parent.depth > 2*maxDepth {
		return nil
	}
	m.fn.slots++
	c := m.slots.next()
	*c = slot{
		variable: m.newVariable(), parent: parent, depth: parent.depth + 1, children: c.children[:0], groups: c.groups[:0],
		at: at, sum: fingerprint(opCalldataload, parent.sum, uint64(at)),
	}
	c.slot = c
	parent.children = append(parent.children, c)
	return c
}

// locate finds the offset that a sum of terms starts from: the deepest slot whose ancestors are
// all in the sum too. exact is false when there are other terms, such as an index.
func (m *machine) locate(terms []term, sign int) (base *slot, exact bool) {
	base = m.fn.root
	for {
		var next *slot
		for _, t := range terms {
			if t.has(raw) && t.times == sign {
				if s := t.from.slot; s.parent == base && s.stride == 0 && (next == nil || s.isOffset) {
					next = s
				}
			}
		}
		if next == nil {
			return base, base.depth == len(terms)
		}
		base = next
	}
}

// calldataload reads the word that lies skip bytes after an address.
func (m *machine) calldataload(address *value, skip int) *value {
	if address.equals(0) && skip == 0 {
		return m.newValue(opFirstWord, fingerprint(opFirstWord, 0, 0), ofSelector)
	}
	if m.dispatching() || address.has(ofSize) || address.has(known) && !address.below(maxOffset) {
		return m.unknown(opCalldataload)
	}
	terms := m.terms(address, nil)
	base, exact := m.locate(terms, 1)
	at := offset(address.sum) + skip
	if at < 4 || at%32 != 4 && base == m.fn.root {
		return m.unknown(opCalldataload)
	}
	inArray := base == m.fn.root && m.indexed(address)
	if base == m.fn.root && !inArray && !exact {
		return m.unknown(opCalldataload)
	}
	base.isOffset = true
	s := m.child(base, at)
	if s == nil {
		return m.unknown(opCalldataload)
	}
	v := m.newValue(opCalldataload, s.sum, raw)
	s.decoded = s.decoded || base == m.fn.root && m.fn.untouched() && !inArray && skip == 0 && !base.within(at)
	v.from = s.variable
	return v
}

// indexed records the static array that an address points into, if it is a constant plus a scaled
// index whose bound was just checked.
func (m *machine) indexed(address *value) bool {
	if address.op != opAdd {
		return false
	}
	for _, pair := range [2][2]*value{{address.a, address.b}, {address.b, address.a}} {
		index, start := pair[0], pair[1]
		if stride := index.scale(); stride != 0 && stride%32 == 0 && start.below(maxOffset) {
			if m.fn.index == index.a {
				m.fn.root.group(group{int(start.sum), int(start.sum) + stride*m.fn.bound, true})
			}
			return true
		}
	}
	return false
}

// within reports whether an address lies in a group that is known so far.
func (s *slot) within(at int) bool {
	for _, g := range s.groups {
		if g.start <= at && at < g.end {
			return true
		}
	}
	return false
}

func (s *slot) group(g group) {
	for _, old := range s.groups {
		if old == g {
			return
		}
	}
	if len(s.groups) < 64 && g.end-g.start <= 32*maxWords {
		s.groups = append(s.groups, g)
	}
}

func (m *machine) calldatacopy(from, size *value) {
	if m.dispatching() || from.has(ofSize) || from.below(4) {
		return
	}
	base, exact := m.locate(m.terms(from, nil), 1)
	base.isOffset = true
	at := offset(from.sum)
	if size.below(32*maxWords) && exact && size.sum%32 == 0 && size.sum > 0 && at%32 == 4 {
		if base == m.fn.root || !m.vyper {
			base.group(group{at, at + int(size.sum), true})
		}
		return
	}
	for _, t := range m.terms(size, nil) {
		if t.has(raw) && t.from.slot.parent == base && base != m.fn.root && t.times > 0 && t.from.slot.stride == 0 {
			t.from.slot.stride = t.times
		}
	}
}

// sizeCheck learns from a comparison with CALLDATASIZE how much data a decoder expects.
func (m *machine) sizeCheck(v *value) {
	if m.dispatching() {
		return
	}
	have, need := v.a, v.b
	if need.has(ofSize) {
		have, need = need, have
	}
	terms := m.terms(need, have)
	var length *term
	found := false
	for i, t := range terms {
		switch {
		case t.op == opCalldatasize && t.times == -1:
			found = true
		case !t.has(raw) || t.times < 0:
			return
		case length == nil || t.from.slot.depth > length.from.slot.depth:
			length = &terms[i]
		}
	}
	if !found {
		return
	}
	end := offset(need.sum - have.sum)
	// An offset is checked before it is followed, by a signed comparison or with no stride.
	if length != nil && length.from.slot.parent != m.fn.root && !length.from.slot.isOffset {
		if s := length.from.slot; length.times > 1 || m.isLength(s, v, end) {
			s.stride = length.times
			return
		}
	}
	base, _ := m.locate(terms, 1)
	if base.depth != len(terms)-1 {
		return
	}
	start := -offset(have.sum)
	switch {
	case base == m.fn.root && base.end == 0:
		base.end = (end+27)/32*32 + 4
		return
	case need.below(maxOffset) && start > 0 && have == v.a:
		base.group(group{start, end, false})
	case start == 0 && end%32 == 3:
		m.fn.arrayStart = end - 31
	case start == 0 && end%32 == 4 && have == v.a:
		g := group{-1, end, true}
		if need.op == opAdd && need.b.has(known) && need.a.has(known) {
			if g.start = int(need.a.sum); g.start%32 != 4 {
				g.start = int(need.b.sum)
			}
		} else if m.fn.arrayStart > 0 && m.fn.arrayStart < end {
			g.start = m.fn.arrayStart
		}
		m.fn.arrayStart = 0
		base.group(g)
	}
	base.end = max(base.end, (end+27)/32*32+4)
}

// isLength tells the length of a byte string from an offset, when either is added to its base and
// compared with the size of the calldata.
func (m *machine) isLength(s *slot, comparison *value, end int) bool {
	if end != s.at+32 || len(s.parent.children) > 1 && s.parent.children[0] != s {
		return false
	}
	// A length may reach the end exactly: the check is size < end. An offset must leave room.
	return comparison.a.has(ofSize) && !comparison.b.has(known)
}
