package names

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// maxCandidates bounds the tokens that an error lists.
const maxCandidates = 10

// Token is a token that a list vouches for.
type Token struct {
	ChainID      uint64
	Address      common.Address
	Symbol, Name string
	Decimals     uint8
	// Supplied says that it comes from one of the user's lists.
	Supplied bool
}

// Unit returns what the token is counted in.
func (t Token) Unit() abi.Unit { return abi.Unit{Symbol: t.Symbol, Decimals: t.Decimals} }

// Token finds a listed token by symbol or else by name, in any case. Several matches are an
// AMBIGUOUS error that lists them, and none is NOT_FOUND.
func (s *Service) Token(chainID uint64, symbolOrName string) (Token, error) {
	index := s.tokens(chainID)
	query := strings.TrimSpace(symbolOrName)
	if found := index.find(query); len(found) == 1 {
		return *found[0], nil
	} else if len(found) > 1 {
		return Token{}, ambiguousToken(query, found)
	}
	var symbols []string
	for symbol := range index.symbols {
		symbols = append(symbols, symbol)
	}
	next := "Ask the user for the token's address, or add a token list that has it."
	if near := text.Nearest(query, symbols, 5); len(near) > 0 {
		next = "Similar symbols, of other tokens: " + strings.Join(near, ", ") + ". " + next
	}
	return Token{}, fault.New(fault.NotFound, next, "no listed token on chain %d is called %s", chainID, text.Quote(query, maxTokenName))
}

func ambiguousToken(query string, found []*Token) error {
	var shown []string
	var candidates []map[string]any
	for _, t := range found[:min(len(found), maxCandidates)] {
		shown = append(shown, fmt.Sprintf("%s (%s, %d decimals)", t.Address, text.Quote(t.Name, maxTokenName), t.Decimals))
		candidates = append(candidates, map[string]any{"address": t.Address.Hex(), "symbol": t.Symbol, "name": t.Name, "decimals": t.Decimals})
	}
	err := fault.New(fault.Ambiguous, "Ask the user which one is meant, and give its address.",
		"%d listed tokens on chain %d are called %s: %s", len(found), found[0].ChainID, text.Quote(query, maxTokenName), strings.Join(shown, ", "))
	err.Details = map[string]any{"candidates": candidates}
	return err
}

// TokenAt returns the listed token at an address.
func (s *Service) TokenAt(chainID uint64, address common.Address) (Token, bool) {
	if t, ok := s.tokens(chainID).byAddress[address]; ok {
		return *t, true
	}
	return Token{}, false
}

// LookAlike reports whether an unlisted contract's own symbol reads as that of a listed token,
// and returns that token. The symbol may be raw or already cleaned.
func (s *Service) LookAlike(chainID uint64, address common.Address, symbol string) (listed Token, is bool) {
	index := s.tokens(chainID)
	if _, listed := index.byAddress[address]; listed {
		return Token{}, false
	}
	same := index.bySymbol(symbol)
	if len(same) == 0 {
		same = index.bySkeleton(symbol)
	}
	if len(same) == 0 {
		return Token{}, false
	}
	return *same[0], true
}

// tokenIndex is one chain's tokens. Most commands need only byAddress, so the rest is built on first use.
type tokenIndex struct {
	listed                       []listedToken
	byAddress                    map[common.Address]*Token
	bySymbol, byName, bySkeleton func(string) []*Token
}

func (s *Service) tokens(chainID uint64) *tokenIndex {
	s.mu.Lock()
	defer s.mu.Unlock()
	if index, ok := s.byChain[chainID]; ok {
		return index
	}
	listed := embeddedTokens(chainID)
	for _, t := range s.supplied {
		if t.ChainID == chainID {
			listed = append(listed, t)
		}
	}
	index := indexTokens(listed)
	// A caller can make up any number of chain ids, so only so many empty indexes are kept.
	if len(listed) > 0 || len(s.byChain) < 1024 {
		s.byChain[chainID] = index
	}
	return index
}

// indexTokens lets the last entry for an address describe it. Earlier symbols still find it.
func indexTokens(listed []listedToken) *tokenIndex {
	index := &tokenIndex{listed: listed, byAddress: make(map[common.Address]*Token, len(listed))}
	for i := range listed {
		index.byAddress[listed[i].Address] = &listed[i].Token
	}
	index.bySymbol, index.bySkeleton = lazyIndex(index.symbols, strings.ToLower), lazyIndex(index.symbols, skeleton)
	index.byName = lazyIndex(index.names, strings.ToLower)
	return index
}

// lazyIndex returns what finds the tokens whose word has the same key as a query, in list order.
func lazyIndex(words iter.Seq2[string, *Token], keyOf func(string) string) func(query string) []*Token {
	built := sync.OnceValue(func() map[string][]*Token {
		byKey := map[string][]*Token{}
		for word, t := range words {
			if key := keyOf(word); key != "" && !slices.Contains(byKey[key], t) {
				byKey[key] = append(byKey[key], t)
			}
		}
		return byKey
	})
	return func(query string) []*Token { return built()[keyOf(query)] }
}

func (index *tokenIndex) symbols(yield func(string, *Token) bool) {
	for _, entry := range index.listed {
		for _, symbol := range append([]string{entry.Symbol}, entry.aliases...) {
			if !yield(symbol, index.byAddress[entry.Address]) {
				return
			}
		}
	}
}

func (index *tokenIndex) names(yield func(string, *Token) bool) {
	for _, entry := range index.listed {
		if !yield(entry.Name, index.byAddress[entry.Address]) {
			return
		}
	}
}

// find returns the tokens with that symbol or else with that name.
func (index *tokenIndex) find(query string) []*Token {
	for _, symbol := range []string{query, strings.TrimPrefix(query, "$")} {
		if found := index.bySymbol(symbol); len(found) > 0 {
			return found
		}
	}
	return index.byName(query)
}
