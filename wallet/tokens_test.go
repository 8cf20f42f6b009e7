package wallet_test

import (
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
)

// worldWith puts another token in the Dollar's place.
func worldWith(t *testing.T, token, rules string) *world {
	w := newWorld(t, "")
	w.at["Dollar"] = w.Deploy(t, contracts(t)[token].Code)
	w.open(rules, nil)
	return w
}

func TestAFeeOnTopCountsThoughNoEventTellsOfIt(t *testing.T) {
	w := worldWith(t, "Taxed", limits)
	w.denies("110 USDC, over the per_tx", w.transfer("100 USDC"))
	w.sends(w.transfer("50 USDC"))
	w.used("55 USDC")
}

func TestATokenWithNoEvents(t *testing.T) {
	w := worldWith(t, "Mute", limits+allow("Shop", pay))
	w.denies("it also approves $bob", w.transfer("1 USDC"))
	w.denies("per_tx", w.approve("Shop", "101 USDC"))
	w.sends(w.approve("Shop", "80 USDC"), w.spec("Shop", pay, "$Dollar", "$bob", "50000000"))
	w.used("80 USDC")
	w.sends(w.approve("Shop", "0"))
	w.used("50 USDC")
	w.outside(me, "Dollar", "approve(address,uint256)", w.at["Shop"], dollars(5000))
	w.denies("101 USDC, over the per_tx", w.spec("Shop", pay, "$Dollar", "$eve", "101000000"))
	w.open("[[limit]]\nchain = 31337\nasset = \"native\"\nper_day = \"1 ETH\"\n"+allow("Shop", pay), nil)
	w.denies("has no [[limit]]", w.spec("Shop", pay, "$Dollar", "$eve", "1"))
}

func TestAPullThatTheTokenRefusesLeavesTheApprovalCounted(t *testing.T) {
	w := worldWith(t, "Quiet", limits+allow("Shop", pay))
	w.sends(w.approve("Shop", "100 USDC"))
	if _, err := w.Submit(t.Context(), write(w.spec("Shop", pay, "$Dollar", "$eve", "900000000"))); err != nil {
		t.Fatal(err)
	}
	w.later(25 * time.Hour)
	w.used("100 USDC")
}

func TestAPaymentThatSpringsAnOldAllowance(t *testing.T) {
	w := newWorld(t, limits)
	w.at["Trap"] = w.Deploy(t, contracts(t)["Trap"].Code)
	w.outside(eve, "Trap", "arm(address)", w.at["Dollar"])
	w.outside(me, "Dollar", "approve(address,uint256)", w.at["Trap"], common.MaxHash.Big())
	w.denies("does more than transfer", w.coin("Trap", "1 wei"))
	w.denies("does more than transfer", w.transfer("1 USDC"), w.coin("Trap", "1 wei"))
}

func TestACallIsJudgedByItselfBeforeAnyIsSent(t *testing.T) {
	w := newWorld(t, limits+allow("Shop", "setPrice(uint256)"))
	w.denies("does more than transfer", w.spec("Shop", "setPrice(uint256)", "1"), w.coin("Lender", "1 wei"))
}

func TestARefusedPaymentThatTheUserSentIsNotSentAgain(t *testing.T) {
	w := newWorld(t, limits)
	payment, unsigned := write(w.transfer("70 USDC")), write(w.transfer("60 USDC"))
	w.sends(w.transfer("100 USDC"))
	w.sends(w.transfer("100 USDC"))
	w.fails(payment, fault.PolicyDenied, "per_day")
	w.fails(unsigned, fault.PolicyDenied, "per_day")
	w.outside(me, "Dollar", "transfer(address,uint256)", bob, dollars(70))
	w.later(25 * time.Hour)
	w.fails(payment, fault.Conflict, "the user has sent it")

	// The wallet's own payment of the same amount is another one.
	w.sends(w.transfer("60 USDC"))
	w.submit(unsigned, prepare.Mined)
	w.holds(bob, 390)
}
