// Package registrytest deploys and fills registries on a development node, for tests and benchmarks.
// It encodes with go-ethereum, not with the code under test.
package registrytest

import (
	"bytes"
	_ "embed"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/contracts"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

//go:embed Fixtures.sol
var fixtures string

// Entry is the arguments of register.
type Entry struct {
	Name, Desc           string
	ABITypes, Categories []string
	Target, Owner        common.Address
}

// Named returns a well-formed entry.
func Named(name string, owner common.Address) Entry {
	return Entry{Name: name, ABITypes: []string{"function ping()"}, Categories: []string{"misc"}, Owner: owner}
}

// Registry is a deployed registry.
type Registry struct {
	*testchain.Node
	Address common.Address

	t        testchain.TB
	artifact *contracts.Artifact
}

// Extended deploys our contract, open to all, from the first account.
func Extended(t testchain.TB, node *testchain.Node) *Registry {
	artifact := contracts.Registry.Artifact()
	return &Registry{node, node.Deploy(t, artifact.Creation()), t, artifact}
}

// Original deploys a contract that has only the original interface.
func Original(t testchain.TB, node *testchain.Node) *Registry {
	return &Registry{node, node.Deploy(t, fixture(t, "Original").Code), t, contracts.Registry.Artifact()}
}

func fixture(t testchain.TB, name string) testchain.Artifact {
	return testchain.CompileWith(t, fixtures, map[string]any{"viaIR": true})[name]
}

// Words returns categories as the contract takes them.
func Words(categories ...string) [][32]byte {
	words := make([][32]byte, len(categories))
	for i, category := range categories {
		copy(words[i][:], category)
	}
	return words
}

// RegisterData is the calldata that registers e.
func (r *Registry) RegisterData(e Entry) []byte {
	return r.Calldata("register", e.Name, e.Desc, e.ABITypes, Words(e.Categories...), e.Target, e.Owner)
}

// UpdateData is the calldata that puts e in place of a tool.
func (r *Registry) UpdateData(index int, e Entry) []byte {
	return r.Calldata("update", big.NewInt(int64(index)), e.Name, e.Desc, e.ABITypes, Words(e.Categories...), e.Target)
}

// RetireData is the calldata that retires a tool.
func (r *Registry) RetireData(index int) []byte {
	return r.Calldata("retire", big.NewInt(int64(index)))
}

// Calldata encodes any call of the registry.
func (r *Registry) Calldata(function string, args ...any) []byte {
	return r.artifact.Calldata(function, args...)
}

// Write mines a call that must succeed.
func (r *Registry) Write(from common.Address, data []byte) testchain.Receipt {
	r.t.Helper()
	return r.mine(testchain.Tx{From: from, To: &r.Address, Data: data, Gas: 16_000_000})
}

// Register adds an entry.
func (r *Registry) Register(from common.Address, e Entry) {
	r.t.Helper()
	r.Write(from, r.RegisterData(e))
}

// RegisterAll adds entries through a contract, which is their registrant. More than 20 need a node
// that was started with --disable-block-gas-limit.
func (r *Registry) RegisterAll(entries []Entry) {
	r.t.Helper()
	artifact := fixture(r.t, "Relay")
	relay := r.Deploy(r.t, artifact.Code)
	relayABI, err := abi.JSON(bytes.NewReader(artifact.ABI))
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	for some := range slices.Chunk(entries, 500) {
		var calls [][]byte
		for _, e := range some {
			calls = append(calls, r.RegisterData(e))
		}
		data := (&contracts.Artifact{ABI: relayABI}).Calldata("relay", r.Address, calls)
		r.mine(testchain.Tx{From: testchain.Accounts[0], To: &relay, Data: data, Gas: hexutil.Uint64(len(some) * 1_400_000)})
	}
}

func (r *Registry) mine(tx testchain.Tx) testchain.Receipt {
	r.t.Helper()
	receipt := r.Send(r.t, tx)
	if receipt.Status != 1 {
		r.t.Fatalf("the call %x of the registry reverted", tx.Data[:4])
	}
	return receipt
}

const vocabulary = "token swap pool vault stake reward bridge oracle price lend borrow collateral vote proposal mint burn " +
	"collection auction bid royalty stream vesting airdrop claim name domain wallet guardian escrow invoice payroll lottery " +
	"game quest badge ticket index option future yield insurance grant donation subscription the of and for with a"

// Sample returns made-up entries, the same each time: 20 words of description, 3 functions, 2 categories.
func Sample(count int) []Entry {
	words, random := strings.Fields(vocabulary), rand.New(rand.NewPCG(1, 2))
	word := func() string { return words[random.IntN(len(words))] }
	entries := make([]Entry, count)
	for i := range entries {
		e := Entry{Name: fmt.Sprintf("%s %s n%d", word(), word(), i), Categories: []string{word(), word()}, Target: common.BigToAddress(big.NewInt(int64(i)))}
		for range 20 {
			e.Desc += word() + " "
		}
		for range 3 {
			e.ABITypes = append(e.ABITypes, fmt.Sprintf("function %sOf(address account) view returns (uint256)", word()))
		}
		entries[i] = e
	}
	return entries
}
