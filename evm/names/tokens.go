package names

import (
	"fmt"
	"slices"
	"strings"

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
	key := strings.ToLower(query)
	for _, found := range [][]Token{index.bySymbol[key], index.bySymbol[strings.TrimPrefix(key, "$")], index.byName[key]} {
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return Token{}, ambiguousToken(query, found)
		}
	}
	next := "Ask the user for the token's address, or add a token list that has it."
	if near := text.Nearest(query, index.symbols, 5); len(near) > 0 {
		next = "Similar symbols, of other tokens: " + strings.Join(near, ", ") + ". " + next
	}
	return Token{}, fault.New(fault.NotFound, next, "no listed token on chain %d is called %s", chainID, text.Quote(query, maxTokenName))
}

func ambiguousToken(query string, found []Token) error {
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
	t, ok := s.tokens(chainID).byAddress[address]
	return t, ok
}

// LookAlike reports whether an unlisted contract's own symbol reads as that of a listed token,
// and returns that token. The symbol may be raw or already cleaned.
func (s *Service) LookAlike(chainID uint64, address common.Address, symbol string) (listed Token, is bool) {
	index := s.tokens(chainID)
	if _, listed := index.byAddress[address]; listed {
		return Token{}, false
	}
	if same := index.bySymbol[strings.ToLower(symbol)]; len(same) > 0 {
		return same[0], true
	}
	listed, is = index.bySkeleton[skeleton(symbol)]
	return listed, is
}

type tokenIndex struct {
	symbols          []string
	byAddress        map[common.Address]Token
	bySymbol, byName map[string][]Token
	bySkeleton       map[string]Token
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
	index := &tokenIndex{
		byAddress: map[common.Address]Token{}, bySkeleton: map[string]Token{},
		bySymbol: map[string][]Token{}, byName: map[string][]Token{},
	}
	for _, t := range listed {
		index.byAddress[t.Address] = t.Token
	}
	add := func(to map[string][]Token, key string, t Token) {
		if key = strings.ToLower(key); key != "" && !slices.Contains(to[key], t) {
			to[key] = append(to[key], t)
		}
	}
	for _, entry := range listed {
		t := index.byAddress[entry.Address]
		add(index.byName, entry.Name, t)
		for _, symbol := range append([]string{entry.Symbol}, entry.aliases...) {
			add(index.bySymbol, symbol, t)
			index.symbols = append(index.symbols, symbol)
			key := skeleton(symbol)
			if _, taken := index.bySkeleton[key]; !taken && key != "" {
				index.bySkeleton[key] = t
			}
		}
	}
	return index
}
