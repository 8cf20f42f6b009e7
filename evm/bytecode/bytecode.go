// Package bytecode infers a contract's interface from its runtime code.
//
// Start with [Analyze]. It does no I/O, knows no selector or signature, and stops when its work
// budget is spent, so it suits code from anywhere.
//
// The result is evidence, not proof: compilers discard names, and some types compile alike.
// Prefer a verified ABI where one exists.
package bytecode

import (
	"bytes"

	"github.com/chaintool-go/chaintool/fault"
)

// Version changes whenever [Analyze] may answer differently for the same code. It belongs in
// the key of any cache of results.
const Version = 7

// MaxSize is the largest code that [Analyze] accepts, in bytes.
const MaxSize = 256 << 10

// Result is the interface that a piece of runtime code shows. Its lists are sorted by selector
// or topic.
type Result struct {
	// Compiler is "solc" or "vyper", with the version where the code states it, or else empty.
	Compiler  string
	Functions []Function
	Events    []Event
	Errors    []Error
	// Fallback is set when a call with an unknown selector can succeed.
	Fallback bool
	// Receive is set when empty calldata has a handler of its own.
	Receive bool
	// Partial is set when a work budget ran out, so that entries may be missing or incomplete.
	Partial bool
	// Delegates is set when a DELEGATECALL is reachable.
	Delegates bool
}

// Function is one entry of the dispatcher.
type Function struct {
	Selector [4]byte
	// Inputs and Outputs are canonical type lists, such as "address,uint256".
	Inputs, Outputs string
	// StateMutability is "pure", "view", "nonpayable" or "payable".
	StateMutability string
	Behaviour       Behaviour
}

// Event is a log with a constant first topic.
type Event struct {
	Topic [32]byte
	// Indexed counts the topics after the first.
	Indexed int
	// Data is the canonical type list of the parameters that are not indexed.
	Data string
}

// Error is a custom error. Error(string) and Panic(uint256) are not listed.
type Error struct {
	Selector [4]byte
	Inputs   string
}

// Analyze recovers the interface of runtime code. It fails only for code that is too large or
// is not for the EVM; any other bytes get an answer, which may be empty.
func Analyze(code []byte) (*Result, error) {
	if err := refusal(code); err != nil {
		return nil, err
	}
	var result *Result
	withMachine(code, func(m *machine, complete bool) { result = m.analyze(complete) })
	return result, nil
}

// AnalyzeAny is [Analyze] for code that may be creation code, as a file often holds. It then
// describes the code that is deployed, and sets creation.
func AnalyzeAny(code []byte) (result *Result, creation bool, err error) {
	if err := refusal(code); err != nil {
		return nil, false, err
	}
	withMachine(code, func(m *machine, complete bool) {
		if creation = len(m.deployed) > 0 && len(m.entries) == 0; creation {
			code = m.deployed
		} else {
			result = m.analyze(complete)
		}
	})
	if creation {
		result, err = Analyze(code)
	}
	return result, creation, err
}

func refusal(code []byte) error {
	const supplyABI = "Use the contract's verified ABI, or call it with a whole function signature."
	switch {
	case len(code) > MaxSize:
		return fault.New(fault.LimitExceeded, "Give the runtime code of one contract.",
			"the code has %d bytes, and the limit is %d", len(code), MaxSize)
	case bytes.HasPrefix(code, []byte{0xef, 0xf0}), bytes.HasPrefix(code, []byte("\x00asm")):
		return fault.New(fault.Unsupported, supplyABI, "this is WebAssembly (Arbitrum Stylus), not EVM code")
	case bytes.HasPrefix(code, []byte{0xef, 0x00}):
		return fault.New(fault.Unsupported, supplyABI, "this is an EOF container, which no public chain runs")
	case isEraVM(code):
		return fault.New(fault.Unsupported, supplyABI, "this is EraVM (zkSync) code, not EVM code")
	}
	return nil
}

// isEraVM knows EraVM code by its odd number of 32-byte words and a first byte that would stop
// the EVM at once.
func isEraVM(code []byte) bool {
	return len(code)%64 == 32 && code[0] == 0 && len(bytes.Trim(code, "\x00")) > 0
}
