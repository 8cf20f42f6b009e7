package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func outline(entries abi.ABI) (lines []string) {
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("%s %s %s (%s)", identity(e), e.Canonical(), e.StateMutability, abi.Types(e.Outputs)))
	}
	slices.Sort(lines)
	return lines
}

func TestSolidityReaderAgreesWithSolc(t *testing.T) {
	const source = `pragma solidity ^0.8.20;
		type Price is uint128;
		interface IToken {}
		library Lib { struct Key { IToken token; Price price; } function hidden(uint a) internal pure {} }
		contract C {
			enum Side { Buy, Sell }
			struct Order { Lib.Key key; Side side; uint[] fills; string note; }
			mapping(address who => mapping(uint => Order[])) public orders;
			string public constant NAME = "a; { // b";
			uint private secret;
			event Filled(Side indexed side, Order order); /* function fake() external; */
			error Late(uint by);
			modifier only(uint a) { _; }
			function fill(Order[2][] calldata all, address payable to) external payable only(1) returns (Lib.Key memory key) { if (true) { secret = 1; } }
			function inner() internal {}
			receive() external payable {}
		}`
	want, err := abi.Parse(testchain.Compile(t, source)["C"].ABI)
	if err != nil {
		t.Fatal(err)
	}
	want = slices.DeleteFunc(want, func(e abi.Entry) bool { return !usable(e) })
	s := newSolidity()
	s.read("C.sol", source)
	if got := outline(s.entries()); !slices.Equal(got, outline(want)) {
		t.Errorf("got  %q\nwant %q", got, outline(want))
	}
}

func TestLiteralsInScripts(t *testing.T) {
	l := newLiterals()
	l.read([]byte(`const x={abi:[{anonymous:!1,inputs:[{indexed:!0,name:'a',type:'address',},],name:"E",type:"event"},
		{"inputs": [], "name": "f", "outputs": [], "type": "function", "gas": 5}],other:{name:"g"}};
		parseAbi(['function h(uint n) view']); throw new Error("function was not found")`))
	if got := fmt.Sprint(l.entries); got != "[event E(address indexed a) function f() function h(uint256 n) view]" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyWhatSourcesAgreeOnIsKept(t *testing.T) {
	items := agree(nil, []abi.ABI{
		{abi.MustParse("function f(address _to, uint256 a) returns (bool)")},
		{abi.MustParse("function f(address to, uint256 b) returns (uint256)")},
	})
	if len(items) != 1 || items[0].String() != "function f(address to, uint256)" || items[0].Weight != 2 {
		t.Errorf("got %v", items)
	}
}
