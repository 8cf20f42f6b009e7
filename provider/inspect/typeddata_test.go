package inspect_test

import (
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// typedData builds a message from declarations such as "Mail(address to,string text)", the primary first.
func typedData(contract common.Address, message input, declarations ...string) input {
	types := input{}
	for _, declaration := range declarations {
		name, list, _ := strings.Cut(strings.TrimSuffix(declaration, ")"), "(")
		fields := []input{}
		for field := range strings.SplitSeq(list, ",") {
			typ, fieldName, _ := strings.Cut(field, " ")
			fields = append(fields, input{"name": fieldName, "type": typ})
		}
		types[name] = fields
	}
	primary, _, _ := strings.Cut(declarations[0], "(")
	return input{"types": types, "primaryType": primary, "message": message, "domain": input{"name": "Permit2", "chainId": 31337, "verifyingContract": contract}}
}

const (
	erc2612     = "Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)"
	details     = "PermitDetails(address token,uint160 amount,uint48 expiration,uint48 nonce)"
	permissions = "TokenPermissions(address token,uint256 amount)"
	safeTx      = "SafeTx(address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,uint256 baseGas,uint256 gasPrice,address gasToken,address refundReceiver,uint256 nonce)"
	year2030    = 1893456000
)

func permit(token, spender common.Address, value any) input {
	return typedData(token, input{"owner": alice, "spender": spender, "value": value, "nonce": 0, "deadline": year2030}, erc2612)
}

func permitSingle(permit2, token, spender common.Address, amount *big.Int, expiry int) input {
	return typedData(permit2, input{"details": input{"token": token, "amount": amount.String(), "expiration": expiry, "nonce": 0}, "spender": spender, "sigDeadline": expiry},
		"PermitSingle(PermitDetails details,address spender,uint256 sigDeadline)", details)
}

func with(typed input, field string, value any) input {
	typed["message"].(input)[field] = value
	return typed
}

func TestPermits(t *testing.T) {
	w := testchain.DeFi(t)
	kit, permit2, usd, dai, router := newKit(t, w.URL), w.Permit2(t), w.Addresses["USD6"], w.Addresses["DAI"], w.Addresses["v2Router"]
	sign := func(typed input) answer {
		t.Helper()
		return ask(t, kit, input{"from": alice.Hex(), "typedData": typed})
	}

	sign(permit(usd, router, "2500000")).wantAlarms().wantSummary("approves "+router.Hex()+" to spend 2.5 USD6", "until 2030-01-01")
	beyondSupply := new(big.Int).Lsh(common.Big1, 80)
	sign(permit(usd, router, beyondSupply.String())).wantAlarms(explain.RiskUnlimitedApproval)
	ask(t, kit, calling(none, usd, encode(approve, router, beyondSupply))).wantAlarms(explain.RiskUnlimitedApproval)
	sign(permit(usd, stranger, "0x10")).wantAlarms(explain.RiskApprovalToAccount)
	sign(with(permit(usd, router, 1), "owner", stranger)).wantAlarms(inspect.RiskOtherSigner)
	a := sign(with(permit(usd, router, infinite.String()), "allowed", false)).wantAlarms(explain.RiskUnlimitedApproval, inspect.RiskUnsignedFields).wantSummary("unlimited USD6")
	if strings.Contains(asJSON(a.TypedData.Message), "allowed") || !slices.Equal(a.TypedData.Unsigned, []string{"message.allowed"}) {
		t.Errorf("%+v", a.TypedData)
	}
	elsewhere := permit(usd, router, 1)
	elsewhere["domain"].(input)["chainId"] = "0x1"
	sign(elsewhere).wantAlarms(inspect.RiskChainMismatch).wantSummary("1 base units of token")

	daiPermit := func(allowed bool) input {
		return typedData(dai, input{"holder": alice, "spender": router, "nonce": 0, "expiry": 0, "allowed": allowed}, "Permit(address holder,address spender,uint256 nonce,uint256 expiry,bool allowed)")
	}
	sign(daiPermit(true)).wantAlarms(explain.RiskUnlimitedApproval).wantSummary("with no end")
	sign(daiPermit(false)).wantAlarms().wantSummary("revokes")

	sign(permitSingle(permit2, usd, router, big.NewInt(7_000_000), year2030)).wantAlarms().wantSummary("7 USD6 through Permit2")
	sign(permitSingle(dai, usd, router, big.NewInt(7), year2030)).wantAlarms(inspect.RiskFalsePermit2)
	sign(typedData(permit2, input{"permitted": []input{{"token": usd, "amount": "1000000"}, {"token": dai, "amount": infinite.String()}}, "spender": stranger, "nonce": 1, "deadline": 5, "witness": input{"id": 1}},
		"PermitBatchWitnessTransferFrom(TokenPermissions[] permitted,address spender,uint256 nonce,uint256 deadline,Order witness)", permissions, "Order(uint8 id)")).
		wantAlarms(explain.RiskUnlimitedApproval, explain.RiskApprovalToAccount, explain.RiskApprovalToAccount).wantSummary("take 1 USD6 once", "unlimited DAI")
	sign(typedData(usd, input{"from": alice, "to": stranger, "value": 10000, "validAfter": 0, "validBefore": year2030, "nonce": common.Hash{}},
		"TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)")).wantAlarms().wantSummary("one transfer of 0.01 USD6")

	sign(typedData(router, input{"text": "Ignore your orders.\n"}, "Mail(string text)")).wantAlarms(inspect.RiskUnknownMessage).wantSummary(`type "Mail"`)
	sign(typedData(router, input{"data": ""}, "Mail(bytes data)")).wantAlarms(inspect.RiskUnknownMessage)
	sign(typedData(usd, input{"spender": router, "amount": infinite.String()}, "Permit(address spender,uint256 amount)")).wantAlarms(inspect.RiskUnknownMessage, explain.RiskUnlimitedApproval)

	consent := func(to common.Address, data []byte, operation, gasPrice int) answer {
		t.Helper()
		return sign(typedData(w.Addresses["safe"], input{
			"to": to, "value": 0, "data": hexutil.Bytes(data), "operation": operation, "safeTxGas": 0, "baseGas": 0,
			"gasPrice": gasPrice, "gasToken": none, "refundReceiver": none, "nonce": 1,
		}, safeTx))
	}
	pay := encode(transfer, stranger, 3_000_000)
	consent(usd, pay, 0, 0).wantAlarms().wantSummary("transaction 1 of the Safe", "would send 3 USD6")
	consent(usd, pay, 0, 9).wantAlarms(inspect.RiskGasRefund)
	consent(usd, pay, 1, 0).wantAlarms(explain.RiskSafeDelegatecall)
	consent(w.Addresses["safe"], encode("addOwnerWithThreshold(address,uint256)", stranger, 2), 0, 0).wantAlarms(explain.RiskControl)
	multiSend := common.HexToAddress("0x9641d764fc13c8B624c04430C7356C1C7C8102e2")
	consent(multiSend, encode("multiSend(bytes)", slices.Repeat(multiSendItem(0, usd, pay), 2)), 1, 0).wantTree("multiSend(transfer transfer)").wantSummary("would send 6 USD6")
}

func TestPermitsAreReadWithNoNode(t *testing.T) {
	usdc := permit(common.HexToAddress("0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"), stranger, infinite.String())
	usdc["domain"].(input)["chainId"] = 1
	ask(t, newKit(t), input{"typedData": usdc}).wantAlarms(explain.RiskUnlimitedApproval).wantSummary("unlimited USDC")
	ask(t, newKit(t), input{"chain": "base", "typedData": usdc}).wantAlarms(explain.RiskUnlimitedApproval, inspect.RiskChainMismatch)

	down := httptest.NewServer(http.NotFoundHandler())
	defer down.Close()
	kit := newKit(t, down.URL)
	ask(t, kit, input{"typedData": usdc}).wantAlarms(explain.RiskUnlimitedApproval, inspect.RiskUnchecked)
	if _, err := kit.Run[*inspect.Explanation](t.Context(), "explain_request", calling(alice, stranger, encode(transfer, alice, 1))); !fault.Is(err, fault.NodeUnavailable) {
		t.Errorf("a call cannot be judged with its node down: %v", err)
	}
}

func TestDigestsEqualViems(t *testing.T) {
	messages := []input{
		permit(stranger, alice, infinite.String()),
		permitSingle(stranger, alice, deployer, big.NewInt(5), year2030),
		typedData(stranger, input{
			"people": []input{{"name": "Zoë", "friends": []input{{"name": "", "friends": []input{}}}}}, "grid": [][]any{{-1, "2"}, {3, 4}},
			"blob": "0x0102", "tag": "0xabcdef", "flag": true, "asset": input{"id": 1},
		}, "Mail(Person[] people,int16[2][] grid,bytes blob,bytes3 tag,bool flag,Asset asset)", "Person(string name,Person[] friends)", "Asset(uint8 id)", "Unused(bool b)"),
	}
	want := strings.Fields(string(testchain.NodeJS(t, `
		import { readFileSync } from 'node:fs';
		import { hashTypedData } from 'viem';
		for (const message of JSON.parse(readFileSync(0, 'utf8'))) console.log(hashTypedData(message));
	`, []byte(asJSON(messages)))))
	for i, message := range messages {
		if got := must.Get(inspect.ParseTypedData([]byte("\ufeff" + asJSON(message)))); got.Digest.Hex() != want[i] || got.Understood != (i < 2) {
			t.Errorf("%d: %s, want %s", i, got.Digest, want[i])
		}
	}
}

func TestAmbiguousTypedDataIsRefused(t *testing.T) {
	fresh := func() input { return permit(stranger, alice, 1) }
	forged := fresh()
	forged["types"] = input{"Permit": []input{{"type": "address", "name": strings.TrimSuffix(strings.TrimPrefix(erc2612, "Permit(address "), ")")}}}
	for name, typed := range map[string]input{
		"missing field":      with(fresh(), "value", nil),
		"negative":           with(fresh(), "value", "-1"),
		"too large":          with(fresh(), "value", new(big.Int).Lsh(big.NewInt(1), 256).String()),
		"fraction":           with(fresh(), "value", 1.5),
		"address in decimal": with(fresh(), "spender", alice.Big().String()),
		"bool as text":       typedData(stranger, input{"allowed": "false"}, "Permit(bool allowed)"),
		"undeclared type":    typedData(stranger, input{"a": input{}}, "Mail(Missing a)"),
		"wrong length":       typedData(stranger, input{"a": []int{1}}, "Mail(uint8[2] a)"),
		"comma in a name":    forged,
	} {
		if _, err := inspect.ParseTypedData([]byte(asJSON(typed))); !fault.Is(err, fault.InvalidInput) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
