package vault_test

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/vault"
)

func open(t *testing.T, opts vault.Options) (*vault.Vault, *vault.History) {
	t.Helper()
	if opts.Path == "" {
		opts.Path = filepath.Join(t.TempDir(), "history.db")
	}
	v := must.Get(vault.New(opts))
	t.Cleanup(func() { _ = v.Close() })
	return v, must.Get(v.History(""))
}

func note(t *testing.T, h *vault.History, text string) vault.Record {
	return must.Get(h.Add(t.Context(), vault.Record{Kind: vault.Note, Note: text}))
}

func notes(t *testing.T, h *vault.History, q vault.Query) []string {
	t.Helper()
	found := must.Get(h.Search(t.Context(), q))
	if found.Incomplete != nil {
		t.Fatal(found.Incomplete)
	}
	var texts []string
	for _, r := range found.Records {
		texts = append(texts, r.Note)
	}
	return texts
}

func TestSearch(t *testing.T) {
	_, h := open(t, vault.Options{})
	const token = "0x5FbDB2315678afecb367f032d93F642f64180aa3"
	must.Get(h.Add(t.Context(), vault.Record{Note: "a", Tool: "Demo Dollar", ToolIndex: new(uint64), Contract: token, Args: []string{"1.5 DUSD"}}))
	time.Sleep(time.Millisecond)
	second := note(t, h, "100% Überweisung")
	for _, c := range []struct {
		query vault.Query
		want  []string
	}{
		{vault.Query{}, []string{second.Note, "a"}},
		{vault.Query{Offset: 1, Limit: 1}, []string{"a"}},
		{vault.Query{Tool: "dollar"}, []string{"a"}},
		{vault.Query{Tool: "0"}, []string{"a"}},
		{vault.Query{Tool: "1"}, nil},
		{vault.Query{Contract: token}, []string{"a"}},
		{vault.Query{Words: "dusd DEMO"}, []string{"a"}},
		{vault.Query{Words: "dusd überweisung"}, nil},
		{vault.Query{Words: "überweisung %"}, []string{second.Note}},
		{vault.Query{Words: "' OR 1=1 --"}, nil},
		{vault.Query{Since: second.Time}, []string{second.Note}},
		{vault.Query{Until: second.Time}, []string{"a"}},
		{vault.Query{ID: second.ID}, []string{second.Note}},
	} {
		if got := notes(t, h, c.query); !slices.Equal(got, c.want) {
			t.Errorf("%+v finds %q, want %q", c.query, got, c.want)
		}
	}
}

func TestHistoriesAreApart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history.db")
	private, own := open(t, vault.Options{Path: path})
	shared, _ := open(t, vault.Options{Path: path, Shared: true})
	_, otherAgent := open(t, vault.Options{Path: path, Identity: "other"})
	if _, err := os.Stat(path); err == nil {
		t.Error("the file was made before it was needed")
	}
	histories := []*vault.History{own, otherAgent, must.Get(shared.History("key1")), must.Get(shared.History("key2"))}
	for i, h := range histories {
		note(t, h, fmt.Sprint(i))
	}
	for i, h := range histories {
		if got := notes(t, h, vault.Query{}); !slices.Equal(got, []string{fmt.Sprint(i)}) {
			t.Errorf("history %d holds %q", i, got)
		}
		if erased := must.Get(h.Erase(t.Context(), vault.Query{})); erased.Count != 1 {
			t.Errorf("history %d erased %d records", i, erased.Count)
		}
	}
	if _, err := private.History("key1"); !fault.Is(err, fault.Forbidden) {
		t.Errorf("a server that is not configured to keeps a caller's history: %v", err)
	}
	if _, err := shared.History(action.Anonymous); !fault.Is(err, fault.Forbidden) {
		t.Errorf("anonymous callers share a history: %v", err)
	}
	if mode := must.Get(os.Stat(path)).Mode().Perm(); mode != 0o600 {
		t.Errorf("the file's mode is %v", mode)
	}
}

func TestErasedTextLeavesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history.db")
	_, h := open(t, vault.Options{Path: path})
	note(t, h, "keep")
	note(t, h, string(bytes.Repeat([]byte("the safe is behind the painting "), 500)))
	must.Get(h.Erase(t.Context(), vault.Query{Words: "painting"}))
	for _, file := range must.Get(filepath.Glob(path + "*")) {
		if bytes.Contains(must.Get(os.ReadFile(file)), []byte("painting")) {
			t.Errorf("%s still holds the text", filepath.Base(file))
		}
	}
	if got := notes(t, h, vault.Query{}); !slices.Equal(got, []string{"keep"}) {
		t.Errorf("left: %q", got)
	}
}

func TestKillLosesNoAcknowledgedRecord(t *testing.T) {
	if path := os.Getenv("VAULT_TEST_WRITER"); path != "" {
		for _, h := open(t, vault.Options{Path: path}); ; {
			fmt.Println(note(t, h, "written").ID)
		}
	}
	path := filepath.Join(t.TempDir(), "history.db")
	var acknowledged []string
	for round := range 3 {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), "VAULT_TEST_WRITER="+path)
		lines := bufio.NewScanner(must.Get(writer.StdoutPipe()))
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		for read := 0; lines.Scan(); read++ {
			if acknowledged = append(acknowledged, lines.Text()); read == 10+round {
				_ = writer.Process.Kill()
			}
		}
		_ = writer.Wait()
	}
	_, h := open(t, vault.Options{Path: path})
	for _, id := range acknowledged {
		if len(notes(t, h, vault.Query{ID: id})) != 1 {
			t.Errorf("record %s was lost", id)
		}
	}
	if len(acknowledged) < 30 {
		t.Errorf("the writers acknowledged only %d records", len(acknowledged))
	}
}

func TestPendingTransactionIsSettledOnce(t *testing.T) {
	v, h := open(t, vault.Options{})
	note(t, h, "no transaction")
	for _, outcome := range []string{"pending", "repeated"} {
		must.Get(h.Add(t.Context(), vault.Record{Kind: vault.Transaction, Function: outcome, Outcome: outcome, Hash: "0xabc"}))
	}
	for _, hash := range []string{"0xabc", "0xabc", "0xdef", ""} {
		if err := v.Settle(t.Context(), vault.Settlement{Hash: hash, Outcome: "mined"}); err != nil {
			t.Fatal(err)
		}
	}
	if found := must.Get(h.Search(t.Context(), vault.Query{Words: "mined"})); found.Total != 1 || found.Records[0].Function != "pending" {
		t.Errorf("found %+v", found.Records)
	}
}
