// Package erc20 provides AgentKit's actions for fungible tokens.
package erc20

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

const kind = "an ERC-20 token"

// New returns the provider "erc20".
func New(e onchain.Engine) action.Provider {
	return onchain.Provider("erc20", "Balances, transfers and allowances of ERC-20 tokens.",
		getBalance(e), transfer(e), approve(e), getAllowance(e), getTokenAddress(e))
}

// isToken keeps a write from an NFT contract, which would take the amount for a token's id.
func isToken(ctx context.Context, s *onchain.Session, token common.Address) error {
	_, err := s.Demand(ctx, kind, onchain.Query(token, "allowance(address,address) returns (uint256)", token, token))
	return err
}
