package simulate_test

import (
	"cmp"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// trader makes random transactions on the DeFi world, some of which revert.
type trader struct {
	*rand.Rand
	world *testchain.World
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// amount is worth from a cent to about a million dollars.
func (r trader) amount(token string) *big.Int {
	dollars := map[string]int64{"WETH": 2000, "USD6": 1, "DAI": 1, "GOV": 10, "BCN": 50, "CLN": 2}[token]
	n := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(r.world.Tokens[token].Decimals)+r.Int64N(6)), nil)
	return n.Mul(n, big.NewInt(1+r.Int64N(999))).Div(n, big.NewInt(100*dollars))
}

func (r trader) route(line ...string) (first string, path []common.Address) {
	if r.IntN(2) == 0 {
		slices.Reverse(line)
	}
	start := r.IntN(len(line) - 1)
	for _, token := range line[start:min(len(line), start+2+r.IntN(3))] {
		path = append(path, r.world.Addresses[token])
	}
	return line[start], path
}

func (r trader) next() fork.Message {
	accounts, addresses := r.world.Accounts, r.world.Addresses
	from := accounts[pick(r.Rand, "alice", "bob", "carol", "trader4", "trader5")]
	to := accounts[pick(r.Rand, "alice", "bob", "trader6", "newcomer", "frozenAccount")]
	token, deadline := pick(r.Rand, "WETH", "USD6", "DAI", "GOV", "BCN", "CLN"), 1<<40
	call := func(contract string, value *big.Int, signature string, args ...any) fork.Message {
		return fork.Message{From: from, To: new(addresses[contract]), Value: value, Data: must.Get(abi.MustParse(signature).Pack(args...))}
	}
	switch r.IntN(12) {
	case 0:
		return fork.Message{From: from, To: &to, Value: big.NewInt(r.Int64N(1e18))}
	case 1, 2:
		return call(token, nil, "transfer(address,uint256)", to, r.amount(token))
	case 3:
		return call(token, nil, "approve(address,uint256)", to, r.amount(token))
	case 4:
		return call(token, nil, "transferFrom(address,address,uint256)", to, from, r.amount(token))
	case 5:
		return pick(r.Rand, call("WETH", big.NewInt(r.Int64N(1e18)), "deposit()"), call("WETH", nil, "withdraw(uint256)", r.amount("WETH")))
	case 6:
		return call("NFT", nil, "transferFrom(address,address,uint256)", from, accounts[pick(r.Rand, "alice", "bob")], r.IntN(3))
	case 7:
		path := []common.Address{addresses["WETH"], addresses["USD6"]}
		if r.IntN(2) == 0 {
			return call("v2Router", big.NewInt(r.Int64N(1e18)), "swapExactETHForTokens(uint256,address[],address,uint256)", 0, path, to, deadline)
		}
		slices.Reverse(path)
		return call("v2Router", nil, "swapExactTokensForETH(uint256,uint256,address[],address,uint256)", r.amount("USD6"), 0, path, to, deadline)
	case 8, 9:
		first, path := r.route("CLN", "BCN", "WETH", "USD6", "DAI", "GOV")
		return call("v2Router", nil, "swapExactTokensForTokens(uint256,uint256,address[],address,uint256)", r.amount(first), 0, path, from, deadline)
	default:
		first, path := r.route("WETH", "USD6", "DAI", "GOV")
		packed := path[0].Bytes()
		for _, hop := range path[1:] {
			packed = slices.Concat(packed, []byte{0, 0x0b, 0xb8}, hop[:])
		}
		return call("v3Router", nil, "exactInput((bytes,address,uint256,uint256,uint256))", []any{packed, from, deadline, r.amount(first), 0})
	}
}

// balances reads what every named address holds.
func balances(t *testing.T, world *testchain.World) ledger {
	t.Helper()
	all, balanceOf := ledger{}, abi.MustParse("balanceOf(address)")
	for _, holder := range slices.Concat(slices.Collect(maps.Values(world.Accounts)), slices.Collect(maps.Values(world.Addresses))) {
		var balance chain.Quantity
		world.Call(t, &balance, "eth_getBalance", holder, "latest")
		all.add(holding{explain.Native, holder.Hex()}, balance.Big())
		for _, name := range []string{"WETH", "USD6", "DAI", "GOV", "BCN", "CLN", "NFT"} {
			var output hexutil.Bytes
			token := world.Addresses[name]
			world.Call(t, &output, "eth_call", chain.CallArgs{To: &token, Data: must.Get(balanceOf.Pack(holder))}, "latest")
			all.add(holding{token.Hex(), holder.Hex()}, new(big.Int).SetBytes(output))
		}
	}
	return all
}

// One simulator serves all, so its cache is always one transaction out of date.
func TestRandomTransactionsEqualTheMinedOnes(t *testing.T) {
	t.Parallel()
	world := testchain.DeFi(t)
	world.Call(t, nil, "evm_setAutomine", true)
	simulator, client := connect(t, testchain.Slow(t, world.URL, "--plain", "--delay-ms", "0").URL)
	random, expected, reverts := trader{rand.New(rand.NewPCG(5, 500)), world}, balances(t, world), 0
	for i := range 500 {
		m := random.next()
		report := must.Get(simulator.Run(t.Context(), client, []fork.Message{m}, simulate.Options{EstimateGas: true}))
		m.Gas = cmp.Or(report.Trace.Txs[0].GasLimit, 2_000_000)
		var receipt chain.Receipt
		hash := world.Send(t, callArgs(m)).TransactionHash
		world.Call(t, &receipt, "eth_getTransactionReceipt", hash)
		if err := checkReceipt(report, &receipt); err != nil {
			t.Fatalf("transaction %d (%x): %v", i, m.Data, err)
		}
		if i%10 == 0 {
			mined := must.Get(simulator.Mined(t.Context(), client, hash))
			if err := checkReceipt(mined.Report, &receipt); err != nil || !slices.Equal(mined.AssetChanges, report.AssetChanges) {
				t.Fatalf("replay of transaction %d: %v, %v", i, err, mined.AssetChanges)
			}
		}
		fee := new(big.Int).Mul(receipt.EffectiveGasPrice, new(big.Int).SetUint64(receipt.GasUsed))
		expected.addReport(report).add(holding{explain.Native, m.From.Hex()}, fee.Neg(fee))
		if !receipt.Success {
			reverts++
		}
	}
	if got := balances(t, world); !got.equal(expected) {
		t.Errorf("the predicted changes do not add up to the balances:\n%v\n%v", expected, got)
	}
	if reverts < 25 || reverts > 250 {
		t.Errorf("%d of 500 reverted, which tests too little", reverts)
	}
}
