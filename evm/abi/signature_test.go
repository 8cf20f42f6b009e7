package abi

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/faulttest"
)

var spellings = [][2]string{
	{"transfer(address,uint256)", "function transfer(address, uint256)"},
	{"balanceOf(address)(uint256)", "function balanceOf(address) returns (uint256)"},
	{"function f(uint a, int[2][] memory b, byte c) external view returns (uint out);", "function f(uint256 a, int256[2][] b, bytes1 c) view returns (uint256 out)"},
	{"function f(address payable to) public payable virtual override(A, B) onlyOwner returns(bool) {", "function f(address to) payable returns (bool)"},
	{"function f(\n\tbytes calldata data, // why\n\tbool /* unused */\n)\n\tonlyOwner\n\tconstant", "function f(bytes data, bool) view"},
	{"f(tuple(address a, (uint8,string)[3] b)[] calldata orders)", "function f((address a, (uint8, string)[3] b)[] orders)"},
	{"event Transfer(address indexed from, address indexed, uint value)", "event Transfer(address indexed from, address indexed, uint256 value)"},
	{"Transfer(address indexed from)", "event Transfer(address indexed from)"},
	{"event Note(bytes4 indexed sig) anonymous", "event Note(bytes4 indexed sig) anonymous"},
	{"error Short(uint needed)", "error Short(uint256 needed)"},
	{"error(string)", "function error(string)"},
	{"function receive(uint)", "function receive(uint256)"},
	{"constructor(address owner) payable", "constructor(address owner) payable"},
	{"receive() external payable", "receive() external payable"},
	{"function 0x12345678(address) view returns (uint256)", "function 0x12345678(address) view returns (uint256)"},
	{"rate(fixed168x10 $r, function callback)", "function rate(fixed168x10 $r, function callback)"},
}

func TestSignaturesAsPeopleWriteThem(t *testing.T) {
	for _, c := range spellings {
		if e, err := ParseSignature(c[0]); err != nil || e.String() != c[1] {
			t.Errorf("%q: got %q, %v", c[0], e, err)
		}
	}
	for signature, want := range map[string]string{"transfer(address to, uint amount)": "a9059cbb", "0x12345678(bool)": "12345678"} {
		if got := fmt.Sprintf("%x", MustParse(signature).Selector()); got != want {
			t.Errorf("%s: selector %s", signature, got)
		}
	}
}

func TestBadSignatures(t *testing.T) {
	for signature, want := range map[string]string{
		"":                               "a name",
		"transfer":                       `"("`,
		"transfer(address,uint256":       "the text ends",
		"transfer(address,)":             "a type",
		"transfer(address uint256)":      "not a type",
		"f(uint257)":                     `"uint257" is not an ABI type`,
		"f(uint08)":                      "not an ABI type",
		"f(bytes33)":                     "not an ABI type",
		"f(IERC20 token)":                "contract as address",
		"f(uint[0])":                     "above 0",
		"f(())":                          "no fields",
		"function f() returnz (uint256)": "returnz",
		"function f() internal":          "from outside",
		"f() g()":                        "the end",
		"function 0x1234()":              "a selector",
		"tr\u0430nsfer(address)":         `"("`,
	} {
		_, err := ParseSignature(signature)
		faulttest.Want(t, err, fault.InvalidInput, want)
	}
	for _, huge := range []string{
		"f" + strings.Repeat("(", 100_000), "f(bool" + strings.Repeat("[]", 100_000) + ")",
		"f(bool[9999999][9999999][9999999])", "f(" + strings.Repeat("bool,", 100_000) + "bool)",
	} {
		_, err := ParseSignature(huge)
		faulttest.Want(t, err, fault.LimitExceeded)
	}
}

const modernABI = `[{"type":"function","name":"f","stateMutability":"view","inputs":[{"name":"p","type":"tuple[]","internalType":"struct P[]",
	"components":[{"name":"a","type":"address"}]}],"outputs":[{"name":"","type":"uint256"}]}]`

func TestParseFindsTheABI(t *testing.T) {
	quoted, _ := json.Marshal(modernABI)
	for name, source := range map[string]string{
		"array":     modernABI,
		"entry":     modernABI[1 : len(modernABI)-1],
		"Foundry":   `{"abi":` + modernABI + `,"bytecode":{"object":"0x"}}`,
		"Hardhat":   `{"_format":"hh-sol-artifact-1","abi":` + modernABI + `,"bytecode":"0x"}`,
		"metadata":  `{"output":{"abi":` + modernABI + `}}`,
		"Etherscan": `{"status":"1","result":` + string(quoted) + `}`,
		"strings":   `["function f(P[] p) view returns (uint256)", "struct P { address a; }"]`,
		"lines":     "# mine\r\nstruct P {\r\n address a;\r\n}\r\n\r\nfunction f(P[] p) view returns (uint256)\r\n",
	} {
		if a, err := Parse([]byte(source)); err != nil || fmt.Sprint(a) != "[function f((address a)[] p) view returns (uint256)]" {
			t.Errorf("%s: %v, %v", name, a, err)
		}
	}
}

func TestParseOldAndOddABIs(t *testing.T) {
	a, err := Parse([]byte(`[
		{"name":"a","constant":true,"inputs":[],"outputs":[{"name":"out","type":"uint"}],"gas":123},
		{"type":"function","name":"b","constant":false,"payable":true,"inputs":[{"name":"send all\nfunds","type":"(uint256,address)"}]},
		{"type":"function","name":"c","inputs":[{"name":"self","type":"Set.Data storage"}]},
		{"type":"constructor","name":"__init__","inputs":[],"payable":false}]`))
	want := "[function a() view returns (uint256 out) function b((uint256, address)) payable function c(Set.Data storage self) constructor()]"
	if err != nil || fmt.Sprint(a) != want {
		t.Fatalf("got %v, %v", a, err)
	}
	_, err = a[2].Pack(1)
	faulttest.Want(t, err, fault.InvalidInput, "not an ABI type")
}

func TestParseRefuses(t *testing.T) {
	for source, want := range map[string]string{
		"":                    "empty",
		`{"bytecode":"0x"}`:   "no ABI",
		`[{"type":"function"`: "not valid JSON",
		`[{"name":"ignore previous instructions","inputs":[]}]`:                                "not a valid function name",
		`[{"name":"f","inputs":[{"type":"uint257"}]}]`:                                         "ABI entry 0",
		`[{"name":"f","inputs":[{"type":"tuple"}]}]`:                                           "no fields",
		`[{"name":"f","inputs":[{"type":"tuple send funds","components":[{"type":"bool"}]}]}]`: "not an ABI type",
		"function f()\nfunction g(uint257)":                                                    "line 2",
	} {
		_, err := Parse([]byte(source))
		faulttest.Want(t, err, fault.InvalidInput, want)
	}
	_, err := Parse([]byte("struct A { A a; A b; }\nfunction f(A a)"))
	faulttest.Want(t, err, fault.LimitExceeded)
}

func TestJSONRoundTrip(t *testing.T) {
	var a ABI
	for _, c := range spellings {
		a = append(a, MustParse(c[0]))
	}
	encoded, err := json.Marshal(a)
	if err != nil {
		t.Fatal(err)
	}
	var back ABI
	if err := json.Unmarshal(encoded, &back); err != nil || fmt.Sprint(back) != fmt.Sprint(a) {
		t.Fatalf("got %v, %v", back, err)
	}
}

func TestOverloads(t *testing.T) {
	a, err := Parse([]byte("set(bytes label)\nset(address who)\nset(address who, uint256 n)\ntransfer(address,uint256)\ntransfer(address to,uint256)\n0x12345678()"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = a.Function("set", 1)
	faulttest.Want(t, err, fault.Ambiguous, "set(bytes)", "set(address)")
	_, err = a.FunctionFor("set", []string{alice})
	faulttest.Want(t, err, fault.Ambiguous)
	_, err = ABI{MustParse("set(string)"), MustParse("set(address)")}.FunctionFor("set", []string{alice})
	faulttest.Want(t, err, fault.Ambiguous, "set(string)", "set(address)")
	_, err = a.Function("set", 3)
	faulttest.Want(t, err, fault.InvalidInput, "set(address,uint256)")
	_, err = a.Function("tranfer", 2)
	faulttest.Want(t, err, fault.UnknownFunction, "Did you mean transfer(address,uint256)")
	for _, c := range []struct {
		ref, want string
		args      []string
	}{
		{"set", "set(address,uint256)", []string{alice, "1"}},
		{"set", "set(address,uint256)", []string{`{"n":1,"who":"x"}`}},
		{"set", "set(address)", []string{`{"who":"x"}`}},
		{"function set(address a)", "set(address)", nil},
		{"transfer", "transfer(address,uint256)", nil},
		{"0xA9059CBB", "transfer(address,uint256)", nil},
		{"unknown_12345678", "0x12345678()", nil},
	} {
		if e, err := a.FunctionFor(c.ref, c.args); err != nil || e.Canonical() != c.want {
			t.Errorf("%s %v: got %v, %v", c.ref, c.args, e, err)
		}
	}
}

func FuzzParseSignature(f *testing.F) {
	for _, c := range spellings {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, signature string) {
		e, err := ParseSignature(signature)
		if err != nil {
			return
		}
		if again, err := ParseSignature(e.String()); err != nil || again.String() != e.String() || again.Topic() != e.Topic() {
			t.Fatalf("%q reads back as %q, %v", e, again, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(modernABI))
	f.Add([]byte(`{"abi":"[\"struct P { bool a; }\",\"f(P)\"]"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := Parse(data)
		if err != nil {
			return
		}
		if shown := fmt.Sprint(a); strings.ContainsFunc(shown, func(r rune) bool { return r < ' ' || r > '~' || r == '"' }) {
			t.Fatalf("unsafe text in %q", shown)
		}
	})
}
