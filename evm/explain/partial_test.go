package explain_test

import (
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

var someChain = chain.Chain{ID: chain.LocalID, Coin: abi.Unit{Symbol: "ETH", Decimals: 18}}

// reduced returns what a node would tell of a local run, with the tokens' units.
func reduced(run *fork.Result, source fork.Source) *fork.Result {
	tx := run.Txs[0]
	if source != fork.NodeTrace {
		root := *tx.Root
		root.Logs, root.Calls = tx.Root.AllLogs(), nil
		if tx.Root = &root; source != fork.NodeLogs {
			root.Logs = nil
		}
	}
	less := &fork.Result{Source: source, Txs: []fork.Tx{tx}, Code: run.Code, Answers: map[fork.ProbeKey]fork.Answers{}}
	for _, p := range explain.UnitProbes(less) {
		less.Answers[p.Key()] = run.Answers[p.Key()]
	}
	return less
}

func TestResultsWithLessInThem(t *testing.T) {
	l := newLab(t)
	alice, weth := l.Accounts["alice"], l.Addresses["WETH"]
	for _, m := range []fork.Message{
		l.ready("v3-3hop"), l.ready("v2-3hop"), l.ready("erc721-transfer"), l.ready("safe-exec"), paying(message(alice, weth, "deposit()"), ether),
		message(alice, weth, approve, stranger, 5), message(deployer, l.Addresses["beacon"], "transferOwnership(address)", thief),
	} {
		local := l.run(t, m)
		var assets []string
		for _, c := range local.AssetChanges {
			assets = append(assets, c.Holder+" "+c.Formatted)
		}
		for _, source := range []fork.Source{fork.NodeTrace, fork.NodeLogs} {
			o := judged(t, l.explainer.Explain(t.Context(), someChain, reduced(local.Trace, source), explain.Options{}), m.From).wantAssets(assets...)
			unconfirmed := func(c explain.AssetChange) bool { return c.Unconfirmed == (c.Asset == explain.Native) }
			if !o.EffectsUnknown || len(o.Unknown) == 0 || slices.ContainsFunc(o.AssetChanges, unconfirmed) ||
				len(o.Approvals) != len(local.Approvals) || len(o.Control) != len(local.Control) || len(o.Events) != len(local.Events) {
				t.Errorf("%s: %s", source, asJSON(o.Brief(false)))
			}
		}
	}
	run := l.run(t, l.ready("v2-3hop")).Trace
	judged(t, l.explainer.Explain(t.Context(), someChain, reduced(run, fork.NodeCall), explain.Options{}), alice).
		wantAssets().wantAlarms(explain.RiskEffectsUnknown).wantSummary("would succeed. Some effects are unknown")
}

func logOf(address common.Address, signature string, data []byte, indexed ...common.Address) fork.Log {
	log := fork.Log{Address: address, Topics: []common.Hash{crypto.Keccak256Hash([]byte(signature))}, Data: data}
	for _, a := range indexed {
		log.Topics = append(log.Topics, common.BytesToHash(a[:]))
	}
	return log
}

func TestLogsOfTheCoinAreNoToken(t *testing.T) {
	x := newExplainer(resolve.Options{})
	amount := func(wei int64, words int) []byte {
		return common.RightPadBytes(common.BigToHash(big.NewInt(wei)).Bytes(), 32*words)
	}
	eip7708, polygon := common.HexToAddress("0xfffffffffffffffffffffffffffffffffffffffe"), common.HexToAddress("0x1010")
	for _, moved := range []func(from, to common.Address, wei int64) fork.Log{
		func(from, to common.Address, wei int64) fork.Log {
			return logOf(eip7708, "Transfer(address,address,uint256)", amount(wei, 1), from, to)
		},
		func(from, to common.Address, wei int64) fork.Log {
			return logOf(polygon, "LogTransfer(address,address,address,uint256,uint256,uint256,uint256,uint256)", amount(wei, 5), polygon, from, to)
		},
	} {
		for _, source := range []fork.Source{fork.NodeLogs, fork.NodeTrace} {
			root := &fork.Frame{Type: "CALL", From: deployer, To: thief, Value: big.NewInt(ether), Logs: []fork.Log{moved(deployer, thief, ether), moved(thief, stranger, ether/4)}}
			if source == fork.NodeTrace {
				root.Calls = []*fork.Frame{{Type: "CALL", From: thief, To: stranger, Value: big.NewInt(ether / 4)}}
			}
			run := &fork.Result{Source: source, Txs: []fork.Tx{{From: deployer, To: &thief, Value: root.Value, Root: root, Success: true}}}
			judged(t, x.Explain(t.Context(), someChain, run, explain.Options{}), deployer).
				wantAssets(held(deployer, "-1 ETH"), held(thief, "+0.75 ETH"), held(stranger, "+0.25 ETH"))
		}
	}
}
