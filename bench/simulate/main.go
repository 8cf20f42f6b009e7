//go:build unix

// Command simulate measures simulation and replay beside cast, on the DeFi world behind a slow proxy.
// Each figure is one whole process with an empty cache.
package main

import (
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// job is one call or transaction, as each tool is asked for it.
type job struct {
	name, action string
	input        map[string]any
	cast         []string
	expected     testchain.Outcome
	// target is how many times faster than cast we mean to be on a plain node.
	target float64
}

type measure struct {
	took  time.Duration
	stats testchain.Stats
	state *os.ProcessState
}

func (m measure) String() string {
	return fmt.Sprintf("%d ms (%d, %d)", m.took.Milliseconds(), m.stats.Waves, m.stats.RPCCalls)
}

type bench struct {
	testchain.TB
	world *testchain.World
}

func main() {
	testchain.Program(func(t testchain.TB) {
		b := bench{t, testchain.DeFi(t)}
		b.compare()
		b.warm()
		b.fullBlock()
	})
}

func (b bench) jobs() []job {
	var jobs []job
	for _, c := range b.world.Calls {
		value, _ := new(big.Int).SetString(c.Value, 0)
		j := job{name: c.Name, action: "simulate", expected: c.Expected, target: 3}
		j.input = map[string]any{"from": c.From, "to": c.To, "calldata": c.Data, "value": value.String()}
		j.cast = []string{"call", c.To.Hex(), "--data", c.Data.String(), "--from", c.From.Hex(), "--value", value.String(), "--gas-limit", "1000000", "--trace"}
		if strings.HasSuffix(c.Name, "3hop") {
			j.target = 6
		}
		jobs = append(jobs, j)
	}
	for _, tx := range b.world.Transactions {
		j := job{name: "tx " + tx.Name, action: "decode_tx", input: map[string]any{"hash": tx.Hash}, expected: tx.Expected, target: 3}
		if j.cast = []string{"run", tx.Hash.Hex()}; tx.Name == "busy-last" {
			j.target = 15
		}
		jobs = append(jobs, j)
	}
	return jobs
}

func (b bench) proxy(flags string) *testchain.Proxy {
	return testchain.Slow(b, b.world.URL, strings.Fields(flags)...)
}

func (b bench) compare() {
	const limits = " --max-batch 10 --rate 25"
	plain, tracing := b.proxy("--plain"), b.proxy("")
	throttled, bare := b.proxy("--plain"+limits), b.proxy("--plain --no-overrides"+limits)
	fmt.Println("Times are of a whole process with an empty cache, at 50 ms a request; in brackets, round trips in a row and RPC calls.")
	fmt.Println("A throttled node takes batches of 10 and 25 requests a second. It is compared with cast on the plain node, unthrottled.")
	fmt.Println()
	fmt.Println("| | cast | plain node | faster | target | prestateTracer | throttled | faster | throttled, no overrides | faster |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|---|")
	for _, j := range b.jobs() {
		// cast exits with 1 when the call reverts.
		cast, output := b.run(plain, testchain.Tool(b, "cast"), append(j.cast, "-r", plain.URL)...)
		if !strings.Contains(string(output), "Gas used") {
			b.Fatalf("cast failed on %s: %s", j.name, output)
		}
		faster := func(m measure) string {
			return strconv.FormatFloat(cast.took.Seconds()/m.took.Seconds(), 'f', 1, 64) + "x"
		}
		onPlain, onThrottled, onBare := b.ours(plain, j), b.ours(throttled, j), b.ours(bare, j)
		fmt.Printf("| %s | %s | %s | %s | %.0fx | %s | %s | %s | %s | %s |\n",
			j.name, cast, onPlain, faster(onPlain), j.target, b.ours(tracing, j), onThrottled, faster(onThrottled), onBare, faster(onBare))
	}
}

// ours runs a job, and stops the benchmark unless the answer is the mined one.
func (b bench) ours(proxy *testchain.Proxy, j job) measure {
	input, _ := json.Marshal(j.input)
	m, output := b.run(proxy, testchain.Binary(b), "--offline", "--rpc", proxy.URL, "run", j.action, string(input))
	var got struct {
		Success bool
		GasUsed uint64
		Method  string
	}
	if json.Unmarshal(output, &got) != nil || got.GasUsed != j.expected.GasUsed || got.Success != (j.expected.Status == "success") ||
		(j.action == "decode_tx" && got.Method != "local") {
		b.Fatalf("wrong answer for %s: %s", j.name, output)
	}
	return m
}

func (b bench) run(proxy *testchain.Proxy, program string, args ...string) (measure, []byte) {
	home, err := os.MkdirTemp("", "bench-simulate")
	if err != nil {
		b.Fatalf("%v", err)
	}
	defer os.RemoveAll(home)
	command := exec.Command(program, args...) //nolint:noctx // each tool has deadlines of its own
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "CHAINTOOL_HOME=" + home, "FOUNDRY_OFFLINE=true"}
	proxy.Reset(b)
	start := time.Now()
	output, err := command.Output()
	took := time.Since(start)
	if command.ProcessState == nil {
		b.Fatalf("running %s: %v", program, err)
	}
	return measure{took, proxy.Stats(b), command.ProcessState}, output
}
