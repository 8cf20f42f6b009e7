package wallet

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/wallet"
)

func getBalance(w wallet.Provider) *action.Action {
	return action.New(action.Spec{
		Name:        "wallet_get_balance",
		Title:       "Show the wallet's balance of the chain's coin",
		Description: `Use for the wallet's balance of the chain's own coin, such as ETH; not for tokens. Example: chain "base". No need to ask the user.`,
		Example:     `{"chain":"base"}`,
	}, func(ctx context.Context, in ChainInput) (*CoinBalance, error) {
		details, err := w.Details(ctx, in.Chain)
		if err != nil {
			return nil, err
		}
		return &CoinBalance{Address: details.Address, Balance: details.Balance, Formatted: details.Formatted}, nil
	})
}

// CoinBalance is the output of wallet_get_balance.
type CoinBalance struct {
	Address string `json:"address"`
	// Balance is in base units.
	Balance   string `json:"balance"`
	Formatted string `json:"formatted"`
}
