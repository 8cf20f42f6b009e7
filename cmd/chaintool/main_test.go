package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// TestMain puts this test binary on the PATH as chaintool, so that nothing is built twice.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"chaintool": main}) }

// setting is the DeFi world, as a user with no network and a token list would reach it.
type setting struct {
	*testchain.World
	flags []string
}

func newSetting(t *testing.T) setting {
	world := testchain.DeFi(t)
	list := filepath.Join(t.TempDir(), "tokens.json")
	tokens := fmt.Sprintf(`{"name":"test","tokens":[{"chainId":%d,"address":%q,"symbol":"USD6","name":"Test USD6","decimals":6}]}`,
		world.ChainID, world.Addresses["USD6"].Hex())
	if err := os.WriteFile(list, []byte(tokens), 0o600); err != nil {
		t.Fatal(err)
	}
	return setting{world, []string{"--offline", "--rpc", world.URL, "--token-list", list}}
}

// variables names the world's accounts, contracts and transactions, as in $alice, $v2Router and $v2_swap.
func (s setting) variables() map[string]string {
	variables := map[string]string{"RPC": s.URL}
	for name, address := range s.Accounts {
		variables[name] = address.Hex()
	}
	for name, address := range s.Addresses {
		variables[name] = address.Hex()
	}
	for _, tx := range s.Transactions {
		variables[strings.ReplaceAll(tx.Name, "-", "_")] = tx.Hash.Hex()
	}
	return variables
}

func (s setting) expand(text string) string {
	variables := s.variables()
	return os.Expand(text, func(name string) string { return variables[name] })
}

// user runs chaintool with a home of its own, and none of the developer's settings.
type user struct {
	t     *testing.T
	flags []string
	env   []string
}

func (s setting) user(t *testing.T, flags ...string) user {
	home := t.TempDir()
	return user{t, slices.Concat(s.flags, flags), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "CHAINTOOL_HOME=" + home}}
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), "chaintool", slices.Concat(args, u.flags)...)
	cmd.Env = u.env
	return cmd
}

// run returns what "chaintool run" prints, and whether it failed.
func (u user) run(name, input string) (output []byte, failed bool) {
	output, err := u.command("run", name, input).Output()
	return output, err != nil
}

// serve starts a server, and returns its URL.
func (u user) serve(args ...string) string {
	u.t.Helper()
	cmd := u.command(append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	var log bytes.Buffer
	cmd.Stderr = &log
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() { _ = cmd.Wait() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	url, ok := strings.CutPrefix(strings.TrimSpace(line), "chaintool is serving at ")
	if !ok {
		u.t.Fatalf("serve ended with %v: %s", cmd.Wait(), &log)
	}
	return url
}

func request(t *testing.T, method, url, body string, header ...string) (int, http.Header, []byte) {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	data, _ := io.ReadAll(res.Body)
	return res.StatusCode, res.Header, data
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %.500s", err, data)
	}
	return value
}

func TestScripts(t *testing.T) {
	s := newSetting(t)
	plain := testchain.Slow(t, s.URL, "--plain", "--delay-ms", "0")
	dead := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(dead.Close)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			for name, value := range s.variables() {
				env.Setenv(name, value)
			}
			env.Setenv("PLAIN", plain.URL)
			env.Setenv("DEAD", dead.URL)
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("CHAINTOOL_HOME", home)
			config := fmt.Sprintf("offline = true\nrpc = [%q]\ntoken_lists = [%q]\n", s.URL, s.flags[len(s.flags)-1])
			if err := os.Mkdir(home, 0o700); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits STATUS PROGRAM ARGS...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("ended with %v, want status %s", err, args[0])
	}
}
