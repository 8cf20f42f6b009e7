package weth

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// WrapInput is the input of weth_wrap_eth.
type WrapInput struct {
	onchain.Sender
	AmountToWrap string `json:"amountToWrap" jsonschema:"with its unit: \"0.1 ETH\""`
	WETHAddress  string `json:"wethAddress,omitempty" jsonschema:"only on a chain with no listed wrapped coin"`
}

func wrap(e onchain.Engine) *action.Action {
	return onchain.Write(e, action.Spec{
		Name:        "weth_wrap_eth",
		Title:       "Wrap ETH",
		Description: `Use to turn ETH, or another chain's coin, into its ERC-20 form, one for one. Example: amountToWrap "0.1 ETH". Leave enough for fees; ask the user for the amount.`,
		Example:     `{"chain":"base","amountToWrap":"0.1 ETH"}`,
	}, func(ctx context.Context, s *onchain.Session, in WrapInput) (none prepare.Request, err error) {
		token, err := wrapper(ctx, s, in.WETHAddress)
		if err != nil {
			return none, err
		}
		coin, err := s.Coin(ctx)
		if err != nil {
			return none, err
		}
		amount, err := s.Amount("amountToWrap", in.AmountToWrap, coin)
		if err != nil {
			return none, err
		}
		return prepare.Request{Address: token.Hex(), Fn: "deposit()", Value: amount.String(), Expect: oneForOne("native", token.Hex(), amount)}, nil
	})
}
