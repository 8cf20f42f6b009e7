// Package onchaintest runs providers' tests on anvil, with the hand-off wallet and with a signing one.
package onchaintest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/wallet"
)

//go:embed Fixtures.sol
var fixtures string

// In is an action's input.
type In = map[string]any

// World is an empty chain, seen by an app whose account is Alice's.
type World struct {
	*testchain.Node
	App        *chaintool.App
	Alice, Bob common.Address

	t    *testing.T
	keys int
}

// New returns a world with the hand-off wallet.
func New(t *testing.T, anvilFlags ...string) *World {
	w := &World{Node: testchain.Anvil(t, anvilFlags...), t: t, Alice: testchain.Accounts[0], Bob: testchain.Accounts[1]}
	w.Open(chaintool.Config{Account: w.Alice.Hex()})
	return w
}

// Open replaces the app. It is offline, and asks the world's node unless cfg names another.
func (w *World) Open(cfg chaintool.Config) {
	w.t.Helper()
	if cfg.Offline = true; cfg.RPC == nil {
		cfg.RPC = []string{w.URL}
	}
	app, err := chaintool.New(cfg)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = app.Close() })
	w.App = app
}

// File returns the path of a new file.
func (w *World) File(content string) string {
	path := filepath.Join(w.t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		w.t.Fatal(err)
	}
	return path
}

// EachWallet runs test twice. Once it has deployed its contracts the test calls start with a
// policy, which in the second run switches to a wallet that signs with Alice's key.
func EachWallet(t *testing.T, test func(t *testing.T, w *World, start func(policy string))) {
	t.Run("handoff", func(t *testing.T) { test(t, New(t), func(string) {}) })
	t.Run("signing", func(t *testing.T) {
		t.Setenv("PRIVATE_KEY", testchain.Keys[0])
		w := New(t)
		test(t, w, func(policy string) {
			w.Open(chaintool.Config{Home: t.TempDir(), Wallet: "key", Policy: w.File(policy)})
		})
	})
}

// Limit returns a policy's entry for an asset.
func Limit(asset any, most string) string {
	return fmt.Sprintf("[[limit]]\nchain = 31337\nasset = '%s'\nper_day = '%s'\n", asset, most)
}

// Allow returns a policy's entry for a contract.
func Allow(contract common.Address, functions ...string) string {
	return fmt.Sprintf("[[allow]]\nchain = 31337\ncontract = '%s'\nfunctions = ['%s']\n", contract, strings.Join(functions, "','"))
}

// Create has Alice deploy a contract of Fixtures.sol, or one that it imports.
func (w *World) Create(name string, args ...common.Address) common.Address {
	w.t.Helper()
	code := testchain.Compile(w.t, fixtures)[name].Code
	for _, arg := range args {
		code = append(code, common.LeftPadBytes(arg[:], 32)...)
	}
	return w.Deploy(w.t, code)
}

func (w *World) pack(signature string, args []any) []byte {
	w.t.Helper()
	for i, arg := range args {
		if n, ok := arg.(int); ok {
			args[i] = big.NewInt(int64(n))
		}
	}
	data, err := abi.MustParse(signature).Pack(args...)
	if err != nil {
		w.t.Fatal(err)
	}
	return data
}

// Do mines a call that must succeed, past the app.
func (w *World) Do(from, to common.Address, signature string, args ...any) {
	w.t.Helper()
	if w.Send(w.t, testchain.Tx{From: from, To: &to, Data: w.pack(signature, args)}).Status != 1 {
		w.t.Fatalf("%s failed", signature)
	}
}

// Holds checks, past the app, that a call returns a number in decimal or an address.
func (w *World) Holds(want any, to common.Address, signature string, args ...any) {
	w.t.Helper()
	var output hexutil.Bytes
	w.Call(w.t, &output, "eth_call", testchain.Tx{To: &to, Data: w.pack(signature, args)}, "latest")
	if address, ok := want.(common.Address); ok {
		want = address.Big()
	}
	if got := new(big.Int).SetBytes(output); got.String() != fmt.Sprint(want) {
		w.t.Fatalf("%s is %s, want %v", signature, got, want)
	}
}

// Run calls an action that must not fail.
func Run[Out any](w *World, name string, in In) Out {
	w.t.Helper()
	out, err := w.App.Kit.Run[Out](w.t.Context(), name, in)
	if err != nil {
		w.t.Fatalf("%s: %v", name, err)
	}
	return out
}

func (w *World) keyed(in In) In {
	w.keys++
	return With(in, "idempotencyKey", fmt.Sprint(w.keys))
}

// Write sees an action through to the chain: as the user, who sends what was prepared, or through
// the signing wallet, where a retry must give the same hash.
func (w *World) Write(name string, in In) *wallet.Outcome {
	w.t.Helper()
	in = w.keyed(in)
	out := Run[*wallet.Outcome](w, name, in)
	if w.App.Wallet.Signs() {
		if again := Run[*wallet.Outcome](w, name, in); out.Status != prepare.Mined || again.Hash != out.Hash {
			w.t.Fatalf("%s: %s, and on a retry %s", name, Dump(out), Dump(again))
		}
		return out
	}
	if out.Handoff == nil || out.Hash != "" {
		w.t.Fatalf("%s has no link: %s", name, Dump(out))
	}
	for _, tx := range append(out.Before, out.UnsignedTx) {
		if w.Send(w.t, tx).Status != 1 {
			w.t.Fatalf("%s failed when mined", name)
		}
	}
	return out
}

// Refused checks that the hand-off wallet gives no link, for the reason in code.
func (w *World) Refused(code, name string, in In) {
	w.t.Helper()
	if out := Run[*wallet.Outcome](w, name, in); out.Handoff != nil || out.Refusal.Code != code {
		w.t.Errorf("%s: want %s, got %s", name, code, Dump(out))
	}
}

// Fails checks that an action fails with a code, and with part in its message or next step.
func (w *World) Fails(code fault.Code, part, name string, in In) {
	w.t.Helper()
	if a, _ := w.App.Kit.Find(name); a.Effect == action.Signs {
		in = w.keyed(in)
	}
	if out, err := w.App.Kit.Run[any](w.t.Context(), name, in); !fault.Is(err, code) || !strings.Contains(err.Error(), part) {
		w.t.Errorf("%s %v: want %s with %q, got %v %s", name, in, code, part, err, Dump(out))
	}
}

// With returns in with one field changed.
func With(in In, field string, value any) In {
	in = maps.Clone(in)
	in[field] = value
	return in
}

// Dump returns v as JSON.
func Dump(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}
