package wallet_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"pgregory.net/rapid"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func TestLimitsHoldOverARollingDayAndARestart(t *testing.T) {
	w := newWorld(t, limits)
	w.denies("100.000001 USDC, over the per_tx limit of 100 USDC", w.transfer("100.000001 USDC"))
	w.denies("120 USDC, over the per_tx", w.transfer("60 USDC"), w.transfer("60 USDC"))
	w.fails(write(w.transfer("99999 USDC")), fault.PolicyDenied, "per_tx")
	w.sends(w.transfer("100 USDC"))
	w.later(12 * time.Hour)
	w.sends(w.transfer("100 USDC"))
	w.open(limits, nil)
	w.sends(w.transfer("50 USDC"))
	w.denies("250 USDC of the per_day limit", w.transfer("1"))
	w.later(13 * time.Hour)
	w.used("150 USDC")
	w.sends(w.transfer("100 USDC"))
	w.holds(bob, 350)
}

func TestAnApprovalCountsUntilUsedOrRevoked(t *testing.T) {
	w := newWorld(t, limits)
	w.sends(w.approve("eve", "100 USDC"))
	w.later(48 * time.Hour)
	w.used("100 USDC")

	w.pull(30)
	w.used("100 USDC")
	w.sends(w.approve("bob", "100 USDC"))
	w.sends(w.transfer("50 USDC"))
	w.denies("per_day", w.approve("Shop", "1"))

	// A revocation passes over the limit, and frees only what was left.
	w.sends(w.approve("eve", "0"))
	w.used("180 USDC")
	w.later(25 * time.Hour)
	w.used("100 USDC")

	w.sends(w.approve("bob", "40 USDC"))
	w.used("40 USDC")
	w.sends(w.spec("Dollar", "increaseAllowance(address,uint256)", "$bob", "10000000"))
	w.used("50 USDC")
}

func TestApprovingAgainAfterEachPullIsBounded(t *testing.T) {
	w := newWorld(t, limits)
	for range 2 {
		w.sends(w.approve("eve", "100 USDC"))
		w.pull(100)
	}
	w.denies("200 USDC of the per_day", w.approve("eve", "100 USDC"))
}

func TestAPullJustAheadOfARevocationStaysSpent(t *testing.T) {
	w := newWorld(t, limits)
	w.sends(w.approve("eve", "100 USDC"))
	w.automine(false)
	w.open(limits, impatient)
	w.submit(write(w.approve("eve", "0")), prepare.Pending)
	pull := w.tx(eve, "Dollar", "transferFrom(address,address,uint256)", me, eve, dollars(70))
	w.Call(t, nil, "eth_sendTransaction", map[string]any{
		"from": eve, "to": pull.To, "data": pull.Data, "gas": pull.Gas, "gasPrice": hexutil.Uint64(500e9),
	})
	w.mine()
	w.holds(eve, 70)
	w.used("70 USDC")
}

func TestSpendingAnApprovalCountsOnce(t *testing.T) {
	w := newWorld(t, limits+allow("Shop", pay))
	w.sends(w.transfer("100 USDC"))
	w.sends(w.transfer("50 USDC"))
	w.sends(w.approve("Shop", "100 USDC"))
	w.sends(w.spec("Shop", pay, "$Dollar", "$bob", "60000000"))
	w.used("250 USDC")
	w.later(25 * time.Hour)
	w.used("40 USDC")

	// The approval would stand alone if the revocation were never mined.
	w.denies("200 USDC, over the per_tx", w.approve("eve", "200 USDC"), w.approve("eve", "0"))
}

func TestSpendingIsSettledByWhatHappened(t *testing.T) {
	rules := limits + allow("Shop", "buy(address)")
	w := newWorld(t, rules)
	w.outside(me, "Dollar", "approve(address,uint256)", w.at["Shop"], dollars(1000))
	w.open(rules, impatient)
	w.outside(eve, "Shop", "setPrice(uint256)", dollars(10))
	buyAt := func(price int64, status, reserved, settled string) {
		t.Helper()
		w.automine(false)
		purchase := write(w.spec("Shop", "buy(address)", "$Dollar"))
		w.submit(purchase, prepare.Pending)
		w.used(reserved)
		w.Call(t, nil, "anvil_setStorageAt", w.at["Shop"], "0x0", fmt.Sprintf("0x%064x", dollars(price)))
		w.mine()
		if out := w.submit(purchase, status); out.OK != (status == prepare.Mined) {
			t.Fatalf("ok is %v when %s", out.OK, status)
		}
		w.used(settled)
	}
	buyAt(4, prepare.Mined, "10 USDC", "4 USDC")
	buyAt(90, prepare.Mined, "8 USDC", "94 USDC")
	buyAt(5000, prepare.Failed, "184 USDC", "94 USDC")
}

func TestFees(t *testing.T) {
	w := newWorld(t, limits)
	w.Call(t, nil, "anvil_setNextBlockBaseFeePerGas", hexutil.Uint64(900e9))
	w.mine()
	w.denies("over the per_tx limit of 0.01 ETH", w.coin("bob", "1 wei"))

	// There is room for the base fee, though not for twice that.
	w.open(limits+"[[fees]]\nchain = 31337\nper_tx = \"0.025 ETH\"\nper_day = \"0.03 ETH\"", nil)
	w.sends(w.coin("bob", "1 wei"))
	w.denies("per_day limit of 0.03 ETH", w.coin("bob", "1 wei"))
	w.later(25 * time.Hour)
	w.Call(t, nil, "anvil_setNextBlockBaseFeePerGas", hexutil.Uint64(1e9))
	w.mine()
	w.Call(t, nil, "anvil_setBalance", me, "0x1000")
	w.fails(write(w.transfer("1 USDC")), fault.InvalidInput, "for the value and the fee")
}

func TestARollupsDataFeeIsCappedAndMustBeAffordable(t *testing.T) {
	w := worldOn(t, testchain.Anvil(t, "--chain-id", "8453"))
	// The oracle answers 2^48 wei to every question, so the data fee and the operator's come to 0.00056 ETH.
	w.Call(t, nil, "anvil_setCode", "0x420000000000000000000000000000000000000F", "0x600160301b5f5260205ff3")
	const rules = "[[limit]]\nchain = 8453\nasset = \"native\"\nper_day = \"1 ETH\"\n"
	w.open(rules+"[[fees]]\nchain = 8453\nper_tx = \"0.001 ETH\"", nil)
	w.denies("over the per_tx limit of 0.001 ETH", w.coin("bob", "1 wei"))

	// What is left pays for the gas alone.
	w.open(rules, nil)
	w.Call(t, nil, "anvil_setBalance", me, hexutil.Uint64(1e18))
	payment := write(w.coin("bob", "0.9995 ETH"))
	w.fails(payment, fault.InvalidInput, "for the value and the fee")
	if risks := must.Get(w.app.Preparer.Prepare(t.Context(), me.Hex(), payment.Request)).Risks; len(risks) != 1 || risks[0].Code != explain.RiskInsufficientFunds {
		t.Errorf("%+v", risks)
	}
}

// Whatever the wallet and the spender do, what left today and can still be pulled is within the limit.
func TestExposureNeverPassesTheDailyLimit(t *testing.T) {
	type move struct {
		Kind   int
		Amount int64
	}
	moves := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) move {
		return move{rapid.IntRange(0, 5).Draw(t, "kind"), rapid.SampledFrom([]int64{20, 70, 100}).Draw(t, "amount")}
	}), 40, 40).Example(1)
	w := newWorld(t, limits)
	var gone, standing int64
	for _, m := range moves {
		amount := dollars(m.Amount).String()
		try := func(request prepare.Request) bool {
			attempt := write(w.transfer("0"))
			attempt.Request = request
			_, err := w.Submit(t.Context(), attempt)
			if err != nil {
				wantError(t, err, fault.PolicyDenied, "per_day")
			}
			return err == nil
		}
		switch {
		case m.Kind == 0 && try(write(w.transfer(amount)).Request):
			gone += m.Amount
		case (m.Kind == 1 || m.Kind == 2) && try(write(w.approve("eve", amount)).Request):
			standing = m.Amount
		case m.Kind == 3:
			taken := min(m.Amount, standing)
			w.pull(taken)
			gone, standing = gone+taken, standing-taken
		case m.Kind == 4:
			w.sends(w.approve("eve", "0"))
			standing = 0
		case m.Kind == 5 && m.Amount == 100:
			w.later(25 * time.Hour)
			gone = 0
		}
		if w.used(fmt.Sprintf("%d USDC", gone+standing)); gone+standing > 250 {
			t.Fatalf("%d gone and %d standing", gone, standing)
		}
	}
}

func TestATokenThatReturnsFalseWhenMinedHasFailed(t *testing.T) {
	w := newWorld(t, "")
	w.at["Dollar"] = w.Deploy(t, contracts(t)["Sulky"].Code)
	w.open(limits, impatient)
	w.automine(false)
	payment := write(w.transfer("10 USDC"))
	w.submit(payment, prepare.Pending)
	w.Call(t, nil, "evm_mine", 4_000_000_000)
	w.submit(payment, prepare.Failed)
	w.used("0 USDC")
}

func TestPermit2sTwoAllowancesCountOnceInATransaction(t *testing.T) {
	const approve = "approve(address,address,uint160,uint48)"
	w := newWorld(t, "")
	w.at["Permit2"] = w.Permit2(t)
	w.open(limits+allow("Permit2", approve), nil)
	within := func(spender, amount string) call.Spec {
		return w.spec("Permit2", approve, "$Dollar", spender, amount, "4000000000")
	}
	w.denies("110 USDC, over the per_tx", w.approve("Permit2", "80 USDC"), within("$Shop", "80000000"), within("$eve", "30000000"))
	w.sends(w.approve("Permit2", "80 USDC"), within("$Shop", "80000000"))
}
