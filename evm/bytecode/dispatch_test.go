package bytecode_test

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/core/vm/runtime"

	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/internal/must"
)

// assemble reads mnemonics, hex numbers to push (0x..), labels (name: for a JUMPDEST, name. for
// data), pushes of labels (@name), and raw data (#hex, or #@name for two bytes).
func assemble(source string) []byte {
	labels := map[string]int{}
	var code []byte
	for range 2 {
		code = nil
		for word := range strings.FieldsSeq(source) {
			at := labels[strings.TrimLeft(word, "#@")]
			switch last := len(word) - 1; {
			case word[last] == ':':
				labels[word[:last]], code = len(code), append(code, byte(vm.JUMPDEST))
			case word[last] == '.':
				labels[word[:last]] = len(code)
			case word[0] == '@':
				code = append(code, byte(vm.PUSH2), byte(at>>8), byte(at))
			case strings.HasPrefix(word, "#@"):
				code = append(code, byte(at>>8), byte(at))
			case word[0] == '#':
				code = append(code, must.Get(hex.DecodeString(word[1:]))...)
			case strings.HasPrefix(word, "0x"):
				data := must.Get(hex.DecodeString(word[2:]))
				code = append(append(code, byte(vm.PUSH0)+byte(len(data))), data...)
			case vm.StringToOp(word).String() != word:
				panic("no opcode " + word)
			default:
				code = append(code, byte(vm.StringToOp(word)))
			}
		}
	}
	return code
}

// Each dispatcher leads to these: a getter that takes an address, and a payable setter.
const (
	loadSelector = "PUSH0 CALLDATALOAD 0xe0 SHR "
	bodies       = `
		fail: PUSH0 PUSH0 REVERT
		get: CALLVALUE @fail JUMPI
		read: 0x04 CALLDATALOAD DUP1 0xa0 SHR @fail JUMPI SLOAD 0x80 MSTORE 0x20 0x80 RETURN
		set: 0x04 CALLDATALOAD 0x01 ADD PUSH0 SSTORE STOP `
)

func TestDispatchers(t *testing.T) {
	for name, c := range map[string]struct{ source, compiler string }{
		"by hand, in a row": {source: loadSelector +
			"DUP1 0x11111111 EQ @get JUMPI DUP1 0x22222200 EQ @set JUMPI" + bodies},
		"by hand, by halves": {source: loadSelector +
			"DUP1 0x20000000 LT @high JUMPI 0x11111111 EQ @get JUMPI @fail JUMP high: 0x22222200 SUB @fail JUMPI @set JUMP" + bodies},
		"by hand, with no shift": {source: "PUSH0 CALLDATALOAD 0xffffffff 0xe0 SHL AND " +
			"DUP1 0x11111111 0xe0 SHL EQ @get JUMPI 0x22222200 0xe0 SHL EQ @set JUMPI" + bodies},
		"by hand, with a table": {source: loadSelector +
			"DUP1 0x01 AND 0x0f MUL @table ADD JUMP " +
			"table: 0x22222200 EQ @set JUMPI @fail JUMP odd: 0x11111111 EQ @get JUMPI" + bodies},
		"Vyper 0.1": {compiler: "vyper", source: "0x00 CALLDATALOAD 0x1c MSTORE " +
			"0x11111111 0x00 MLOAD EQ @get JUMPI 0x22222200 0x00 MLOAD EQ @set JUMPI" + bodies},
		// A selector that ends in zeros is compared together with the size of the calldata.
		"Vyper's sparse table": {compiler: "vyper", source: loadSelector +
			"0x02 0x05 DUP3 MOD 0x01 SHL @table ADD 0x1e CODECOPY PUSH0 MLOAD JUMP " +
			"one: 0x11111111 DUP2 XOR @fail JUMPI @get JUMP " +
			"two: 0x22222200 DUP2 EQ 0x03 CALLDATASIZE GT AND ISZERO @fail JUMPI @set JUMP" + bodies +
			"table. #@fail #@two #@two #@one #@two"},
		"Vyper's sparse table, with the selector copied first": {compiler: "vyper", source: loadSelector +
			"DUP1 0x01 AND 0x01 SHL @table ADD 0x02 SWAP1 0x1e CODECOPY PUSH0 MLOAD JUMP " +
			"one: 0x11111111 DUP2 XOR @fail JUMPI @get JUMP two: 0x22222200 DUP2 XOR @fail JUMPI @set JUMP" + bodies +
			"table. #@two #@one"},
		"Venom, in a row": {compiler: "vyper", source: "0x04 CALLDATASIZE LT @fail JUMPI " + loadSelector +
			"DUP1 0x11111111 XOR @two JUMPI @get JUMP two: 0x22222200 XOR @fail JUMPI @set JUMP" + bodies},
		// A bucket is a multiplier, a place and a size; a row is a selector, a place, and the least
		// size of calldata with 1 added if the function refuses ether.
		"Vyper's dense table": {compiler: "vyper", source: loadSelector +
			"0x05 0x05 0x02 DUP4 MOD MUL @buckets ADD 0x1b CODECOPY PUSH0 MLOAD " +
			"0x07 0x07 DUP3 0xff AND DUP5 DUP5 0x18 SHR MUL 0x18 SHR MOD MUL DUP3 0x08 SHR 0xffff AND ADD 0x19 CODECOPY " +
			"POP PUSH0 MLOAD DUP2 DUP2 0x18 SHR EQ 0x03 CALLDATASIZE GT AND ISZERO @fail JUMPI " +
			"DUP1 0xfe AND CALLDATASIZE LT CALLVALUE DUP3 0x01 AND MUL OR @fail JUMPI 0x08 SHR 0xffff AND JUMP" + bodies +
			"buckets. #0003 #@even #01 #0007 #@odd #02 even. #22222200 #@set #24 odd. #11111111 #@read #25 #11111111 #@read #25"},
	} {
		t.Run(name, func(t *testing.T) {
			code := assemble(c.source)
			for selector, succeeds := range map[string]bool{"11111111": true, "22222200": true, "33333333": false} {
				_, _, err := runtime.Execute(code, must.Get(hex.DecodeString(fmt.Sprintf("%s%064x", selector, 1))), nil)
				if (err == nil) != succeeds {
					t.Fatalf("the fixture is wrong: selector %s gives %v on the EVM", selector, err)
				}
			}
			got := must.Get(bytecode.Analyze(code))
			want := []string{
				"function 11111111(address) view (uint256)",
				"function 22222200(uint256) payable ()",
				"fallback false, receive false, partial false",
			}
			if !slices.Equal(lines(got), want) || got.Compiler != c.compiler {
				t.Errorf("compiler %q, and\n%s", got.Compiler, strings.Join(lines(got), "\n"))
			}
		})
	}
}

func TestZeroSelector(t *testing.T) {
	got := must.Get(bytecode.Analyze(assemble(loadSelector + "DUP1 ISZERO @set JUMPI" + bodies)))
	if len(got.Functions) != 1 || got.Functions[0].Selector != [4]byte{} {
		t.Errorf("got %s", lines(got))
	}
}

func TestTronChecks(t *testing.T) {
	got := must.Get(bytecode.Analyze(assemble("#d3 @fail JUMPI #d2 @fail JUMPI " + loadSelector + "0x11111111 EQ @get JUMPI" + bodies)))
	if len(got.Functions) != 1 || got.Functions[0].Inputs != "address" {
		t.Errorf("got %s", lines(got))
	}
}

func TestMinimalProxy(t *testing.T) {
	code := must.Get(bytecode.Parse("363d3d373d3d3d363d73" + strings.Repeat("be", 20) + "5af43d82803e903d91602b57fd5bf3"))
	if got := must.Get(bytecode.Analyze(code)); len(got.Functions) > 0 || !got.Fallback || !got.Delegates {
		t.Errorf("got %+v", got)
	}
}
