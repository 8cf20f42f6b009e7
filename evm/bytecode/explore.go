package bytecode

const (
	// maxTurns is how often a branch with a known condition is followed one way.
	maxTurns = 12
	// maxChecks ends a loop that has checks but no fork.
	maxChecks = 1200
	// maxRepeats is how often one return address counts in a calling context. The optimiser shares
	// them between routines, but beyond this they are taken for recursion.
	maxRepeats = 2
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
	m.stacks = append(m.stacks, m.stack[:p.height]...)
	m.fuel -= 16 + p.height/2
	return f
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
	for _, v := range m.stack[:m.height] {
		if v.has(label) {
			seen := &m.seen[v.sum%uint64(len(m.seen))]
			if *seen = max(*seen, m.stamp) + 1; *seen-m.stamp <= maxRepeats {
				key = mix(key, v.sum)
			}
		}
	}
	key = mix(key, uint64(m.pc)) | 1
	m.fuel -= 2 + m.height/8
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

// branch runs a JUMPI. It sets m.pc, and reports whether the current path goes on.
func (m *machine) branch(target, cond *value) bool {
	// Index 0 stands for falling through, and 1 for jumping.
	to := [2]int{m.pc + 1, len(m.code)}
	fates := [2]place{m.fate(to[0]), doomed | silent}
	if target.has(small) && m.isDestination(target.sum) {
		to[1] = int(target.sum)
		fates[1] = m.fate(to[1])
	}
	root, holds := cond.condition()
	if root.has(ofSelector) && m.dispatching() {
		if way, ok := m.dispatch(root, holds, to); ok {
			m.pc = to[way]
			return fates[way]&silent == 0
		}
	}

	way, certain := m.predict(root, holds, to[1] <= m.pc)
	if fates[0] != 0 && fates[1] != 0 && (fates[0]|fates[1])&bare != 0 && !certain {
		// The last check before a body that only reverts. Checks fail on a difference or an excess.
		passing := int(truth(holds == (root.op == opEq)))
		if fates[1-passing]&bare == 0 {
			passing = 1 - passing
		}
		fates[passing] = 0
	}
	if !certain && fates[way] != 0 && fates[1-way] == 0 {
		way = 1 - way
	}
	other := 1 - way
	if fates[other] != 0 && fates[way] == 0 {
		if fates[other]&silent == 0 {
			if s := &m.visit().sides[other]; !s.queued {
				s.queued = true
				m.waiting = append(m.waiting, m.setAside(m.turned(to[other], 0), nil))
			}
		}
		m.check(root, holds == (way == 1), fates[other])
		again := !certain && m.checked == m.pc && m.checkedAt >= m.returned // a loop that ends in a revert
		m.checked, m.checkedAt = m.pc, m.epoch
		m.pc = to[way]
		m.checks++
		return m.checks < maxChecks && !again
	}
	m.checked = 0

	sides := &m.visit().sides
	// Old Vyper saves variables and checks arrays in short loops, which must run to their end.
	short := m.turning == m.pc && m.checks-m.turnedAt <= 2
	patient := m.vyper && (m.checks < maxChecks/8 || short && m.checks < maxChecks)
	m.turning, m.turnedAt = m.pc, m.checks
	if m.checks++; certain && (sides[way].turns < maxTurns || patient) {
		sides[way].turns = min(sides[way].turns+1, maxTurns)
		unlikely := m.turned(to[other], ruledOut)
		if root.has(known) && (root.op == opLt || m.vyper && (root.op == opEq || root.op == opXor)) {
			unlikely.facts = m.facts // the exit of a loop, which a later turn would take
		}
		switch s := &sides[other]; {
		case s.taken || s.turns > 0 || fates[other]&silent != 0:
		case !s.queued:
			s.queued, s.unlikely = true, uint16(len(m.unlikely))
			m.unlikely = append(m.unlikely, m.setAside(unlikely, s))
		case sides[way].turns == 2 && root.op == opLt && root.a.equals(1) && int(s.unlikely) < len(m.unlikely):
			// A fork in a loop ends the path on the second turn; go on with the work of the first.
			m.unlikely[s.unlikely] = m.setAside(unlikely, s)
		}
		if root.op == opLt && root.a.below(2) && root.b.below(maxWords) && root.b.a == nil {
			m.loop = loopTurn{uint16(root.a.sum + 1), uint16(root.b.sum)}
		}
		m.pc = to[way]
		return fates[way]&silent == 0
	}
	m.checks = 0
	if certain { // leave a long loop early
		m.pc = to[other]
		return fates[other]&silent == 0 && m.take(&sides[other])
	}

	if !m.vyper || !root.testsLength() {
		m.fn.forks++
	}
	before := m.path
	for _, w := range [2]int{other, way} {
		m.path = before
		m.pc = to[w]
		m.assume(root, holds == (w == 1))
		if w == other && fates[w]&silent == 0 {
			m.waiting = append(m.waiting, m.setAside(m.path, &sides[w]))
		}
	}
	return fates[way]&silent == 0 && m.take(&sides[way])
}

// turned returns the current path, moved to pc.
func (m *machine) turned(pc int, f facts) path {
	p := m.path
	p.pc, p.facts = pc, p.facts|f
	return p
}

// predict picks the side to run first, and says whether the condition is known. It prefers to
// enter a loop, so that the code after the loop sees the work of one turn.
func (m *machine) predict(root *value, holds, backward bool) (way int, certain bool) {
	emptyLoop := !m.vyper && root.op == opLt && root.a.equals(0) && root.b.equals(0)
	switch {
	case root.has(known) && !emptyLoop:
		return int(truth(root.equals(0) != holds)), true
	case root.sum == m.decided && !emptyLoop:
		return int(truth(m.outcome == holds)), true
	case root.op == opLt && !backward:
		return int(truth(holds)), false
	}
	return 0, false
}
