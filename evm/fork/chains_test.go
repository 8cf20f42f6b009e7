package fork_test

import (
	"maps"
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/fault"
)

// These tests dress anvil up as other chains' nodes, as those chains' documents describe them.

// withFields adds fields to the objects that methods with that prefix return.
func withFields(prefix string, fields map[string]any) tamper {
	return func(c rpcCall, ask func() any) (any, string) {
		if !strings.HasPrefix(c.Method, prefix) {
			return nil, ""
		}
		object, _ := ask().(map[string]any)
		if object == nil {
			return nil, ""
		}
		maps.Copy(object, fields)
		return object, ""
	}
}

// answering has the node return the word 7 from any call to address, and from any creation.
func answering(address common.Address) tamper {
	return func(c rpcCall, _ func() any) (any, string) {
		if c.Method != "eth_call" && c.Method != "eth_estimateGas" {
			return nil, ""
		}
		if to, _ := c.Params[0].(map[string]any)["to"].(string); to != "" && common.HexToAddress(to) != address {
			return nil, ""
		}
		if c.Method == "eth_estimateGas" {
			return "0x10000", ""
		}
		return common.Hash{31: 7}, ""
	}
}

// droppingOverrides is a node that takes state overrides and does not apply them.
func droppingOverrides(t *testing.T, l *lab) string {
	return newGateway(t, l.URL, plainly(func(c rpcCall, _ func() any) (result any, failure string) {
		if (c.Method == "eth_call" || c.Method == "eth_estimateGas") && len(c.Params) > 2 {
			if err := l.Try(&result, c.Method, c.Params[:2]...); err != nil {
				failure = err.Error()
			}
		}
		return result, failure
	})).url
}

func TestPolygonsOwnLogsAreNotExpectedOfAReplay(t *testing.T) {
	l := newLab(t, "--chain-id", "137")
	hash := l.Send(t, transaction(l.message(t, bump))).TransactionHash
	g := newGateway(t, l.URL, plainly(func(c rpcCall, ask func() any) (any, string) {
		if c.Method != "eth_getTransactionReceipt" {
			return nil, ""
		}
		receipt, _ := ask().(map[string]any)
		feeLog := map[string]any{"address": common.HexToAddress("0x1010"), "topics": []common.Hash{{1}}, "data": "0x01"}
		receipt["logs"] = append(receipt["logs"].([]any), feeLog)
		return receipt, ""
	}))
	if got := replay(t, g.url, hash); got.Source != fork.Local || len(got.Unknown) > 0 {
		t.Errorf("got %s, %q", got.Source, got.Unknown)
	}
}

func TestZkSyncIsLeftToItsNode(t *testing.T) {
	l := newLab(t, "--chain-id", "324")
	m := l.message(t, bump)
	inBootloader := newGateway(t, l.URL, func(c rpcCall, _ func() any) (any, string) {
		switch c.Method {
		case "debug_traceCall", "debug_traceTransaction":
			return map[string]any{"type": "call", "from": common.Address{}, "to": common.HexToAddress("0x8001"), "gasUsed": "0x1"}, ""
		case "eth_simulateV1":
			return nil, "method not found"
		}
		return nil, ""
	}).url
	for url, want := range map[string]fork.Source{l.URL: fork.NodeTrace, inBootloader: fork.NodeCall} {
		if got := run(t, url, fork.Options{}, m); got.Source != want || got.Txs[0].Root.To != l.address || !says(got, "EraVM") {
			t.Errorf("got %s, %+v, %q; want %s", got.Source, got.Txs[0].Root, got.Unknown, want)
		}
	}
	hash := l.Send(t, transaction(l.message(t, "set(uint256)", 1))).TransactionHash
	if got := replay(t, inBootloader, hash); got.Source != fork.NodeLogs || got.Txs[0].Root.To != l.address {
		t.Errorf("got %s, %+v", got.Source, got.Txs[0].Root)
	}

	overridden := fork.Options{Overrides: map[common.Address]fork.Override{alice: {Balance: big.NewInt(1)}}}
	if _, err := fork.Run(t.Context(), connect(t, droppingOverrides(t, l)), []fork.Message{m}, overridden); !fault.Is(err, fault.Unsupported) {
		t.Errorf("where overrides are dropped: %v", err)
	}
}

func TestCodeThatWeCannotRunIsLeftToTheNode(t *testing.T) {
	l := newLab(t, "--chain-id", "42161")
	m := l.message(t, readCount)
	url := newGateway(t, l.URL, plainly(answering(l.address))).url
	for phrase, code := range map[string]string{"an instruction that is unknown": "0x0c00", "Stylus": "0xeff00000aabb"} {
		l.Call(t, nil, "anvil_setCode", l.address, code)
		if got := run(t, url, fork.Options{}, m); !got.Txs[0].Success || word(got.Txs[0].Output, 0).Int64() != 7 || !says(got, phrase) {
			t.Errorf("%s: got %+v, %q", phrase, got.Txs[0], got.Unknown)
		}
		// Where the node fails too, an unknown instruction is merely an invalid one.
		if got := run(t, l.URL, fork.Options{}, m); got.Txs[0].Success || says(got, phrase) != (phrase == "Stylus") {
			t.Errorf("%s, on a node that cannot run it: got %q", phrase, got.Unknown)
		}
	}
}

func TestAnInstructionThatTheNodeLacksTooIsJustInvalid(t *testing.T) {
	l := newLab(t, "--hardfork", "prague")
	for _, code := range []string{"0x0c", "0x5f1e"} { // no fork has the first; Osaka brought the second
		l.Call(t, nil, "anvil_setCode", bob, code)
		got := run(t, newGateway(t, l.URL, plainly(nil)).url, fork.Options{}, l.message(t, bump), l.message(t, "ask(address)", bob))
		if got.Source != fork.Local || got.Txs[1].Success || len(got.Txs[1].Root.Calls) != 1 {
			t.Errorf("%s: got %s, %q", code, got.Source, got.Unknown)
		}
	}
}

func TestAnUnlistedChainShowsItsArbitrumStack(t *testing.T) {
	l := newLab(t, "--chain-id", "777777")
	url := newGateway(t, l.URL, plainly(withFields("eth_getBlockBy", map[string]any{"l1BlockNumber": "0x2"}))).url
	if got := run(t, url, fork.Options{}, l.message(t, bump)); got.Source != fork.Local || !says(got, "L1 data") {
		t.Errorf("got %s, %q", got.Source, got.Unknown)
	}
	if got := run(t, url, fork.Options{}, l.message(t, "context()")); got.Source != fork.NodeCall || !says(got, "block hashes") {
		t.Errorf("got %s, %q", got.Source, got.Unknown)
	}
}

func TestTheNodeHasTheLastWordUnderAmsterdam(t *testing.T) {
	l := newLab(t)
	header := withFields("eth_getBlockBy", map[string]any{"blockAccessListHash": common.Hash{1}, "slotNumber": "0x9"})
	url := newGateway(t, l.URL, plainly(func(c rpcCall, ask func() any) (any, string) {
		if c.Method == "eth_call" && c.Params[0].(map[string]any)["to"] == nil {
			return nil, "creation is not allowed" // so the header decides
		}
		if result, failure := answering(l.address)(c, ask); result != nil {
			return result, failure
		}
		return header(c, ask)
	})).url
	pay := fork.Message{From: alice, To: &bob, Value: big.NewInt(1)}
	if got := run(t, url, fork.Options{EstimateGas: true}, pay, l.message(t, "spawn()")); !got.Txs[1].Success || len(got.Txs[0].Root.Logs) != 1 {
		t.Errorf("a payment should be logged: %+v, %q", got.Txs, got.Unknown)
	}
	if got := run(t, url, fork.Options{}, l.message(t, "below(uint256)", 0)); !got.Txs[0].Success || !says(got, "disagree") {
		t.Errorf("got %+v, %q", got.Txs[0], got.Unknown)
	}
}

func TestANodeThatDropsOverridesIsNoJudge(t *testing.T) {
	l := newLab(t, "--chain-id", "777777")
	l.Send(t, transaction(l.message(t, "set(uint256)", 5)))
	options := fork.Options{Overrides: map[common.Address]fork.Override{l.address: {Storage: map[common.Hash]common.Hash{{}: {}}}}}
	for _, limit := range []int{1, 9} {
		if got := run(t, droppingOverrides(t, l), options, l.message(t, "below(uint256)", limit)); got.Source != fork.Local || !got.Txs[0].Success {
			t.Errorf("got %s, %+v", got.Source, got.Txs[0])
		}
	}
}
