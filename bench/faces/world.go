//go:build unix

package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/registry/registrytest"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

//go:embed Fixtures.sol
var fixtures string

const (
	pay           = "pay((address,uint256)[])"
	ensName       = "alice.eth"
	registryTools = 100
)

// world is the DeFi world, with what the other actions need, and a home folder that points at it.
type world struct {
	testchain.TB
	*testchain.World
	home                string
	alice, bob          common.Address
	payroll, vault, ens common.Address
	mainnet             *testchain.Node
	artifacts           map[string]testchain.Artifact
}

func newWorld(t testchain.TB) *world {
	w := &world{TB: t, World: testchain.DeFi(t)}
	w.alice, w.bob = w.Accounts["alice"], w.Accounts["bob"]
	var err error
	w.home, err = os.MkdirTemp("", "bench-faces")
	w.check(err)
	t.Cleanup(func() { _ = os.RemoveAll(w.home) })

	w.artifacts = testchain.Compile(t, fixtures+wideContract(40)+wideContract(400))
	w.payroll = w.Deploy(t, w.artifacts["Payroll"].Code)
	w.vault = w.Deploy(t, slices.Concat(w.artifacts["Vault"].Code, common.LeftPadBytes(w.payroll[:], 32)))
	w.transact(w.Node, w.alice, w.payroll, "mint(address,uint256)", w.alice, big.NewInt(9e18))
	w.transact(w.Node, w.alice, w.payroll, "approve(address,uint256)", w.vault, big.NewInt(1e18))
	w.transact(w.Node, w.alice, w.vault, "deposit(uint256,address)", big.NewInt(1e18), w.alice)
	w.deployENS()

	w.write("tokens.json", w.json(object{"tokens": []object{
		{"chainId": w.ChainID, "address": w.Addresses["USD6"], "symbol": "USD6", "name": "USD6", "decimals": 6},
		{"chainId": w.ChainID, "address": w.Addresses["WETH"], "symbol": "WETH", "name": "Wrapped Ether", "decimals": 18},
	}}))
	w.write("config.toml", fmt.Sprintf("rpc = [%q]\noffline = true\naccount = %q\ntoken_lists = [%q]\n"+
		"[[chain]]\nid = 1\nrpc = [%q]\n[[registry]]\naddress = %q\n",
		w.URL, w.alice.Hex(), w.path("tokens.json"), w.mainnet.URL, w.deployRegistry().Hex()))
	w.write("policy.toml", fmt.Sprintf("sign_in = [\"app.example.org\"]\n"+
		"[[limit]]\nchain = %d\nasset = %q\nper_tx = \"1 PAY\"\nper_day = \"100 PAY\"\n", w.ChainID, w.payroll.Hex()))
	return w
}

// wideContract is the source of a contract with that many functions, whose names no table knows.
func wideContract(functions int) string {
	var source strings.Builder
	fmt.Fprintf(&source, "contract Wide%d {\n", functions)
	for i := range functions {
		fmt.Fprintf(&source, "uint%d public gauge%dOf%d;\n", 8*(i%32+1), i, functions)
	}
	return source.String() + "}\n"
}

// deployENS starts a second chain, with Ethereum's id and the stand-in for ENS that the tests use.
func (w *world) deployENS() {
	source, err := os.ReadFile(filepath.Join(testchain.Root(w), "evm", "names", "testdata", "ENS.sol"))
	w.check(err)
	artifacts := testchain.CompileWith(w, string(source), map[string]any{"viaIR": true})
	w.mainnet, w.ens = testchain.Anvil(w, "--chain-id", "1"), common.HexToAddress("0xeEeEEEeE14D718C2B47D9923Deab1335E144EeEe")
	w.mainnet.Call(w, nil, "anvil_setCode", w.ens, artifacts["UniversalResolver"].Runtime)
	resolver, node := w.mainnet.Deploy(w, artifacts["Resolver"].Code), make([]byte, 32)
	for _, label := range slices.Backward(strings.Split(ensName, ".")) {
		node = crypto.Keccak256(node, crypto.Keccak256([]byte(label)))
	}
	w.transact(w.mainnet, w.alice, w.ens, "setResolver(bytes32,address)", node, resolver)
	w.transact(w.mainnet, w.alice, resolver, "setAddr(bytes32,uint256,bytes)", node, big.NewInt(60), w.alice[:])
}

// deployRegistry returns a registry whose tool 0 is alice's, and can be called.
func (w *world) deployRegistry() common.Address {
	registry := registrytest.Extended(w, w.Node)
	registry.Register(w.alice, registrytest.Entry{
		Name: "payroll", Desc: "balances", Categories: []string{"token"}, Target: w.payroll, Owner: w.alice,
		ABITypes: []string{"function balanceOf(address account) view returns (uint256)"},
	})
	for some := range slices.Chunk(registrytest.Sample(registryTools-1), 11) {
		registry.RegisterAll(some)
	}
	return registry.Address
}

func (w *world) transact(node *testchain.Node, from, to common.Address, signature string, values ...any) common.Hash {
	receipt := node.Send(w, testchain.Tx{From: from, To: &to, Data: w.pack(signature, values...), Gas: 16_000_000})
	if receipt.Status != 1 {
		w.Fatalf("%s reverted", signature)
	}
	return receipt.TransactionHash
}

func (w *world) pack(signature string, values ...any) []byte {
	data, err := abi.MustParse(signature).Pack(values...)
	w.check(err)
	return data
}

// payments returns that many pairs of an address and an amount.
func payments(count int) []any {
	list := make([]any, count)
	for i := range list {
		list[i] = []any{common.BytesToAddress(crypto.Keccak256(fmt.Append(nil, count, i))), big.NewInt(int64(1000 + i))}
	}
	return list
}

func (w *world) readyCall(name string) testchain.ReadyCall {
	return w.Calls[slices.IndexFunc(w.Calls, func(c testchain.ReadyCall) bool { return c.Name == name })]
}

func (w *world) minedTx(name string) common.Hash {
	return w.Transactions[slices.IndexFunc(w.Transactions, func(tx testchain.MinedTx) bool { return tx.Name == name })].Hash
}

func (w *world) path(name string) string { return filepath.Join(w.home, name) }

func (w *world) write(name, content string) {
	w.check(os.WriteFile(w.path(name), []byte(content), 0o600))
}

func (w *world) json(value any) string {
	data, err := json.Marshal(value)
	w.check(err)
	return string(data)
}

func (w *world) check(err error) {
	if err != nil {
		w.Fatalf("%v", err)
	}
}
