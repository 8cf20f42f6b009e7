package erc20_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/onchaintest"
	"github.com/chaintool-go/chaintool/provider/erc20"
)

type in = onchaintest.In

func TestTransferAndApprove(t *testing.T) {
	onchaintest.EachWallet(t, func(t *testing.T, w *onchaintest.World, start func(string)) {
		token := w.Create("Dollar")
		start(onchaintest.Limit(token, "1000 USD6"))

		approve := in{"tokenAddress": token, "spenderAddress": w.Bob, "amount": "2.5 USD6"}
		w.Write("erc20_approve", approve)
		if got := onchaintest.Run[*erc20.Allowance](w, "erc20_get_allowance", in{"tokenAddress": token, "spenderAddress": w.Bob}); got.Amount != "2500000" || got.Formatted != "2.5 USD6" {
			t.Errorf("%+v", got)
		}
		w.Write("erc20_approve", onchaintest.With(approve, "amount", 0))
		w.Holds(0, token, "allowance(address,address)", w.Alice, w.Bob)

		// The whole balance, so that the retry could not be paid again.
		transfer := in{"tokenAddress": token, "destinationAddress": w.Bob, "amount": "1000 USD6"}
		out := w.Write("erc20_transfer", transfer)
		w.Holds(1000_000000, token, "balanceOf(address)", w.Bob)
		if !slices.Contains(out.Conversions, abi.Conversion{Field: "amount", Input: "1000 USD6", Value: "1000000000"}) {
			t.Errorf("conversions %+v", out.Conversions)
		}
		if got := onchaintest.Run[*erc20.Balance](w, "erc20_get_balance", in{"tokenAddress": token, "address": w.Bob}); got.Formatted != "1000 USD6" {
			t.Errorf("%+v", got)
		}

		a, _ := w.App.Kit.Find("erc20_transfer")
		signs := w.App.Wallet.Signs()
		if slices.Contains(a.Schema().Required, "idempotencyKey") != signs || (a.Effect == action.Signs) != signs {
			t.Errorf("effect %v, required %v", a.Effect, a.Schema().Required)
		}
		if _, err := a.Normalize([]byte(a.Example)); err != nil {
			t.Error(err)
		}
		if signs {
			w.Fails(fault.PolicyDenied, "", "erc20_approve", onchaintest.With(approve, "amount", "unlimited"))
		} else {
			w.Refused(prepare.WouldFail, "erc20_transfer", transfer)
		}
	})
}

func TestGuards(t *testing.T) {
	w := onchaintest.New(t)
	token, vague, art := w.Create("Dollar"), w.Create("Vague"), w.Create("Art")
	transfer := in{"tokenAddress": token, "destinationAddress": w.Bob, "amount": "1 USD6"}
	for _, amount := range []any{100, "100", "1.5", "1 ether", "1 USDC", "-1 USD6", "0.0000001 USD6", "1,5 USD6", "0.5 base units", "unlimited"} {
		w.Fails(fault.InvalidInput, `"1.5 USD6" or "1500000 base units"`, "erc20_transfer", onchaintest.With(transfer, "amount", amount))
	}
	for _, destination := range []common.Address{{}, token, w.Create("Dollar")} {
		w.Fails(fault.InvalidInput, "usually lost", "erc20_transfer", onchaintest.With(transfer, "destinationAddress", destination))
	}
	w.Write("erc20_transfer", onchaintest.With(transfer, "destinationAddress", w.Create("Sink")))
	w.Fails(fault.NoContract, "", "erc20_get_balance", in{"tokenAddress": w.Bob})
	w.Fails(fault.Unsupported, "ERC-20", "erc20_approve", in{"tokenAddress": art, "spenderAddress": w.Bob, "amount": "1 base units"})

	transfer["tokenAddress"] = vague
	w.Fails(fault.InvalidInput, "decimals", "erc20_transfer", transfer)
	w.Write("erc20_transfer", onchaintest.With(transfer, "amount", "7 base units"))
	if got := onchaintest.Run[*erc20.Balance](w, "erc20_get_balance", in{"tokenAddress": vague}); !strings.HasPrefix(got.Formatted, `993 base units of "V`) || strings.Contains(got.Formatted, "\n") {
		t.Errorf("%+v", got)
	}

	w.Open(chaintool.Config{})
	w.Fails(fault.InvalidInput, "as address", "erc20_get_balance", in{"tokenAddress": token})
	w.Write("erc20_transfer", in{"from": w.Bob, "tokenAddress": vague, "destinationAddress": w.Alice, "amount": "7 base units"})
	if got := onchaintest.Run[*erc20.TokenAddress](w, "erc20_get_erc20_token_address", in{"chain": "base", "symbol": "usdc"}); got.TokenAddress != "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913" {
		t.Errorf("%+v", got)
	}
}
