package fork_test

import (
	"bytes"
	"context"
	"math/big"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

const readCount, bump = "count()", "bump()"

func TestRunsInTheNextBlock(t *testing.T) {
	l := newLab(t)
	l.Call(t, nil, "evm_setNextBlockTimestamp", 4_000_000_000)
	m := l.message(t, "context()")
	got := run(t, l.URL, fork.Options{}, m).Txs[0].Output
	l.Call(t, nil, "evm_mine")
	var mined, genesis chain.Header
	l.Call(t, &mined, "eth_getBlockByNumber", "latest", false)
	l.Call(t, &genesis, "eth_getBlockByNumber", "0x0", false)
	if word(got, 0).Uint64() != mined.Number || word(got, 1).Uint64() != mined.Time || word(got, 2).Cmp(mined.BaseFee) != 0 ||
		common.BigToHash(word(got, 3)) != mined.ParentHash || common.BigToHash(word(got, 4)) != genesis.Hash {
		t.Errorf("got %x, but the block was %+v", got, mined)
	}
	if past := run(t, l.URL, fork.Options{Block: chain.AtNumber(1), Later: 60}, m).Txs[0].Output; word(past, 1).Uint64() != mined.Time+60 {
		t.Errorf("at a past block, a minute later: %x", past)
	}
}

func TestBlocksOverridesAndSequences(t *testing.T) {
	l := newLab(t)
	l.Send(t, transaction(l.message(t, "set(uint256)", 5)))
	read := l.message(t, readCount)
	var first chain.Header
	l.Call(t, &first, "eth_getBlockByNumber", "0x1", false)
	for want, options := range map[int64]fork.Options{
		6:  {},
		1:  {Block: chain.AtHash(first.Hash)},
		42: {Overrides: map[common.Address]fork.Override{l.address: {Storage: map[common.Hash]common.Hash{{}: {31: 41}}}}},
	} {
		result := run(t, l.URL, options, l.message(t, bump), read)
		if got := word(result.Txs[1].Output, 0).Int64(); got != want || result.Storage[0].Before.Big().Int64() != want-1 {
			t.Errorf("got %d and %v, want %d", got, result.Storage, want)
		}
	}
	stopped := run(t, l.URL, fork.Options{}, l.message(t, "below(uint256)", 1), read)
	if len(stopped.Txs) != 1 || stopped.Txs[0].Success || !bytes.Contains(stopped.Txs[0].Output, []byte("too high")) {
		t.Errorf("got %+v", stopped.Txs)
	}
	if _, err := fork.Run(t.Context(), connect(t, l.URL), []fork.Message{read}, fork.Options{Block: chain.AtNumber(99)}); !fault.Is(err, fault.NotFound) {
		t.Errorf("at a future block: %v", err)
	}
}

func TestAnySenderCanBeSimulated(t *testing.T) {
	l := newLab(t)
	pauper := common.HexToAddress("0x1111111111111111111111111111111111111111")
	for _, from := range []common.Address{pauper, l.address} {
		m := l.message(t, bump)
		m.From = from
		if tx := run(t, l.URL, fork.Options{}, m).Txs[0]; !tx.Success {
			t.Errorf("from %s: %s", from, tx.Root.Error)
		}
	}
	pay := fork.Message{From: pauper, To: &bob, Value: big.NewInt(5)}
	if tx := run(t, l.URL, fork.Options{}, pay).Txs[0]; tx.Success || !strings.Contains(tx.Root.Error, "insufficient funds") {
		t.Errorf("got %+v", tx.Root)
	}
	funded := fork.Options{EstimateGas: true, Overrides: map[common.Address]fork.Override{pauper: {Balance: big.NewInt(5)}}}
	if tx := run(t, l.URL, funded, pay).Txs[0]; !tx.Success || tx.GasLimit != 21_000 {
		t.Errorf("got %+v", tx)
	}
}

func TestGasIsPaidBeforeCodeMeetsTheSendersBalance(t *testing.T) {
	l := newLab(t)
	l.Call(t, nil, "anvil_setCode", alice, hexutil.Bytes(types.AddressToEIP7702Delegation(l.address)))
	own := *l
	own.address = alice
	var all, received chain.Quantity
	l.Call(t, &all, "eth_getBalance", alice, "latest")
	if tx := run(t, l.URL, fork.Options{}, own.message(t, "spend(address,uint256)", bob, all.Big())).Txs[0]; tx.Success {
		t.Error("the whole balance was spent, with nothing left for gas")
	}
	heir := common.Address{1}
	m := own.message(t, "sweep(address)", heir)
	got := run(t, l.URL, fork.Options{}, m)
	l.Send(t, map[string]any{
		"from": alice, "to": alice, "data": hexutil.Bytes(m.Data), "gas": hexutil.Uint64(got.Txs[0].GasLimit), "gasPrice": (*hexutil.Big)(got.GasPrice),
	})
	l.Call(t, &received, "eth_getBalance", heir, "latest")
	if swept := got.Txs[0].Root.Calls[0].Value; swept.Cmp(received.Big()) != 0 || !says(got, "in advance") {
		t.Errorf("predicted %s and %q; mined %s", swept, got.Unknown, received.Big())
	}
}

func TestGasLimitsSuffice(t *testing.T) {
	l := newLab(t)
	messages := []fork.Message{
		{From: alice, Data: l.code}, l.message(t, "spawn()"), l.message(t, "set(uint256)", 1),
		l.message(t, "set(uint256)", 0), l.message(t, "swallow(uint256)", 0), l.message(t, "swallow(uint256)", 100),
	}
	result := run(t, newGateway(t, l.URL, plainly(nil)).url, fork.Options{EstimateGas: true}, messages...)
	for i, tx := range result.Txs {
		m := messages[i]
		m.Gas = tx.GasLimit
		receipt := l.Send(t, transaction(m))
		if receipt.Status != 1 || uint64(receipt.GasUsed) != tx.GasUsed || tx.GasLimit > 8*tx.GasUsed {
			t.Errorf("step %d: predicted %d of %d gas; got %+v", i, tx.GasUsed, tx.GasLimit, receipt)
		}
		if i == 0 && (*receipt.ContractAddress != tx.Root.To || len(result.Code[tx.Root.To]) == 0) {
			t.Errorf("created %s, not %s", receipt.ContractAddress, tx.Root.To)
		}
		if i >= 4 && word(receipt.Logs[0].Data, 0).Sign() == 0 {
			t.Errorf("step %d: the inner call ran out of gas", i)
		}
	}
}

func TestRulesFollowTheNode(t *testing.T) {
	t.Parallel()
	// Creation code whose gas differs by fork: it calls two precompiles and carries much data.
	callPrecompiles := hexutil.MustDecode("0x6000808080806101006161a8f1" + "600080808080600b6161a8f1" + "00" + strings.Repeat("ff", 100))
	heavyData := bytes.Repeat([]byte{1}, 1000)
	for _, hardfork := range []string{"berlin", "london", "shanghai", "cancun", "prague", "osaka"} {
		node := testchain.Anvil(t, "--hardfork", hardfork, "--chain-id", "1")
		for _, m := range []fork.Message{{From: alice, Data: callPrecompiles, Gas: 500_000}, {From: alice, To: &bob, Data: heavyData, Gas: 500_000}} {
			predicted := run(t, node.URL, fork.Options{}, m).Txs[0].GasUsed
			legacy := map[string]any{"from": m.From, "to": m.To, "data": hexutil.Bytes(m.Data), "gas": hexutil.Uint64(m.Gas), "gasPrice": "0x77359400"}
			if mined := uint64(node.Send(t, legacy).GasUsed); predicted != mined {
				t.Errorf("%s: predicted %d gas, mined %d", hardfork, predicted, mined)
			}
		}
	}
}

func TestWarmCacheIsNeverStale(t *testing.T) {
	l := newLab(t)
	g := newGateway(t, l.URL, plainly(nil))
	client, options := connect(t, g.url), fork.Options{Cache: fork.NewCache()}
	expect := func(want int64) {
		t.Helper()
		result, err := fork.Run(t.Context(), client, []fork.Message{l.message(t, readCount)}, options)
		if err != nil || word(result.Txs[0].Output, 0).Int64() != want {
			t.Fatalf("got %+v, %v; want %d", result, err, want)
		}
	}
	expect(0)
	l.Call(t, nil, "anvil_setStorageAt", l.address, "0x0", common.Hash{31: 9})
	before := g.requests()
	expect(9)
	if got := g.requests() - before; got != 2 {
		t.Errorf("a warm run took %d requests", got)
	}
	l.Call(t, nil, "anvil_setCode", l.address, "0x60075f5260205ff3")
	expect(7)
}

func TestAllStateComesFromOneBlock(t *testing.T) {
	l := newLab(t)
	var snapshot string
	l.Call(t, &snapshot, "evm_snapshot")
	l.Send(t, transaction(l.message(t, "set(uint256)", 1)))
	var reorganise sync.Once
	g := newGateway(t, l.URL, plainly(func(c rpcCall, _ func() any) (any, string) {
		if c.Method == "eth_getTransactionCount" {
			reorganise.Do(func() {
				l.Call(t, nil, "evm_revert", snapshot)
				l.Send(t, transaction(l.message(t, "set(uint256)", 2)))
				l.Send(t, transaction(l.message(t, "set(uint256)", 3)))
			})
		}
		return nil, ""
	}))
	result := run(t, g.url, fork.Options{}, l.message(t, readCount))
	if got := word(result.Txs[0].Output, 0).Int64(); got != 3 || result.Header.Number != 3 {
		t.Errorf("read %d at block %d", got, result.Header.Number)
	}
}

func TestNodeFailureIsNeverZeroState(t *testing.T) {
	l := newLab(t)
	l.Send(t, transaction(l.message(t, "set(uint256)", 5)))
	read := []fork.Message{l.message(t, readCount)}
	ignoresOverrides := func(c rpcCall) bool { return c.Method == "eth_call" && len(c.Params) > 2 }
	g := newGateway(t, l.URL, plainly(func(c rpcCall, _ func() any) (any, string) {
		if ignoresOverrides(c) {
			return "0x", ""
		}
		return nil, ""
	}))
	if got := word(run(t, g.url, fork.Options{}, read...).Txs[0].Output, 0); got.Int64() != 5 {
		t.Errorf("where overrides are ignored: read %d", got)
	}
	g = newGateway(t, l.URL, plainly(func(c rpcCall, _ func() any) (any, string) {
		if ignoresOverrides(c) || c.Method == "eth_getStorageAt" {
			return nil, "internal error"
		}
		return nil, ""
	}))
	if result, err := fork.Run(t.Context(), connect(t, g.url), read, fork.Options{}); !fault.Is(err, fault.NodeUnavailable) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestEndlessCallsStop(t *testing.T) {
	l := newLab(t)
	l.Send(t, transaction(l.message(t, "link(uint256)", 260)))
	url := newGateway(t, l.URL, plainly(nil)).url
	for signature, phrase := range map[string]string{
		"spin()": "stopped at 16777216 gas", "scan()": "stopped at 16777216 gas", "chase()": "256 round trips", "flood()": "32 MB",
	} {
		result := run(t, url, fork.Options{}, l.message(t, signature))
		if tx := result.Txs[0]; !says(result, phrase) || tx.Success != (signature == "chase()") {
			t.Errorf("%s: success %v, %q", signature, tx.Success, result.Unknown)
		}
	}
}

// deadlined has a deadline that never ends it, so that a test does not race the clock.
type deadlined struct {
	context.Context //nolint:containedctx // it is one
	at              time.Time
}

func (d deadlined) Deadline() (time.Time, bool) { return d.at, true }

func TestTheNodeIsAskedBeforeTimeRunsOut(t *testing.T) {
	l := newLab(t)
	client := connect(t, newGateway(t, l.URL, plainly(nil)).url)
	got, err := fork.Run(deadlined{t.Context(), time.Now()}, client, []fork.Message{l.message(t, bump)}, fork.Options{})
	if err != nil || got.Source != fork.NodeCall || !says(got, "reading its state took over") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestNodeAnswersWhereOurEVMWouldBeWrong(t *testing.T) {
	l := newLab(t, "--chain-id", "42161")
	arbSys := common.HexToAddress("0x64")
	l.Call(t, nil, "anvil_setCode", arbSys, "0x60075f5260205ff3")
	ask := l.message(t, "ask(address)", arbSys)
	for _, c := range []struct {
		url      string
		messages []fork.Message
		want     fork.Source
	}{
		{l.URL, []fork.Message{ask}, fork.NodeTrace},
		{l.URL, []fork.Message{l.message(t, bump), ask}, fork.NodeLogs},
		{newGateway(t, l.URL, plainly(nil)).url, []fork.Message{ask}, fork.NodeCall},
	} {
		result := run(t, c.url, fork.Options{EstimateGas: true}, c.messages...)
		last := result.Txs[len(c.messages)-1]
		if result.Source != c.want || !says(result, "precompile") || word(last.Output, 2).Int64() != 7 || last.GasLimit < last.GasUsed || last.GasUsed == 0 {
			t.Errorf("got %s, %q, %+v; want %s", result.Source, result.Unknown, last, c.want)
		}
	}

	local := run(t, l.URL, fork.Options{}, l.message(t, bump)).Txs[0].GasUsed
	l.Call(t, nil, "anvil_setCode", common.HexToAddress("0xc8"), "0x6130395f5260605ff3")
	if tx := run(t, l.URL, fork.Options{EstimateGas: true}, l.message(t, bump)).Txs[0]; tx.GasUsed != local+12345 || tx.GasLimit <= tx.GasUsed {
		t.Errorf("with L1 gas: %d of %d, and %d without", tx.GasUsed, tx.GasLimit, local)
	}
}

func TestProbesSeeBothSides(t *testing.T) {
	l := newLab(t)
	count := fork.Probe{To: l.address, Data: l.message(t, readCount).Data}
	endless := fork.Probe{To: l.address, Data: l.message(t, "spin()").Data}
	result := run(t, l.URL, fork.Options{Probes: func(*fork.Result) []fork.Probe { return []fork.Probe{count, endless} }}, l.message(t, bump))
	before, after, _ := result.Answer(count)
	if word(before.Output, 0).Int64() != 0 || word(after.Output, 0).Int64() != 1 {
		t.Errorf("got %+v, %+v", before, after)
	}
	if _, after, asked := result.Answer(endless); !asked || after.OK {
		t.Errorf("got %+v", after)
	}
}

func TestRandomnessIsSaidToBeUnknown(t *testing.T) {
	l := newLab(t)
	m := fork.Message{From: alice, Data: hexutil.MustDecode("0x445f5260205ff3")} // returns PREVRANDAO
	if got := run(t, l.URL, fork.Options{}, m); !says(got, "randomness") {
		t.Errorf("got %q", got.Unknown)
	}
	var mined chain.Header
	l.Call(t, &mined, "eth_getBlockByNumber", "0x1", false)
	m.Data = hexutil.MustDecode("0x445f5260205ffd")
	if got := run(t, l.URL, fork.Options{Block: chain.AtNumber(0)}, m); len(got.Unknown) > 0 || common.Hash(got.Txs[0].Output) != mined.MixHash {
		t.Errorf("in a mined block: got %x, %q", got.Txs[0].Output, got.Unknown)
	}
}

func TestManySlotsOnANodeWithAGasCap(t *testing.T) {
	l := newLab(t)
	g := newGateway(t, l.URL, plainly(func(c rpcCall, ask func() any) (any, string) {
		if c.Method == "eth_call" {
			c.Params[0].(map[string]any)["gas"] = "0x30000"
		}
		return ask(), ""
	}))
	l.Send(t, transaction(l.message(t, "fill(uint256,uint256)", 0, 100)))
	m := l.message(t, "fill(uint256,uint256)", 0, 400)
	got := run(t, g.url, fork.Options{}, m)
	if mined := l.Send(t, transaction(m)); got.Txs[0].GasUsed != uint64(mined.GasUsed) || len(got.Storage) != 300 {
		t.Errorf("got %d gas and %d changes; mined %d gas", got.Txs[0].GasUsed, len(got.Storage), mined.GasUsed)
	}
}

func TestTheGasPriceIsAskedForAgainOrSaidToBeMissing(t *testing.T) {
	l := newLab(t)
	var price chain.Quantity
	l.Call(t, &price, "eth_gasPrice")
	for failures, recovers := range map[int64]bool{2: true, 99: false} {
		var asked atomic.Int64
		g := newGateway(t, l.URL, plainly(func(c rpcCall, _ func() any) (any, string) {
			if c.Method == "eth_gasPrice" && asked.Add(1) <= failures {
				return nil, "internal error"
			}
			return nil, ""
		}))
		if got := run(t, g.url, fork.Options{}, l.message(t, bump)); (got.GasPrice.Cmp(price.Big()) == 0) != recovers || says(got, "no tip") == recovers {
			t.Errorf("after %d failures: got %s, %q", failures, got.GasPrice, got.Unknown)
		}
	}
}
