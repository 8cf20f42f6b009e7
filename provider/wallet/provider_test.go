package wallet_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
	actions "github.com/chaintool-go/chaintool/provider/wallet"
	"github.com/chaintool-go/chaintool/wallet"
)

type input = map[string]any

func open(t *testing.T, cfg chaintool.Config) *action.Kit {
	t.Helper()
	cfg.RPC, cfg.Offline, cfg.Home = []string{testchain.Anvil(t).URL}, true, t.TempDir()
	app, err := chaintool.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = app.Close() })
	return app.Kit
}

func run[Out any](t *testing.T, kit *action.Kit, name string, in input) Out {
	t.Helper()
	out, err := kit.Run[Out](t.Context(), name, in)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return out
}

func refuses(t *testing.T, kit *action.Kit, name string, in input, code fault.Code) {
	t.Helper()
	if _, err := kit.Run[any](t.Context(), name, in); !fault.Is(err, code) {
		t.Errorf("%s gave %v, want %s", name, err, code)
	}
}

func TestTheDefaultWalletHandsOff(t *testing.T) {
	kit, bob := open(t, chaintool.Config{Account: testchain.Accounts[0].Hex()}), testchain.Accounts[1]
	details := run[*wallet.Details](t, kit, "wallet_get_wallet_details", input{})
	if details.Signs || details.Provider != "handoff" || details.Network != (action.Network{Family: "evm", ID: "local", ChainID: "31337"}) {
		t.Errorf("%+v", details)
	}
	if out := run[*wallet.Transferred](t, kit, "wallet_native_transfer", input{"to": bob, "value": "1 ETH"}); out.Hash != "" || out.Handoff == nil {
		t.Errorf("%+v", out)
	}
	if balance := run[*actions.CoinBalance](t, kit, "wallet_get_balance", input{}); balance.Formatted != "10000 ETH" {
		t.Errorf("%+v", balance)
	}
	refuses(t, kit, "wallet_native_transfer", input{"to": bob, "value": "1"}, fault.InvalidInput)
	refuses(t, kit, "send_tx", input{"address": bob, "value": "1", "idempotencyKey": "a"}, fault.UnknownAction)
}

func TestEverySigningActionDemandsAKey(t *testing.T) {
	policy := filepath.Join(t.TempDir(), "policy.toml")
	if err := os.WriteFile(policy, []byte("[[limit]]\nchain = 31337\nasset = \"native\"\nper_day = \"1 ETH\""), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PRIVATE_KEY", testchain.Keys[0])
	kit, bob := open(t, chaintool.Config{Wallet: "key", Policy: policy}), testchain.Accounts[1]
	for name, in := range map[string]input{
		"send_tx": {"address": bob, "value": "1"}, "wallet_native_transfer": {"to": bob, "value": "1 wei"},
		"wallet_sign_message": {"message": "hello"}, "wallet_sign_typed_data": {"typedData": "{}"},
	} {
		if !slices.ContainsFunc(kit.Actions(), func(a *action.Action) bool { return a.Name == name && a.Effect == action.Signs }) {
			t.Errorf("%s is not listed as signing", name)
		}
		refuses(t, kit, name, in, fault.InvalidInput)
	}
	paid := run[*wallet.Transferred](t, kit, "wallet_native_transfer", input{"to": bob, "value": "0.25 ETH", "idempotencyKey": "a"})
	limits := run[*wallet.Details](t, kit, "wallet_get_wallet_details", input{}).Limits
	if paid.Status != "mined" || paid.Handoff != nil || limits[0].Left != "0.75 ETH" || limits[1].Asset != "fees" || limits[1].Used == "0 ETH" {
		t.Errorf("%+v, %+v", paid, limits)
	}
}
