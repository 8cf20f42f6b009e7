package erc4626

import (
	"context"
	"math/big"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

func withdraw(e onchain.Engine) *action.Action {
	return onchain.Write(e, action.Spec{
		Name:  "erc4626_withdraw",
		Title: "Withdraw from a vault",
		Description: `Use to take an exact amount of its asset out of an ERC-4626 vault; to take out all, use erc4626_redeem. ` +
			`Example: vaultAddress "0x…", assets "100 USDC". Ask the user before naming another receiver.`,
		Example: `{"chain":"local","vaultAddress":"0x5FbDB2315678afecb367f032d93F642f64180aa3","assets":"100 USDC"}`,
	}, func(ctx context.Context, s *onchain.Session, in AssetsInput) (request prepare.Request, err error) {
		v, err := open(ctx, s, in.VaultAddress)
		if err != nil {
			return request, err
		}
		o, err := v.order(ctx, "assets", in.Assets, v.asset, in.Receiver)
		if err != nil {
			return request, err
		}
		request = prepare.Request{
			Address: v.shares.Hex(), Fn: "withdraw(uint256 assets, address receiver, address owner)",
			Args: []string{o.amount.String(), o.receiver.Hex(), o.sender.Hex()},
		}
		shares, err := o.quote(ctx, "previewWithdraw")
		if shares != nil {
			request.Expect = o.expect(v.shares, new(big.Int).Add(shares, margin(shares)), v.asset, o.amount)
		}
		return request, err
	})
}
