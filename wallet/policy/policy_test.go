package policy_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

const (
	usdc    = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"
	weth    = "0x4200000000000000000000000000000000000006"
	limit   = "[[limit]]\nchain = 8453\nasset = \"" + usdc + "\"   # or \"native\"\nper_tx = \"100 USDC\"\nper_day = \"500 USDC\"\n\n"
	allow   = "[[allow]]\nchain = 8453\ncontract = \"" + weth + "\"\nfunctions = [\"deposit()\"]\n"
	example = limit + allow
)

func load(t *testing.T, content string) (*policy.Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	pool, err := chain.NewPool(chain.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	tokens, err := names.New(names.Options{Pool: pool, Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	return policy.Load(path, wallet.Family(pool, call.New(nil, tokens)))
}

func TestLoad(t *testing.T) {
	for _, content := range []string{
		example,
		"\ufeff" + strings.ReplaceAll(example, "\n", "\r\n"),
		strings.NewReplacer("8453", `"Base"`, usdc, strings.ToLower(usdc), "deposit()", "function deposit() payable").Replace(example),
	} {
		p, err := load(t, content)
		if err != nil {
			t.Fatal(err)
		}
		rules := p.On("8453")
		if l, _ := rules.Limit(usdc); l.PerTx != "100 USDC" || l.PerDay != "500 USDC" || !slices.Equal(rules.Allow[weth], []string{"deposit()"}) {
			t.Errorf("%+v", rules)
		}
		if _, listed := rules.Limit(policy.Native); listed || p.On("1") != nil || !p.Pays(weth) {
			t.Errorf("%+v", p)
		}
	}
}

func TestPerTxDefaultsToPerDay(t *testing.T) {
	p, err := load(t, strings.Replace(limit, "per_tx", "# per_tx", 1))
	if err != nil || p.On("8453").Limits[0].PerTx != "500 USDC" {
		t.Fatal(p, err)
	}
}

func TestWhatIsUnclearIsAnError(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(example, from, to, 1) }
	const fees = "[[fees]]\nchain = 8453\nper_tx = \"1 gwei\"\n"
	for content, because := range map[string]string{
		edit("per_day", "per_dya"):                         "line 5: unknown key",
		edit("[[limit]]", "[[limits]]"):                    "unknown key",
		edit("per_day", "# per_day"):                       "per_day is missing",
		edit("per_day", "per_tx"):                          "per_tx",
		edit("per_day", "PER_TX = \"900 USDC\"\nper_day"):  "twice",
		edit(`"100 USDC"`, "100"):                          "with a unit",
		edit(`"100 USDC"`, `"100"`):                        "with a unit",
		edit(`"100 USDC"`, `""`):                           "with a unit",
		edit("100 USDC", "-1 USDC"):                        "with a unit",
		edit("500 USDC", "1,000 USDC"):                     "with a unit",
		edit("100 USDC", "100 DAI"):                        "whose unit is",
		edit("100 USDC", "0.0000001 USDC"):                 "number 1",
		edit(usdc, "native"):                               "not a unit of ETH",
		example + strings.Replace(fees, "gwei", "USDC", 1): "not a unit of ETH",
		strings.NewReplacer("8453", "31337", "500 USDC", "5 ether").Replace(limit): "not of a token",
		strings.NewReplacer("8453", "31337", "500 USDC", "5 DAI").Replace(limit):   "per_day in",
		edit("chain = 8453", ""):                            "chain is missing",
		edit("8453", `"bsae"`):                              "unknown chain",
		edit("8453", "-1"):                                  "unknown chain",
		edit(usdc, "USDC"):                                  "token's address",
		edit(usdc, strings.Replace(usdc, "fCD", "fcD", 1)):  "checksum",
		edit("deposit()", "deposit"):                        "whole signature",
		edit("deposit()", "0xd0e30db0"):                     "whole signature",
		edit(`"deposit()"`, ""):                             "names no function",
		limit + strings.Replace(limit, "8453", `"base"`, 1): "already has a limit",
		example + `recipients = ["` + weth + `"]`:           "above the first [[table]]",
		`recipients = ["bob.eth"]`:                          "recipients number 1",
		`sign_in = ["https://app.example.org"]`:             "not a domain",
		example + fees + fees:                               "already has fee caps",
		example + strings.Replace(fees, "8453", "84532", 1): "has no [[limit]]",
	} {
		if _, err := load(t, content); !fault.Is(err, fault.InvalidConfig) || !strings.Contains(err.Error(), because) {
			t.Errorf("got %v, want %q, for\n%s", err, because, content)
		}
	}
}
