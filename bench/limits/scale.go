//go:build unix

package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/internal/acceptance"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

const (
	cpuSeconds = "process_cpu_seconds_total"
	allocated  = "go_memstats_alloc_bytes_total"
)

type input = acceptance.Input

// job is a call that can be made at any size.
type job struct {
	name, action string
	size         int
	input        func(n int) input
}

func (b bench) jobs() []job {
	from := testchain.Accounts[0]
	encodeCall := func(fn string, arg any) input { return input{"address": from, "fn": fn, "args": []any{arg}} }
	// repeat simulates code that runs body n times, with the count on top of the stack.
	repeat := func(body string) func(int) input {
		return func(n int) input {
			// PUSH3 n JUMPDEST body PUSH1 1 SWAP1 SUB DUP1 PUSH1 4 JUMPI
			to := acceptance.Install(b, b.node, fmt.Sprintf("0x62%06x5b%s6001900380600457", n, body))
			return input{"from": from, "to": to, "calldata": "0x", "detail": "full"}
		}
	}
	answers := acceptance.Install(b, b.node, "0x60205ff3") // returns one word
	return []job{
		{"numbers in an array", "encode_call", 15_000, func(n int) input { return encodeCall("f(uint256[])", make([]int, n)) }},
		{"tuples in an array", "encode_call", 4_000, func(n int) input {
			return encodeCall("f((address,bytes)[])", slices.Repeat([][]any{{from, "0x01"}}, n))
		}},
		{"fields of a tuple", "encode_call", 200, func(n int) input {
			return encodeCall("f(("+strings.Repeat("string,", n-1)+"string))", slices.Repeat([]string{"a"}, n))
		}},
		{"bytes in a string", "encode_call", 300_000, func(n int) input { return encodeCall("f(string)", strings.Repeat("a", n)) }},
		{"reads", "read_many", 200, func(n int) input {
			calls := make([]input, n)
			for i := range calls {
				calls[i] = input{"address": answers, "fn": "f(uint256) returns (bytes32)", "args": []any{i}}
			}
			return input{"calls": calls}
		}},
		{"calls in a sequence", "simulate", 6, func(n int) input {
			return input{"from": from, "to": testchain.Accounts[1], "value": "1", "before": slices.Repeat([]input{{"to": testchain.Accounts[2], "value": "1"}}, n-1)}
		}},
		{"turns of a loop", "simulate", 50_000, repeat("")},
		{"slots read", "simulate", 400, repeat("805450")},                // DUP1 SLOAD POP
		{"slots written", "simulate", 60, repeat("808055")},              // DUP1 DUP1 SSTORE
		{"events", "simulate", 500, repeat("805f5fa1")},                  // DUP1 PUSH0 PUSH0 LOG1
		{"inner calls", "simulate", 2_000, repeat("5f5f5f5f60995afa50")}, // a STATICCALL of 0x99
	}
}

func (b bench) scale() {
	fmt.Println("\n| size of | n | server CPU | allocated | CPU at 10 n | allocated at 10 n |\n|---|---|---|---|---|---|")
	for _, j := range b.jobs() {
		if !strings.Contains(j.name, b.only) {
			continue
		}
		server := acceptance.Start(b, b.launch)
		smallCPU, smallBytes := b.cost(server, acceptance.NewCall(j.action, j.input(j.size)))
		largeCPU, largeBytes := b.cost(server, acceptance.NewCall(j.action, j.input(10*j.size)))
		fmt.Printf("| %s | %d | %.1f ms | %.1f MB | %.1fx | %.1fx |\n", j.name, j.size, 1000*smallCPU, smallBytes/1e6, largeCPU/smallCPU, largeBytes/smallBytes)
		server.Kill()
	}
}

// cost is the mean over enough calls for the system's coarse CPU clock, after one that warms the server.
func (b bench) cost(server *acceptance.Server, call acceptance.Call) (cpu, bytes float64) {
	if reply := server.Call(call); reply.Status != http.StatusOK || reply.Field("success") == false {
		b.Fatalf("%s: %s", call, reply)
	}
	before := server.Metrics()
	after, times := before, 0
	for after[cpuSeconds]-before[cpuSeconds] < 0.25 {
		for range times + 1 {
			server.Call(call)
			times++
		}
		if after = server.Metrics(); after[cpuSeconds] == 0 {
			b.Fatalf("the server reports no CPU time: %s", server.Log())
		}
	}
	return (after[cpuSeconds] - before[cpuSeconds]) / float64(times), (after[allocated] - before[allocated]) / float64(times)
}
