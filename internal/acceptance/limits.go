//go:build unix

package acceptance

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// Runtime code for a contract that spends one thing. Those that loop stop when the gas does.
const (
	// JUMPDEST PUSH0 JUMP
	burnsGas = "0x5b5f56"
	// JUMPDEST GAS BALANCE POP PUSH0 JUMP: a new account each time
	readsAccounts = "0x5b5a31505f56"
	// PUSH0 JUMPDEST SLOAD GAS ADD PUSH1 1 JUMP: each slot's address depends on the last one's value
	chasesSlots = "0x5f5b545a01600156"
	// JUMPDEST PUSH3 1000000 PUSH0 LOG0 PUSH0 JUMP
	logsMegabytes = "0x5b620f42405fa05f56"
	// JUMPDEST PUSH0 PUSH0 PUSH3 1000000 PUSH0 PUSH1 0x99 GAS STATICCALL POP PUSH0 JUMP: a megabyte of input for 100 gas
	sendsMegabytes = "0x5b5f5f620f42405f60995afa505f56"
	// PUSH3 100000 PUSH0 RETURN
	returnsMuch = "0x620186a05ff3"
)

// Install puts runtime code at an address of its own.
func Install(t testchain.TB, node *testchain.Node, code string) common.Address {
	address := common.BytesToAddress(crypto.Keccak256([]byte(code)))
	node.Call(t, nil, "anvil_setCode", address, code)
	return address
}

// Excess is a call that passes one of the stated limits.
type Excess struct {
	Name string
	Call
	// Says is what the reply must contain.
	Says string
}

// Excesses puts their contracts on the node.
func Excesses(t testchain.TB, node *testchain.Node) []Excess {
	from := testchain.Accounts[0]
	install := func(code string) common.Address { return Install(t, node, code) }
	run := func(code string) Call {
		return NewCall("simulate", Input{"from": from, "to": install(code), "calldata": "0x", "detail": "full"})
	}
	encodeCall := func(fn string, args ...any) Call {
		return NewCall("encode_call", Input{"address": from, "fn": fn, "args": args})
	}
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	big := Input{"address": install(returnsMuch), "fn": "f() returns (bytes32[3125])"}
	payment := Input{"to": from, "value": "1"}
	return []Excess{
		{"body of 5 MiB", encodeCall("f(string)", strings.Repeat("a", 5<<20)), "larger than 4194304 bytes"},
		{"300,000 values", encodeCall("f(uint8[])", make([]int, 300_000)), "more than 200000 values"},
		{"JSON 100,000 deep", Call{"encode_call", []byte(`{"args":` + nested(100_000) + `}`)}, "max depth"},
		{"JSON 65 deep", Call{"encode_call", []byte(`{"args":` + nested(65) + `}`)}, "more than 64 deep"},
		{"an argument 100,000 deep", encodeCall("f(uint8[])", nested(100_000)), "deep"},
		{"a type 100,000 deep", encodeCall("f("+strings.Repeat("(", 100_000)+"bool"+strings.Repeat(")", 100_000)+")", "[]"), "deep"},
		{"an array of 2^40 items", encodeCall("f(uint8[1099511627776])", "[]"), "more than 33554432 bytes"},
		{"2,001 reads", NewCall("read_many", Input{"calls": slices.Repeat([]Input{big}, 2001)}), "2000"},
		{"65 calls in a sequence", NewCall("simulate", Input{"from": from, "to": from, "before": slices.Repeat([]Input{payment}, 64)}), "LIMIT_EXCEEDED"},
		{"gas of 2^60", NewCall("simulate", Input{"from": from, "to": install(burnsGas), "calldata": "0x", "gas": fmt.Sprint(1 << 60)}), "LIMIT_EXCEEDED"},
		{"an endless loop", run(burnsGas), "out of gas"},
		{"endless accounts", run(readsAccounts), `"success":false`},
		{"endless slots", run(chasesSlots), `"success":false`},
		{"endless logs", run(logsMegabytes), `"success":false`},
		{"a trace of 100 GB", run(sendsMegabytes), `"success":false`},
		{"replies of 200 MB", NewCall("read_many", Input{"calls": slices.Repeat([]Input{big}, 2000), "detail": "full"}), "LIMIT_EXCEEDED"},
	}
}

// Met reports whether the reply names the limit, or asks the client to come back later.
func (e Excess) Met(r Reply) bool {
	if r.Code() == "OVERLOADED" {
		return r.Header.Get("Retry-After") != ""
	}
	return (r.Status == http.StatusOK || r.Code() != "") && bytes.Contains(r.Body, []byte(e.Says))
}
