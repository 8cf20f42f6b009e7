//go:build unix

package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// memo remembers what a node answered, so that the processor goes to the server under test.
// What has been asked about must not change on the chain.
type memo struct {
	url     string
	client  *http.Client
	answers *lru.Cache[string, func() outcome]
}

func newMemo(node *testchain.Node) *memo {
	answers, _ := lru.New[string, func() outcome](50_000) // the size is valid
	return &memo{node.URL, &http.Client{Transport: &http.Transport{MaxConnsPerHost: 8, MaxIdleConnsPerHost: 8}}, answers}
}

func (m *memo) ask(request rpcRequest) outcome {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, request.Method, request.Params)
	answer, known := m.answers.Get(body)
	if !known {
		answer = sync.OnceValue(func() outcome { return m.post(body) })
		m.answers.Add(body, answer)
	}
	return answer()
}

func (m *memo) post(body string) outcome {
	response, err := m.client.Post(m.url, "application/json", strings.NewReader(body)) //nolint:noctx // anvil, on loopback
	if err != nil {
		return rpcError(-32603, err.Error())
	}
	defer response.Body.Close()
	var reply struct{ Result, Error json.RawMessage }
	switch err := json.NewDecoder(response.Body).Decode(&reply); {
	case err != nil:
		return rpcError(-32603, err.Error())
	case reply.Error != nil:
		return fmt.Appendf(nil, `"error":%s`, reply.Error)
	default:
		return fmt.Appendf(nil, `"result":%s`, reply.Result)
	}
}
