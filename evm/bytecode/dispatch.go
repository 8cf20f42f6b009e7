package bytecode

const (
	maxFunctions = 1024
	// maxBuckets bounds the jump tables that are enumerated.
	maxBuckets = 1024
)

// entry is where the dispatcher sends one selector.
type entry struct {
	selector uint32
	start    fork
	// aligned is set when the selector was compared where it stands, as msg.sig is.
	aligned bool
}

func (m *machine) dispatching() bool { return m.fn == &m.fallback }

func (m *machine) selector() *value {
	return m.newValue(opSelector, fingerprint(opSelector, 0, 0), ofSelector)
}

// dispatch handles a branch that compares the selector with a constant. It records the side that
// matches as a function's entry, and returns the other.
func (m *machine) dispatch(j *junction) (way int, ok bool) {
	for _, outcome := range [2]bool{true, false} {
		e, ok := m.matches(j.root, outcome, 2)
		if !ok {
			continue
		}
		way := j.wayIf(outcome)
		if _, seen := m.entered[e.selector]; !seen && m.facts&(emptyCalldata|ruledOut) == 0 {
			m.entered[e.selector] = struct{}{}
			e.start = m.setAside(m.turned(j.to[way], 0), nil)
			if m.entries = append(m.entries, e); len(m.entries) >= maxFunctions {
				m.fuel = 0
			}
		}
		return 1 - way, true
	}
	return 0, false
}

// matches finds the selector that the call must have if v is as true as holds says.
func (m *machine) matches(v *value, holds bool, depth int) (entry, bool) {
	switch {
	case v.has(known):
	case v.op == opEq && holds, v.op == opXor && !holds:
		return m.compared(v.a, v.b)
	case v.op == opSub && !holds && v.a.has(known):
		return m.compared(v.b, v.a)
	case v.op == opSub && !holds && v.a.op != opSub:
		return m.compared(v.a, v.b)
	case depth > 0 && (v.op == opAnd && holds || v.op == opOr && !holds):
		for _, part := range [2]*value{v.a, v.b} {
			root, same := part.condition()
			if e, ok := m.matches(root, same == holds, depth-1); ok {
				return e, true
			}
		}
	case !holds: // the selector less a constant, which may be 0, is zero
		if n := fingerprint(opSelector, 0, 0) - v.sum; n < 1<<32 {
			return entry{selector: uint32(n)}, true
		}
	}
	return entry{}, false
}

func (m *machine) compared(v, with *value) (entry, bool) {
	if v.op == opSelector && with.below(1<<32) {
		return entry{selector: uint32(with.sum)}, true
	}
	if selector, ok := m.leftAligned(with); ok && m.field(v).op == opFirstWord {
		return entry{selector: selector, aligned: true}, true
	}
	return entry{}, false
}

// leftAligned reads a constant that has four bytes at its start and zeros after them.
func (m *machine) leftAligned(v *value) (uint32, bool) {
	if !v.has(known) || v.has(small) {
		return 0, false
	}
	n := m.numberOf(v)
	return uint32(n[3] >> 32), trailingZeros(&n) >= 224
}

// enumerate queues one path for each value of v, if v is a hash of the selector that indexes a
// jump table. Vyper has one such table, or two in a row when it optimises for size.
func (m *machine) enumerate(v *value) bool {
	if v.has(known) || v.b == nil || !v.b.below(maxBuckets) || v.a.op == opEq || v.a.op == opIszero {
		return false
	}
	buckets := v.b.sum
	switch {
	case v.op == opAnd && buckets&(buckets+1) == 0:
		buckets++
	case v.op != opMod || buckets == 0:
		return false
	}
	for i := uint64(0); i < buckets && m.fuel > 0; i++ {
		p := m.turned(m.pc+1, 0)
		p.salt = mix(p.salt, i)
		m.stack[m.height-1] = m.number(i)
		m.queue(p, nil)
	}
	return true
}
