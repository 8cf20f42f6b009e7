package bytecode_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func ExampleAnalyze() {
	code, _ := bytecode.Parse("0x5f3560e01c6318160ddd146011575f5ffd5b346021575f5460805260206080f35b5f5ffd")
	result, _ := bytecode.Analyze(code)
	for _, f := range result.Functions {
		fmt.Printf("%x(%s) %s returns (%s): %s\n", f.Selector, f.Inputs, f.StateMutability, f.Outputs, f.Behaviour.Notes())
	}
	// Output: 18160ddd() view returns (uint256): [plain getter of stored data]
}

// lines writes a result, or the true ABI, as comparable lines.
func lines(r *bytecode.Result) (out []string) {
	for _, f := range r.Functions {
		out = append(out, fmt.Sprintf("function %x(%s) %s (%s)", f.Selector, f.Inputs, f.StateMutability, f.Outputs))
	}
	for _, e := range r.Events {
		out = append(out, fmt.Sprintf("event %x %d (%s)", e.Topic, e.Indexed, e.Data))
	}
	for _, e := range r.Errors {
		out = append(out, fmt.Sprintf("error %x(%s)", e.Selector, e.Inputs))
	}
	return append(out, fmt.Sprintf("fallback %v, receive %v, partial %v", r.Fallback, r.Receive, r.Partial))
}

func expected(truth abi.ABI) *bytecode.Result {
	r := &bytecode.Result{}
	for _, e := range truth {
		switch e.Kind {
		case abi.Function:
			r.Functions = append(r.Functions, bytecode.Function{
				Selector: e.Selector(), Inputs: abi.Types(e.Inputs), Outputs: abi.Types(e.Outputs), StateMutability: e.StateMutability,
			})
		case abi.Event:
			data := slices.DeleteFunc(slices.Clone(e.Inputs), func(p abi.Param) bool { return p.Indexed })
			r.Events = append(r.Events, bytecode.Event{Topic: e.Topic(), Indexed: e.TopicCount() - 1, Data: abi.Types(data)})
		case abi.Error:
			r.Errors = append(r.Errors, bytecode.Error{Selector: e.Selector(), Inputs: abi.Types(e.Inputs)})
		case abi.Fallback:
			r.Fallback = true
		case abi.Receive:
			r.Receive = true
		}
	}
	return r
}

// compare fails for each line that only one side has.
func compare(t *testing.T, have, want []string) {
	t.Helper()
	for _, line := range want {
		if !slices.Contains(have, line) {
			t.Errorf("missing  %s", line)
		}
	}
	for _, line := range have {
		if !slices.Contains(want, line) {
			t.Errorf("invented %s", line)
		}
	}
}

func compareNotes(t *testing.T, got *bytecode.Result, truth abi.ABI, want map[string]string) {
	t.Helper()
	for name, notes := range want {
		selector := must.Get(truth.Function(name, -1)).Selector()
		i := slices.IndexFunc(got.Functions, func(f bytecode.Function) bool { return f.Selector == selector })
		if have := strings.Join(got.Functions[i].Behaviour.Notes(), "; "); have != notes {
			t.Errorf("%s: notes are %q, want %q", name, have, notes)
		}
	}
}

func TestSolidity(t *testing.T) {
	source := string(must.Get(os.ReadFile("testdata/Shapes.sol")))
	for name, settings := range map[string]map[string]any{
		"optimised":   nil,
		"unoptimised": {"optimizer": map[string]any{"enabled": false}},
		"via IR":      {"viaIR": true},
		"byzantium":   {"evmVersion": "byzantium"},
	} {
		t.Run(name, func(t *testing.T) {
			artifact := testchain.CompileWith(t, source, settings)["Shapes"]
			truth, got := must.Get(abi.Parse(artifact.ABI)), must.Get(bytecode.Analyze(artifact.Runtime))
			compare(t, lines(got), lines(expected(truth)))
			compareNotes(t, got, truth, map[string]string{
				"owner":   "plain getter of stored data",
				"votes":   "plain getter of stored data",
				"rename":  `only a stored address may call it; writes storage; can revert with "not the owner"`,
				"pause":   "only a stored address or an address marked in storage may call it; writes storage",
				"adopt":   "writes storage",
				"leave":   "writes storage",
				"pay":     "can send ether",
				"run":     "only the contract itself may call it; runs other code by delegatecall",
				"close":   "only a fixed address may call it; can self-destruct",
				"retired": `always reverts; can revert with "retired"`,
				"digest":  "",
			})
			if !strings.HasPrefix(got.Compiler, "solc 0.8.") || !got.Delegates {
				t.Errorf("compiler %q, delegates %v", got.Compiler, got.Delegates)
			}

			vote := must.Get(truth.Function("vote", -1)).Selector()
			b := got.Functions[slices.IndexFunc(got.Functions, func(f bytecode.Function) bool { return f.Selector == vote })].Behaviour
			if voted := must.Get(truth.Event("Voted")).Topic(); len(b.Emits) != 1 || b.Emits[0] != voted || len(b.Raises) != 2 {
				t.Errorf("vote emits %x and raises %x", b.Emits, b.Raises)
			}

			deployed, creation, err := bytecode.AnalyzeAny(artifact.Code)
			if err != nil || !creation || !reflect.DeepEqual(deployed, got) {
				t.Errorf("creation code gives another result: creation %v, error %v", creation, err)
			}
		})
	}
}

func TestVyper(t *testing.T) {
	for _, version := range []string{"0.3.3", "0.3.7"} {
		t.Run(version, func(t *testing.T) {
			file := must.Get(os.ReadFile("testdata/shapes-" + version + ".json"))
			truth, got := must.Get(abi.Parse(file)), must.Get(bytecode.Analyze(must.Get(bytecode.Parse(string(file)))))
			compare(t, lines(got), lines(expected(truth)))
			compareNotes(t, got, truth, map[string]string{
				"owner":     "plain getter of stored data",
				"hand_over": `only a stored address may call it; writes storage; can revert with "not the owner"`,
				"forward":   "calls other contracts",
			})
			if !strings.HasPrefix(got.Compiler, "vyper") {
				t.Errorf("compiler %q", got.Compiler)
			}
		})
	}
}

// artifacts are real protocols' contracts, from solc 0.5 to 0.8.
var artifacts = []string{
	"@uniswap/v2-core/build/UniswapV2Pair.json",
	"@uniswap/v2-periphery/build/UniswapV2Router02.json",
	"@uniswap/v3-core/artifacts/contracts/UniswapV3Pool.sol/UniswapV3Pool.json",
	"@safe-global/safe-contracts/build/artifacts/contracts/Safe.sol/Safe.json",
	"@openzeppelin/contracts/build/contracts/TimelockController.json",
}

func readArtifact(t testing.TB, path string) (code []byte, truth abi.ABI) {
	file := must.Get(os.ReadFile(filepath.Join(testchain.Root(t), "tools/node_modules", path)))
	var artifact struct{ ABI json.RawMessage }
	if err := json.Unmarshal(file, &artifact); err != nil {
		t.Fatal(err)
	}
	return must.Get(bytecode.Parse(string(file))), must.Get(abi.Parse(artifact.ABI))
}

// layouts is lines without what code may not show: which word, string or bytes, and all of
// mutability but payable.
func layouts(r *bytecode.Result) []string {
	text := regexp.MustCompile(`\b(u?int\d+|bytes\d+|address|bool)\b`).ReplaceAllString(strings.Join(lines(r), "\n"), "word")
	return strings.Split(strings.NewReplacer("string", "bytes", "pure", "nonpayable", "view", "nonpayable").Replace(text), "\n")
}

func TestRealContracts(t *testing.T) {
	for _, path := range artifacts {
		t.Run(filepath.Base(path), func(t *testing.T) {
			code, truth := readArtifact(t, path)
			got, want := must.Get(bytecode.Analyze(code)), expected(truth)
			// An ABI also lists the events that only the constructor or another contract emits.
			want.Events = slices.DeleteFunc(want.Events, func(e bytecode.Event) bool { return !bytes.Contains(code, e.Topic[:]) })
			compare(t, layouts(got), layouts(want))
		})
	}
}

func TestResultsDoNotDependOnEarlierWork(t *testing.T) {
	var codes [][]byte
	var first []*bytecode.Result
	for _, path := range artifacts {
		code, _ := readArtifact(t, path)
		codes, first = append(codes, code), append(first, must.Get(bytecode.Analyze(code)))
	}
	for i, code := range slices.Backward(codes) {
		t.Run(artifacts[i], func(t *testing.T) {
			t.Parallel()
			if !reflect.DeepEqual(must.Get(bytecode.Analyze(code)), first[i]) {
				t.Error("a second analysis differs from the first")
			}
		})
	}
}

func TestNotesCleanRevertStrings(t *testing.T) {
	b := bytecode.Behaviour{Messages: []string{"a\u202eb\n\x1b[2J", strings.Repeat("x", 200), "3", "4", "5", "6", "7"}}
	note := b.Notes()[0]
	if strings.ContainsAny(note, "\u202e\n\x1b") || len(note) > 200 || !strings.HasSuffix(note, `"6", and more`) {
		t.Errorf("note is %q", note)
	}
}

func BenchmarkAnalyze(b *testing.B) {
	for _, path := range artifacts {
		code, _ := readArtifact(b, path)
		b.Run(filepath.Base(path), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must.Get(bytecode.Analyze(code))
			}
		})
	}
}
