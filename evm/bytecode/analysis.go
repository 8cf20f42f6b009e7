package bytecode

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
)

// Work is counted in fuel, of which a plain instruction takes one unit.
const (
	routineFuel  = 1_500_000
	contractFuel = 5_000_000
	// typeFuel is the price of each type in a result, which is kept to the end.
	typeFuel = 32
)

// These bound memory, whatever fuel is left, to about 11 MB in all. The first five count for one function.
const (
	maxValues  = 112_000
	maxWides   = 16_000
	maxWrites  = 20_000
	maxCells   = 20_000
	maxWaiting = 3_000
	maxTypes   = 5_000
	maxSignals = 512 // events, and errors
	// keptValues is the most that a machine may have held and still be kept for the next contract.
	keptValues = 32 << 10
)

// findings is what has been learnt of the contract as a whole.
type findings struct {
	fallback routine
	receives bool
	entries  []entry
	entered  map[uint32]struct{}
	events   map[[32]byte]*signal
	errors   map[uint32]*signal
	// staticCalls is set once a STATICCALL is seen.
	staticCalls bool
	// tron is set once an opcode of Tron's is seen.
	tron bool
	// validates is set once a decoder is seen to reject dirty words, as ABI coder v2 does.
	validates bool
	// lateCleaning is positive if addresses are cleaned more often on use than on decoding, as they
	// are before solc 0.4.5.
	lateCleaning int
	// deployed is the part of the code that is returned, as creation code does.
	deployed []byte
	// types counts the types and the words of text that were read, and overflowed is set once something was left out.
	types      int
	overflowed bool
}

// routine is what has been learnt of one function.
type routine struct {
	selector        uint32
	root            *slot
	slots           int
	inputs, outputs []typ
	effects         effect

	refusesEther, succeeds bool
	// lost is set when a path jumped to a place that is not known, or the fuel ran out.
	lost bool
	// callers says how successful paths checked the caller; open is set if one did not.
	callers facts
	open    bool
	// getter and constant are set when the one path returns stored words, or constants.
	getter, constant bool
	// leftover is set when a return address is left on the stack, as solc's own getters leave one.
	leftover bool
	emits    [][32]byte
	raises   []uint32
	messages []string

	forks, calls, returns int
	// callee names the function that was called last, or is 0.
	callee uint64
	// index is the value that was last checked to be under a constant, bound.
	index *value
	bound int
	// readsRawData is set once the function checks the size of msg.data, to read more than arguments.
	readsRawData bool
	// exit is the outermost return address that a reverting path held.
	exit uint64
	// decoder is the return address of a routine that decodes all arguments, at decoderAt on the stack.
	// looked is set once it has loaded an argument or checked the size of one; allocates, if it allocated before.
	decoder           *value
	decoderAt         int
	looked, allocates bool
	// arrayStart is where a decoder last began an array.
	arrayStart int
	// walk is the first element of an array that a loop has begun to run over.
	walk group
	// loader is the instruction that last loaded an argument, and loadedTo the end of that word.
	loader, loadedTo int
	// headAt is the instruction that checks the size of the arguments.
	headAt int
}

// untouched reports whether the function has yet to do anything but decode.
func (r *routine) untouched() bool { return r.effects&^readsImmutable == 0 }

var machines sync.Pool

// withMachine explores the dispatcher of code, and hands over the machine for the rest.
func withMachine(code []byte, use func(m *machine, complete bool)) {
	m, _ := machines.Get().(*machine)
	if m == nil {
		m = &machine{shapes: opcodeShapes()}
		m.values.bound(maxValues, &m.fuel)
		m.wides.bound(maxWides, &m.fuel)
		m.cells.bound(maxCells, &m.fuel)
		m.writes.bound(maxWrites, &m.fuel)
		m.variables.bound(maxVariables, &m.fuel)
		m.slots.bound(2*maxWords, &m.fuel)
		m.named = map[uint64]*variable{}
		m.entered, m.events, m.errors = map[uint32]struct{}{}, map[[32]byte]*signal{}, map[uint32]*signal{}
	}
	m.load(code)
	m.values.used, m.writes.used, m.variables.used, m.spent, m.epoch = 0, 0, 0, 0, 0
	m.wides.used, m.cells.used, m.savedHeight, m.links = 0, 0, 0, m.links[:0]
	m.findings = findings{entries: m.entries[:0], entered: m.entered, events: m.events, errors: m.errors}
	clear(m.named)
	clear(m.entered)
	clear(m.events)
	clear(m.errors)
	m.fn = &m.fallback
	var start path
	if m.vyper && m.holdsFrames() {
		// Old Vyper pushes a string word by word, so a path may pop more words than it pushed.
		for filler := m.unknown(opMload); start.height < 24; start.height++ {
			m.stack[start.height] = filler
		}
	}
	use(m, m.explore(m.setAside(start, nil), routineFuel))
	clear(m.choices)
	m.code, m.version, m.deployed = nil, nil, nil
	if len(m.values.chunks)*arenaChunk <= keptValues {
		machines.Put(m)
	}
}

func (m *machine) analyze(complete bool) *Result {
	// Beside a dispatcher, a comparison with msg.sig is the fallback's own business.
	if slices.ContainsFunc(m.entries, func(e entry) bool { return !e.aligned }) {
		for i, e := range m.entries {
			if e.aligned {
				complete = m.explore(m.entries[i].start, m.share(len(m.entries))) && complete
			}
		}
		m.entries = slices.DeleteFunc(m.entries, func(e entry) bool { return e.aligned })
	}
	slices.SortFunc(m.entries, func(a, b entry) int { return cmp.Compare(a.selector, b.selector) })

	routines := make([]routine, len(m.entries))
	values, writes, wides, cells := m.values.used, m.writes.used, m.wides.used, m.cells.used
	for i, e := range m.entries {
		m.values.used, m.writes.used, m.wides.used, m.cells.used = values, writes, wides, cells
		m.fn = &routines[i]
		m.slots.used = 0
		root := m.slots.next()
		*root = slot{children: root.children[:0], groups: root.groups[:0]}
		m.fn.selector, m.fn.root, m.fn.refusesEther = e.selector, root, e.start.facts&refusesEther != 0
		e.start.checks = 0
		if !m.explore(e.start, m.share(len(m.entries)-i)) {
			m.fn.lost, complete = true, false
		}
		m.fn.inputs = m.inputs()
		if !m.fn.succeeds && !m.fn.lost && m.fn.exit != 0 && !m.vyper {
			m.exploreEncoder(e.start)
		}
	}
	m.matchStructs(routines)
	m.propagate()
	if m.choices = m.choices[:0]; !m.vyper {
		m.gatherChoices(routines)
		m.choose()
	}
	return m.result(routines, complete && m.spent <= contractFuel && !m.overflowed)
}

// share is the fuel for the next of so many routines: it leaves some for each of the others.
func (m *machine) share(routines int) int {
	left := contractFuel - m.spent
	return max(0, min(routineFuel, left, 12*left/(routines+11)))
}

// roomForType counts one more type, and reports whether a result may hold it.
func (m *machine) roomForType() bool {
	m.types++
	m.overflowed = m.overflowed || m.types > maxTypes
	return m.types <= maxTypes
}

func (m *machine) result(routines []routine, complete bool) *Result {
	r := &Result{
		Compiler: m.compilerName(), Fallback: m.fallback.succeeds, Receive: m.receives, Partial: !complete,
		Delegates: m.fallback.effects&delegates != 0, Functions: make([]Function, len(routines)),
	}
	for i := range routines {
		fn := &routines[i]
		m.guessData(fn)
		if m.vyper && fn.getter && fn.forks == 0 && len(fn.outputs) > 1 && !m.holdsFrames() {
			fn.outputs = element(fn.outputs) // a public struct, which ABIs show as one tuple from 0.3
		}
		r.Delegates = r.Delegates || fn.effects&delegates != 0
		r.Functions[i] = Function{
			Selector: selectorBytes(fn.selector), Inputs: m.spell(fn.inputs), Outputs: m.spell(fn.outputs),
			StateMutability: m.mutability(fn), Behaviour: fn.behaviour(),
		}
	}
	for topic, s := range m.events {
		r.Events = append(r.Events, Event{Topic: topic, Indexed: s.indexed, Data: m.spell(s.types)})
	}
	for selector, s := range m.errors {
		r.Errors = append(r.Errors, Error{Selector: selectorBytes(selector), Inputs: m.spell(s.types)})
	}
	slices.SortFunc(r.Events, func(a, b Event) int { return bytes.Compare(a.Topic[:], b.Topic[:]) })
	slices.SortFunc(r.Errors, func(a, b Error) int { return bytes.Compare(a.Selector[:], b.Selector[:]) })
	return r
}

func selectorBytes(selector uint32) (b [4]byte) {
	binary.BigEndian.PutUint32(b[:], selector)
	return b
}

// noteDeployed remembers the code that a RETURN hands back, if it is a copy of part of this code.
func (m *machine) noteDeployed(start, size *value) {
	for w := m.memory; w != nil && size.has(small); w = w.previous {
		m.fuel--
		if w.op == opCodecopy && w.address == start.sum && w.value.below(MaxSize) && w.value.sum+w.size <= uint64(len(m.code)) {
			// Vyper returns its immutables after the code; zeros stand in for them.
			m.deployed = m.code[w.value.sum : w.value.sum+w.size]
			return
		}
	}
}

// exploreEncoder finds the return types of a function that always reverts, by running the code
// that it would return to.
func (m *machine) exploreEncoder(start fork) {
	const results = 20
	m.path = start.path
	for m.height = 0; m.height < results; m.height++ {
		m.stack[m.height] = m.unknown(opMload)
	}
	fn := *m.fn
	m.explore(m.setAside(m.turned(int(fn.exit), ruledOut), nil), min(m.share(1), 5000))
	if m.fn.effects == fn.effects && m.fn.slots == fn.slots { // or else it was no encoder
		fn.outputs = m.fn.outputs
	}
	*m.fn = fn
}
