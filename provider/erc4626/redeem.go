package erc4626

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// RedeemInput is the input of erc4626_redeem.
type RedeemInput struct {
	onchain.Sender
	VaultAddress string `json:"vaultAddress"`
	Shares       string `json:"shares" jsonschema:"in the unit of the vault's own token: \"5 vUSDC\" or \"5000 base units\""`
	Receiver     string `json:"receiver,omitempty" jsonschema:"the sender by default"`
}

func redeem(e onchain.Engine) *action.Action {
	return onchain.Write(e, action.Spec{
		Name:  "erc4626_redeem",
		Title: "Redeem a vault's shares",
		Description: `Use to hand in an exact number of an ERC-4626 vault's shares for its asset; erc4626_get_vault gives the number held. ` +
			`Example: vaultAddress "0x…", shares "5 vUSDC". Ask the user before naming another receiver.`,
		Example: `{"chain":"local","vaultAddress":"0x5FbDB2315678afecb367f032d93F642f64180aa3","shares":"5 vUSDC"}`,
	}, func(ctx context.Context, s *onchain.Session, in RedeemInput) (none prepare.Request, err error) {
		v, err := open(ctx, s, in.VaultAddress)
		if err != nil {
			return none, err
		}
		o, err := v.order(ctx, "shares", in.Shares, v.shares, in.Receiver)
		if err != nil {
			return none, err
		}
		assets, err := o.quote(ctx, "previewRedeem")
		return prepare.Request{
			Address: v.shares.Hex(), Fn: "redeem(uint256 shares, address receiver, address owner)",
			Args:   []string{o.amount.String(), o.receiver.Hex(), o.sender.Hex()},
			Expect: o.expect(v.shares, o.amount, v.asset, assets),
		}, err
	})
}
