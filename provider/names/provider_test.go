package names

import (
	"os"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newKit(t *testing.T, chains ...chain.Chain) *action.Kit {
	pool, err := chain.NewPool(chain.Options{Chains: chains, Offline: true})
	must(t, err)
	t.Cleanup(pool.Close)
	service, err := names.New(names.Options{Pool: pool, Offline: true})
	must(t, err)
	kit, err := action.NewKit(action.Options{}, New(pool, service))
	must(t, err)
	return kit
}

func TestResolveName(t *testing.T) {
	source, err := os.ReadFile("../../evm/names/testdata/ENS.sol")
	must(t, err)
	artifacts := testchain.CompileWith(t, string(source), map[string]any{"viaIR": true})
	node, owner := testchain.Anvil(t, "--chain-id", "1"), testchain.Accounts[0]
	universal, resolver := common.HexToAddress("0xeEeEEEeE14D718C2B47D9923Deab1335E144EeEe"), node.Deploy(t, artifacts["Resolver"].Code)
	node.Call(t, nil, "anvil_setCode", universal, artifacts["UniversalResolver"].Runtime)
	send := func(to common.Address, signature string, values ...any) {
		data, err := abi.MustParse(signature).Pack(values...)
		must(t, err)
		node.Send(t, testchain.Tx{From: owner, To: &to, Data: data})
	}
	hash := common.HexToHash("0xee6c4522aab0003e8d14cd40a6af439055fd2577951148c14b6cea9a53475835")
	send(universal, "setResolver(bytes32,address)", hash, resolver)
	send(resolver, "setAddr(bytes32,uint256,bytes)", hash, 60, owner[:])
	send(universal, "claim(bytes,uint256,string)", owner[:], 60, "vitalik.eth")

	kit := newKit(t, chain.Chain{ID: 1, RPC: []string{node.URL}})
	want := NameOutput{Name: "vitalik.eth", Address: owner.Hex(), ChainID: 1, Source: "ens", CoinType: 60}
	for _, in := range []NameInput{{Name: "Vitalik.eth"}, {Name: "vitalik.eth", Chain: "ethereum"}, {Address: owner.Hex()}, {Name: owner.Hex()}} {
		if got, err := kit.Run[NameOutput](t.Context(), "resolve_name", in); err != nil || got != want {
			t.Errorf("%v: got %v, %v", in, got, err)
		}
	}
	for in, code := range map[NameInput]fault.Code{
		{}: fault.InvalidInput, {Name: "a.eth", Address: owner.Hex()}: fault.InvalidInput, {Address: "0x12"}: fault.InvalidInput,
		{Name: "a_b.eth"}: fault.InvalidInput, {Name: "a.eth", Chain: "nowhere"}: fault.UnknownChain,
		{Name: "vitalik.eth", Chain: "base"}: fault.NotFound,
	} {
		if _, err := kit.Run[NameOutput](t.Context(), "resolve_name", in); !fault.Is(err, code) {
			t.Errorf("%v: got %v, want %s", in, err, code)
		}
	}
}

func TestFindToken(t *testing.T) {
	kit := newKit(t)
	want := TokenOutput{"0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913", "USDC", "USD Coin", 6, 8453, "embedded"}
	for _, query := range []string{"usdc", "USD Coin", strings.ToLower(want.Address)} {
		if got, err := kit.Run[TokenOutput](t.Context(), "find_token", TokenInput{"base", query}); err != nil || got != want {
			t.Errorf("%s: got %v, %v", query, got, err)
		}
	}
	for in, part := range map[TokenInput]string{
		{"base", "ETH"}: "native coin", {"base", testchain.Accounts[0].Hex()}: "no token list",
		{"ethereum", "KNC"}: "AMBIGUOUS", {"", "USDC"}: "no chain", {"base", " "}: "empty",
	} {
		if _, err := kit.Run[TokenOutput](t.Context(), "find_token", in); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%v: got %v, want %q", in, err, part)
		}
	}
}
