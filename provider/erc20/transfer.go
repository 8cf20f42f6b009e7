package erc20

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// TransferInput is the input of erc20_transfer.
type TransferInput struct {
	onchain.Sender
	TokenAddress       string `json:"tokenAddress" jsonschema:"address, or a listed token's symbol"`
	DestinationAddress string `json:"destinationAddress"`
	Amount             string `json:"amount" jsonschema:"with the token's unit: \"1.5 USDC\" or \"1500000 base units\""`
}

func transfer(e onchain.Engine) *action.Action {
	return onchain.Write(e, action.Spec{
		Name:  "erc20_transfer",
		Title: "Send a token",
		Description: `Use to send an ERC-20 token. Example: tokenAddress "USDC", destinationAddress "bob.eth", amount "1.5 USDC". ` +
			`Ask the user rather than guess a recipient or an amount.`,
		Example: `{"chain":"base","tokenAddress":"USDC","destinationAddress":"0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC","amount":"1.5 USDC"}`,
	}, func(ctx context.Context, s *onchain.Session, in TransferInput) (none prepare.Request, err error) {
		token, err := s.Contract(ctx, "tokenAddress", in.TokenAddress)
		if err != nil {
			return none, err
		}
		asset, err := s.Asset(ctx, token)
		if err != nil {
			return none, err
		}
		amount, err := s.Amount("amount", in.Amount, asset)
		if err != nil {
			return none, err
		}
		to, err := s.Recipient(ctx, "destinationAddress", in.DestinationAddress, token)
		if err != nil {
			return none, err
		}
		return prepare.Request{Address: token.Hex(), Fn: "transfer(address to, uint256 amount)", Args: []string{to.Hex(), amount.String()}}, isToken(ctx, s, token)
	})
}
