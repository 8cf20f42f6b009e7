package erc20

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// BalanceInput is the input of erc20_get_balance.
type BalanceInput struct {
	onchain.On
	TokenAddress string `json:"tokenAddress" jsonschema:"address, or a listed token's symbol"`
	Address      string `json:"address,omitempty" jsonschema:"the holder; the wallet by default"`
}

// Balance is the output of erc20_get_balance.
type Balance struct {
	Holder string `json:"holder"`
	onchain.Quantity
}

func getBalance(e onchain.Engine) *action.Action {
	return onchain.Read(e, action.Spec{
		Name:        "erc20_get_balance",
		Title:       "Read an account's balance of a token",
		Description: `Use to learn how much of an ERC-20 token an account holds. Example: tokenAddress "USDC". Ask the user if the token is unclear.`,
		Example:     `{"chain":"base","tokenAddress":"USDC","address":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8"}`,
	}, func(ctx context.Context, s *onchain.Session, in BalanceInput) (*Balance, error) {
		token, err := s.Contract(ctx, "tokenAddress", in.TokenAddress)
		if err != nil {
			return nil, err
		}
		holder, err := s.Holder(ctx, "address", in.Address)
		if err != nil {
			return nil, err
		}
		answers, err := s.Demand(ctx, kind, onchain.Query(token, "balanceOf(address) returns (uint256)", holder))
		if err != nil {
			return nil, err
		}
		tokens, err := s.Tokens(ctx, token)
		if err != nil {
			return nil, err
		}
		return &Balance{Holder: holder.Hex(), Quantity: onchain.QuantityOf(tokens[0], answers[0].Number())}, nil
	})
}
