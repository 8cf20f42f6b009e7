package resolve

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/chaintool-go/chaintool/evm/fork"
)

const (
	probeGas = 1_000_000
	// maxTouched bounds the state that one probe may ask for. Real proxies need a few items.
	maxTouched = 64
	// maxSuspects bounds the callers that are tried in search of an admin.
	maxSuspects = 8
	// maxLookupInput is more than a proxy needs to ask another contract for its target.
	maxLookupInput = 256
)

var (
	// stranger is a caller that no contract knows.
	stranger = common.Address{0xc4, 0xa1, 0x27, 0x00, 0x1d, 19: 0x01}
	// unusedSelector and otherSelector belong to no known function.
	unusedSelector = [4]byte{0xc4, 0xa1, 0x27, 0x5e}
	otherSelector  = [4]byte{0x3b, 0x5e, 0xd8, 0xa2}
)

// clock is the block in which probes run.
type clock struct{ number, time uint64 }

// setClock asks for the real block if a probe goes another way in the distant past than in the
// distant future, as with an upgrade that takes effect at a set time. For most code any block will do.
func (s *survey) setClock() {
	const distant = 1 << 40
	touchedAt := func(c clock) []question {
		s.clock = c
		return s.run(stranger, unusedSelector).touched
	}
	matters := !slices.Equal(touchedAt(clock{1, 1}), touchedAt(clock{distant, distant}))
	s.clock = clock{1 << 24, uint64(time.Now().Unix())}
	if !matters {
		return
	}
	if a, _ := s.need(askClock); len(a.Output) == 64 {
		s.clock = clock{binary.BigEndian.Uint64(a.Output[24:]), binary.BigEndian.Uint64(a.Output[56:])}
	}
}

// probe is one call, run in the local EVM on the state known so far.
type probe struct {
	fork.Tx
	// touched lists the code and storage that the run asked for.
	touched []question
}

// run calls the contract. Code that is not known yet, or is among stubs, stops at once, which
// passes the caller's check for code and so shows where the call goes before that code is fetched.
func (s *survey) run(from common.Address, selector [4]byte, stubs ...common.Address) *probe {
	p := &probe{}
	touch := func(q question) (answer, bool) {
		if len(p.touched) < maxTouched && !slices.Contains(p.touched, q) {
			p.touched = append(p.touched, q)
		}
		return s.peek(q)
	}
	code := func(address common.Address) []byte {
		if address != s.address && (address == from || reserved(address)) {
			return nil
		}
		if !slices.Contains(stubs, address) {
			if a, known := touch(codeOf(address)); known {
				return s.codes[a.Word]
			}
		}
		return []byte{byte(vm.STOP)}
	}
	slot := func(address common.Address, key common.Hash) common.Hash {
		a, _ := touch(slotOf(address, key))
		return a.Word
	}
	// Arguments follow the selector, so that passing on the selector alone does not count as forwarding.
	data := slices.Concat(selector[:], common.LeftPadBytes(stranger[:], 32), make([]byte, 32))
	p.Tx = fork.Sketch(s.chainID, s.clock.number, s.clock.time, fork.Message{From: from, To: &s.address, Data: data, Gas: probeGas}, code, slot)
	return p
}

// reserved is true of the zero address and the precompiles.
func reserved(address common.Address) bool {
	return [18]byte(address[:18]) == [18]byte{} && address[18] <= 1
}

// rely makes the survey depend on what the probe touched.
func (s *survey) rely(p *probe) {
	if len(p.touched) == maxTouched {
		s.giveUp()
	}
	var handlers []common.Address
	p.Root.Walk(func(f *fork.Frame) bool {
		if p.handsOver(f) {
			handlers = append(handlers, f.To)
			return false
		}
		if _, known := s.peek(codeOf(f.To)); !known && !delegates(f) && !reserved(f.To) {
			s.unseen = append(s.unseen, f.To)
			// A beacon keeps its answer in one of its first slots or, if it is itself a proxy, behind this one.
			s.guesses = append(s.guesses, slotOf(f.To, common.Hash{}), slotOf(f.To, common.Hash{31: 1}),
				slotOf(f.To, common.Hash{31: 2}), slotOf(f.To, slotImplementation))
			if f.Type == "STATICCALL" && len(f.Input) <= maxLookupInput && len(s.unseen) <= maxSuspects {
				s.guesses = append(s.guesses, question{Method: codeBehind, To: f.To, Input: hexutil.Encode(f.Input)})
			}
		}
		return true
	})
	for _, q := range p.touched {
		if !slices.Contains(handlers, q.To) || q.To == s.address {
			s.need(q)
		}
	}
}

func delegates(f *fork.Frame) bool { return f.Type == "DELEGATECALL" || f.Type == "CALLCODE" }

// forward returns the call in which f passes the probe on, or nil. Clones append their arguments
// to a delegated call; a plain call counts only when it carries just what f received.
func (p *probe) forward(f *fork.Frame) *fork.Frame {
	for _, call := range slices.Backward(f.Calls) {
		if bytes.HasPrefix(call.Input, p.Data) && (delegates(call) || bytes.Equal(call.Input, f.Input)) {
			return call
		}
	}
	return nil
}

// handsOver reports whether f gives the call and its sender to a separate contract, as a Safe does
// with its fallback handler. Such a handler is an add-on, not the code behind a proxy.
func (p *probe) handsOver(f *fork.Frame) bool {
	return !delegates(f) && bytes.HasPrefix(f.Input, p.Data) && len(f.Input) == len(p.Data)+common.AddressLength
}

// hops counts how many times the probe was passed on.
func (p *probe) hops() (n int) {
	for f := p.forward(p.Root); f != nil; f = p.forward(f) {
		n++
	}
	return n
}

// suspects returns the addresses with which code may have compared its caller: those that the
// probe read from storage, and its constants.
func (p *probe) suspects(code []byte) []common.Address {
	var found []common.Address
	add := func(word []byte) {
		address := wordAddress(word)
		if len(found) < maxSuspects && !reserved(address) && address != common.MaxAddress && !slices.Contains(found, address) {
			found = append(found, address)
		}
	}
	for _, read := range p.Reads {
		add(read.Value[:])
	}
	for op, data := range instructions(code) {
		if op == vm.PUSH20 || op == vm.PUSH32 {
			add(common.LeftPadBytes(data, 32))
		}
	}
	return found
}
