package wallet_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func TestOnlyWhatThePolicyNamesIsSent(t *testing.T) {
	w := newWorld(t, limits+allow("Shop", pay, "function fund() payable")+allow("Opaque", "move()")+
		allow("Dollar", "delegate(address)", "transferOwnership(address)")+allow("Lender", "approveDelegation(address,uint256)")+
		allow("Picture", "setApprovalForAll(address,bool)", "approve(address,uint256)"))
	w.outside(me, "Other", "approve(address,uint256)", w.at["Shop"], common.MaxHash.Big())
	w.outside(me, "Dollar", "approve(address,uint256)", w.at["Shop"], common.MaxHash.Big())
	padded := call.Spec{To: w.at["Dollar"].Hex(), Calldata: w.tx(me, "Dollar", "transfer(address,uint256)", bob, dollars(1)).Data.String() + "00"}
	funded := w.spec("Shop", "fund()")
	funded.Value = "1.5 ETH"

	w.denies("has no [[limit]]", w.spec("Other", "transfer(address,uint256)", "$bob", "1"))
	w.denies("has no [[limit]]", w.spec("Other", "approve(address,uint256)", "$bob", "1"))
	w.denies("$Other and that asset has no [[limit]]", w.spec("Shop", pay, "$Other", "$eve", "1"))
	w.denies("101 USDC, over the per_tx", w.spec("Shop", pay, "$Dollar", "$eve", "101000000"))
	w.denies("1.5 ETH, over the per_tx", funded)
	w.denies("no [[allow]] names it", w.spec("Lender", "borrow(uint256)", "1"))
	w.denies("before[0]: ", w.spec("Lender", "borrow(uint256)", "1"), w.transfer("1 USDC"))
	w.denies("no [[allow]] names it", w.spec("Shop", "buy(address)", "$Dollar"))
	w.denies("not exactly a transfer", padded)
	w.denies("does more than transfer", w.coin("Lender", "1 wei"))
	w.denies("no limit can count", w.approve("eve", common.MaxHash.Big().String()))
	w.denies("no limit can count", w.spec("Picture", "setApprovalForAll(address,bool)", "$eve", "true"))
	w.denies("no limit can count", w.spec("Picture", "approve(address,uint256)", "$eve", "7"))
	w.denies("who controls", w.spec("Dollar", "transferOwnership(address)", "$eve"))
	w.denies("DelegateChanged", w.spec("Dollar", "delegate(address)", "$eve"))
	w.denies("BorrowAllowanceDelegated", w.spec("Lender", "approveDelegation(address,uint256)", "$eve", "1"))
	w.denies("could not be determined", w.spec("Opaque", "move()"))
	creation := write(call.Spec{Calldata: "0x60006000f3"})
	creation.Deploy = true
	w.fails(creation, fault.PolicyDenied, "creates a contract")
	foreign := write(w.transfer("1 USDC"))
	foreign.From = bob.Hex()
	w.fails(foreign, fault.InvalidInput, "sends only from")
	w.used("0 USDC")

	w.sends(w.spec("Shop", pay, "$Dollar", "$bob", "60000000"))
	w.sends(w.coin("Purse", "1 ETH"))
	w.used("60 USDC")
	w.sends(w.coin("bob", "0.5 ETH"))
	w.denies("1.5 ETH of the per_day", w.coin("bob", "0.3 ETH"), w.coin("bob", "0.3 ETH"))
}

func TestAChainThatThePolicyOmitsIsClosed(t *testing.T) {
	w := newWorld(t, "[[limit]]\nchain = 8453\nasset = \"native\"\nper_day = \"1 ETH\"")
	w.denies("for chain 31337", w.coin("bob", "1 wei"))
}

func TestAWriteThatWouldFailIsAResultAndKeepsItsKeyFree(t *testing.T) {
	w := newWorld(t, limits+allow("Shop", pay))
	payment := write(w.spec("Shop", pay, "$Dollar", "$bob", "5000000"))
	out := w.submit(payment, "")
	if out.OK || out.Hash != "" || out.Refusal.Code != prepare.WouldFail || out.Fix == nil {
		t.Fatalf("%+v", out.Result)
	}
	payment.Before = out.Fix.Before
	payment.Expect = &prepare.Expect{SpendAtMost: []prepare.Amount{{Asset: w.at["Dollar"].Hex(), Amount: "4 USDC"}}}
	if out := w.submit(payment, ""); out.Refusal.Code != prepare.BreaksExpect {
		t.Fatalf("%+v", out.Refusal)
	}
	payment.Expect.SpendAtMost[0].Amount = "5 USDC"
	w.submit(payment, prepare.Mined)
	w.holds(bob, 5)
}

func TestRecipients(t *testing.T) {
	w := newWorld(t, `recipients = ["$bob"]`+limits+allow("Shop", pay))
	w.denies("$eve is not among", w.coin("eve", "1 wei"))
	w.denies("$eve is not among", w.spec("Dollar", "transfer(address,uint256)", "$eve", "1"))
	w.denies("$eve is not among", w.spec("Dollar", "transferFrom(address,address,uint256)", "$me", "$eve", "0"))
	w.denies("$eve is not among", w.approve("eve", "1 USDC"))
	w.sends(w.approve("Shop", "10 USDC"))
	w.denies("$eve is not among", w.spec("Shop", pay, "$Dollar", "$eve", "1"))
	w.denies("$Dollar is not among", w.spec("Shop", pay, "$Dollar", "$Dollar", "1"))
	w.sends(w.spec("Shop", pay, "$Dollar", "$bob", "1000000"), w.transfer("1 USDC"))
	w.holds(bob, 2)

	w.open("recipients = []"+limits, nil)
	w.denies("$bob is not among", w.transfer("1 USDC"))
}

func TestSwapsOnUniswap(t *testing.T) {
	const swap = "swapExactTokensForTokens(uint256,uint256,address[],address,uint256)"
	defi := testchain.DeFi(t)
	w := worldOn(t, defi.Node)
	for _, name := range []string{"USD6", "DAI", "GOV", "v2Router"} {
		w.at[name] = defi.Addresses[name]
	}
	w.outside(defi.Accounts["alice"], "USD6", "transfer(address,uint256)", me, dollars(1000))
	w.outside(me, "USD6", "approve(address,uint256)", w.at["v2Router"], dollars(0))
	w.open("recipients = []\n[[limit]]\nchain = 31337\nasset = \"$USD6\"\nper_tx = \"100 USD6\"\nper_day = \"150 USD6\"\n"+allow("v2Router", swap), nil)
	approval := w.spec("USD6", "approve(address,uint256)", "$v2Router", "100 USD6")
	swapFor := func(to string) call.Spec {
		return w.spec("v2Router", swap, "100000000", "1", `["$USD6","$DAI","$GOV"]`, to, "99999999999")
	}
	w.at["stranger"] = common.HexToAddress("0xbeef00000000000000000000000000000000beef")
	w.denies("$stranger is not among", approval, swapFor("$stranger"))
	if out := w.sends(approval, swapFor("$me")); len(out.BeforeHashes) != 1 || out.Hash == out.BeforeHashes[0] {
		t.Fatalf("%+v", out)
	}
	w.used("100 USD6")
	w.denies("per_day", approval, swapFor("$me"))
}

func TestLimitsAreInTheAssetsOwnUnit(t *testing.T) {
	w := newWorld(t, "")
	limit := func(asset, amount string) {
		w.open("[[limit]]\nchain = 31337\nasset = \""+asset+"\"\nper_day = \""+amount+"\"", nil)
	}
	for _, amount := range []string{"100 DAI", "1 NFT", "0.0000001 USDC"} {
		limit("$Dollar", amount)
		w.fails(write(w.transfer("1")), fault.InvalidConfig, "[[limit]] number 1")
	}
	limit("$Dollar", "5 base units")
	w.denies("0.000005 USDC", w.transfer("6"))

	limit("$Picture", "2 NFT")
	give := func(id string) call.Spec {
		return w.spec("Picture", "safeTransferFrom(address,address,uint256)", "$me", "$bob", id)
	}
	w.sends(give("7"), give("8"))
	w.denies("2 NFT of the per_day", give("9"))
}

func TestThePolicyInTheManual(t *testing.T) {
	_, manual, _ := strings.Cut(string(must.Get(os.ReadFile("../docs/wallet.md"))), "```toml\n")
	rules, _, _ := strings.Cut(manual, "```")
	w := worldOn(t, testchain.Anvil(t, "--chain-id", "8453"))
	w.at["Dollar"], w.at["WETH"] = common.HexToAddress("0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"), common.HexToAddress("0x4200000000000000000000000000000000000006")
	for _, name := range []string{"Dollar", "WETH"} {
		var code string
		w.Call(t, &code, "eth_getCode", w.Deploy(t, contracts(t)[name].Code), "latest")
		w.Call(t, nil, "anvil_setCode", w.at[name], code)
	}
	balance := crypto.Keccak256Hash(common.LeftPadBytes(me[:], 32), make([]byte, 32))
	w.Call(t, nil, "anvil_setStorageAt", w.at["Dollar"], balance, common.BigToHash(dollars(1000)))
	w.open(rules, nil)

	w.sends(call.Spec{To: "USDC", Fn: "transfer", Args: []string{eve.Hex(), "1.5 USDC"}})
	w.used("1.5 USDC")
	deposit := w.spec("WETH", "deposit()")
	deposit.Value = "0.06 ETH"
	w.sends(deposit)
	w.denies("per_day limit of 0.1 ETH", deposit)
	w.denies("no [[allow]] names it", w.spec("WETH", "withdraw(uint256)", "1"))
}

func TestANodeThatNowServesAnotherChainGetsThatChainsRules(t *testing.T) {
	w := newWorld(t, "[[limit]]\nchain = 777\nasset = \"native\"\nper_day = \"1000 base units\"")
	w.denies("for chain 31337", w.coin("bob", "1"))
	w.Call(t, nil, "anvil_setChainId", 777)
	w.sends(w.coin("bob", "1"))
}
