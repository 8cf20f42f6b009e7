package wallet_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/wallet"
)

// congest has the next blocks demand a base fee, in gwei.
func (w *world) congest(gwei uint64) {
	w.Call(w.t, nil, "anvil_setNextBlockBaseFeePerGas", gwei*1e9)
	w.mine()
	w.Call(w.t, nil, "anvil_setNextBlockBaseFeePerGas", gwei*1e9)
}

// stuck leaves a payment in the pool, below the base fee.
func (w *world) stuck(payment wallet.Write, gwei uint64) string {
	w.t.Helper()
	w.automine(false)
	w.open(limits, impatient)
	hash := w.submit(payment, prepare.Pending).Hash
	w.congest(gwei)
	w.holds(bob, 0)
	return hash
}

func TestARepeatRaisesTooLowAFee(t *testing.T) {
	w := newWorld(t, limits)
	start, payment := w.nonce(), write(w.transfer("10 USDC"))
	first := w.stuck(payment, 900)
	if out := w.submit(payment, prepare.Pending); out.Hash != first || !strings.Contains(out.HumanSummary, "over the per_tx limit of 0.01 ETH") {
		t.Fatal(out.HumanSummary)
	}
	w.congest(50)
	raised := w.submit(payment, prepare.Pending).Hash
	if again := w.submit(payment, prepare.Pending).Hash; raised == first || again != raised {
		t.Fatalf("%s, %s, %s", first, raised, again)
	}
	w.mine()
	if out := w.submit(payment, prepare.Mined); out.Hash != raised || w.nonce() != start+1 {
		t.Fatalf("%+v", out)
	}
	w.holds(bob, 10)
	w.used("10 USDC")
}

// dear has the node report a base fee of 50 gwei. Unlike anvil's own, it leaves cheap transactions
// in the pool, as go-ethereum does.
func (w *world) dear(deliver bool) string {
	return w.gateway(func(method string, forward func() map[string]any) map[string]any {
		if method == "eth_sendRawTransaction" && !deliver {
			return map[string]any{"error": map[string]any{"code": -32000, "message": "upstream timed out"}}
		}
		reply := forward()
		if block, ok := reply["result"].(map[string]any); ok && method == "eth_getBlockByNumber" {
			block["baseFeePerGas"] = "0xba43b7400"
		}
		return reply
	})
}

func TestALaterSendRaisesTheFeeOfTheOneBeforeIt(t *testing.T) {
	w := newWorld(t, limits)
	w.automine(false)
	w.open(limits, impatient)
	forgotten, next := write(w.transfer("10 USDC")), write(w.transfer("1 USDC"))
	first := w.submit(forgotten, prepare.Pending).Hash
	w.openVia(w.dear(true), limits, impatient)
	w.submit(next, prepare.Pending)
	w.submit(next, prepare.Pending)
	w.mine()
	if w.submit(next, prepare.Mined); w.submit(forgotten, prepare.Mined).Hash == first {
		t.Fatal("the fee was not raised")
	}
	w.holds(bob, 11)
}

func TestTheFirstFeeMayStillWin(t *testing.T) {
	w := newWorld(t, limits)
	w.automine(false)
	w.open(limits, impatient)
	payment := write(w.transfer("10 USDC"))
	first := w.submit(payment, prepare.Pending).Hash
	w.openVia(w.dear(false), limits, impatient)
	if w.submit(payment, prepare.Pending).Hash == first {
		t.Fatal("the fee was not raised")
	}
	w.mine()
	if out := w.submit(payment, prepare.Mined); out.Hash != first {
		t.Fatalf("%s, want %s", out.Hash, first)
	}
	w.holds(bob, 10)
}

func TestAFeeIsNotRaisedForWhatThePolicyNowRefuses(t *testing.T) {
	w := newWorld(t, limits)
	payment := write(w.transfer("10 USDC"))
	first := w.stuck(payment, 50)
	w.open(strings.Replace(limits, "100 USDC", "5 USDC", 1), impatient)
	if out := w.submit(payment, prepare.Pending); out.Hash != first || !strings.Contains(out.HumanSummary, "per_tx limit of 5 USDC") {
		t.Fatal(out.HumanSummary)
	}
}

func TestATipIsRaisedOnlyAfterAWhile(t *testing.T) {
	w := newWorld(t, limits)
	var busy atomic.Bool
	w.automine(false)
	w.openVia(w.gateway(func(method string, forward func() map[string]any) map[string]any {
		if busy.Load() && (method == "eth_gasPrice" || method == "eth_maxPriorityFeePerGas") {
			return map[string]any{"result": "0x2540be400"} // 10 gwei
		}
		return forward()
	}), limits, impatient)
	payment := write(w.transfer("10 USDC"))
	first := w.submit(payment, prepare.Pending).Hash
	busy.Store(true)
	soon := w.submit(payment, prepare.Pending).Hash
	w.later(5 * time.Minute)
	late := w.submit(payment, prepare.Pending).Hash
	if w.mine(); soon != first || late == first {
		t.Fatalf("%s, %s, %s", first, soon, late)
	}
	w.Wait(t, common.HexToHash(late))
}
