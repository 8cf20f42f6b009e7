package chain

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/fault"
)

func TestChainCheckRidesInTheFirstBatch(t *testing.T) {
	for _, ref := range []string{"", "local", "31337", "0x7a69"} {
		node := (&fakeNode{id: LocalID}).start(t)
		c := quickClient(t, Options{RPC: []string{node.url}}, ref)
		echoMany(t, c, 3)
		got, err := c.Chain(t.Context())
		if err != nil || got.Name != "local" || got.Coin.Symbol != "ETH" || node.requests.Load() != 1 {
			t.Errorf("%q: got %v, %v after %d requests", ref, got, err, node.requests.Load())
		}
	}
}

func TestNodeOfAnotherChainGivesNoAnswer(t *testing.T) {
	var writes atomic.Int64
	node := (&fakeNode{id: 10, item: func(c fakeCall) string {
		if c.Method == "eth_sendRawTransaction" {
			writes.Add(1)
		}
		return ""
	}}).start(t)
	for code, options := range map[fault.Code]Options{
		fault.UnknownChain:  {RPC: []string{node.url}},
		fault.InvalidConfig: {Chains: []Chain{{ID: 8453, RPC: []string{node.url}}}},
	} {
		for _, method := range []string{"eth_getBalance", "eth_sendRawTransaction"} {
			got := 0
			err := quickClient(t, options, "base").Call(t.Context(), &got, method, 7)
			if !fault.Is(err, code) || got != 0 || writes.Load() != 0 {
				t.Errorf("%s: got %d, %v, %d writes; want %s", method, got, err, writes.Load(), code)
			}
		}
	}
}

func TestEachGivenNodeServesItsOwnChain(t *testing.T) {
	answer := func(value string) func(fakeCall) string { return func(c fakeCall) string { return c.result(value) } }
	a, b := (&fakeNode{id: 1, item: answer("1")}).start(t), (&fakeNode{id: 777, item: answer("777")}).start(t)
	for ref, want := range map[string]int{"": 1, "ethereum": 1, "777": 777} {
		var got int
		if err := quickClient(t, Options{RPC: []string{a.url, b.url}}, ref).Call(t.Context(), &got, "eth_blockNumber"); err != nil || got != want {
			t.Errorf("%q: got %d, %v", ref, got, err)
		}
	}
}

func TestBatchesAdaptToTheCap(t *testing.T) {
	shapes := map[string]struct {
		limit, status int
		body          string
	}{
		"geth":       {4, 200, `[{"jsonrpc":"2.0","id":FIRST,"error":{"code":-32600,"message":"batch too large"}}]`},
		"base":       {10, 200, `{"jsonrpc":"2.0","id":null,"error":{"code":-32014,"message":"maximum 10 calls in 1 batch"}}`},
		"bare 413":   {3, 413, `<html>Too large</html>`},
		"no batches": {1, 400, `{"error":"batch requests are not supported"}`},
		"no reason":  {1, 500, `oops`},
	}
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			node := &fakeNode{id: 1, intercept: func(w http.ResponseWriter, _ *http.Request, calls []fakeCall) bool {
				return len(calls) > shape.limit && respond(w, shape.status, strings.Replace(shape.body, "FIRST", string(calls[0].ID), 1))
			}}
			c := node.client(t)
			echoMany(t, c, 150)
			if name == "no reason" {
				return
			}
			node.requests.Store(0)
			echoMany(t, c, 30)
			if got, most := node.requests.Load(), int64(30/max(1, shape.limit/2)+1); got > most {
				t.Errorf("the cap was not remembered: %d requests", got)
			}
		})
	}
}

func TestRevertsAreAnswers(t *testing.T) {
	for object, wantData := range map[string]string{
		`{"code":3,"message":"execution reverted: rate limit","data":"0x1234"}`:                   "0x1234",
		`{"code":3,"message":"execution reverted: batch too large","data":"0x12"}`:                "0x12",
		`{"code":3,"message":"execution reverted","data":"0x"}`:                                   "0x",
		`{"code":-32000,"message":"execution reverted"}`:                                          "0x",
		`{"code":-32015,"message":"VM execution error.","data":"Reverted 0xabcd"}`:                "0xabcd",
		`{"code":-32015,"message":"VM execution error.","data":"err: 0xabcd (supplied gas 100)"}`: "0xabcd",
		`{"code":-32015,"message":"VM execution error.","data":"revert"}`:                         "0x",
		`{"code":-32603,"message":"Error: Transaction reverted","data":{"data":"0xff"}}`:          "0xff",
		`{"code":-32000,"message":"out of gas"}`:                                                  "0x",
		`{"code":-32603,"message":"EVM error InvalidFEOpcode"}`:                                   "0x",
	} {
		node := &fakeNode{id: 1, item: func(c fakeCall) string { return c.error(object) }}
		err := node.client(t).Call(t.Context(), nil, "eth_call", 1)
		revert, ok := errors.AsType[*RevertError](err)
		if !ok || hexutil.Encode(revert.Data) != wantData || node.requests.Load() != 1 {
			t.Errorf("%s: got %v after %d requests", object, err, node.requests.Load())
		}
	}
}

func TestErrorsAreToldApart(t *testing.T) {
	for _, c := range []struct {
		method  string
		status  int
		code    int
		message string
		want    verdict
	}{
		{"eth_call", 200, -32015, "gateway timeout", nodeFailed},
		{"eth_call", 200, -32000, "execution aborted (timeout = 5s)", nodeFailed},
		{"eth_call", 200, 429, "Your app has exceeded its compute units", throttled},
		{"eth_call", 200, -32005, "limit exceeded", throttled},
		{"eth_call", 200, -32007, "100/second request limit reached", throttled},
		{"eth_call", 429, -32016, "over rate limit", throttled},
		{"eth_call", 402, -32000, "quota spent", denied},
		{"eth_call", 200, -32602, "state overrides are not supported", unsupported},
		{"eth_call", 200, -32003, "Insufficient funds for gas * price + value", rejected},
		{"eth_getLogs", 200, -32003, "response too large", tooLarge},
		{"eth_getLogs", 200, -32005, "query returned more than 10000 results", tooLarge},
		{"eth_getLogs", 200, -32600, "You can make eth_getLogs requests with up to a 500 block range", tooLarge},
		{"eth_getLogs", 200, -32005, "project ID request rate exceeded", throttled},
		{"debug_traceCall", 403, -32601, "rpc method is not whitelisted", unsupported},
		{"debug_traceCall", 200, -32000, "not included in your current plan", unsupported},
		{"eth_getCode", 200, -32000, "missing trie node abc (path )", pruned},
		{"eth_getCode", 200, -32000, "historical state abc is not available", pruned},
		{"eth_getCode", 200, -32000, "old data not available due to pruning", pruned},
		{"eth_getCode", 200, -32000, "metadata is not found, 21651228", pruned},
		{"eth_getLogs", 200, -32000, "seek with txNum=19 but data before txNum=26 is not available", pruned},
		{"eth_getCode", 200, -32603, "invalid block height: 9", lagging},
		{"eth_getCode", 403, -32602, "Archive requests require a personal token", pruned},
		{"eth_getBlockByNumber", 200, 4444, "pruned history unavailable", pruned},
		{"eth_getCode", 200, -32000, "header not found", lagging},
		{"eth_getCode", 200, -32602, "BlockOutOfRangeError: block height is 1 but requested was 9", lagging},
		{"eth_sendRawTransaction", 200, -32000, "nonce too low", rejected},
	} {
		if got := classify(c.method, c.status, &wireError{Code: c.code, Message: c.message}); got != c.want {
			t.Errorf("%q: got %s, want %s", c.message, got, c.want)
		}
	}
}

func TestRefusedMethodIsRemembered(t *testing.T) {
	refusal := `{"code":-32601,"message":"rpc method is not whitelisted"}`
	for name, node := range map[string]*fakeNode{
		"per call": {id: 1, item: func(c fakeCall) string {
			if c.Method == "debug_traceCall" {
				return c.error(refusal)
			}
			return ""
		}},
		"whole batch": {id: 1, intercept: func(w http.ResponseWriter, _ *http.Request, calls []fakeCall) bool {
			return calls[len(calls)-1].Method == "debug_traceCall" && respond(w, 403, `{"id":null,"error":`+refusal+`}`)
		}},
	} {
		c, got := node.client(t), 0
		requests := []Request{NewRequest(&got, "eth_getBalance", 5), {Method: "debug_traceCall", Optional: true}}
		if err := c.Batch(t.Context(), requests); err != nil || got != 5 || !Unsupported(requests[1].Err) {
			t.Errorf("%s: got %d, %v, %v", name, got, err, requests[1].Err)
		}
		before := node.requests.Load()
		if err := c.Call(t.Context(), nil, "debug_traceCall"); !Unsupported(err) || c.Offers("debug_traceCall") || node.requests.Load() != before {
			t.Errorf("%s: asked again, got %v", name, err)
		}
	}
}

func TestNoAnswerIsWrongOnAFlakyNode(t *testing.T) {
	const faults = 9
	var mu sync.Mutex
	next := 0 // the faults take turns, so that each is met
	random := rand.New(rand.NewPCG(1, 2))
	node, spoiled := &fakeNode{id: 1}, map[string]int{}
	node.intercept = func(w http.ResponseWriter, r *http.Request, calls []fakeCall) bool {
		mu.Lock()
		dice := random.IntN(faults * 2)
		// Callers meet the dice in any order, so no call is spoiled often enough to be given up.
		name := func(c fakeCall) string { return fmt.Sprint(c.Method, c.Params) }
		if slices.ContainsFunc(calls, func(c fakeCall) bool { return spoiled[name(c)] >= 2 }) {
			dice = faults
		} else if dice < faults {
			for _, c := range calls {
				spoiled[name(c)]++
			}
			dice, next = next%faults, next+1
		}
		mu.Unlock()
		whole := "[" + strings.Join(node.replies(calls), ",") + "]"
		each := func(reply func(fakeCall) string) bool {
			var replies []string
			for _, c := range calls {
				replies = append(replies, reply(c))
			}
			return respond(w, 200, "["+strings.Join(replies, ",")+"]")
		}
		switch dice {
		case 0:
			<-r.Context().Done()
			return true
		case 1:
			return respond(w, 429, "slow down")
		case 2:
			return respond(w, 200, whole[:len(whole)/2])
		case 3:
			return respond(w, 502, "<html>Bad gateway</html>")
		case 4:
			return each(func(c fakeCall) string { return c.error(`{"code":-32000,"message":"header not found"}`) })
		case 5:
			return each(func(c fakeCall) string { return c.result("null") })
		case 6:
			return respond(w, 200, "["+strings.Join(node.replies(calls[:len(calls)/2]), ",")+"]")
		case 7:
			return respond(w, 200, `[{"id":0,"result":99999}]`)
		case 8:
			panic(http.ErrAbortHandler)
		}
		return false
	}
	c := node.client(t)
	c.pool.timing.resend = 100 * time.Millisecond
	var callers sync.WaitGroup
	for i := range 40 {
		callers.Go(func() { echoMany(t, c, 1+i*3) })
	}
	callers.Wait()
}

func TestDeadNodeFailsOver(t *testing.T) {
	hung := (&fakeNode{intercept: func(_ http.ResponseWriter, r *http.Request, _ []fakeCall) bool {
		<-r.Context().Done()
		return true
	}}).start(t)
	for _, dead := range []string{nobodyListens, hung.url} {
		c := quickClient(t, Options{RPC: []string{dead}}, "")
		c.pool.timing.resend, c.pool.timing.silence = 20*time.Millisecond, 100*time.Millisecond
		if err := c.Call(t.Context(), nil, "eth_blockNumber"); !fault.Is(err, fault.NodeUnavailable) {
			t.Errorf("got %v", err)
		}
	}
	live := (&fakeNode{id: 1}).start(t)
	echoMany(t, quickClient(t, Options{Chains: []Chain{{ID: 1, RPC: []string{nobodyListens, live.url}}}}, "1"), 25)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	var first atomic.Pointer[time.Time]
	node := &fakeNode{id: 1, intercept: func(w http.ResponseWriter, _ *http.Request, _ []fakeCall) bool {
		if first.CompareAndSwap(nil, new(time.Now())) {
			w.Header().Set("Retry-After", "1")
			return respond(w, 429, "")
		}
		if waited := time.Since(*first.Load()); waited < time.Second {
			t.Errorf("asked again after %s", waited)
		}
		return false
	}}
	echoMany(t, node.client(t), 1)
}

func TestWriteIsNotRepeatedAfterALostReply(t *testing.T) {
	var writes atomic.Int64
	node := &fakeNode{id: 1, intercept: func(w http.ResponseWriter, _ *http.Request, calls []fakeCall) bool {
		return calls[0].Method == "eth_sendRawTransaction" && writes.Add(1) > 0 && respond(w, 504, "")
	}}
	err := node.client(t).Call(t.Context(), nil, "eth_sendRawTransaction", "0x00")
	if !fault.Is(err, fault.NodeUnavailable) || Rejected(err) || writes.Load() != 1 {
		t.Errorf("got %v after %d writes", err, writes.Load())
	}
}

func TestKeysStayOutOfErrorsAndLogs(t *testing.T) {
	echoing := (&fakeNode{intercept: func(w http.ResponseWriter, r *http.Request, _ []fakeCall) bool {
		return respond(w, 401, fmt.Sprintf(`{"error":{"code":-1,"message":"bad key in %s"}}`, r.URL))
	}}).start(t)
	for _, base := range []string{echoing.url, nobodyListens} {
		var log bytes.Buffer
		logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		url := strings.Replace(base, "//", "//me:SECRET1@", 1) + "/v2/SECRET2?key=SECRET3"
		err := quickClient(t, Options{RPC: []string{url}, Logger: logger}, "").Call(t.Context(), nil, "eth_blockNumber")
		all := fmt.Sprint(err, errors.Unwrap(err), log.String())
		if !fault.Is(err, fault.NodeUnavailable) || strings.Contains(all, "SECRET") {
			t.Errorf("got %s", all)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add([]byte(`[{"id":1,"result":{"number":"0x1","timestamp":1}},{"id":"2","error":{"code":3,"data":{"data":"0x01"}}}]`))
	f.Add([]byte(`{"id":1,"result":{"hash":"0x` + strings.Repeat("11", 32) + `","authorizationList":[{"r":"0x1"}],"to":""}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		e := new(endpoint)
		for _, into := range []any{new(Block), new(Transaction), new(Receipt)} {
			calls := []*call{{Request: &Request{Method: "eth_call", Result: into}}, {Request: &Request{Method: "eth_call"}}}
			if e.distribute(response{status: 200, body: body}, calls, 1) == nil {
				t.Fatal("a call could be left with neither result nor failure")
			}
			if calls[0].result != nil {
				_ = e.deliver(calls[0])
			}
		}
	})
}

func TestOnlyOneLargeBatchIsRisked(t *testing.T) {
	for _, limit := range []int{10, 100} {
		var sent atomic.Int64
		node := &fakeNode{id: 1, intercept: func(w http.ResponseWriter, _ *http.Request, calls []fakeCall) bool {
			sent.Add(int64(len(calls)))
			return len(calls) > limit && respond(w, 200, `{"id":null,"error":{"code":-32600,"message":"batch too large"}}`)
		}}
		echoMany(t, node.client(t), 999)
		if sent.Load() > 1000+largeBatch+1 || node.requests.Load() > int64(1000/limit+2) {
			t.Errorf("batches of %d: %d calls in %d requests", limit, sent.Load(), node.requests.Load())
		}
	}
}

func TestAMissingFinalizedBlockIsNotWaitedFor(t *testing.T) {
	node := &fakeNode{id: 1, item: func(c fakeCall) string { return c.error(`{"code":-32000,"message":"finalized block not found"}`) }}
	requests := []Request{OptionalRequest(nil, "eth_getBlockByNumber", "finalized", false)}
	if err := node.client(t).Batch(t.Context(), requests); err != nil || requests[0].Err == nil || node.requests.Load() != 1 {
		t.Errorf("got %v, %v after %d requests", err, requests[0].Err, node.requests.Load())
	}
}

func TestALogQueryThatTimesOutIsTooLarge(t *testing.T) {
	node := &fakeNode{id: 1, item: func(c fakeCall) string { return c.error(`{"code":-32000,"message":"query timeout exceeded"}`) }}
	if err := node.client(t).Call(t.Context(), nil, "eth_getLogs", 1); !TooLarge(err) {
		t.Errorf("got %v", err)
	}
}

func TestANodeRestartedOnAnotherChainIsNoticedAtOnce(t *testing.T) {
	var id atomic.Uint64
	id.Store(LocalID)
	c := (&fakeNode{intercept: func(w http.ResponseWriter, _ *http.Request, calls []fakeCall) bool {
		return respond(w, 200, "["+strings.Join((&fakeNode{id: id.Load()}).replies(calls), ",")+"]")
	}}).client(t)
	echoMany(t, c, 2)
	restartAs := func(newID uint64, ref string) *Client {
		id.Store(newID)
		next, err := c.pool.Client(t.Context(), ref)
		if err != nil {
			t.Fatal(err)
		}
		return next
	}
	if err := restartAs(777, "local").Call(t.Context(), nil, "eth_getBalance", 1); !fault.Is(err, fault.UnknownChain) {
		t.Errorf("as the old chain: got %v", err)
	}
	echoMany(t, restartAs(778, ""), 1)
	if got, _ := c.Known(); got.ID != 778 {
		t.Errorf("after a read: got chain %d", got.ID)
	}
	if got, err := restartAs(779, "").Current(t.Context()); got.ID != 779 {
		t.Errorf("with no read: got chain %d, %v", got.ID, err)
	}
	id.Store(780)
	if err := c.Call(t.Context(), nil, "eth_getBlockByNumber", BlockRef{}, false); err != nil {
		t.Fatal(err)
	}
	if got, _ := c.Known(); got.ID != 780 {
		t.Errorf("after a read of the head: got chain %d", got.ID)
	}
}
