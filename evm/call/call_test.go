package call

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

const neverASymbol = "a symbol never stands for"

func TestASymbolIsNeverARecipientOrSpender(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	market := l.deploy("Market")
	for _, b := range []*Builder{l.declared, l.recovered} {
		for _, spec := range []Spec{
			to(l.dai, "transfer", "USDC", "1"),
			to(l.dai, "approve", "USDC", "1"),
			to(l.dai, "transfer", "TWIN", "1"),
			to(l.dai, "transferFrom", alice, "USDC", "1"),
			to(l.dai, "transfer(address,uint256)", "USDC", "1"),
			to(l.dai, "transfer(address token, uint256 amount)", "USDC", "1"),
			to(l.deploy("NoDecimals"), "approve", "USDC", "1"), // its ABI calls the spender "token"
			to(market, "swapExactTokensForTokens(uint256,uint256,address[],address,uint256)", "1", "1", `["USDC","DAI"]`, "USDC", "1"),
			to(market, "qzxvGive(address,address)", "USDC", bob),
			to(market, "qzxvGive(address,address)", bob, "USDC"),
			to(market, "withdraw(address)", "USDC"), // other contracts call this parameter "token"
			to(bob, "qzxv(address[])", `["USDC"]`),
			{To: "USDC", Value: "1 ether"},
			{To: "USDC", Calldata: "0x", Value: "1"},
		} {
			l.refuses(b, spec, neverASymbol)
		}
		l.converts(b, to(market, "sweepToken(address token, uint256)", "USDC", "1"), l.usdc)
		l.converts(b, Spec{To: "USDC", Calldata: "0x18160ddd"}, l.usdc)
	}
	l.converts(l.declared, to(market, "sweepToken", "USDC", "1"), l.usdc)
	l.converts(l.declared, to(market, "sweepToken(address,uint256)", "USDC", "1"), l.usdc)
	l.refuses(l.declared, to(market, "sweepToken", "TWIN", "1"), "AMBIGUOUS")
	l.refuses(l.declared, to(l.dai, "transfer", "nobody", "1"), "not an address or a name")
	if _, _, err := l.declared.Account(t.Context(), l.client, "from", "USDC"); err == nil {
		t.Error("a symbol was taken for the sender")
	}
	if got, _, err := l.declared.Target(t.Context(), l.client, "address", "USDC"); got != address(l.usdc) {
		t.Errorf("a symbol as the contract: %v", err)
	}
}

func TestTokenParameterNames(t *testing.T) {
	for name, want := range map[string]bool{
		"token": true, "_token": true, "tokenIn": true, "tokenA": true, "token0": true, "asset": true, "path": true, "toToken": true,
		"collateralAsset": true, "tokenAddress": true, "token_out": true, "erc20": true, "ERC20Token": true, "currency1": true, "tokens": true,
		"": false, "to": false, "spender": false, "tokenOwner": false, "tokenTo": false, "tokenRecipient": false, "assetReceiver": false,
		"a": false, "address": false, "tokenSpenderAddress": false,
	} {
		if isToken(name) != want {
			t.Errorf("isToken(%q) = %v", name, !want)
		}
	}
}

func TestAWholeSignatureNeedsNoNode(t *testing.T) {
	t.Parallel()
	node := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the node was asked") }))
	defer node.Close()
	client := must.Get(must.Get(chain.NewPool(chain.Options{RPC: []string{node.URL}, Offline: true})).Client(t.Context(), ""))
	c, err := New(nil, nil).Encode(t.Context(), client, to(alice, "function transfer(address to, uint amount)", bob, "9007199254740993"))
	const want = "0xa9059cbb00000000000000000000000070997970c51812dc3a010c7d01b50e0d17dc79c80000000000000000000000000000000000000000000000000020000000000001"
	if err != nil || hexutil.Encode(c.Data) != want || c.Contract != nil {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestASymbolFollowsTheNodeToAnotherChain(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	for _, want := range []string{l.usdc, "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"} {
		client := must.Get(l.pool.Client(t.Context(), ""))
		if c, err := l.recovered.Encode(t.Context(), client, to("USDC", "transfer(address,uint256)", bob, "1")); err != nil || c.To.Hex() != want {
			t.Errorf("got %+v, %v; want %s", c, err, want)
		}
		l.Call(t, nil, "anvil_setChainId", 8453)
	}
}

func TestAKnownNameCorrectsTheRecoveredTypes(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	opaque := l.Deploy(t, testchain.Compile(t, `pragma solidity ^0.8.20; contract C {
		function qzxvNote(string calldata, bytes32) external {}
	}`)["C"].Code)
	c, err := l.recovered.Build(t.Context(), l.client, to(opaque.Hex(), "qzxvNote", "hi", common.Hash{1}.Hex()), chain.BlockRef{})
	if err != nil || string(c.Data) != string(abi.MustPack("qzxvNote(string,bytes32)", "hi", common.Hash{1})) {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestOnlyERC20CallsAreTheSameForAnyTarget(t *testing.T) {
	entries := []resolve.Entry{{Entry: abi.MustParse("transfer(address,uint256)")}, {Entry: abi.MustParse("approve(address,uint128)")}, {Entry: abi.MustParse("burn(uint256)")}}
	token := &resolve.Contract{Entries: entries, Token: &resolve.Token{Decimals: new(uint8(6))}}
	for _, c := range []struct {
		spec     Spec
		contract *resolve.Contract
		want     bool
	}{
		{to(alice, "transfer", bob, "1"), token, true},
		{to(alice, "transfer(address,uint256)", bob, "1 COIN"), token, true},
		{to(alice, "transfer", `{"to":"`+bob+`","amount":1}`), token, false},
		{to(alice, "approve", bob, "1"), token, false},
		{to(alice, "burn", "1"), token, false},
		{to(alice, "transfer", bob, "1"), &resolve.Contract{Entries: entries}, false},
	} {
		if got := c.spec.isERC20Call(c.contract); got != c.want {
			t.Errorf("%v on %v: got %v", c.spec, c.contract.Token, got)
		}
	}
}

func TestFindingTheFunction(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	market, reads := l.deploy("Market"), l.deploy("Reads")
	want := must.Get(abi.MustParse("qzxvPlus(uint256)").Pack(5))
	selector := hexutil.Encode(want[:4])
	for _, fn := range []string{selector, "qzxvPlus", "function " + selector + "(uint256) view returns (uint256)"} {
		c, err := l.recovered.Build(t.Context(), l.client, to(reads, fn, "5"), chain.BlockRef{})
		if err != nil || string(c.Data) != string(want) {
			t.Errorf("an unnamed function as %s: %v", fn, err)
		}
	}
	// A function that looks like a view can be written to, with value.
	l.converts(l.recovered, Spec{To: reads, Fn: selector, Args: []string{"5"}, Value: "1 wei"}, "1")

	for why, spec := range map[string]Spec{
		"set(string)":             to(market, "set", bob),
		"Did you mean sweepToken": to(market, "sweepTokens", bob, "1"),
		"expected 2 arguments":    to(market, "sweepToken", bob),
		"wrong checksum":          to("0x70997970C51812dc3A010C7d01b50e0d17dc79c8", "set(address)", bob),
		"NO_CONTRACT":             to(bob, "transfer", bob, "1"),
		"cannot be called":        to(market, "event Set(address)", bob),
		"both fn and calldata":    {To: market, Fn: "set", Calldata: "0x00"},
		"without fn":              {To: market, Args: []string{"1"}},
		"has no address":          {Value: "1"},
		"odd number":              {To: market, Calldata: "0x123"},
	} {
		l.refuses(l.declared, spec, why)
	}
	l.refuses(l.recovered, to(reads, "qzxvMinus", "1"), "recovered from bytecode")
	if c := must.Get(l.declared.Build(t.Context(), l.client, Spec{Calldata: "0x6000"}, chain.BlockRef{})); c.To != nil {
		t.Error("a deployment has an address")
	}
}

func TestNamesWorkWhereverAnAddressDoes(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	const universalResolver = "0xeEeEEEeE14D718C2B47D9923Deab1335E144EeEe"
	l.Call(t, nil, "anvil_setCode", universalResolver, l.artifacts["EveryName"].Runtime)
	point := func(at string) {
		l.Call(t, nil, "anvil_setStorageAt", universalResolver, "0x0", common.HexToHash(at))
	}
	point(bob)
	l.converts(l.recovered, to("USDC", "transfer", "Bob.eth", "1 USDC"), l.usdc, bob, "1000000")
	l.converts(l.recovered, Spec{To: "bob.eth", Value: "1 wei"}, bob, "1")
	l.converts(l.recovered, to(alice, "qzxv((address,address[]))", `["bob.eth",["bob.eth"]]`), bob, bob)
	if r := l.read(l.declared, to(l.deploy("Reads"), "caller"), ReadOptions{From: "bob.eth"}); r.Values[0].Value != bob || r.Conversions[0].Field != "from" {
		t.Errorf("a name as the caller: %+v", r)
	}
	point(l.dai)
	l.converts(l.recovered, to("bob.eth", "approve", alice, "1 DAI"), l.dai, e18("1"))
	point("0x0")
	l.refuses(l.recovered, to("USDC", "transfer", "bob.eth", "1"), "has no address")
}
