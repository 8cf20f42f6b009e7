//go:build unix

package acceptance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// Upstream is all that a server talks to: a node, Sourcify, Etherscan and a signature service.
type Upstream struct {
	*Saboteur

	world *World
	kind  NodeKind
	url   string
}

// NodeKind says what a node is like when it has no fault.
type NodeKind struct {
	// Plain refuses tracing and simulation methods.
	Plain bool
	// Behind always answers from the node that lags.
	Behind bool
}

// Alone serves a plain node, with sources that know nothing. Its state may be added to, but not changed.
func Alone(t testchain.TB, node *testchain.Node) *Upstream {
	return (&World{World: &testchain.World{Node: node}, ahead: newMemo(node)}).Upstream(t, NodeKind{Plain: true})
}

// Upstream serves the world until t ends. It has no faults until its Saboteur is started.
func (w *World) Upstream(t testchain.TB, kind NodeKind) *Upstream {
	u := &Upstream{Saboteur: &Saboteur{}, world: w, kind: kind}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /node", u.serveNode)
	mux.HandleFunc("GET /sourcify/v2/contract/{chain}/{address}", u.source(u.sourcify))
	mux.HandleFunc("GET /etherscan/api", u.source(u.etherscan))
	mux.HandleFunc("GET /signatures/", u.source(func(*http.Request) (int, any) {
		return http.StatusOK, Input{"ok": true, "result": Input{"function": Input{}, "event": Input{}}}
	}))
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	u.url = server.URL
	return u
}

// Launch points a server here.
func (u *Upstream) Launch(binary string, flags ...string) Launch {
	return Launch{Binary: binary, Flags: append([]string{"--rpc", u.url + "/node"}, flags...), Env: []string{
		"CHAINTOOL_SOURCIFY_URL=" + u.url + "/sourcify", "CHAINTOOL_ETHERSCAN_URL=" + u.url + "/etherscan/api",
		"CHAINTOOL_SIGNATURES_URL=" + u.url + "/signatures",
	}}
}

type rpcRequest struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

// outcome is the "result" or "error" member of a reply, as JSON text.
type outcome []byte

func rpcError(code int, message string) outcome {
	return fmt.Appendf(nil, `"error":%s`, encode(Input{"code": code, "message": message}))
}

func (u *Upstream) serveNode(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	batch := bytes.HasPrefix(body, []byte("["))
	if !batch {
		body = fmt.Appendf(nil, "[%s]", body)
	}
	var requests []rpcRequest
	if json.Unmarshal(body, &requests) != nil {
		http.Error(w, "not JSON-RPC", http.StatusBadRequest)
		return
	}
	harm := u.draw(nodeFaults)
	if batch {
		requests = harm.rearrange(requests)
	}
	// The reply stays in pieces, since it can be very large.
	var pieces [][]byte
	for i, request := range requests {
		start := fmt.Appendf(nil, `%s{"jsonrpc":"2.0","id":%s,`, ","[:min(i, 1)], request.ID)
		pieces = append(pieces, start, u.answer(request, harm), []byte("}"))
	}
	if batch {
		pieces = slices.Concat([][]byte{[]byte("[")}, pieces, [][]byte{[]byte("]")})
	}
	harm.write(w, r, http.StatusOK, pieces...)
}

func (u *Upstream) answer(request rpcRequest, harm harm) outcome {
	switch method := request.Method; {
	case harm.kind == throttleItems && harm.rng.IntN(2) == 0:
		return rpcError(-32005, "project ID request rate exceeded")
	case u.kind.Plain && (!strings.HasPrefix(method, "eth_") || method == "eth_simulateV1" || method == "eth_createAccessList"):
		return rpcError(-32601, "the method "+method+" does not exist/is not available")
	case u.kind.Behind, harm.kind == lag, harm.kind == lagItems && harm.rng.IntN(2) == 0:
		return u.world.behind.ask(request)
	default:
		return u.world.ahead.ask(request)
	}
}

func (u *Upstream) source(answer func(*http.Request) (int, any)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status, reply := answer(r)
		u.draw(sourceFaults).write(w, r, status, encode(reply))
	}
}

// verified returns the name of the contract at address, if it is one of names.
func (u *Upstream) verified(address string, names ...string) (string, bool) {
	for _, name := range names {
		if u.world.Addresses[name] == common.HexToAddress(address) {
			return name, true
		}
	}
	return "", false
}

func (u *Upstream) sourcify(r *http.Request) (int, any) {
	name, ok := u.verified(r.PathValue("address"), "WETH", "tokenLogic", "v2Router", "safeSingleton")
	if !ok {
		return http.StatusNotFound, Input{"match": nil}
	}
	return http.StatusOK, Input{"match": "exact_match", "abi": u.world.ABIs[name], "compilation": Input{"name": name}}
}

func (u *Upstream) etherscan(r *http.Request) (int, any) {
	row := Input{"ABI": "Contract source code not verified"}
	if name, ok := u.verified(r.FormValue("address"), "v3Router", "NFT"); ok {
		row = Input{"ABI": string(u.world.ABIs[name]), "ContractName": name}
	}
	return http.StatusOK, Input{"status": "1", "message": "OK", "result": []any{row}}
}
