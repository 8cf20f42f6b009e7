package bytecode

const (
	// maxTurns is how often a branch with a known condition is followed one way.
	maxTurns = 12
	// maxChecks ends a loop that has checks but no fork.
	maxChecks = 1200
	// maxRepeats is how often one return address counts in a calling context. The optimiser shares
	// them between routines, but beyond this they are taken for recursion.
	maxRepeats = 2
	// manyVisits is the number of branches in context beyond which any repeat is taken for recursion.
	manyVisits = 1000
	visitSlots = 1 << 15
)

// explorer schedules paths, so that each side of each branch is run once in each calling context.
type explorer struct {
	// waiting holds paths that some input may take. unlikely holds the sides that a known condition
	// ruled out: a path that was cut short might have taken them, so they run last.
	waiting, unlikely []fork
	stacks            []*value

	visits  [visitSlots]visit
	visited []uint16
	// seen and stamp count how often each label occurs on a stack.
	seen  [1024]uint64
	stamp uint64
}

// fork is a path that was set aside.
type fork struct {
	path
	// stack is where its stack starts in explorer.stacks.
	stack int
	side  *side
}

// visit is a branch in one calling context.
type visit struct {
	key   uint64
	sides [2]side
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
}

func (m *machine) setAside(p path, s *side) fork {
	f := fork{path: p, stack: len(m.stacks), side: s}
	m.stacks = append(roomFor(m.stacks, p.height), m.stack[:p.height]...)
	if m.fuel -= 16 + p.height; len(m.stacks) > maxStacked || len(m.waiting)+len(m.unlikely) > maxWaiting {
		m.fuel = 0
	}
	return f
}

// roomFor makes room for n more items by doubling, which leaves less garbage than append does.
func roomFor[T any](list []T, n int) []T {
	if len(list)+n > cap(list) {
		return append(make([]T, 0, 2*(len(list)+n)), list...)
	}
	return list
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
		if m.path = f.path; f.side == nil || m.take(f.side) {
			copy(m.stack[:], m.stacks[f.stack:f.stack+f.height])
			m.run()
		}
	}
	for _, i := range m.visited {
		m.visits[i] = visit{}
	}
	m.visited = m.visited[:0]
	m.spent += fuel - m.fuel
	return m.fuel > 0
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
	key = mix(key, uint64(m.pc)) | 1
	m.fuel -= 2 + m.height/2
	for i := key >> 32 % visitSlots; ; i = (i + 1) % visitSlots {
		switch v := &m.visits[i]; v.key {
		case 0:
			if m.visited = append(m.visited, uint16(i)); len(m.visited) > visitSlots*3/4 {
				m.fuel = 0
			}
			v.key = key
			return v
		case key:
			return v
		}
	}
}

// turned returns the current path, moved to pc.
func (m *machine) turned(pc int, f facts) path {
	p := m.path
	p.pc, p.facts = pc, p.facts|f
	return p
}
