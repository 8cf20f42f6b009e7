package bytecode

const (
	// maxTurns is how often a branch with a known condition is followed one way.
	maxTurns = 12
	// maxChecks ends a loop that has checks but no fork.
	maxChecks = 1200
	// maxRepeats is how often one return address counts in a calling context. The optimiser shares
	// them between routines, but beyond this they are taken for recursion.
	maxRepeats = 2
	// manyVisits is the number of branches in context beyond which a function is explored sparingly: any
	// repeat is taken for recursion, and branches become familiar.
	manyVisits = 300
	// manyContexts is the number of contexts, beyond manyVisits, after which a branch is familiar.
	manyContexts = 3
	visitSlots   = 1 << 13
)

// explorer schedules paths, so that each side of each branch is run once in each calling context.
type explorer struct {
	// waiting holds paths that some input may take. unlikely holds the sides that a known condition
	// ruled out: a path that was cut short might have taken them, so they run last.
	waiting, unlikely []fork
	// cells holds their stacks. saved is the one that was last set aside or resumed, up to savedHeight.
	cells       arena[cell]
	saved       [maxStack + 1]*cell
	savedHeight int

	visits  [visitSlots]visit
	visited []uint16
	// seen and stamp count how often each label occurs on a stack.
	seen  [1024]uint64
	stamp uint64
}

// fork is a path that was set aside.
type fork struct {
	path
	top  *cell
	side *side
}

// cell is a word on the stack of a fork. Forks share the words that their stacks start with.
type cell struct {
	*value
	under *cell
}

// visit is a branch in one calling context.
type visit struct {
	key   uint64
	sides [2]side
	// contexts counts, in the record of a branch with no context, those that it has been run in.
	contexts uint16
}

type side struct {
	// turns counts the times that a known condition led here.
	turns uint8
	// taken is set once an unknown condition has; queued, once it has been set aside.
	taken, queued bool
	// unlikely is its place among the unlikely paths.
	unlikely uint16
	// restricted is set if the path that took it had checked the caller.
	restricted bool
	// familiar is set if the branch has been run in many other contexts.
	familiar bool
}

func (m *machine) setAside(p path, s *side) fork {
	f, i := fork{path: p, side: s}, 0
	for ; i < min(p.height, m.savedHeight) && m.saved[i].value == m.stack[i]; i++ {
		f.top = m.saved[i]
	}
	for ; i < p.height; i++ {
		m.saved[i] = m.cells.next()
		*m.saved[i] = cell{m.stack[i], f.top}
		f.top = m.saved[i]
	}
	m.savedHeight = p.height
	if m.fuel -= 16 + p.height; len(m.waiting)+len(m.unlikely) > maxWaiting {
		m.fuel = 0
	}
	return f
}

// queue sets a path aside that some input may take.
func (m *machine) queue(p path, s *side) { m.waiting = append(m.waiting, m.setAside(p, s)) }

func (m *machine) resume(f *fork) {
	m.savedHeight = f.height
	for i, c := f.height-1, f.top; c != nil; i, c = i-1, c.under {
		m.stack[i], m.saved[i] = c.value, c
	}
	m.run()
}

// explore runs every path from start, as far as the fuel goes, and reports whether it sufficed.
func (m *machine) explore(start fork, fuel int) bool {
	m.fuel = fuel
	m.waiting, m.unlikely = append(m.waiting[:0], start), m.unlikely[:0]
	for next := 0; m.fuel > 0 && (len(m.waiting) > 0 || next < len(m.unlikely)); {
		var f *fork
		if last := len(m.waiting) - 1; last >= 0 {
			f, m.waiting = &m.waiting[last], m.waiting[:last]
		} else if f, next = &m.unlikely[next], next+1; f.side.turns > 0 {
			continue
		}
		if m.path = f.path; f.side == nil || !m.redundant(f) && m.take(f.side) {
			m.resume(f)
		}
	}
	for _, i := range m.visited {
		m.visits[i] = visit{}
	}
	m.visited = m.visited[:0]
	m.spent += fuel - m.fuel
	return m.fuel > 0
}

// redundant reports whether a path would only show another way through a familiar routine, from which
// an earlier path has returned. Deep trees of calls would otherwise cost the product of their branches.
func (m *machine) redundant(f *fork) bool {
	if !f.side.familiar {
		return false
	}
	for v := f.top; v != nil; v = v.under {
		if v.has(label) && v.op == opPush2 {
			// It might have skipped a check of the caller.
			m.fn.open = m.fn.open || v.has(jumpedTo) && f.facts&(callerChecked|ruledOut) == 0
			return v.has(jumpedTo)
		}
	}
	return false
}

// take claims a side for the current path, unless an earlier path has it.
func (m *machine) take(s *side) bool {
	restricted := m.facts&callerChecked != 0
	if s.taken {
		if s.restricted && m.facts&ruledOut == 0 { // this path ends as the earlier one does
			m.fn.callers |= m.facts & callerChecked
			m.fn.open = m.fn.open || !restricted
		}
		return false
	}
	s.taken, s.restricted = true, restricted
	return true
}

// visit finds the record of the branch at m.pc. Its context is the return addresses on the stack.
func (m *machine) visit() *visit {
	m.stamp += maxStack
	key := m.salt + uint64(m.facts&emptyCalldata)
	repeats := uint64(maxRepeats)
	if len(m.visited) > manyVisits {
		repeats = 1
	}
	for _, v := range m.stack[:m.height] {
		if v.has(label) {
			seen := &m.seen[v.sum%uint64(len(m.seen))]
			if *seen = max(*seen, m.stamp) + 1; *seen-m.stamp <= repeats {
				key = mix(key, v.sum)
			}
		}
	}
	m.fuel -= 2 + m.height/2
	v, first := m.visitOf(mix(key, uint64(m.pc)))
	if first && len(m.visited) > manyVisits {
		anywhere, _ := m.visitOf(mix(uint64(m.pc), opJumpi))
		anywhere.contexts++
		familiar := side{familiar: anywhere.contexts > manyContexts}
		v.sides = [2]side{familiar, familiar}
	}
	return v
}

// visitOf returns the record with this key, and whether it is new.
func (m *machine) visitOf(key uint64) (_ *visit, first bool) {
	key |= 1
	for i := key >> 32 % visitSlots; ; i = (i + 1) % visitSlots {
		switch v := &m.visits[i]; v.key {
		case 0:
			if m.visited = append(m.visited, uint16(i)); len(m.visited) > visitSlots*3/4 {
				m.fuel = 0
			}
			v.key = key
			return v, true
		case key:
			return v, false
		}
	}
}

// turned returns the current path, moved to pc.
func (m *machine) turned(pc int, f facts) path {
	p := m.path
	p.pc, p.facts = pc, p.facts|f
	return p
}
