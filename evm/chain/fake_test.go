package chain

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// nobodyListens is safer than a closed server's port, which another process may take.
const nobodyListens = "http://127.0.0.1:0"

type fakeCall struct {
	ID     json.RawMessage
	Method string
	Params []json.RawMessage
}

func (c fakeCall) result(value string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, c.ID, value)
}

func (c fakeCall) error(object string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":%s}`, c.ID, object)
}

// fakeNode answers eth_chainId with its id and any other call with its first parameter,
// in reverse order.
type fakeNode struct {
	id uint64
	// intercept may answer a whole request, and item one call other than eth_chainId.
	intercept func(w http.ResponseWriter, r *http.Request, calls []fakeCall) (handled bool)
	item      func(fakeCall) string

	url      string
	requests atomic.Int64
}

func (n *fakeNode) start(t *testing.T) *fakeNode {
	t.Helper()
	server := httptest.NewServer(n)
	t.Cleanup(server.Close)
	n.url = server.URL
	return n
}

func (n *fakeNode) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.requests.Add(1)
	body, _ := io.ReadAll(r.Body)
	isBatch := strings.HasPrefix(string(body), "[")
	if !isBatch {
		body = []byte("[" + string(body) + "]")
	}
	var calls []fakeCall
	if json.Unmarshal(body, &calls) != nil || (n.intercept != nil && n.intercept(w, r, calls)) {
		return
	}
	reply := strings.Join(n.replies(calls), ",")
	if isBatch {
		reply = "[" + reply + "]"
	}
	fmt.Fprint(w, reply)
}

func (n *fakeNode) replies(calls []fakeCall) []string {
	var replies []string
	for _, c := range slices.Backward(calls) {
		reply := ""
		if c.Method == "eth_chainId" {
			reply = c.result(fmt.Sprintf(`"%#x"`, n.id))
		} else if n.item != nil {
			reply = n.item(c)
		}
		if reply == "" {
			reply = c.result(string(c.Params[0]))
		}
		replies = append(replies, reply)
	}
	return replies
}

func respond(w http.ResponseWriter, status int, body string) bool {
	w.WriteHeader(status)
	fmt.Fprint(w, body)
	return true
}

// quickClient backs off briefly, but is as slow as ever to give a node up.
func quickClient(t *testing.T, options Options, ref string) *Client {
	t.Helper()
	options.Offline = true
	pool, err := NewPool(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	pool.timing.backoff, pool.timing.resend, pool.timing.silence = time.Millisecond, 20*time.Second, time.Minute
	client, err := pool.Client(t.Context(), ref)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func (n *fakeNode) client(t *testing.T) *Client {
	t.Helper()
	return quickClient(t, Options{RPC: []string{n.start(t).url}}, "")
}

// echoMany fails unless each of n calls gets its own answer.
func echoMany(t *testing.T, c *Client, n int) {
	t.Helper()
	got := make([]int, n)
	requests := make([]Request, n)
	for i := range requests {
		requests[i] = NewRequest(&got[i], "eth_getBalance", i+1)
	}
	if err := c.Batch(t.Context(), requests); err != nil {
		t.Error(err)
	}
	for i, request := range requests {
		if request.Err != nil || got[i] != i+1 {
			t.Errorf("call %d: got %d, %v", i+1, got[i], request.Err)
			return
		}
	}
}
