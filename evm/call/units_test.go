package call

import (
	"fmt"
	"testing"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/internal/must"
)

const otherUnit = "whose unit is"

func TestATransferTakesOnlyItsTokensUnit(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	own := l.deploy("Token", "OWN", 8)
	for _, b := range []*Builder{l.declared, l.recovered} {
		for _, fn := range []string{"transfer", "approve", "0xa9059cbb", "transfer(address,uint256)", "function approve(address a, uint256 b)"} {
			l.converts(b, to(l.usdc, fn, bob, "1.5 USDC"), "1500000")
			l.converts(b, to("usdc", fn, bob, "1.5 usdc"), l.usdc, "1500000")
			l.converts(b, to(own, fn, bob, "1.5 OWN"), "150000000")
			l.converts(b, to(l.usdc, fn, bob, "1500000"))
			for _, amount := range []string{"1 DAI", "1 ether", "1 ETH", "1 gwei", "1 OWN"} {
				l.refuses(b, to(l.usdc, fn, bob, amount), otherUnit)
			}
			l.refuses(b, to(own, fn, bob, "1 USDC"), otherUnit)
			l.refuses(b, to(l.weth, fn, bob, "1 ether"), `as in "1.5 WETH"`)
			l.refuses(b, to(l.usdc, fn, bob, "1.5"), "no unit")
			l.refuses(b, to(l.usdc, fn, bob, "0.0000001 USDC"), "finer than its unit")
		}
		l.refuses(b, to(l.usdc, "transferFrom", alice, bob, "1 DAI"), otherUnit)
		l.converts(b, to(l.weth, "withdraw(uint256)", "1 ETH"), e18("1"))
		l.refuses(b, to(l.weth, "withdraw(uint256)", "1 USDC"), otherUnit)
		l.converts(b, to(l.twin, "transfer", bob, "1 TWIN"), "100")
		l.converts(b, to(l.dai, "mint", bob, "2 ether"), e18("2"))
		l.refuses(b, to(l.usdc, "mint", bob, "2 ether"), otherUnit)
	}
	l.refuses(l.declared, to(bob, "transfer(address,uint256)", bob, "1 USDC"), "NO_CONTRACT")
}

func TestASelfGivenSymbol(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	b, market, own := l.declared, l.deploy("Market"), l.deploy("Token", "OWN", 8)
	l.converts(b, to(own, "setCap", "2 OWN"), "200000000")
	l.refuses(b, to(market, "setLimit", "2 OWN"), "counts only in amounts of that token")
	l.refuses(b, to("OWN", "transfer", bob, "1"), "not an address, a name or a listed token")
	l.refuses(b, to(market, "setLimit", "2 TWIN"), "AMBIGUOUS")
	for symbol, elsewhere := range map[string]string{"USDC": "1000000", "ETH": e18("1"), "ether": e18("1"), "gwei": "1000000000"} {
		impostor := l.deploy("Token", symbol, 12)
		l.refuses(b, to(impostor, "transfer", bob, "1 "+symbol), "belongs to another asset")
		l.converts(b, to(impostor, "setCap", "1 "+symbol), elsewhere)
		l.converts(b, to(impostor, "transfer", bob, "1000"))
	}
	const cyrillic = "USD\u0421"
	l.refuses(b, to(l.deploy("Token", cyrillic, 12), "transfer", bob, "1 "+cyrillic), "look-alike")
}

func TestUnknownDecimalsAreNotAssumed(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	bare := l.deploy("NoDecimals")
	for _, amount := range []string{"1 BARE", "1 ether", "1 USDC"} {
		l.refuses(l.recovered, to(bare, "transfer", bob, amount), "Give base units")
	}
	l.converts(l.recovered, to(bare, "transfer", bob, "100"))
	l.refuses(l.declared, to(l.deploy("Vault", address(bare)), "deposit", "1 BARE", bob), "cannot be read")

	// The list says 6 decimals, and the contract now has 18.
	var code string
	l.Call(t, &code, "eth_getCode", l.dai, "latest")
	l.Call(t, nil, "anvil_setCode", l.usdc, code)
	l.refuses(l.recovered, to(l.usdc, "transfer", bob, "1 USDC"), "the token list gives")
}

func TestAVaultsAssetAgainstItsShares(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	for symbol, asset := range map[string]string{"USDC": l.usdc, "OWN": l.deploy("Token", "OWN", 6)} {
		vault, assets := l.deploy("Vault", address(asset)), "100 "+symbol
		for _, b := range []*Builder{l.declared, l.recovered} {
			l.converts(b, to(vault, "withdraw", assets, bob, bob), "100000000")
			l.converts(b, to(vault, "deposit(uint256,address)", assets, bob), "100000000")
			l.converts(b, to(vault, "redeem", "100 SHARE", bob, bob), e18("100"))
			l.converts(b, to(vault, "transfer", bob, "100 SHARE"), e18("100"))
			l.refuses(b, to(vault, "withdraw", "100 SHARE", bob, bob), otherUnit)
			l.refuses(b, to(vault, "deposit", "100 ether", bob), otherUnit)
			l.refuses(b, to(vault, "previewDeposit", "100 DAI"), otherUnit)
			l.refuses(b, to(vault, "redeem", assets, bob, bob), otherUnit)
			l.refuses(b, to(vault, "mint", assets, bob), otherUnit)
			l.refuses(b, to(vault, "approve", bob, assets), otherUnit)
		}
	}
}

func TestAnAmountFollowsItsTokenArgument(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	market, own := l.deploy("Market"), l.deploy("Token", "OWN", 8)
	const bare = "swapExactTokensForTokens(uint256,uint256,address[],address,uint256)"
	for b, fn := range map[*Builder]string{l.declared: "swapExactTokensForTokens", l.recovered: bare} {
		swap := func(in, out, path string) Spec { return to(market, fn, in, out, path, bob, "1") }
		l.converts(b, swap("1.5 USDC", "2 DAI", `["USDC","WETH","DAI"]`), "1500000", e18("2"), l.usdc, l.weth, l.dai)
		l.converts(b, swap("1 OWN", "2 ETH", fmt.Sprintf("[%q,%q]", own, l.weth)), "100000000", e18("2"))
		l.converts(b, swap("1 ether", "0", fmt.Sprintf("[%q,%q]", l.dai, l.usdc)), e18("1"))
		l.refuses(b, swap("1 DAI", "0", `["USDC","DAI"]`), otherUnit)
		l.refuses(b, swap("1 ether", "0", `["USDC","DAI"]`), otherUnit)
		l.refuses(b, swap("0", "1 USDC", `["USDC","DAI"]`), otherUnit)
		l.refuses(b, swap("1 ETH", "0", `["DAI","USDC"]`), otherUnit)
	}
	b := l.declared
	single := `{"amountIn":%q,"tokenIn":"USDC","tokenOut":"DAI","fee":500,"recipient":"` + bob + `","amountOutMinimum":"1 DAI"}`
	l.converts(b, to(market, "exactInputSingle", fmt.Sprintf(single, "1 USDC")), l.usdc, l.dai, "1000000", e18("1"))
	l.refuses(b, to(market, "exactInputSingle", fmt.Sprintf(single, "1 DAI")), otherUnit)
	backwards := `["` + l.dai + "0001f4" + l.usdc[2:] + `","` + bob + `",%q,%q]`
	l.converts(b, to(market, "exactOutput", fmt.Sprintf(backwards, "1 DAI", "2 USDC")), e18("1"), "2000000")
	l.refuses(b, to(market, "exactOutput", fmt.Sprintf(backwards, "1 USDC", "2 DAI")), otherUnit)
	l.converts(b, to(market, "addLiquidityETH", l.usdc, "1 USDC", "1 ETH"), "1000000", e18("1"))
	payments := `[["` + l.usdc + `","` + bob + `","1 USDC"],["` + own + `","` + bob + `",%q]]`
	l.converts(b, to(market, "pay", fmt.Sprintf(payments, "1 OWN")), "1000000", "100000000")
	l.refuses(b, to(market, "pay", fmt.Sprintf(payments, "1 USDC")), otherUnit)
	l.refuses(b, to(market, "pay", fmt.Sprintf(payments, "1e30 OWN")), "uint96")
	l.converts(b, to(market, "approve", "DAI", bob, "1 DAI", "0"), l.dai, e18("1"))
	l.refuses(b, to(market, "approve", "DAI", bob, "1 ether", "0"), otherUnit)
	l.converts(b, to(market, "sweepToken", "0xEeeeeEeeeEeEeeEeEeEeeEEEeeeeEeeeeeeeEEeE", "1 ETH"), e18("1"))
	l.converts(b, to(market, "setLimit", "3 USDC"), "3000000")
}

func TestValueTakesOnlyTheCoin(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	for input, want := range map[string]string{"1 ether": e18("1"), "1 eth": e18("1"), "2 gwei": "2000000000"} {
		l.converts(l.recovered, Spec{To: bob, Value: input}, want)
	}
	for input, why := range map[string]string{"1 USDC": "not a unit of ETH", "1 WETH": "not a unit of ETH", "0.1": "no unit", "-1": "value"} {
		l.refuses(l.recovered, Spec{To: l.weth, Fn: "deposit()", Value: input}, why)
	}
	for coin, accepted := range map[string]map[string]bool{
		"POL":    {"POL": true, "gwei": true, "ether": false, "ETH": false},
		"native": {"native": true, "ether": true, "ETH": false},
	} {
		for symbol, want := range accepted {
			if _, err := coinUnit(chain.Chain{Coin: abi.Unit{Symbol: coin, Decimals: 18}}, symbol); (err == nil) != want {
				t.Errorf("%s where the coin is %s: %v", symbol, coin, err)
			}
		}
	}
}

func TestAsset(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	for _, c := range []struct{ asset, amount, want string }{
		{"native", "1 ether", e18("1")}, {"ETH", "1 ETH", e18("1")}, {"USDC", "1 USDC", "1000000"}, {l.usdc, "7", "7"},
		{l.deploy("Token", "OWN", 2), "1 OWN", "100"},
		{"native", "1 WETH", "<nil>"}, {"WETH", "1 ether", "<nil>"}, {l.deploy("Token", "USDC", 2), "1 USDC", "<nil>"},
		{l.deploy("NoDecimals"), "1 BARE", "<nil>"},
	} {
		n, err := must.Get(l.recovered.Asset(t.Context(), l.client, c.asset)).ParseAmount(c.amount)
		if n.String() != c.want {
			t.Errorf("%s of %s: %v, %v", c.amount, c.asset, n, err)
		}
	}
}
