// Command resolve compares resolve_abi with whatsabi's autoload, on unverified contracts behind a
// plain node 50 ms away. Run it with "make bench-resolve".
package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

//go:embed whatsabi.mjs
var whatsabiScript string

// runs is how often each measurement is made; the median is shown.
const runs = 3

var contracts = []struct{ name, title string }{
	{"USD6", "token, EIP-1967"}, {"BCN", "token, beacon"}, {"CLN", "token, EIP-1167"},
	{"safe", "Safe"}, {"v2Router", "Uniswap V2 router"}, {"v3Positions", "Uniswap V3 positions"},
}

// sample is one run of either tool.
type sample struct {
	Milliseconds float64
	Functions    []struct{ Selector, Signature string }
	testchain.Stats
}

func (s sample) String() string {
	return fmt.Sprintf("%.0f ms (%d, %d)", s.Milliseconds, s.Waves, s.RPCCalls)
}

type bench struct {
	t     testchain.TB
	world *testchain.World
	proxy *testchain.Proxy
	homes string
}

func main() {
	testchain.Program(func(t testchain.TB) {
		b := &bench{t: t, world: testchain.DeFi(t)}
		b.proxy = testchain.Slow(t, b.world.URL, "--plain", "--delay-ms", "50")
		var err error
		b.homes, err = os.MkdirTemp("", "chaintool-bench")
		b.check(err)
		t.Cleanup(func() { _ = os.RemoveAll(b.homes) })

		fmt.Println("Times come with (round trips in a row, calls). chaintool is timed as a whole process, and also reads token data, owner and admins.")
		fmt.Println("whatsabi is timed inside a warmed-up Node process, with viem's batching on. Neither asks a source or a signature service.")
		fmt.Println()
		fmt.Println("| contract | chaintool, cold | chaintool, warm | whatsabi | functions | found by chaintool (with name and types) | found by whatsabi |")
		fmt.Println("|---|---|---|---|---|---|---|")
		for _, c := range contracts {
			b.row(c.name, c.title)
		}
		fmt.Println()
		b.reads()
	})
}

func (b *bench) row(name, title string) {
	input := map[string]any{"address": b.world.Addresses[name]}
	var home string
	cold := b.median(func() sample {
		home = b.newHome()
		return b.chaintool(home, "resolve_abi", input)
	})
	warm := b.median(func() sample { return b.chaintool(home, "resolve_abi", input) })
	peer := b.median(func() (s sample) {
		stdin := b.json(map[string]any{"direct": b.world.URL, "distant": b.proxy.URL, "address": input["address"]})
		b.check(json.Unmarshal(testchain.NodeJS(b.t, whatsabiScript, stdin), &s))
		return s
	})
	truth, err := abi.Parse(b.world.ABIs[name])
	b.check(err)
	truth = slices.DeleteFunc(truth, func(e abi.Entry) bool { return e.Kind != abi.Function })
	found, named := score(cold, truth)
	foundByPeer, _ := score(peer, truth)
	fmt.Printf("| %s | %s | %s | %s | %d | %d (%d) | %d |\n", title, cold, warm, peer, len(truth), found, named, foundByPeer)
}

func score(s sample, truth abi.ABI) (found, named int) {
	for _, want := range truth {
		for _, f := range s.Functions {
			if f.Selector != fmt.Sprintf("%#x", want.Selector()) {
				continue
			}
			found++
			if e, err := abi.ParseSignature(f.Signature); err == nil && e.Canonical() == want.Canonical() {
				named++
			}
		}
	}
	return found, named
}

// reads measures reads of contracts that an earlier process has seen.
func (b *bench) reads() {
	var calls []map[string]any
	for name, address := range b.world.Addresses {
		entries, err := abi.Parse(b.world.ABIs[name])
		b.check(err)
		for _, fn := range []string{"totalSupply", "factory", "owner"} {
			if _, err := entries.Function(fn, 0); err == nil {
				calls = append(calls, map[string]any{"address": address, "fn": fn})
				break
			}
		}
	}
	calls = slices.Repeat(calls[:20], 10)
	one := map[string]any{"address": b.world.Addresses["USD6"], "fn": "balanceOf", "args": []any{b.world.Accounts["alice"]}}
	fmt.Println("| read, as a whole process | cold | warm |")
	fmt.Println("|---|---|---|")
	for _, read := range []struct {
		title, action string
		input         any
	}{
		{"a balance behind a proxy", "read_contract", one},
		{"200 reads of 20 contracts", "read_many", map[string]any{"calls": calls}},
	} {
		var home string
		cold := b.median(func() sample {
			home = b.newHome()
			return b.chaintool(home, read.action, read.input)
		})
		fmt.Printf("| %s | %s | %s |\n", read.title, cold, b.median(func() sample { return b.chaintool(home, read.action, read.input) }))
	}
}

func (b *bench) chaintool(home, action string, input any) (s sample) {
	cmd := exec.Command(testchain.Binary(b.t), "--offline", "--rpc", b.proxy.URL, "run", action, string(b.json(input)))
	cmd.Env = append(os.Environ(), "CHAINTOOL_HOME="+home)
	began := time.Now()
	output, err := cmd.Output()
	s.Milliseconds = time.Since(began).Seconds() * 1000
	if err != nil {
		b.t.Fatalf("%s: %v: %s", action, err, output)
	}
	b.check(json.Unmarshal(output, &s))
	return s
}

func (b *bench) median(run func() sample) sample {
	samples := make([]sample, runs)
	for i := range samples {
		b.proxy.Reset(b.t)
		samples[i] = run()
		samples[i].Stats = b.proxy.Stats(b.t)
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.Milliseconds, b.Milliseconds) })
	return samples[runs/2]
}

func (b *bench) newHome() string {
	home, err := os.MkdirTemp(b.homes, "home")
	b.check(err)
	return home
}

func (b *bench) json(v any) []byte {
	data, err := json.Marshal(v)
	b.check(err)
	return data
}

func (b *bench) check(err error) {
	if err != nil {
		b.t.Fatalf("%v", err)
	}
}
