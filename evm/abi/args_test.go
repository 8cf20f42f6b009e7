package abi

import (
	"flag"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"pgregory.net/rapid"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/faulttest"
)

const alice = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8"

func mustTypes(t *testing.T, types string) []Param {
	t.Helper()
	params, err := ParseTypes(types)
	if err != nil {
		t.Fatal(err)
	}
	return params
}

func usdc(symbol string) (Unit, error) {
	if symbol == "USDC" || symbol == "1INCH" {
		return Unit{symbol, 6}, nil
	}
	return builtInUnit(symbol)
}

func TestEveryNotationGivesTheSameValues(t *testing.T) {
	params := mustTypes(t, "address _to, (uint256 amount, string[] tags) order")
	for _, args := range [][]string{
		{alice, `["9007199254740993", ["a,]", "\u00e9"]]`},
		{strings.ToLower(alice), `{"tags": ["a,]", "é"], "amount": 9007199254740993}`},
		{" " + alice, `(0x20000000000001, ["a,]", "é"])`},
		{alice, `[9_007_199_254_740_993, "[\"a,]\", \"é\"]"]`},
		{`["` + alice + `", [9007199254740993, ["a,]", "é"]]]`},
		{`{"order": [9007199254740993, ["a,]", "é"]], "to": "` + alice + `"}`},
	} {
		values, _, err := ParseArgs(params, args, Env{})
		if got := fmt.Sprint(values); err != nil || got != "["+alice+" [9007199254740993 [a,] é]]]" {
			t.Errorf("%q: got %s, %v", args, got, err)
		}
	}
}

func TestOneObjectForOneParameter(t *testing.T) {
	for _, c := range [][3]string{
		{"(uint8 a, uint8 b) p", `{"b":2,"a":1}`, "[[1 2]]"},
		{"(uint8 a, uint8 b) p", `{"p":{"b":2,"a":1}}`, "[[1 2]]"},
		{"(uint8 p) p", `{"p":1}`, "[[1]]"},
		{"string uri", `{"name":"x"}`, `[{"name":"x"}]`},
		{"string uri", ` [1, 2] `, `[ [1, 2] ]`},
		{"string uri", `{"uri":"x"}`, `[x]`},
		{"uint8[] ids", `[1,2]`, `[[1 2]]`},
		{"", `{}`, `[]`},
	} {
		values, _, err := ParseArgs(mustTypes(t, c[0]), []string{c[1]}, Env{})
		if err != nil || fmt.Sprint(values) != c[2] {
			t.Errorf("%v: got %v, %v", c, values, err)
		}
	}
}

func TestBadArguments(t *testing.T) {
	for _, c := range [][3]string{
		{"uint256 amount", "-1", "argument amount: -1 is out of range for uint256 (0 to 1157920"},
		{"uint24 fee", "16777216", "(0 to 16777215)"},
		{"int8", "-129", "argument args[0]: -129 is out of range for int8 (-128 to 127)"},
		{"int8", "128", "out of range"},
		{"uint256", "1.5", "no unit"},
		{"uint256", "", "not a number"},
		{"address", strings.Replace(alice, "C5", "c5", 1), "checksum"},
		{"address", alice[:41], "not an address"},
		{"address", "alice.eth", "not an address"},
		{"bool", "1", "not a bool"},
		{"bytes", "abcd", "0x"},
		{"bytes", "0xabc", "odd"},
		{"bytes", "0xzz", "not hex"},
		{"bytes32", "0x01", "32 bytes, got 1"},
		{"uint8[2]", "[1]", "2 items, got 1"},
		{"uint8[]", "1", "JSON array"},
		{"uint8[]", "[1,2", "bad JSON"},
		{"uint8[]", "[1,]", "bad JSON"},
		{"uint8[]", "[1]]", "bad JSON"},
		{"uint8[]", "[[1]]", "one value"},
		{"string[]", "[null]", "null"},
		{"string[]", "[hello]", "quotes"},
		{"(uint8 a, uint8 b)[] p", `[{"a":1,"b":256}]`, "argument p[0].b"},
		{"(uint8 a, uint8 b) p", `{"a":1}`, "b is missing"},
		{"(uint8 a, uint8 b) p", `{"a":1,"b":1,"a":2}`, "twice"},
		{"(uint8 a, uint8 b) p", `{"a":1,"b":1,"c":2}`, `named "c"`},
		{"address to, uint256 amount", alice, "expected 2 arguments, got 1"},
	} {
		_, _, err := ParseArgs(mustTypes(t, c[0]), []string{c[1]}, Env{})
		faulttest.Want(t, err, fault.InvalidInput, c[2], "Expected arguments: ("+c[0]+")")
	}
	_, _, err := ParseArgs(mustTypes(t, "bool[]"), []string{strings.Repeat("[", 1<<20)}, Env{})
	faulttest.Want(t, err, fault.LimitExceeded)
}

func TestConversionsAreShown(t *testing.T) {
	env := Env{
		Address: func(Param, string) (common.Address, error) { return common.HexToAddress(alice), nil },
		Unit:    func(_ Param, symbol string) (Unit, error) { return usdc(symbol) },
	}
	params := mustTypes(t, "(address to, uint256 amount)[] pay, uint8 cap")
	_, got, err := ParseArgs(params, []string{`[["0xalice.eth","1.5 USDC"],["` + alice + `",7]]`, "type(uint8).max"}, env)
	want := []Conversion{{"pay[0].to", "0xalice.eth", alice}, {"pay[0].amount", "1.5 USDC", "1500000"}, {"cap", "type(uint8).max", "255"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, %v", got, err)
	}
}

func TestAmounts(t *testing.T) {
	for in, want := range map[string]string{
		"100": "100", "010": "10", "0x10": "16", "1e18": "1000000000000000000", "1.5e+3": "1500",
		"100 USDC": "100000000", "1.5USDC": "1500000", ".5\u00a0USDC": "500000", "2 1INCH": "2000000", "1e3 USDC": "1000000000",
		"1.0000010 USDC": "1000001", "0.1 ether": "100000000000000000", "1ether": "1000000000000000000", "3 Gwei": "3000000000",
		"1.000000000000000001 ether": "1000000000000000001", "7 base units": "7", "7 Base Units": "7",
	} {
		if got, err := ParseAmount(in, usdc); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v", in, got, err)
		}
	}
	for in, want := range map[string]string{
		"1.0": "no unit", "1e-1": "no unit", "1.0000001 USDC": "6 decimals", "-1": "range", "1e78": "range",
		"1,000 USDC": "not a number", "1,5": "not a number", "1 000 USDC": "not a number", "1.000.000": "not a number",
		"0x10 USDC": "not a number", "USDC": "not a number", "$5": "not a number", "1 DAI": "unknown unit", "0.5 base units": "0 decimals",
		"1e999999999": "unknown unit", "1.2345678901234568e+21": "rounded", strings.Repeat("9", 1<<20): "not a number",
	} {
		_, err := ParseAmount(in, usdc)
		faulttest.Want(t, err, fault.InvalidInput, want)
	}
}

func TestFormattedAmountsReadBack(t *testing.T) {
	if got := FormatAmount(big.NewInt(-1_500_000), Unit{"US\nDC", 6}); got != `-1.5 US\nDC` {
		t.Errorf("got %s", got)
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		n := new(big.Int).SetBytes(rapid.SliceOfN(rapid.Byte(), 0, 32).Draw(t, "n"))
		unit := Unit{"X", rapid.Uint8().Draw(t, "decimals")}
		got, err := ParseAmount(FormatAmount(n, unit), func(string) (Unit, error) { return unit, nil })
		if err != nil || got.Cmp(n) != 0 {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func FuzzParseArgs(f *testing.F) {
	f.Add("(uint8 a, string[] b)[2]", `[{"a":1,"b":["x"]},(0x2,[])]`)
	f.Add("int64,bytes2,fixed16x2", `["-1.5 gwei","0x0102",-1.25]`)
	f.Fuzz(func(t *testing.T, types, arg string) {
		params, err := ParseTypes(types)
		if err != nil {
			return
		}
		values, _, err := ParseArgs(params, []string{arg}, Env{})
		if err != nil {
			return
		}
		data, err := Pack(params, values)
		if err != nil {
			t.Fatal(err)
		}
		if back, err := Unpack(params, data); err != nil || fmt.Sprint(back) != fmt.Sprint(values) {
			t.Fatalf("%v reads back as %v, %v", values, back, err)
		}
	})
}
