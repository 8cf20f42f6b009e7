package simulate_test

import (
	"math/big"
	"os"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/rlp"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/provider/simulate"
)

var alice, bob, carol = testchain.Accounts[0], testchain.Accounts[1], testchain.Accounts[2]

// oddWorld is an anvil with the contracts of testdata/Odd.sol. plain offers no tracing.
type oddWorld struct {
	*testchain.Node
	plain     string
	odd, hand common.Address
}

func newOddWorld(t *testing.T, flags ...string) oddWorld {
	t.Helper()
	t.Parallel()
	contracts := testchain.Compile(t, string(must.Get(os.ReadFile("testdata/Odd.sol"))))
	w := oddWorld{Node: testchain.Anvil(t, append(flags, "--order", "fifo")...)}
	w.plain = testchain.Slow(t, w.URL, "--plain", "--delay-ms", "0").URL
	w.odd, w.hand = w.Deploy(t, contracts["Odd"].Code), w.Deploy(t, contracts["Hand"].Code)
	w.Send(t, calling(alice, w.hand, 0, "hold(address)", w.odd))
	return w
}

func calling(from, to common.Address, wei int64, signature string, args ...any) chain.CallArgs {
	return chain.CallArgs{From: from, To: &to, Value: big.NewInt(wei), Gas: 300_000, Data: must.Get(abi.MustParse(signature).Pack(args...))}
}

// pend leaves the transactions in the pool, and returns the last one's hash.
func (w oddWorld) pend(t *testing.T, txs ...any) (hash common.Hash) {
	t.Helper()
	w.Call(t, nil, "evm_setAutomine", false)
	for _, tx := range txs {
		w.Call(t, &hash, "eth_sendTransaction", tx)
	}
	return hash
}

func (w oddWorld) simulate(t *testing.T, tx chain.CallArgs) simulate.Output {
	t.Helper()
	input := object{"from": tx.From, "to": tx.To, "calldata": hexutil.Bytes(tx.Data), "value": tx.Value.String()}
	return run[simulate.Output](t, newKit(t, w.plain, ""), "simulate", input)
}

func decode(t *testing.T, url string, hash common.Hash) simulate.DecodeOutput {
	t.Helper()
	return run[simulate.DecodeOutput](t, newKit(t, url, ""), "decode_tx", object{"hash": hash})
}

func deltas(changes []explain.AssetChange) string {
	var all []string
	for _, c := range changes {
		all = append(all, c.Delta)
	}
	return strings.Join(all, " ")
}

func TestAmountsThatTheReceiptDoesNotShowAreRight(t *testing.T) {
	w := newOddWorld(t)
	w.Send(t, chain.CallArgs{From: alice, To: &w.odd, Value: big.NewInt(5)})
	for _, c := range []struct {
		tx   chain.CallArgs
		want string
	}{
		{calling(alice, w.odd, 0, "transfer(address,uint256)", carol, 10), "-20 20"},
		{calling(alice, w.odd, 0, "complain()"), "205"},
		{calling(alice, w.odd, 0, "sweep()"), "305 -305"},
	} {
		hash := w.pend(t, calling(bob, w.hand, 100, "meddle()"), c.tx)
		w.Call(t, nil, "evm_mine")
		for _, url := range []string{w.plain, w.URL} {
			out := decode(t, url, hash)
			got := deltas(out.AssetChanges)
			if out.Revert != nil {
				got = new(big.Int).SetBytes(hexutil.MustDecode(out.Revert.Data)[4:]).String()
			}
			if got != c.want || out.EffectsUnknown {
				t.Errorf("%x: got %s, %q; want %s", c.tx.Data[:4], got, out.Unknown, c.want)
			}
		}
	}
}

func TestShortLivedStateMatchesTheMinedTransaction(t *testing.T) {
	w := newOddWorld(t)
	for want, tx := range map[string]chain.CallArgs{
		"":     calling(alice, w.odd, 0, "nest()"),
		"-9":   calling(alice, w.odd, 9, "burn()"),
		"-9 9": calling(alice, w.odd, 9, "bequeath(address)", common.Address{19: 0xaa, 0: 1}),
	} {
		predicted, receipt := w.simulate(t, tx), w.Send(t, tx)
		for _, got := range []explain.Report{predicted.Report, decode(t, w.plain, receipt.TransactionHash).Report} {
			if deltas(got.AssetChanges) != want || got.GasUsed != uint64(receipt.GasUsed) || got.Revert != nil {
				t.Errorf("got %q and %d gas; want %q and %d", deltas(got.AssetChanges), got.GasUsed, want, receipt.GasUsed)
			}
		}
	}
}

func TestWhoeverLacksFundsIsBlamed(t *testing.T) {
	w := newOddWorld(t)
	if got := w.simulate(t, calling(alice, w.odd, 0, "pay(address,uint256)", carol, 1)).Revert; got.Contract != w.odd.Hex() {
		t.Errorf("a contract: got %+v", got)
	}
	if got := w.simulate(t, calling(common.Address{1}, w.odd, 1, "burn()")).Revert; got.Contract != "" || !strings.Contains(got.Reason, "sender") {
		t.Errorf("the sender: got %+v", got)
	}
}

func TestAuthorizationsAreToldByTheirEffect(t *testing.T) {
	w := newOddWorld(t)
	sign := func(account int, nonce uint64) types.SetCodeAuthorization {
		key := must.Get(crypto.HexToECDSA(strings.TrimPrefix(testchain.Keys[account], "0x")))
		return must.Get(types.SignSetCode(key, types.SetCodeAuthorization{Address: w.odd, Nonce: nonce}))
	}
	receipt := w.Send(t, object{"from": alice, "to": alice, "gas": "0x40000", "authorizationList": []any{sign(1, 0), sign(2, 9)}})
	got := decode(t, w.plain, receipt.TransactionHash).HumanSummary
	if !strings.Contains(got, "control of "+bob.Hex()) || strings.Contains(got, "control of "+carol.Hex()) || !strings.Contains(got, "no effect") {
		t.Errorf("got %s", got)
	}
	asDelegate := calling(bob, bob, 9, "burn()")
	if predicted, mined := w.simulate(t, asDelegate), w.Send(t, asDelegate); predicted.GasUsed != uint64(mined.GasUsed) {
		t.Errorf("predicted %d gas, mined %d", predicted.GasUsed, mined.GasUsed)
	}
}

func TestAPendingTransactionMayWaitForAnother(t *testing.T) {
	w := newOddWorld(t)
	hash := w.pend(t, calling(alice, w.hand, 1, "meddle()"), calling(alice, w.odd, 0, "sweep()"))
	if out := decode(t, w.plain, hash); !out.EffectsUnknown || !strings.Contains(strings.Join(out.Unknown, " "), "waits for") {
		t.Errorf("got %q", out.Unknown)
	}
}

func TestADepositMintsEvenIfItFails(t *testing.T) {
	w := newOddWorld(t, "--optimism", "--hardfork", "isthmus")
	deposit := must.Get(rlp.EncodeToBytes([]any{common.Hash{1}, carol, w.odd, uint64(50), uint64(0), uint64(100_000), false, []byte("none")}))
	var hash common.Hash
	w.Call(t, &hash, "eth_sendRawTransaction", hexutil.Bytes(append([]byte{chain.DepositTxType}, deposit...)))
	w.Wait(t, hash)
	if out := decode(t, w.plain, hash); out.Method != "local" || *out.Success || deltas(out.AssetChanges) != "50" {
		t.Errorf("got %+v", out)
	}
}

func TestAnUnlistedChainAndAPastBlock(t *testing.T) {
	w := newOddWorld(t, "--chain-id", "777777")
	out := run[simulate.Output](t, newKit(t, w.plain, alice.Hex()), "simulate", object{"to": bob, "value": "0.1 ether", "block": "1"})
	for _, part := range []string{"send 0.1 native to", "end of block 1, as the first transaction of block 2"} {
		if !strings.Contains(out.HumanSummary, part) {
			t.Errorf("got %s", out.HumanSummary)
		}
	}
}
