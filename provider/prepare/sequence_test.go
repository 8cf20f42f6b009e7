package prepare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
)

func step(to common.Address, fn string, args ...any) input {
	return input{"to": to, "fn": fn, "args": args}
}

// sequence prepares the last step, with the others before it.
func sequence(steps ...input) input {
	in := with(steps[len(steps)-1], "before", steps[:len(steps)-1])
	in["address"] = in["to"]
	delete(in, "to")
	return in
}

// The net effects of these sequences are harmless, but the calls may be mined one by one.
func TestWhatHoldsBetweenTheCallsIsJudged(t *testing.T) {
	w := newWorld(t)
	taker, nft := w.deploy("Taker"), w.Addresses["NFT"]
	expect := input{"spendAtMost": amounts(w.usd6, 100)}
	for name, c := range map[string]struct {
		in   input
		risk string
	}{
		"an unlimited approval":  {sequence(step(w.usd6, "approve", taker, "type(uint256).max"), step(w.usd6, "approve", taker, 0)), "UNLIMITED_APPROVAL"},
		"approval of an account": {sequence(step(w.usd6, "approve", w.bob, 101), step(w.usd6, "approve", w.bob, 0)), "APPROVAL_TO_ACCOUNT"},
		"an operator":            {sequence(step(nft, "setApprovalForAll", taker, true), step(nft, "setApprovalForAll", taker, false)), "OPERATOR_APPROVAL"},
		"a refund":               {sequence(step(w.usd6, "approve", taker, 5000), step(taker, "takeAndRefund(address,uint256)", w.usd6, 5000)), prepare.RiskInterim},
		"a loan":                 {sequence(step(w.usd6, "transfer", taker, 5000), step(taker, "giveBack(address,uint256)", w.usd6, 5000)), prepare.RiskInterim},
		"approvals that add up": {
			sequence(step(w.usd6, "increaseAllowance", taker, 100), step(w.usd6, "increaseAllowance", taker, 100), step(w.usd6, "approve", taker, 0)),
			prepare.RiskInterim,
		},
	} {
		result := w.ready(c.in)
		review := run[*prepare.Review](w, "review_handoff", input{"handoff": result.Handoff.URL})
		if !slices.Contains(alarms(result.Risks), c.risk) || !slices.Contains(alarms(review.Risks), c.risk) {
			t.Errorf("%s: %v, and on the page %v", name, result.Risks, alarms(review.Risks))
		}
		if reason := w.refused(with(c.in, "expect", expect), prepare.BreaksExpect).Refusal.Reason; !strings.Contains(reason, "after before[") {
			t.Errorf("%s: %s", name, reason)
		}
	}
}

func TestOrdinarySequencesRaiseNoAlarm(t *testing.T) {
	w := newWorld(t)
	weth, router, path := w.Addresses["WETH"], w.Addresses["v2Router"], []common.Address{w.Addresses["WETH"], w.usd6}
	wrap, approve := with(step(weth, "deposit"), "value", "1 ETH"), step(weth, "approve", router, "1 WETH")
	swap := step(router, "swapExactTokensForTokens", "1 WETH", 0, path, w.alice, 1<<40)
	for name, c := range map[string]struct {
		in    input
		spend []input
	}{
		"approve and swap":       {sequence(approve, swap), amounts(weth, "1 WETH")},
		"wrap, approve and swap": {sequence(wrap, approve, swap), amounts("native", "1 ETH")},
		"wrap and unwrap":        {sequence(wrap, step(weth, "withdraw", "1 WETH")), amounts("native", "1 ETH")},
		"a margin for slippage":  {sequence(approve, step(router, "swapTokensForExactTokens", "1800 USD6", "1 WETH", path, w.alice, 1<<40)), amounts(weth, "1 WETH")},
	} {
		if result := w.ready(with(c.in, "expect", input{"spendAtMost": c.spend})); alarms(result.Risks) != nil {
			t.Errorf("%s: %v", name, result.Risks)
		}
	}
}

func TestTheStagesOfASequenceHaveALimit(t *testing.T) {
	w := newWorld(t)
	burner := common.Address{0xbb}
	w.Call(t, nil, "anvil_setCode", burner, "0x6000621000005200") // a word stored at 1 MiB takes 2 million gas
	in := sequence(slices.Repeat([]input{{"to": burner, "calldata": "0x01"}}, prepare.MaxCalls)...)
	if _, err := w.app.Kit.Run[any](t.Context(), "prepare_tx", in); !fault.Is(err, fault.LimitExceeded) {
		t.Errorf("got %v", err)
	}
}
