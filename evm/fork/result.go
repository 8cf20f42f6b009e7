// Package fork runs go-ethereum's EVM over state fetched from a plain JSON-RPC node.
//
// Start with [Run] for calls and [Replay] for a mined transaction. A run uses what is known,
// notes each miss, fetches the misses in one batch and starts again. Only a run with no miss is
// a result, so state that could not be fetched is an error and never reads as zero.
package fork

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// Message is one transaction to run.
type Message struct {
	From  common.Address
	To    *common.Address // nil creates a contract
	Data  []byte
	Value *big.Int // nil is zero
	Gas   uint64   // 0 is the chain's cap

	AccessList     types.AccessList
	Authorizations []types.SetCodeAuthorization
}

// Frame is one call of a transaction, as geth's callTracer reports it.
type Frame struct {
	// Type is CALL, DELEGATECALL, STATICCALL, CALLCODE, CREATE, CREATE2 or SELFDESTRUCT.
	Type string
	// To is the account whose code runs, or the one created.
	From, To      common.Address
	Input, Output []byte
	// Value is nil for STATICCALL. For DELEGATECALL it repeats the parent's and moves nothing.
	Value        *big.Int
	Gas, GasUsed uint64
	// Error is empty on success, "execution reverted" after REVERT, and else names the halt.
	Error string
	// Logs is empty in and below a frame that failed.
	Logs  []Log
	Calls []*Frame
}

// Walk visits f and every frame below it, parents first. It does not go below a frame for
// which visit returns false.
func (f *Frame) Walk(visit func(*Frame) bool) {
	if f == nil || !visit(f) {
		return
	}
	for _, call := range f.Calls {
		call.Walk(visit)
	}
}

// AllLogs returns the logs of f and of the frames below it, in the order of a receipt.
func (f *Frame) AllLogs() []Log { return f.appendLogs(nil) }

func (f *Frame) appendLogs(logs []Log) []Log {
	own := f.Logs
	for i, call := range f.Calls {
		for len(own) > 0 && own[0].Position <= i {
			logs, own = append(logs, own[0]), own[1:]
		}
		logs = call.appendLogs(logs)
	}
	return append(logs, own...)
}

// Log is an event that a frame emitted.
type Log struct {
	Address common.Address
	Topics  []common.Hash
	Data    []byte
	// Position is the number of the frame's subcalls that came before it.
	Position int
}

// Tx is a message and what became of it.
type Tx struct {
	Message
	Root    *Frame // never nil
	Success bool
	GasUsed uint64
	// GasLimit is a limit that suffices; it is set with [Options.EstimateGas], on success.
	GasLimit uint64
	// Output is the return or revert data.
	Output []byte
	// Reads lists the slots read, in order; it is set with [Options.RecordReads].
	Reads []SlotRead
	// Burned has the coin that vanished with each contract that destroyed itself.
	Burned map[common.Address]*big.Int
}

// SlotRead is one SLOAD.
type SlotRead struct {
	Address     common.Address
	Slot, Value common.Hash
}

// SlotChange is the net change of one storage slot.
type SlotChange struct {
	Address             common.Address
	Slot, Before, After common.Hash
	// Unsure is set when a transaction that a replay skipped may have made both values others.
	Unsure bool
}

// Sender is the first message's sender before the run, overrides applied.
type Sender struct {
	Balance *big.Int // nil when unknown
	Nonce   uint64
}

// Source says how a [Result] was obtained, and so how much it holds.
type Source string

// The sources, fullest first.
const (
	// Local is a run of our EVM: every field is filled.
	Local Source = "local"
	// NodeTrace has the node's call tree and logs, but no storage, preimages or probe answers.
	NodeTrace Source = "node trace"
	// NodeLogs has status, gas and logs, all on the root frame; inner calls are unknown.
	NodeLogs Source = "node logs"
	// NodeCall has status, gas and output alone; what the call changes is unknown.
	NodeCall Source = "node call"
)

// Result is what a sequence of messages did. The sequence stops at the first that fails, so
// Txs may be shorter than the messages given.
type Result struct {
	Source Source
	// Header is the block whose state was used, or in which a replayed transaction was mined.
	Header chain.Header
	Txs    []Tx
	// Storage holds the net changes of the whole sequence, in the order first written.
	Storage []SlotChange
	// Preimages maps each KECCAK256 result of the run to its input, where that is short.
	Preimages map[common.Hash][]byte
	// Code holds the code, after the run, of each account that was touched or hinted at.
	// An empty value is an account without code; an absent key is unknown.
	Code   map[common.Address][]byte
	Sender Sender
	// GasPrice is what a unit of gas would cost now; it is nil when unknown, and after a replay.
	GasPrice *big.Int
	// Unknown says in plain sentences what this result cannot tell.
	Unknown []string
	// Answers holds the outcome of each probe.
	Answers map[ProbeKey]Answers
}

// Probe is a read-only call, made once before the first message and once after the last.
type Probe struct {
	To   common.Address
	Data []byte
}

// ProbeKey identifies a [Probe] in a map.
type ProbeKey struct {
	To   common.Address
	Data string
}

// Key returns p as a map key.
func (p Probe) Key() ProbeKey { return ProbeKey{p.To, string(p.Data)} }

// Answer is the outcome of a probe. A call to an account without code is OK, with no output.
type Answer struct {
	OK bool
	// OutOfGas is set when the probe's own limit stopped the call, which may else have answered.
	OutOfGas bool
	Output   []byte
	Reads    []SlotRead // the first few slots that it read
}

// Answers is a probe's outcome on each side of the run.
type Answers struct{ Before, After Answer }

// Answer returns the outcome of p, if it was asked.
func (r *Result) Answer(p Probe) (before, after Answer, asked bool) {
	a, asked := r.Answers[p.Key()]
	return a.Before, a.After, asked
}
