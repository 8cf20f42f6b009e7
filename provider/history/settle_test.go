package history_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/internal/demo"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestHistoryLearnsThatALinkWasSigned(t *testing.T) {
	chain := must(demo.Start(demo.Options{}))
	defer chain.Close()
	app := must(chaintool.New(chaintool.Config{Home: t.TempDir(), Offline: true, RPC: []string{chain.URL}, Account: chain.User.Address.Hex()}))
	defer app.Close()
	ctx := t.Context()
	outcomes := func() (all string) {
		for _, r := range recall(ctx, t, app.Kit, fields{"query": "deposit"}).Records {
			all += r.Outcome + r.Hash + " "
		}
		return strings.TrimSpace(all)
	}
	type reply struct {
		Fix        struct{ Before json.RawMessage }
		Before     []demo.Transaction
		UnsignedTx demo.Transaction
		Handoff    struct{ URL string }
	}
	deposit := fields{"address": chain.PiggyBank, "fn": "deposit", "args": []int{5}}
	deposit["before"] = must(action.Run[reply](ctx, app.Kit, "prepare_tx", deposit)).Fix.Before
	prepared := must(action.Run[reply](ctx, app.Kit, "prepare_tx", deposit))

	// The signing page asks, as nobody, about each step.
	signAndAsk := func(tx demo.Transaction) string {
		hash := must(chain.Send(ctx, tx)).TxHash.Hex()
		must(action.Run[any](action.WithCaller(ctx, action.Anonymous), app.Kit, "tx_status", fields{"handoff": prepared.Handoff.URL, "hash": hash, "wait": 30}))
		return hash
	}
	if signAndAsk(prepared.Before[0]); outcomes() != "prepared refused" {
		t.Errorf("after the approval: %s", outcomes())
	}
	hash := signAndAsk(prepared.UnsignedTx)
	must(action.Run[any](ctx, app.Kit, "tx_status", fields{"hash": hash}))
	if outcomes() != "mined"+hash+" prepared refused" {
		t.Errorf("after the deposit: %s", outcomes())
	}
	if records := recall(ctx, t, app.Kit, nil).Records; records[0].Link == "" || records[0].Link != records[1].Link || records[0].From != chain.User.Address.Hex() {
		t.Errorf("records = %+v", records)
	}
}
