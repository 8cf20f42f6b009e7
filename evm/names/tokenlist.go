package names

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	maxListBytes = 64 << 20
	maxSymbol    = 40
	maxTokenName = 80

	listAdvice = `Give a file in the Token Lists format: {"tokens": [{"chainId", "address", "symbol", "name", "decimals"}]}.`
)

//go:embed tokens.tsv
var embeddedList string

type listedToken struct {
	Token
	aliases []string
}

func embeddedTokens(chainID uint64) []listedToken {
	prefix := strconv.FormatUint(chainID, 10) + "\t"
	tokens := make([]listedToken, 0, 1+strings.Count(embeddedList, "\n"+prefix))
	for line := range strings.Lines(embeddedList) {
		if row, ok := strings.CutPrefix(line, prefix); ok {
			f := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
			decimals, _ := strconv.ParseUint(f[1], 10, 8) // a test checks every row
			tokens = append(tokens, listedToken{
				ChainID: chainID, Address: common.HexToAddress(f[0]), Decimals: uint8(decimals), Symbol: f[2], Name: f[3],
				aliases: f[4:],
			})
		}
	}
	return tokens
}

func readTokenList(path string) ([]listedToken, error) {
	data, err := text.ReadFile(path, maxListBytes)
	if err != nil {
		return nil, fault.Within("token list", err)
	}
	var list struct {
		Tokens []struct {
			ChainID, Decimals     json.RawMessage
			Address, Symbol, Name string
		}
	}
	if err := json.Unmarshal(data, &list); err != nil {
		return nil, fault.Wrap(err, fault.InvalidConfig, listAdvice, "token list %s: %s", path, text.JSONProblem(data, err))
	}
	if list.Tokens == nil {
		return nil, fault.New(fault.InvalidConfig, listAdvice, `token list %s has no "tokens"`, path)
	}
	var tokens []listedToken
	for i, t := range list.Tokens {
		if t.Address != "" && !abi.LooksLikeAddress(t.Address) {
			continue // public lists also cover chains that are not EVM
		}
		where := fmt.Sprintf("token list %s, token %d (%s)", path, i+1, text.Quote(t.Symbol, maxSymbol))
		address, err := abi.ParseAddress(t.Address)
		if err != nil {
			return nil, fault.Within(where, err)
		}
		chainID, ok := wholeNumber(t.ChainID, 1<<53-1)
		if !ok || chainID == 0 {
			return nil, fault.New(fault.InvalidConfig, listAdvice, "%s lacks a chainId that is a whole number above 0", where)
		}
		decimals, ok := wholeNumber(t.Decimals, math.MaxUint8)
		if !ok {
			return nil, fault.New(fault.InvalidConfig, listAdvice, "%s lacks decimals that are a whole number from 0 to 255: it has %s",
				where, cmp.Or(text.Clean(string(t.Decimals), 20), "none"))
		}
		tokens = append(tokens, listedToken{
			ChainID: chainID, Address: address, Decimals: uint8(decimals), Supplied: true, //nolint:gosec // checked above
			Symbol: text.Clean(strings.TrimSpace(t.Symbol), maxSymbol), Name: text.Clean(strings.TrimSpace(t.Name), maxTokenName)})
	}
	return tokens, nil
}

// wholeNumber reads 6, and also 6.0 and "6", as lists made from spreadsheets have it.
func wholeNumber(raw json.RawMessage, limit float64) (uint64, bool) {
	n, err := strconv.ParseFloat(strings.Trim(string(raw), `" `), 64)
	return uint64(n), err == nil && n >= 0 && n <= limit && n == math.Trunc(n)
}
