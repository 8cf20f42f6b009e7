package solana_test

import (
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/provider/erc20"
	"github.com/chaintool-go/chaintool/provider/onchain"
	"github.com/chaintool-go/chaintool/provider/pyth"
	walletactions "github.com/chaintool-go/chaintool/provider/wallet"
	"github.com/chaintool-go/chaintool/wallet"
	"github.com/chaintool-go/chaintool/wallet/solana"
)

func solanaKit(policy, home string) (*action.Kit, *solana.Wallet, error) {
	opts := solana.OptionsFromEnv()
	opts.Policy, opts.Home = policy, home
	account, err := solana.New(opts)
	if err != nil {
		return nil, nil, err
	}
	kit, err := action.NewKit(action.Options{Network: account.Network(), Offer: []string{"all"}},
		walletactions.New(account),
		pyth.New(pyth.Options{}),
		erc20.New(onchain.Engine{}), // left out, since it does not support the network
	)
	return kit, account, err
}

func TestAKitOverTheWallet(t *testing.T) {
	w := newSerialWorld(t, limits)
	t.Setenv("SOLANA_PRIVATE_KEY", w.opts.Key)
	t.Setenv("SOLANA_RPC_URL", w.URL)
	t.Setenv("NETWORK_ID", "solana-devnet")
	kit, account, err := solanaKit(w.opts.Policy, w.opts.Home)
	if err != nil {
		t.Fatal(err)
	}
	defer account.Close()
	for _, tool := range kit.Tools() {
		if strings.HasPrefix(tool.Name, "erc20") {
			t.Errorf("%s is offered", tool.Name)
		}
	}
	out, err := kit.Run[wallet.Transferred](t.Context(), "wallet_native_transfer", map[string]string{"to": w.bob, "value": "0.5 SOL", "idempotencyKey": "a"})
	if err != nil || out.Status != "mined" {
		t.Fatalf("%+v, %v", out, err)
	}
	w.check(0.5e9, "1.5 SOL")
}
