package bytecode

import "slices"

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
	// step is the factor of the first index that was added to this offset.
	step int
	// groups are the static tuples and arrays that a decoder showed after this offset.
	groups []group

	// stride is the size of the elements that the word counts, if it is a length.
	stride int
	marks  traits
	// limit is the maximum that the word was first checked against, and copied is the size of a
	// constant copy from this offset.
	limit, copied int
	// repeats is the number of turns of the decoder's loop that began by loading the word.
	repeats int
	// bulk is set when the word was copied to memory with others, and so passed no validator.
	bulk bool
	// checked is the type that a decoder validated, and early the one that it cleaned the word to
	// on loading it.
	checked, early word
}

// group is a run of words that make one static value.
type group struct {
	start, end int
	array      bool
	// address is the start, for a Vyper aggregate: an array if its members are alike.
	address *value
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
func (m *machine) calldataload(address *value, skip int, copied bool) *value {
	if address.equals(0) && skip == 0 {
		return m.newValue(opFirstWord, fingerprint(opFirstWord, 0, 0), ofSelector)
	}
	if m.dispatching() || address.has(ofSize) || address.has(known) && !address.below(maxOffset) {
		return m.unknown(opCalldataload)
	}
	base, exact := m.locate(m.terms(address, nil), 1)
	at, index := offset(address.sum)+skip, address.index(4)
	if base == m.fn.root {
		if at < 4 || at%32 != 4 || !exact && index == nil || copied && m.fn.readsRawData {
			return m.unknown(opCalldataload)
		}
		if index != nil {
			m.indexed(base, at, index)
		}
	} else if index != nil && len(base.children) > 0 && at-offset(index.sum) > base.children[0].at {
		at -= offset(index.sum) // every element is like the first
		if base.step == 0 && !copied {
			base.step = index.scale()
		}
	}
	if m.vyper && !copied && (index == nil || index.equals(0)) {
		m.spanned(base, at, address)
	}
	if m.vyper && !copied && base == m.fn.root {
		m.looped(at)
	}
	base.isOffset = true
	s := m.child(base, at)
	if s == nil {
		return m.unknown(opCalldataload)
	}
	s.decoded = s.decoded || base == m.fn.root && m.fn.untouched() && index == nil && !copied && !base.within(at)
	if m.inDecoder() {
		if m.fn.looked = true; m.loop.turn == 1 {
			s.repeats = int(m.loop.of)
		}
	}
	s.bulk = s.bulk || copied
	if s.site == 0 && !copied {
		s.site = uint32(m.pc)
	}
	v := m.newValue(opCalldataload, s.sum, raw)
	v.from = s.variable
	return v
}

// index finds the part of an address that is an index times a number of words.
func (v *value) index(depth int) *value {
	switch scale := v.scale(); {
	case scale != 0 && scale%32 == 0:
		return v
	case v.op != opAdd || depth == 0:
		return nil
	}
	if index := v.a.index(depth - 1); index != nil {
		return index
	}
	return v.b.index(depth - 1)
}

// indexed records the static array that holds the word at an address, if the bound of the index
// was just checked.
func (m *machine) indexed(base *slot, at int, index *value) {
	start := at - offset(index.sum)
	if m.fn.index != index.a && index.equals(0) && m.vyper {
		m.fn.walk = group{start: start, end: start + index.scale(), array: true}
	}
	if m.fn.index == index.a && m.fn.bound > 1 {
		if end := start + index.scale()*m.fn.bound; !base.within(start) || m.vyper && !base.within(end-32) {
			base.group(group{start: start, end: end, array: true})
		}
	}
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
	if slices.Contains(s.groups, g) {
		return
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
		switch {
		case base == m.fn.root && m.fn.readsRawData:
		case !m.vyper:
			base.group(group{start: at, end: at + int(size.sum), array: true})
		case base == m.fn.root: // it joins the copies of neighbours, so this shows no array
			m.child(base, at+int(size.sum)-32)
		default:
			base.copied = int(size.sum)
		}
		return
	}
	for _, t := range m.terms(size, nil) {
		if t.has(raw) && t.from.slot.parent == base && base != m.fn.root && t.times > 0 && t.from.slot.stride == 0 {
			t.from.slot.stride = t.times
		}
	}
}
