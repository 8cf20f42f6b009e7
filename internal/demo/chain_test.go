package demo_test

import (
	"math/big"
	"os"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/ethclient"

	"github.com/chaintool-go/chaintool/contracts"
	"github.com/chaintool-go/chaintool/internal/demo"
	"github.com/chaintool-go/chaintool/internal/must"
)

func TestChain(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("TMPDIR", home)
	t.Chdir(home)
	chain := must.Get(demo.Start(demo.Options{}))
	client := must.Get(ethclient.Dial(chain.URL))
	ctx, token := t.Context(), contracts.DemoToken.Artifact()
	balance := func(holder common.Address, block *big.Int) int64 {
		call := ethereum.CallMsg{To: &chain.Token, Data: token.Calldata("balanceOf", holder)}
		return new(big.Int).SetBytes(must.Get(client.CallContract(ctx, call, block))).Int64()
	}

	var hash common.Hash
	transfer := map[string]any{
		"from": chain.User.Address, "to": chain.Token,
		"data": hexutil.Bytes(token.Calldata("transfer", chain.Friend.Address, big.NewInt(1_500_000))),
	}
	if err := client.Client().Call(&hash, "eth_sendTransaction", transfer); err != nil {
		t.Fatal(err)
	}
	if receipt := must.Get(client.TransactionReceipt(ctx, hash)); receipt.Status != 1 || receipt.BlockNumber.Int64() != 2 {
		t.Errorf("receipt = %+v, want a success in block 2", receipt)
	}
	if now, before := balance(chain.Friend.Address, nil), balance(chain.Friend.Address, big.NewInt(1)); now != 1_500_000 || before != 0 {
		t.Errorf("the friend has %d and had %d", now, before)
	}
	if logs := must.Get(client.FilterLogs(ctx, ethereum.FilterQuery{Addresses: []common.Address{chain.Token}})); len(logs) != 3 {
		t.Errorf("the token has %d logs, want the upgrade, the mint and the transfer", len(logs))
	}

	raw := types.MustSignNewTx(chain.Friend.Key, types.LatestSignerForChainID(big.NewInt(demo.ChainID)),
		&types.DynamicFeeTx{To: &chain.User.Address, Gas: 21_000, GasFeeCap: big.NewInt(2e9), GasTipCap: big.NewInt(1)})
	if err := client.SendTransaction(ctx, raw); err != nil {
		t.Fatal(err)
	}
	if receipt := must.Get(client.TransactionReceipt(ctx, raw.Hash())); receipt.Status != 1 {
		t.Error("the raw transaction failed")
	}

	var trace struct{ Calls []struct{ Type string } }
	err := client.Client().Call(&trace, "debug_traceCall", transfer, "latest", map[string]string{"tracer": "callTracer"})
	if err != nil || len(trace.Calls) != 1 || trace.Calls[0].Type != "DELEGATECALL" {
		t.Errorf("trace = %+v, %v", trace, err)
	}
	if err := client.Client().Call(nil, "debug_standardTraceBlockToFile", hash); err == nil || err.(interface{ ErrorCode() int }).ErrorCode() != -32601 { //nolint:errorlint // never wrapped
		t.Errorf("a method that writes files answered %v", err)
	}

	if err := chain.Close(); err != nil {
		t.Fatal(err)
	}
	if left := must.Get(os.ReadDir(home)); len(left) > 0 {
		t.Errorf("the chain left %v behind", left)
	}
}

func TestTheManualHasTheChainsAddresses(t *testing.T) {
	manual := string(must.Get(os.ReadFile("../../docs/start.md")))
	chain := must.Get(demo.Start(demo.Options{}))
	t.Cleanup(func() { _ = chain.Close() })
	for name, address := range map[string]common.Address{
		"CHAINTOOL_ACCOUNT": chain.User.Address, "TOKEN": chain.Token, "BANK": chain.PiggyBank, "FRIEND": chain.Friend.Address,
	} {
		if line := name + "=" + address.Hex(); !strings.Contains(manual, line) {
			t.Errorf("docs/start.md lacks %s", line)
		}
	}
}
