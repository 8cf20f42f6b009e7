package solana_test

import (
	"context"
	"crypto/ed25519"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	sol "github.com/gagliardetto/solana-go"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/wallet"
	"github.com/chaintool-go/chaintool/wallet/solana"
)

//go:embed testdata/node.mjs
var nodeScript string

const (
	devnetGenesis  = "EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG"
	mainnetGenesis = "5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d"
	limits         = "[[limit]]\nchain = 'solana-devnet'\nasset = 'native'\nper_tx = '1 SOL'\nper_day = '2 SOL'\n"
)

type scene = map[string]any

type world struct {
	*testchain.Node
	t    *testing.T
	opts solana.Options
	bob  string
}

func newWorld(t *testing.T, policy string) *world {
	t.Parallel()
	return newSerialWorld(t, policy)
}

func newSerialWorld(t *testing.T, policy string) *world {
	key := sol.NewWallet().PrivateKey
	w := &world{Node: testchain.Script(t, nodeScript), t: t, bob: sol.NewWallet().PublicKey().String()}
	w.opts = solana.Options{Key: key.String(), RPC: w.URL, Home: t.TempDir(), Policy: write(t, policy)}
	w.set(scene{"genesis": devnetGenesis})
	w.Call(t, nil, "test_airdrop", key.PublicKey(), 10e9)
	return w
}

func write(t *testing.T, policy string) string {
	path := filepath.Join(t.TempDir(), "policy.toml")
	if err := os.WriteFile(path, []byte(policy), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (w *world) set(change scene) { w.Call(w.t, nil, "test_set", change) }

// open stands for a new process each time.
func (w *world) open() *solana.Wallet {
	s, err := solana.New(w.opts)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = s.Close() })
	return s
}

func (w *world) pay(value, key string) (*wallet.Transferred, error) {
	return w.open().Transfer(w.t.Context(), wallet.Transfer{To: w.bob, Value: value, IdempotencyKey: key})
}

func (w *world) want(status, value, key string) *wallet.Transferred {
	w.t.Helper()
	out, err := w.pay(value, key)
	if err != nil || out.Status != status {
		w.t.Fatalf("want %s, got %+v, %v", status, out, err)
	}
	return out
}

// leavePending makes a payment whose outcome the wallet cannot learn in time.
func (w *world) leavePending(trouble, key string) *wallet.Transferred {
	w.set(scene{trouble: true})
	w.opts.Wait = 2 * time.Second
	out := w.want("pending", "1 SOL", key)
	w.opts.Wait = 0
	return out
}

func (w *world) check(received uint64, left string) {
	w.t.Helper()
	var balance struct{ Value uint64 }
	w.Call(w.t, &balance, "getBalance", w.bob)
	details, err := w.open().Details(w.t.Context(), "")
	if err != nil || balance.Value != received || details.Limits[0].Left != left {
		w.t.Fatalf("want %d lamports received and %s left, got %d and %+v, %v", received, left, balance.Value, details, err)
	}
}

func TestTransfersKeepToKeysAndLimits(t *testing.T) {
	w := newWorld(t, limits)
	first := w.want("mined", "0.75 SOL", "a")
	if again := w.want("mined", "750000000 lamports", "a"); again.Hash != first.Hash || first.Repeated || !again.Repeated || !strings.HasSuffix(first.Explorer, first.Hash+"?cluster=devnet") {
		t.Fatalf("%+v, then %+v", first, again)
	}
	if equal := w.want("mined", "0.75 SOL", "b"); equal.Hash == first.Hash {
		t.Fatal("two equal payments under one blockhash became one")
	}
	for _, c := range []struct {
		value, key string
		code       fault.Code
	}{
		{"0.1 SOL", "a", fault.Conflict}, {"1.1 SOL", "c", fault.PolicyDenied}, {"0.6 SOL", "c", fault.PolicyDenied},
		{"0.1 SOL", "", fault.InvalidInput}, {"1", "c", fault.InvalidInput}, {"0.1 ETH", "c", fault.InvalidInput},
		{"-1 SOL", "c", fault.InvalidInput}, {"18446744073709551617 lamports", "c", fault.InvalidInput},
	} {
		if _, err := w.pay(c.value, c.key); !fault.Is(err, c.code) {
			t.Errorf("%+v: %v", c, err)
		}
	}
	w.check(1.5e9, "0.5 SOL")
	details, _ := w.open().Details(t.Context(), "solana-devnet")
	if details.Formatted != "8.49999 SOL" || details.Network.Family != "svm" || details.Network.ChainID != devnetGenesis || details.Limits[1].Used != "0.00001 SOL" {
		t.Fatalf("%+v", details)
	}
}

func TestConcurrentTransfersShareTheLimit(t *testing.T) {
	w := newWorld(t, limits)
	var group sync.WaitGroup
	for i := range 12 {
		s := w.open()
		group.Go(func() {
			_, err := s.Transfer(context.Background(), wallet.Transfer{To: w.bob, Value: "0.5 SOL", IdempotencyKey: fmt.Sprint(i / 2)})
			if err != nil && !fault.Is(err, fault.PolicyDenied) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	w.check(2e9, "0 SOL")
}

func TestALostReplyPaysOnce(t *testing.T) {
	w := newWorld(t, limits)
	first := w.leavePending("loseReply", "a")
	w.set(scene{"loseReply": false})
	if again := w.want("mined", "1 SOL", "a"); again.Hash != first.Hash || !first.OK {
		t.Fatalf("%+v, then %+v", first, again)
	}
	w.check(1e9, "1 SOL")
}

func TestOnlyAProvenExpiryFreesTheLimit(t *testing.T) {
	w := newWorld(t, limits)
	w.leavePending("drop", "a")
	w.check(0, "1 SOL")
	w.set(scene{"height": 300})
	w.check(0, "2 SOL")
	w.want("failed", "1 SOL", "a")

	w.leavePending("drop", "b")
	w.set(scene{"height": 9000, "firstBlock": 8000})
	if out := w.want("pending", "1 SOL", "b"); !strings.Contains(out.HumanSummary, "may have been sent") {
		t.Fatalf("%+v", out)
	}
	w.check(0, "1 SOL")
}

func TestRefusals(t *testing.T) {
	w := newWorld(t, limits)
	if out, err := w.pay("1 lamport", "rent"); err != nil || out.OK || out.Hash != "" || !strings.Contains(out.Refusal.Reason, "Rent") {
		t.Errorf("too little for rent: %+v, %v", out, err)
	}
	for _, to := range []string{sol.TokenProgramID.String(), "0x70997970C51812dc3A010C7d01b50e0d17dc79C8", w.opts.Key} {
		_, err := w.open().Transfer(t.Context(), wallet.Transfer{To: to, Value: "1 SOL", IdempotencyKey: "a"})
		if !fault.Is(err, fault.InvalidInput) || strings.Contains(err.Error(), w.opts.Key[:20]) {
			t.Errorf("to %s: %v", to, err)
		}
	}
	for _, policy := range []string{"", "recipients = []\n" + limits, limits + "[[fees]]\nchain = 'solana-devnet'\nper_tx = '1 lamport'\n"} {
		w.opts.Policy = write(t, policy)
		if _, err := w.pay("1 SOL", "a"); !fault.Is(err, fault.PolicyDenied) || fault.From(err).Handoff != nil {
			t.Errorf("under %q: %v", policy, err)
		}
	}

	w.opts.Policy = write(t, limits)
	w.set(scene{"genesis": mainnetGenesis})
	if _, err := w.pay("1 SOL", "a"); !fault.Is(err, fault.InvalidConfig) {
		t.Errorf("a mainnet node under devnet's limits: %v", err)
	}
	w.opts.Network = "solana-mainnet"
	if _, err := w.pay("1.5 SOL", "a"); !fault.Is(err, fault.PolicyDenied) || !strings.Contains(fmt.Sprint(fault.From(err).Handoff), "solana:"+w.bob+"?amount=1.5") {
		t.Errorf("a network that the policy does not list: %v", err)
	}
}

func TestKeys(t *testing.T) {
	key := sol.PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	var numbers []int
	for _, b := range key {
		numbers = append(numbers, int(b))
	}
	keygenFile, _ := json.Marshal(numbers)
	opts := solana.Options{Home: t.TempDir(), Policy: write(t, limits)}
	for _, opts.Key = range []string{key.String(), string(keygenFile) + "\r\n"} {
		if s, err := solana.New(opts); err != nil || s.Address() != key.PublicKey().String() {
			t.Errorf("%s: %v", opts.Key, err)
		}
	}
	for _, opts.Key = range []string{"", key.String()[1:], key.String() + "0", "[1,2]"} {
		if _, err := solana.New(opts); !fault.Is(err, fault.InvalidConfig) || strings.Contains(err.Error(), key.String()[5:20]) {
			t.Errorf("%s: %v", opts.Key, err)
		}
	}
}

func TestTheBinaryLinksNoOptionalSDK(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "github.com/chaintool-go/chaintool", "github.com/chaintool-go/chaintool/cmd/chaintool").Output()
	if err != nil || !strings.Contains(string(out), "chaintool/wallet\n") {
		t.Fatal(err)
	}
	for _, unwanted := range []string{"solana", "cloudwego", "openai", "anthropic", "cdp-sdk/go/openapi"} {
		if strings.Contains(string(out), unwanted) {
			t.Errorf("it links %s", unwanted)
		}
	}
}
