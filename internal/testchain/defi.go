package testchain

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// World is an anvil that holds what tools/defi-chain.mjs deploys, with that script's manifest.
type World struct {
	*Node     `json:"-"`
	ChainID   uint64
	HeadBlock uint64
	Accounts  map[string]common.Address
	Addresses map[string]common.Address
	Tokens    map[string]struct {
		Address  common.Address
		Decimals uint8
		Proxy    string
	}
	Calls        []ReadyCall
	Transactions []MinedTx
	ABIs         map[string]json.RawMessage
}

// ReadyCall is a call that is valid at the head block, with what mining it gave.
type ReadyCall struct {
	Name     string
	From, To common.Address
	Data     hexutil.Bytes
	Value    string
	Gas      uint64
	Expected Outcome
}

// MinedTx is a transaction in the world's history.
type MinedTx struct {
	Name         string
	Hash         common.Hash
	Block, Index uint64
	Expected     Outcome
}

// Outcome is what anvil did. Status is "success" or "reverted"; Token is a name in
// [World.Addresses] or "ETH".
type Outcome struct {
	Status         string
	GasUsed        uint64
	LogCount       int
	Output         hexutil.Bytes
	BalanceChanges []struct {
		Token  string
		Holder common.Address
		Delta  string
	}
}

// recording is a manifest and the calls that build its world, which replay far faster than the script runs.
type recording struct {
	Manifest json.RawMessage
	Writes   []rpcCall
}

type rpcCall struct {
	Method string
	Params []json.RawMessage
}

// DeFi starts a fresh copy of the world.
func DeFi(t TB) *World {
	t.Helper()
	script, err := os.ReadFile(filepath.Join(Root(t), "tools", "defi-chain.mjs"))
	must(t, err)
	var recorded recording
	must(t, json.Unmarshal(cached(t, script, func() []byte { return record(t) }), &recorded))

	world := &World{Node: emptyWorld(t)}
	must(t, json.Unmarshal(recorded.Manifest, world))
	for _, call := range recorded.Writes {
		params := make([]any, len(call.Params))
		for i, param := range call.Params {
			params[i] = param
		}
		world.Call(t, nil, call.Method, params...)
	}
	return world
}

func emptyWorld(t TB) *Node { return Anvil(t, "--timestamp", "1767225600") }

func record(t TB) []byte {
	t.Helper()
	upstream, err := url.Parse(emptyWorld(t).URL)
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(upstream)
	var (
		mu       sync.Mutex
		recorded recording
	)
	recorder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var batch []rpcCall
		_ = json.Unmarshal(body, &batch) // the script always sends batches
		mu.Lock()
		for _, call := range batch {
			if call.Method == "eth_sendTransaction" || strings.HasPrefix(call.Method, "evm_") || strings.HasPrefix(call.Method, "anvil_") {
				recorded.Writes = append(recorded.Writes, call)
			}
		}
		mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, r)
	}))
	defer recorder.Close()
	manifest := runNode(t, nil, "defi-chain.mjs", recorder.URL, "--abis")
	mu.Lock()
	defer mu.Unlock()
	recorded.Manifest = manifest
	data, err := json.Marshal(recorded)
	must(t, err)
	return data
}
