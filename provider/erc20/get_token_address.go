package erc20

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// TokenAddressInput is the input of erc20_get_erc20_token_address.
type TokenAddressInput struct {
	onchain.On
	Symbol string `json:"symbol"`
}

// TokenAddress is the output of erc20_get_erc20_token_address.
type TokenAddress struct {
	TokenAddress string `json:"tokenAddress"`
	Symbol       string `json:"symbol"`
	Decimals     uint8  `json:"decimals"`
}

func getTokenAddress(e onchain.Engine) *action.Action {
	return onchain.Read(e, action.Spec{
		Name:        "erc20_get_erc20_token_address",
		Title:       "Look up a listed token's address",
		Description: `Use to turn a token's symbol into its address, from the token lists. Example: symbol "USDC". If it is not listed, ask the user for the address.`,
		Example:     `{"chain":"base","symbol":"USDC"}`,
	}, func(ctx context.Context, s *onchain.Session, in TokenAddressInput) (*TokenAddress, error) {
		on, err := s.Client.Current(ctx)
		if err != nil {
			return nil, err
		}
		token, err := s.Names.Token(on.ID, in.Symbol)
		if err != nil {
			return nil, err
		}
		return &TokenAddress{TokenAddress: token.Address.Hex(), Symbol: text.Clean(token.Symbol, 48), Decimals: token.Decimals}, nil
	})
}
