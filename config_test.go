package chaintool_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/fault"
)

func loadConfig(t *testing.T, content string) (chaintool.Config, error) {
	t.Helper()
	t.Setenv("CHAINTOOL_HOME", t.TempDir())
	if err := os.WriteFile(filepath.Join(os.Getenv("CHAINTOOL_HOME"), "config.toml"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return chaintool.LoadConfig("")
}

func TestTheManualsConfigLoads(t *testing.T) {
	manual, err := os.ReadFile("docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(manual), "```toml\n")
	example, _, _ = strings.Cut(example, "```")
	t.Setenv("ETH_RPC_URL", "http://127.0.0.1:1")
	t.Setenv("CHAINTOOL_ACCOUNT", "bob.eth")

	// As Notepad saves it.
	cfg, err := loadConfig(t, "\ufeff"+strings.ReplaceAll(example, "\n", "\r\n"))
	if err != nil || cfg.Account != "bob.eth" || !slices.Equal(cfg.RPC, []string{"http://127.0.0.1:1"}) ||
		cfg.ABIs[0].Path != filepath.Join(cfg.Home, "contracts", "out") {
		t.Fatalf("got %+v, %v", cfg, err)
	}
	cfg.ABIs, cfg.TokenLists = nil, nil
	app, err := chaintool.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	defer app.Close()
	if _, err := app.Pool.Client(t.Context(), "zora"); err != nil {
		t.Errorf("the added chain: %v", err)
	}
}

func TestBadConfigNamesTheLineAndNoSecret(t *testing.T) {
	for content, want := range map[string]string{
		"offline = true\nacount = \"SECRET\"":      `line 2: unknown key "acount"`,
		"[[chain]]\nid = 1\nrcp = [\"SECRET\"]":    `line 3: unknown key "chain.rcp"`,
		"\n\netherscan_api_key = “SECRET”":         "line 3",
		"wallet = \"key\"":                         `unknown key "wallet"`,
		"[[chain]]\nid = 1\ndecimals = \"SECRET\"": "line 3",
	} {
		if _, err := loadConfig(t, content); !fault.Is(err, fault.InvalidConfig) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
