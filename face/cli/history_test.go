package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/face/cli"
	"github.com/chaintool-go/chaintool/vault/nildb/nildbtest"
)

func TestHistoryMovesThroughNillion(t *testing.T) {
	nodes := []*nildbtest.Node{nildbtest.Start(t), nildbtest.Start(t), nildbtest.Start(t)}
	t.Setenv("NILLION_SECRET_KEY", strings.Repeat("a1", 32))
	newMachine := func() {
		home := t.TempDir()
		t.Setenv("CHAINTOOL_HOME", home)
		config := fmt.Appendf(nil, "[vault.nillion]\nnodes = [%q, %q, %q]\n", nodes[0].URL, nodes[1].URL, nodes[2].URL)
		if err := os.WriteFile(filepath.Join(home, "config.toml"), config, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	newMachine()
	nodes[1].Fail(http.StatusServiceUnavailable)
	succeeds(t, []string{"run", "remember", `{"note":"rent is due"}`})
	if status := cli.Run(t.Context(), []string{"history", "sync"}, nil, io.Discard, io.Discard); status != 3 {
		t.Errorf("in an outage, sync exits with %d", status)
	}
	nodes[1].Fail(0)
	succeeds(t, []string{"history", "sync"})

	newMachine()
	succeeds(t, []string{"run", "recall_history", `{"query":"rent"}`}, "rent is due")
	succeeds(t, []string{"history", "erase", "--all"})
	newMachine()
	succeeds(t, []string{"history", "--json"}, `"total":0`)
}
