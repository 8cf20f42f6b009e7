package explain

import (
	"bytes"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Token writes amounts of one token for people.
type Token struct {
	Address common.Address
	// Listed is set when symbol and decimals come from a token list, and not from the token.
	Listed bool
	// LookAlike is the address of the listed token that this one imitates, or [Native].
	LookAlike string

	symbol   string
	decimals *uint8
}

// Token returns the token at an address. The symbol and decimals that it gives itself, either of
// which may be missing, count only if it is not listed.
func (x *Explainer) Token(c chain.Chain, address common.Address, symbol string, decimals *uint8) Token {
	if listed, ok := x.names.TokenAt(c.ID, address); ok {
		return Token{Address: address, Listed: true, symbol: listed.Symbol, decimals: &listed.Decimals}
	}
	t := Token{Address: address, symbol: symbol, decimals: decimals}
	if genuine, is := x.names.LookAlike(c.ID, address, symbol); is {
		t.LookAlike = genuine.Address.Hex()
	} else if _, isUnit := abi.EtherUnit(symbol); isUnit || symbol != "" && strings.EqualFold(symbol, c.Coin.Symbol) {
		t.LookAlike = Native
	}
	return t
}

// tickerPattern admits "USDC.e" and "UNI-V2", but neither a phrase nor a web address.
var tickerPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[0-9]?[A-Za-z][A-Za-z0-9+-]{0,11}(\.[a-z])?$`)
})

func (t Token) plain() bool {
	return t.Listed || t.LookAlike == "" && tickerPattern().MatchString(t.symbol)
}

// String names the token. Any symbol but a plain ticker is quoted, beside the address.
func (t Token) String() string {
	switch {
	case t.plain():
		return text.Clean(t.symbol, 24)
	case t.Address == common.Address{}:
		return "an unknown token"
	case t.symbol == "":
		return "token " + t.Address.Hex()
	case t.LookAlike != "":
		return text.Quote(t.symbol, 16) + " (look-alike token " + t.Address.Hex() + ")"
	default:
		return text.Quote(t.symbol, 16) + " (token " + t.Address.Hex() + ")"
	}
}

// Amount writes n exactly, as in "1.5 USDC". Where decimals are unknown it stays in base units.
func (t Token) Amount(n *big.Int) string {
	if t.decimals == nil {
		return n.String() + " base units of " + t.String()
	}
	number := abi.FormatAmount(n, abi.Unit{Decimals: *t.decimals})
	if t.symbol == "" {
		return number + " of " + t.String()
	}
	return number + " " + t.String()
}

// Allowance is [Token.Amount], or "unlimited USDC".
func (t Token) Allowance(n *big.Int) string {
	switch {
	case !IsUnlimited(n):
		return t.Amount(n)
	case t.symbol == "":
		return "an unlimited amount of " + t.String()
	default:
		return "unlimited " + t.String()
	}
}

// FormatCall writes the amount among the arguments of an ERC-20 transfer or approval in the token's unit.
func (t Token) FormatCall(calldata []byte, args []abi.Value) {
	switch selectorOf(calldata) {
	case selTransfer, selTransferFrom:
		t.formatLast(args, Token.Amount)
	case selApprove, selIncreaseAllowance, selDecreaseAllowance:
		t.formatLast(args, Token.Allowance)
	}
}

func (t Token) formatLast(values []abi.Value, write func(Token, *big.Int) string) {
	if t.decimals == nil || len(values) == 0 {
		return
	}
	last := &values[len(values)-1]
	if digits, ok := last.Value.(string); ok && last.Type == "uint256" {
		last.Formatted = write(t, Integer(digits))
	}
}

// IsUnlimited reports whether an allowance is meant never to run out: 2^128-1 or more, or about
// 2^96-1, at which UNI and COMP cap theirs.
func IsUnlimited(n *big.Int) bool {
	one := big.NewInt(1)
	return new(big.Int).Add(n, one).BitLen() > 128 ||
		n.BitLen() == 96 && new(big.Int).Rsh(n, 86).Uint64() == 1<<10-1
}

// token returns what the probes and the lists say of a contract as a token.
func (e *explanation) token(address common.Address) Token {
	t, ok := e.units[address]
	if !ok {
		var decimals *uint8
		if n := firstWord(e.unitAnswer(selDecimals.probe(address))); n != nil && n.BitLen() <= 8 {
			d := uint8(n.Uint64())
			decimals = &d
		}
		t = e.x.Token(e.chain, address, symbolIn(e.unitAnswer(selSymbol.probe(address))), decimals)
		e.units[address] = t
	}
	return t
}

// unitAnswer prefers the answer from before the run, so that a call cannot change the unit in
// which its own effects are told.
func (e *explanation) unitAnswer(p fork.Probe) fork.Answer {
	before, after, _ := e.run.Answer(p)
	if before.OK && len(before.Output) > 0 {
		return before
	}
	return after
}

func symbolIn(a fork.Answer) string {
	if !a.OK {
		return ""
	}
	if len(a.Output) == 32 { // MKR and its contemporaries return bytes32
		return string(bytes.TrimRight(a.Output, "\x00"))
	}
	if values, err := unpack("string", a.Output); err == nil {
		return values[0].(string)
	}
	return ""
}

// amount writes n of an asset, without a sign.
func (e *explanation) amount(standard string, token common.Address, id common.Hash, n *big.Int) string {
	n = new(big.Int).Abs(n)
	switch standard {
	case Native:
		return abi.FormatAmount(n, e.chain.Coin)
	case ERC20:
		return e.token(token).Amount(n)
	default:
		return n.String() + " " + e.item(token, id)
	}
}

func (e *explanation) item(token common.Address, id common.Hash) string {
	return e.token(token).String() + " #" + id.Big().String()
}

// Integer reads a decimal of a [Report] back; the empty string is zero.
func Integer(decimal string) *big.Int {
	if n, ok := new(big.Int).SetString(decimal, 10); ok {
		return n
	}
	return new(big.Int)
}
