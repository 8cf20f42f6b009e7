package names

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

var alice, bob, carol, dave = testchain.Accounts[0], testchain.Accounts[1], testchain.Accounts[2], testchain.Accounts[3]

// The modes of the Wildcard contract.
const (
	batched = iota
	direct
	endless
	impostor
)

// world is an anvil chain with the contracts of testdata/ENS.sol.
type world struct {
	*testchain.Node
	t         *testing.T
	id        uint64
	artifacts map[string]testchain.Artifact
	registry  common.Address
	resolver  common.Address
}

func newWorld(t *testing.T, id uint64, contract string, registry common.Address) *world {
	source, err := os.ReadFile("testdata/ENS.sol")
	if err != nil {
		t.Fatal(err)
	}
	w := &world{Node: testchain.Anvil(t, "--chain-id", fmt.Sprint(id)), t: t, id: id, registry: registry}
	w.artifacts = testchain.CompileWith(t, string(source), map[string]any{"viaIR": true})
	w.Call(t, nil, "anvil_setCode", registry, w.artifacts[contract].Runtime)
	w.resolver = w.Deploy(t, w.artifacts["Resolver"].Code)
	return w
}

func newENS(t *testing.T) *world {
	return newWorld(t, mainnetID, "UniversalResolver", common.HexToAddress(universalResolver))
}

func (w *world) send(to common.Address, signature string, values ...any) {
	w.t.Helper()
	if w.Send(w.t, testchain.Tx{From: alice, To: &to, Data: abi.MustPack(signature, values...)}).Status != 1 {
		w.t.Fatalf("%s failed", signature)
	}
}

func (w *world) setAddress(name string, coinType uint64, value []byte) {
	w.send(w.registry, "setResolver(bytes32,address)", namehash(name), w.resolver)
	w.send(w.resolver, "setAddr(bytes32,uint256,bytes)", namehash(name), coinType, value)
}

func (w *world) setWildcard(name string, mode int, urls ...string) {
	resolver := w.Deploy(w.t, append(bytes.Clone(w.artifacts["Wildcard"].Code), packArguments("uint8,string[]", mode, urls)...))
	w.send(w.registry, "setResolver(bytes32,address)", namehash(name), resolver)
}

// serviceOn reaches only the given worlds. With a gateway it trusts that one's certificate and address.
func serviceOn(t *testing.T, g *gateway, worlds ...*world) *Service {
	options := chain.Options{Offline: true}
	for _, w := range worlds {
		options.Chains = append(options.Chains, chain.Chain{ID: w.id, RPC: []string{w.URL}})
	}
	pool, err := chain.NewPool(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	s, err := New(Options{Pool: pool})
	if err != nil {
		t.Fatal(err)
	}
	if g != nil {
		client := g.client()
		s.gateway = func() *http.Client { return client }
	}
	return s
}

// gateway gives bob's address for names whose first label is "pay", and 404 for others.
type gateway struct {
	*httptest.Server
	plain *httptest.Server
	hits  atomic.Int32
}

const secret = "SECRET-OF-THE-GATEWAY"

func newGateway(t *testing.T) *gateway {
	g := &gateway{}
	g.Server, g.plain = httptest.NewTLSServer(g), httptest.NewServer(g)
	t.Cleanup(g.Close)
	t.Cleanup(g.plain.Close)
	return g
}

func (g *gateway) client() *http.Client {
	own := netip.MustParseAddrPort(g.Listener.Addr().String()).Addr()
	client := newGatewayClient(func(ip netip.Addr) bool { return ip == own })
	client.Transport.(*http.Transport).TLSClientConfig = g.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	return client
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.hits.Add(1)
	var request struct{ Data, Sender string }
	switch first := strings.Split(r.URL.Path, "/")[1]; {
	case first == "get" && r.Method == http.MethodGet:
		request.Sender, request.Data = path.Base(path.Dir(r.URL.Path)), path.Base(r.URL.Path)
	case first == "post" && r.Header.Get("Content-Type") == "application/json":
		_ = json.NewDecoder(r.Body).Decode(&request) // a bad body is refused below
	case first == "redirect":
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusTemporaryRedirect)
		return
	case first == "huge":
		fmt.Fprintf(w, `{"data":"0x%s"}`, strings.Repeat("00", maxGatewayBytes))
		return
	case first == "junk":
		fmt.Fprint(w, secret)
		return
	case first == "silent":
		<-r.Context().Done()
		panic(http.ErrAbortHandler) // returning would race an empty reply against the time-out
	case first == "forbidden":
		http.Error(w, secret, http.StatusForbidden)
		return
	default:
		http.Error(w, secret, http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if !common.IsHexAddress(request.Sender) || !bytes.HasPrefix(common.FromHex(request.Data), []byte("\x03pay")) {
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, `{"message":"no such name"}`)
		return
	}
	fmt.Fprintf(w, `{"data":%q}`, hexutil.Encode(packArguments("address", bob)))
}
