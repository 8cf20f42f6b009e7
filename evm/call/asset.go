package call

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Asset is a token, or the chain's coin.
type Asset struct {
	Address common.Address
	Native  bool
	// Unit is nil when amounts can only be given in base units: the token's decimals are unknown,
	// or it gives itself a symbol that belongs to another asset.
	Unit *abi.Unit

	on    chain.Chain
	names *names.Service
	// symbol and decimals are the list's or else the contract's own.
	symbol   string
	decimals *uint8
	// impostor is set when the symbol is that of the coin, a built-in unit or a listed token.
	impostor bool
}

// Asset reads "native", the coin's symbol, a listed token's symbol, or a token's address or name.
func (b *Builder) Asset(ctx context.Context, client *chain.Client, input string) (Asset, error) {
	s := b.newSession(ctx, client, chain.BlockRef{})
	input = strings.TrimSpace(input)
	if !abi.LooksLikeAddress(input) {
		on, err := s.chain()
		if err != nil {
			return Asset{}, err
		}
		if strings.EqualFold(input, unnamedCoin) || strings.EqualFold(input, on.Coin.Symbol) {
			return Asset{Native: true, Unit: &on.Coin, on: on}, nil
		}
	}
	address, _, err := s.field("asset", input, true)
	if err != nil {
		return Asset{}, err
	}
	return s.token(address)
}

// ParseAmount reads base units, or an amount in this asset's own unit.
func (a Asset) ParseAmount(input string) (*big.Int, error) { return abi.ParseAmount(input, a.unit) }

func (s *session) token(address common.Address) (Asset, error) {
	// Knowing the chain first would cost a round trip that the contract's own first batch saves.
	if _, known := s.client.Known(); !known {
		_, _ = s.contract(address)
	}
	on, err := s.chain()
	if err != nil {
		return Asset{}, err
	}
	a := Asset{Address: address, on: on, names: s.names}
	if listed, ok := s.names.TokenAt(on.ID, address); ok {
		a.symbol, a.decimals, a.Unit = listed.Symbol, &listed.Decimals, new(listed.Unit())
		if c := s.consulted(address); c != nil && c.Token != nil && c.Token.Decimals != nil && *c.Token.Decimals != listed.Decimals {
			return Asset{}, fault.New(fault.Conflict, "Give base units, and check the token list and the chain.",
				"the token list gives %s %d decimals, but the contract says %d", address, listed.Decimals, *c.Token.Decimals)
		}
		return a, nil
	}
	contract, err := s.contract(address)
	if err != nil || contract.Token == nil {
		return a, err
	}
	a.symbol, a.decimals = contract.Token.Symbol, contract.Token.Decimals
	_, builtIn := abi.EtherUnit(a.symbol)
	a.impostor = builtIn || strings.EqualFold(a.symbol, on.Coin.Symbol) || contract.Token.LookAlike != nil
	if a.decimals != nil && a.symbol != "" && !a.impostor {
		a.Unit = &abi.Unit{Symbol: a.symbol, Decimals: *a.decimals}
	}
	return a, nil
}

// unit returns the asset's own unit if symbol names it, and otherwise says why not.
func (a Asset) unit(symbol string) (abi.Unit, error) {
	if a.Native {
		return coinUnit(a.on, symbol)
	}
	given := text.Quote(symbol, 40)
	switch {
	case a.Unit != nil && (strings.EqualFold(symbol, a.Unit.Symbol) || a.isListedAs(symbol)):
		return *a.Unit, nil
	case a.Unit != nil:
		next := fmt.Sprintf("If that token is meant, write the amount as in %s, or in base units. If not, correct the token.", text.Quote("1.5 "+a.symbol, 44))
		if _, err := coinUnit(a.on, symbol); err == nil {
			next += fmt.Sprintf(" %s itself is not a token: it is sent as value.", a.on.Coin.Symbol)
		}
		return abi.Unit{}, fault.New(fault.InvalidInput, next,
			"this amount counts the token %s, whose unit is %s (%d decimals), not %s", a.Address, text.Quote(a.symbol, 40), a.Unit.Decimals, given)
	case a.decimals == nil:
		return abi.Unit{}, fault.New(fault.InvalidInput, "Give base units; if the decimals are unknown, ask the user.",
			"the decimals of %s cannot be read, so %s cannot be converted", a.Address, given)
	case a.impostor:
		return abi.Unit{}, fault.New(fault.InvalidInput,
			fmt.Sprintf("Check the address with the user. If this token is meant, give base units: it has %d decimals.", *a.decimals),
			"%s calls itself %s, but that symbol belongs to another asset: it may be a look-alike, and %s is not its unit",
			a.Address, text.Quote(a.symbol, 40), given)
	default:
		return abi.Unit{}, fault.New(fault.InvalidInput, fmt.Sprintf("Give base units: it has %d decimals.", *a.decimals),
			"the token %s has no symbol, so %s is not its unit", a.Address, given)
	}
}

// isListedAs accepts the other symbols that lists have for the token.
func (a Asset) isListedAs(symbol string) bool {
	if _, builtIn := abi.EtherUnit(symbol); builtIn || a.names == nil {
		return false
	}
	listed, err := a.names.Token(a.on.ID, symbol)
	return err == nil && listed.Address == a.Address
}
