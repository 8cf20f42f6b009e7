package simulate_test

import (
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/contracts"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/internal/demo"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// onGeth runs test on go-ethereum's node, under each fork that it is asked to follow.
func onGeth(t *testing.T, test func(t *testing.T, geth *demo.Chain, node *testchain.Node)) {
	t.Parallel()
	for name, opts := range map[string]demo.Options{"Osaka": {}, "Amsterdam": {Amsterdam: true}} {
		t.Run(name, func(t *testing.T) {
			geth := must.Get(demo.Start(opts))
			t.Cleanup(func() { _ = geth.Close() })
			test(t, geth, &testchain.Node{URL: geth.URL})
		})
	}
}

func TestExactOnGeth(t *testing.T) {
	onGeth(t, func(t *testing.T, geth *demo.Chain, node *testchain.Node) {
		token, bank := contracts.DemoToken.Artifact(), contracts.PiggyBank.Artifact()
		// This creation code destroys itself in favour of an address.
		courier := func(to common.Address) []byte { return slices.Concat([]byte{0x73}, to[:], []byte{0xff}) }
		for i, flags := range [][]string{nil, {"--plain"}, {"--plain", "--no-overrides"}} {
			simulator, client := connect(t, testchain.Slow(t, geth.URL, append(flags, "--delay-ms", "0")...).URL)
			stranger := common.Address{0x11, byte(i)}
			for _, c := range []struct {
				message fork.Message
				changes int
			}{
				{fork.Message{To: &geth.Token, Data: token.Calldata("transfer", geth.Friend.Address, big.NewInt(1_500_000))}, 2},
				{fork.Message{To: &geth.Token, Data: token.Calldata("approve", geth.PiggyBank, big.NewInt(7))}, 0},
				{fork.Message{To: &geth.PiggyBank, Data: bank.Calldata("deposit", big.NewInt(7))}, 2},
				{fork.Message{To: &geth.PiggyBank, Data: bank.Calldata("withdraw", big.NewInt(7))}, 2},
				{fork.Message{To: &geth.Token, Data: token.Calldata("transfer", geth.Friend.Address, new(big.Int).Lsh(common.Big1, 200)), Gas: 300_000}, 0},
				{fork.Message{To: &geth.Token, Data: token.Calldata("transfer", stranger, common.Big1), Gas: 45_000}, 0},
				{fork.Message{To: &stranger, Value: big.NewInt(5)}, 2},
				{fork.Message{To: &stranger, Value: big.NewInt(5)}, 2},
				{fork.Message{To: &stranger}, 0},
				{fork.Message{Data: courier(common.Address{0x22, byte(i)}), Value: big.NewInt(5)}, 2},
			} {
				m := c.message
				m.From = geth.User.Address
				predicted := must.Get(simulator.Run(t.Context(), client, []fork.Message{m}, simulate.Options{EstimateGas: true}))
				if m.Gas == 0 {
					m.Gas = predicted.Trace.Txs[0].GasLimit
				}
				mined := must.Get(simulator.Mined(t.Context(), client, node.Send(t, callArgs(m)).TransactionHash))
				for _, report := range []*explain.Report{predicted, mined.Report} {
					if err := checkReceipt(report, mined.Receipt); err != nil || len(report.AssetChanges) != c.changes || len(report.Unknown) > 0 {
						t.Errorf("%v %+v: %v, %v, %q", flags, m, err, report.AssetChanges, report.Unknown)
					}
				}
			}
		}
	})
}

func TestAGasLimitOutlastsTheRecipientEmptyingTheirBalance(t *testing.T) {
	onGeth(t, func(t *testing.T, geth *demo.Chain, node *testchain.Node) {
		pay := func(from, to demo.Account) fork.Message {
			data := contracts.DemoToken.Artifact().Calldata("transfer", to.Address, common.Big1)
			return fork.Message{From: from.Address, To: &geth.Token, Data: data}
		}
		payment := pay(geth.User, geth.Friend)
		node.Send(t, callArgs(payment))
		simulator, client := connect(t, geth.URL)
		payment.Gas = must.Get(simulator.Run(t.Context(), client, []fork.Message{payment}, simulate.Options{EstimateGas: true})).Trace.Txs[0].GasLimit
		node.Send(t, callArgs(pay(geth.Friend, geth.User)))
		if receipt := node.Send(t, callArgs(payment)); receipt.Status != 1 {
			t.Errorf("a limit of %d was too low", payment.Gas)
		}
	})
}
