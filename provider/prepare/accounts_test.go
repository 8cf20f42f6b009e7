package prepare_test

import (
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/prepare"
)

func TestExpectCoversAnAccountThatAnnouncesNothing(t *testing.T) {
	w := newWorld(t)
	account := w.deploy("Account")
	w.send(w.alice, w.usd6, "transfer(address,uint256)", account, common.Big256)
	transfer := w.ready(w.transfer("200")).UnsignedTx.Data
	in := input{"address": account, "fn": "run(address[],bytes[])", "args": []any{[]any{w.usd6}, []any{transfer}}}
	w.ready(with(in, "expect", input{"spendAtMost": amounts(w.usd6, 200)}))
	w.refused(with(in, "expect", input{"spendAtMost": amounts(w.usd6, 199)}), prepare.BreaksExpect)
}

func TestRisksCoverAnAccountThatAnnouncesNothing(t *testing.T) {
	w := newWorld(t)
	approval := hexutil.Encode(abi.MustPack("approve(address,uint256)", w.Addresses["v2Router"], common.MaxHash.Big()))
	risks := w.ready(input{"address": w.deploy("Account"), "fn": "run(address[],bytes[])", "args": []any{[]any{w.usd6}, []any{approval}}}).Risks
	if len(risks) == 0 || risks[0].Code != explain.RiskUnlimitedApproval {
		t.Errorf("%+v", risks)
	}
}

func TestAContractThatPosesAsASafeReceivesNothingForTheSender(t *testing.T) {
	w := newWorld(t)
	weth := w.Addresses["WETH"]
	result := w.refused(input{
		"address": w.deploy("Taker"), "fn": "keep(address)", "args": []any{weth}, "value": "1 ETH",
		"expect": input{"spendAtMost": amounts("native", "1 ETH"), "receiveAtLeast": amounts(weth, "1 WETH")},
	}, prepare.BreaksExpect)
	if !strings.Contains(result.Refusal.Reason, "receives 0 WETH") {
		t.Error(result.Refusal.Reason)
	}
}
