package bytecode

// maxHashed is how many words of a hash's or a call's input are looked at.
const maxHashed = 32

// keccak returns a hash. For the location of a mapping's value, a is the mapping and b the key;
// for the start of an array's elements, a is the array.
func (m *machine) keccak(start, size *value) *value {
	v := m.unknown(opKeccak)
	var input [2]*value
	for i := 0; size.below(65) && 32*i < int(size.sum); i++ {
		input[i], _ = m.read(start.sum + uint64(32*i))
	}
	scratch := start.equals(0) || m.vyper && start.below(0x100)
	switch {
	case scratch && size.equals(64) && input[0] != nil && input[1] != nil:
		if v.a, v.b = input[1], input[0]; m.vyper {
			v.a, v.b = v.b, v.a
		}
		v.sum = fingerprint(opKeccak, v.a.sum, v.b.sum)
	case scratch && size.equals(32) && input[0] != nil:
		v.a, v.sum = input[0], fingerprint(opKeccak, input[0].sum, 0)
	default:
		m.hashedWords(start.sum, size)
		m.hashedData(start, size)
	}
	return v
}

// hashedWords links the words of a hash's input with those that the same instruction hashes elsewhere.
func (m *machine) hashedWords(start uint64, size *value) {
	first, _ := m.read(start)
	second, _ := m.read(start + 32)
	// One routine may hash all kinds of pairs of whole words.
	specific := !size.below(65) || size.equals(64) && (m.isAddress(first) || m.isAddress(second))
	how := hashed | hashedTyped.when(first != nil && first.has(known) && !first.has(small))
	for at := 0; at < min(offset(size.sum), 32*maxHashed); {
		v, w := m.read(start + uint64(at))
		if v != nil && v.from != nil {
			var parameter *variable
			if specific {
				parameter = m.shared(mix(uint64(m.pc<<16+offset(size.sum)), uint64(at)))
			}
			m.flow(v, parameter, how|hashedFirst.when(at == 0))
		}
		at += m.packedSize(w)
	}
}

// hashedData notes the byte strings in a hash's input. One that a slot follows is a mapping's key.
func (m *machine) hashedData(start, size *value) {
	how := hashed | hashedAlone.when(size.has(raw))
	if !size.has(known) && offset(size.sum) == 32 {
		if slot, _ := m.read(start.sum + size.sum - 32); slot != nil && (slot.below(maxWords) || slot.op == opKeccak && slot.b != nil) {
			how |= textual
			keys := m.shared(mix(m.layout(slot, 5), 2))
			for _, t := range m.terms(size, nil) {
				if t.has(raw) {
					m.flow(t.value, keys, how)
				}
			}
		}
	}
	m.usedTerms(size, how)
}

func (m *machine) sload(op byte, location *value) *value {
	v := m.unknown(opSload)
	v.a, v.from = location, m.storageWord(op, location)
	return v
}

func (m *machine) sstore(op byte, location, v *value) {
	word := m.storageWord(op-1, location)
	if length := storedLength(v); length != nil {
		m.flow(length, word, stored)
	}
	if m.flow(v, word, stored); word != nil {
		m.written |= word.bit()
	}
}

// bit is a storage word's place in a set of them. Several share each.
func (v *variable) bit() uint64 { return 1 << (v.site % 64) }

// mayBeOwnWrite reports whether the path may itself have written the word that v was loaded from, as
// an initialiser does that sets an owner and then checks it.
func (m *machine) mayBeOwnWrite(v *value) bool { return v.from == nil || m.written&v.from.bit() != 0 }

// storageWord returns the variable for all the words that a location stands for, whatever its keys.
func (m *machine) storageWord(space byte, location *value) *variable {
	v := m.shared(mix(m.layout(location, 6), uint64(space)))
	if entry := location.withoutOffset(); entry.op == opKeccak && entry.b != nil {
		if keys := m.shared(mix(m.layout(entry, 6), 1)); keys != nil && entry == location {
			keys.holds = v
		} else if keys != nil {
			keys.uses |= structKey
		}
	}
	if v != nil && v.uses&inStorage == 0 {
		v.uses, v.site = v.uses|inStorage|fixedSlot.when(location.has(small)), uint32(len(m.named))
	}
	return v
}

// layout names a storage location without its keys and indexes, and notes the keys' use.
func (m *machine) layout(v *value, depth int) uint64 {
	m.fuel--
	switch {
	case v.has(known):
		return v.sum
	case depth == 0:
	case v.op == opKeccak && v.b != nil:
		mapping := mix(m.layout(v.a, depth-1), opKeccak)
		if v.turns == 0 { // once for each hash
			v.turns = 1
			m.flow(v.b, m.shared(mix(mapping, 1)), key)
			if v.a.op == opKeccak {
				m.used(v.b, innerKey)
				if v.a.b != nil {
					m.used(v.a.b, outerKey)
				}
			}
		}
		return mapping
	case v.op == opKeccak && v.a != nil:
		return mix(m.layout(v.a, depth-1), opAdd)
	case v.op == opAdd && v.b.below(maxWords):
		return m.layout(v.a, depth-1) + v.b.sum
	case v.op == opAdd:
		if base := v.b.withoutOffset(); base.op == opKeccak || base.has(known) {
			return m.layout(v.b, depth-1)
		}
		return m.layout(v.a, depth-1)
	}
	return v.sum
}

// storedLength returns n if v is 2n+1, as the length of a long byte string is stored.
func storedLength(v *value) *value {
	if v.op != opAdd || !v.b.equals(1) {
		return nil
	}
	if v = v.a; (v.scale() == 2 || v.op == opAdd) && v.a.has(raw) && v.a.from.uses&doubled != 0 {
		return v.a
	}
	return nil
}

// packedSize is the distance from a written word to the next, which abi.encodePacked may write over it.
func (m *machine) packedSize(word *write) int {
	size, steps := 32, 0
	for w := m.memory; word != nil && w != nil && w != word && steps < 4*maxHashed; w, steps = w.previous, steps+1 {
		if d := w.address - word.address; d > 0 && d < 32 && w.op != opMload {
			size = int(d)
		}
	}
	m.fuel -= steps / 4
	return size
}
