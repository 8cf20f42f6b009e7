package fork

import (
	"bytes"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
)

const (
	maxFrames      = 50_000
	maxTraceBytes  = 32 << 20
	maxPreimages   = 20_000
	maxPreimageLen = 256
	maxReads       = 20_000
)

// recorder collects what a run does. Its methods do nothing on a nil recorder, and those whose
// map is nil are switched off.
type recorder struct {
	root  *Frame
	stack []*Frame

	reads     []SlotRead
	readLimit int
	writes    []SlotChange
	written   map[key]bool
	preimages map[common.Hash][]byte

	frames, bytes int
}

// full reports whether the trace has outgrown its limits. A call is cheap in gas however much
// memory it passes, so gas alone does not bound a trace.
func (r *recorder) full() bool { return r.frames > maxFrames || r.bytes > maxTraceBytes }

func (r *recorder) keep(data []byte) []byte {
	if r.bytes += len(data); r.full() {
		return nil
	}
	return bytes.Clone(data)
}

func (r *recorder) enter(op vm.OpCode, from, to common.Address, input []byte, gas uint64, value *big.Int) {
	r.frames++
	frame := &Frame{Type: op.String(), From: from, To: to, Input: r.keep(input), Gas: gas, Value: value}
	if len(r.stack) == 0 {
		r.root = frame
	} else {
		parent := r.stack[len(r.stack)-1]
		parent.Calls = append(parent.Calls, frame)
	}
	r.stack = append(r.stack, frame)
}

func (r *recorder) exit(output []byte, gasUsed uint64, err error, failed bool) {
	frame := r.stack[len(r.stack)-1]
	r.stack = r.stack[:len(r.stack)-1]
	frame.GasUsed = gasUsed
	if failed {
		frame.Error = err.Error()
	}
	if !failed || errors.Is(err, vm.ErrExecutionReverted) {
		frame.Output = r.keep(output)
	}
}

// dropFailedLogs removes the logs that a failure at or above their frame undid.
func dropFailedLogs(f *Frame, failed bool) {
	if failed = failed || f.Error != ""; failed {
		f.Logs = nil
	}
	for _, call := range f.Calls {
		dropFailedLogs(call, failed)
	}
}

func (r *recorder) log(log *types.Log) {
	if r == nil || r.root == nil {
		return
	}
	frame := r.root // Amsterdam logs some burns after the last frame has ended
	if len(r.stack) > 0 {
		frame = r.stack[len(r.stack)-1]
	}
	frame.Logs = append(frame.Logs, Log{Address: log.Address, Topics: log.Topics, Data: log.Data, Position: len(frame.Calls)})
}

func (r *recorder) read(a common.Address, slot, value common.Hash) {
	if r != nil && len(r.reads) < r.readLimit {
		r.reads = append(r.reads, SlotRead{a, slot, value})
	}
}

func (r *recorder) write(a common.Address, slot, before common.Hash) {
	if r == nil || r.written == nil || r.written[slotKey(a, slot)] {
		return
	}
	r.written[slotKey(a, slot)] = true
	r.writes = append(r.writes, SlotChange{Address: a, Slot: slot, Before: before})
}

func (r *recorder) preimage(hash common.Hash, data []byte) {
	if r == nil || r.preimages == nil || len(data) > maxPreimageLen || len(r.preimages) >= maxPreimages {
		return
	}
	if _, seen := r.preimages[hash]; !seen {
		r.preimages[hash] = bytes.Clone(data)
	}
}
