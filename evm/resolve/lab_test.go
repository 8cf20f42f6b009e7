package resolve

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

//go:embed testdata/Proxies.sol
var proxiesSource string

var deployer = testchain.Accounts[0]

// lab is a chain on which to deploy the test contracts.
type lab struct {
	*testchain.Node
	t         *testing.T
	artifacts map[string]testchain.Artifact
	client    *chain.Client
}

func newLab(t *testing.T, flags ...string) *lab {
	l := &lab{Node: testchain.Anvil(t, flags...), t: t, artifacts: testchain.Compile(t, proxiesSource)}
	l.client = clientFor(t, l.URL)
	return l
}

func clientFor(t *testing.T, url string) *chain.Client {
	pool := must.Get(chain.NewPool(chain.Options{RPC: []string{url}, Offline: true}))
	t.Cleanup(pool.Close)
	return must.Get(pool.Client(t.Context(), ""))
}

// offline returns a resolver that asks only the URLs in opts.
func offline(opts Options) *Resolver {
	opts.Offline = true
	return must.Get(New(opts))
}

func (l *lab) deploy(name string, args ...any) common.Address {
	return l.deployArtifact(l.artifacts[name], args...)
}

func (l *lab) deployArtifact(a testchain.Artifact, args ...any) common.Address {
	var params []abi.Param
	for _, e := range must.Get(abi.Parse(a.ABI)) {
		if e.Kind == abi.Constructor {
			params = e.Inputs
		}
	}
	return l.Deploy(l.t, slices.Concat([]byte(a.Code), must.Get(abi.Pack(params, args))))
}

// published returns an artifact that a package in tools/ ships.
func (l *lab) published(path string) testchain.Artifact {
	var file struct {
		ABI      json.RawMessage
		Bytecode hexutil.Bytes
	}
	if err := json.Unmarshal(must.Get(os.ReadFile(filepath.Join(testchain.Root(l.t), "tools", "node_modules", path))), &file); err != nil {
		l.t.Fatal(err)
	}
	return testchain.Artifact{ABI: file.ABI, Code: file.Bytecode}
}

// place puts runtime code, in which <A> stands for target, at a new address.
func (l *lab) place(code string, target common.Address) common.Address {
	runtime := common.FromHex(strings.ReplaceAll(code, "<A>", common.Bytes2Hex(target[:])))
	address := common.BytesToAddress(crypto.Keccak256(runtime))
	l.setCode(address, runtime)
	return address
}

func (l *lab) setCode(address common.Address, code []byte) {
	l.Call(l.t, nil, "anvil_setCode", address, hexutil.Bytes(code))
}

func (l *lab) setSlot(address common.Address, slot common.Hash, value common.Address) {
	l.Call(l.t, nil, "anvil_setStorageAt", address, slot, common.BytesToHash(value[:]))
}

func (l *lab) send(to common.Address, signature string, args ...any) {
	if l.Send(l.t, testchain.Tx{From: deployer, To: &to, Data: must.Get(abi.MustParse(signature).Pack(args...))}).Status != 1 {
		l.t.Fatalf("%s reverted", signature)
	}
}

func (l *lab) readAddress(to common.Address, signature string, args ...any) common.Address {
	var output hexutil.Bytes
	l.Call(l.t, &output, "eth_call", testchain.Tx{From: deployer, To: &to, Data: must.Get(abi.MustParse(signature).Pack(args...))}, "latest")
	return common.BytesToAddress(output)
}

func (l *lab) resolve(r *Resolver, address common.Address) *Contract {
	l.t.Helper()
	c, err := r.Resolve(l.t.Context(), l.client, address, chain.BlockRef{})
	if err != nil {
		l.t.Fatal(err)
	}
	return c
}

// proxyTo deploys OpenZeppelin 5's ERC1967Proxy, which insists on a first call.
func (l *lab) proxyTo(logic common.Address) common.Address {
	return l.deploy("ERC1967Proxy", logic, selDecimals[:])
}

func selector(signature string) [4]byte { return abi.MustParse(signature).Selector() }

func function(c *Contract, signature string) Entry {
	e, _ := c.Function(selector(signature))
	return e
}

func offers(c *Contract, signature string) bool {
	_, ok := c.Function(selector(signature))
	return ok
}

func hasNote(c *Contract, words string) bool {
	return slices.ContainsFunc(c.Notes, func(note string) bool { return strings.Contains(note, words) })
}

const transfer = "transfer(address,uint256)"
