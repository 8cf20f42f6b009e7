package inspect_test

import (
	"crypto/ecdsa"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func TestRouterCommandsAreWordedFromTheirBytes(t *testing.T) {
	const hop, pool = "(address,uint24,int24,address,bytes)[]", "(address,address,uint24,int24,address)"
	w := testchain.DeFi(t)
	kit, usd, dai, gov := newKit(t, w.URL), w.Addresses["USD6"], w.Addresses["DAI"], w.Addresses["GOV"]
	fee, sender := []byte{0, 0x0b, 0xb8}, common.HexToAddress("0x1")
	path, viaCoin := slices.Concat(usd[:], fee, dai[:], fee, gov[:]), []any{[]any{none, 3000, 60, none, []byte{}}}
	v4 := func(action byte, input []byte) []byte { return pack("bytes,bytes[]", []byte{action}, [][]byte{input}) }
	for _, c := range []struct {
		code  byte
		input []byte
		want  string
	}{
		{0x00, pack("address,uint256,uint256,bytes,bool", stranger, 5_000_000, ether, path, true), "a swap of 5 USD6 for at least 1 GOV (paid to " + stranger.Hex()},
		{0x00, pack("address,uint256,uint256,bytes,bool,uint256[]", sender, 0, ether, path, false, []int{7}), "a swap of what the router was given for at least 1 GOV."},
		{0x01, pack("address,uint256,uint256,bytes,bool", sender, 5_000_000, ether, path, true), "a swap of at most 1 GOV for 5 USD6."},
		{0x09, pack("address,uint256,uint256,address[],bool", sender, ether, 5_000_000, []common.Address{usd, dai}, true), "a swap of at most 5 USD6 for 1 DAI."},
		{0x02, pack("address,address,uint160", usd, stranger, 5_000_000), "the sender's 5 USD6 to " + stranger.Hex()},
		{0x0d, pack("(address,address,uint160,address)[]", []any{[]any{alice, stranger, ether, dai}}), "the sender's 1 DAI to " + stranger.Hex()},
		{0x04, pack("address,address,uint256", usd, stranger, 0), "SWEEP (paid to " + stranger.Hex()},
		{0x10, v4(0x07, pack("(address,"+hop+",uint128,uint128)", []any{usd, viaCoin, 5_000_000, ether})), "a swap of 5 USD6 for at least 1 ETH"},
		{0x10, v4(0x07, pack("(address,"+hop+",uint256[],uint128,uint128)", []any{usd, viaCoin, []int{}, 5_000_000, ether})), "a swap of 5 USD6 for at least 1 ETH"},
		{0x10, v4(0x09, pack("(address,"+hop+",uint256[],uint128,uint128)", []any{usd, viaCoin, []int{}, 5_000_000, ether})), "a swap of at most 1 ETH for 5 USD6"},
		{0x10, v4(0x06, pack("("+pool+",bool,uint128,uint128,uint256,bytes)", []any{[]any{none, usd, 3000, 60, none}, false, 5_000_000, ether, 0, []byte{}})), "a swap of 5 USD6 for at least 1 ETH"},
	} {
		a := ask(t, kit, calling(none, w.Addresses["v3Router"], encode("execute(bytes,bytes[])", []byte{c.code}, [][]byte{c.input}))).wantAlarms().wantSummary(c.want)
		if strings.Contains(asJSON(a.Call), `"extra"`) {
			t.Errorf("not all is read: %s", asJSON(a.Call))
		}
	}
}

func TestFormsWithinUnknownMessages(t *testing.T) {
	const item = "(uint8 itemType,address token,uint256 identifierOrCriteria,uint256 startAmount,uint256 endAmount"
	w := testchain.DeFi(t)
	kit, dai, router := newKit(t, w.URL), w.Addresses["DAI"], w.Addresses["v2Router"]
	sign := func(message input, declarations ...string) answer {
		t.Helper()
		return ask(t, kit, input{"from": alice.Hex(), "typedData": typedData(router, message, declarations...)})
	}

	seaport := []string{"OrderComponents(address offerer,OfferItem[] offer,ConsiderationItem[] consideration)", "OfferItem" + item + ")", "ConsiderationItem" + item + ",address recipient)"}
	order := func(recipient common.Address, start, end string) input {
		return input{
			"offerer":       alice,
			"offer":         []input{{"itemType": 2, "token": w.Addresses["NFT"], "identifierOrCriteria": 1, "startAmount": 1, "endAmount": 1}},
			"consideration": []input{{"itemType": 0, "token": none, "identifierOrCriteria": 0, "startAmount": start, "endAmount": end, "recipient": recipient}},
		}
	}
	fair := order(alice, "2000000000000000000", "1000000000000000000")
	sign(fair, seaport...).wantAlarms(inspect.RiskUnknownMessage).wantSummary("#1 for 1 ETH")
	sign(order(alice, "0", "5"), seaport...).wantAlarms(inspect.RiskUnknownMessage, explain.RiskNothingBack)
	sign(input{"tree": [][]input{{fair, order(stranger, "5", "5")}}}, append([]string{"BulkOrder(OrderComponents[2][1] tree)"}, seaport...)...).
		wantAlarms(inspect.RiskUnknownMessage, explain.RiskNothingBack).wantSummary("#1 for nothing")

	approval := encode(approve, router, infinite)
	forwarded := input{"to": dai, "data": hexutil.Bytes(approval)}
	for _, a := range []answer{
		sign(input{"sender": stranger, "nonce": 0, "callData": hexutil.Bytes(encode("execute(address,uint256,bytes)", dai, 0, approval))}, "PackedUserOperation(address sender,uint256 nonce,bytes callData)"),
		sign(forwarded, "ForwardRequest(address to,bytes data)"),
		sign(input{"calls": []input{{"to": dai, "data": hexutil.Bytes(encode(transfer, alice, 1))}, forwarded}}, "Batch(Call[] calls)", "Call(address to,bytes data)"),
	} {
		a.wantAlarms(inspect.RiskUnknownMessage, explain.RiskUnlimitedApproval).wantSummary("unlimited DAI")
	}
	sign(input{"to": stranger, "data": "0x0102030405"}, "Note(address to,bytes data)").wantAlarms(inspect.RiskUnknownMessage)
}

func signed(key *ecdsa.PrivateKey, tx types.TxData) input {
	raw := must.Get(types.MustSignNewTx(key, types.LatestSignerForChainID(types.NewTx(tx).ChainId()), tx).MarshalBinary())
	return input{"rawTx": hexutil.Encode(raw)}
}

func TestAnAuthorisationWithTheSendersOwnNonceInstallsNoCode(t *testing.T) {
	node, key := testchain.Anvil(t), must.Get(crypto.HexToECDSA(testchain.Keys[1][2:]))
	kit, id, reverts := newKit(t, node.URL), uint256.NewInt(31337), common.HexToAddress("0xdead0001")
	node.Call(t, nil, "anvil_setCode", reverts, "0x5f5ffd")
	for nonce, succeeds := range []bool{true, false} {
		authorisation := must.Get(types.SignSetCode(key, types.SetCodeAuthorization{ChainID: *id, Address: reverts, Nonce: uint64(nonce)}))
		a := ask(t, kit, signed(key, &types.SetCodeTx{ChainID: id, To: alice, Gas: 100_000, AuthList: []types.SetCodeAuthorization{authorisation}}))
		if a.Simulation.Success != succeeds || strings.Contains(a.HumanSummary, "already used") {
			t.Errorf("nonce %d: %s", nonce, a.HumanSummary)
		}
	}
}

func TestANodeThatNowServesAnotherChainIsNoticed(t *testing.T) {
	node, key := testchain.Anvil(t), must.Get(crypto.HexToECDSA(testchain.Keys[1][2:]))
	kit := newKit(t, node.URL)
	for _, id := range []int64{31337, 777} {
		node.Call(t, nil, "anvil_setChainId", id)
		ask(t, kit, signed(key, &types.DynamicFeeTx{ChainID: big.NewInt(id), To: &stranger, Gas: 21_000})).wantAlarms()
	}
}
