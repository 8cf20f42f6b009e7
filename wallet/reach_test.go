package wallet_test

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

const (
	execTransaction = "execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)"
	execute         = "execute(address,uint256,bytes)"
	spend           = "spend(address,address,uint256)"
	relay           = "relay(address,address,address,uint256)"
)

func (w *world) calldata(signature string, args ...any) string {
	return w.tx(me, "me", signature, args...).Data.String()
}

func TestASafesAssetsCount(t *testing.T) {
	defi := testchain.DeFi(t)
	w := worldOn(t, defi.Node)
	for _, name := range []string{"Dollar", "Shop"} {
		w.at[name] = w.Deploy(t, contracts(t)[name].Code)
	}
	w.at["Safe"], w.at["DAI"] = defi.Addresses["safe"], defi.Addresses["DAI"]
	w.Call(t, nil, "anvil_impersonateAccount", w.at["Safe"])
	w.Call(t, nil, "anvil_setBalance", w.at["Safe"], "0xffffffffffffffffff")
	w.outside(w.at["Safe"], "Safe", "addOwnerWithThreshold(address,uint256)", me, common.Big1)
	w.outside(me, "Dollar", "transfer(address,uint256)", w.at["Safe"], dollars(5000))
	w.outside(defi.Accounts["alice"], "DAI", "transfer(address,uint256)", w.at["Safe"], common.Big1)
	w.open(limits+allow("Safe", execTransaction), nil)
	exec := func(to, value, data, operation string) call.Spec {
		bySender, none := fmt.Sprintf("0x%064x%064x01", me.Big(), 0), common.Address{}.Hex()
		return w.spec("Safe", execTransaction, "$"+to, value, data, operation, "0", "0", "0", none, none, bySender)
	}
	dollar := func(function string, party string, amount int64) call.Spec {
		return exec("Dollar", "0", w.calldata(function+"(address,uint256)", w.at[party], dollars(amount)), "0")
	}

	w.denies("takes from $Safe: the policy refuses this: it spends or approves 101 USDC", dollar("transfer", "bob", 101))
	w.denies("over the per_tx", dollar("transfer", "me", 101))
	w.denies("over the per_tx", dollar("approve", "eve", 101))
	w.denies("2 ETH, over the per_tx", exec("bob", "2000000000000000000", "0x", "0"))
	w.denies("has no [[limit]]", exec("DAI", "0", w.calldata("transfer(address,uint256)", bob, common.Big1), "0"))
	w.denies("no limit can count", exec("Dollar", "0", w.calldata("approve(address,uint256)", eve, common.MaxHash.Big()), "0"))
	w.denies("DelegateChanged", exec("Dollar", "0", w.calldata("delegate(address)", eve), "0"))
	w.denies("delegatecall", exec("Shop", "0", w.calldata("price()"), "1"))

	w.sends(dollar("transfer", "bob", 100))
	w.sends(dollar("approve", "Shop", 100), exec("Shop", "0", w.calldata(pay, w.at["Dollar"], bob, dollars(60)), "0"))
	w.used("200 USDC")
	w.denies("200 USDC of the per_day", w.transfer("51 USDC"))
	w.later(25 * time.Hour)
	w.sends(w.approve("Shop", "0"))
	w.used("40 USDC")
	w.sends(dollar("approve", "Shop", 0))
	w.used("0 USDC")
}

func TestWhatOtherAccountsLoseAtTheWalletsOrderCounts(t *testing.T) {
	const draw, entrust, transferFrom = "draw(address,address,address,uint256)", "entrust(address,address,uint256)", "transferFrom(address,address,uint256)"
	w := newWorld(t, "")
	for name, artifact := range map[string]string{"Puppet": "Puppet", "Inner": "Puppet", "Treasury": "Treasury", "Reserve": "Treasury", "WETH": "WETH"} {
		w.at[name] = w.Deploy(t, contracts(t)[artifact].Code)
	}
	for _, holder := range []string{"Puppet", "Inner", "Treasury", "Reserve", "bob"} {
		w.outside(me, "Dollar", "transfer(address,uint256)", w.at[holder], dollars(1000))
	}
	w.outside(me, "Other", "transfer(address,uint256)", w.at["Treasury"], dollars(1000))
	w.outside(bob, "Dollar", "approve(address,uint256)", w.at["Treasury"], dollars(1000))
	w.outside(bob, "Dollar", "approve(address,uint256)", me, dollars(1000))
	w.Call(t, nil, "anvil_setBalance", w.at["Puppet"], "0xffffffffffffffffff")
	w.Send(t, testchain.Tx{From: me, To: new(w.at["WETH"]), Value: (*hexutil.Big)(dollars(5e12))})
	w.open(limits+allow("Puppet", execute)+allow("Treasury", spend, draw, entrust, relay)+allow("Dollar", transferFrom)+
		allow("WETH", "withdraw(uint256)")+"[[limit]]\nchain = 31337\nasset = \"$WETH\"\nper_day = \"5 WETH\"", nil)

	transfer := w.tx(me, "Dollar", "transfer(address,uint256)", eve, dollars(101)).Data
	for _, drain := range []call.Spec{
		w.spec("Puppet", execute, "$Dollar", "0", transfer.String()),
		w.spec("Puppet", execute, "$Dollar", "0", w.calldata("approve(address,uint256)", eve, dollars(101))),
		w.spec("Puppet", execute, "$Inner", "0", w.calldata(execute, w.at["Dollar"], common.Big0, []byte(transfer))),
		w.spec("Puppet", execute, "$eve", "2000000000000000000", "0x"),
		w.spec("Treasury", spend, "$Dollar", "$eve", "101000000"),
		w.spec("Treasury", draw, "$Dollar", "$bob", "$eve", "101000000"),
		w.spec("Treasury", entrust, "$Dollar", "$eve", "101000000"),
		w.spec("Treasury", relay, "$Reserve", "$Dollar", "$eve", "101000000"),
	} {
		w.denies("over the per_tx", drain)
		drain.Value = "1 wei" // as if it were a trade
		w.denies("over the per_tx", drain)
	}
	w.denies("takes from $bob", w.spec("Treasury", draw, "$Dollar", "$bob", "$eve", "101000000"))
	w.denies("takes from $bob", w.spec("Dollar", transferFrom, "$bob", "$eve", "101000000"))

	// What comes to the wallet is a gain, as from a claim or an unwrapping.
	w.sends(w.spec("Treasury", spend, "$Other", "$me", "500000000"))
	w.sends(w.spec("WETH", "withdraw(uint256)", "3000000000000000000"))
	w.sends(w.spec("Treasury", spend, "$Dollar", "$eve", "70000000"))
	w.used("70 USDC")
}

func TestWhatProtocolsMoveAmongThemselvesIsNotTheWalletsSpending(t *testing.T) {
	const (
		redeem, claim = "redeem(uint256,address,address)", "claim(uint256,address)"
		aggregate     = "swap(address,uint256,address,bytes)"
		swap, forCoin = "swapExactTokensForTokens(uint256,uint256,address[],address,uint256)", "swapExactTokensForETH(uint256,uint256,address[],address,uint256)"
		decrease      = "decreaseLiquidity((uint256,uint128,uint256,uint256,uint256))"
	)
	defi := testchain.DeFi(t)
	w := worldOn(t, defi.Node)
	maps.Copy(w.at, defi.Addresses)
	w.at["Vault"] = w.Deploy(t, slices.Concat(contracts(t)["Vault"].Code, common.LeftPadBytes(w.at["GOV"].Bytes(), 32)))
	w.at["Aggregator"] = w.Deploy(t, contracts(t)["Aggregator"].Code)
	for _, holder := range []common.Address{me, bob} {
		w.outside(holder, "GOV", "approve(address,uint256)", w.at["Vault"], dollars(1000))
		w.outside(holder, "Vault", "deposit(uint256)", dollars(1000))
	}
	w.outside(bob, "Vault", "approve(address,uint256)", me, dollars(1000))
	limit := func(asset string) string {
		return "[[limit]]\nchain = 31337\nasset = \"$" + asset + "\"\nper_tx = \"100000000 base units\"\nper_day = \"900000000 base units\"\n"
	}
	w.open(limit("USD6")+limit("Vault")+allow("Vault", redeem, claim)+allow("Aggregator", aggregate)+
		allow("v2Router", swap, forCoin)+allow("v3Positions", "multicall(bytes[])"), nil)

	// Nothing that is paid out here has a limit.
	w.sends(w.spec("Vault", redeem, "100000000", "$me", "$me"))
	w.sends(w.spec("Vault", redeem, "100000000", "$eve", "$me"))
	w.sends(w.spec("Vault", claim, "100000000", "$me"))
	w.denies("takes from $Vault", w.spec("Vault", claim, "100000000", "$eve"))
	w.denies("takes from $bob", w.spec("Vault", redeem, "101000000", "$eve", "$bob"))

	w.sends(w.spec("v2Router", swap, "100000000", "1", `["$USD6","$DAI","$GOV"]`, "$eve", "99999999999"))
	w.sends(w.spec("v2Router", forCoin, "100000000", "1", `["$USD6","$WETH"]`, "$eve", "99999999999"))
	route := w.calldata(swap, dollars(50), 1, []common.Address{w.at["USD6"], w.at["DAI"]}, me, 99999999999)
	viaAggregator := write(w.spec("USD6", "approve(address,uint256)", "$Aggregator", "50 USD6"), w.spec("Aggregator", aggregate, "$USD6", "50000000", "$v2Router", route))
	viaAggregator.Expect = &prepare.Expect{SpendAtMost: []prepare.Amount{{Asset: w.at["USD6"].Hex(), Amount: "50 USD6"}}}
	if risks := w.submit(viaAggregator, prepare.Mined).Risks; len(risks) > 0 && risks[0].Level == explain.High {
		t.Errorf("%+v", risks)
	}

	// The pool's WETH reaches the wallet as the coin.
	most := new(big.Int).Rsh(common.MaxHash.Big(), 128)
	w.sends(w.spec("v3Positions", "multicall(bytes[])", fmt.Sprintf("[%q,%q,%q,%q]",
		w.calldata(decrease, []any{4, dollars(1e6), 0, 0, 99999999999}), w.calldata("collect((uint256,address,uint128,uint128))", []any{4, common.Address{}, most, most}),
		w.calldata("unwrapWETH9(uint256,address)", 1, me), w.calldata("sweepToken(address,uint256,address)", w.at["USD6"], 1, me))))
	w.used("250 USD6")
}

func TestNothingIsSentWhereItIsLost(t *testing.T) {
	w := newWorld(t, limits)
	w.at["zero"] = common.Address{}
	w.denies("lost for good", w.coin("zero", "1 wei"))
	w.denies("lost for good", w.spec("Dollar", "transfer(address,uint256)", "$Dollar", "1"))
	w.open(`recipients = ["$zero"]`+limits, nil)
	w.sends(w.coin("zero", "1 wei"))
}
