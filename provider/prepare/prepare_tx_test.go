package prepare_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

const oneEther = "1000000000000000000"

func TestOrdinaryWritesMineAsSimulatedAndRaiseNoAlarm(t *testing.T) {
	w := newWorld(t)
	for name, in := range map[string]input{
		"transfer": w.transfer("1.5 USD6"),
		"swap":     w.swap(oneEther),
		"ether":    {"address": w.bob, "value": "0.1 ether"},
		"wrap":     {"address": w.Addresses["WETH"], "fn": "deposit", "value": "1 ETH"},
		"approve":  {"address": w.usd6, "fn": "approve", "args": []any{w.Addresses["v3Positions"], "5 USD6"}},
	} {
		result := w.ready(in)
		if codes := alarms(result.Risks); codes != nil {
			t.Errorf("%s raises %v", name, codes)
		}
		if receipt := w.sign(result); uint64(receipt.GasUsed) != result.Simulation.GasUsed {
			t.Errorf("%s: mined with %d gas, simulated with %d", name, receipt.GasUsed, result.Simulation.GasUsed)
		}
		if status := w.status(input{"handoff": result.Handoff.URL}); status.Status != prepare.Mined || !*status.MatchesPrepared || status.Differences != nil {
			t.Errorf("%s: %s", name, dump(status))
		}
	}
}

func TestSummarySaysWhoGetsASwapsOutput(t *testing.T) {
	w := newWorld(t)
	swap := w.swap(oneEther)
	swap["args"].([]any)[3] = w.bob
	if result := w.ready(swap); !strings.Contains(result.HumanSummary, " GOV at "+w.bob.Hex()) || alarms(result.Risks) == nil {
		t.Errorf("got %q, risks %v", result.HumanSummary, result.Risks)
	}
}

func TestHandoffForms(t *testing.T) {
	w := newWorld(t)
	result := w.ready(w.transfer("1.5 USD6"))
	for got, want := range map[string]string{
		result.Handoff.ERC681:         fmt.Sprintf("ethereum:%s@31337/transfer?address=%s&uint256=1500000", w.usd6, w.bob),
		result.Handoff.ABINinja:       fmt.Sprintf("https://abi.ninja/%s/31337?methods=transfer", w.usd6),
		result.Handoff.Request.Method: "eth_sendTransaction",
		result.UnsignedTx.ChainID:     "0x7a69",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if !strings.Contains(result.HumanSummary, "1.5 USD6") || len(result.Conversions) != 1 || result.Handoff.SafeBatch != nil {
		t.Errorf("got %s", dump(result))
	}

	nft := w.ready(input{"address": w.Addresses["NFT"], "fn": "safeTransferFrom", "args": []any{w.alice, w.bob, 0}}).Handoff
	if !strings.HasSuffix(nft.ABINinja, "methods=safeTransferFrom_0,safeTransferFrom_1") || nft.ERC681 != "" {
		t.Errorf("overloads: %s", dump(nft))
	}
	sequence := w.ready(with(w.transfer("1"), "before", []input{{"to": w.bob, "value": "1"}})).Handoff
	if sequence.Request.Method != "wallet_sendCalls" || sequence.ERC681 != "" || sequence.ABINinja != "" {
		t.Errorf("sequence: %s", dump(sequence))
	}
	safe := w.ready(with(w.transfer("1.5 USD6"), "from", w.Addresses["safe"]))
	if batch := safe.Handoff.SafeBatch; batch == nil || batch.ChainID != "31337" || batch.Transactions[0].Data != safe.UnsignedTx.Data || alarms(safe.Risks) != nil {
		t.Errorf("from a Safe: %s, risks %v", dump(safe.Handoff), safe.Risks)
	}
}

func TestFailingCallsGetAReasonAndNoLink(t *testing.T) {
	w := newWorld(t)
	for want, in := range map[string]input{
		"exceeds balance": w.transfer("900000 USD6"),
		"returned false":  {"address": w.deploy("FalseToken"), "fn": "transfer", "args": []any{w.bob, 1}},
		"no code":         {"address": w.Accounts["newcomer"], "calldata": w.Calls[0].Data},
	} {
		if result := w.refused(in, prepare.WouldFail); !strings.Contains(result.Refusal.Reason, want) || result.Fix != nil {
			t.Errorf("want %q, got %s", want, dump(result.Refusal))
		}
	}
}

func TestIncompleteRequestsAreErrors(t *testing.T) {
	w := newWorld(t)
	for want, in := range map[string]input{
		"does nothing":    {"address": w.bob},
		"has no address":  {"address": "", "calldata": "0x6000"},
		"before[0]: ":     with(w.transfer("1"), "before", []input{{"to": w.usd6, "fn": "tranfer"}}),
		"listed twice":    with(w.transfer("1"), "expect", input{"spendAtMost": amounts(w.usd6, "1", w.usd6, "2")}),
		"spendAtMost[0]:": with(w.transfer("1"), "expect", input{"spendAtMost": amounts(w.usd6, "1 ETH")}),
	} {
		if _, err := w.app.Kit.Run[any](t.Context(), "prepare_tx", in); err == nil || !strings.Contains(fault.From(err).Message, want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestGasLimitSufficesWhereGasUsedWouldNot(t *testing.T) {
	w := newWorld(t)
	result := w.ready(input{"address": w.deploy("Taker"), "fn": "wantGas()"})
	if receipt := w.sign(result); receipt.GasUsed > 100_000 || hexutil.MustDecodeUint64(result.UnsignedTx.Gas) > 2_000_000 {
		t.Errorf("used %d of %s", receipt.GasUsed, result.UnsignedTx.Gas)
	}
}

func TestTooLittleEtherForTheFeeIsARisk(t *testing.T) {
	w := newWorld(t)
	w.Call(t, nil, "anvil_setBalance", w.alice, "0x100")
	if codes := alarms(w.ready(input{"address": w.bob, "value": "255"}).Risks); !slices.Equal(codes, []string{"INSUFFICIENT_FUNDS"}) {
		t.Errorf("got %v", codes)
	}
}

func TestExpect(t *testing.T) {
	w := newWorld(t)
	weth, gov := w.Addresses["WETH"], w.Addresses["GOV"]
	swap, spender := w.swap(oneEther), w.Addresses["v3Positions"]
	approve := input{"address": w.usd6, "fn": "approve", "args": []any{spender, "5 USD6"}}
	permit2 := w.Permit2(t)
	byPermit2 := input{
		"before":  []input{{"to": w.usd6, "fn": "approve", "args": []any{permit2, "5 USD6"}}},
		"address": permit2, "fn": "approve", "args": []any{w.usd6, spender, "5 USD6", 1 << 40},
	}
	exec := w.Calls[slices.IndexFunc(w.Calls, func(c testchain.ReadyCall) bool { return c.Name == "safe-exec" })]
	bySafe := input{"address": exec.To, "calldata": exec.Data}
	nft := input{"address": w.Addresses["NFT"], "fn": "transferFrom", "args": []any{w.alice, w.bob, 0}}
	for _, c := range []struct {
		in     input
		expect input
		breach string
	}{
		{swap, input{"spendAtMost": amounts(weth, "1 WETH"), "receiveAtLeast": amounts(gov, "190 GOV")}, ""},
		{swap, input{"spendAtMost": amounts(weth, "0.99 WETH")}, "at most 0.99 WETH"},
		{swap, input{"spendAtMost": amounts(weth, "1 WETH"), "receiveAtLeast": amounts(gov, "300 GOV")}, "at least 300 GOV"},
		{swap, input{"spendAtMost": amounts(weth, "1 WETH"), "receiveAtLeast": amounts("native", "1")}, "receives 0 ETH"},
		{swap, input{"receiveAtLeast": amounts(gov, "1")}, "does not list"},
		{swap, input{}, "does not list"},
		{input{"address": w.bob, "value": "1 ETH"}, input{"spendAtMost": amounts("ETH", "1 ETH")}, ""},
		{approve, input{"spendAtMost": amounts(w.usd6, "5 USD6")}, ""},
		{byPermit2, input{"spendAtMost": amounts(w.usd6, "5 USD6")}, ""},
		{byPermit2, input{"spendAtMost": amounts(w.usd6, "4 USD6")}, "is approved"},
		{bySafe, input{"spendAtMost": amounts(w.usd6, "5000 USD6")}, ""},
		{bySafe, input{"spendAtMost": amounts(w.usd6, "100 USD6")}, "the balance of " + w.Addresses["safe"].Hex()},
		{approve, input{"spendAtMost": amounts(w.usd6, "4 USD6")}, "is approved"},
		{nft, input{"spendAtMost": amounts(w.Addresses["NFT"], "1")}, ""},
		{nft, input{"spendAtMost": amounts(w.usd6, "1")}, "does not list"},
		{input{"address": w.Addresses["NFT"], "fn": "setApprovalForAll", "args": []any{spender, true}}, input{"spendAtMost": amounts(w.Addresses["NFT"], "9")}, "is approved"},
		{input{"from": w.Accounts["deployer"], "address": w.Addresses["beacon"], "fn": "transferOwnership", "args": []any{w.bob}}, input{}, "control changes"},
	} {
		in := with(c.in, "expect", c.expect)
		if c.breach == "" {
			w.ready(in)
		} else if result := w.refused(in, prepare.BreaksExpect); !strings.Contains(result.Refusal.Reason, c.breach) {
			t.Errorf("%s: want %q, got %q", dump(c.expect), c.breach, result.Refusal.Reason)
		}
	}
}

func fixArgs(result *prepare.Result) (steps []string) {
	if result.Fix != nil {
		for _, spec := range result.Fix.Before {
			steps = append(steps, fmt.Sprint(spec.To, spec.Args[:min(3, len(spec.Args))]))
		}
	}
	return steps
}

func TestFixProposesTheExactApproval(t *testing.T) {
	w := newWorld(t)
	taker, strict, deployer := w.deploy("Taker"), w.deploy("StrictToken"), w.Accounts["deployer"]
	dai, nft, router := w.Addresses["DAI"], w.Addresses["NFT"], w.Addresses["v2Router"]
	permit2 := w.Permit2(t)
	w.send(deployer, strict, "approve(address,uint256)", taker, 5)
	for _, token := range []common.Address{w.usd6, dai} {
		w.send(w.alice, token, "approve(address,uint256)", router, 0)
	}
	step := func(token common.Address, args ...any) string { return fmt.Sprint(token.Hex(), args) }
	take := func(fn string, args ...any) input { return input{"address": taker, "fn": fn, "args": args} }
	for name, c := range map[string]struct {
		in   input
		want []string
	}{
		"one pull":   {take("take(address,uint256)", w.usd6, 70), []string{step(w.usd6, taker, 70)}},
		"two pulls":  {take("takeTwice(address,uint256)", w.usd6, 70), []string{step(w.usd6, taker, 141)}},
		"many pulls": {take("takeOften(address,uint256)", w.usd6, 70), []string{step(w.usd6, taker, 1400)}},
		"a look":     {take("lookThenTake(address,uint256)", w.usd6, 70), []string{step(w.usd6, taker, 70)}},
		"an NFT":     {take("takeNFT(address,uint256)", nft, 1), []string{step(nft, taker, 1)}},
		"a reset":    {with(take("take(address,uint256)", strict, 70), "from", deployer), []string{step(strict, taker, 0), step(strict, taker, 70)}},
		"Permit2":    {take("takeByPermit2(address,uint160)", w.usd6, 70), []string{step(permit2, w.usd6, taker, 70), step(w.usd6, permit2, 70)}},
		"after the caller's own steps": {
			with(take("take(address,uint256)", dai, 7), "before", []input{{"to": w.bob.Hex(), "value": "1"}}),
			[]string{step(w.bob), step(dai, taker, 7)},
		},
		"two tokens": {
			input{"address": router, "fn": "addLiquidity", "args": []any{w.usd6, dai, 1000000, "2000000000000000000", 0, 0, w.alice, 1 << 40}},
			nil,
		},
	} {
		result := w.refused(c.in, prepare.WouldFail)
		if got := fixArgs(result); c.want != nil && !slices.Equal(got, c.want) || c.want == nil && len(got) != 2 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
			continue
		}
		if len(result.Fix.AssetChanges) == 0 || len(result.Fix.Approvals) > 0 {
			t.Errorf("%s: %s", name, dump(result.Fix))
		}
		w.sign(w.ready(with(c.in, "before", result.Fix.Before)))
	}
}

func TestFixIsWithheld(t *testing.T) {
	w := newWorld(t)
	taker, other := w.deploy("Taker"), w.deploy("Taker")
	take := input{"address": taker, "fn": "take(address,uint256)", "args": []any{w.usd6, 70}}
	within := input{"spendAtMost": amounts(w.usd6, 69)}
	for name, in := range map[string]input{
		"for a third party":          {"address": taker, "fn": "takeThrough(address,address,uint256)", "args": []any{other, w.usd6, 70}},
		"when the balance is short":  with(take, "args", []any{w.usd6, new(big.Int).Lsh(big.NewInt(1), 100).String()}),
		"when it is only looked at":  with(take, "fn", "onlyLook(address,uint256)"),
		"when it would stay unspent": with(take, "fn", "feign(address,uint256)"),
		"beyond expect":              with(take, "expect", within),
		"when only the net is small": with(with(take, "fn", "takeAndRefund(address,uint256)"), "expect", within),
	} {
		if result := w.refused(in, prepare.WouldFail); result.Fix != nil {
			t.Errorf("%s: %s", name, dump(result.Fix))
		}
	}
	if fix := w.refused(take, prepare.WouldFail).Fix; alarms(fix.Risks) == nil {
		t.Errorf("a fix that only loses tokens carries no risk: %s", dump(fix))
	}
}

func TestFixResetsTheCallersOwnApproval(t *testing.T) {
	w := newWorld(t)
	strict, deployer := w.deploy("StrictToken"), w.Accounts["deployer"]
	w.send(deployer, strict, "approve(address,uint256)", w.bob, 5)
	in := input{"from": deployer, "address": strict, "fn": "approve(address,uint256)", "args": []any{w.bob, 70}}
	result := w.refused(in, prepare.WouldFail)
	if got := fixArgs(result); !slices.Equal(got, []string{fmt.Sprint(strict.Hex(), []any{w.bob, 0})}) {
		t.Fatalf("got %v", got)
	}
	w.sign(w.ready(with(in, "before", result.Fix.Before)))
}

func TestAFixForAWholeBalanceThatNobodyNamedSaysSo(t *testing.T) {
	w := newWorld(t)
	taker := w.deploy("Taker")
	fix := w.refused(input{"address": taker, "fn": "takeAll(address)", "args": []any{w.usd6}}, prepare.WouldFail).Fix
	named := w.refused(input{"address": taker, "fn": "take(address,uint256)", "args": []any{w.usd6, fix.Before[0].Args[1]}}, prepare.WouldFail).Fix
	if !slices.Contains(alarms(fix.Risks), prepare.RiskWholeBalance) || slices.Contains(alarms(named.Risks), prepare.RiskWholeBalance) {
		t.Errorf("got %v, and with the amount named %v", fix.Risks, named.Risks)
	}
}
