package cdp_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/signer/core/apitypes"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/onchaintest"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/wallet"
	"github.com/chaintool-go/chaintool/wallet/cdp"
	"github.com/chaintool-go/chaintool/wallet/cdp/cdptest"
)

func open(t *testing.T, opts cdp.Options) *cdp.Signer {
	t.Helper()
	signer, err := cdp.NewSigner(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return signer
}

func TestPaysUnderThePolicy(t *testing.T) {
	w, server := onchaintest.New(t), cdptest.New(t)
	account, token := open(t, server.Options).Address(), w.Create("Dollar")
	w.Call(t, nil, "anvil_setBalance", account, "0xde0b6b3a7640000")
	w.Do(w.Alice, token, "transfer(address,uint256)", account, 10000000)
	w.Open(chaintool.Config{Home: t.TempDir(), Wallet: "cdp", CDP: server.Options, Policy: w.File(onchaintest.Limit(token, "3 USD6"))})

	transfer := onchaintest.In{"tokenAddress": token, "destinationAddress": w.Bob, "amount": "2 USD6"}
	w.Write("erc20_transfer", transfer)
	w.Fails(fault.PolicyDenied, "per_day", "erc20_transfer", transfer)
	w.Holds(2000000, token, "balanceOf(address)", w.Bob)
	if len(server.Routes) != 1 || server.Routes[0] != "sign/transaction" {
		t.Errorf("CDP was asked for %v", server.Routes)
	}
}

func TestAnvilTakesEachKindOfTransaction(t *testing.T) {
	node, signer := testchain.Anvil(t), open(t, cdptest.New(t).Options)
	node.Call(t, nil, "anvil_setBalance", signer.Address(), "0xde0b6b3a7640000")
	chainID, price := big.NewInt(31337), big.NewInt(2e9)
	for _, tx := range []types.TxData{
		&types.LegacyTx{Nonce: 0, GasPrice: price, Gas: 21000, To: &testchain.Accounts[1], Value: price},
		&types.DynamicFeeTx{Nonce: 1, ChainID: chainID, GasFeeCap: price, Gas: 99000, Data: []byte{0}},
	} {
		signed, err := signer.SignTx(t.Context(), types.NewTx(tx), chainID)
		if err != nil {
			t.Fatal(err)
		}
		raw, _ := signed.MarshalBinary()
		node.Call(t, nil, "eth_sendRawTransaction", hexutil.Bytes(raw))
		if node.Wait(t, signed.Hash()).Status != 1 {
			t.Errorf("%T failed", tx)
		}
	}
}

func TestSignatures(t *testing.T) {
	server := cdptest.New(t)
	signer := open(t, server.Options)
	check := func(route string, hash, signature []byte, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		signature[64] -= 27
		key, err := crypto.SigToPub(hash, signature)
		if used := server.Routes[len(server.Routes)-1]; err != nil || crypto.PubkeyToAddress(*key) != signer.Address() || used != route {
			t.Errorf("a wrong signature by way of %s, want %s: %v", used, route, err)
		}
	}
	for message, route := range map[string]string{"h\"é\nllo": "sign/message", "a<b & é": "sign"} {
		signature, err := signer.SignMessage(t.Context(), message)
		check(route, accounts.TextHash([]byte(message)), signature, err)
	}
	for rest, route := range map[string]string{
		`"domain":{"chainId":1},"message":{"text":"hi","n":"9007199254740993"}`: "sign/typed-data",
		`"domain":{"chainId":1},"message":{"text":"a&b","n":1}`:                 "sign",
		`"domain":{"chainId":"0x1"},"message":{"text":"hi","n":1}`:              "sign",
	} {
		data := []byte(`{"primaryType":"Note","types":{"EIP712Domain":[{"name":"chainId","type":"uint256"}],
			"Note":[{"name":"text","type":"string"},{"name":"n","type":"uint256"}]},` + rest + "}")
		var typed apitypes.TypedData
		if err := json.Unmarshal(data, &typed); err != nil {
			t.Fatal(err)
		}
		hash, _, _ := apitypes.TypedDataAndHash(typed)
		signature, err := signer.SignTypedData(t.Context(), wallet.TypedData{JSON: data, Hash: common.Hash(hash)})
		check(route, hash, signature, err)
	}
}

func TestTheAccountOutlivesARestart(t *testing.T) {
	opts := cdptest.New(t).Options
	seen := map[common.Address]bool{}
	for _, choice := range [][2]string{{"", ""}, {"agent-2", ""}, {"", "some-key"}} {
		opts.Account, opts.IdempotencyKey = choice[0], choice[1]
		first, second := open(t, opts).Address(), open(t, opts).Address()
		opts.Account = strings.ToLower(first.Hex())
		if second != first || open(t, opts).Address() != first || seen[first] {
			t.Errorf("%v: %s, then %s", choice, first, second)
		}
		seen[first] = true
	}
}

func TestAgentKitsVariables(t *testing.T) {
	server := cdptest.New(t)
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	server.APIKey = &key.PublicKey
	sec1, _ := x509.MarshalECPrivateKey(key)
	pkcs8, _ := x509.MarshalPKCS8PrivateKey(key)
	for name, value := range map[string]string{
		"CDP_API_KEY_ID": "", "CDP_API_KEY_NAME": server.Options.KeyID, "CDP_WALLET_SECRET": server.Options.WalletSecret,
		"CHAINTOOL_CDP_URL": server.Options.URL, "CDP_ACCOUNT": "", "IDEMPOTENCY_KEY": "",
	} {
		t.Setenv(name, value)
	}
	for kind, der := range map[string][]byte{"EC PRIVATE KEY": sec1, "PRIVATE KEY": pkcs8} {
		for _, lineEnd := range []string{"\n", "\r\n", `\n`} {
			t.Setenv("CDP_API_KEY_SECRET", strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})), "\n", lineEnd))
			open(t, cdp.OptionsFromEnv())
		}
	}
	for id, want := range map[string]string{"": "base-sepolia", "base-mainnet": "base", "ethereum-sepolia": "sepolia"} {
		t.Setenv("NETWORK_ID", id)
		if got, _ := cdp.NetworkFromEnv(); got != want {
			t.Errorf("%q is %q", id, got)
		}
	}
}

func TestBadSettingsAreNamedAndSecretsAreNot(t *testing.T) {
	good, other := cdptest.New(t).Options, cdptest.New(t).Options
	for _, c := range []struct {
		want   string
		change func(*cdp.Options)
	}{
		{"CDP_API_KEY_ID", func(o *cdp.Options) { o.KeyID = "" }},
		{"CDP_API_KEY_SECRET", func(o *cdp.Options) { o.KeySecret = o.KeySecret[:50] }},
		{"CDP_WALLET_SECRET", func(o *cdp.Options) { o.WalletSecret = o.WalletSecret[:50] }},
		{"CDP refused the API key", func(o *cdp.Options) { o.KeySecret = other.KeySecret }},
		{"CDP refused the API key", func(o *cdp.Options) { o.WalletSecret = other.WalletSecret }},
		{"CDP_ACCOUNT", func(o *cdp.Options) { o.Account = "../faucet" }},
		{"NOT_FOUND", func(o *cdp.Options) { o.Account = testchain.Accounts[0].Hex() }},
	} {
		opts := good
		c.change(&opts)
		_, err := cdp.NewSigner(t.Context(), opts)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), opts.KeySecret[:40]) || strings.Contains(err.Error(), opts.WalletSecret[:40]) {
			t.Errorf("want %s, got %v", c.want, err)
		}
	}
}
