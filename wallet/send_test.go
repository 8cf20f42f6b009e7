package wallet_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/demo"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/wallet"
)

func TestAKeyPaysOnce(t *testing.T) {
	w := newWorld(t, limits)
	payment := write(w.transfer("100 USDC"))
	first := w.submit(payment, prepare.Mined)
	w.outside(me, "Dollar", "transfer(address,uint256)", eve, dollars(9900))

	// It would now fail and be refused, and is spelt otherwise.
	w.open("", nil)
	respelt := write(w.spec("Dollar", "transfer", strings.ToLower(bob.Hex()), "100000000"))
	respelt.IdempotencyKey, respelt.Chain = payment.IdempotencyKey, "local"
	for _, retry := range []wallet.Write{payment, respelt} {
		if again := w.submit(retry, prepare.Mined); again.Hash != first.Hash || !again.Repeated || first.Repeated {
			t.Fatalf("%+v, then %+v", first, again)
		}
	}
	w.holds(bob, 100)

	other := write(w.transfer("99 USDC"))
	other.IdempotencyKey = payment.IdempotencyKey
	w.fails(other, fault.Conflict, "another request")
	other.IdempotencyKey = " "
	w.fails(other, fault.InvalidInput, "needs an idempotencyKey")
}

func TestConcurrentSendsShareNoncesAndLimits(t *testing.T) {
	w := newWorld(t, limits)
	w.automine(false)
	w.open(limits, impatient)
	start, twice := w.nonce(), write(w.transfer("50 USDC"))
	w.submit(twice, prepare.Pending)
	var denied atomic.Int32
	var group sync.WaitGroup
	for _, payment := range []wallet.Write{twice, twice} {
		group.Go(func() { must.Get(w.Submit(t.Context(), payment)) })
	}
	for range 8 {
		group.Go(func() {
			if _, err := w.Submit(t.Context(), write(w.transfer("50 USDC"))); fault.Is(err, fault.PolicyDenied) {
				denied.Add(1)
			}
		})
	}
	group.Wait()
	w.mine()
	if w.holds(bob, 250); denied.Load() != 4 || w.nonce() != start+5 {
		t.Fatalf("%d denied and %d sent", denied.Load(), w.nonce()-start)
	}
	w.used("250 USDC")
}

// gateway stands between the wallet and the node. edit may change each call's reply.
func (w *world) gateway(edit func(method string, forward func() map[string]any) map[string]any) string {
	return w.rewriter(func(call map[string]any, forward func() map[string]any) map[string]any {
		return edit(call["method"].(string), forward)
	})
}

// rewriter is a gateway that may change a call before it forwards it.
func (w *world) rewriter(edit func(call map[string]any, forward func() map[string]any) map[string]any) string {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		single := body[0] != '['
		if single {
			body = []byte("[" + string(body) + "]")
		}
		var calls, replies []map[string]any
		_ = json.Unmarshal(body, &calls)
		for _, c := range calls {
			reply := edit(c, func() (reply map[string]any) {
				resp, err := http.Post(w.URL, "application/json", bytes.NewReader(must.Get(json.Marshal(c))))
				if err != nil {
					return map[string]any{"error": err.Error()}
				}
				defer resp.Body.Close()
				_ = json.NewDecoder(resp.Body).Decode(&reply)
				return reply
			})
			reply["jsonrpc"], reply["id"] = "2.0", c["id"]
			replies = append(replies, reply)
		}
		if single {
			_, _ = out.Write(must.Get(json.Marshal(replies[0])))
		} else {
			_, _ = out.Write(must.Get(json.Marshal(replies)))
		}
	}))
	w.t.Cleanup(server.Close)
	return server.URL
}

// refusing answers each broadcast with an error, after delivering it or not.
func (w *world) refusing(message string, deliver bool) string {
	return w.gateway(func(method string, forward func() map[string]any) map[string]any {
		switch {
		case method == "eth_getTransactionByHash":
			return map[string]any{"result": nil}
		case method != "eth_sendRawTransaction":
			return forward()
		case deliver:
			forward()
		}
		return map[string]any{"error": map[string]any{"code": -32000, "message": message}}
	})
}

func TestABroadcastThatMayHaveArrivedIsNoFailure(t *testing.T) {
	w := newWorld(t, limits)
	for _, message := range []string{"upstream timed out", "nonce too low", "already known"} {
		w.openVia(w.refusing(message, true), limits, nil)
		w.sends(w.transfer("1 USDC"))
	}
	w.holds(bob, 3)
}

func TestALostBroadcastIsSentAgain(t *testing.T) {
	w := newWorld(t, limits)
	w.openVia(w.refusing("upstream timed out", false), limits, impatient)
	lost := write(w.transfer("10 USDC"))
	pending := w.submit(lost, prepare.Pending)
	if w.holds(bob, 0); !strings.Contains(pending.HumanSummary, "upstream timed out") {
		t.Fatal(pending.HumanSummary)
	}
	w.open(limits, nil)
	w.sends(w.transfer("1 USDC")) // takes the next nonce, and so must deliver the lost one
	if out := w.submit(lost, prepare.Mined); out.Hash != pending.Hash {
		t.Fatalf("%s, then %s", pending.Hash, out.Hash)
	}
	w.holds(bob, 11)
}

func TestABroadcastThatIsTurnedDownFreesItsKey(t *testing.T) {
	w := newWorld(t, limits)
	w.openVia(w.refusing("transaction underpriced", false), limits, nil)
	payment := write(w.transfer("10 USDC"))
	w.fails(payment, fault.InvalidInput, "underpriced")
	w.used("0 USDC")
	w.open(limits, nil)
	w.submit(payment, prepare.Mined)
}

func TestALateReceiptIsNotAReplacement(t *testing.T) {
	w := newWorld(t, limits)
	w.openVia(w.gateway(func(method string, forward func() map[string]any) map[string]any {
		if method == "eth_getTransactionReceipt" {
			return map[string]any{"result": nil}
		}
		return forward()
	}), limits, impatient)
	payment := write(w.transfer("10 USDC"))
	w.Wait(t, common.HexToHash(w.submit(payment, prepare.Pending).Hash))
	w.mine()
	w.submit(payment, prepare.Pending)
	w.used("10 USDC")
	w.open(limits, nil)
	w.submit(payment, prepare.Mined)
}

func TestAReplacedTransaction(t *testing.T) {
	w := newWorld(t, limits)
	w.automine(false)
	w.open(limits, impatient)
	payment := write(w.transfer("10 USDC"))
	w.Call(t, nil, "anvil_dropTransaction", w.submit(payment, prepare.Pending).Hash)
	w.automine(true)
	w.Send(t, testchain.Tx{From: me, To: &me})
	w.mine()
	if out := w.submit(payment, prepare.Replaced); out.OK {
		t.Fatal("a replaced transaction is ok")
	}
	w.holds(bob, 0)
}

func TestARestartedNodeDoesNotHoldUpTheWallet(t *testing.T) {
	w := newWorld(t, limits)
	w.sends(w.approve("eve", "10 USDC"))
	w.automine(false)
	w.open(limits, impatient)
	w.submit(write(w.coin("bob", "1 wei")), prepare.Pending)
	w.Node = testchain.Anvil(t)
	w.open(limits, nil)
	w.sends(w.coin("bob", "1 wei"))
	if w.nonce() != 1 {
		t.Fatal("the old chain's transactions were sent")
	}
}

func TestASequenceGoesOnOnlyWhileItIsSafe(t *testing.T) {
	rules := limits + allow("Shop", "buy(address)")
	w := newWorld(t, rules)
	w.open(rules, impatient)
	begin := func() wallet.Write {
		t.Helper()
		w.outside(eve, "Shop", "setPrice(uint256)", dollars(10))
		w.automine(false)
		purchase := write(w.approve("Shop", "10 USDC"), w.spec("Shop", "buy(address)", "$Dollar"), w.transfer("5 USDC"))
		if out := w.submit(purchase, prepare.Pending); out.Hash != "" || len(out.BeforeHashes) != 1 {
			t.Fatalf("%+v", out)
		}
		w.mine()
		w.automine(true)
		return purchase
	}
	purchase := begin()
	w.used("15 USDC")
	w.open(rules, nil)
	w.submit(purchase, prepare.Mined)
	w.used("15 USDC")

	w.open(rules, impatient)
	purchase = begin()
	w.outside(eve, "Shop", "setPrice(uint256)", dollars(11))
	w.submit(purchase, wallet.Stopped)
	w.used("25 USDC")
	w.outside(eve, "Shop", "setPrice(uint256)", dollars(10))
	w.submit(purchase, wallet.Stopped)

	purchase = begin()
	w.later(time.Hour)
	w.submit(purchase, wallet.Stopped)

	purchase = begin()
	w.open(limits, nil)
	if denial := w.fails(purchase, fault.PolicyDenied, "after 1 of its 3 calls"); denial.Handoff == nil || denial.Details == nil {
		t.Fatalf("%+v", denial)
	}
	w.holds(bob, 5)
}

func TestLegacyFees(t *testing.T) {
	w := worldOn(t, testchain.Anvil(t, "--hardfork", "berlin"))
	w.open(limits, nil)
	var tx struct{ Type, ChainID hexutil.Uint64 }
	if w.Call(t, &tx, "eth_getTransactionByHash", w.sends(w.coin("bob", "1 ETH")).Hash); tx.Type != types.LegacyTxType || tx.ChainID != 31337 {
		t.Fatalf("%+v", tx)
	}
}

func TestOnGeth(t *testing.T) {
	t.Run("Osaka", func(t *testing.T) { sendOnGeth(t, demo.Options{}) })
	t.Run("Amsterdam", func(t *testing.T) { sendOnGeth(t, demo.Options{Amsterdam: true}) })
}

func sendOnGeth(t *testing.T, opts demo.Options) {
	geth := must.Get(demo.Start(opts))
	t.Cleanup(func() { _ = geth.Close() })
	w := worldOn(t, &testchain.Node{URL: geth.URL})
	w.at["Dollar"], w.at["Bank"] = geth.Token, geth.PiggyBank
	w.open(strings.NewReplacer("31337", "1337", `"local"`, "1337", "USDC", "DUSD").Replace(limits+allow("Bank", "deposit(uint256)")), nil)
	var tx struct{ Type hexutil.Uint64 }
	w.Call(t, &tx, "eth_getTransactionByHash", w.sends(w.approve("Bank", "80 DUSD"), w.spec("Bank", "deposit(uint256)", "50000000")).Hash)
	w.used("80 DUSD")
	w.sends(w.approve("Bank", "0"))
	w.sends(w.coin("bob", "1 wei"))
	if w.used("50 DUSD"); tx.Type != types.DynamicFeeTxType {
		t.Fatalf("%+v", tx)
	}
}

// careless signs with another account's key.
type careless struct{ wallet.Signer }

func (careless) SignTx(ctx context.Context, tx *types.Transaction, id *big.Int) (*types.Transaction, error) {
	return must.Get(wallet.ParseKey(testchain.Keys[1])).SignTx(ctx, tx, id)
}

func TestTheSignersWorkIsChecked(t *testing.T) {
	w := worldOn(t, testchain.Anvil(t))
	w.open(limits, func(o *wallet.Options) { o.Signer = careless{o.Signer} })
	w.fails(write(w.coin("bob", "1 wei")), fault.InvalidConfig, "did not sign what it was given")
}
