package erc20

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// AllowanceInput is the input of erc20_get_allowance.
type AllowanceInput struct {
	onchain.On
	TokenAddress   string `json:"tokenAddress" jsonschema:"address, or a listed token's symbol"`
	SpenderAddress string `json:"spenderAddress"`
	Address        string `json:"address,omitempty" jsonschema:"the owner; the wallet by default"`
}

// Allowance is the output of erc20_get_allowance.
type Allowance struct {
	Owner   string `json:"owner"`
	Spender string `json:"spender"`
	onchain.Quantity
	Unlimited bool `json:"unlimited"`
}

func getAllowance(e onchain.Engine) *action.Action {
	return onchain.Read(e, action.Spec{
		Name:  "erc20_get_allowance",
		Title: "Read how much of a token a spender may take",
		Description: `Use to learn how much of an ERC-20 token one spender may still take from an account. ` +
			`Example: tokenAddress "USDC", spenderAddress "0x…". Ask the user if the spender is unclear.`,
		Example: `{"chain":"base","tokenAddress":"USDC","spenderAddress":"0x000000000022D473030F116dDEE9F6B43aC78BA3","address":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8"}`,
	}, func(ctx context.Context, s *onchain.Session, in AllowanceInput) (*Allowance, error) {
		token, err := s.Contract(ctx, "tokenAddress", in.TokenAddress)
		if err != nil {
			return nil, err
		}
		owner, err := s.Holder(ctx, "address", in.Address)
		if err != nil {
			return nil, err
		}
		spender, err := s.Account(ctx, "spenderAddress", in.SpenderAddress)
		if err != nil {
			return nil, err
		}
		answers, err := s.Demand(ctx, kind, onchain.Query(token, "allowance(address,address) returns (uint256)", owner, spender))
		if err != nil {
			return nil, err
		}
		tokens, err := s.Tokens(ctx, token)
		if err != nil {
			return nil, err
		}
		n := answers[0].Number()
		out := &Allowance{Owner: owner.Hex(), Spender: spender.Hex(), Quantity: onchain.QuantityOf(tokens[0], n), Unlimited: explain.IsUnlimited(n)}
		out.Formatted = tokens[0].Allowance(n)
		return out, nil
	})
}
