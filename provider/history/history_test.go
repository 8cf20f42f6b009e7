package history_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/history"
	"github.com/chaintool-go/chaintool/vault"
)

const contract = "0x5FbDB2315678afecb367f032d93F642f64180aa3"

type fields = map[string]any

// write is an action's input whose fn picks the action's reply.
type write struct {
	Fn     string   `json:"fn"`
	Args   []string `json:"args,omitempty"`
	Amount string   `json:"amount,omitempty"`
	Detail string   `json:"detail,omitempty"`
}

func reply(_ context.Context, in write) (json.RawMessage, error) {
	const tx = `"unsignedTx":{"chainId":"0x2105","to":"` + contract + `"},"humanSummary":"Sends 1 USDC."`
	switch in.Fn {
	case "denied":
		return nil, fault.New(fault.PolicyDenied, "Ask.", "over the limit")
	case "malformed":
		return nil, fault.New(fault.InvalidInput, "Fix.", "bad")
	case "reverts":
		return json.RawMessage(`{` + tx + `,"refusal":{"reason":"no"}}`), nil
	case "sent":
		return json.RawMessage(`{` + tx + `,"hash":"0xabc","status":"mined"}`), nil
	default:
		return json.RawMessage(`{` + tx + `,"handoff":{"url":"link"}}`), nil
	}
}

func newKit(t *testing.T, opts vault.Options) *action.Kit {
	if opts.Path == "" {
		opts.Path = filepath.Join(t.TempDir(), "history.db")
	}
	v, err := vault.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = v.Close() })
	writes := action.Provider{Name: "writes", Actions: []*action.Action{
		action.New(action.Spec{Name: "write", Effect: action.Prepares}, reply),
		action.New(action.Spec{Name: "read"}, reply),
	}}
	record := history.Record(v, slog.New(slog.DiscardHandler))
	kit, err := action.NewKit(action.Options{Middleware: []action.Middleware{record}}, history.New(v, nil, nil), writes)
	if err != nil {
		t.Fatal(err)
	}
	return kit
}

func recall(ctx context.Context, t *testing.T, kit *action.Kit, input fields) *history.RecallOutput {
	t.Helper()
	out, err := kit.Run[*history.RecallOutput](ctx, "recall_history", input)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestWritesAreRecordedUnasked(t *testing.T) {
	kit, ctx := newKit(t, vault.Options{}), t.Context()
	for _, fn := range []string{"denied", "malformed", "reverts", "sent", "transfer"} {
		_, _ = kit.Run[any](ctx, "write", write{Fn: fn, Args: []string{"bob.eth"}, Amount: "1 USDC", Detail: "full"})
		_, _ = kit.Run[any](ctx, "read", write{Fn: fn})
	}
	records := recall(ctx, t, kit, nil).Records
	var outcomes []string
	for _, r := range records {
		outcomes = append(outcomes, r.Outcome+r.Hash)
	}
	if got := strings.Join(outcomes, " "); got != "prepared mined0xabc refused refused" {
		t.Errorf("outcomes: %s", got)
	}
	want := vault.Record{
		ID: records[0].ID, Time: records[0].Time, Kind: vault.Transaction, Action: "write", Chain: "8453", Contract: contract,
		Function: "transfer", Args: []string{"bob.eth", "amount=1 USDC"}, Outcome: "prepared", Summary: "Sends 1 USDC.",
	}
	if !reflect.DeepEqual(records[0], want) {
		t.Errorf("record = %+v", records[0])
	}
	for input, want := range map[*fields]int{
		{"contract": strings.ToLower(contract)}: 3, {"query": "limit"}: 1, {"since": "1h"}: 4, {"until": "7d"}: 0,
		{"since": "2020-01-01", "until": records[0].Time.Local().Format("2006-01-02")}: 4,
	} {
		if got := recall(ctx, t, kit, *input).Total; got != want {
			t.Errorf("%v finds %d, want %d", *input, got, want)
		}
	}
	if _, err := kit.Run[any](ctx, "recall_history", fields{"since": "last week"}); !fault.Is(err, fault.InvalidInput) {
		t.Errorf("a bad time: %v", err)
	}
}

func TestHugeCallIsRecordedCut(t *testing.T) {
	kit := newKit(t, vault.Options{})
	huge := strings.Repeat("\U000e0001<", 50_000)
	if _, err := kit.Run[any](t.Context(), "write", write{Fn: huge, Args: []string{huge, huge}}); err != nil {
		t.Fatal(err)
	}
	if got := recall(t.Context(), t, kit, nil); got.Total != 1 || len(got.Omitted) != 1 {
		t.Errorf("%d records, omitted %q", got.Total, got.Omitted)
	}
}

func TestNotesAreBoundedAndWholeByID(t *testing.T) {
	kit, ctx := newKit(t, vault.Options{}), t.Context()
	long := "line\n" + strings.Repeat("é", 5000)
	for range 3 {
		if _, err := kit.Run[any](ctx, "remember", fields{"note": long + "\u202e"}); err != nil {
			t.Fatal(err)
		}
	}
	list := recall(ctx, t, kit, fields{"limit": 2})
	if len(list.Records) != 2 || len(list.Records[0].Note) > 1100 || len(list.Omitted) != 2 {
		t.Errorf("%d records, omitted %q", len(list.Records), list.Omitted)
	}
	if got := recall(ctx, t, kit, fields{"id": list.Records[0].ID}).Records[0].Note; got != long+`\u{202e}` {
		t.Errorf("by id: %d bytes", len(got))
	}
	if _, err := kit.Run[any](ctx, "remember", fields{"note": strings.Repeat(long, 4)}); !fault.Is(err, fault.LimitExceeded) {
		t.Errorf("an overlong note: %v", err)
	}
}

func TestServerCallers(t *testing.T) {
	alice, bob := action.WithCaller(t.Context(), "alice"), action.WithCaller(t.Context(), "bob")
	path := filepath.Join(t.TempDir(), "history.db")
	for _, shared := range []bool{false, true} {
		kit := newKit(t, vault.Options{Path: path, Shared: shared})
		if _, err := kit.Run[any](alice, "write", write{}); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(path); (err == nil) != shared {
			t.Errorf("shared = %t, and the file: %v", shared, err)
		}
		if shared && (recall(alice, t, kit, nil).Total != 1 || recall(bob, t, kit, nil).Total != 0 || recall(t.Context(), t, kit, nil).Total != 0) {
			t.Error("the record is not Alice's alone")
		}
	}
}

func TestBrokenFileFailsNoCall(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history.db")
	if err := os.WriteFile(path, []byte(strings.Repeat("not a database ", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	kit := newKit(t, vault.Options{Path: path})
	if _, err := kit.Run[any](t.Context(), "write", write{}); err != nil {
		t.Error(err)
	}
	if _, err := kit.Run[any](t.Context(), "remember", fields{"note": "lost"}); !fault.Is(err, fault.InvalidConfig) {
		t.Errorf("a note that was not stored: %v", err)
	}
}
