package contract

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

var distant = []string{"--plain", "--delay-ms", "250"}

// within takes the best of a few runs: on a busy machine, requests that are sent together may arrive
// a whole delay apart, which adds a round trip, and nothing takes one away.
func within(t *testing.T, proxy *testchain.Proxy, trips int, what string, work func()) {
	t.Helper()
	var stats testchain.Stats
	for range 5 {
		proxy.Reset(t)
		work()
		if stats = proxy.Stats(t); stats.Waves <= trips {
			return
		}
	}
	t.Errorf("%s took %d round trips, want at most %d: %v", what, stats.Waves, trips, stats.ByMethod)
}

func TestRoundTrips(t *testing.T) {
	t.Parallel()
	w := testchain.DeFi(t)
	for _, name := range []string{"USD6", "BCN", "CLN", "safe"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := testchain.Slow(t, w.URL, distant...)
			var path string
			process := func() *action.Kit {
				disk := store.SQLite(path, store.Options{})
				t.Cleanup(func() { _ = disk.Close() })
				return newKit(t, proxy.URL, resolve.Options{Store: disk})
			}
			address := w.Addresses[name].Hex()
			resolveWith := func(kit *action.Kit) { run[*ResolveOutput](t, kit, "resolve_abi", input{"address": address}) }
			readWith := func(kit *action.Kit) {
				fn := map[bool]string{false: "totalSupply", true: "getOwners"}[name == "safe"]
				run[*ReadOutput](t, kit, "read_contract", input{"address": address, "fn": fn})
			}
			var first *action.Kit
			within(t, proxy, 2, "a cold resolve", func() {
				path = filepath.Join(t.TempDir(), "cache.db")
				first = process()
				resolveWith(first)
			})
			within(t, proxy, 1, "a warm read", func() { readWith(first) })
			within(t, proxy, 1, "a read in a new process", func() { readWith(process()) })
			within(t, proxy, 1, "a resolve in a new process", func() { resolveWith(process()) })
		})
	}
}

func TestAWarmQuoteWithAUnitTakesOneRoundTrip(t *testing.T) {
	t.Parallel()
	w, opts := testchain.DeFi(t), resolve.Options{Store: store.Memory()}
	path := []string{w.Addresses["USD6"].Hex(), w.Addresses["DAI"].Hex()}
	in := input{"address": w.Addresses["v2Router"].Hex(), "fn": "getAmountsOut", "args": []any{"1.5 USD6", path}}
	run[*ReadOutput](t, newKit(t, w.URL, opts), "read_contract", in)
	proxy := testchain.Slow(t, w.URL, distant...)
	within(t, proxy, 1, "a quote in a new process", func() {
		quote := run[*ReadOutput](t, newKit(t, proxy.URL, opts), "read_contract", in)
		if amounts := quote.Values[0].Value.([]any); amounts[0] != "1500000" || len(amounts[1].(string)) != 19 {
			t.Errorf("got %s", jsonOf(quote))
		}
	})
}

func TestTwoHundredReadsInTwoRoundTrips(t *testing.T) {
	t.Parallel()
	w, shared := testchain.DeFi(t), store.Memory()
	var calls []input
	for i := range 20 {
		clone := "0x3d602d80600a3d3981f3363d3d373d3d3d363d73" + w.Addresses["tokenLogic"].Hex()[2:] + "5af43d82803e903d91602b57fd5bf3"
		token := w.Addresses["USD6"]
		if i > 0 {
			token = w.Deploy(t, common.FromHex(clone))
		}
		for _, holder := range append(testchain.Accounts, testchain.Accounts...)[:5] {
			calls = append(calls, input{"address": token.Hex(), "fn": "balanceOf", "args": []string{holder.Hex()}},
				input{"address": token.Hex(), "fn": "allowance", "args": []string{holder.Hex(), token.Hex()}})
		}
	}
	want := run[*ReadManyOutput](t, newKit(t, w.URL, resolve.Options{Store: shared}), "read_many", input{"calls": calls})
	proxy := testchain.Slow(t, w.URL, "--plain", "--delay-ms", "700")
	within(t, proxy, 2, "200 reads", func() {
		got := run[*ReadManyOutput](t, newKit(t, proxy.URL, resolve.Options{Store: shared}), "read_many", input{"calls": calls})
		if text := jsonOf(got); len(got.Results) != 200 || text != jsonOf(want) || strings.Contains(text, "error") || !strings.Contains(text, " USD6") {
			t.Errorf("got %.400s", text)
		}
	})
}

func TestLifetimes(t *testing.T) {
	t.Parallel()
	w := testchain.DeFi(t)
	w.Call(t, nil, "anvil_mine", "0x50")
	var head struct{ Hash, Number string }
	w.Call(t, &head, "eth_getBlockByNumber", "latest", false)
	kit, alice := newKit(t, w.URL, resolve.Options{}), w.Accounts["alice"].Hex()
	at := func(name string) string { return w.Addresses[name].Hex() }
	for _, c := range []struct {
		action string
		in     input
		cached bool
	}{
		{"resolve_abi", input{"address": at("v2Router")}, true},
		{"resolve_abi", input{"address": at("CLN")}, true},
		{"resolve_abi", input{"address": at("USD6")}, false},
		{"resolve_abi", input{"address": at("v3Factory")}, false}, // it has an owner
		{"read_contract", input{"address": at("DAI"), "fn": "totalSupply"}, false},
		{"read_contract", input{"address": at("DAI"), "fn": "totalSupply", "block": head.Number}, false},
		{"read_contract", input{"address": at("DAI"), "fn": "totalSupply", "block": head.Hash}, true},
		{"read_contract", input{"address": at("DAI"), "fn": "totalSupply", "block": fmt.Sprint(w.HeadBlock)}, true},
		{"encode_call", input{"address": at("USD6"), "fn": "approve(address,uint256)", "args": []string{alice, "1"}}, true},
		{"encode_call", input{"address": at("USD6"), "fn": "approve(address,uint256)", "args": []string{alice, "1 USD6"}}, false},
		{"encode_call", input{"address": at("USD6"), "fn": "approve", "args": []string{alice, "1"}}, false},
	} {
		if got := run[action.Cacheable](t, kit, c.action, c.in).CacheFor(); (got > 0) != c.cached {
			t.Errorf("%s %v may be cached for %v", c.action, c.in, got)
		}
	}
}

func TestAHugeReplyIsBounded(t *testing.T) {
	t.Parallel()
	w := testchain.Anvil(t)
	kit := newKit(t, w.URL, resolve.Options{})
	list := w.Deploy(t, testchain.Compile(t, `pragma solidity ^0.8.20; contract C {
		function all() external pure returns (address[] memory) { return new address[](10000); }
	}`)["C"].Code)
	in := input{"address": list.Hex(), "fn": "all() returns (address[])"}
	if short := jsonOf(run[*ReadOutput](t, kit, "read_contract", in)); len(short) > 9000 || !strings.Contains(short, "of 10000 items") || !strings.Contains(short, "offset") {
		t.Errorf("%d characters, ending in %s", len(short), short[len(short)-300:])
	}
	in["detail"] = "full"
	if full := run[*ReadOutput](t, kit, "read_contract", in); len(full.Values[0].Value.([]any)) != 10_000 || full.Omitted != nil {
		t.Errorf("omitted %q", full.Omitted)
	}
}
