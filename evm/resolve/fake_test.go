package resolve

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/internal/must"
)

// canned is one HTTP reply.
type canned struct {
	status int
	body   string
}

// fakeSource stands in for a service, with replies in the shapes that its documentation gives.
type fakeSource struct {
	URL string

	mu       sync.Mutex
	replies  map[string][]canned // by a part of the URL; the last reply repeats
	fallback canned
	requests []*url.URL
	// before runs ahead of each reply.
	before func(*http.Request)
}

func newFakeSource(t *testing.T) *fakeSource {
	f := &fakeSource{replies: map[string][]canned{}, fallback: sourcifyMiss, before: func(*http.Request) {}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		f.requests = append(f.requests, r.URL)
		reply, before := f.fallback, f.before
		for part, replies := range f.replies {
			if strings.Contains(strings.ToLower(r.URL.String()), part) {
				reply, f.replies[part] = replies[0], replies[min(1, len(replies)-1):]
			}
		}
		f.mu.Unlock()
		before(r)
		w.WriteHeader(reply.status)
		_, _ = io.WriteString(w, reply.body)
	}))
	t.Cleanup(server.Close)
	f.URL = server.URL
	return f
}

func (f *fakeSource) serve(address common.Address, replies ...canned) {
	f.serveAt(address.Hex(), replies...)
}

func (f *fakeSource) serveAt(part string, replies ...canned) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.replies[strings.ToLower(part)] = replies
}

func (f *fakeSource) asked() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.requests)
}

var (
	sourcifyMiss  = canned{404, `{"match":null,"creationMatch":null,"runtimeMatch":null,"chainId":"1","address":"0x00"}`}
	etherscanMiss = etherscanRow(map[string]string{"SourceCode": "", "ABI": "Contract source code not verified"})
	blockPage     = canned{200, "<!DOCTYPE html><title>Just a moment...</title>"}
)

func sourcifyFound(entries json.RawMessage, name string) canned {
	return canned{200, fmt.Sprintf(`{"match":"exact_match","creationMatch":null,"runtimeMatch":"exact_match","chainId":"1","abi":%s,
		"compilation":{"language":"Solidity","compiler":"solc","compilerVersion":"0.8.30","name":%q},"storageLayout":{"storage":[]},
		"userdoc":{"notice":"A coin.","methods":{"constructor":"old style","transfer(address,uint256)":{"notice":"Sends\n coins.\u202e"}},
			"errors":{"TooPoor(uint256)":[{"notice":"Not enough."}]}},
		"devdoc":{"methods":{"transfer(address,uint256)":{"params":{"coins":"in base units"}}}}}`, entries, name)}
}

func etherscanRow(row map[string]string) canned {
	return canned{200, fmt.Sprintf(`{"status":"1","message":"OK","result":[%s]}`, must.Get(json.Marshal(row)))}
}

func etherscanFound(entries json.RawMessage, name, similar string) canned {
	return etherscanRow(map[string]string{
		"SourceCode": `// Max rate limit reached. Contract source code not verified`, "ABI": string(entries), "ContractName": name,
		"CompilerVersion": "v0.8.30+commit.73712a01", "Proxy": "0", "Implementation": "", "SimilarMatch": similar,
	})
}

func etherscanError(reason string) canned {
	return canned{200, fmt.Sprintf(`{"status":"0","message":"NOTOK","result":%q}`, reason)}
}

func blockscoutFound(entries json.RawMessage, verified, changed bool) canned {
	return canned{200, fmt.Sprintf(`{"abi":%s,"name":"Coin","is_verified":%v,"is_changed_bytecode":%v,"proxy_type":null,"implementations":[]}`,
		entries, verified, changed)}
}
