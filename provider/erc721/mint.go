package erc721

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// MintInput is the input of erc721_mint.
type MintInput struct {
	onchain.Sender
	ContractAddress string `json:"contractAddress"`
	Destination     string `json:"destination"`
	TokenID         string `json:"tokenId,omitempty" jsonschema:"only where the minter chooses the id"`
	Value           string `json:"value,omitempty" jsonschema:"the price, with its unit: \"0.01 ETH\""`
}

func mint(e onchain.Engine) *action.Action {
	return onchain.Write(e, action.Spec{
		Name:  "erc721_mint",
		Title: "Mint an NFT",
		Description: `Use to mint one NFT of an ERC-721 collection that has mint or safeMint with a recipient. ` +
			`Example: contractAddress "0x…", destination "alice.eth". Ask the user before paying a price.`,
		Example: `{"chain":"local","contractAddress":"0x5FbDB2315678afecb367f032d93F642f64180aa3","destination":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8"}`,
	}, func(ctx context.Context, s *onchain.Session, in MintInput) (request prepare.Request, err error) {
		address, err := collection(ctx, s, in.ContractAddress)
		if err != nil {
			return request, err
		}
		to, err := s.Recipient(ctx, "destination", in.Destination, address)
		if err != nil {
			return request, err
		}
		contract, err := s.Resolver.Resolve(ctx, s.Client, address, chain.BlockRef{})
		if err != nil {
			return request, err
		}
		function, err := mintFunction(contract, in.TokenID != "")
		if err != nil {
			return request, err
		}
		request = prepare.Request{Address: address.Hex(), Fn: function.Canonical(), Args: []string{to.Hex()}}
		if len(function.Inputs) == 2 {
			// As in AgentKit, the number is 1: one token, or the token of that id.
			id, err := tokenID(cmp.Or(in.TokenID, "1"))
			if err != nil {
				return request, err
			}
			request.Args = append(request.Args, id)
		}
		if in.Value != "" {
			request.Value, err = price(ctx, s, in.Value)
		}
		return request, err
	})
}

// mintFunction finds one of the usual ways to mint, since the standard has none.
func mintFunction(contract *resolve.Contract, withID bool) (abi.Entry, error) {
	signatures := []string{"safeMint(address)", "mint(address)", "safeMint(address,uint256)", "mint(address,uint256)"}
	next := "Find its way to mint with resolve_abi, and call that with prepare_tx."
	if withID {
		signatures, next = signatures[2:], "Leave out tokenId if the collection chooses it. Otherwise: "+next
	}
	for _, signature := range signatures {
		function := abi.MustParse(signature)
		found, ok := contract.Function(function.Selector())
		if ok && (!withID || !takesQuantity(found)) {
			return function, nil
		}
	}
	return abi.Entry{}, fault.New(fault.UnknownFunction, next, "%s has no %s that fits", contract.Address, strings.Join(signatures, " or "))
}

// takesQuantity trusts only the contract's own parameter names: those of a signature table are any token's.
func takesQuantity(e resolve.Entry) bool {
	return !e.Confidence.Below(resolve.Matched) && slices.ContainsFunc([]string{"quantity", "qty", "amount", "count", "num"}, func(word string) bool {
		return strings.Contains(strings.ToLower(e.Inputs[1].Name), word)
	})
}

func price(ctx context.Context, s *onchain.Session, input string) (string, error) {
	coin, err := s.Coin(ctx)
	if err != nil {
		return "", err
	}
	value, err := s.Amount("value", input, coin)
	return value.String(), err
}
