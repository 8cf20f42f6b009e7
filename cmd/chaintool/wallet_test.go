package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// payer is an operator who runs chaintool with a key, and may pay 1 ETH at a time and 3 a day.
type payer struct {
	user
	node *testchain.Node
	home string
}

type payment struct {
	Hash, Status string
	Error        struct {
		Code    string
		Handoff struct{ URL string }
	}
}

func newPayer(t *testing.T) payer {
	node, home := testchain.Anvil(t), t.TempDir()
	policy := filepath.Join(home, "policy.toml")
	if err := os.WriteFile(policy, []byte("[[limit]]\nchain = 31337\nasset = \"native\"\nper_tx = \"1 ETH\"\nper_day = \"3 ETH\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return payer{user{t,
		[]string{"--wallet", "key", "--policy", policy, "--offline", "--rpc", node.URL},
		[]string{"PATH=" + os.Getenv("PATH"), "CHAINTOOL_HOME=" + home, "PRIVATE_KEY=" + testchain.Keys[0]},
	}, node, home}
}

func paymentOf(value, key string) string {
	return fmt.Sprintf(`{"address":%q,"value":%q,"idempotencyKey":%q}`, testchain.Accounts[1].Hex(), value, key)
}

func (p payer) sent(want uint64) {
	p.t.Helper()
	var got hexutil.Uint64
	if p.node.Call(p.t, &got, "eth_getTransactionCount", testchain.Accounts[0], "pending"); uint64(got) != want {
		p.t.Fatalf("%d transactions were sent, want %d", got, want)
	}
}

func TestAWalletOnEveryFace(t *testing.T) {
	t.Parallel()
	const apiKey = "0123456789abcdef0123456789abcdef"
	p := newPayer(t)
	refusal, err := p.command("serve", "--listen", "127.0.0.1:0").CombinedOutput()
	if err == nil || !bytes.Contains(refusal, []byte("needs an API key")) {
		t.Fatalf("a server with a wallet and no API key: %v, %s", err, refusal)
	}
	p.env = append(p.env, "CHAINTOOL_API_KEYS="+apiKey)
	server := p.serve()
	seen := refusal
	faces := []func(input string) []byte{
		func(input string) []byte {
			output, _ := p.run("send_tx", input)
			return output
		},
		func(input string) []byte {
			_, _, body := request(t, "POST", server+"/v1/send_tx", input, "Content-Type", "application/json", "Authorization", "Bearer "+apiKey)
			return body
		},
		func(input string) []byte { return []byte(p.mcp("", call{"send_tx", []byte(input)}).Results[0].Text) },
	}
	var first string
	for _, face := range faces {
		paid, refused := face(paymentOf("1 ETH", "rent")), face(paymentOf("1.1 ETH", "more"))
		seen = slices.Concat(seen, paid, refused)
		got := decode[payment](t, paid)
		if first == "" {
			first = got.Hash
		}
		if got.Status != "mined" || got.Hash != first {
			t.Errorf("want hash %s in %s", first, paid)
		}
		if denial := decode[payment](t, refused).Error; denial.Code != "POLICY_DENIED" || denial.Handoff.URL == "" {
			t.Errorf("want a denial with a link in %s", refused)
		}
	}
	if status, _, _ := request(t, "POST", server+"/v1/send_tx", paymentOf("1 ETH", "theft"), "Content-Type", "application/json"); status != http.StatusUnauthorized {
		t.Errorf("with no API key, the status is %d", status)
	}
	p.sent(1)

	details, _ := p.command("run", "wallet_get_wallet_details", "{}", "--verbose").CombinedOutput()
	if !bytes.Contains(details, []byte(`"2 ETH"`)) {
		t.Errorf("want 2 ETH left in %s", details)
	}
	seen = append(seen, details...)
	if err := filepath.WalkDir(p.home, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // folders have none
		seen = append(seen, content...)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	if key := testchain.Keys[0]; bytes.Contains(bytes.ToLower(seen), []byte(key[2:])) || bytes.Contains(seen, common.FromHex(key)) {
		t.Error("the key is in a reply, a log or a file")
	}
}

func TestProcessesShareLimitsAndKeys(t *testing.T) {
	t.Parallel()
	p := newPayer(t)
	outputs := make([][]byte, 10)
	var group sync.WaitGroup
	for i := range outputs {
		group.Go(func() { outputs[i], _ = p.run("send_tx", paymentOf("1 ETH", fmt.Sprint("bill ", i/2))) })
	}
	group.Wait()
	denied := 0
	for i := 0; i < len(outputs); i += 2 {
		one, other := decode[payment](t, outputs[i]), decode[payment](t, outputs[i+1])
		if one.Hash != other.Hash || one.Error.Code != other.Error.Code {
			t.Errorf("one key gave\n%s\nand\n%s", outputs[i], outputs[i+1])
		}
		if one.Error.Code == "POLICY_DENIED" {
			denied++
		}
	}
	if p.sent(3); denied != 2 {
		t.Errorf("%d keys were denied, want 2", denied)
	}
}

func TestAKeyPaysOnceThoughTheProcessIsKilled(t *testing.T) {
	t.Parallel()
	p := newPayer(t)
	upstream, _ := url.Parse(p.node.URL)
	forward := httputil.NewSingleHostReverseProxy(upstream)
	for i, delivered := range []bool{false, true} {
		victim := make(chan *os.Process, 1)
		trap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			if !strings.Contains(string(body), "eth_sendRawTransaction") {
				forward.ServeHTTP(w, r)
				return
			}
			if delivered {
				forward.ServeHTTP(httptest.NewRecorder(), r)
			}
			_ = (<-victim).Kill()
		}))
		input := paymentOf("1 ETH", fmt.Sprint("bill ", i))
		doomed := p.command("run", "send_tx", input)
		doomed.Args[len(doomed.Args)-1] = trap.URL
		if err := doomed.Start(); err != nil {
			t.Fatal(err)
		}
		victim <- doomed.Process
		if err := doomed.Wait(); err == nil || doomed.ProcessState.Exited() {
			t.Fatalf("the process was not killed: %v", err)
		}
		trap.Close()
		p.sent(uint64(2 * i))
		if output, _ := p.run("send_tx", input); decode[payment](t, output).Status != "mined" || !bytes.Contains(output, []byte(`"repeated"`)) {
			t.Fatalf("the retry gave %s", output)
		}
		p.sent(uint64(i + 1))
	}
}
