package erc4626

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// AssetsInput is the input of erc4626_deposit and erc4626_withdraw.
type AssetsInput struct {
	onchain.Sender
	VaultAddress string `json:"vaultAddress"`
	Assets       string `json:"assets" jsonschema:"in the unit of the vault's asset, not of its shares: \"100 USDC\""`
	Receiver     string `json:"receiver,omitempty" jsonschema:"the sender by default"`
}

func deposit(e onchain.Engine) *action.Action {
	return onchain.Write(e, action.Spec{
		Name:  "erc4626_deposit",
		Title: "Deposit in a vault",
		Description: `Use to put an ERC-4626 vault's asset in it, for shares. It first approves exactly that amount, if needed. ` +
			`Example: vaultAddress "0x…", assets "100 USDC". Use only a vault that the user named.`,
		Example: `{"chain":"local","vaultAddress":"0x5FbDB2315678afecb367f032d93F642f64180aa3","assets":"100 USDC"}`,
	}, func(ctx context.Context, s *onchain.Session, in AssetsInput) (none prepare.Request, err error) {
		v, err := open(ctx, s, in.VaultAddress)
		if err != nil {
			return none, err
		}
		o, err := v.order(ctx, "assets", in.Assets, v.asset, in.Receiver)
		if err != nil {
			return none, err
		}
		shares, err := o.quote(ctx, "previewDeposit")
		if err != nil {
			return none, err
		}
		if shares != nil && shares.Sign() == 0 {
			return none, fault.New(fault.InvalidInput, "Tell the user: the amount is too small, or the price of a share has been inflated.",
				"the vault would give no shares for this deposit")
		}
		approvals, err := o.approvals(ctx)
		return prepare.Request{
			Address: v.shares.Hex(), Fn: "deposit(uint256 assets, address receiver)", Args: []string{o.amount.String(), o.receiver.Hex()},
			Before: approvals, Expect: o.expect(v.asset, o.amount, v.shares, shares),
		}, err
	})
}

// approvals returns the calls that let the vault take the deposit.
func (o order) approvals(ctx context.Context) ([]call.Spec, error) {
	answers, err := o.Demand(ctx, "an ERC-20 token", onchain.Query(o.asset, "allowance(address,address) returns (uint256)", o.sender, o.shares))
	if err != nil {
		return nil, err
	}
	approve := func(amount string) call.Spec {
		return call.Spec{To: o.asset.Hex(), Fn: "approve(address spender, uint256 amount)", Args: []string{o.shares.Hex(), amount}}
	}
	switch allowance := answers[0].Number(); {
	case allowance.Cmp(o.amount) >= 0:
		return nil, nil
	case allowance.Sign() > 0: // USDT changes an allowance only by way of zero
		return []call.Spec{approve("0"), approve(o.amount.String())}, nil
	default:
		return []call.Spec{approve(o.amount.String())}, nil
	}
}
