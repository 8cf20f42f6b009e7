// Package erc4626 provides actions for tokenised vaults.
//
// A vault's shares and its asset are two tokens, often with different decimals. Each amount is
// read in the unit of the token that it counts.
package erc4626

import (
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

const kind = "an ERC-4626 vault"

// slack is how far, as a divisor, an outcome may fall short of the vault's quote: 0.5%. The price
// moves while a link waits to be signed.
const slack = 200

// New returns the provider "erc4626".
func New(e onchain.Engine) action.Provider {
	return onchain.Provider("erc4626", "Positions in ERC-4626 vaults.", getVault(e), deposit(e), withdraw(e), redeem(e))
}

type vault struct {
	*onchain.Session
	shares, asset common.Address
}

func open(ctx context.Context, s *onchain.Session, input string) (vault, error) {
	address, err := s.Contract(ctx, "vaultAddress", input)
	if err != nil {
		return vault{}, err
	}
	answers, err := s.Demand(ctx, kind, onchain.Query(address, "asset() returns (address)"))
	if err != nil {
		return vault{}, err
	}
	return vault{s, address, answers[0].Address()}, nil
}

// order is what every write needs.
type order struct {
	vault
	sender, receiver common.Address
	amount           *big.Int
}

// order reads an amount of the given token, and a receiver that defaults to the sender.
func (v vault) order(ctx context.Context, field, amount string, token common.Address, receiver string) (order, error) {
	o := order{vault: v}
	counted, err := v.Asset(ctx, token)
	if err != nil {
		return o, err
	}
	if o.amount, err = v.Amount(field, amount, counted); err != nil {
		return o, err
	}
	if o.sender, err = v.Sender(ctx); err != nil {
		return o, err
	}
	if o.receiver = o.sender; receiver != "" {
		o.receiver, err = v.Recipient(ctx, "receiver", receiver, v.shares)
	}
	return o, err
}

// quote asks a preview function about the order. It returns nil if the vault gives none, as one
// that is paused may not; the simulation then says why.
func (o order) quote(ctx context.Context, preview string) (*big.Int, error) {
	answers, err := o.Ask(ctx, chain.BlockRef{}, onchain.Query(o.shares, preview+"(uint256) returns (uint256)", o.amount))
	if err != nil || !answers[0].OK() {
		return nil, err
	}
	return answers[0].Number(), nil
}

// expect bounds what the sender gives and, if it is the receiver, gets. That is never nothing:
// rounding can take a whole deposit.
func (o order) expect(give common.Address, most *big.Int, get common.Address, quoted *big.Int) *prepare.Expect {
	expect := &prepare.Expect{SpendAtMost: []prepare.Amount{{Asset: give.Hex(), Amount: most.String()}}}
	if o.receiver != o.sender {
		return expect
	}
	least := big.NewInt(1)
	if quoted != nil && quoted.Sign() > 0 {
		least.Sub(quoted, margin(quoted))
	}
	expect.ReceiveAtLeast = []prepare.Amount{{Asset: get.Hex(), Amount: least.String()}}
	return expect
}

func margin(n *big.Int) *big.Int { return new(big.Int).Div(n, big.NewInt(slack)) }
