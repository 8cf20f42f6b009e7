package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/wallet/cdp/cdptest"
)

const operatorKey = "0123456789abcdef0123456789abcdef"

// signer is a user who runs chaintool with alice's key under a policy.
func (s setting) signer(t *testing.T, policy string) user {
	path := filepath.Join(t.TempDir(), "policy.toml")
	if err := os.WriteFile(path, []byte(s.expand(policy)), 0o600); err != nil {
		t.Fatal(err)
	}
	u := s.user(t, "--wallet", "key", "--policy", path)
	u.env = append(u.env, "PRIVATE_KEY="+testchain.Keys[slices.Index(testchain.Accounts[:], s.Accounts["alice"])], "CHAINTOOL_API_KEYS="+operatorKey)
	return u
}

func postWithKey(t *testing.T, server string, c call) []byte {
	_, _, body := request(t, "POST", server+"/v1/"+c.Name, string(c.Input), "Content-Type", "application/json", "Authorization", "Bearer "+operatorKey)
	return body
}

// The policy lists no asset, so each action must be refused, and in the same words on every face.
func TestEveryWriteMeetsTheGateOnEveryFace(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	u := s.signer(t, "[[allow]]\nchain = 31337\ncontract = \"$WETH\"\nfunctions = [\"deposit()\"]")
	var calls []call
	var codes []string
	add := func(code, name, fields string) {
		calls, codes = append(calls, s.call(name, `{`+fields+`}`)), append(codes, code)
	}
	const key = `,"idempotencyKey":"k"`
	for name, fields := range map[string]string{
		"send_tx":                `"address":"USD6","fn":"transfer","args":["$bob","1 USD6"]`,
		"wallet_native_transfer": `"to":"$bob","value":"1 wei"`,
		"wallet_sign_message":    `"message":"hello"`,
		"wallet_sign_typed_data": `"typedData":{"domain":{"chainId":31337},"types":{"Order":[{"name":"id","type":"uint8"}]},"primaryType":"Order","message":{"id":1}}`,
		"erc20_transfer":         `"tokenAddress":"USD6","destinationAddress":"$bob","amount":"1 USD6"`,
		"erc20_approve":          `"tokenAddress":"USD6","spenderAddress":"$bob","amount":"1 USD6"`,
		"weth_wrap_eth":          `"amountToWrap":"1 wei","wethAddress":"$WETH"`,
	} {
		add("POLICY_DENIED", name, fields+key)
	}
	add("INVALID_INPUT", "send_tx", `"address":"$bob","value":"1"`)
	add("INVALID_INPUT", "send_tx", `"address":"$bob","value":"1","idempotencyKey":""`)
	add("INVALID_INPUT", "send_tx", `"address":"$bob","value":"1 USD6"`+key)
	add("INVALID_INPUT", "send_tx", `"address":"$bob","value":"1","from":"$bob"`+key)
	add("UNKNOWN_CHAIN", "send_tx", `"chain":"bsae","address":"$bob","value":"1"`+key)

	server := u.serve()
	everything := u
	everything.flags = append(slices.Clone(u.flags), "--providers", "all")
	overMCP := everything.mcp("", calls...).Results
	for i, c := range calls {
		body := postWithKey(t, server, c)
		printed, failed := u.run(c.Name, string(c.Input))
		refusal := decode[payment](t, body).Error
		if !failed || !overMCP[i].Failed || refusal.Code != codes[i] || (refusal.Handoff.URL != "") != (codes[i] == "POLICY_DENIED") {
			t.Errorf("%s %s gave %s", c.Name, c.Input, body)
		}
		if want := canonical(t, body); canonical(t, printed) != want || canonical(t, []byte(overMCP[i].Text)) != want {
			t.Errorf("%s: REST gave %s\nthe CLI gave %s\nMCP gave %s", c.Name, body, printed, overMCP[i].Text)
		}
	}
	for _, a := range chaintool.Catalogue().Actions() {
		if status, _, _ := request(t, "POST", server+"/v1/"+a.Name, "{}"); a.Effect == action.Signs && status != http.StatusUnauthorized {
			t.Errorf("with no API key, %s gave %d", a.Name, status)
		}
	}
}

func TestARefusedMessageHasALinkThatOpens(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	u := s.signer(t, "")
	review := func(server, link string) (int, []byte) {
		status, _, body := request(t, "POST", server+"/v1/review_signature", fmt.Sprintf(`{"handoff":%q}`, link), "Content-Type", "application/json")
		return status, body
	}
	server, message := u.serve(), call{"wallet_sign_message", []byte(`{"message":"pay\u202e me","idempotencyKey":"k"}`)}
	link := decode[payment](t, postWithKey(t, server, message)).Error.Handoff.URL
	if status, body := review(server, link); status != http.StatusOK || !bytes.Contains(body, []byte(`pay\\u{202e} me`)) {
		t.Errorf("%d %s", status, body)
	}
	output, _ := s.signer(t, "").run(message.Name, `{"message":"forged","idempotencyKey":"k"}`)
	link = decode[payment](t, output).Error.Handoff.URL
	if status, body := review(server, link); status != http.StatusUnauthorized {
		t.Errorf("another deployment's link gave %d %s", status, body)
	}

	_, token, _ := strings.Cut(link, "#")
	open := u.command("open", token, "--no-browser")
	stderr, _ := open.StderrPipe()
	if err := open.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = open.Wait() })
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	page, _, _ := strings.Cut(strings.TrimPrefix(line, "Review and sign at "), "/sign#")
	if status, body := review(page, token); status != http.StatusOK || !bytes.Contains(body, []byte("forged")) {
		t.Errorf("%s gave %d %s", line, status, body)
	}
}

func TestDoctorChecksEveryLimit(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	for unit, works := range map[string]bool{"DAI": true, "DIA": false} {
		output, err := s.signer(t, "[[limit]]\nchain = 31337\nasset = \"$DAI\"\nper_day = \"5 "+unit+"\"").command("doctor").CombinedOutput()
		if (err == nil) != works || !bytes.Contains(output, []byte("policy 31337")) {
			t.Errorf("%v with %s: %s", err, unit, output)
		}
	}
}

func TestACDPWalletSendsAndKeepsItsSecretsOutOfTheLog(t *testing.T) {
	t.Parallel()
	p, fake := newPayer(t), cdptest.New(t).Options
	p.flags[1] = "cdp"
	p.env = append(p.env, "CHAINTOOL_API_KEYS="+operatorKey, "CHAINTOOL_CDP_URL="+fake.URL,
		"CDP_API_KEY_ID="+fake.KeyID, "CDP_API_KEY_SECRET="+fake.KeySecret, "CDP_WALLET_SECRET="+fake.WalletSecret)
	details, _ := p.run("wallet_get_wallet_details", "{}")
	p.node.Call(t, nil, "anvil_setBalance", decode[struct{ Address string }](t, details).Address, "0xffffffffffffffff")

	serve := p.command("serve", "--listen", "127.0.0.1:0", "--verbose")
	var log bytes.Buffer
	serve.Stderr = &log
	stdout, _ := serve.StdoutPipe()
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	server := strings.TrimPrefix(strings.TrimSpace(line), "chaintool is serving at ")
	paid := postWithKey(t, server, call{"send_tx", []byte(paymentOf("1 ETH", "rent"))})
	refused := postWithKey(t, server, call{"send_tx", []byte(paymentOf("2 ETH", "more"))})
	_, _ = serve.Process.Kill(), serve.Wait()
	again, _ := p.run("send_tx", paymentOf("1 ETH", "rent"))
	if first := decode[payment](t, paid); first.Status != "mined" || decode[payment](t, again).Hash != first.Hash || !bytes.Contains(refused, []byte("POLICY_DENIED")) {
		t.Fatalf("%s\n%s\n%s", paid, again, refused)
	}
	if !strings.Contains(log.String(), "send_tx") {
		t.Fatalf("nothing was logged: %s", &log)
	}
	for _, secret := range []string{fake.KeySecret, fake.WalletSecret, operatorKey, testchain.Keys[0][2:]} {
		if bytes.Contains(slices.Concat(log.Bytes(), details, paid, refused), []byte(secret)) {
			t.Errorf("a secret is in a reply or the log: %s", &log)
		}
	}
}
