package bytecode

import (
	"slices"
	"unicode/utf8"
)

// effect is something that a function's code can do.
type effect uint16

const (
	readsContext effect = 1 << iota // the caller, the block, a balance or another account
	readsStorage
	readsImmutable
	callsStatic
	writesStorage
	logs
	calls
	sendsEther
	delegates
	delegatesFreely // to other code than a linked library's
	creates
	destroys

	reads  = readsContext | readsStorage | callsStatic
	writes = writesStorage | logs | calls | sendsEther | delegates | creates | destroys
)

const (
	identityPrecompile = 4
	lastPrecompile     = 0x11
	// maxMessage and maxListed bound a revert string, and each list in a function's behaviour.
	maxMessage = 256
	maxListed  = 32
	// maxRereads is how often the data of one event, error or return is read.
	maxRereads = 6
)

// signal is an event or an error.
type signal struct {
	indexed int
	types   []typ
	reads   int
}

func (m *machine) succeed() {
	fn := m.fn
	if m.dispatching() {
		m.receives = m.receives || m.facts&emptyCalldata != 0
		fn.succeeds = fn.succeeds || m.facts&(emptyCalldata|ruledOut) == 0
		return
	}
	fn.succeeds = true
	fn.open = fn.open || m.facts&callerChecked == 0
	if m.facts&ruledOut == 0 {
		fn.callers |= m.facts & callerChecked
	}
}

func (m *machine) returns(start, size *value) {
	if m.dispatching() {
		m.noteDeployed(start, size)
		return
	}
	fn := m.fn
	if fn.returns++; fn.returns > maxRereads {
		return
	}
	types, ok := m.encoded(start.sum, start.sum+size.sum)
	if !ok || len(types) == 0 {
		return
	}
	if v, w := m.read(start.sum); size.equals(32) && v != nil && v.below(2) && (m.vyper || w != nil && w.fresh) &&
		(fn.forks > 0 || fn.effects&writes != 0) {
		types[0].guess = word{boolean, 1} // the optimiser has cleaned the constant already
	}
	if fn.returns == 1 {
		fn.leftover = slices.ContainsFunc(m.stack[:m.height-2], func(v *value) bool { return v.has(label) })
		if size.below(32*maxHashed) && size.sum > 0 && fn.forks == 0 && m.facts&ruledOut == 0 {
			m.plainReturn(start.sum, size.sum, types)
		}
	}
	for _, t := range types {
		if t.from != nil {
			t.from.uses |= returned
		}
	}
	fn.outputs = merge(fn.outputs, types)
}

// plainReturn looks at the words that a function without a fork returns.
func (m *machine) plainReturn(start, size uint64, types []typ) {
	fn := m.fn
	fn.getter, fn.constant = true, true
	for at := uint64(0); at < size; at += 32 {
		v, _ := m.read(start + at)
		fn.getter = fn.getter && v != nil && m.field(v).op == opSload
		fn.constant = fn.constant && v != nil && v.has(known)
	}
	if size != 32 || !fn.constant || fn.slots > 0 || fn.effects != 0 {
		return
	}
	switch v, w := m.read(start); {
	case v.equals(0) && !m.vyper:
		types[0].from = m.shared(zeroConstant)
	case v.sum >= 6 && v.below(19) && (m.vyper || w != nil && w.fresh): // a count of digits, its mask folded away
		types[0].guess = word{unsigned, 1}
	}
}

// selectorAt reads the four bytes at an address: the end of a word, or the start of one.
func (m *machine) selectorAt(at uint64) (uint32, bool) {
	if offset(at)%32 == 28 {
		if v, _ := m.read(at - 28); v != nil && v.below(1<<32) && v.sum >= 1<<16 {
			return uint32(v.sum), true
		}
	}
	v, _ := m.read(at)
	if v == nil {
		return 0, false
	}
	if v.op == opOr { // abi.encodeWithSelector merges it into the first word
		for _, part := range [2]*value{v.a, v.b} {
			if selector, ok := m.leftAligned(part); ok {
				return selector, true
			}
		}
	}
	return m.leftAligned(v)
}

func (m *machine) reverts(start, size *value) {
	if i := slices.IndexFunc(m.stack[:min(m.height, 2)], func(v *value) bool { return v.has(label) }); i >= 0 && m.fn.exit == 0 {
		m.fn.exit = m.stack[i].sum
	}
	if size.below(4) || !size.has(known) && offset(size.sum)%32 == 0 {
		return
	}
	selector, ok := m.selectorAt(start.sum)
	switch {
	case !ok || selector == panicSelector:
	case selector == errorSelector:
		m.usedTerms(size, textual)
		if len(m.fn.messages) < maxListed {
			if message := m.message(start.sum + 36); len(message) > 0 && !slices.Contains(m.fn.messages, string(message)) && m.roomForType() {
				m.fuel -= len(message)
				m.types += len(message) / 32
				m.fn.messages = append(m.fn.messages, string(message))
			}
		}
	case offset(size.sum)%32 == 4 && m.mayDeclareErrors():
		s := m.errors[selector]
		if s == nil && len(m.errors) == maxSignals {
			m.overflowed = true
			return
		}
		if s == nil {
			s = &signal{}
			m.errors[selector] = s
			m.fuel -= 32
		}
		m.reread(s, start.sum+4, start.sum+size.sum)
		m.passWords(start.sum+4, size, mix(uint64(selector), opRevert), raised)
		if len(m.fn.raises) < maxListed && !slices.Contains(m.fn.raises, selector) && m.roomForType() {
			m.fn.raises = append(m.fn.raises, selector)
		}
	}
}

func (m *machine) reread(s *signal, start, end uint64) {
	if s.reads++; s.reads <= maxRereads {
		if types, ok := m.encoded(start, end); ok {
			s.types = merge(s.types, types)
		}
	}
}

// message reads a constant string whose length lies at an address. It lasts until the next call.
func (m *machine) message(at uint64) []byte {
	length, _ := m.read(at)
	if length == nil || !length.below(maxMessage+1) {
		return nil
	}
	m.text = m.text[:0]
	for uint64(len(m.text)) < length.sum {
		at += 32
		v, _ := m.read(at)
		if v == nil || !v.has(known) {
			return nil
		}
		n := m.numberOf(v)
		data := n.Bytes32()
		m.text = append(m.text, data[:]...)
	}
	if message := m.text[:length.sum]; utf8.Valid(message) && !slices.Contains(message, 0) {
		return message
	}
	return nil
}

func (m *machine) log(topics int) {
	start, size, first := m.operand(0), m.operand(1), m.operand(2)
	if !first.has(known) {
		return
	}
	n := m.numberOf(first)
	if n.BitLen() < 200 || trailingZeros(&n) > 56 { // no hash, so a parameter of an anonymous event
		return
	}
	id := n.Bytes32()
	s := m.events[id]
	if s == nil && len(m.events) == maxSignals {
		m.overflowed = true
		return
	}
	if s == nil {
		s = &signal{indexed: topics - 1}
		m.events[id] = s
		m.fuel -= 32
	}
	if s.indexed == topics-1 {
		m.reread(s, start.sum, start.sum+size.sum)
	}
	for i := 1; i < topics; i++ {
		m.flow(m.operand(2+i), m.shared(mix(first.sum, uint64(i))), topic)
	}
	m.passWords(start.sum, size, first.sum, emitted)
	if len(m.fn.emits) < maxListed && !slices.Contains(m.fn.emits, id) && m.roomForType() {
		m.fn.emits = append(m.fn.emits, id)
	}
}

// call runs any of the four calling instructions.
func (m *machine) call(op byte) *value {
	target, next := m.operand(1), 2
	precompile := target.below(lastPrecompile+1) && target.sum > 0
	if op == opCall || op == opCallcode {
		if next++; !m.operand(2).equals(0) {
			m.used(m.operand(2), numeric)
			m.fn.effects |= sendsEther
		}
	}
	in, inSize, out, outSize := m.operand(next), m.operand(next+1), m.operand(next+2), m.operand(next+3)
	m.fn.calls++
	m.fn.callee = 0
	if target.equals(identityPrecompile) {
		m.copy(opMcopy, out, in, outSize)
		return m.unknown(op)
	}
	m.usedTerms(inSize, payload)
	if m.vyper && target.from != nil && target.from.slot == nil {
		target.from.word = word{address, 20} // it loads an address without cleaning it
	}
	switch {
	case target.equals(1): // ecrecover takes a hash, v, r and s
		for _, at := range [3]uint64{0, 64, 96} {
			if v, _ := m.read(in.sum + at); v != nil {
				m.used(v, digest)
			}
		}
	case precompile:
	default:
		if op == opCall {
			m.fn.effects |= calls
		} else if op == opStaticcall {
			m.fn.effects |= callsStatic
			m.staticCalls = true
		} else if target.op != opPush20 {
			m.fn.effects |= delegatesFreely
		}
		if selector, ok := m.selectorAt(in.sum); ok {
			m.fn.callee = mix(uint64(selector), opReturn)
			m.passWords(in.sum+4, inSize, uint64(selector), passed)
		}
	}
	result := m.unknown(op)
	m.copy(opReturndatacopy, out, result, outSize)
	return result
}
