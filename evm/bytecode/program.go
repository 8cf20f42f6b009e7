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
	places       []place
	vyper, viaIR bool
	// unoptimised is set when each ABI type has a decoder of its own.
	unoptimised bool
	// compiler is "solc", "vyper" or empty; version has three numbers, or is nil.
	compiler string
	version  []byte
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
	p.readMetadata()
	// This ends the routine that cleans a whole word, which any optimiser would shorten.
	p.unoptimised = bytes.Contains(code, []byte("\x81\x90\x50\x91\x90\x50\x56"))
	// Code via IR jumps into its dispatcher when there is a selector; legacy code jumps past it.
	head := code[:min(len(code), 24)]
	p.viaIR = !p.vyper && (bytes.Contains(head, []byte{4, opCalldatasize, opLt, opIszero}) ||
		bytes.Contains(head, []byte{3, opCalldatasize, opGt}))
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
		m.fuel--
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
	head := code[:min(len(code), 48)]
	for _, load := range []string{"\x60\x00\x35\x60\x1c\x52", "\x60\x04\x60\x00\x60\x1c\x37", "\x35\x60\xe0\x1c"} {
		if before, after, ok := bytes.Cut(head, []byte(load)); ok && len(before) < 32 {
			return !bytes.Contains(before, []byte{opPush1, freePointer}) && (load[0] != opCalldataload || !comparesByHand(after))
		}
	}
	return false
}

// comparesByHand reports whether code opens as a dispatcher in Yul or Huff does, by jumping on
// equality. Vyper looks into a table, or jumps on a difference.
func comparesByHand(code []byte) bool {
	if len(code) < 10 {
		return true
	}
	if code[0] == opDup1 || code[0] == opSwap1 { // Venom may keep the selector so too, to take a difference or read a row of a table
		code = code[:min(len(code), 32)]
		return (code[1] != opPush4 || code[6] != opXor) && !bytes.Contains(code, []byte{opPush1, 0x1e, opCodecopy}) && !bytes.Contains(code, []byte{opPush1, 0x1b, opCodecopy})
	}
	test := bytes.TrimPrefix(code[5:], []byte{opDup1 + 1})
	return code[0] == opPush4 && test[0] != opXor && !bytes.HasPrefix(test, []byte{opEq, opIszero}) &&
		!bytes.HasPrefix(test, []byte{opEq, opPush1, 3, opCalldatasize})
}

// readMetadata names the compiler from the end of the code, or else from its opening.
func (p *program) readMetadata() {
	p.compiler, p.version = "", nil
	switch {
	case p.vyper:
		p.compiler = "vyper"
	case setsFreePointer(p.code):
		p.compiler = "solc"
	}
	tail, name, key := p.code[max(0, len(p.code)-128):], "solc", "\x64solc\x43"
	if p.vyper {
		name, key = "vyper", "\x65vyper\x83"
	}
	if at := bytes.LastIndex(tail, []byte(key)); at >= 0 && at+len(key)+3 <= len(tail) {
		p.compiler, p.version = name, tail[at+len(key):][:3]
	}
}

// compilerName is the compiler with its version, where the code states it.
func (p *program) compilerName() string {
	if p.version == nil {
		return p.compiler
	}
	return fmt.Sprintf("%s %d.%d.%d", p.compiler, p.version[0], p.version[1], p.version[2])
}

// mayDeclareErrors is false for solc before 0.8.4, which has no custom errors. What such code
// reverts with is made by hand, and is as often a result as an error.
func (p *program) mayDeclareErrors() bool {
	return p.compiler != "solc" || p.version == nil || bytes.Compare(p.version, []byte{0, 8, 4}) >= 0
}

// leavesSelectorUnmasked reports whether the code divides to get the selector and compares it at
// once, as the oldest optimised solc does.
func (p *program) leavesSelectorUnmasked() bool {
	return bytes.Contains(p.code[:min(len(p.code), 32)], []byte("\x60\xe0\x60\x02\x0a\x60\x00\x35\x04\x63"))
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
