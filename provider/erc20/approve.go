package erc20

import (
	"context"
	"strings"

	"github.com/ethereum/go-ethereum/common/math"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// ApproveInput is the input of erc20_approve.
type ApproveInput struct {
	onchain.Sender
	TokenAddress   string `json:"tokenAddress" jsonschema:"address, or a listed token's symbol"`
	SpenderAddress string `json:"spenderAddress"`
	Amount         string `json:"amount" jsonschema:"with the token's unit: \"1.5 USDC\" or \"1500000 base units\"; \"0\" revokes"`
}

func approve(e onchain.Engine) *action.Action {
	return onchain.Write(e, action.Spec{
		Name:  "erc20_approve",
		Title: "Let a spender take a token, or revoke that",
		Description: `Use to set how much of an ERC-20 token a spender may take; it replaces the old allowance. ` +
			`Example: tokenAddress "USDC", spenderAddress "0x…", amount "100 USDC". Approve no more than is needed, and ask the user before giving "unlimited".`,
		Example: `{"chain":"base","tokenAddress":"USDC","spenderAddress":"0x000000000022D473030F116dDEE9F6B43aC78BA3","amount":"100 USDC"}`,
	}, func(ctx context.Context, s *onchain.Session, in ApproveInput) (none prepare.Request, err error) {
		token, err := s.Contract(ctx, "tokenAddress", in.TokenAddress)
		if err != nil {
			return none, err
		}
		spender, err := s.Account(ctx, "spenderAddress", in.SpenderAddress)
		if err != nil {
			return none, err
		}
		asset, err := s.Asset(ctx, token)
		if err != nil {
			return none, err
		}
		amount := math.MaxBig256
		if !strings.EqualFold(strings.TrimSpace(in.Amount), "unlimited") {
			if amount, err = s.Amount("amount", in.Amount, asset); err != nil {
				return none, err
			}
		}
		return prepare.Request{Address: token.Hex(), Fn: "approve(address spender, uint256 amount)", Args: []string{spender.Hex(), amount.String()}}, isToken(ctx, s, token)
	})
}
