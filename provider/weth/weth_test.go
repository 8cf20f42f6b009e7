package weth_test

import (
	"fmt"
	"testing"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/onchaintest"
	"github.com/chaintool-go/chaintool/wallet"
)

type in = onchaintest.In

func TestWrapAndUnwrap(t *testing.T) {
	onchaintest.EachWallet(t, func(_ *testing.T, w *onchaintest.World, start func(string)) {
		weth := w.Create("WETH")
		start(onchaintest.Limit("native", "2 ETH") + onchaintest.Limit(weth, "2 WETH") + onchaintest.Allow(weth, "deposit()", "withdraw(uint256)"))
		w.Write("weth_wrap_eth", in{"wethAddress": weth, "amountToWrap": "1.5 ETH"})
		w.Write("weth_unwrap_eth", in{"wethAddress": weth, "amountToUnwrap": "0.25 WETH"})
		w.Write("weth_unwrap_eth", in{"wethAddress": weth, "amountToUnwrap": "0.25 ether"})
		w.Holds("1000000000000000000", weth, "balanceOf(address)", w.Alice)
		w.Fails(fault.InvalidInput, "unit", "weth_wrap_eth", in{"wethAddress": weth, "amountToWrap": 1})
		w.Fails(fault.InvalidInput, "unit", "weth_unwrap_eth", in{"wethAddress": weth, "amountToUnwrap": 1})
	})
}

func TestFindsTheWrapper(t *testing.T) {
	w := onchaintest.New(t)
	w.Fails(fault.NotFound, "wethAddress", "weth_wrap_eth", in{"amountToWrap": "1 ETH"})
	w.Refused(prepare.BreaksExpect, "weth_wrap_eth", in{"wethAddress": w.Create("Sink"), "amountToWrap": "1 ETH"})

	weth := w.Create("WETH")
	list := w.File(fmt.Sprintf(`{"tokens":[{"chainId":31337,"address":"%s","symbol":"WETH","name":"Wrapped Ether","decimals":18}]}`, weth))
	w.Open(chaintool.Config{Account: w.Alice.Hex(), TokenLists: []string{list}})
	w.Write("weth_wrap_eth", in{"amountToWrap": "5 wei"})
	w.Holds(5, weth, "balanceOf(address)", w.Alice)

	for _, c := range []struct{ chain, amount, wrapper string }{
		{"84532", "1 ETH", "0x4200000000000000000000000000000000000006"},
		{"137", "1 POL", "0x0d500B1d8E8eF31E21C99d1Db9A6444d3ADf1270"},
	} {
		w := onchaintest.New(t, "--chain-id", c.chain)
		var code string
		w.Call(t, &code, "eth_getCode", w.Create("WETH"), "latest")
		w.Call(t, nil, "anvil_setCode", c.wrapper, code)
		if out := onchaintest.Run[*wallet.Outcome](w, "weth_wrap_eth", in{"amountToWrap": c.amount}); !out.OK || out.UnsignedTx.To != c.wrapper {
			t.Errorf("%+v: %s", c, onchaintest.Dump(out))
		}
	}
}
