package onchain

import (
	"cmp"
	"context"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Session is one call of an action, on one chain. It is not safe for concurrent use.
type Session struct {
	Engine
	Client *chain.Client
	// Conversions lists each name, symbol and amount that was read. A write's reply shows them.
	Conversions []abi.Conversion

	from string
}

func (e Engine) open(ctx context.Context, sender Sender) (*Session, error) {
	client, err := e.Pool.Client(ctx, sender.Chain)
	return &Session{Engine: e, Client: client, from: sender.From}, err
}

// Account reads an address or a name. field names the input in errors and conversions.
func (s *Session) Account(ctx context.Context, field, input string) (common.Address, error) {
	address, conversions, err := s.Builder.Account(ctx, s.Client, field, input)
	s.Conversions = append(s.Conversions, conversions...)
	return address, err
}

// Holder is [Session.Account] for a field that defaults to the sender.
func (s *Session) Holder(ctx context.Context, field, input string) (common.Address, error) {
	if input = cmp.Or(strings.TrimSpace(input), s.from, s.Wallet.Address()); input == "" {
		return common.Address{}, fault.New(fault.InvalidInput,
			"Ask the user for their wallet's public address and pass it as "+field+", or start chaintool with --account.",
			"the user's account is not known")
	}
	return s.Account(ctx, field, input)
}

// Sender returns the account that a write is sent from.
func (s *Session) Sender(ctx context.Context) (common.Address, error) {
	shown := s.Conversions // the wallet shows this conversion itself
	defer func() { s.Conversions = shown }()
	return s.Holder(ctx, "from", "")
}

// Recipient is [Session.Account] for who is to get something from a contract. It refuses the
// addresses at which that would be lost: zero, the contract itself, and any other ERC-20 token.
func (s *Session) Recipient(ctx context.Context, field, input string, contract common.Address) (common.Address, error) {
	address, err := s.Account(ctx, field, input)
	if err != nil {
		return address, err
	}
	lost := func(what string) error {
		return fault.New(fault.InvalidInput, "Ask the user for the recipient's address. If this one really is meant, use prepare_tx.",
			"%s: %s is %s, where what is sent is usually lost", field, address, what)
	}
	switch address {
	case common.Address{}:
		return address, lost("the zero address")
	case contract:
		return address, lost("the contract that is being called")
	}
	answers, err := s.Ask(ctx, chain.BlockRef{}, Query(address, "decimals() returns (uint8)"), Query(address, "totalSupply() returns (uint256)"))
	if err == nil && answers[0].OK() && answers[1].Number().Sign() > 0 {
		err = lost("a token's contract")
	}
	return address, err
}

// Contract reads an address, a name or a listed token's symbol.
func (s *Session) Contract(ctx context.Context, field, input string) (common.Address, error) {
	address, conversions, err := s.Builder.Target(ctx, s.Client, field, input)
	s.Conversions = append(s.Conversions, conversions...)
	return address, err
}

// Asset returns the token at an address, with its unit.
func (s *Session) Asset(ctx context.Context, token common.Address) (call.Asset, error) {
	return s.Builder.Asset(ctx, s.Client, token.Hex())
}

// Coin returns the chain's own currency.
func (s *Session) Coin(ctx context.Context) (call.Asset, error) {
	return s.Builder.Asset(ctx, s.Client, "native")
}

// Amount reads a quantity of an asset, in the asset's own unit or as "1500000 base units". A bare
// number other than zero is refused: AgentKit's actions count it in whole tokens, and the engine's in base units.
func (s *Session) Amount(field, input string, asset call.Asset) (*big.Int, error) {
	var n *big.Int
	var err error
	switch {
	case abi.AmountSymbol(input) != "":
		n, err = asset.ParseAmount(input)
	case strings.TrimSpace(input) == "0":
		n = new(big.Int)
	default:
		err = fault.New(fault.InvalidInput, "Leave out thousands separators, and never guess the unit.", "%s is not a number with a unit", text.Quote(input, 90))
	}
	if err != nil {
		problem := fault.Within(field, err)
		example := `"1500000 base units"`
		if asset.Unit != nil {
			example = text.Quote("1.5 "+asset.Unit.Symbol, 40) + " or " + example
		}
		problem.Next += " Write it like " + example + "."
		return nil, problem
	}
	s.Conversions = append(s.Conversions, abi.Conversion{Field: field, Input: text.Clean(input, 200), Value: n.String()})
	return n, nil
}
