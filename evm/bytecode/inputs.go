package bytecode

// inputs turns the slots that the current function touched into its argument types.
func (m *machine) inputs() []typ {
	root := m.fn.root
	r, end := region{root, 4, 0, 4}, root.end
	if end == 0 {
		end = root.reach(4)
	}
	if m.vyper && root.end > 0 {
		// Before 0.4, Vyper's least size includes the least tail of each dynamic argument.
		head := end
		for _, c := range root.children {
			if c.isOffset {
				head -= 32 * leastWords(m.slotType(c, 4))
			}
		}
		if head >= min(root.reach(4), end) {
			end = head
		}
	}
	switch types := m.members(r, 4, end, 0); {
	case m.vyper:
		return joinRuns(types)
	case m.fn.soleStruct(types):
		return []typ{{form: tuple, parts: types}}
	default:
		return types
	}
}

// leastWords is the size of the shortest encoding of a type, without an offset to it.
func leastWords(t typ) int {
	if t.form != tuple && t.form != fixedArray {
		return 1
	}
	words := 0
	for _, part := range t.parts {
		words += leastWords(part) + int(truth(part.dynamic()))
	}
	return words * max(1, t.length)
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
		if m.spent += typeFuel + len(r.children)/2 + len(r.groups); (!m.roomForType() || m.spent > contractFuel) && at > start {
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
		if g.start == at && g.end > at && g.end <= end && (g.end-at)%32 == 0 {
			return i, g
		}
	}
	return -1, group{}
}

func (m *machine) grouped(r region, g group, inner int) typ {
	if g.address != nil {
		if members := m.members(r, g.start, g.end, inner); len(members) == 1 {
			return members[0]
		} else if len(members) > 1 {
			return aggregate(members)
		}
	}
	if !g.array {
		return m.tupleOf(m.members(r, g.start, g.end, inner))
	}
	if m.vyper && g.end-g.start == 32 { // a loop over what was a lone word
		return m.slotType(r.member(g.start), r.origin)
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

// tupleOf makes a tuple of members. Vyper shows one struct twice: by its offset, and as it copies it.
func (m *machine) tupleOf(members []typ) typ {
	if m.vyper && len(members) == 1 && members[0].form == tuple {
		return members[0]
	}
	return typ{form: tuple, parts: members}
}

// slotType is the type of a word, or of what it leads to if it is an offset from origin.
func (m *machine) slotType(s *slot, origin int) typ {
	switch {
	case s == nil:
		return typ{}
	case !s.isOffset || s.depth > maxDepth:
		return m.wordType(s)
	}
	first := region{slot: s}.member(origin)
	switch stride := m.stride(s, first, origin); {
	case stride == 1 && first == nil:
		return typ{form: byteString, from: s.variable}
	case stride == 1:
		// Vyper's bytes tend to be long, hashed or a signature, but it compares even short strings by hash.
		if m.vyper && (first.limit <= 64 || first.limit != 65 && first.limit < 1024 && first.uses&hashed == 0) {
			first.uses |= textual
		}
		for _, c := range s.children {
			if c != first {
				first.held |= c.uses | bounded.when(c.checked.known() || c.isOffset)
			}
		}
		return typ{form: byteString, from: first.variable}
	case stride > 1:
		members := m.members(region{s, origin + 32, stride, origin + 32}, origin+32, origin+32+stride, 0)
		return typ{form: dynamicArray, parts: element(members)}
	}

	if first != nil && first.isOffset && first.repeats > 1 { // solc before 0.8 does not check such an array's size
		return typ{form: fixedArray, length: first.repeats, parts: []typ{m.slotType(first, origin)}}
	}
	r, end := region{s, origin, 0, origin}, s.end
	if end <= origin+32 {
		end = s.reach(origin + 32)
	}
	if len(s.groups) > 0 && s.groups[0].start <= origin && s.groups[0].end >= end && s.groups[0].end > origin {
		g := s.groups[0]
		g.start, g.address = origin, nil
		return m.grouped(r, g, 1).behindOffset()
	}
	return m.tupleOf(m.members(r, origin, end, 0)).behindOffset()
}

// stride is the size of the elements that the offset s leads to: 1 for a byte string, and 0 for a
// tuple. first is the word at its start, which is the length unless it is a tuple.
func (m *machine) stride(s, first *slot, origin int) int {
	hasHead := len(s.groups) > 0 && s.groups[0].start == origin && !s.groups[0].array && s.groups[0].address == nil
	more := s.reach(origin) > origin+32
	switch {
	case hasHead:
		return 0
	case first == nil:
		return int(truth(!more && s.end <= origin+32))
	case first.stride == 1 || first.stride > 0 && first.stride%32 == 0:
		return first.stride
	case first.isOffset && len(first.children) > 0 || s.end > origin+32:
		return 0
	case m.vyper && first.limit == 0:
		return int(truth(!more))
	case m.vyper && s.step > 0:
		return s.step
	case m.vyper && first.limit > 1 && s.copied > 32 && (s.copied-32)%(32*first.limit) == 0:
		return (s.copied - 32) / first.limit // a short array is copied whole, whatever its length
	case m.vyper, first.marks&rounded != 0:
		return 1
	case s.step > 0 || first.marks&scaled != 0:
		return max(32, s.step)
	}
	return 1
}

func (m *machine) wordType(s *slot) typ {
	switch {
	case s.checked.known():
		s.word = s.checked
	case s.early.known():
		s.word = s.early
	case !s.decoded && !m.vyper && (!m.validates || s.bulk):
		s.word = s.late
	}
	if s.decoded && s.late.kind == address && !m.vyper {
		m.lateCleaning += 2*int(truth(!s.word.known())) - 1
	}
	return typ{word: s.word, from: s.variable}
}
