package fork_test

import (
	"encoding/json"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

var alice, bob, carol = testchain.Accounts[0], testchain.Accounts[1], testchain.Accounts[2]

// lab is an anvil with testdata/Lab.sol on it.
type lab struct {
	*testchain.Node
	address common.Address
	code    []byte
}

func newLab(t *testing.T, flags ...string) *lab {
	t.Helper()
	t.Parallel()
	source, err := os.ReadFile("testdata/Lab.sol")
	if err != nil {
		t.Fatal(err)
	}
	l := &lab{Node: testchain.Anvil(t, flags...), code: testchain.Compile(t, string(source))["Lab"].Code}
	l.address = l.Deploy(t, l.code)
	return l
}

func (l *lab) message(t *testing.T, signature string, args ...any) fork.Message {
	t.Helper()
	data, err := abi.MustParse(signature).Pack(args...)
	if err != nil {
		t.Fatal(err)
	}
	return fork.Message{From: alice, To: &l.address, Data: data}
}

func transaction(m fork.Message) chain.CallArgs {
	return chain.CallArgs{From: m.From, To: m.To, Data: m.Data, Value: m.Value, Gas: m.Gas}
}

// mineTogether puts the messages in one block, in order.
func (l *lab) mineTogether(t *testing.T, messages ...fork.Message) []common.Hash {
	t.Helper()
	l.Call(t, nil, "evm_setAutomine", false)
	hashes := make([]common.Hash, len(messages))
	for i, m := range messages {
		m.Gas = 200_000
		l.Call(t, &hashes[i], "eth_sendTransaction", transaction(m))
	}
	l.Call(t, nil, "evm_mine")
	return hashes
}

func connect(t *testing.T, url string) *chain.Client {
	t.Helper()
	pool, err := chain.NewPool(chain.Options{RPC: []string{url}, Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	client, err := pool.Client(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func run(t *testing.T, url string, options fork.Options, messages ...fork.Message) *fork.Result {
	t.Helper()
	result, err := fork.Run(t.Context(), connect(t, url), messages, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func replay(t *testing.T, url string, hash common.Hash) *fork.Replayed {
	t.Helper()
	replayed, err := fork.Replay(t.Context(), connect(t, url), hash, fork.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return replayed
}

func word(output []byte, i int) *big.Int { return new(big.Int).SetBytes(output[32*i : 32*i+32]) }

func says(result *fork.Result, phrase string) bool {
	return strings.Contains(strings.Join(result.Unknown, " "), phrase)
}

type rpcCall struct {
	ID     json.RawMessage
	Method string
	Params []any
}

// tamper may answer a call in the node's place, with a result or an error. ask gets the node's answer.
type tamper func(c rpcCall, ask func() any) (result any, failure string)

// gateway is a node's front that a test controls.
type gateway struct {
	url string

	mu     sync.Mutex
	bodies map[string]bool
}

// requests counts distinct requests, so that a copy sent to a slow node changes nothing.
func (g *gateway) requests() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.bodies)
}

// plainly refuses what a public node would, before next has its say.
func plainly(next tamper) tamper {
	return func(c rpcCall, ask func() any) (any, string) {
		if strings.HasPrefix(c.Method, "debug_") || c.Method == "eth_createAccessList" || c.Method == "eth_simulateV1" {
			return nil, "method not found"
		}
		if next == nil {
			return nil, ""
		}
		return next(c, ask)
	}
}

func newGateway(t *testing.T, upstream string, change tamper) *gateway {
	t.Helper()
	g, node := &gateway{bodies: map[string]bool{}}, &testchain.Node{URL: upstream}
	answer := func(c rpcCall) map[string]any {
		var result any
		failure := ""
		ask := func() any {
			if err := node.Try(&result, c.Method, c.Params...); err != nil {
				failure = err.Error()
			}
			return result
		}
		if change != nil {
			result, failure = change(c, ask)
		}
		if result == nil && failure == "" {
			ask()
		}
		if failure != "" {
			return map[string]any{"id": c.ID, "error": map[string]any{"code": -32000, "message": failure}}
		}
		return map[string]any{"id": c.ID, "result": result}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var calls []rpcCall
		if json.Unmarshal(body, &calls) != nil {
			var single rpcCall
			_ = json.Unmarshal(body, &single)
			_ = json.NewEncoder(w).Encode(answer(single))
			return
		}
		g.mu.Lock()
		g.bodies[string(body)] = true
		g.mu.Unlock()
		var replies []any
		for _, c := range calls {
			replies = append(replies, answer(c))
		}
		_ = json.NewEncoder(w).Encode(replies)
	}))
	t.Cleanup(server.Close)
	g.url = server.URL
	return g
}
