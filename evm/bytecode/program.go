package bytecode

import (
	"bytes"
	"fmt"
	"slices"
)

// program is code with what can be told of it without running it.
type program struct {
	code []byte
	// places holds, for each byte of code, whether it is a JUMPDEST and how running on from it ends.
	places []place
	vyper  bool
}

type place uint8

const (
	destination place = 1 << iota
	surveyed
	doomed // reverts without another branch
	silent // doomed, with no error of the contract's own
	bare   // silent, by a REVERT with no data
)

const (
	errorSelector = 0x08c379a0 // Error(string)
	panicSelector = 0x4e487b71 // Panic(uint256)
)

func (p *program) load(code []byte) {
	p.code = code
	p.places = slices.Grow(p.places[:0], len(code)+1)[:len(code)+1]
	clear(p.places)
	for pc := 0; pc < len(code); pc++ {
		if op := code[pc]; op-opPush1 < 32 {
			pc += int(op - opPush0)
		} else if op == opJumpdest {
			p.places[pc] = destination
		}
	}
	p.vyper = looksLikeVyper(code)
}

func (p *program) isDestination(pc uint64) bool {
	return pc < uint64(len(p.places)) && p.places[pc]&destination != 0
}

// immediate returns the data of the PUSH at pc, which the end of the code may cut short.
func (p *program) immediate(pc int) []byte {
	return p.code[pc+1 : min(pc+1+pushWidth(p.code[pc]), len(p.code))]
}

func bigEndian(data []byte) (n uint64) {
	for _, b := range data {
		n = n<<8 | uint64(b)
	}
	return n
}

// fate tells whether the code at pc is bound to revert. A branch to such code is a check, not a
// choice, and so does not count as a fork.
func (m *machine) fate(pc int) place {
	if m.places[pc]&surveyed == 0 {
		m.places[pc] |= surveyed | m.survey(pc)
	}
	return m.places[pc] & (doomed | silent | bare)
}

// survey follows straight-line code, through the routines that it calls, tracking only labels.
func (m *machine) survey(pc int) place {
	const below, depth = 32, 96
	var stack [depth]uint32 // 0 for anything but a short constant
	top, stores, panics := below, false, false
	for range 400 {
		if pc >= len(m.code) {
			return 0
		}
		m.spent++
		op := m.code[pc]
		shape := m.shapes[op]
		if top < int(shape.pops) || top > depth-2 {
			return 0
		}
		switch {
		case op == opRevert && !stores:
			return doomed | silent | bare
		case !shape.valid, op == opRevert && panics:
			return doomed | silent
		case op == opRevert:
			return doomed
		case op == opJumpi, op == opStop, op == opReturn, op == opSelfdestruct:
			return 0
		case op == opJump:
			top--
			if pc = int(stack[top]) - 1; pc < 0 {
				return 0
			} else if !m.isDestination(uint64(pc)) { // how solc threw before REVERT existed
				return doomed | silent
			}
		case op >= opPush0 && op <= opPush32:
			data := m.immediate(pc)
			panics = panics || len(data) >= 4 && bigEndian(data[:4]) == panicSelector
			if stack[top] = 0; len(data) < 4 {
				stack[top] = uint32(bigEndian(data)) + 1
			}
			top++
			pc += len(data)
		case op >= opDup1 && op <= opDup16:
			stack[top] = stack[top-int(shape.pops)]
			top++
		case op >= opSwap1 && op <= opSwap16:
			stack[top-1], stack[top-int(shape.pops)] = stack[top-int(shape.pops)], stack[top-1]
		default:
			stores = stores || op == opMstore || shape.effect != 0
			top -= int(shape.pops)
			stack[top] = 0
			top += int(shape.pushes)
		}
		pc++
	}
	return 0
}

// setsFreePointer reports whether code opens as solc's does, by storing a constant at 0x40.
func setsFreePointer(code []byte) bool {
	head := code[:min(len(code), 40)]
	return bytes.Contains(head, []byte("\x60\x40\x52")) || bytes.Contains(head, []byte("\x60\x40\x81\x81\x52")) ||
		bytes.Contains(head, []byte("\x60\x40\x90\x80\x82\x52")) || bytes.Contains(head, []byte("\x60\x40\x90\x81\x52"))
}

// looksLikeVyper knows Vyper by how it loads the selector, with no free memory pointer before it.
func looksLikeVyper(code []byte) bool {
	head := code[:min(len(code), 32)]
	for _, load := range []string{"\x60\x00\x35\x60\x1c\x52", "\x60\x04\x60\x00\x60\x1c\x37", "\x35\x60\xe0\x1c"} {
		if at := bytes.Index(head, []byte(load)); at >= 0 {
			return at < 24 && !bytes.Contains(head[:at], []byte{opPush1, 0x40})
		}
	}
	return false
}

// compiler names the compiler from the metadata at the end of the code, or else from its opening.
func (p *program) compiler() string {
	tail := p.code[max(0, len(p.code)-128):]
	for _, c := range []struct{ name, key string }{{"solc", "\x64solc\x43"}, {"vyper", "\x65vyper\x83"}} {
		if at := bytes.LastIndex(tail, []byte(c.key)); at >= 0 && p.vyper == (c.name == "vyper") {
			if v := tail[at+len(c.key):]; len(v) >= 3 {
				return fmt.Sprintf("%s %d.%d.%d", c.name, v[0], v[1], v[2])
			}
		}
	}
	switch {
	case setsFreePointer(p.code) && !p.vyper:
		return "solc"
	case p.vyper:
		return "vyper"
	}
	return ""
}

// holdsFrames reports whether the code calls routines as Vyper did before 0.3: by PC + 6, with
// its variables saved on the stack.
func (p *program) holdsFrames() bool {
	return bytes.Contains(p.code, []byte{opPush1, 6, opPC, opAdd})
}

// recentVyper reports whether the code opens as it does from Vyper 0.3.10, with the selector.
func (p *program) recentVyper() bool {
	return bytes.HasPrefix(p.code, []byte("\x5f\x35\x60\xe0")) || bytes.HasPrefix(p.code, []byte("\x60\x00\x35\x60\xe0"))
}
