package inspect_test

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func TestPlainCalls(t *testing.T) {
	w := testchain.DeFi(t)
	kit, usd, router := newKit(t, w.URL), w.Addresses["USD6"], w.Addresses["v2Router"]
	for _, c := range w.Calls {
		in := calling(c.From, c.To, c.Data)
		in["value"] = c.Value
		if a := ask(t, kit, in); c.Expected.Status == "success" {
			a.wantAlarms().wantSummary("would succeed")
		} else {
			a.wantAlarms(inspect.RiskFails)
		}
	}
	for _, from := range []common.Address{alice, none} {
		ask(t, kit, calling(from, usd, encode(transfer, stranger, 1_500_000))).wantAlarms().wantSummary("a transfer of 1.5 USD6 to " + stranger.Hex())
		ask(t, kit, calling(from, usd, encode(approve, router, 5))).wantAlarms()
		ask(t, kit, calling(from, usd, encode(approve, stranger, infinite))).
			wantAlarms(explain.RiskUnlimitedApproval, explain.RiskApprovalToAccount).wantSummary("unlimited USD6", "High risk")
		ask(t, kit, calling(from, w.Addresses["NFT"], encode("setApprovalForAll(address,bool)", router, true))).wantAlarms(explain.RiskOperatorApproval)
		ask(t, kit, calling(from, w.Addresses["NFT"], encode(approve, router, 1))).wantAlarms().wantSummary("NFT #1")
		ask(t, kit, calling(from, usd, encode(transfer, usd, 1))).wantAlarms(explain.RiskLostRecipient)
		ask(t, kit, calling(from, stranger, encode(transfer, alice, 1))).wantAlarms(explain.RiskNoCode)
	}
	ask(t, kit, calling(deployer, w.Addresses["beacon"], encode("transferOwnership(address)", stranger))).wantAlarms(explain.RiskControl)
	ask(t, kit, input{"from": alice.Hex(), "to": stranger.Hex(), "value": "0.5 ether"}).wantAlarms().wantSummary("a transfer of 0.5 ETH")

	// WETH9's compiler ignores what is above an address.
	dirty := encode(approve, router, infinite)
	dirty[4] = 0xff
	ask(t, kit, calling(none, w.Addresses["WETH"], dirty)).wantSummary("unlimited WETH")

	a := ask(t, kit, calling(alice, usd, append(encode(transfer, stranger, 1), 0xca, 0xfe))).wantAlarms()
	if a.Call.Extra != "0xcafe" || !strings.Contains(asJSON(a.Risks), inspect.RiskExtraBytes) {
		t.Errorf("%s", asJSON(a.Explanation))
	}
}

func TestWithoutAChain(t *testing.T) {
	kit := newKit(t)
	ask(t, kit, input{"calldata": hexutil.Encode(encode(approve, stranger, infinite))}).wantAlarms(explain.RiskUnlimitedApproval)
	a := ask(t, kit, input{"to": hexutil.Encode(encode("zzUnheardOf(address,uint256,string,address[])", stranger, 5, "hello", []common.Address{alice, stranger}))}).
		wantAlarms(explain.RiskRecoveredABI)
	if a.Call.Confidence != "inferred" || !strings.HasSuffix(a.Call.Signature, "(address, uint256, string, address[])") || len(a.Unknown) == 0 {
		t.Errorf("%s", asJSON(a.Explanation))
	}

	for data, want := range map[string]string{
		string(encode("Error(string)", "too\nlate")):                                           `"too\nlate"`,
		string(encode("Panic(uint256)", 0x11)):                                                 "arithmetic overflow",
		string(encode("ERC20InsufficientAllowance(address,uint256,uint256)", stranger, 1, 20)): "needed: 20",
	} {
		for _, field := range []string{"calldata", "revertData"} {
			if a := ask(t, kit, input{field: hexutil.Encode([]byte(data))}).wantSummary(want); a.Kind != inspect.KindRevert {
				t.Errorf("kind %s", a.Kind)
			}
		}
	}
	for _, in := range []input{{}, {"to": stranger.Hex()}, {"calldata": "0x1", "to": stranger.Hex()}, {"calldata": "0x", "rawTx": "0x02"}, {"rawTx": "0x02c0"}, {"typedData": "[]"}} {
		if _, err := kit.Run[*inspect.Explanation](t.Context(), "explain_request", in); !fault.Is(err, fault.InvalidInput) {
			t.Errorf("%v: %v", in, err)
		}
	}
}

func multiSendItem(operation byte, to common.Address, data []byte) []byte {
	return slices.Concat([]byte{operation}, to[:], make([]byte, 32), pack("uint256", len(data)), data)
}

func safeExec(to common.Address, data []byte, operation int) []byte {
	return encode("execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)", to, 0, data, operation, 0, 0, 0, none, none, []byte{})
}

func TestBatches(t *testing.T) {
	w := testchain.DeFi(t)
	kit, usd, dai, safe := newKit(t, w.URL), w.Addresses["USD6"], w.Addresses["DAI"], w.Addresses["safe"]

	code := regexp.MustCompile(`multicall3Bytecode =\s+'(0x\w+)'`).FindSubmatch(packageFile(t, "viem/constants/contracts.ts"))[1]
	multicall3 := w.Deploy(t, common.FromHex(string(code)))
	a := ask(t, kit, calling(alice, multicall3, encode("aggregate3((address,bool,bytes)[])", []any{
		[]any{dai, false, encode("balanceOf(address)", alice)}, []any{dai, true, encode(transfer, stranger, 1)},
	}))).wantTree("aggregate3(balanceOf transfer!)")
	if failed := a.Call.Calls[1]; !failed.MayFail || failed.Reason != "ERC20: transfer amount exceeds balance" {
		t.Errorf("%+v", failed)
	}

	swap := w.Calls[slices.IndexFunc(w.Calls, func(c testchain.ReadyCall) bool { return c.Name == "v3-3hop" })]
	ask(t, kit, calling(alice, swap.To, encode("multicall(bytes[])", [][]byte{swap.Data, encode("refundETH()")}))).
		wantTree("multicall(exactInput refundETH)").wantAlarms().wantSummary("pay 25 WETH")

	// The approval hides behind padding, three levels down.
	multiSend := common.HexToAddress("0x9641d764fc13c8B624c04430C7356C1C7C8102e2")
	var batch []byte
	for range 60 {
		batch = append(batch, multiSendItem(0, usd, encode(transfer, alice, 1))...)
	}
	batch = append(batch, multiSendItem(0, usd, encode(approve, multicall3, infinite))...)
	a = ask(t, kit, calling(none, safe, safeExec(multiSend, encode("multiSend(bytes)", batch), 1))).wantSummary("unlimited USD6")
	if !strings.Contains(asJSON(a.Risks), explain.RiskUnlimitedApproval) || len(a.Omitted) == 0 || len(asJSON(a.Explanation)) > 24<<10 {
		t.Errorf("%d bytes, omitting %q: %+v", len(asJSON(a.Explanation)), a.Omitted, a.Risks)
	}
	ask(t, kit, calling(none, safe, safeExec(dai, encode(transfer, alice, 1), 1))).wantAlarms(explain.RiskSafeDelegatecall, inspect.RiskFails)

	deep := encode(approve, stranger, infinite)
	for range 20 {
		deep = encode("multicall(bytes[])", [][]byte{deep})
	}
	ask(t, kit, calling(none, swap.To, deep)).wantAlarms(inspect.RiskUnreadCalls)

	timelock := deployArtifact(t, w.Node, "@openzeppelin/contracts/build/contracts/TimelockController.json",
		pack("uint256,address[],address[],address", 60, []common.Address{alice}, []common.Address{alice}, none))
	a = ask(t, kit, calling(alice, timelock, encode("scheduleBatch(address[],uint256[],bytes[],bytes32,bytes32,uint256)",
		[]common.Address{w.Addresses["beacon"], dai}, []int{0, 0}, [][]byte{encode("upgradeTo(address)", dai), encode(transfer, stranger, ether)}, common.Hash{}, common.Hash{}, 60))).
		wantTree("scheduleBatch(upgradeTo transfer)").wantAlarms(explain.RiskControl).wantSummary("schedules, for later,", "1 DAI", "would succeed")
	if !a.Call.Calls[0].Scheduled {
		t.Error("not marked as scheduled")
	}
}

func TestUniversalRouterWithPermit2(t *testing.T) {
	w := testchain.DeFi(t)
	kit, permit2, usd, weth := newKit(t, w.URL), w.Permit2(t), w.Addresses["USD6"], w.Addresses["WETH"]
	pairCode := regexp.MustCompile(`"bytecode": "(\w+)"`).FindSubmatch(packageFile(t, "@uniswap/v2-core/build/UniswapV2Pair.json"))[1]
	parameters := slices.Concat(pack("address,address", permit2, weth), make([]byte, 14*32),
		pack("address,address,bytes32,bytes32", w.Addresses["v2Factory"], w.Addresses["v3Factory"], crypto.Keccak256(common.FromHex(string(pairCode))), common.Hash{}))
	router := deployArtifact(t, w.Node, "@uniswap/universal-router/artifacts/contracts/UniversalRouter.sol/UniversalRouter.json", parameters)
	ask(t, kit, calling(alice, usd, encode(approve, permit2, infinite))).wantAlarms(explain.RiskUnlimitedApproval).wantSummary("would succeed")
	send(t, w.Node, alice, usd, encode(approve, permit2, infinite), 0)

	const expiry = 1893456000
	swap := func(allowed *big.Int) answer {
		typed := permitSingle(permit2, usd, router, allowed, expiry)
		digest := must.Get(inspect.ParseTypedData([]byte(asJSON(typed)))).Digest
		return ask(t, kit, calling(alice, router, encode("execute(bytes,bytes[],uint256)", []byte{0x0a, 0x08, 0x0c}, [][]byte{
			pack("((address,uint160,uint48,uint48),address,uint256),bytes", []any{[]any{usd, allowed, expiry, 0}, router, expiry}, signAsAlice(digest[:])),
			pack("address,uint256,uint256,address[],bool", common.HexToAddress("0x2"), 100_000_000, 0, []common.Address{usd, weth}, true),
			pack("address,uint256", alice, 0),
		}, expiry))).wantTree("execute(PERMIT2_PERMIT V2_SWAP_EXACT_IN UNWRAP_WETH)").wantSummary("would pay 100 USD6 and receive 0.0")
	}
	if a := swap(big.NewInt(100_000_000)).wantAlarms(); len(a.Simulation.Approvals) != 0 {
		t.Errorf("an allowance that is used up is none: %+v", a.Simulation.Approvals)
	}
	a := swap(new(big.Int).Rsh(infinite, 96)).wantAlarms(explain.RiskUnlimitedApproval).wantSummary("through Permit2, until 2030-01-01")
	if got := a.Simulation.Approvals; len(got) != 1 || got[0].Kind != explain.Permit2 || got[0].Asset != usd.Hex() || got[0].Via != permit2.Hex() || !*got[0].SpenderHasCode {
		t.Errorf("%+v", got)
	}

	send(t, w.Node, alice, permit2, encode("approve(address,address,uint160,uint48)", usd, router, 9, expiry), 0)
	a = ask(t, kit, calling(alice, permit2, encode("lockdown((address,address)[])", []any{[]any{usd, router}}))).wantAlarms()
	if got := a.Simulation.Approvals; len(got) != 1 || !got[0].Revoked {
		t.Errorf("%+v", got)
	}
}

func TestUserOperationsHaveAnOutcomeEach(t *testing.T) {
	const (
		artifacts = "@account-abstraction/contracts/artifacts/"
		userOp    = "(address,uint256,bytes,bytes,bytes32,uint256,bytes32,bytes,bytes)"
	)
	w := testchain.DeFi(t)
	kit, dai := newKit(t, w.URL), w.Addresses["DAI"]
	entryPoint := deployArtifact(t, w.Node, artifacts+"EntryPoint.json", nil)
	factory := deployArtifact(t, w.Node, artifacts+"SimpleAccountFactory.json", pack("address", entryPoint))
	read := func(to common.Address, data []byte) (word common.Hash) {
		w.Call(t, &word, "eth_call", testchain.Tx{To: &to, Data: data}, "latest")
		return word
	}
	account := common.BytesToAddress(read(factory, encode("getAddress(address,uint256)", alice, 0)).Bytes())
	send(t, w.Node, alice, factory, encode("createAccount(address,uint256)", alice, 0), 0)
	send(t, w.Node, alice, account, nil, ether)
	send(t, w.Node, alice, dai, encode(transfer, account, 3*ether), 0)

	var ops []any
	for nonce := range 2 {
		pair := func(n int64) []byte { return slices.Repeat(pack("uint256", n)[16:], 2) }
		op := []any{account, nonce, []byte{}, encode("execute(address,uint256,bytes)", dai, 0, encode(transfer, stranger, 2*ether)), pair(300_000), 50_000, pair(2e9), []byte{}, []byte{}}
		op[8] = signAsAlice(accounts.TextHash(read(entryPoint, encode("getUserOpHash("+userOp+")", op)).Bytes()))
		ops = append(ops, op)
	}
	ask(t, kit, calling(none, entryPoint, encode("handleAggregatedOps(("+userOp+"[],address,bytes)[],address)", []any{[]any{ops, none, []byte{}}}, deployer))).
		wantTree("handleAggregatedOps(execute(transfer) execute!(transfer!))")
	for _, from := range []common.Address{deployer, none} {
		a := ask(t, kit, calling(from, entryPoint, encode("handleOps("+userOp+"[],address)", ops, deployer))).
			wantTree("handleOps(execute(transfer) execute!(transfer!))").wantAlarms(explain.RiskFailedOperation).
			wantSummary("1 of 2 operations inside it would fail", `"ERC20: transfer amount exceeds balance"`, "2 DAI")
		if got := a.Simulation.Operations; !a.Simulation.Success || len(got) != 2 || !got[0].Success || got[1].Success || got[1].Account != account.Hex() {
			t.Errorf("%+v", got)
		}
	}
}

func TestRawTransactionsFromViem(t *testing.T) {
	w := testchain.DeFi(t)
	kit := newKit(t, w.URL)
	lines := strings.Fields(string(testchain.NodeJS(t, `
		import { readFileSync } from 'node:fs';
		import { serializeTransaction } from 'viem';
		import { privateKeyToAccount } from 'viem/accounts';
		const { key, to, data } = JSON.parse(readFileSync(0, 'utf8'));
		const account = privateKeyToAccount(key);
		const base = { to, data, gas: 100000n, nonce: 3, chainId: 31337 };
		const fees = { maxFeePerGas: 10n ** 10n, maxPriorityFeePerGas: 1n };
		const authorizationList = [await account.signAuthorization({ address: to, chainId: 0, nonce: 4 })];
		for (const tx of [
			{ ...base, gasPrice: 10n ** 10n }, { ...base, gasPrice: 10n ** 10n, accessList: [], type: 'eip2930' }, { ...base, ...fees },
			{ ...base, chainId: undefined, gasPrice: 10n ** 10n, type: 'legacy' }, { ...base, ...fees, chainId: 1 }, { ...base, ...fees, authorizationList },
		]) console.log(await account.signTransaction(tx), serializeTransaction(tx));
	`, []byte(asJSON(input{"key": testchain.Keys[1], "to": w.Addresses["USD6"], "data": hexutil.Encode(encode(transfer, stranger, 2_000_000))})))))
	for i, alarms := range [][]string{nil, nil, nil, {inspect.RiskAnyChain}, {inspect.RiskChainMismatch}, {inspect.RiskDelegation}} {
		signed := ask(t, kit, input{"rawTx": lines[2*i]}).wantAlarms(alarms...).wantSummary("already signed by " + alice.Hex())
		unsigned := ask(t, kit, input{"calldata": lines[2*i+1], "from": alice.Hex()}).wantAlarms(alarms...).wantSummary("unsigned transaction with nonce 3")
		if signed.Transaction.Hash != crypto.Keccak256Hash(common.FromHex(lines[2*i])).Hex() || unsigned.Transaction.MaxFee != "1000000000000000" {
			t.Errorf("%d: %+v %+v", i, signed.Transaction, unsigned.Transaction)
		}
		if otherChain := slices.Contains(alarms, inspect.RiskChainMismatch); otherChain != (signed.Simulation == nil) {
			t.Errorf("%d: %s", i, signed.HumanSummary)
		} else if !otherChain {
			signed.wantSummary("would send 2 USD6", "nonce is already used")
		}
	}
}
