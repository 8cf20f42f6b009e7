package erc721_test

import (
	"testing"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/onchaintest"
	"github.com/chaintool-go/chaintool/provider/erc721"
)

type in = onchaintest.In

func TestMintAndTransfer(t *testing.T) {
	onchaintest.EachWallet(t, func(t *testing.T, w *onchaintest.World, start func(string)) {
		art, ticket := w.Create("Art"), w.Create("Ticket")
		start(onchaintest.Limit(art, "1 NFT") + onchaintest.Limit("native", "1 ETH") +
			onchaintest.Allow(art, "mint(address,uint256)") + onchaintest.Allow(ticket, "safeMint(address)"))

		w.Write("erc721_mint", in{"contractAddress": art, "destination": w.Alice})
		w.Write("erc721_mint", in{"contractAddress": art, "destination": w.Alice, "tokenId": 7})
		w.Write("erc721_mint", in{"contractAddress": ticket, "destination": w.Alice, "value": "0.01 ETH"})
		w.Holds(w.Alice, art, "ownerOf(uint256)", 1)
		w.Holds(w.Alice, ticket, "ownerOf(uint256)", 101)
		if got := onchaintest.Run[*erc721.Balance](w, "erc721_get_balance", in{"contractAddress": art}); got.Amount != "2" {
			t.Errorf("%+v", got)
		}
		w.Write("erc721_transfer", in{"contractAddress": art, "destination": w.Bob, "tokenId": "7"})
		w.Holds(w.Bob, art, "ownerOf(uint256)", 7)
	})
}

func TestGuards(t *testing.T) {
	w := onchaintest.New(t)
	art, ticket := w.Create("Art"), w.Create("Ticket")
	w.Do(w.Bob, art, "mint(address,uint256)", w.Bob, 1)
	transfer := in{"contractAddress": art, "destination": w.Alice, "tokenId": 1, "fromAddress": w.Bob}
	w.Refused(prepare.WouldFail, "erc721_transfer", transfer)
	w.Do(w.Bob, art, "approve(address,uint256)", w.Alice, 1)
	w.Refused(prepare.WouldFail, "erc721_transfer", onchaintest.With(transfer, "destination", w.Create("Sink")))
	w.Fails(fault.InvalidInput, "tokenId", "erc721_transfer", onchaintest.With(transfer, "tokenId", "1 ether"))
	w.Fails(fault.Unsupported, "ERC-721", "erc721_transfer", onchaintest.With(transfer, "contractAddress", w.Create("Dollar")))
	w.Write("erc721_transfer", transfer)
	w.Holds(w.Alice, art, "ownerOf(uint256)", 1)

	w.Fails(fault.UnknownFunction, "Leave out tokenId", "erc721_mint", in{"contractAddress": ticket, "destination": w.Alice, "tokenId": 5})
	w.Fails(fault.InvalidInput, "unit", "erc721_mint", in{"contractAddress": ticket, "destination": w.Alice, "value": 1})
}
