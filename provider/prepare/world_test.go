package prepare_test

import (
	"encoding/json"
	"maps"
	"os"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

type input = map[string]any

// world is the DeFi chain, seen through a plain node by an app whose user is alice.
type world struct {
	*testchain.World
	t          *testing.T
	app        *chaintool.App
	node       *testchain.Proxy
	alice, bob common.Address
	usd6       common.Address
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{World: testchain.DeFi(t), t: t}
	w.alice, w.bob, w.usd6 = w.Accounts["alice"], w.Accounts["bob"], w.Addresses["USD6"]
	w.app = w.newApp()
	return w
}

func (w *world) newApp() *chaintool.App {
	w.node = testchain.Slow(w.t, w.URL, "--plain", "--delay-ms", "0")
	app, err := chaintool.New(chaintool.Config{RPC: []string{w.node.URL}, Offline: true, Account: w.alice.Hex()})
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = app.Close() })
	return app
}

func run[Out any](w *world, name string, in input) Out {
	w.t.Helper()
	out, err := w.app.Kit.Run[Out](w.t.Context(), name, in)
	if err != nil {
		w.t.Fatalf("%s: %v", name, err)
	}
	return out
}

func (w *world) prepare(in input) *prepare.Result {
	w.t.Helper()
	return run[*prepare.Result](w, "prepare_tx", in)
}

// ready prepares a call that must get a link.
func (w *world) ready(in input) *prepare.Result {
	w.t.Helper()
	result := w.prepare(in)
	if !result.OK || result.Handoff == nil {
		w.t.Fatalf("no link: %+v", result.Refusal)
	}
	return result
}

func (w *world) refused(in input, code string) *prepare.Result {
	w.t.Helper()
	result := w.prepare(in)
	if result.OK || result.Handoff != nil || result.Refusal.Code != code || result.UnsignedTx.To == "" {
		w.t.Fatalf("want %s, got %s", code, dump(result))
	}
	return result
}

func (w *world) status(in input) *prepare.Status {
	w.t.Helper()
	return run[*prepare.Status](w, "tx_status", in)
}

// sign sends every transaction of a result as it is, and returns the last receipt.
func (w *world) sign(result *prepare.Result) (last testchain.Receipt) {
	w.t.Helper()
	for _, tx := range append(result.Before, result.UnsignedTx) {
		if last = w.Send(w.t, tx); last.Status != 1 {
			w.t.Fatalf("%+v failed when mined", tx)
		}
	}
	return last
}

func (w *world) send(from, to common.Address, signature string, args ...any) testchain.Receipt {
	w.t.Helper()
	data, err := abi.MustParse(signature).Pack(args...)
	if err != nil {
		w.t.Fatal(err)
	}
	return w.Send(w.t, testchain.Tx{From: from, To: &to, Data: data})
}

func (w *world) deploy(name string) common.Address {
	w.t.Helper()
	source, err := os.ReadFile("testdata/Awkward.sol")
	if err != nil {
		w.t.Fatal(err)
	}
	return w.Deploy(w.t, testchain.Compile(w.t, string(source))[name].Code)
}

func (w *world) transfer(amount string) input {
	return input{"address": w.usd6, "fn": "transfer", "args": []any{w.bob, amount}}
}

func (w *world) swap(amountIn string) input {
	path := []common.Address{w.Addresses["WETH"], w.usd6, w.Addresses["DAI"], w.Addresses["GOV"]}
	return input{"address": w.Addresses["v2Router"], "fn": "swapExactTokensForTokens", "args": []any{amountIn, 0, path, w.alice, 1 << 40}}
}

func with(in input, key string, value any) input {
	in = maps.Clone(in)
	in[key] = value
	return in
}

func amounts(pairs ...any) (list []input) {
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, input{"asset": pairs[i], "amount": pairs[i+1]})
	}
	return list
}

func alarms(risks []explain.Risk) (codes []string) {
	for _, risk := range risks {
		if risk.Level != explain.Info {
			codes = append(codes, risk.Code)
		}
	}
	return codes
}

func dump(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}
