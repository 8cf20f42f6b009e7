package resolve

import (
	"bytes"
	"iter"
	"slices"

	"github.com/ethereum/go-ethereum/core/vm"
)

// instructions yields each opcode with the data that it pushes.
func instructions(code []byte) iter.Seq2[vm.OpCode, []byte] {
	return func(yield func(vm.OpCode, []byte) bool) {
		for len(code) > 0 {
			op, size := vm.OpCode(code[0]), 1
			if op.IsPush() {
				size = min(len(code), 1+int(op-vm.PUSH0))
			}
			if !yield(op, code[1:size]) {
				return
			}
			code = code[size:]
		}
	}
}

func hasOpcode(code []byte, wanted ...vm.OpCode) bool {
	for op := range instructions(code) {
		if slices.Contains(wanted, op) {
			return true
		}
	}
	return false
}

func canDelegate(code []byte) bool { return hasOpcode(code, vm.DELEGATECALL, vm.CALLCODE) }

// canForward reports whether code has the means to pass its calldata on.
func canForward(code []byte) bool {
	return canDelegate(code) || hasOpcode(code, vm.CALLDATACOPY) && hasOpcode(code, vm.CALL, vm.STATICCALL)
}

// mentions reports whether every selector occurs in code, as a dispatcher pushes it or a table holds it.
func mentions(code []byte, selectors ...[4]byte) bool {
	return !slices.ContainsFunc(selectors, func(selector [4]byte) bool {
		return !bytes.Contains(code, bytes.TrimLeft(selector[:], "\x00"))
	})
}

// withoutMetadata cuts off the CBOR map that solc appends, whose length is in the last two bytes.
func withoutMetadata(code []byte) []byte {
	if len(code) < 2 {
		return code
	}
	start := len(code) - 2 - int(code[len(code)-2])<<8 - int(code[len(code)-1])
	if start < 0 || code[start]&0xf8 != 0xa0 {
		return code
	}
	return code[:start]
}
