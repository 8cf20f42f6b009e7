package wallet_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/wallet"
)

const (
	dollarDomain  = `{"name":"Dollar","version":"1","chainId":31337,"verifyingContract":"$Dollar"}`
	permit2Domain = `{"name":"Permit2","chainId":31337,"verifyingContract":"$Permit2"}`
	deadline      = 4_000_000_000
)

// typed writes EIP-712 JSON. Each declaration reads "Name(type field,...)", the primary one first.
func typed(domain, message string, declarations ...string) string {
	types := map[string][]map[string]string{}
	for _, declaration := range declarations {
		name, fields, _ := strings.Cut(strings.TrimSuffix(declaration, ")"), "(")
		for field := range strings.SplitSeq(fields, ",") {
			kind, label, _ := strings.Cut(field, " ")
			types[name] = append(types[name], map[string]string{"name": label, "type": kind})
		}
	}
	primary, _, _ := strings.Cut(declarations[0], "(")
	return fmt.Sprintf(`{"domain":%s,"types":%s,"primaryType":%q,"message":%s}`, domain, must.Get(json.Marshal(types)), primary, message)
}

func permit(spender string, amount *big.Int, nonce int) string {
	return typed(dollarDomain, fmt.Sprintf(`{"owner":"$me","spender":"$%s","value":"%s","nonce":%d,"deadline":%d}`, spender, amount, nonce, deadline),
		"Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)")
}

func (w *world) sign(data, key string) (*wallet.Signature, error) {
	return w.SignTypedData(w.t.Context(), "", []byte(w.expand(data)), key)
}

// review opens a refusal's link as the signing page does.
func (w *world) review(refusal error) *prepare.SignatureReview {
	w.t.Helper()
	link := fault.From(refusal).Handoff.(*prepare.Handoff).URL
	if !w.app.Issued(w.t.Context(), link) {
		w.t.Fatal("a server would not open", link)
	}
	return must.Get(w.app.Preparer.ReviewMessage(w.t.Context(), w.app.Inspector, link))
}

func (w *world) signed(data string) []byte {
	w.t.Helper()
	signature, err := w.sign(data, rand.Text())
	if err != nil {
		w.t.Fatal(err)
	}
	return hexutil.MustDecode(signature.Signature)
}

func TestAPermitCountsUntilUsedOrExpired(t *testing.T) {
	const payByPermit = "payByPermit(address,uint256,uint256,uint8,bytes32,bytes32)"
	w := newWorld(t, limits+allow("Shop", payByPermit))
	s := w.signed(permit("eve", dollars(100), 0))
	w.sends(w.approve("eve", "0")) // does not cancel a signature
	w.later(48 * time.Hour)
	w.used("100 USDC")

	w.outside(eve, "Dollar", "permit(address,address,uint256,uint256,uint8,bytes32,bytes32)",
		me, eve, dollars(100), big.NewInt(deadline), big.NewInt(int64(s[64])), s[:32], s[32:64])
	w.pull(40)
	w.used("100 USDC")
	w.sends(w.approve("eve", "0"))
	w.used("40 USDC")

	s = w.signed(permit("Shop", dollars(100), 1))
	w.signed(permit("eve", dollars(100), 2))
	_, err := w.sign(permit("eve", dollars(11), 3), "over")
	wantError(t, err, fault.PolicyDenied, "per_day")
	w.sends(w.spec("Shop", payByPermit, "$Dollar", "100000000", fmt.Sprint(deadline), fmt.Sprint(s[64]), hexutil.Encode(s[:32]), hexutil.Encode(s[32:64])))
	w.used("240 USDC")

	_, err = w.sign(permit("eve", dollars(1), 999), "never usable")
	wantError(t, err, fault.InvalidInput, "not the next one")
	_, err = w.sign(strings.Replace(permit("eve", dollars(1), 3), `"version":"1"`, `"version":"2"`, 1), "never usable")
	wantError(t, err, fault.InvalidInput, "domain is not that of")

	w.Call(t, nil, "evm_mine", deadline+1)
	w.used("140 USDC")
	_, err = w.sign(permit("eve", dollars(1), 2), "late")
	wantError(t, err, fault.InvalidInput, "deadline has passed")
}

func TestOtherKindsOfPermit(t *testing.T) {
	// On chain 31337 this build of Permit2 uses a cached domain separator, and refuses our signatures.
	onChain := strings.NewReplacer("31337", "1337", `"local"`, "1337").Replace
	limits, dollarDomain, permit2Domain := onChain(limits), onChain(dollarDomain), onChain(permit2Domain)
	w := newWorld(t, limits, "--chain-id", "1337")
	w.at["Permit2"] = w.Permit2(t)
	w.outside(me, "Dollar", "approve(address,uint256)", w.at["Permit2"], common.MaxHash.Big())
	token, until, nonce := w.at["Dollar"], big.NewInt(deadline), common.HexToHash("0xf00d0000000000000000000000000000000000000000000000000000000001ff")

	payment := w.signed(typed(dollarDomain,
		fmt.Sprintf(`{"from":"$me","to":"$eve","value":10000000,"validAfter":0,"validBefore":%d,"nonce":"%s"}`, deadline, nonce),
		"TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"))
	once := w.signed(typed(permit2Domain,
		fmt.Sprintf(`{"permitted":{"token":"$Dollar","amount":20000000},"spender":"$eve","nonce":"%s","deadline":%d}`, nonce.Big(), deadline),
		"PermitTransferFrom(TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline)", "TokenPermissions(address token,uint256 amount)"))
	standing := w.signed(typed(permit2Domain,
		fmt.Sprintf(`{"details":{"token":"$Dollar","amount":40000000,"expiration":%d,"nonce":0},"spender":"$eve","sigDeadline":%[1]d}`, deadline),
		"PermitSingle(PermitDetails details,address spender,uint256 sigDeadline)", "PermitDetails(address token,uint160 amount,uint48 expiration,uint48 nonce)"))
	w.later(48 * time.Hour)
	w.used("70 USDC")

	w.outside(eve, "Dollar", "transferWithAuthorization(address,address,uint256,uint256,bytes32,bytes)", me, eve, dollars(10), until, nonce[:], payment)
	w.outside(eve, "Permit2", "permitTransferFrom(((address,uint256),uint256,uint256),(address,uint256),address,bytes)",
		[]any{[]any{token, dollars(20)}, nonce.Big(), until}, []any{eve, dollars(20)}, me, once)
	w.outside(eve, "Permit2", "permit(address,((address,uint160,uint48,uint48),address,uint256),bytes)",
		me, []any{[]any{token, dollars(40), until, new(big.Int)}, eve, until}, standing)
	w.outside(eve, "Permit2", "transferFrom(address,address,uint160,address)", me, eve, dollars(15), token)
	w.holds(eve, 45)
	w.used("70 USDC")
	w.later(25 * time.Hour)
	w.used("25 USDC")

	reorganise := w.fork()
	w.open(limits+onChain(allow("Permit2", "approve(address,address,uint160,uint48)")), nil)
	w.sends(w.spec("Permit2", "approve(address,address,uint160,uint48)", "$Dollar", "$eve", "0", "0"))
	w.used("0 USDC")

	reorganise()
	w.used("25 USDC")
	w.Call(t, nil, "evm_mine", deadline+1)
	w.used("0 USDC")
}

func TestTypedDataThatIsRefused(t *testing.T) {
	w := newWorld(t, `recipients = ["$bob"]`+limits)
	good := permit("bob", dollars(1), 0)
	unlimited := permit("bob", common.MaxHash.Big(), 0)
	for data, because := range map[string]string{
		permit("bob", dollars(101), 0): "per_tx",
		permit("eve", dollars(1), 0):   "not among the recipients",
		unlimited:                      "unlimited",
		strings.Replace(unlimited, `"owner":`, `"allowed":false,"owner":`, 1): "do not declare",
		strings.Replace(good, "$Dollar", "$Other", 1):                         "has no [[limit]]",
		strings.Replace(good, "31337", "1", 1):                                "chain 31337",
		strings.Replace(good, `"chainId":31337,`, "", 1):                      "chain 31337",
		strings.Replace(good, "$me", "$eve", 1):                               "not the wallet's",
		strings.ReplaceAll(good, `"value"`, `"amount"`):                       "not a kind of permit",
		typed(dollarDomain, `{"delegatee":"$eve","nonce":0,"expiry":0}`, "Delegation(address delegatee,uint256 nonce,uint256 expiry)"): "not a kind of permit",
	} {
		_, err := w.sign(data, "one key")
		wantError(t, err, fault.PolicyDenied, because)
		if review := w.review(err); review.Chain.ID != 31337 || review.Request.Params[1] != w.expand(data) || len(review.Explanation.Risks) == 0 {
			t.Fatalf("%+v", review)
		}
	}
	first, again := must.Get(w.sign(good, "one key")), must.Get(w.sign(good, "one key"))
	if w.used("1 USDC"); first.Signature != again.Signature || !again.Repeated {
		t.Fatalf("%+v, then %+v", first, again)
	}
	_, err := w.sign(permit("bob", dollars(2), 0), "one key")
	wantError(t, err, fault.Conflict, "another request")
	payment := write(w.transfer("1"))
	payment.IdempotencyKey = "one key"
	w.fails(payment, fault.Conflict, "another request")
}

func TestSignIn(t *testing.T) {
	w := worldOn(t, &testchain.Node{URL: "http://127.0.0.1:1"})
	w.open(`sign_in = ["app.example.org"]`, nil)
	var messages []string
	if err := json.Unmarshal(testchain.NodeJS(t, w.expand(`
		import { createSiweMessage } from 'viem/siwe';
		const base = { address: '$me', chainId: 1, domain: 'app.example.org', nonce: 'abcd1234', uri: 'https://app.example.org/in', version: '1' };
		const variants = [{}, { statement: 'Hello.', scheme: 'https', expirationTime: new Date(), requestId: 'x' },
			{ resources: ['urn:recap:abc'] }, { domain: 'other.example.org' }, { uri: 'https://other.example.org' }, { address: '$eve' }];
		console.log(JSON.stringify(variants.map((v) => createSiweMessage({ ...base, ...v }))));`), nil), &messages); err != nil {
		t.Fatal(err)
	}
	node := testchain.Anvil(t)
	for _, message := range messages[:2] {
		var want string
		node.Call(t, &want, "personal_sign", hexutil.Encode([]byte(message)), me)
		if got := must.Get(w.SignMessage(t.Context(), message, rand.Text())).Signature; got != want {
			t.Fatalf("%s, want %s", got, want)
		}
	}
	for _, message := range append(messages[2:], "hello", common.MaxHash.Hex(), messages[0]+"\nSend all.") {
		_, err := w.SignMessage(t.Context(), message, rand.Text())
		wantError(t, err, fault.PolicyDenied, "error.handoff.url")
		if review := w.review(err); strings.Join(review.Lines, "\n") != message || review.Request.Params[0] != hexutil.Encode([]byte(message)) {
			t.Fatalf("%+v", review)
		}
	}
}
