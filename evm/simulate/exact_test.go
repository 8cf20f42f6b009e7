package simulate_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func connect(t testing.TB, url string) (*simulate.Simulator, *chain.Client) {
	t.Helper()
	pool := must.Get(chain.NewPool(chain.Options{RPC: []string{url}, Offline: true}))
	t.Cleanup(pool.Close)
	service := must.Get(names.New(names.Options{Pool: pool, Offline: true}))
	resolver := must.Get(resolve.New(resolve.Options{Store: store.Memory(), Names: service, Offline: true}))
	return simulate.New(explain.New(resolver, service)), must.Get(pool.Client(t.Context(), ""))
}

func messageOf(call testchain.ReadyCall) []fork.Message {
	value, _ := new(big.Int).SetString(call.Value, 0)
	return []fork.Message{{From: call.From, To: &call.To, Data: call.Data, Value: value}}
}

type holding struct{ asset, holder string }

// ledger sums changes; the ids of an NFT count together.
type ledger map[holding]*big.Int

func (l ledger) add(h holding, delta *big.Int) {
	if l[h] == nil {
		l[h] = new(big.Int)
	}
	if l[h].Add(l[h], delta); l[h].Sign() == 0 {
		delete(l, h)
	}
}

func (l ledger) addReport(report *explain.Report) ledger {
	for _, change := range report.AssetChanges {
		delta, _ := new(big.Int).SetString(change.Delta, 10)
		l.add(holding{change.Asset, change.Holder}, delta)
	}
	return l
}

func (l ledger) equal(other ledger) bool {
	return maps.EqualFunc(l, other, func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
}

func checkReport(t *testing.T, world *testchain.World, name string, report *explain.Report, want testchain.Outcome) {
	t.Helper()
	balances := ledger{}
	for _, change := range want.BalanceChanges {
		asset := explain.Native
		if change.Token != "ETH" {
			asset = world.Addresses[change.Token].Hex()
		}
		delta, _ := new(big.Int).SetString(change.Delta, 10)
		balances.add(holding{asset, change.Holder.Hex()}, delta)
	}
	got := ledger{}.addReport(report)
	if report.Trace.Source != fork.Local || report.Success != (want.Status == "success") || report.GasUsed != want.GasUsed ||
		len(report.Events) != want.LogCount || !got.equal(balances) || report.EffectsUnknown {
		t.Errorf("%s: got success %v, gas %d, %d events, %v, %q; want %+v",
			name, report.Success, report.GasUsed, len(report.Events), got, report.Unknown, want)
	}
}

func TestDeFiWorldIsExactOnEveryKindOfNode(t *testing.T) {
	t.Parallel()
	world := testchain.DeFi(t)
	for _, flags := range []string{"", "--plain", "--plain --no-overrides --max-batch 10"} {
		proxy := testchain.Slow(t, world.URL, strings.Fields(flags+" --delay-ms 0")...)
		for _, call := range world.Calls {
			simulator, client := connect(t, proxy.URL)
			checkReport(t, world, flags+" "+call.Name, must.Get(simulator.Run(t.Context(), client, messageOf(call), simulate.Options{})), call.Expected)
		}
		for _, tx := range world.Transactions {
			simulator, client := connect(t, proxy.URL)
			checkReport(t, world, flags+" "+tx.Name, must.Get(simulator.Mined(t.Context(), client, tx.Hash)).Report, tx.Expected)
		}
	}
}

func TestThrottledNodeStaysRight(t *testing.T) {
	t.Parallel()
	world := testchain.DeFi(t)
	proxy := testchain.Slow(t, world.URL, strings.Fields("--plain --no-overrides --max-batch 10 --rate 25 --delay-ms 0")...)
	simulator, client := connect(t, proxy.URL)
	busy := world.Transactions[len(world.Transactions)-1]
	checkReport(t, world, busy.Name, must.Get(simulator.Mined(t.Context(), client, busy.Hash)).Report, busy.Expected)
}

func TestAPendingTransactionWhoseNonceIsUsedIsInDoubt(t *testing.T) {
	t.Parallel()
	node := testchain.Anvil(t)
	node.Call(t, nil, "evm_setAutomine", false)
	var hash common.Hash
	node.Call(t, &hash, "eth_sendTransaction", chain.CallArgs{From: testchain.Accounts[0], To: &testchain.Accounts[1], Value: common.Big1})
	node.Call(t, nil, "anvil_setNonce", testchain.Accounts[0], "0x1")
	simulator, client := connect(t, node.URL)
	if got := must.Get(simulator.Mined(t.Context(), client, hash)); got.Status != simulate.Pending || !got.EffectsUnknown {
		t.Errorf("got %s, %q", got.Status, got.Unknown)
	}
}

// checkReceipt compares a prediction or a replay with what was mined.
func checkReceipt(report *explain.Report, receipt *chain.Receipt) error {
	sameLog := func(a fork.Log, b chain.Log) bool {
		return a.Address == b.Address && slices.Equal(a.Topics, b.Topics) && bytes.Equal(a.Data, b.Data)
	}
	logs := report.Trace.Txs[0].Root.AllLogs()
	if report.Trace.Source != fork.Local || report.Success != receipt.Success || report.GasUsed != receipt.GasUsed ||
		!slices.EqualFunc(logs, receipt.Logs, sameLog) {
		return fmt.Errorf("got success %v, gas %d, %d logs, %q; mined %v, %d, %d",
			report.Success, report.GasUsed, len(logs), report.Unknown, receipt.Success, receipt.GasUsed, len(receipt.Logs))
	}
	return nil
}

func callArgs(m fork.Message) chain.CallArgs {
	return chain.CallArgs{From: m.From, To: m.To, Data: m.Data, Value: m.Value, Gas: m.Gas}
}
