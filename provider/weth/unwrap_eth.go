package weth

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// UnwrapInput is the input of weth_unwrap_eth.
type UnwrapInput struct {
	onchain.Sender
	AmountToUnwrap string `json:"amountToUnwrap" jsonschema:"with its unit: \"0.1 WETH\""`
	WETHAddress    string `json:"wethAddress,omitempty" jsonschema:"only on a chain with no listed wrapped coin"`
}

func unwrap(e onchain.Engine) *action.Action {
	return onchain.Write(e, action.Spec{
		Name:        "weth_unwrap_eth",
		Title:       "Unwrap WETH",
		Description: `Use to turn WETH, or another chain's wrapped coin, back into the coin, one for one. Example: amountToUnwrap "0.1 WETH". Ask the user for the amount.`,
		Example:     `{"chain":"base","amountToUnwrap":"0.1 WETH"}`,
	}, func(ctx context.Context, s *onchain.Session, in UnwrapInput) (none prepare.Request, err error) {
		token, err := wrapper(ctx, s, in.WETHAddress)
		if err != nil {
			return none, err
		}
		asset, err := s.Asset(ctx, token)
		if err != nil {
			return none, err
		}
		coin, err := s.Coin(ctx)
		if err != nil {
			return none, err
		}
		// The coin's units count the same amount.
		if _, err := coin.ParseAmount(in.AmountToUnwrap); err == nil && abi.AmountSymbol(in.AmountToUnwrap) != "" {
			asset = coin
		}
		amount, err := s.Amount("amountToUnwrap", in.AmountToUnwrap, asset)
		if err != nil {
			return none, err
		}
		return prepare.Request{
			Address: token.Hex(), Fn: "withdraw(uint256 amount)", Args: []string{amount.String()}, Expect: oneForOne(token.Hex(), "native", amount),
		}, nil
	})
}
