package names

import (
	"context"
	"strings"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/fault"
)

// TokenInput is the input of find_token.
type TokenInput struct {
	Chain string `json:"chain,omitempty"`
	Query string `json:"query" jsonschema:"symbol, name or address"`
}

// TokenOutput is a listed token.
type TokenOutput struct {
	Address  string `json:"address"`
	Symbol   string `json:"symbol"`
	Name     string `json:"name"`
	Decimals uint8  `json:"decimals"`
	ChainID  uint64 `json:"chainId"`
	// Source is "embedded", or "supplied" for one of the user's lists.
	Source string `json:"source"`
}

func findToken(pool *chain.Pool, service *names.Service) *action.Action {
	return action.New(action.Spec{
		Name:  "find_token",
		Title: "Find a listed token's address and decimals",
		Description: `Use to get a token's address and decimals from token lists. Example: {"chain":"base","query":"USDC"}. ` +
			`Ask the user if it is unlisted or ambiguous; never guess an address.`,
		Effect:     action.ReadOnly,
		Example:    `{"chain":"base","query":"USDC"}`,
		Command:    "token",
		Positional: []string{"query"},
	}, func(ctx context.Context, in TokenInput) (*TokenOutput, error) {
		client, err := pool.Client(ctx, in.Chain)
		if err != nil {
			return nil, err
		}
		c, err := client.Current(ctx)
		if err != nil {
			return nil, err
		}
		token, err := lookUp(service, c, strings.TrimSpace(in.Query))
		if err != nil {
			return nil, err
		}
		out := &TokenOutput{Address: token.Address.Hex(), Symbol: token.Symbol, Name: token.Name, Decimals: token.Decimals, ChainID: c.ID, Source: "embedded"}
		if token.Supplied {
			out.Source = "supplied"
		}
		return out, nil
	})
}

func lookUp(service *names.Service, c chain.Chain, query string) (names.Token, error) {
	if query == "" {
		return names.Token{}, fault.New(fault.InvalidInput, "Give a symbol such as USDC, a name or an address.", "query is empty")
	}
	if !abi.LooksLikeAddress(query) {
		token, err := service.Token(c.ID, query)
		if fault.Is(err, fault.NotFound) && strings.EqualFold(query, c.Coin.Symbol) {
			err = fault.New(fault.NotFound, "Send it as a transaction's value. Its wrapped token is usually W"+c.Coin.Symbol+".",
				"%s is the native coin of %s, and has no token address", c.Coin.Symbol, c.Title)
		}
		return token, err
	}
	address, err := abi.ParseAddress(query)
	if err != nil {
		return names.Token{}, err
	}
	token, ok := service.TokenAt(c.ID, address)
	if !ok {
		return token, fault.New(fault.NotFound, "Call resolve_abi to see what it calls itself, and whether it imitates a listed token.",
			"%s is in no token list for chain %d", address, c.ID)
	}
	return token, nil
}
