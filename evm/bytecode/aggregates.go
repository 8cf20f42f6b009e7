package bytecode

import "slices"

// Vyper decodes a static array or struct with no check of its size, so only the way that it is
// copied, indexed or looped over shows where it starts and ends.

// spanned records the aggregates that Vyper copies word by word: it adds the offset of each member
// to the address of its aggregate.
func (m *machine) spanned(base *slot, at int, address *value) {
	var starts []*value
	for len(starts) < maxDepth && address.op == opAdd {
		whole, part := address.a, address.b
		if whole.has(known) && whole.sum%32 == 0 {
			whole, part = part, whole
		}
		if !part.has(small) || part.a != nil || part.sum%32 != 0 || offset(whole.sum)%32 != 4 {
			break
		}
		if base == m.fn.root && whole.a == nil && whole.equals(4) {
			// Only unoptimised code adds 0, and there this is the address of all the arguments.
			if m.unoptimised = m.unoptimised || part.sum == 0 && address.epoch == m.epoch; m.unoptimised {
				break
			}
		}
		address, starts = whole, append(starts, whole)
	}
	for _, whole := range slices.Backward(starts) {
		i := slices.IndexFunc(base.groups, func(g group) bool { return g.address == whole })
		if i >= 0 {
			base.groups[i].end = max(base.groups[i].end, at+32)
		} else if at > offset(whole.sum) {
			base.group(group{start: offset(whole.sum), end: at + 32, address: whole})
		}
	}
}

// looped records the array that old Vyper checks in a loop: one instruction loads word after word.
func (m *machine) looped(at int) {
	fn := m.fn
	if fn.loader != m.pc || at != fn.loadedTo {
		fn.loader, fn.arrayStart = m.pc, at
	} else if i := slices.IndexFunc(fn.root.groups, func(g group) bool { return g.array && g.start == fn.arrayStart }); i >= 0 {
		fn.root.groups[i].end = max(fn.root.groups[i].end, at+32)
	} else if !fn.root.within(at) {
		fn.root.group(group{start: fn.arrayStart, end: at + 32, array: true})
	}
	fn.loadedTo = at + 32
}

// walked completes the array that a Vyper loop runs over, when the counter is first compared with
// the number of turns.
func (m *machine) walked(counter, turns *value) {
	if g := m.fn.walk; g.array && counter.equals(1) && counter.op == opAdd && turns.below(maxWords) && turns.sum > 1 {
		m.fn.walk = group{}
		if g.end = g.start + (g.end-g.start)*int(turns.sum); !m.fn.root.within(g.start) {
			m.fn.root.group(g)
		}
	}
}

// indexedCopy records a static array that Vyper indexes after copying it to memory: s is the slot
// that an address holds, and the last element must be there too.
func (m *machine) indexedCopy(address *value, s *slot) {
	index := address.index(2)
	if index == nil || s.parent != m.fn.root || m.fn.index != index.a || m.fn.bound < 2 {
		return
	}
	first, start, span := address.sum-index.sum, s.at, index.scale()*(m.fn.bound-1)
	if index.has(known) {
		start -= offset(index.sum)
	}
	if last, _ := m.read(first + uint64(span)); last != nil && last.has(raw) && last.from.slot.at == start+span &&
		last.from.slot.checked == s.checked {
		m.indexed(s.parent, start+offset(index.sum), index)
	}
}

// aggregate makes an array of Vyper members that are alike, and else a tuple. An aggregate that
// comes first shares its address with the one around it, and so arrives as loose words.
func aggregate(members []typ) typ {
	run := 1
	for run < len(members) && alike(members[0], members[run]) {
		run++
	}
	first := typ{form: fixedArray, length: run, parts: members[:1]}
	switch {
	case run == len(members) && run > 1:
		return first
	case run < len(members) && members[0].form == oneWord && run > 1 && (run > 4 || alike(first, members[run])):
		return aggregate(append([]typ{first}, members[run:]...))
	}
	return typ{form: tuple, parts: members}
}

// joinRuns makes an array of each run of like words that is longer than authors write by hand.
func joinRuns(types []typ) (joined []typ) {
	for len(types) > 0 {
		run, long := 1, 12
		for run < len(types) && types[0].form == oneWord && alike(types[0], types[run]) {
			run++
		}
		if types[0].word.known() {
			long = 8
		}
		if run >= long {
			joined = append(joined, typ{form: fixedArray, length: run, parts: slices.Clone(types[:1])})
		} else {
			joined = append(joined, types[:run]...)
		}
		types = types[run:]
	}
	return joined
}

// alike reports whether two types are the same, as far as they are settled.
func alike(a, b typ) bool {
	return a.form == b.form && a.word == b.word && a.length == b.length && slices.EqualFunc(a.parts, b.parts, alike)
}
