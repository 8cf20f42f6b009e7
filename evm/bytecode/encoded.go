package bytecode

import "slices"

// encoded reads the types of ABI-encoded data from the writes that an encoder made. The flag is
// false when the data has no shape that can be told.
func (m *machine) encoded(start, end uint64) ([]typ, bool) {
	types, _ := m.encodedTuple(start, end, 0)
	size, constant := distance(start, end)
	return types, len(types) > 0 || constant && size == 0
}

// tail is dynamic data that the member with this index leads to.
type tail struct {
	member int
	start  uint64
}

// encodedTuple reads a head and its tails, and reports whether it has any tail.
func (m *machine) encodedTuple(start, end uint64, depth int) ([]typ, bool) {
	size, constant := distance(start, end)
	words := maxWords
	if constant {
		words = min(size/32, maxWords)
	}
	var types []typ
	var writes []*write
	var tails []tail
	for i := 0; i < words && m.fuel > 0 && m.roomForType(); i++ {
		m.fuel -= typeFuel
		v, w := m.read(start + uint64(32*i))
		if v == nil && !constant && len(tails) == 0 {
			break
		}
		if v != nil && depth < maxDepth && m.isOffset(v, w, start, end, i, tails) {
			if len(tails) == 0 {
				words = int(v.sum / 32)
			}
			tails = append(tails, tail{i, start + v.sum})
			if w != nil && depth > 0 && i == 0 && w.loop == (loopTurn{1, uint16(words)}) && words > 1 {
				if second, _ := m.read(start + 32); second != nil && m.isOffset(second, w, start, end, 1, tails) {
					end = start + second.sum
				}
				return []typ{{form: fixedArray, length: words, parts: []typ{m.encodedTail(start+v.sum, end, depth+1)}}}, true
			}
			w = nil
		}
		types, writes = append(types, m.encodedWord(v, w)), append(writes, w)
	}
	if !constant && len(tails) == 0 {
		return nil, false
	}
	for i, t := range tails {
		next := end
		if i+1 < len(tails) {
			next = tails[i+1].start
		}
		types[t.member] = m.encodedTail(t.start, next, depth+1)
	}
	if !m.vyper {
		types = regroup(types, writes, depth == 0)
	}
	return types, len(tails) > 0
}

// isOffset reports whether v, the i-th word of a head, leads to a tail.
func (m *machine) isOffset(v *value, w *write, start, end uint64, i int, earlier []tail) bool {
	if v.has(raw) || v.has(known) && (!v.below(maxOffset) || v.sum%32 != 0 || v.sum <= uint64(32*i)) {
		return false
	}
	if len(earlier) == 0 && !v.below(32*maxWords) {
		return false
	}
	if len(earlier) > 0 {
		if d, ok := distance(earlier[len(earlier)-1].start, start+v.sum); ok && d <= 0 {
			return false
		}
	}
	left, constant := distance(start+v.sum, end)
	if constant && left < 32 {
		return false
	}
	first, _ := m.read(start + v.sum)
	if first == nil {
		return false
	}
	if !constant || !v.has(known) {
		return true
	}
	// Data of constant size may be all static, and hold such a number by chance.
	byEncoder := v.op == opSub || !m.vyper && w != nil && w.fresh && left > 32
	fillsRest := first.below(maxOffset) && (first.sum+31)/32*32 == uint64(left-32) && (left > 32 || i == 0)
	return byEncoder || fillsRest || first.has(lengthMarks) || m.isLiteralText(start+v.sum)
}

// isLiteralText reports whether a constant length and constant text lie at an address.
func (m *machine) isLiteralText(at uint64) bool {
	length, _ := m.read(at)
	data, _ := m.read(at + 32)
	if length == nil || data == nil || !length.below(maxOffset) || length.sum == 0 || !data.has(known) {
		return false
	}
	n := m.numberOf(data)
	text := n.Bytes32()
	return !slices.ContainsFunc(text[:min(32, length.sum)], func(b byte) bool { return b < ' ' && b != '\n' || b == 0x7f })
}

func (m *machine) encodedTail(start, end uint64, depth int) typ {
	length, _ := m.read(start)
	if length == nil {
		return typ{form: byteString}
	}
	if length.has(rounded) || m.isLiteralText(start) && !length.has(scaled) && (!length.has(counted) || length.turns == 0) {
		return m.encodedBytes(length, start)
	}
	if !length.has(counted | scaled) {
		members, dynamic := m.encodedTuple(start, end, depth)
		switch {
		case !dynamic:
			return m.encodedBytes(length, start)
		case len(members) == 1 && members[0].form == fixedArray:
			return members[0]
		}
		return typ{form: tuple, parts: members}
	}

	start += 32
	array := typ{form: dynamicArray}
	first, w := m.read(start)
	if first != nil && depth < maxDepth && first.sum != 0 && (first.sum == 32*length.sum || length.equals(0) && first.op == opSub) {
		if second, _ := m.read(start + 32); second != nil && length.has(small) && length.sum > 1 {
			end = start + second.sum
		}
		array.parts = []typ{m.encodedTail(start+first.sum, end, depth+1)}
		return array
	}
	words := 1
	if size, constant := distance(start, end); constant && length.turns > 0 {
		words = size / 32 / int(length.turns)
	} else if d := end - start; !length.has(known) {
		for n := 2; n <= 32; n++ {
			if d == length.sum*uint64(32*n) {
				words = n
			}
		}
	}
	members, writes := []typ{m.encodedWord(first, w)}, []*write{w}
	if words <= 1 && first != nil && (w == nil || !length.has(counted)) {
		members[0] = m.copiedWord(first)
	}
	for i := 1; i < min(words, maxWords) && m.fuel > 0 && m.roomForType(); i++ {
		m.fuel -= typeFuel
		v, w := m.read(start + uint64(32*i))
		members, writes = append(members, m.encodedWord(v, w)), append(writes, w)
	}
	for i := range members {
		if length.equals(0) { // the words came from whatever follows an empty array
			members[i].from, members[i].guess = nil, word{}
			if w := writes[i]; w != nil && w.source != 0 {
				if source, _ := m.read(w.source); source == w.value { // the encoder did not clean it
					members[i].word = word{}
				}
			}
		}
	}
	if !m.vyper {
		members = regroup(members, writes, false)
	}
	array.parts = element(members)
	return array
}

func (m *machine) encodedBytes(length *value, start uint64) typ {
	t := typ{form: byteString, from: length.from}
	if length.op == opReturndatasize || length.has(known) && !m.isLiteralText(start) && !length.equals(0) {
		t.guess = word{fixedBytes, 32}
	}
	return t
}

// encodedWord is the type of a word that an encoder wrote. Legacy solc cleans a narrow value as it
// encodes it, so a value that it left alone takes the whole word, however it was made.
func (m *machine) encodedWord(v *value, w *write) typ {
	if v == nil {
		return typ{}
	}
	t := m.copiedWord(v)
	if w != nil && w.enum {
		t.word = word{unsigned, 1}
		return t
	}
	validated := v.from != nil && v.from.slot != nil && v.from.slot.checked == t.word
	if legacy := !m.vyper && !m.viaIR; legacy && w != nil && !w.fresh && !validated &&
		t.word.known() && t.word.bytes < 32 && t.word.kind != address {
		if t.word.kind == signed || t.word.kind == fixedBytes {
			t.guess = word{t.word.kind, 32}
		}
		t.word = word{}
	}
	if v.has(known) && m.fn.forks == 0 && !t.word.known() && (m.vyper || w != nil && w.fresh) && v.op != opAnd {
		// The optimiser cleans a constant before the code runs.
		n := m.numberOf(v)
		switch zeros := trailingZeros(&n); {
		case zeros >= 248:
			t.guess = word{fixedBytes, 1}
		case zeros >= 224 && zeros < 232:
			t.guess = word{fixedBytes, 4}
		}
	}
	return t
}

// copiedWord is the type of a word that was written as it was made.
func (m *machine) copiedWord(v *value) typ {
	t := typ{from: v.from}
	w := m.evident(v)
	switch {
	case v.has(raw):
		t.word = v.from.slot.checked
	case w.bytes < 32:
		t.word = w
	default:
		t.guess = w
	}
	if shift := m.shiftedRight(v); shift > 0 && m.field(v).op == opSload {
		t.word = lowBits(256 - shift) // the top field of a storage word needs no mask
	}
	return t
}

func (m *machine) shiftedRight(v *value) int {
	switch {
	case v.op == opShr && v.b.below(256):
		return int(v.b.sum)
	case v.op == opDiv:
		return m.powerOfTwo(v.b)
	}
	return 0
}

// regroup joins the words that a counted loop wrote into a fixed array. If structs is set, it joins
// those that the encoder read from one object in memory into a tuple.
func regroup(types []typ, writes []*write, structs bool) []typ {
	var grouped []typ
	for i := 0; i < len(types); {
		first, n := writes[i], 1
		if first != nil && first.loop.turn == 1 {
			second := loopTurn{2, first.loop.of}
			size := slices.IndexFunc(writes[i:], func(w *write) bool { return w != nil && w.loop == second })
			if length := int(first.loop.of); size > 0 && length > 1 && i+size*length <= len(types) {
				grouped = append(grouped, typ{form: fixedArray, length: length, parts: element(types[i : i+size])})
				i += size * length
				continue
			}
		}
		for structs && first != nil && first.source != 0 && i+n < len(types) &&
			writes[i+n] != nil && writes[i+n].source == first.source+uint64(32*n) {
			n++
		}
		grouped = append(grouped, element(types[i:i+n])...)
		i += n
	}
	return grouped
}

// merge combines what two paths show of the same data.
func merge(a, b []typ) []typ {
	if len(a) != len(b) {
		if detail(b) > detail(a) {
			return b
		}
		return a
	}
	for i := range a {
		x, y := &a[i], b[i]
		switch {
		case x.form != y.form:
			if x.form == oneWord { // later paths skip the loops that show more
				*x = y
			}
		case x.parts != nil:
			x.parts = merge(x.parts, y.parts)
		default:
			if !x.word.known() {
				x.word = y.word
			}
			if x.from == nil {
				x.from = y.from
			}
			if y.guess.kind != boolean && (!x.guess.known() || x.guess.kind == boolean) {
				x.guess = y.guess
			}
		}
	}
	return a
}

// detail scores how much structure a type list shows.
func detail(types []typ) (n int) {
	for _, t := range types {
		n += 1 + detail(t.parts)
		if t.form == byteString || t.form == dynamicArray {
			n += 4
		}
	}
	return n
}
