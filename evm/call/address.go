package call

import (
	"context"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Account reads an address or a name, never a token's symbol. field names the input in errors and conversions.
func (b *Builder) Account(ctx context.Context, client *chain.Client, field, input string) (common.Address, []abi.Conversion, error) {
	return b.newSession(ctx, client, chain.BlockRef{}).field(field, input, false)
}

// Target is [Builder.Account] for a contract, which may also be given as a listed token's symbol.
func (b *Builder) Target(ctx context.Context, client *chain.Client, field, input string) (common.Address, []abi.Conversion, error) {
	return b.newSession(ctx, client, chain.BlockRef{}).field(field, input, true)
}

func (s *session) field(field, input string, symbols bool) (common.Address, []abi.Conversion, error) {
	input = strings.TrimSpace(input)
	var address common.Address
	var conversions []abi.Conversion
	var err error
	if input == "" || abi.LooksLikeAddress(input) {
		address, err = abi.ParseAddress(input)
	} else {
		address, err = s.lookUp(input, symbols)
		conversions = []abi.Conversion{conversion(field, input, address.Hex())}
	}
	if err != nil {
		return common.Address{}, nil, fault.Within(field, err)
	}
	return address, conversions, nil
}

func conversion(field, input, value string) abi.Conversion {
	return abi.Conversion{Field: field, Input: text.Clean(input, 200), Value: value}
}

// lookUp resolves text that is not hex: a name or, where symbols are allowed, a listed token.
func (s *session) lookUp(input string, symbols bool) (common.Address, error) {
	on, err := s.chain()
	if err != nil {
		return common.Address{}, err
	}
	token, unlisted := s.names.Token(on.ID, input)
	isSymbol := unlisted == nil && strings.EqualFold(token.Symbol, input)
	switch {
	case names.IsName(input) && !isSymbol:
		return s.addresses.get(input, func() (common.Address, error) { return s.names.Address(s.ctx, on.ID, input) })
	case symbols && fault.Is(unlisted, fault.NotFound):
		return common.Address{}, fault.New(fault.InvalidInput, "Give 0x and 40 hex digits, or an ENS name. "+fault.From(unlisted).Next,
			"%s is not an address, a name or a listed token on %s", text.Quote(input, 70), on.Name)
	case symbols:
		return token.Address, unlisted
	case !fault.Is(unlisted, fault.NotFound):
		return common.Address{}, fault.New(fault.InvalidInput,
			"Give an account's address or name. If the token's contract really is meant, give its address from find_token.",
			"%s is a token, and a symbol never stands for what may be a recipient, spender or sender", text.Quote(input, 70))
	default:
		return common.Address{}, fault.New(fault.InvalidInput, "Give 0x and 40 hex digits, or an ENS name.",
			"%s is not an address or a name", text.Quote(input, 70))
	}
}
