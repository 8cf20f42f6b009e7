package bytecode

// junction is a JUMPI. Its sides are 0 for falling through, and 1 for jumping.
type junction struct {
	to    [2]int
	fates [2]place
	// root is the condition without its negations. The jump is made when it is as true as holds says.
	root  *value
	holds bool
}

// outcome is the truth of root on a side.
func (j *junction) outcome(way int) bool { return j.holds == (way == 1) }

// wayIf is the side that is taken when root has this truth.
func (j *junction) wayIf(outcome bool) int { return int(truth(outcome == j.holds)) }

// telling reports whether anything can be learnt from running a side.
func (j *junction) telling(way int) bool { return j.fates[way]&silent == 0 }

// branch runs a JUMPI. It sets m.pc, and reports whether the current path goes on.
func (m *machine) branch(target, cond *value) bool {
	j := junction{to: [2]int{m.pc + 1, len(m.code)}, fates: [2]place{m.fate(m.pc + 1), doomed | silent}}
	if target.has(small) && m.isDestination(target.sum) {
		j.to[1] = int(target.sum)
		j.fates[1] = m.fate(j.to[1])
	}
	j.root, j.holds = cond.condition()
	if j.root.has(ofSelector) && m.dispatching() {
		if way, ok := m.dispatch(&j); ok {
			m.pc = j.to[way]
			return j.telling(way)
		}
	}

	way, certain := m.predict(&j)
	if !certain && j.fates[0] != 0 && j.fates[1] != 0 && (j.fates[0]|j.fates[1])&bare != 0 {
		// The last check before a body that only reverts. Checks fail on a difference or an excess.
		passing := j.wayIf(j.root.op == opEq)
		if j.fates[1-passing]&bare == 0 {
			passing = 1 - passing
		}
		j.fates[passing] = 0
	}
	if !certain && j.fates[way] != 0 && j.fates[1-way] == 0 {
		way = 1 - way
	}
	if j.fates[way] == 0 && j.fates[1-way] != 0 {
		return m.pass(&j, way, certain)
	}
	m.checked = 0
	if certain {
		return m.follow(&j, way)
	}
	return m.split(&j, way)
}

// predict picks the side to run first, and says whether the condition is known. It prefers to
// enter a loop, even an empty one, so that the code after the loop sees the work of one turn.
func (m *machine) predict(j *junction) (way int, certain bool) {
	root := j.root
	emptyLoop := !m.vyper && root.op == opLt && root.a.equals(0) && root.b.equals(0)
	switch {
	case root.has(known) && !emptyLoop:
		return j.wayIf(!root.equals(0)), true
	case root.sum == m.decided && !emptyLoop:
		return j.wayIf(m.outcome), true
	case root.op == opLt && j.to[1] > m.pc:
		return j.wayIf(true), false
	}
	return 0, false
}

// pass goes through a check: a branch whose other side reverts. Any number of paths may.
func (m *machine) pass(j *junction, way int, certain bool) bool {
	if failing := 1 - way; j.telling(failing) {
		if s := &m.visit().sides[failing]; !s.queued {
			s.queued = true
			m.queue(m.turned(j.to[failing], 0), nil)
		}
	}
	m.check(j.root, j.outcome(way), j.fates[1-way])
	again := !certain && m.checked == m.pc && m.checkedAt >= m.returned // a loop that ends in a revert
	m.checked, m.checkedAt = m.pc, m.epoch
	m.pc = j.to[way]
	m.checks++
	return m.checks < maxChecks && !again
}

// follow takes the side that a known condition leads to, or else leaves a loop that has run long.
func (m *machine) follow(j *junction, way int) bool {
	sides, other, root := &m.visit().sides, 1-way, j.root
	// Old Vyper saves variables and checks arrays in short loops, which must run to their end.
	short := m.turning == m.pc && m.checks-m.turnedAt <= 2
	endless := root.op == opXor && root.a.sum > root.b.sum // entered against its condition, with the counter past its bound
	patient := m.vyper && !endless && (m.checks < maxChecks/8 || short && m.checks < maxChecks)
	m.turning, m.turnedAt = m.pc, m.checks
	if m.checks++; sides[way].turns >= maxTurns && !patient {
		m.pc, m.checks = j.to[other], 0
		return j.telling(other) && m.take(&sides[other])
	}
	sides[way].turns = min(sides[way].turns+1, maxTurns)

	if s := &sides[other]; !s.taken && s.turns == 0 && j.telling(other) {
		unlikely := m.turned(j.to[other], ruledOut)
		if root.has(known) && (root.op == opLt || m.vyper && (root.op == opEq || root.op == opXor)) {
			unlikely.facts = m.facts // the exit of a loop, which a later turn would take
		}
		if !s.queued {
			s.queued, s.unlikely = true, uint16(len(m.unlikely))
			m.unlikely = append(m.unlikely, m.setAside(unlikely, s))
		} else if sides[way].turns == 2 && root.op == opLt && root.a.equals(1) && int(s.unlikely) < len(m.unlikely) {
			// A fork in a loop ends the path on the second turn; go on with the work of the first.
			m.unlikely[s.unlikely] = m.setAside(unlikely, s)
		}
	}
	if root.op == opLt && root.a.below(2) && root.b.below(maxWords) && root.b.a == nil {
		m.loop = loopTurn{uint16(root.a.sum + 1), uint16(root.b.sum)}
	}
	m.pc = j.to[way]
	return j.telling(way)
}

// split queues one side of a branch on an unknown condition, and takes the other.
func (m *machine) split(j *junction, way int) bool {
	sides, other := &m.visit().sides, 1-way
	m.checks, m.turning = 0, 0
	if !m.vyper || !j.root.testsLength() {
		m.fn.forks++
	}
	if j.telling(other) && (!sides[other].taken || sides[other].restricted) {
		here := m.path
		m.assume(j.root, j.outcome(other))
		m.queue(m.turned(j.to[other], 0), &sides[other])
		m.path = here
	}
	m.assume(j.root, j.outcome(way))
	m.pc = j.to[way]
	return j.telling(way) && m.take(&sides[way])
}
