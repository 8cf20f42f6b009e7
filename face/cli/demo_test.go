package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/face/cli"
	"github.com/chaintool-go/chaintool/internal/demo"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// succeeds runs a command line that must exit with 0 and print each of wanted.
func succeeds(t *testing.T, args []string, wanted ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := cli.Run(t.Context(), args, nil, &stdout, &stderr); status != 0 {
		t.Fatalf("%q exits with %d: %s%s", args, status, &stdout, &stderr)
	}
	for _, want := range wanted {
		if !strings.Contains(stdout.String(), want) {
			t.Errorf("%q does not print %q:\n%s", args, want, &stdout)
		}
	}
	return stdout.String()
}

// untouchedHome gives the test a broken config, and fails it if anything else is left in home or TMPDIR.
func untouchedHome(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte("not toml"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"HOME", "CHAINTOOL_HOME", "TMPDIR"} {
		t.Setenv(name, home)
	}
	t.Setenv("ETH_RPC_URL", "not a URL")
	t.Cleanup(func() {
		if left, _ := os.ReadDir(home); len(left) != 1 {
			t.Errorf("the demo left %v", left)
		}
	})
}

func TestDemo(t *testing.T) {
	untouchedHome(t)
	out := succeeds(t, []string{"demo"}, "eip1967", "inferred", "1000 DUSD", "+1.5 DUSD", "ERC20InsufficientAllowance", "/sign#",
		"+25 DUSD", "Keeps your savings.", `read tool 1 "Add" add(40, 2)`)
	if gas := regexp.MustCompile(`(\d+) mined, (\d+) simulated`).FindStringSubmatch(out); gas == nil || gas[1] != gas[2] {
		t.Errorf("gas: %q", gas)
	}
	for line := range strings.Lines(succeeds(t, []string{"demo", "--json"}, `"action":"decode_tx"`)) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
}

func TestDemoServes(t *testing.T) {
	untouchedHome(t)
	ctx, stop := context.WithCancel(t.Context())
	reader, writer := io.Pipe()
	exited := make(chan int)
	go func() {
		status := cli.Run(ctx, []string{"demo", "--serve", "--listen", "127.0.0.1:0"}, nil, writer, io.Discard)
		_ = writer.Close()
		exited <- status
	}()
	welcome, _ := bufio.NewReader(io.LimitReader(reader, 1<<16)).ReadString('\'')
	go io.Copy(io.Discard, reader) //nolint:errcheck // only keeps the pipe open
	url := regexp.MustCompile(`curl (\S+)/v1`).FindStringSubmatch(welcome)
	if url == nil {
		t.Fatalf("the welcome has no command to try:\n%s", welcome)
	}
	for _, c := range [][3]string{
		{"read_contract", `{"chain":"demo","address":"DUSD","fn":"totalSupply"}`, `"1000000000"`},
		{"get_chaintool_categories", `{}`, `["defi","erc20","math"]`},
		{"prepare_tx", `{"address":"DUSD","fn":"transfer","args":["` + testchain.Accounts[1].Hex() + `","1 DUSD"]}`, url[1] + "/sign#"},
		{"recall_history", `{}`, `"outcome":"prepared"`},
		{"load_chaintool", `{"toolIndex":1}`, "UNSUPPORTED"},
	} {
		response, err := http.Post(url[1]+"/v1/"+c[0], "application/json", strings.NewReader(c[1]))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if _ = response.Body.Close(); !strings.Contains(string(body), c[2]) {
			t.Errorf("%s does not give %s: %s", c[0], c[2], body)
		}
	}
	if stop(); <-exited != 0 {
		t.Error("the demo did not stop cleanly")
	}
}

func TestRegistryAndHistoryCommands(t *testing.T) {
	t.Setenv("CHAINTOOL_HOME", t.TempDir())
	chain, err := demo.Start(demo.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer chain.Close()
	flags := []string{"--offline", "--rpc", chain.URL, "--account", chain.User.Address.Hex()}
	line := func(args ...string) []string { return append(args, flags...) }
	send := func(args ...string) string {
		var prepared struct{ UnsignedTx demo.Transaction }
		if err := json.Unmarshal([]byte(succeeds(t, line(append(args, "--json")...), `"handoff"`)), &prepared); err != nil {
			t.Fatal(err)
		}
		receipt, err := chain.Send(t.Context(), prepared.UnsignedTx)
		if err != nil || receipt.Status != 1 {
			t.Fatalf("%q: %+v, %v", args, receipt, err)
		}
		return receipt.ContractAddress.Hex()
	}

	flags = append(flags, "--registry", send("registry", "deploy"))
	send("registry", "register", chain.Token.Hex())
	send("registry", "register", chain.Adder.Hex(), "--name", "Add", "--categories", "math", "--abitypes", "add(int256,int256) returns (int256)")
	succeeds(t, line("registry", "list"), "Demo Dollar", "defi, erc20", "Add")
	if out := succeeds(t, line("registry", "list", "--category", "math"), "Add"); strings.Contains(out, "Dollar") {
		t.Errorf("math lists:\n%s", out)
	}
	succeeds(t, line("registry", "show", "0"), "registrant", "function transfer(")
	succeeds(t, line("registry", "use", chain.Adder.Hex(), "add", "-2", "44"), "42")
	send("registry", "retire", "1")
	succeeds(t, line("registry", "show", "1337", "1"), "retired")

	succeeds(t, []string{"run", "remember", `{"note":"rent is due"}`})
	succeeds(t, []string{"history", "--tool", "add"}, "add(-2, 44)")
	if out := succeeds(t, []string{"history", "export"}, `"version":1`); strings.Count(out, "\n") != 6 || !strings.HasSuffix(out, "\"rent is due\"}\n") {
		t.Errorf("export:\n%s", out)
	}
	if status := cli.Run(t.Context(), []string{"history", "erase", " "}, nil, io.Discard, io.Discard); status != 2 {
		t.Errorf("erase with nothing chosen exits with %d", status)
	}
	succeeds(t, []string{"history", "erase", "rent", "--json"}, `{"erased":1}`)
	succeeds(t, []string{"history", "erase", "--all", "--json"}, `{"erased":5}`)
}

func TestKeylessServerKeepsNoHistoryUnasked(t *testing.T) {
	t.Setenv("CHAINTOOL_HOME", t.TempDir())
	succeeds(t, []string{"run", "remember", `{"note":"private"}`})
	for flag, want := range map[string]string{"--history=false": "FORBIDDEN", "--history": "private"} {
		ctx, stop := context.WithCancel(t.Context())
		reader, writer := io.Pipe()
		go func() {
			cli.Run(ctx, []string{"serve", "--offline", "--listen", "127.0.0.1:0", flag}, nil, writer, io.Discard)
			_ = writer.Close()
		}()
		line, _ := bufio.NewReader(reader).ReadString('\n')
		response, err := http.Post(strings.TrimSpace(strings.TrimPrefix(line, "chaintool is serving at "))+"/v1/recall_history", "application/json", strings.NewReader("{}"))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if _ = response.Body.Close(); !strings.Contains(string(body), want) {
			t.Errorf("with %s: %s", flag, body)
		}
		stop()
		_, _ = io.Copy(io.Discard, reader)
	}
}
