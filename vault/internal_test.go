package vault

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
	"uuid"

	"github.com/chaintool-go/chaintool/internal/store"
)

// The nodes in tests always answer, so a busy machine must not pass for an outage.
func init() { closeGrace, pullTimeout = 5*time.Minute, 5*time.Minute }

func TestClosingWaitsWhileNodesAnswer(t *testing.T) {
	for replies, want := range map[int]time.Duration{0: closeGrace, 3: closeGrace * 5 / 2, 100: closeGraces * closeGrace} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			m := &mirror{heard: make(signal, 1), closing: make(chan struct{}), done: make(chan struct{}), cancel: cancel}
			context.AfterFunc(ctx, func() { close(m.done) })
			for i := range replies {
				defer time.AfterFunc(time.Duration(i+1)*closeGrace/2, m.heard.raise).Stop()
			}
			began := time.Now()
			if m.stop(); time.Since(began) != want {
				t.Errorf("with %d replies it waited %v, want %v", replies, time.Since(began), want)
			}
		})
	}
}

func BenchmarkSearch(b *testing.B) {
	const count = 100_000
	v, _ := New(Options{Path: filepath.Join(b.TempDir(), "history.db")})
	b.Cleanup(func() { _ = v.Close() })
	h, _ := v.History("")
	db, err := v.open()
	if err != nil {
		b.Fatal(err)
	}
	address := func(n int) string { return fmt.Sprintf("0x%040x", n) }
	r := Record{Kind: ToolUse, Action: "use_chaintool", Chain: "8453", From: address(1), Function: "transfer(address,uint256)", Outcome: "prepared"}
	err = store.Transact(b.Context(), db, func(tx *sql.Tx) error {
		for i := range count {
			r.ID, r.Time, r.Tool, r.ToolIndex, r.Contract = uuid.NewV4().String(), time.Unix(int64(i), 0), fmt.Sprint("Token ", i%100), new(uint64(i%100)), address(i%100)
			r.Args, r.Summary = []string{address(i), "1.5 USDC"}, fmt.Sprintf("You send 1.5 USDC to %s for invoice%d.", address(i), i)
			body, _ := json.Marshal(r)
			if err := insert(b.Context(), tx, h.owner, r, string(body), ""); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	for name, q := range map[string]Query{
		"newest": {}, "id": {ID: r.ID}, "contract": {Contract: r.Contract}, "index": {Tool: "7"}, "name": {Tool: "token 7"},
		"last hour": {Since: r.Time.Add(-time.Hour), Words: "usdc"}, "common word": {Words: "usdc"}, "rare word": {Words: "invoice777."},
	} {
		q.Limit = 20
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if found, err := h.Search(b.Context(), q); err != nil || found.Total == 0 {
					b.Fatal(found.Total, err)
				}
			}
		})
	}
}
