package erc4626

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// VaultInput is the input of erc4626_get_vault.
type VaultInput struct {
	onchain.On
	VaultAddress string `json:"vaultAddress"`
	Address      string `json:"address,omitempty" jsonschema:"whose position; the wallet's by default"`
}

// Vault is the output of erc4626_get_vault. All of it is the vault's own word.
type Vault struct {
	TotalAssets onchain.Quantity `json:"totalAssets"`
	TotalShares onchain.Quantity `json:"totalShares"`
	// Position is absent when no account is known.
	Position *Position `json:"position,omitempty"`
}

// Position is one account's part of a vault.
type Position struct {
	Holder string           `json:"holder"`
	Shares onchain.Quantity `json:"shares"`
	// Value is what the shares are worth before fees, and Withdrawable what can be taken out now.
	// Each is absent if the vault does not say.
	Value        *onchain.Quantity `json:"value,omitempty"`
	Withdrawable *onchain.Quantity `json:"withdrawable,omitempty"`
}

func getVault(e onchain.Engine) *action.Action {
	return onchain.Read(e, action.Spec{
		Name:  "erc4626_get_vault",
		Title: "Describe a vault and a position in it",
		Description: `Use before a deposit or withdrawal: gives an ERC-4626 vault's asset, its shares, and what an account holds and can withdraw. ` +
			`Example: vaultAddress "0x…". Ask the user for the vault's address.`,
		Example: `{"chain":"local","vaultAddress":"0x5FbDB2315678afecb367f032d93F642f64180aa3"}`,
	}, func(ctx context.Context, s *onchain.Session, in VaultInput) (*Vault, error) {
		v, err := open(ctx, s, in.VaultAddress)
		if err != nil {
			return nil, err
		}
		tokens, err := s.Tokens(ctx, v.asset, v.shares)
		if err != nil {
			return nil, err
		}
		asset, shares := tokens[0], tokens[1]
		totals, err := s.Demand(ctx, kind, onchain.Query(v.shares, "totalAssets() returns (uint256)"), onchain.Query(v.shares, "totalSupply() returns (uint256)"))
		if err != nil {
			return nil, err
		}
		out := &Vault{TotalAssets: onchain.QuantityOf(asset, totals[0].Number()), TotalShares: onchain.QuantityOf(shares, totals[1].Number())}
		if in.Address == "" && s.Wallet.Address() == "" {
			return out, nil
		}

		holder, err := s.Holder(ctx, "address", in.Address)
		if err != nil {
			return nil, err
		}
		balance, err := s.Demand(ctx, kind, onchain.Query(v.shares, "balanceOf(address) returns (uint256)", holder))
		if err != nil {
			return nil, err
		}
		worth, err := s.Ask(ctx, chain.BlockRef{},
			onchain.Query(v.shares, "convertToAssets(uint256) returns (uint256)", balance[0].Number()),
			onchain.Query(v.shares, "maxWithdraw(address) returns (uint256)", holder))
		if err != nil {
			return nil, err
		}
		out.Position = &Position{Holder: holder.Hex(), Shares: onchain.QuantityOf(shares, balance[0].Number())}
		if worth[0].OK() {
			out.Position.Value = new(onchain.QuantityOf(asset, worth[0].Number()))
		}
		if worth[1].OK() {
			out.Position.Withdrawable = new(onchain.QuantityOf(asset, worth[1].Number()))
		}
		return out, nil
	})
}
