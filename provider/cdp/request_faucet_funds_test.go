package cdp_test

import (
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/onchaintest"
	"github.com/chaintool-go/chaintool/provider/cdp"
	"github.com/chaintool-go/chaintool/wallet/cdp/cdptest"
)

type in = onchaintest.In

func TestFaucet(t *testing.T) {
	const name = "cdp_request_faucet_funds"
	w, server := onchaintest.New(t, "--chain-id", "11155111"), cdptest.New(t)
	hash := common.Hash{1}.Hex()
	server.Faucet = func(network, token, address string) string {
		if network == "ethereum-sepolia" && token == "usdc" && address == w.Alice.Hex() {
			return hash
		}
		return ""
	}
	server.Options.WalletSecret = ""
	w.Open(chaintool.Config{Account: w.Alice.Hex(), CDP: server.Options})
	if got := onchaintest.Run[*cdp.Funded](w, name, in{"assetId": "USDC"}); got.Hash != hash || got.Explorer != "https://sepolia.etherscan.io/tx/"+hash {
		t.Errorf("%+v", got)
	}
	w.Fails(fault.RateLimited, "faucet_limit_exceeded", name, in{})
	w.Fails(fault.InvalidInput, "eurc", name, in{"assetId": "dai"})
	if _, err := w.App.Kit.Call(action.WithCaller(t.Context(), action.Anonymous), name, nil); !fault.Is(err, fault.Unauthorized) {
		t.Error(err)
	}
	w.Open(chaintool.Config{Account: w.Alice.Hex()})
	w.Fails(fault.InvalidConfig, "CDP_API_KEY_ID", name, in{})
	onchaintest.New(t).Fails(fault.Unsupported, "no faucet on local", name, in{})
}
