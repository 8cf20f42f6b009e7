package bytecode

import "slices"

// A function shows only the members of a calldata struct that it reads. Structs of one contract that
// have the same size, and disagree on no member, are taken for one struct.

func (t typ) behindOffset() typ {
	t.indirect = true
	return t
}

// unread reports whether t is a word of which nothing but its place is known.
func (t typ) unread() bool { return t.form == oneWord && t.from == nil }

// matchStructs completes each struct among the arguments with what other functions show of it.
func (m *machine) matchStructs(routines []routine) {
	type size struct {
		members  int
		indirect bool
	}
	var structs []*typ
	var gather func([]typ)
	gather = func(types []typ) {
		for i := range types {
			if gather(types[i].parts); types[i].form == tuple {
				structs = append(structs, &types[i])
			}
		}
	}
	for i := range routines {
		gather(routines[i].inputs)
	}
	// whole holds the members of each size's struct, or nil if there are several structs of that size.
	whole := map[size][]typ{}
	for _, s := range structs {
		members, seen := whole[size{len(s.parts), s.indirect}]
		if !seen {
			members = slices.Clone(s.parts)
		} else if !slices.EqualFunc(members, s.parts, mayBeOne) {
			members = nil
		}
		for i := range members {
			if members[i].unread() {
				members[i] = s.parts[i]
			}
		}
		whole[size{len(s.parts), s.indirect}] = members
	}
	for _, s := range structs {
		for i, member := range whole[size{len(s.parts), s.indirect}] {
			switch own := &s.parts[i]; {
			case own.unread():
				*own = m.copyOf(member)
			case own.from != nil && member.from != nil && own.from != member.from && len(s.parts) > 2:
				m.link(own.from, member.from)
			}
		}
		s.ensureDynamic()
	}
}

// mayBeOne reports whether two functions may have shown one type as a and as b.
func mayBeOne(a, b typ) bool {
	return a.unread() || b.unread() || a.form == b.form && a.word == b.word && a.length == b.length && slices.EqualFunc(a.parts, b.parts, mayBeOne)
}

// copyOf copies a type, or leaves it unread if the result has no room.
func (m *machine) copyOf(t typ) typ {
	if !m.roomForType() {
		return typ{}
	}
	t.parts = slices.Clone(t.parts)
	for i := range t.parts {
		t.parts[i] = m.copyOf(t.parts[i])
	}
	return t
}

// ensureDynamic takes the last unread member for bytes, if the struct is dynamic and shows no cause.
// That may be the wrong member, but a call then encodes as the function expects.
func (t *typ) ensureDynamic() {
	if !t.indirect || t.dynamic() {
		return
	}
	for i, member := range slices.Backward(t.parts) {
		if member.unread() {
			t.parts[i] = typ{form: byteString, guess: word{fixedBytes, 32}}
			return
		}
	}
}
