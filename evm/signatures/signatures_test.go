package signatures

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/evm/signatures/internal/vocabulary"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func TestVocabularyIsThatOfTheTable(t *testing.T) {
	fresh := vocabulary.Of(known)
	for _, kind := range []abi.Kind{abi.Function, abi.Error} {
		for arity := range 4 {
			if names := ranked.Names(kind, arity); names == "" || names != fresh.Names(kind, arity) {
				t.Errorf("the names of a %s with %d parameters are stale: run go generate", kind, arity)
			}
		}
	}
	if hashed != fresh.Selectors() {
		t.Error("the hashed names are stale: run go generate")
	}
}

func TestLastNamesAreFoundWithCommonTypes(t *testing.T) {
	for types, arity := range map[string]int{"": 0, "uint256": 1, "address": 1, "address,bool": 2} {
		names := strings.Fields(ranked.Names(abi.Function, arity))
		for _, name := range names[len(names)-3:] {
			want := abi.MustParse(name + "(" + types + ")")
			if got := Name(&bytecode.Result{Functions: []bytecode.Function{{Selector: want.Selector(), Inputs: types}}})[0]; got.Name != name {
				t.Errorf("%s: got %s", want, got)
			}
		}
	}
}

func TestEveryEntryIsFoundByItsHash(t *testing.T) {
	if known.Len() < 30_000 || len(known) > 2_000_000 {
		t.Fatalf("%d entries in %d bytes", known.Len(), len(known))
	}
	for i := range known.Len() {
		e := known.At(i).Entry()
		if !slices.ContainsFunc(known.Find(e.Kind, e.Selector()), func(found abi.Entry) bool { return found.Name == e.Name }) {
			t.Fatalf("%s is not found", e)
		}
	}
}

func TestWellKnownEntries(t *testing.T) {
	for _, signature := range []string{
		"function transfer(address to, uint256 amount) returns (bool)",
		"function swapExactTokensForTokens(uint256 amountIn, uint256 amountOutMin, address[] path, address to, uint256 deadline) returns (uint256[] amounts)",
		"function supply(address asset, uint256 amount, address onBehalfOf, uint16 referralCode)",
		"error ERC20InsufficientAllowance(address spender, uint256 allowance, uint256 needed)",
	} {
		e := abi.MustParse(signature)
		if got := append(Functions(e.Selector()), Errors(e.Selector())...); len(got) == 0 || got[0].String() != signature {
			t.Errorf("got %v, want %s", got, signature)
		}
	}
	topic := abi.MustParse("Transfer(address,address,uint256)").Topic()
	if len(Events(topic)) < 2 {
		t.Error("Transfer lacks its ERC-20 or ERC-721 form")
	}
	if topic[31]++; len(Events(topic)) != 0 {
		t.Error("an event was found by the start of its topic")
	}
}

func TestFits(t *testing.T) {
	for _, c := range []struct {
		candidate, recovered string
		want                 bool
	}{
		{"bytes32,string", "uint256,bytes", true},
		{"(address,uint24),bool[2]", "address,uint256,bool,uint8", true},
		{"(address,string)[]", "(address,bytes)[]", true},
		{"(address,(bool,bytes)[],bytes),bool", "(address,uint256,bytes),bool", true},
		{"(bytes),uint256", "(bytes,uint256)", false},
		{"bytes[]", "uint256[]", false},
		{"uint256", "uint128", true},
		{"uint256", "bytes16", false},
		{"bytes4", "address", false},
		{"address,uint256", "address", false},
		{"address", "", false},
		{"bytes", "uint256", false},
		{"bytes", "uint256[]", false},
		{"(address,bytes)", "address,bytes", false},
		{"uint256[1000000]", "uint256[999999]", false},
	} {
		if Fits(types(c.candidate), types(c.recovered)) != c.want {
			t.Errorf("%v", c)
		}
	}
}

func TestNameCompiledContract(t *testing.T) {
	code := testchain.Compile(t, `pragma solidity ^0.8.0;
		contract C {
			mapping(address => uint256) public balanceOf;
			bytes32 last;
			event Transfer(address from, address to, uint256 value);
			event Quux(uint256 indexed a, address b);
			error OwnableUnauthorizedAccount(address);
			function approve(address a, uint256 n) external { emit Transfer(msg.sender, a, n); }
			// Collides with transfer(address,uint256).
			function many_msg_babbage(bytes1 b) external { last = b; }
			// A known name with types that no source gives it.
			function deposit(uint48 a, bytes32 b, string calldata c) external { balanceOf[msg.sender] = a + uint256(b) + bytes(c).length; }
			function zorbulate(address a) external { if (a != msg.sender) revert OwnableUnauthorizedAccount(a); emit Quux(1, a); }
		}`)["C"].Runtime
	recovered, err := bytecode.Analyze(code)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]bool{}
	for _, e := range Name(recovered) {
		got[e.String()] = true
	}
	for _, want := range []string{
		"function balanceOf(address account) view returns (uint256)",
		"function approve(address spender, uint256 amount)",
		"function 0xa9059cbb(bytes1)",
		"function deposit(uint48, bytes32, string)",
		fmt.Sprintf("function 0x%x(address)", abi.MustParse("zorbulate(address)").Selector()),
		"error OwnableUnauthorizedAccount(address account)",
		fmt.Sprintf("event %s(bytes32 indexed, address)", abi.MustParse("Quux(uint256,address)").Topic()),
	} {
		if !got[want] {
			t.Errorf("no %s in %v", want, got)
		}
	}
}

func TestSearchTriesLookAlikes(t *testing.T) {
	for signature, recovered := range map[string]string{
		"mint(uint40,bytes32,string)":   "uint40,uint256,bytes",
		"swap((uint40,address,bool))":   "uint40,address,bool",
		"burn(uint40,int256)":           "uint40,uint256",
		"claim(uint40,uint256[],bool)":  "uint40,bytes32[],bool",
		"withdraw(uint40,bytes,string)": "uint40,bytes,bytes",
	} {
		want := abi.MustParse(signature)
		got := Name(&bytecode.Result{Functions: []bytecode.Function{{Selector: want.Selector(), Inputs: recovered}}})[0]
		if len(Functions(want.Selector())) > 0 || got.Canonical() != signature {
			t.Errorf("%s: got %s", signature, got)
		}
	}
}

func TestCalled(t *testing.T) {
	for signature, recovered := range map[string]string{
		"zorbulate()":                             "",
		"zorbulate(string)":                       "bytes",
		"zorbulate(int256,bool)":                  "uint256,bool",
		"zorbulate((bytes32,string[])[],uint256)": "(uint256,bytes[])[],bytes32",
	} {
		unnamed := Unnamed(&bytecode.Result{Functions: []bytecode.Function{{Selector: abi.MustParse(signature).Selector(), Inputs: recovered}}})[0]
		if got, ok := Called(unnamed, "zorbulate"); !ok || got.Canonical() != signature {
			t.Errorf("%s: got %s", signature, got)
		}
		if got, ok := Called(unnamed, "other"); ok || got.Name != "" {
			t.Errorf("%s: got %s for another name", signature, got)
		}
	}
}

func TestEventsWithUnlistedIndexing(t *testing.T) {
	topic := abi.MustParse("ApprovalForAll(address,address,bool)").Topic()
	got := Name(&bytecode.Result{Events: []bytecode.Event{{Topic: topic, Indexed: 1, Data: "address,bool"}}})[0]
	if got.String() != "event ApprovalForAll(address indexed owner, address operator, bool approved)" {
		t.Errorf("got %s", got)
	}
}

func TestApply(t *testing.T) {
	function, event := abi.MustParse("zorbulate(bytes32,string)"), abi.MustParse("Quux(address,string,uint8)")
	unnamed := Unnamed(&bytecode.Result{
		Functions: []bytecode.Function{
			{Selector: function.Selector(), Inputs: "uint256,bytes", Outputs: "bool", StateMutability: abi.View},
			{Selector: function.Selector(), Inputs: "uint256"},
		},
		Events: []bytecode.Event{{Topic: event.Topic(), Indexed: 2, Data: "bytes"}},
	})
	if got, ok := Apply(unnamed[0], function); !ok || got.String() != "function zorbulate(bytes32, string) view returns (bool)" {
		t.Errorf("got %s", got)
	}
	if got, ok := Apply(unnamed[2], event); !ok || got.String() != "event Quux(address indexed, string, uint8 indexed)" {
		t.Errorf("got %s", got)
	}
	if _, ok := Apply(unnamed[1], function); ok {
		t.Error("accepted a name that does not fit")
	}
	if _, ok := Apply(unnamed[0], abi.MustParse("other(uint256,bytes)")); ok {
		t.Error("accepted a name with another hash")
	}
}
