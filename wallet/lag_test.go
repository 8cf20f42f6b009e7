package wallet_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet"
)

// stale takes "latest" and "pending" for the present block from now on, as a balancer's cache may.
func (w *world) stale() string {
	var head hexutil.Uint64
	w.Call(w.t, &head, "eth_blockNumber")
	return w.rewriter(func(call map[string]any, forward func() map[string]any) map[string]any {
		params, _ := call["params"].([]any)
		for i, param := range params {
			if param == "latest" || param == "pending" {
				params[i] = head
			}
		}
		if call["method"] == "eth_blockNumber" {
			return map[string]any{"result": head}
		}
		return forward()
	})
}

// hiding gives reply in place of one transaction's receipt.
func (w *world) hiding(hash, key string, reply any) string {
	return w.rewriter(func(call map[string]any, forward func() map[string]any) map[string]any {
		if params, _ := call["params"].([]any); call["method"] == "eth_getTransactionReceipt" && params[0] == hash {
			return map[string]any{key: reply}
		}
		return forward()
	})
}

func TestProcessesShareNoncesAndLimitsThroughAStaleNode(t *testing.T) {
	w := newWorld(t, limits)
	start, url := w.nonce(), w.stale()
	var denied atomic.Int32
	var group sync.WaitGroup
	payments := make([]wallet.Write, 7)
	for i := range payments {
		w.openVia(url, limits, impatient)
		process, payment := w.Gate, write(w.transfer("50 USDC"))
		group.Go(func() {
			if _, err := process.Submit(t.Context(), payment); fault.Is(err, fault.PolicyDenied) {
				denied.Add(1)
			} else {
				payments[i] = payment
			}
		})
	}
	group.Wait()
	w.mine()
	w.open(limits, nil)
	for _, payment := range slices.DeleteFunc(payments, func(p wallet.Write) bool { return p.IdempotencyKey == "" }) {
		w.submit(payment, prepare.Mined)
	}
	if w.holds(bob, 250); denied.Load() != 2 || w.nonce() != start+5 {
		t.Fatalf("%d denied and %d sent", denied.Load(), w.nonce()-start)
	}
	w.used("250 USDC")
}

func TestAUsedNonceIsNotTakenHoweverLongANodeLags(t *testing.T) {
	w := newWorld(t, limits)
	url := w.stale()
	w.sends(w.transfer("1 USDC"))
	w.later(10 * time.Minute)
	w.openVia(url, limits, impatient)
	next := write(w.transfer("2 USDC"))
	w.fails(next, fault.NodeUnavailable, "does not yet show")
	w.open(limits, nil)
	w.submit(next, prepare.Mined)
	w.used("3 USDC")
}

func TestAllowancesAreSettledInOrderThoughReceiptsAreNot(t *testing.T) {
	w := newWorld(t, limits)
	w.sends(w.approve("eve", "100 USDC"))
	w.automine(false)
	w.open(limits, impatient)
	revocation := w.submit(write(w.approve("eve", "0")), prepare.Pending).Hash
	w.submit(write(w.approve("eve", "60 USDC")), prepare.Pending)
	w.mine()
	w.openVia(w.hiding(revocation, "result", nil), limits, nil)
	w.used("160 USDC")
	w.open(limits, nil)
	w.used("60 USDC")
	w.later(48 * time.Hour)
	w.used("60 USDC")
}

func TestAReplayThatFailsIsTriedAgain(t *testing.T) {
	rules := limits + allow("Shop", pay)
	w := newWorld(t, rules)
	w.sends(w.approve("Shop", "100 USDC"))
	begun := time.Now()
	w.open(rules, impatient)
	purchase := write(w.spec("Shop", pay, "$Dollar", "$bob", "100000000"))
	w.Wait(t, common.HexToHash(w.submit(purchase, prepare.Pending).Hash))
	w.openVia(w.refusing("", true), rules, frozenAt(begun))
	w.used("100 USDC")
	w.open(rules, nil)
	w.submit(purchase, prepare.Mined)
	w.used("100 USDC")
}

func TestOneFailureOfTheNodeDoesNotLoseAnOldOutcome(t *testing.T) {
	w := newWorld(t, limits)
	w.open(limits, impatient)
	payment := write(w.transfer("10 USDC"))
	hash := w.submit(payment, prepare.Pending).Hash
	w.Wait(t, common.HexToHash(hash))
	w.later(2 * time.Hour)
	w.openVia(w.hiding(hash, "error", map[string]any{"code": -32000, "message": "transaction indexing is in progress"}), limits, nil)
	w.used("10 USDC")
	w.open(limits, nil)
	w.submit(payment, prepare.Mined)
}
