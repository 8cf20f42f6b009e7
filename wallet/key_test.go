package wallet_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/wallet"
)

var secret = testchain.Keys[0][2:]

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestKeysAsPeopleSetThem(t *testing.T) {
	for _, written := range []string{secret, "0x" + secret + "\r\n", `"0X` + strings.ToUpper(secret) + `"`} {
		signer := must.Get(wallet.ParseKey(written))
		shown := fmt.Sprintf("%v %+v %#v %s", signer, signer, signer, must.Get(json.Marshal(signer)))
		if signer.Address() != me || strings.Contains(shown, secret[:8]) || strings.Contains(shown, "D:") {
			t.Fatal(shown)
		}
	}
}

func TestKeystoresOfGethAndFoundry(t *testing.T) {
	const password = "correct horse"
	dir := t.TempDir()
	cast := exec.Command(testchain.Tool(t, "cast"), "wallet", "import", "agent", "--keystore-dir", dir, "--private-key", secret, "--unsafe-password", password)
	if out, err := cast.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	byGeth := must.Get(keystore.EncryptKey(&keystore.Key{Address: me, PrivateKey: must.Get(crypto.HexToECDSA(secret))}, password, keystore.LightScryptN, keystore.LightScryptP))
	t.Setenv("ETH_PASSWORD", file(t, password+"\r\n"))
	for _, path := range []string{filepath.Join(dir, "agent"), file(t, "\ufeff"+string(byGeth))} {
		app := must.Get(chaintool.New(chaintool.Config{Home: t.TempDir(), Wallet: "keystore:" + path, Policy: file(t, "")}))
		if app.Wallet.Address() != me.Hex() || app.Close() != nil {
			t.Fatal(app.Wallet.Address())
		}
		_, err := wallet.OpenKeystore(path, "wrong")
		wantError(t, err, fault.InvalidConfig, "password does not open")
	}
	for _, content := range []string{
		secret, "{}", strings.Replace(string(byGeth), `"salt"`, `"pepper"`, 1), strings.Replace(string(byGeth), `"n":4096`, `"n":1073741824`, 1),
	} {
		_, err := wallet.OpenKeystore(file(t, content), password)
		wantError(t, err, fault.InvalidConfig, "not a keystore")
	}
}

func TestAWalletThatIsSetUpWronglyDoesNotStart(t *testing.T) {
	home, rules := t.TempDir(), file(t, "")
	t.Setenv("ETH_PASSWORD", secret)
	for _, c := range []struct {
		cfg          chaintool.Config
		key, because string
	}{
		{chaintool.Config{Home: home, Wallet: "key"}, secret, "needs a spending policy"},
		{chaintool.Config{Home: home, Policy: rules}, secret, "only to a signing wallet"},
		{chaintool.Config{Wallet: "key", Policy: rules}, secret, "needs a home"},
		{chaintool.Config{Home: home, Wallet: "key", Policy: rules, StoreURL: "redis://127.0.0.1:1"}, secret, "replicas"},
		{chaintool.Config{Home: home, Wallet: "key", Policy: rules}, "", "not set"},
		{chaintool.Config{Home: home, Wallet: "key", Policy: rules}, secret + "z", "not a secp256k1 key"},
		{chaintool.Config{Home: home, Wallet: secret, Policy: rules}, "", "no kind of wallet"},
		{chaintool.Config{Home: home, Wallet: "key:" + secret, Policy: rules}, "", "no kind of wallet"},
		{chaintool.Config{Home: home, Wallet: "keystore:0x" + secret, Policy: rules}, "", "no kind of wallet"},
		{chaintool.Config{Home: home, Wallet: "keystore:a", Policy: rules}, "", "password is not given"},
		{chaintool.Config{Home: home, Wallet: "key", Policy: secret}, secret, "not a path"},
		{chaintool.Config{Home: home, Wallet: "key", Policy: file(t, "PRIVATE_KEY=0x"+secret)}, secret, "line 1"},
		{chaintool.Config{Home: home, Wallet: "key", Policy: file(t, `recipients = ["0x`+secret+`"]`)}, secret, "recipients number 1"},
	} {
		t.Setenv("PRIVATE_KEY", c.key)
		_, err := chaintool.New(c.cfg)
		if wantError(t, err, fault.InvalidConfig, c.because); strings.Contains(err.Error(), secret[8:24]) {
			t.Errorf("the key is in %v", err)
		}
	}
}
