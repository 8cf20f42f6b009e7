package history

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/vault"
)

// What a record keeps of a call, in characters. With the worst escaping, it still fits the vault's limit.
const (
	maxArgs, maxArgsLength = 64, 12_000
	maxFieldLength         = 500
	maxSummaryLength       = 2000
)

// Record returns middleware that adds to the caller's history each call that prepares or signs,
// each call whose handler gave its [vault.Draft] a kind, and what tx_status later finds became of
// them. A record that cannot be stored is logged, and the call's result stands.
func Record(v *vault.Vault, log *slog.Logger) action.Middleware {
	log = cmp.Or(log, slog.Default())
	return func(next action.Handler) action.Handler {
		return func(ctx context.Context, a *action.Action, input json.RawMessage) (any, error) {
			record := vault.Record{Action: a.Name}
			output, err := next(vault.WithDraft(ctx, &record), a, input)
			// A request that was turned down as malformed prepared nothing.
			writes := (a.Effect == action.Prepares || a.Effect == action.Signs) && !fault.Is(err, fault.InvalidInput)
			var failure error
			// The caller may have gone, but what was sent was sent.
			if status, ok := output.(*prepare.Status); ok && err == nil {
				failure = settle(context.WithoutCancel(ctx), v, status)
			} else if writes || record.Kind != "" {
				history, notKept := v.History(action.Caller(ctx))
				if notKept != nil {
					return output, err
				}
				if record.Kind == "" {
					record.Kind = vault.Transaction
					addRequest(&record, input)
				}
				addOutcome(&record, a, output, err)
				_, failure = history.Add(context.WithoutCancel(ctx), bounded(record))
			}
			if failure != nil {
				log.Error("a call was not added to the history", "action", a.Name, "cause", fault.From(failure).Message)
			}
			return output, err
		}
	}
}

func settle(ctx context.Context, v *vault.Vault, status *prepare.Status) error {
	if !slices.Contains([]string{prepare.Mined, prepare.Failed, prepare.Replaced, prepare.Lapsed}, status.Status) {
		return nil
	}
	return v.Settle(ctx, vault.Settlement{
		Link: shortID(status.LinkID), Hash: status.Hash, Outcome: status.Status, Summary: text.Clean(status.HumanSummary, maxSummaryLength),
	})
}

// shortID saves tokens, and cannot be mistaken for a transaction's hash.
func shortID(linkID string) string { return linkID[max(len(linkID)-24, 0):] }

// addRequest reads the fields of prepare_tx, and keeps any others as name=value arguments.
func addRequest(r *vault.Record, input json.RawMessage) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil {
		return
	}
	delete(fields, "detail") // it shapes the reply, not the call
	known := map[string]any{"chain": &r.Chain, "from": &r.From, "address": &r.Contract, "fn": &r.Function, "args": &r.Args, "value": &r.Value}
	var others []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if known[name] != nil && json.Unmarshal(fields[name], known[name]) == nil {
			continue
		}
		var value string
		if json.Unmarshal(fields[name], &value) != nil {
			value = string(fields[name])
		}
		others = append(others, name+"="+value)
	}
	r.Args = append(r.Args, others...)
}

// addOutcome reads the output by its JSON names, so that it serves any provider's writes.
func addOutcome(r *vault.Record, a *action.Action, output any, err error) {
	if err != nil {
		failure := fault.From(err)
		r.Outcome, r.Summary = "error", string(failure.Code)+": "+failure.Message
		if failure.Code == fault.PolicyDenied {
			r.Outcome = "refused"
		}
		return
	}
	if r.Outcome != "" {
		return
	}
	var out struct {
		HumanSummary, Hash, Status string
		Repeated                   bool
		Refusal                    *struct{ Reason string }
		UnsignedTx                 struct{ ChainID, From, To string }
		Handoff                    struct{ URL string }
	}
	if encoded, err := json.Marshal(output); err == nil {
		_ = json.Unmarshal(encoded, &out) // a field of another type stays empty
	}
	if id, err := hexutil.DecodeUint64(out.UnsignedTx.ChainID); err == nil {
		r.Chain = strconv.FormatUint(id, 10)
	}
	if common.IsHexAddress(out.UnsignedTx.To) {
		r.Contract = common.HexToAddress(out.UnsignedTx.To).Hex()
	}
	r.From, r.Summary, r.Hash = cmp.Or(out.UnsignedTx.From, r.From), out.HumanSummary, out.Hash
	switch {
	case out.Repeated: // or the history would read as two payments
		r.Outcome = "repeated"
	case out.Hash != "":
		r.Outcome = cmp.Or(out.Status, "sent")
	case out.Refusal != nil:
		r.Outcome, r.Summary = "refused", cmp.Or(r.Summary, out.Refusal.Reason)
	case a.Effect == action.Signs && out.UnsignedTx.ChainID == "":
		r.Outcome = "signed"
	default:
		r.Outcome, r.Link = "prepared", shortID(prepare.LinkID(out.Handoff.URL))
	}
}

func bounded(r vault.Record) vault.Record {
	for _, field := range []*string{&r.Chain, &r.Tool, &r.From, &r.Contract, &r.Function, &r.Value, &r.Outcome, &r.Hash} {
		*field = text.Clean(*field, maxFieldLength)
	}
	r.Summary = text.Clean(r.Summary, maxSummaryLength)
	var args []string
	room := maxArgsLength
	for i, arg := range r.Args {
		if i == maxArgs || room <= 0 {
			args = append(args, fmt.Sprintf("… %d more", len(r.Args)-i))
			break
		}
		args = append(args, text.Clean(arg, room))
		room -= len(args[i])
	}
	r.Args = args
	return r
}
