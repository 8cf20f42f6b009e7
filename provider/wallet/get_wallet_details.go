package wallet

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/wallet"
)

func getWalletDetails(w wallet.Provider) *action.Action {
	return action.New(action.Spec{
		Name:  "wallet_get_wallet_details",
		Title: "Show the wallet's address, network, balance and limits",
		Description: `Use to learn the wallet's address, network and coin balance, whether it signs by itself, ` +
			`and what its policy allows and has left today. Example: chain "base". No need to ask the user.`,
		Example: `{"chain":"base"}`,
	}, func(ctx context.Context, in ChainInput) (*wallet.Details, error) {
		return w.Details(ctx, in.Chain)
	})
}
