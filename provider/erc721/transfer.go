package erc721

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// TransferInput is the input of erc721_transfer.
type TransferInput struct {
	onchain.Sender
	ContractAddress string `json:"contractAddress"`
	TokenID         string `json:"tokenId"`
	Destination     string `json:"destination"`
	FromAddress     string `json:"fromAddress,omitempty" jsonschema:"the token's owner, if that is not the sender"`
}

func transfer(e onchain.Engine) *action.Action {
	return onchain.Write(e, action.Spec{
		Name:  "erc721_transfer",
		Title: "Send an NFT",
		Description: `Use to send one ERC-721 NFT. Example: contractAddress "0x…", tokenId "7", destination "bob.eth". ` +
			`Ask the user rather than guess a token or a recipient.`,
		Example: `{"chain":"ethereum","contractAddress":"0x57f1887a8BF19b14fC0dF6Fd9B2acc9Af147eA85","tokenId":"7","destination":"0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC"}`,
	}, func(ctx context.Context, s *onchain.Session, in TransferInput) (none prepare.Request, err error) {
		id, err := tokenID(in.TokenID)
		if err != nil {
			return none, err
		}
		contract, err := collection(ctx, s, in.ContractAddress)
		if err != nil {
			return none, err
		}
		owner, err := s.Holder(ctx, "fromAddress", in.FromAddress)
		if err != nil {
			return none, err
		}
		to, err := s.Recipient(ctx, "destination", in.Destination, contract)
		// The safe form fails where a contract could never pass the token on.
		return prepare.Request{
			Address: contract.Hex(), Fn: "safeTransferFrom(address from, address to, uint256 tokenId)", Args: []string{owner.Hex(), to.Hex(), id},
		}, err
	})
}
