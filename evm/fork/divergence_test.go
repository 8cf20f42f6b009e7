package fork_test

import (
	"bytes"
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// probed is a plain node whose EVM gives other words to the probe of its rules.
func probed(words map[int]int64, next tamper) tamper {
	return plainly(func(c rpcCall, ask func() any) (any, string) {
		if c.Method == "eth_call" && c.Params[0].(map[string]any)["to"] == nil {
			answer, _ := ask().(string)
			if output := common.FromHex(answer); len(output) == 5*common.HashLength {
				for i, value := range words {
					big.NewInt(value).FillBytes(output[i*common.HashLength:][:common.HashLength])
				}
				return hexutil.Bytes(output), ""
			}
		}
		if next == nil {
			return nil, ""
		}
		return next(c, ask)
	})
}

func TestAChainWithDearerStorageGetsItsNodesGas(t *testing.T) {
	l := newLab(t, "--chain-id", "137", "--order", "fifo")
	const slotGas, nodeGas = 4, 0xd000
	url := newGateway(t, l.URL, probed(map[int]int64{slotGas: 5460}, func(c rpcCall, ask func() any) (any, string) {
		if c.Method == "eth_estimateGas" {
			return hexutil.Uint64(nodeGas), ""
		}
		return withFields("eth_getTransactionReceipt", map[string]any{"gasUsed": hexutil.Uint64(nodeGas)})(c, ask)
	})).url
	options, m := fork.Options{EstimateGas: true}, l.message(t, bump)
	usual, got := run(t, l.URL, options, m, m), run(t, url, options, m, m)
	if len(usual.Unknown) > 0 || got.Source != fork.Local || !says(got, "its own way") ||
		got.Txs[0].GasUsed != nodeGas || got.Txs[0].GasLimit < nodeGas*6/5 || got.Txs[1].GasLimit != 2*usual.Txs[1].GasLimit {
		t.Errorf("got %+v, %q; at Ethereum's prices, %q", got.Txs, got.Unknown, usual.Unknown)
	}

	hash, unrelated := l.busyBlock(t, m, m)
	mined := replay(t, url, hash)
	if _, ran := mined.Code[unrelated]; ran || mined.Source != fork.Local || mined.Txs[0].GasUsed != nodeGas || !says(mined.Result, "its own way") {
		t.Errorf("got %s, %q; ran the rest: %v", mined.Source, mined.Unknown, ran)
	}
}

func TestAvalancheRefundsNoGas(t *testing.T) {
	l := newLab(t, "--chain-id", "43114")
	l.Send(t, transaction(l.message(t, "set(uint256)", 1)))
	m := l.message(t, "set(uint256)", 0)
	if got, refunded := run(t, l.URL, fork.Options{}, m).Txs[0].GasUsed, uint64(l.Send(t, transaction(m)).GasUsed); got != refunded+4800 {
		t.Errorf("got %d gas; with the refund it is %d", got, refunded)
	}
}

func TestOtherChainsPrecompilesAreLeftToTheNode(t *testing.T) {
	l := newLab(t, "--chain-id", "777777")
	stub, delegating := common.BytesToAddress(bytes.Repeat([]byte{2}, 20)), carol
	l.Call(t, nil, "anvil_setCode", stub, "0x01")
	l.Call(t, nil, "anvil_setCode", delegating, hexutil.Bytes(types.AddressToEIP7702Delegation(l.address)))
	const noBLS, opcodes, p256Ends = 1, 2, 3
	for name, c := range map[string]struct {
		to    common.Address
		words map[int]int64
	}{
		"a marker byte":        {to: stub},
		"a chosen address":     {to: common.HexToAddress("0x0100000000000000000000000000000000000002")},
		"BLS":                  {to: common.HexToAddress("0x0b")},
		"in place of P-256":    {common.HexToAddress("0x100"), map[int]int64{p256Ends: 0}},
		"EIP-7702 with no BLS": {delegating, map[int]int64{noBLS: 1, opcodes: 4}},
	} {
		m := l.message(t, bump)
		m.To = &c.to
		got := run(t, newGateway(t, l.URL, probed(c.words, answering(c.to))).url, fork.Options{}, m)
		if got.Source != fork.NodeCall || !says(got, c.to.Hex()) {
			t.Errorf("%s: got %s, %q", name, got.Source, got.Unknown)
		}
	}
}

func TestBlockValuesThatTheHeaderHidesComeFromTheNode(t *testing.T) {
	l := newLab(t, "--chain-id", "137")
	l.Call(t, nil, "anvil_setCoinbase", carol)
	l.Call(t, nil, "evm_mine")
	hidden := newGateway(t, l.URL, plainly(withFields("eth_getBlockBy", map[string]any{"miner": common.Address{}}))).url
	m := fork.Message{From: alice, Data: hexutil.MustDecode("0x60014303405041" + "5f5260205ff3")} // reads a block hash, returns COINBASE
	for url, want := range map[string]fork.Source{l.URL: fork.Local, hidden: fork.NodeCall} {
		if got := run(t, url, fork.Options{}, m); got.Source != want || common.BytesToAddress(got.Txs[0].Output) != carol {
			t.Errorf("got %s, %x, %q; want %s", got.Source, got.Txs[0].Output, got.Unknown, want)
		}
	}
}

func TestAnEstimateDoesNotOverruleGasPaidInAdvance(t *testing.T) {
	l := newLab(t, "--chain-id", "777777")
	l.Call(t, nil, "anvil_setCode", alice, hexutil.Bytes(types.AddressToEIP7702Delegation(l.address)))
	var all chain.Quantity
	l.Call(t, &all, "eth_getBalance", alice, "latest")
	m := l.message(t, "spend(address,uint256)", bob, all.Big())
	m.To = &alice
	if got := run(t, newGateway(t, l.URL, plainly(answering(alice))).url, fork.Options{}, m); got.Txs[0].Success {
		t.Errorf("the whole balance was spent: %q", got.Unknown)
	}
}

func TestAReplayTakesTheL1FeeBeforeCodeRuns(t *testing.T) {
	l := newLab(t, "--chain-id", "10")
	hash := l.Send(t, transaction(l.message(t, "context()"))).TransactionHash
	balance := func(url string) *big.Int { return word(replay(t, url, hash).Txs[0].Output, 5) }
	with := balance(newGateway(t, l.URL, withFields("eth_getTransactionReceipt", map[string]any{"l1Fee": "0x64"})).url)
	if less := new(big.Int).Sub(balance(l.URL), with); less.Int64() != 100 {
		t.Errorf("the sender had %s less", less)
	}
}

func TestAChainsOwnTransactionIsNotReplayed(t *testing.T) {
	l := newLab(t, "--chain-id", "137")
	hash := l.Send(t, transaction(l.message(t, bump))).TransactionHash
	got := replay(t, newGateway(t, l.URL, plainly(withFields("eth_getTransactionReceipt", map[string]any{"gasUsed": "0x0"}))).url, hash)
	if got.Source != fork.NodeLogs || len(got.Txs[0].Root.Logs) != 1 || !says(got.Result, "the chain itself") {
		t.Errorf("got %s, %q", got.Source, got.Unknown)
	}
}

func TestAReceiptFromAnUnsealedBlockIsPending(t *testing.T) {
	l := newLab(t, "--chain-id", "8453")
	hash := l.Send(t, transaction(l.message(t, bump))).TransactionHash
	unsealed := withFields("eth_getTransaction", map[string]any{"blockHash": common.Hash{}, "blockNumber": "0x9"})
	if got := replay(t, newGateway(t, l.URL, plainly(unsealed)).url, hash); got.Receipt != nil {
		t.Errorf("got %s, %q", got.Source, got.Unknown)
	}
}

func TestAPrestateThatLacksASlotIsNotTrusted(t *testing.T) {
	l := newLab(t, "--order", "fifo")
	l.Send(t, transaction(l.message(t, "set(uint256)", 5)))
	hashes := l.mineTogether(t, from(bob, l.message(t, "set(uint256)", 7)), l.message(t, "add(address)", carol))
	g := newGateway(t, l.URL, func(c rpcCall, ask func() any) (any, string) {
		if c.Method != "debug_traceTransaction" {
			return nil, ""
		}
		accounts, _ := ask().(map[string]any)
		delete(accounts[strings.ToLower(l.address.Hex())].(map[string]any), "storage")
		return accounts, ""
	})
	if got := replay(t, g.url, hashes[1]); got.Storage[0].Before.Big().Int64() != 7 {
		t.Errorf("got %v, %q", got.Storage, got.Unknown)
	}
}

func TestAnEarlierTransactionThatRunsOtherwiseLeavesDoubt(t *testing.T) {
	l := newLab(t, "--order", "fifo", "--chain-id", "777777")
	other := *l
	other.address = l.Deploy(t, l.code)
	l.Send(t, transaction(l.message(t, "set(uint256)", 5)))
	hashes := l.mineTogether(t, from(bob, other.message(t, "poke(address)", l.address)), l.message(t, "add(address)", carol))
	// As with a precompile, the node shows no code where the first transaction found some.
	g := newGateway(t, l.URL, plainly(func(c rpcCall, _ func() any) (any, string) {
		if c.Method == "eth_call" && len(c.Params) > 2 {
			return nil, "not supported"
		}
		if c.Method == "eth_getCode" && c.Params[0] == strings.ToLower(other.address.Hex()) {
			return "0x", ""
		}
		return nil, ""
	}))
	if got := replay(t, g.url, hashes[1]); got.Source != fork.Local || !got.Storage[0].Unsure {
		t.Errorf("got %v, %q", got.Storage, got.Unknown)
	}
}
