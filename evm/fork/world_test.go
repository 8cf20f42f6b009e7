package fork_test

import (
	"bytes"
	"math/big"
	"strings"
	"sync"
	"testing"

	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func checkOutcome(t *testing.T, name string, result *fork.Result, want testchain.Outcome) {
	t.Helper()
	tx := result.Txs[0]
	if result.Source != fork.Local || tx.Success != (want.Status == "success") || tx.GasUsed != want.GasUsed ||
		len(tx.Root.AllLogs()) != want.LogCount || (want.Output != nil && !bytes.Equal(tx.Output, want.Output)) {
		t.Errorf("%s: got %s, success %v, gas %d, %d logs, %q; want %+v",
			name, result.Source, tx.Success, tx.GasUsed, len(tx.Root.AllLogs()), result.Unknown, want)
	}
}

func TestRealProtocolsInFewRequests(t *testing.T) {
	t.Parallel()
	world := testchain.DeFi(t)
	for flags, mostRequests := range map[string]int{"": 3, "--plain": 6} {
		proxy := testchain.Slow(t, world.URL, strings.Fields(flags+" --delay-ms 0")...)
		measure := func(name string, want testchain.Outcome, run func(*gateway) *fork.Result) {
			g := newGateway(t, proxy.URL, nil)
			checkOutcome(t, name, run(g), want)
			if got := g.requests(); got > mostRequests {
				t.Errorf("%s %s: %d requests, want at most %d", flags, name, got, mostRequests)
			}
		}
		for _, call := range world.Calls {
			value, _ := new(big.Int).SetString(call.Value, 0)
			measure(call.Name, call.Expected, func(g *gateway) *fork.Result {
				return run(t, g.url, fork.Options{EstimateGas: true}, fork.Message{From: call.From, To: &call.To, Data: call.Data, Value: value})
			})
		}
		for _, mined := range world.Transactions {
			measure(mined.Name, mined.Expected, func(g *gateway) *fork.Result { return replay(t, g.url, mined.Hash).Result })
		}
	}
}

func TestGettersAreNotWasted(t *testing.T) {
	t.Parallel()
	world := testchain.DeFi(t)
	proxy := testchain.Slow(t, world.URL, strings.Fields("--plain --no-overrides --max-batch 10 --delay-ms 0")...)
	for _, mined := range world.Transactions {
		// What "cast run" asks, and half as much again.
		if most, ok := map[string]int{"busy-last": 286 * 3 / 2, "reverted": 74 * 3 / 2}[mined.Name]; ok {
			var asked sync.Map // a copy sent to a slow node counts once
			g := newGateway(t, proxy.URL, func(c rpcCall, _ func() any) (any, string) {
				asked.Store(string(c.ID), true)
				return nil, ""
			})
			checkOutcome(t, mined.Name, replay(t, g.url, mined.Hash).Result, mined.Expected)
			calls := 0
			for range asked.Range {
				calls++
			}
			if calls > most {
				t.Errorf("%s: %d calls, want at most %d", mined.Name, calls, most)
			}
		}
	}
}
