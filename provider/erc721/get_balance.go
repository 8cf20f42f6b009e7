package erc721

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// BalanceInput is the input of erc721_get_balance.
type BalanceInput struct {
	onchain.On
	ContractAddress string `json:"contractAddress"`
	Address         string `json:"address,omitempty" jsonschema:"the holder; the wallet by default"`
}

// Balance is the output of erc721_get_balance.
type Balance struct {
	Holder string `json:"holder"`
	Asset  string `json:"asset"`
	// Amount is the number of tokens held.
	Amount string `json:"amount"`
}

func getBalance(e onchain.Engine) *action.Action {
	return onchain.Read(e, action.Spec{
		Name:        "erc721_get_balance",
		Title:       "Count an account's NFTs of a collection",
		Description: `Use to count the NFTs that an account holds of one ERC-721 collection. Example: contractAddress "0x…". Ask the user for the collection's address.`,
		Example:     `{"chain":"ethereum","contractAddress":"0x57f1887a8BF19b14fC0dF6Fd9B2acc9Af147eA85","address":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8"}`,
	}, func(ctx context.Context, s *onchain.Session, in BalanceInput) (*Balance, error) {
		contract, err := collection(ctx, s, in.ContractAddress)
		if err != nil {
			return nil, err
		}
		holder, err := s.Holder(ctx, "address", in.Address)
		if err != nil {
			return nil, err
		}
		answers, err := s.Demand(ctx, kind, onchain.Query(contract, "balanceOf(address) returns (uint256)", holder))
		if err != nil {
			return nil, err
		}
		return &Balance{Holder: holder.Hex(), Asset: contract.Hex(), Amount: answers[0].Number().String()}, nil
	})
}
