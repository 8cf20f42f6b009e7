package bytecode_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
)

// costly returns code that makes an analysis work hard: many functions with the same body.
func costly() map[string][]byte {
	repeat := func(n int, format string) string {
		var b strings.Builder
		for i := range n {
			b.WriteString(strings.NewReplacer("N", fmt.Sprint(i), "M", fmt.Sprint(i+1), "X", fmt.Sprintf("0x%04x", 32*i+4), "Y", fmt.Sprintf("0x%08x", i+1)).
				Replace(format) + " ")
		}
		return b.String()
	}
	hash := "0x" + strings.Repeat("a7", 32)
	codes := map[string][]byte{}
	bodies := map[string]string{
		"endless loop":    "@body JUMP",
		"endless values":  "CALLER again: " + strings.Repeat("ISZERO ", 200) + "@again JUMP",
		"endless numbers": hash + " again: " + strings.Repeat("#19 ", 200) + "@again JUMP",
		"division":        "0xffffffffffffffffffffff " + hash + " again: " + strings.Repeat("DUP2 DUP2 SMOD POP ", 50) + "@again JUMP",
		"powers":          hash + " DUP1 EXP POP @body JUMP",
		"writes":          "CALLER again: " + strings.Repeat("DUP1 DUP1 MSTORE ", 100) + "@again JUMP",
		"reads":           "GAS MLOAD POP @body JUMP",
		"storage":         "GAS SLOAD GAS SSTORE @body JUMP",
		"events":          hash + " again: 0x01 ADD DUP1 0x8000 0x80 LOG1 @again JUMP",
		"topics":          hash + " again: 0x01 ADD DUP1 PUSH0 PUSH0 LOG1 @again JUMP",
		"returns":         "0x8000 0x80 RETURN",
		"offsets":         repeat(250, "X #35 0x8004 #01 #35 #50"),
		"call tree":       repeat(60, "@aN @fM #56 aN: @bN @fM #56 bN: #56 fM: #5a @cN #57 cN:") + "JUMP",
		"deep forks":      strings.Repeat("CALLER ", 1000) + repeat(4000, "#5a @aN #57 aN:"),
		"long surveys":    repeat(6000, "#5a @aN #57") + repeat(6000, "aN:"),
		"changing stacks": strings.Repeat("CALLER ", 20) + repeat(600, "@aN @turn #56 aN:") + "STOP turn: " +
			strings.Repeat("GAS SWAP16 POP DUP1 GAS @out JUMPI POP ", 8) + "JUMP out: STOP",
		"ruled out": repeat(300, "@aN @turn #56 aN:") + "STOP turn: " + strings.Repeat("PUSH0 @out JUMPI ", 20) + "JUMP out: STOP",
		"hashes":    repeat(300, "GAS SLOAD DUP1 0x80 #52 DUP1 0xa0 #52 0x40 0x80 #20 #55") + "@body JUMP",
		"forks":     repeat(300, "@aN @turn #56 aN:") + "STOP turn: " + strings.Repeat("GAS @out JUMPI ", 20) + "JUMP out: STOP",
	}
	for name, body := range bodies {
		codes[name] = assemble(loadSelector + repeat(40, "#80 Y #14 @body #57") + "STOP body: " + body)
	}
	codes["selectors"] = assemble("@start JUMP body: STOP start: " + loadSelector + repeat(23000, "#80 Y #14 @body #57"))
	codes["wide selectors"] = assemble("@start JUMP no: PUSH0 PUSH0 REVERT body: 0x0284 CALLDATASIZE LT @no JUMPI 0x0280 0x80 RETURN start: " +
		loadSelector + repeat(2000, "#80 Y #14 @body #57"))
	// These fill every store of the analyser, each in a function of its own, and then the result.
	var table, fillers string
	for i, name := range []string{"endless values", "endless numbers", "writes", "changing stacks", "ruled out", "forks", "storage", "hashes"} {
		table += fmt.Sprintf("DUP1 0x0000%02x00 EQ @f%dbody JUMPI ", i, i)
		fillers += regexp.MustCompile(`@\w+|\w+:`).ReplaceAllStringFunc(" body: "+bodies[name]+" STOP", func(word string) string {
			label := strings.TrimPrefix(word, "@")
			return fmt.Sprint(word[:len(word)-len(label)], "f", i, label)
		})
	}
	message := "0x08c379a0 0xe0 SHL 0x80 MSTORE 0x0100 0xa4 MSTORE " + repeat(8, "0x"+strings.Repeat("61", 32)+" X 0xc0 #01 #52")
	for name, last := range map[string]string{
		"all, then types": "0x84 CALLDATASIZE LT @no JUMPI 0x20 0x80 RETURN",
		"all, then text":  message + repeat(30, "#5a @aN #57 0x"+strings.Repeat("62", 32)+" X 0x20 #90 #04 #01 0xc4 #52 0x0144 0x80 #fd aN:") + "STOP",
	} {
		codes[name] = assemble("@start JUMP no: PUSH0 PUSH0 REVERT last: " + last + fillers + " start: " + loadSelector + table +
			repeat(1000, "#80 #63ffff #@eN #14 @last #57 eN."))
	}
	codes["tables"] = assemble(loadSelector + strings.Repeat("0x03ff DUP2 MOD POP ", 100))
	return codes
}

func TestCostlyCodeIsBounded(t *testing.T) {
	endless := map[string]bool{"endless loop": true, "endless values": true, "writes": true, "call tree": true, "tables": true, "selectors": true, "wide selectors": true, "topics": true}
	for name, code := range costly() {
		runtime.GC() // twice, to empty the pool of machines
		runtime.GC()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := must.Get(bytecode.Analyze(code))
		signatures.Name(got)
		runtime.ReadMemStats(&after)
		t.Log(name, len(code), (after.TotalAlloc-before.TotalAlloc)>>10, len(got.Functions), got.Partial)
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated >= 20 {
			t.Errorf("%s: allocated %d MB", name, allocated)
		}
		if endless[name] && !got.Partial {
			t.Errorf("%s: not marked as partial", name)
		}
		if name != "tables" && len(got.Functions) < 40 {
			t.Errorf("%s: only %d functions", name, len(got.Functions))
		}
	}
}

func BenchmarkCostlyCode(b *testing.B) {
	for name, code := range costly() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must.Get(bytecode.Analyze(code))
			}
		})
	}
}

func TestOneEndlessFunctionLeavesTheOthersWhole(t *testing.T) {
	got := must.Get(bytecode.Analyze(assemble(loadSelector + "DUP1 0x00000001 EQ @spin JUMPI 0x11111111 EQ @get JUMPI" + bodies + "spin: @spin JUMP")))
	if spin, get := got.Functions[0], got.Functions[1]; !got.Partial || spin.Behaviour.AlwaysReverts || get.Inputs != "address" || get.Outputs != "uint256" {
		t.Errorf("got %+v", got)
	}
}

func TestARoutineCalledOftenIsNotExploredEachTime(t *testing.T) {
	source := loadSelector + "0x11111111 EQ @body JUMPI STOP routine: " + strings.Repeat("GAS @slow JUMPI ", 20) +
		"JUMP slow: " + strings.Repeat("DUP1 POP ", 500) + "JUMP body: "
	for i := range 100 {
		source += fmt.Sprintf("@back%d @routine JUMP back%d: ", i, i)
	}
	got := must.Get(bytecode.Analyze(assemble(source + "CALLER 0x80 MSTORE 0x20 0x80 RETURN")))
	if got.Partial || got.Functions[0].Outputs != "address" {
		t.Errorf("got %+v", got)
	}
}

func TestRefusals(t *testing.T) {
	for word, c := range map[string]struct {
		code []byte
		want fault.Code
	}{
		"limit":  {make([]byte, bytecode.MaxSize+1), fault.LimitExceeded},
		"Stylus": {[]byte{0xef, 0xf0, 0, 0, 0x1b}, fault.Unsupported},
		"EOF":    {[]byte{0xef, 0, 1}, fault.Unsupported},
		"EraVM":  {bytes.Repeat([]byte{0, 0, 0, 0x80, 3, 0, 0, 0x39}, 12), fault.Unsupported},
	} {
		if _, err := bytecode.Analyze(c.code); !fault.Is(err, c.want) || !strings.Contains(err.Error(), word) {
			t.Errorf("%s: got %v", word, err)
		}
	}
	for _, code := range [][]byte{nil, {0x7f}, make([]byte, 32), make([]byte, bytecode.MaxSize), []byte("plain text")} {
		if got, err := bytecode.Analyze(code); err != nil || len(got.Functions) > 0 {
			t.Errorf("%d bytes: got %+v, %v", len(code), got, err)
		}
	}
}

// wellFormed checks that code gets a refusal, or a result whose types can be read back.
func wellFormed(t *testing.T, code []byte) {
	got, _, err := bytecode.AnalyzeAny(code)
	if err != nil {
		if !fault.Is(err, fault.Unsupported) && !fault.Is(err, fault.LimitExceeded) {
			t.Fatal(err)
		}
		return
	}
	var lists []string
	for _, f := range got.Functions {
		lists = append(lists, f.Inputs, f.Outputs)
	}
	for _, e := range got.Events {
		lists = append(lists, e.Data)
	}
	for _, e := range got.Errors {
		lists = append(lists, e.Inputs)
	}
	for _, list := range lists {
		params, err := abi.ParseTypes(list)
		if fault.Is(err, fault.LimitExceeded) {
			continue
		}
		if err != nil || abi.Types(params) != list {
			t.Fatalf("%q is no canonical type list: %v", list, err)
		}
	}
}

func TestTruncatedCode(t *testing.T) {
	code, _ := readArtifact(t, artifacts[0])
	for size := 0; size < len(code); size += 37 {
		wellFormed(t, code[:size])
	}
}

// Random bytes end at once. Real code with some instructions changed reaches every rule.
func TestMutatedCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	replacements := assemble("ADD MUL SUB DIV MOD SIGNEXTEND LT GT SLT EQ AND OR XOR SHL SHR KECCAK256 DUP1 DUP2 SWAP1 CALLDATALOAD MLOAD")
	for _, original := range seeds(t) {
		for range 100 {
			code := slices.Clone(original)
			for pc := 0; pc < len(code); pc++ {
				if op := vm.OpCode(code[pc]); op.IsPush() {
					pc += int(op - vm.PUSH0)
				} else if op != vm.JUMPDEST && op != vm.JUMP && op != vm.JUMPI && random.IntN(60) == 0 {
					code[pc] = replacements[random.IntN(len(replacements))]
				}
			}
			wellFormed(t, code)
		}
	}
}

func seeds(t testing.TB) [][]byte {
	codes := [][]byte{
		assemble(loadSelector + "0x11111111 EQ @get JUMPI" + bodies),
		must.Get(bytecode.Parse(string(must.Get(os.ReadFile("testdata/shapes-0.3.7.json"))))),
	}
	for _, path := range artifacts {
		code, _ := readArtifact(t, path)
		codes = append(codes, code)
	}
	return codes
}

func FuzzAnalyze(f *testing.F) {
	for _, code := range seeds(f) {
		f.Add(code)
	}
	f.Fuzz(wellFormed)
}
