package wallet_test

import (
	"strings"
	"testing"
	"time"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// fork returns a function that replaces every block from now on by five empty ones.
func (w *world) fork() (reorganise func()) {
	var snapshot string
	w.Call(w.t, &snapshot, "evm_snapshot")
	return func() {
		w.Call(w.t, nil, "evm_revert", snapshot)
		w.Call(w.t, nil, "anvil_mine", 5)
	}
}

func TestAnUndonePaymentIsPendingAndPaysOnce(t *testing.T) {
	w := newWorld(t, limits)
	reorganise := w.fork()
	payment := write(w.transfer("100 USDC"))
	first := w.submit(payment, prepare.Mined)
	reorganise()
	w.holds(bob, 0)
	w.used("100 USDC")

	w.automine(false)
	w.open(limits, impatient)
	w.submit(payment, prepare.Pending)
	w.mine()
	if again := w.submit(payment, prepare.Mined); again.Hash != first.Hash {
		t.Fatalf("%s, then %s", first.Hash, again.Hash)
	}
	w.holds(bob, 100)
	w.used("100 USDC")
}

func TestAnUndonePaymentIsNotSentUnasked(t *testing.T) {
	w := newWorld(t, limits)
	reorganise := w.fork()
	first, second := write(w.transfer("100 USDC")), write(w.transfer("20 USDC"))
	w.submit(first, prepare.Mined)
	w.submit(second, prepare.Mined)
	reorganise()

	w.open(limits, impatient)
	if out := w.submit(second, prepare.Pending); !strings.Contains(out.HumanSummary, first.IdempotencyKey) {
		t.Fatal(out.HumanSummary)
	}
	w.open(limits, nil)
	w.sends(w.transfer("1 USDC"))
	w.submit(second, prepare.Mined)
	w.submit(first, prepare.Replaced)
	w.holds(bob, 21)
	w.used("21 USDC")
}

func TestAnUndonePaymentIsHeldToTodaysLimit(t *testing.T) {
	w := newWorld(t, limits)
	reorganise := w.fork()
	payment := write(w.transfer("100 USDC"))
	w.submit(payment, prepare.Mined)
	reorganise()
	w.used("100 USDC")
	w.later(25 * time.Hour)
	for nonce := range 2 {
		w.signed(permit("eve", dollars(100), nonce))
	}
	w.open(limits, impatient)
	if out := w.submit(payment, prepare.Pending); !strings.Contains(out.HumanSummary, "per_day") {
		t.Fatal(out.HumanSummary)
	}
	w.holds(bob, 0)
}

func TestAnUndoneRevocationFreesNothing(t *testing.T) {
	w := newWorld(t, limits)
	w.sends(w.approve("eve", "100 USDC"))
	reorganise := w.fork()
	w.sends(w.approve("eve", "0"))
	w.used("0 USDC")
	reorganise()
	w.used("100 USDC")
	w.later(48 * time.Hour)
	w.used("100 USDC")
}

func TestAnUndoneSequenceIsSentAgainWhole(t *testing.T) {
	w := newWorld(t, limits+allow("Shop", pay))
	reorganise := w.fork()
	payment := write(w.approve("Shop", "100 USDC"), w.spec("Shop", pay, "$Dollar", "$bob", "60000000"))
	w.submit(payment, prepare.Mined)
	reorganise()
	w.submit(payment, prepare.Mined)
	w.holds(bob, 60)
	w.used("100 USDC")
	w.later(25 * time.Hour)
	w.used("40 USDC")
}

func TestASequenceThatLostItsFirstCallIsNotCalledMined(t *testing.T) {
	w := newWorld(t, limits)
	reorganise := w.fork()
	payments := write(w.transfer("30 USDC"), w.transfer("20 USDC"))
	w.submit(payments, prepare.Mined)
	reorganise()
	w.sends(w.transfer("1 USDC"))
	if out := w.submit(payments, prepare.Replaced); out.OK || !strings.Contains(out.HumanSummary, "Call 1 of 2") {
		t.Fatal(out.HumanSummary)
	}
	w.holds(bob, 1)
}

func TestASendWaitsForANodeThatIsBehind(t *testing.T) {
	rules := strings.NewReplacer("31337", "8453", `"local"`, "8453", "$Dollar", "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913").Replace(limits)
	w, lagging := worldOn(t, testchain.Anvil(t, "--chain-id", "8453", "--timestamp", "1800000000")), testchain.Anvil(t, "--chain-id", "8453", "--timestamp", "1800000000")
	w.open(rules, nil)
	begun := time.Now()
	w.sends(w.coin("bob", "1 wei"))

	w.openVia(lagging.URL, rules, frozenAt(begun))
	next := write(w.coin("bob", "2 wei"))
	_, err := w.Submit(t.Context(), next)
	wantError(t, err, fault.NodeUnavailable, "does not yet show")
	w.open(rules, nil)
	w.submit(next, prepare.Mined)
}
