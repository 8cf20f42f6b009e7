package bytecode

const (
	freePointer = 0x40
	// unknownSpan is how far a copy of unknown size is taken to reach.
	unknownSpan = 96
	// maxHistory is how many writes back a read looks.
	maxHistory = 1500
	// savedLabel in value.turns marks a return address that Vyper keeps in memory.
	savedLabel = 0xff
)

// write is one change to memory. Paths share their history, so a fork copies nothing.
type write struct {
	address, size uint64
	previous      *write
	// value is the word that was written, or the source address of a copy.
	value *value
	// source is where an encoder read the word from, or 0.
	source uint64
	loop   loopTurn
	op     byte
	// fresh is set when the encoder itself made the word, so that a mask on it is the encoder's.
	fresh bool
	// enum is set when the word was checked as a member of an enum is.
	enum bool
}

func (m *machine) record(w write) {
	w.previous = m.memory
	m.memory = m.writes.next()
	*m.memory = w
}

func isLow(address uint64) bool { return address <= freePointer && address%32 == 0 }

func (m *machine) mstore(address, v *value) {
	if m.vyper && v.turns != savedLabel && m.isReturnAddress(v) {
		v.is, v.turns = v.is|label, savedLabel
		m.salt += mix(v.sum, 0)
	}
	switch {
	case isLow(address.sum):
		m.fn.allocates = m.fn.allocates || address.sum == freePointer && m.inDecoder() && !m.fn.looked
		m.low[address.sum/32] = v
	case address.sum == 28 && v.op == opFirstWord:
		m.low[0] = m.selector()
	default:
		if v.from != nil && !m.inDecoder() {
			m.used(v, buffered|packed.when(offset(address.sum)%4 != 0))
		}
		if !m.vyper {
			v.is &^= lengthMarks
		}
		m.record(write{
			op: opMstore, address: address.sum, size: 32, value: v, loop: m.loop,
			source: m.loaded, fresh: v.epoch >= m.encoding, enum: v == m.member,
		})
		m.loaded, m.member, m.loop = 0, nil, loopTurn{}
	}
}

func (m *machine) mload(address *value) *value {
	if address.sum == freePointer {
		m.encoding, m.loaded, m.member, m.loop = m.returned, 0, nil, loopTurn{}
	} else if !isLow(address.sum) {
		m.loaded = address.sum
	}
	v, _ := m.read(address.sum)
	if v == nil && !address.has(known) {
		// An element at an unknown index is like the first.
		for _, t := range m.terms(address, nil) {
			if t.times >= 32 {
				v, _ = m.read(address.sum - t.sum*uint64(t.times))
				break
			}
		}
		if v != nil && v.has(known) {
			v = nil
		}
	}
	if v != nil && v.has(raw) && m.vyper {
		m.indexedCopy(address, v.from.slot)
	}
	if v == nil {
		v = m.newValue(opMload, fingerprint(opMload, address.sum, 0), 0)
		m.record(write{op: opMload, address: address.sum, size: 32, value: v})
	}
	return v
}

// read returns the word at an address and the write that put it there. Either may be nil.
func (m *machine) read(address uint64) (*value, *write) {
	if isLow(address) && m.low[address/32] != nil {
		return m.low[address/32], nil
	}
	var first *write
	steps := 0
	w := m.memory
	for ; w != nil && steps < maxHistory; w, steps = w.previous, steps+1 {
		at := address - w.address
		if at >= w.size || at != 0 && (w.op == opMstore || w.op == opMload) {
			continue
		}
		if first == nil {
			first = w
		}
		if w.op != opMcopy {
			break
		}
		address = w.value.sum + at
	}
	m.fuel -= steps / 4
	if w == nil || steps == maxHistory {
		if first != nil {
			return m.newValue(opMload, fingerprint(opMload, address, 0), 0), first
		}
		return nil, nil
	}
	if w.op == opMstore || w.op == opMload {
		if steps > 48 && first == w { // a variable of Vyper's is read again and again
			m.record(*w)
		}
		return w.value, first
	}
	v := m.copied(w, address-w.address)
	if first == w && !v.has(known) { // so that the next read gets the same value, with its marks
		m.record(write{op: opMload, address: address, size: 32, value: v})
	}
	return v, first
}

// readEncoded is read for data that may have been copied word by word, and so out of step with the
// words after its selector. It returns nil for a word that was partly overwritten.
func (m *machine) readEncoded(address uint64) *value {
	w, steps := m.memory, 0
	for ; w != nil && steps < maxHistory; w, steps = w.previous, steps+1 {
		at := address - w.address
		if at >= w.size || w.op == opMload && at != 0 {
			continue
		}
		if w.op == opMcopy {
			address = w.value.sum + at
		} else if w.op != opMstore || at == 0 {
			break
		} else if address = w.source + at; w.source == 0 {
			w = nil
			break
		}
	}
	m.fuel -= steps / 4
	switch {
	case w == nil || steps == maxHistory:
		return nil
	case w.op == opMstore || w.op == opMload:
		return w.value
	}
	return m.copied(w, address-w.address)
}

// copied returns the word at a distance from the start of a copy.
func (m *machine) copied(w *write, at uint64) *value {
	switch {
	case w.op == opCalldatacopy && w.value.op == opCalldatasize:
		return m.number(0) // compilers zero memory by copying from past the end
	case w.op == opCalldatacopy:
		return m.calldataload(w.value, int(at), true)
	case w.op == opCodecopy && w.value.below(uint64(len(m.code))):
		if start := w.value.sum + at; start < uint64(len(m.code)) {
			var word [32]byte
			copy(word[:min(32, w.size-at)], m.code[start:])
			return m.constant(opCodecopy, word[:])
		}
	}
	v := m.newValue(w.op, fingerprint(w.op, w.address+at, w.value.sum), 0)
	if w.op == opReturndatacopy && w.source != 0 && at < 256 {
		v.from = m.shared(mix(w.source, at))
	} else if w.op == opCodecopy && m.vyper { // an immutable that is not filled in yet
		v.from = m.shared(mix(w.value.sum+at, opCodecopy))
	}
	return v
}

// copy runs an instruction that copies into memory.
func (m *machine) copy(op byte, to, from, size *value) {
	if op == opCalldatacopy {
		m.calldatacopy(from, size)
	}
	w := write{op: op, address: to.sum, size: unknownSpan, value: from}
	if op == opReturndatacopy {
		w.source = m.fn.callee
	}
	if size.below(maxOffset) {
		w.size = size.sum
	} else if m.vyper {
		w.size = 64 // its variables follow each other at fixed addresses
	}
	if w.size == 0 {
		return
	}
	if end := to.sum + w.size; to.has(small) && end%32 == 0 && w.size < 32 {
		// Dispatchers fill the end of a zero word with the selector or with a row of a table.
		var v *value
		if op == opCalldatacopy && from.equals(0) && w.size == 4 {
			v = m.selector()
		} else if op == opCodecopy && from.below(MaxSize) && from.sum+w.size <= uint64(len(m.code)) {
			v = m.constant(op, m.code[from.sum:from.sum+w.size])
		}
		if v != nil {
			m.mstore(m.number(end-32), v)
			return
		}
	}
	for i := range m.low {
		if at := uint64(32 * i); (at-w.address < w.size || w.address-at < 32) && (at != freePointer || m.vyper || size.has(known)) {
			m.low[i] = nil
		}
	}
	m.record(w)
}

// isReturnAddress reports whether v is the place after a jump, pushed or counted from PC.
func (m *machine) isReturnAddress(v *value) bool {
	pushed := v.op == opPush2 || v.op == opAdd && (v.a.op == opPC || v.b.op == opPC)
	return pushed && v.sum > 0 && m.isDestination(v.sum) && m.code[v.sum-1] == opJump
}
