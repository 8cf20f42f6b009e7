package inspect_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// rangeLimited stands in for a provider that refuses eth_getLogs over more than limit blocks.
func rangeLimited(t *testing.T, node *testchain.Node, limit uint64) (url string, refused *atomic.Int64) {
	refused = new(atomic.Int64)
	type request struct {
		ID     json.RawMessage
		Method string
		Params []json.RawMessage
	}
	answer := func(r request) input {
		reply := input{"jsonrpc": "2.0", "id": r.ID}
		var blocks struct{ FromBlock, ToBlock hexutil.Uint64 }
		var params []any
		for _, p := range r.Params {
			params = append(params, p)
		}
		var result json.RawMessage
		if r.Method == "eth_getLogs" && json.Unmarshal(r.Params[0], &blocks) == nil && uint64(blocks.ToBlock-blocks.FromBlock) >= limit {
			refused.Add(1)
			reply["error"] = input{"code": -32614, "message": fmt.Sprintf("eth_getLogs is limited to a %d range", limit)}
		} else if err := node.Try(&result, r.Method, params...); err != nil {
			reply["error"] = input{"code": 3, "message": "execution reverted"}
		} else {
			reply["result"] = result
		}
		return reply
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := must.Get(io.ReadAll(r.Body))
		single := !bytes.HasPrefix(body, []byte("["))
		if single {
			body = slices.Concat([]byte("["), body, []byte("]"))
		}
		var requests []request
		_ = json.Unmarshal(body, &requests)
		var replies []input
		for _, one := range requests {
			replies = append(replies, answer(one))
		}
		if single {
			_ = json.NewEncoder(w).Encode(replies[0])
		} else {
			_ = json.NewEncoder(w).Encode(replies)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, refused
}

func allEvents(t *testing.T, kit *action.Kit, in input) (events []inspect.Event, places []string) {
	t.Helper()
	in = maps.Clone(in)
	for range 100 {
		page, err := kit.Run[*inspect.Page](t.Context(), "get_events", in)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range page.Events {
			events, places = append(events, e), append(places, fmt.Sprint(e.Block, e.LogIndex, e.TxHash))
		}
		if in["cursor"] = page.Cursor; page.Cursor == "" {
			return events, places
		}
	}
	t.Fatal("the cursor never ends")
	return nil, nil
}

func TestEventsEqualTheNodesLogs(t *testing.T) {
	w := testchain.DeFi(t)
	usd, bob := w.Addresses["USD6"], w.Accounts["bob"]
	logs := func(topics ...any) (places []string) {
		var found []struct {
			BlockNumber, LogIndex hexutil.Uint64
			TransactionHash       string
		}
		w.Call(t, &found, "eth_getLogs", input{"address": usd, "fromBlock": "0x0", "topics": append([]any{}, topics...)})
		for _, log := range found {
			places = append(places, fmt.Sprint(uint64(log.BlockNumber), uint64(log.LogIndex), log.TransactionHash))
		}
		return places
	}
	topic, word := crypto.Keccak256Hash([]byte("Transfer(address,address,uint256)")), func(a common.Address) common.Hash { return common.BytesToHash(a[:]) }
	limitedURL, refused := rangeLimited(t, w.Node, 2)
	for _, kit := range []*action.Kit{newKit(t, w.URL), newKit(t, limitedURL)} {
		for _, c := range []struct {
			in   input
			want []string
		}{
			{input{"limit": 7}, logs()},
			{input{"event": "Transfer", "limit": 200}, logs(topic)},
			{input{"event": "Transfer", "args": []string{"to=" + alice.Hex(), "to=" + bob.Hex()}}, logs(topic, nil, []common.Hash{word(alice), word(bob)})},
			{input{"event": "Transfer(address indexed src, address indexed, uint256)", "args": input{"src": alice}}, logs(topic, word(alice))},
		} {
			c.in["address"] = usd.Hex()
			_, newest := allEvents(t, kit, c.in)
			c.in["fromBlock"] = 0
			_, oldest := allEvents(t, kit, c.in)
			if slices.Reverse(newest); len(c.want) == 0 || !slices.Equal(oldest, c.want) || !slices.Equal(newest, c.want) {
				t.Errorf("%v: %d and %d events, want %d", c.in, len(oldest), len(newest), len(c.want))
			}
		}
	}
	if refused.Load() == 0 {
		t.Error("the range limit was never met")
	}

	kit := newKit(t, w.URL)
	events, _ := allEvents(t, kit, input{"address": usd.Hex(), "event": "Transfer", "args": []string{"1=" + w.Addresses["safe"].Hex()}})
	if len(events) != 1 || events[0].Name != "Transfer" || events[0].Args[2].Formatted != "100000 USD6" {
		t.Errorf("%+v", events)
	}
	if events, _ := allEvents(t, kit, input{"address": w.Addresses["NFT"].Hex(), "event": "Transfer", "args": []string{"tokenId=2"}}); len(events) != 1 {
		t.Errorf("%+v", events)
	}

	cursor := must.Get(kit.Run[*inspect.Page](t.Context(), "get_events", input{"address": usd.Hex(), "limit": 1})).Cursor
	for want, in := range map[string]input{
		"Transfer":                 {"event": "Tranfser"},
		"not an indexed parameter": {"event": "Transfer", "args": []string{"value=1"}},
		"Name the event":           {"args": []string{"to=" + alice.Hex()}},
		"does not belong":          {"event": "Approval", "cursor": cursor},
		"is after block":           {"fromBlock": 1_000_000},
		"limit must be":            {"limit": 1000},
		"no code at":               {"address": stranger.Hex()},
	} {
		if in["address"] == nil {
			in["address"] = usd.Hex()
		}
		if _, err := kit.Run[*inspect.Page](t.Context(), "get_events", in); err == nil || fault.Is(err, fault.Internal) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v", in, err)
		}
	}
}
