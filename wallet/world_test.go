package wallet_test

import (
	"crypto/rand"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/wallet"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

var me, bob, eve = testchain.Accounts[0], testchain.Accounts[1], testchain.Accounts[2]

// limits is the policy that most tests start from. $NAME stands for an address.
const limits = `
[[limit]]
chain = 31337
asset = "$Dollar"
per_tx = "100 USDC"
per_day = "250 USDC"

[[limit]]
chain = "local"
asset = "native"
per_tx = "1 ETH"
per_day = "2 ether"
`

func allow(contract string, functions ...string) string {
	return fmt.Sprintf("[[allow]]\nchain = 31337\ncontract = \"$%s\"\nfunctions = [\"%s\"]\n", contract, strings.Join(functions, `", "`))
}

const pay = "pay(address,address,uint256)"

// world is a chain with testdata's contracts, and a wallet for the account that deployed them.
type world struct {
	*testchain.Node
	*wallet.Gate
	t    *testing.T
	at   map[string]common.Address
	home string
	app  *chaintool.App
	// skew moves the ledger's clock.
	skew atomic.Int64
}

func contracts(t *testing.T) map[string]testchain.Artifact {
	return testchain.Compile(t, string(must.Get(os.ReadFile("testdata/Wallet.sol"))))
}

func newWorld(t *testing.T, rules string, anvilFlags ...string) *world {
	t.Helper()
	w := worldOn(t, testchain.Anvil(t, anvilFlags...))
	artifacts := contracts(t)
	for _, name := range []string{"Dollar", "Picture", "Shop", "Lender", "Opaque", "Purse"} {
		w.at[name] = w.Deploy(t, artifacts[name].Code)
	}
	w.at["Other"] = w.Deploy(t, artifacts["Dollar"].Code)
	w.open(rules, nil)
	return w
}

func worldOn(t *testing.T, node *testchain.Node) *world {
	return &world{Node: node, t: t, home: t.TempDir(), at: map[string]common.Address{"me": me, "bob": bob, "eve": eve}}
}

func (w *world) expand(s string) string {
	return os.Expand(s, func(name string) string { return w.at[name].Hex() })
}

// open starts the wallet afresh on the same ledger, as a new process would.
func (w *world) open(rules string, adjust func(*wallet.Options)) { w.openVia(w.URL, rules, adjust) }

func (w *world) openVia(url, rules string, adjust func(*wallet.Options)) {
	path := filepath.Join(w.t.TempDir(), "policy.toml")
	if err := os.WriteFile(path, []byte(w.expand(rules)), 0o600); err != nil {
		w.t.Fatal(err)
	}
	app, record := must.Get(chaintool.New(chaintool.Config{RPC: []string{url}, Offline: true})), must.Get(ledger.New(w.home))
	w.t.Cleanup(func() { _, _ = app.Close(), record.Close() })
	record.Now = func() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) }
	opts := wallet.Options{
		Signer: must.Get(wallet.ParseKey(testchain.Keys[0])), Policy: must.Get(policy.Load(path, wallet.Family(app.Pool, app.Builder))), Ledger: record,
		Pool: app.Pool, Builder: app.Builder, Simulator: app.Simulator, Preparer: app.Preparer,
	}
	if adjust != nil {
		adjust(&opts)
	}
	w.app, w.Gate = app, wallet.NewGate(opts)
}

// impatient makes a send return as soon as it is broadcast.
func impatient(o *wallet.Options) { o.Wait = time.Nanosecond }

// frozenAt is impatient, and stops the ledger's clock, so that no grace ends however slow the test is.
func frozenAt(now time.Time) func(*wallet.Options) {
	return func(o *wallet.Options) { o.Wait, o.Ledger.Now = time.Nanosecond, func() time.Time { return now } }
}

func (w *world) later(d time.Duration) { w.skew.Add(int64(d)) }

func (w *world) spec(to, fn string, args ...string) call.Spec {
	for i := range args {
		args[i] = w.expand(args[i])
	}
	return call.Spec{To: w.at[to].Hex(), Fn: fn, Args: args}
}

func (w *world) transfer(amount string) call.Spec {
	return w.spec("Dollar", "transfer(address,uint256)", "$bob", amount)
}

func (w *world) approve(spender, amount string) call.Spec {
	return w.spec("Dollar", "approve(address,uint256)", "$"+spender, amount)
}

func (w *world) coin(to, value string) call.Spec { return call.Spec{To: w.at[to].Hex(), Value: value} }

// write makes a sequence under a new key.
func write(calls ...call.Spec) wallet.Write {
	last := calls[len(calls)-1]
	return wallet.Write{IdempotencyKey: rand.Text(),
		Before: calls[:len(calls)-1], Address: last.To, Fn: last.Fn, Args: last.Args, Calldata: last.Calldata, Value: last.Value}
}

func (w *world) submit(write wallet.Write, status string) *wallet.Outcome {
	w.t.Helper()
	out, err := w.Submit(w.t.Context(), write)
	if err != nil {
		w.t.Fatal(err)
	}
	if out.Status != status || out.Handoff != nil {
		w.t.Fatalf("status %q, want %q and no link: %s", out.Status, status, out.HumanSummary)
	}
	return out
}

func (w *world) sends(calls ...call.Spec) *wallet.Outcome {
	w.t.Helper()
	return w.submit(write(calls...), prepare.Mined)
}

func (w *world) fails(write wallet.Write, code fault.Code, because string) fault.Error {
	w.t.Helper()
	before := w.nonce()
	_, err := w.Submit(w.t.Context(), write)
	wantError(w.t, err, code, w.expand(because))
	if w.nonce() != before {
		w.t.Fatal("something was sent")
	}
	return *fault.From(err)
}

func wantError(t *testing.T, err error, code fault.Code, because string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), because) {
		t.Fatalf("got %v, want %s with %q", err, code, because)
	}
}

func (w *world) denies(because string, calls ...call.Spec) {
	w.t.Helper()
	denial := w.fails(write(calls...), fault.PolicyDenied, because)
	if link, _ := denial.Handoff.(*prepare.Handoff); link == nil || !strings.Contains(link.URL, "/sign#") {
		w.t.Fatalf("no link with %v", denial)
	}
}

// used checks what counts against the policy's first limit.
func (w *world) used(want string) {
	w.t.Helper()
	if got := must.Get(w.Details(w.t.Context(), "")).Limits[0].Used; got != want {
		w.t.Fatalf("%s is used, want %s", got, want)
	}
}

func (w *world) nonce() uint64 {
	var n hexutil.Uint64
	w.Call(w.t, &n, "eth_getTransactionCount", me, "pending")
	return uint64(n)
}

func dollars(n int64) *big.Int { return big.NewInt(n * 1e6) }

func (w *world) tx(from common.Address, to, signature string, args ...any) testchain.Tx {
	return testchain.Tx{From: from, To: new(w.at[to]), Data: must.Get(abi.MustParse(signature).Pack(args...)), Gas: 500_000}
}

// outside makes a call that does not go through the wallet.
func (w *world) outside(from common.Address, to, signature string, args ...any) {
	w.t.Helper()
	if w.Send(w.t, w.tx(from, to, signature, args...)).Status != 1 {
		w.t.Fatalf("%s failed", signature)
	}
}

func (w *world) pull(amount int64) {
	w.t.Helper()
	w.outside(eve, "Dollar", "transferFrom(address,address,uint256)", me, eve, dollars(amount))
}

func (w *world) holds(holder common.Address, want int64) {
	w.t.Helper()
	var got common.Hash
	if w.Call(w.t, &got, "eth_call", w.tx(me, "Dollar", "balanceOf(address)", holder), "latest"); got.Big().Cmp(dollars(want)) != 0 {
		w.t.Fatalf("%s holds %s, want %s", holder, got.Big(), dollars(want))
	}
}

func (w *world) automine(on bool) { w.Call(w.t, nil, "evm_setAutomine", on) }
func (w *world) mine()            { w.Call(w.t, nil, "evm_mine") }
