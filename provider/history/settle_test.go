package history_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/demo"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/vault"
)

func TestHistoryLearnsThatALinkWasSigned(t *testing.T) {
	chain := must.Get(demo.Start(demo.Options{}))
	defer chain.Close()
	app := must.Get(chaintool.New(chaintool.Config{Home: t.TempDir(), Offline: true, RPC: []string{chain.URL}, Account: chain.User.Address.Hex()}))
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
	deposit["before"] = must.Get(app.Kit.Run[reply](ctx, "prepare_tx", deposit)).Fix.Before
	prepared := must.Get(app.Kit.Run[reply](ctx, "prepare_tx", deposit))

	// The signing page asks, as nobody, about each step.
	signAndAsk := func(tx demo.Transaction) string {
		hash := must.Get(chain.Send(ctx, tx)).TxHash.Hex()
		must.Get(app.Kit.Run[any](action.WithCaller(ctx, action.Anonymous), "tx_status", fields{"handoff": prepared.Handoff.URL, "hash": hash, "wait": 30}))
		return hash
	}
	if signAndAsk(prepared.Before[0]); outcomes() != "prepared refused" {
		t.Errorf("after the approval: %s", outcomes())
	}
	hash := signAndAsk(prepared.UnsignedTx)
	must.Get(app.Kit.Run[any](ctx, "tx_status", fields{"hash": hash}))
	if outcomes() != "mined"+hash+" prepared refused" {
		t.Errorf("after the deposit: %s", outcomes())
	}
	if records := recall(ctx, t, app.Kit, nil).Records; records[0].Link == "" || records[0].Link != records[1].Link || records[0].From != chain.User.Address.Hex() {
		t.Errorf("records = %+v", records)
	}
}

func TestAContractIsFoundByItsSymbol(t *testing.T) {
	const usdcOnBase = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"
	app := must.Get(chaintool.New(chaintool.Config{Home: t.TempDir(), Offline: true}))
	defer app.Close()
	ctx := t.Context()
	for _, address := range []string{usdcOnBase, contract} {
		must.Get(must.Get(app.Vault.History("")).Add(ctx, vault.Record{Kind: vault.Transaction, Contract: address}))
	}
	out := recall(ctx, t, app.Kit, fields{"contract": "usdc", "contractChain": "base"})
	if out.Total != 1 || out.Records[0].Contract != usdcOnBase || len(out.Conversions) != 1 || out.Conversions[0].Value != usdcOnBase {
		t.Errorf("by symbol: %+v", out)
	}
	if out := recall(ctx, t, app.Kit, fields{"contract": contract}); out.Total != 1 {
		t.Errorf("by address, with no chain: %+v", out)
	}
	for _, input := range []fields{{"contract": "USDC"}, {"contract": "no such token", "contractChain": "base"}, {"contract": "0x12"}} {
		if _, err := app.Kit.Run[any](ctx, "recall_history", input); err == nil || !strings.HasPrefix(fault.From(err).Message, "contract") {
			t.Errorf("%v gave %v", input, err)
		}
	}
}
