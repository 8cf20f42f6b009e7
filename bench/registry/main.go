// Command registry measures indexing, following and searching registries of 1,000 and 10,000
// tools, on anvil behind a plain node's methods and 50 ms of delay.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/evm/registry/registrytest"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

var queries = []string{"swap", "price oracle", "n777", "stake a token for the reward", "nothing matches this", "lend and borrow with collateral in a vault"}

func main() {
	fmt.Println("| contract | tools | first index | next process | one new tool | reorganisation | no change | search, median | search, 99th percentile |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|")
	for _, size := range []int{1000, 10_000} {
		testchain.Program(func(t testchain.TB) { measure(t, "ours", registrytest.Extended, size) })
		testchain.Program(func(t testchain.TB) { measure(t, "original", registrytest.Original, size) })
	}
	fmt.Println("\nIn brackets: round trips in a row, and JSON-RPC calls.")
}

func measure(t testchain.TB, kind string, deploy func(testchain.TB, *testchain.Node) *registrytest.Registry, size int) {
	check := func(err error) {
		if err != nil {
			t.Fatalf("%v", err)
		}
	}
	ctx, account := context.Background(), testchain.Accounts[1]
	node := testchain.Anvil(t, "--disable-block-gas-limit", "--prune-history", "2", "--transaction-block-keeper", "2")
	deployed := deploy(t, node)
	deployed.RegisterAll(registrytest.Sample(size))
	proxy := testchain.Slow(t, node.URL, "--plain")

	dir, err := os.MkdirTemp("", "bench-registry")
	check(err)
	cache := store.SQLite(filepath.Join(dir, "cache.db"), store.Options{})
	t.Cleanup(func() { _, _ = cache.Close(), os.RemoveAll(dir) })
	start := func() *registry.Registry {
		pool, err := chain.NewPool(chain.Options{RPC: []string{proxy.URL}, Offline: true})
		check(err)
		service, err := registry.New(registry.Options{Pool: pool, Store: cache, Sources: []registry.Source{{Address: deployed.Address.Hex()}}})
		check(err)
		t.Cleanup(service.Close)
		r, err := service.Open(ctx, "")
		check(err)
		return r
	}
	step := func(r *registry.Registry, tools int) {
		proxy.Reset(t)
		began := time.Now()
		view, err := r.Fresh(ctx)
		took := time.Since(began)
		if check(err); view.Counts().Tools != tools {
			t.Fatalf("the index has %d tools, not %d", view.Counts().Tools, tools)
		}
		stats := proxy.Stats(t)
		fmt.Printf(" %d ms (%d, %d) |", took.Milliseconds(), stats.Waves, stats.RPCCalls)
	}

	fmt.Printf("| %s | %d |", kind, size)
	step(start(), size)
	r := start()
	step(r, size)
	var snapshot string
	node.Call(t, &snapshot, "evm_snapshot")
	deployed.Register(account, registrytest.Named("orphan", account))
	step(r, size+1)
	node.Call(t, nil, "evm_revert", snapshot)
	deployed.Register(account, registrytest.Named("replacement", account))
	step(r, size+1)
	step(r, size+1)

	var times []time.Duration
	for range 50 {
		for _, query := range queries {
			began := time.Now()
			view, err := r.Recent(ctx)
			check(err)
			_, err = view.Search(query, nil)
			check(err)
			times = append(times, time.Since(began))
		}
	}
	slices.Sort(times)
	fmt.Printf(" %.1f ms | %.1f ms |\n", times[len(times)/2].Seconds()*1000, times[len(times)*99/100].Seconds()*1000)
}
