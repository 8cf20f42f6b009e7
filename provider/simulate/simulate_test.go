package simulate_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
	engine "github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/provider/simulate"
)

type object = map[string]any

func newKit(t *testing.T, url, account string) *action.Kit {
	t.Helper()
	pool := must.Get(chain.NewPool(chain.Options{RPC: []string{url}, Offline: true}))
	t.Cleanup(pool.Close)
	service := must.Get(names.New(names.Options{Pool: pool, Offline: true}))
	resolver := must.Get(resolve.New(resolve.Options{Store: store.Memory(), Names: service, Offline: true}))
	simulator := engine.New(explain.New(resolver, service))
	return must.Get(action.NewKit(action.Options{}, simulate.New(pool, call.New(resolver, service), simulator, account)))
}

// run returns an action's output as a client would read it.
func run[Out any](t *testing.T, kit *action.Kit, name string, input object) (out Out) {
	t.Helper()
	output, err := kit.Call(t.Context(), name, must.Get(json.Marshal(input)))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(must.Get(json.Marshal(output)), &out); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestSimulateASequenceInTokenUnits(t *testing.T) {
	t.Parallel()
	world := testchain.DeFi(t)
	newcomer, weth := world.Accounts["newcomer"], world.Addresses["WETH"]
	kit := newKit(t, world.URL, newcomer.Hex())
	input := object{"to": weth, "fn": "transfer", "args": []any{world.Accounts["bob"], "1.5 WETH"}}
	if out := run[simulate.Output](t, kit, "simulate", input); out.Success || out.Revert == nil {
		t.Errorf("with no WETH: %+v", out)
	}
	input["before"] = []object{{"to": weth, "fn": "deposit", "value": "2 ether"}}
	input["overrides"] = object{newcomer.Hex(): object{"balance": "3 ether"}}
	out := run[simulate.Output](t, kit, "simulate", input)
	if !out.Success || !strings.Contains(out.HumanSummary, "0.5 WETH") || len(out.Conversions) != 2 || out.Fee == nil {
		t.Errorf("got %+v", out)
	}
}

func TestOverridesOfCodeStorageAndTime(t *testing.T) {
	t.Parallel()
	kit := newKit(t, testchain.Anvil(t).URL, testchain.Accounts[0].Hex())
	const slotPlusTime = "0x60015442015f5260205ff3"
	to := testchain.Accounts[1].Hex()
	out := run[simulate.Output](t, kit, "simulate", object{
		"to": to, "calldata": "0x12345678", "time": 4_000_000_000,
		"overrides": object{to: object{"code": slotPlusTime, "storage": object{"0x1": 5}}},
	})
	if got := common.HexToHash(out.ReturnData).Big(); got.Int64() != 4_000_000_005 {
		t.Errorf("got %d", got)
	}
}

func TestBadInputSaysWhatToDo(t *testing.T) {
	t.Parallel()
	kit := newKit(t, testchain.Anvil(t).URL, "")
	pay := fmt.Sprintf(`"from":%q,"to":%[1]q,"value":"1"`, testchain.Accounts[0])
	overrides := func(account string) string {
		return fmt.Sprintf(`%s,"overrides":{%q:%s}`, pay, testchain.Accounts[0], account)
	}
	for fields, phrase := range map[string]string{
		`"to":"` + testchain.Accounts[0].Hex() + `","value":"1"`: "--account",
		pay + `,"fn":"f()","calldata":"0x12"`:                    "both",
		pay + `,"block":"soon"`:                                  "not a block",
		pay + `,"time":"1767225600000"`:                          "in seconds",
		pay + `,"gas":"60000000"`:                                "up to",
		pay + `,"detail":"all"`:                                  "full",
		pay + `,"before":[{"to":"0x12","value":"1"}]`:            "before[0]",
		overrides(`{"state":{}}`):                                "each field is optional",
		overrides(`{"storage":{"0x0":"-1"}}`):                    "storage value",
	} {
		_, err := kit.Call(t.Context(), "simulate", []byte("{"+fields+"}"))
		if err == nil || fault.Is(err, fault.Internal) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v", fields, err)
		}
	}
	for hash, code := range map[string]fault.Code{"0x12": fault.InvalidInput, common.Hash{1}.Hex(): fault.NotFound} {
		if _, err := kit.Call(t.Context(), "decode_tx", must.Get(json.Marshal(object{"hash": hash}))); !fault.Is(err, code) {
			t.Errorf("%s: got %v", hash, err)
		}
	}
}

func TestL1FeeIsInTheCost(t *testing.T) {
	t.Parallel()
	oracle := testchain.Compile(t, `pragma solidity ^0.8.0; contract Oracle {
		function getL1Fee(bytes calldata data) external view returns (uint256) {
			require(data[0] == 0x02 && (data.length > 100) == (block.chainid == 534352)); // Scroll's takes a signed one
			return block.chainid == 5000 ? 250 : 1000;
		}
		function tokenRatio() external pure returns (uint256) { return 4; }
		function getOperatorFee(uint256 gas) external pure returns (uint256) { return gas; }
	}`)["Oracle"]
	const opOracle, opVault = "0x420000000000000000000000000000000000000F", "0x4200000000000000000000000000000000000011"
	for id, address := range map[string]string{
		"8453": opOracle, "5000": opOracle, "777777": opOracle, "534352": "0x5300000000000000000000000000000000000002",
	} {
		node := testchain.Anvil(t, "--chain-id", id)
		if id == "777777" {
			node.Call(t, nil, "anvil_setCoinbase", opVault)
			node.Call(t, nil, "evm_mine")
		}
		kit := newKit(t, node.URL, alice.Hex())
		input := object{"to": bob, "value": "1"}
		if out := run[simulate.Output](t, kit, "simulate", input); !strings.Contains(strings.Join(out.Unknown, " "), "L1 data fee") {
			t.Errorf("%s, with no oracle: %q", id, out.Unknown)
		}
		node.Call(t, nil, "anvil_setCode", address, oracle.Runtime)
		fee := run[simulate.Output](t, kit, "simulate", input).Fee
		total, _ := new(big.Int).SetString(fee.GasPrice, 10)
		total.Mul(total, big.NewInt(21_000)).Add(total, big.NewInt(22_000))
		if digits := strings.TrimLeft(strings.Fields(fee.Formatted)[0], "0."); fee.L1 != "22000" || fee.Total != total.String() || len(digits) > 4 {
			t.Errorf("%s: got %+v", id, fee)
		}
	}
}

func TestDecodeTx(t *testing.T) {
	t.Parallel()
	world := testchain.DeFi(t)
	kit := newKit(t, world.URL, "")
	for _, tx := range world.Transactions {
		input := object{"hash": tx.Hash}
		out := run[simulate.DecodeOutput](t, kit, "decode_tx", input)
		if succeeded := tx.Expected.Status == "success"; *out.Success != succeeded || out.GasUsed != tx.Expected.GasUsed ||
			out.Block != tx.Block || out.Fee == nil || (out.Revert == nil) != succeeded {
			t.Errorf("%s: got %+v", tx.Name, out)
		}
		if size := len(run[json.RawMessage](t, kit, "decode_tx", input)); size > 6000 {
			t.Errorf("%s: a short reply has %d characters", tx.Name, size)
		}
	}

	world.Call(t, nil, "evm_setAutomine", false)
	var hash common.Hash
	transfer := world.Calls[0]
	world.Call(t, &hash, "eth_sendTransaction", chain.CallArgs{From: transfer.From, To: &transfer.To, Data: transfer.Data})
	out := run[simulate.DecodeOutput](t, kit, "decode_tx", object{"hash": hash})
	if out.Status != "pending" || out.Success != nil || !strings.HasPrefix(out.HumanSummary, "Pending") {
		t.Errorf("got %+v", out)
	}
}

func TestOnlyAFinalTransactionMayBeCached(t *testing.T) {
	t.Parallel()
	node := testchain.Anvil(t)
	kit := newKit(t, node.URL, "")
	hash := node.Send(t, testchain.Tx{From: testchain.Accounts[0], To: &testchain.Accounts[1]}).TransactionHash
	for _, final := range []bool{false, true} {
		out, ok := must.Get(kit.Call(t.Context(), "decode_tx", must.Get(json.Marshal(object{"hash": hash})))).(action.Cacheable)
		if !ok || (out.CacheFor() > 0) != final {
			t.Errorf("final %v: got %+v", final, out)
		}
		node.Call(t, nil, "anvil_mine", 80)
	}
}
