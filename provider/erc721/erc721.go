// Package erc721 provides AgentKit's actions for NFTs.
package erc721

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

const kind = "an ERC-721 collection"

// New returns the provider "erc721".
func New(e onchain.Engine) action.Provider {
	return onchain.Provider("erc721", "Balances, transfers and minting of ERC-721 NFTs.", getBalance(e), transfer(e), mint(e))
}

// collection reads contractAddress. An ERC-20 token has the same selectors, and would take a token's id for an amount.
func collection(ctx context.Context, s *onchain.Session, input string) (common.Address, error) {
	contract, err := s.Contract(ctx, "contractAddress", input)
	if err != nil {
		return contract, err
	}
	answers, err := s.Demand(ctx, kind, onchain.Query(contract, "supportsInterface(bytes4) returns (bool)", common.FromHex("0x80ac58cd")))
	if err == nil && !answers[0].True() {
		err = fault.New(fault.Unsupported, "Check the address; for another kind of token use resolve_abi and prepare_tx.", "%s says that it is not %s", contract, kind)
	}
	return contract, err
}

// tokenID returns the id in decimal. It is no amount, so it takes no unit.
func tokenID(input string) (string, error) {
	const advice = "Give the token's id as a whole number."
	id, err := abi.ParseAmount(input, func(string) (abi.Unit, error) {
		return abi.Unit{}, fault.New(fault.InvalidInput, advice, "an id has no unit")
	})
	if err != nil {
		return "", fault.Wrap(err, fault.InvalidInput, advice, "tokenId: %s", fault.From(err).Message)
	}
	return id.String(), nil
}
