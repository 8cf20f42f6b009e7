package inspect

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
)

// EventsInput is the input of get_events.
type EventsInput struct {
	Chain     string   `json:"chain,omitempty"`
	Address   string   `json:"address"`
	Event     string   `json:"event,omitempty" jsonschema:"name or signature"`
	Args      []string `json:"args,omitempty" jsonschema:"indexed name=value"`
	FromBlock string   `json:"fromBlock,omitempty" jsonschema:"omit for newest first"`
	ToBlock   string   `json:"toBlock,omitempty"`
	Limit     int      `json:"limit,omitempty" jsonschema:"at most 200"`
	Cursor    string   `json:"cursor,omitempty"`
	Detail    string   `json:"detail,omitempty" jsonschema:"full"`
}

// maxFilterValues bounds the values of all filters together.
const maxFilterValues = 64

func (p *provider) getEventsAction() *action.Action {
	return action.New(action.Spec{
		Name:  "get_events",
		Title: "List a contract's decoded events",
		Description: `Use to list a contract's past events. Example: address "USDC", event "Transfer", args ["to=bob.eth"]. ` +
			`Repeat with cursor for more. Ask the user how far back to look.`,
		Effect:  action.ReadOnly,
		Example: `{"chain":"base","address":"USDC","event":"Transfer","args":["to=0x70997970C51812dc3A010C7d01b50e0d17dc79C8"]}`,
		Command: "events", Positional: []string{"address", "event", "args..."},
	}, p.getEvents)
}

func (p *provider) getEvents(ctx context.Context, in EventsInput) (*inspect.Page, error) {
	q := inspect.Query{Event: in.Event, Limit: in.Limit, Cursor: strings.TrimSpace(in.Cursor)}
	var err error
	if q.Full, err = detail.Full(in.Detail); err != nil {
		return nil, err
	}
	if q.Where, err = parseFilters(in.Args); err != nil {
		return nil, err
	}
	if q.To, err = chain.ParseBlock(in.ToBlock); err != nil {
		return nil, fault.Within("toBlock", err)
	}
	if strings.TrimSpace(in.FromBlock) != "" {
		from, err := chain.ParseBlock(in.FromBlock)
		if err != nil {
			return nil, fault.Within("fromBlock", err)
		}
		q.From = &from
	}
	client, err := p.pool.Client(ctx, in.Chain)
	if err != nil {
		return nil, err
	}
	if q.Address, _, err = p.builder.Target(ctx, client, "address", in.Address); err != nil {
		return nil, err
	}
	q.Env.Address = func(param abi.Param, name string) (common.Address, error) {
		a, _, err := p.builder.Account(ctx, client, param.Name, name)
		return a, err
	}
	return p.inspector.Events(ctx, client, q)
}

// parseFilters reads "name=value" items, where a name that is repeated gives alternatives, or one
// JSON object whose values may be arrays of alternatives.
func parseFilters(args []string) (map[string][]string, error) {
	const next = `Write each filter as name=value, as in "to=0x7099…", or give one JSON object.`
	where, count := map[string][]string{}, 0
	for _, arg := range args {
		if !strings.HasPrefix(strings.TrimSpace(arg), "{") {
			name, value, ok := strings.Cut(arg, "=")
			if !ok {
				return nil, fault.New(fault.InvalidInput, next, "args: %s names no parameter", text.Quote(arg, 64))
			}
			name = strings.TrimSpace(name)
			where[name], count = append(where[name], value), count+1
			continue
		}
		var object map[string]any
		decoder := json.NewDecoder(strings.NewReader(arg))
		decoder.UseNumber()
		if err := decoder.Decode(&object); err != nil {
			return nil, fault.New(fault.InvalidInput, next, "args: %s is not a JSON object", text.Quote(arg, 64))
		}
		for name, value := range object {
			values, isList := value.([]any)
			if !isList && value != nil {
				values = []any{value}
			}
			for _, v := range values {
				where[name], count = append(where[name], fmt.Sprint(v)), count+1
			}
		}
	}
	if count > maxFilterValues {
		return nil, fault.New(fault.LimitExceeded, "Split the query.", "args has %d values, and the limit is %d", count, maxFilterValues)
	}
	return where, nil
}
