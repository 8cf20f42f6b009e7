package fork_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func from(sender common.Address, m fork.Message) fork.Message {
	m.From = sender
	return m
}

// busyBlock mines first, then 20 transactions that have nothing to do with l, then ours.
func (l *lab) busyBlock(t *testing.T, first, ours fork.Message) (hash common.Hash, unrelated common.Address) {
	t.Helper()
	third := *l
	third.address = l.Deploy(t, l.code)
	others := slices.Repeat([]fork.Message{from(carol, third.message(t, bump))}, 20)
	hashes := l.mineTogether(t, slices.Concat([]fork.Message{from(bob, first)}, others, []fork.Message{ours})...)
	return hashes[len(hashes)-1], third.address
}

func TestReplayRunsOnlyWhatItMust(t *testing.T) {
	l := newLab(t, "--order", "fifo")
	other := *l
	other.address = l.Deploy(t, l.code)
	hash, unrelated := l.busyBlock(t, other.message(t, "poke(address)", l.address), l.message(t, bump)) // poke sets count to 7, with no event
	for _, url := range []string{l.URL, newGateway(t, l.URL, plainly(nil)).url} {
		got := replay(t, url, hash)
		if _, ran := got.Code[unrelated]; ran || got.Source != fork.Local || got.Storage[0].Before.Big().Int64() != 7 || len(got.Unknown) > 0 {
			t.Errorf("got %s, %v, %q; ran the rest: %v", got.Source, got.Storage, got.Unknown, ran)
		}
	}
}

func TestASkippedWriteNeverShowsAsAWrongValue(t *testing.T) {
	for _, ours := range []string{"add(address)", "reset(address)"} {
		t.Run(ours, func(t *testing.T) {
			l := newLab(t, "--order", "fifo")
			other := *l
			other.address = l.Deploy(t, l.code)
			l.Send(t, transaction(l.message(t, "set(uint256)", 5)))
			l.Send(t, transaction(other.message(t, "set(uint256)", l.address.Big())))
			// Nothing in pokeStored's calldata or receipt names the contract that it sets to 7.
			hash, _ := l.busyBlock(t, other.message(t, "pokeStored()"), l.message(t, ours, carol))
			got := replay(t, newGateway(t, l.URL, plainly(nil)).url, hash)
			if change := got.Storage[0]; change.Before.Big().Int64() != 7 || change.Unsure || len(got.Unknown) > 0 {
				t.Errorf("got %v, %q", got.Storage, got.Unknown)
			}
			got = replay(t, testchain.Slow(t, l.URL, "--plain", "--no-overrides", "--delay-ms", "0").URL, hash)
			if !got.Storage[0].Unsure || got.Unconfirmed || !says(got.Result, "only the values that are sure") {
				t.Errorf("where state is dear: got %v, %q", got.Storage, got.Unknown)
			}
		})
	}
}

func TestReceiptWins(t *testing.T) {
	l := newLab(t)
	hash := l.Send(t, transaction(l.message(t, bump))).TransactionHash
	g := newGateway(t, l.URL, func(c rpcCall, ask func() any) (any, string) {
		if c.Method != "eth_getTransactionReceipt" {
			return nil, ""
		}
		receipt, _ := ask().(map[string]any)
		receipt["status"], receipt["logs"] = "0x0", []any{}
		return receipt, ""
	})
	got := replay(t, g.url, hash)
	if tx := got.Txs[0]; tx.Success || len(tx.Output) > 0 || len(got.Storage) > 0 || !says(got.Result, "disagrees with the receipt") {
		t.Errorf("got %+v, %q", tx, got.Unknown)
	}
}

func TestPrunedStateLeavesTheReceipt(t *testing.T) {
	l := newLab(t, "--prune-history", "2")
	receipt := l.Send(t, transaction(l.message(t, bump)))
	l.Call(t, nil, "anvil_mine", 20)
	got := replay(t, newGateway(t, l.URL, plainly(nil)).url, receipt.TransactionHash)
	tx := got.Txs[0]
	if got.Source != fork.NodeLogs || !tx.Success || tx.GasUsed != uint64(receipt.GasUsed) || len(tx.Root.Logs) != 1 || !says(got.Result, "pruned") {
		t.Errorf("got %s, %+v, %q", got.Source, tx, got.Unknown)
	}
}

func TestPendingAndUnknownHashes(t *testing.T) {
	l := newLab(t)
	l.Call(t, nil, "evm_setAutomine", false)
	var hash common.Hash
	l.Call(t, &hash, "eth_sendTransaction", transaction(l.message(t, bump)))
	if got := replay(t, l.URL, hash); got.Receipt != nil || got.Result != nil || got.Transaction.From != alice {
		t.Errorf("got %+v", got)
	}
	if _, err := fork.Replay(t.Context(), connect(t, l.URL), common.Hash{1}, fork.Options{}); !fault.Is(err, fault.NotFound) {
		t.Errorf("got %v", err)
	}
}

func TestEveryTransactionTypeReplays(t *testing.T) {
	l := newLab(t)
	key, err := crypto.HexToECDSA(strings.TrimPrefix(testchain.Keys[1], "0x"))
	if err != nil {
		t.Fatal(err)
	}
	authorization, err := types.SignSetCode(key, types.SetCodeAuthorization{Address: l.address})
	if err != nil {
		t.Fatal(err)
	}
	call := func(to common.Address, extra map[string]any) map[string]any {
		extra["from"], extra["to"], extra["data"], extra["gas"] = alice, to, "0x68110b2f", "0x40000"
		return extra
	}
	for name, tx := range map[string]any{
		"creation":    transaction(fork.Message{From: alice, Data: l.code}),
		"legacy":      call(l.address, map[string]any{"gasPrice": "0x77359400"}),
		"access list": call(l.address, map[string]any{"accessList": types.AccessList{{Address: l.address, StorageKeys: []common.Hash{{}}}}}),
		"set code":    call(bob, map[string]any{"authorizationList": []types.SetCodeAuthorization{authorization}}),
	} {
		receipt := l.Send(t, tx)
		for _, url := range []string{l.URL, newGateway(t, l.URL, plainly(nil)).url} {
			if got := replay(t, url, receipt.TransactionHash); got.Source != fork.Local || !got.Txs[0].Success {
				t.Errorf("%s: got %s, %q", name, got.Source, got.Unknown)
			}
		}
	}

	// Types that anvil will not make here are made by relabelling one that it did.
	hash := l.Send(t, call(l.address, map[string]any{})).TransactionHash
	for name, fields := range map[string]map[string]any{
		"blob":    {"type": "0x3", "blobVersionedHashes": []common.Hash{{1}}, "maxFeePerBlobGas": "0x1"},
		"deposit": {"type": "0x7e", "mint": "0x5", "nonce": nil, "maxFeePerGas": nil, "gasPrice": nil},
		"unknown": {"type": "0x7b", "feeCurrency": bob},
	} {
		g := newGateway(t, l.URL, plainly(func(c rpcCall, ask func() any) (any, string) {
			if c.Method != "eth_getTransactionByHash" {
				return nil, ""
			}
			tx, _ := ask().(map[string]any)
			maps.Copy(tx, fields)
			return tx, ""
		}))
		if got := replay(t, g.url, hash); got.Source != fork.Local || len(got.Storage) != 1 {
			t.Errorf("%s: got %s, %q", name, got.Source, got.Unknown)
		}
	}
}

func TestFailureIsReplayedOnFreshState(t *testing.T) {
	l := newLab(t, "--order", "fifo")
	other := *l
	other.address = l.Deploy(t, l.code)
	hashes := l.mineTogether(t, from(bob, other.message(t, "poke(address)", l.address)), l.message(t, "below(uint256)", 0))
	got := replay(t, newGateway(t, l.URL, plainly(nil)).url, hashes[1])
	if tx := got.Txs[0]; tx.Success || tx.Reads[0].Value.Big().Int64() != 7 || len(got.Unknown) > 0 {
		t.Errorf("got %+v, %q", tx, got.Unknown)
	}
}

func TestOldRulesAreFoundByTheReceipt(t *testing.T) {
	t.Parallel()
	node := testchain.Anvil(t, "--hardfork", "homestead")
	const readASlot = "0x6000545000" // which cost 50 gas then, and 200 from the next fork on
	receipt := node.Send(t, map[string]any{"from": alice, "data": readASlot, "gas": "0x40000", "gasPrice": "0x77359400"})
	if got := replay(t, newGateway(t, node.URL, plainly(nil)).url, receipt.TransactionHash); got.Source != fork.Local {
		t.Errorf("got %s, %q", got.Source, got.Unknown)
	}
}

func TestAnAgreeingRunStandsIfTheRestOfTheBlockCannotBeRun(t *testing.T) {
	l := newLab(t, "--order", "fifo")
	other := *l
	other.address = l.Deploy(t, l.code)
	hashes := l.mineTogether(t, from(bob, other.message(t, bump)), l.message(t, bump))
	g := newGateway(t, l.URL, plainly(func(c rpcCall, _ func() any) (any, string) {
		if len(c.Params) > 2 && c.Method == "eth_call" || c.Method == "eth_getCode" && c.Params[0] == strings.ToLower(other.address.Hex()) {
			return nil, "not supported"
		}
		return nil, ""
	}))
	doubting := fork.Options{EventsTellAll: func(*fork.Result) bool { return false }}
	got, err := fork.Replay(t.Context(), connect(t, g.url), hashes[1], doubting)
	if err != nil || got.Source != fork.Local || !got.Unconfirmed || !says(got.Result, "may be off") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnUnusualEventOfAContractThatWeUseIsRunFirst(t *testing.T) {
	l := newLab(t, "--order", "fifo")
	hashes := l.mineTogether(t, from(bob, l.message(t, bump)), l.message(t, "hand(address)", carol))
	if got := replay(t, newGateway(t, l.URL, plainly(nil)).url, hashes[1]); got.Txs[0].Reads[0].Value.Big().Int64() != 1 {
		t.Errorf("got %v, %q", got.Txs[0].Reads, got.Unknown)
	}
}
