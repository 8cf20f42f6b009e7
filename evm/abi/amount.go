package abi

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	// maxAmountText is room for the largest number with 255 decimals and a symbol.
	maxAmountText = 512
	// exactDigits is how many significant digits survive a 64-bit float.
	exactDigits = 15

	amountAdvice = `Give whole base units, as in "1500000", or an amount with its unit, as in "1.5 USDC" or "0.1 ether".`
)

// BaseUnits is the unit of any asset's smallest amount, for where a bare number would be unclear.
const BaseUnits = "base units"

// Unit is what people count an asset in: one Symbol is 10^Decimals base units.
type Unit struct {
	Symbol   string `json:"symbol"`
	Decimals uint8  `json:"decimals"`
}

// EtherUnit returns the built-in unit wei, gwei or ether, in any case.
func EtherUnit(symbol string) (Unit, bool) {
	for _, unit := range []Unit{{"wei", 0}, {"gwei", 9}, {"ether", 18}} {
		if strings.EqualFold(symbol, unit.Symbol) {
			return unit, true
		}
	}
	return Unit{}, false
}

// ParseAmount returns the base units in s, exactly. Digits alone, hex, and [BaseUnits] are not
// scaled; a number with any other symbol is, by what unit returns. A nil unit knows only [EtherUnit].
// An amount is never negative and fits 256 bits.
func ParseAmount(s string, unit func(symbol string) (Unit, error)) (*big.Int, error) {
	n, err := parseNumber(s, unit)
	if err != nil {
		return nil, err
	}
	if err := (&shape{Type: "uint256", size: 256}).checkRange(n); err != nil {
		return nil, err
	}
	return n, nil
}

// AmountSymbol returns the unit that s is written in, or "" if it has none or is no amount.
func AmountSymbol(s string) string {
	d, _ := splitNumber(s)
	return d.symbol
}

// FormatAmount shows base units in a unit, exactly: "1.5 USDC". With no symbol it is the number alone.
func FormatAmount(n *big.Int, unit Unit) string {
	if unit == (Unit{}) && n.IsUint64() {
		return strconv.FormatUint(n.Uint64(), 10)
	}
	digits := new(big.Int).Abs(n).String()
	if missing := int(unit.Decimals) + 1 - len(digits); missing > 0 {
		digits = strings.Repeat("0", missing) + digits
	}
	point := len(digits) - int(unit.Decimals)
	s := digits[:point]
	if fraction := strings.TrimRight(digits[point:], "0"); fraction != "" {
		s += "." + fraction
	}
	if n.Sign() < 0 {
		s = "-" + s
	}
	if unit.Symbol != "" {
		s += " " + text.Clean(unit.Symbol, 48)
	}
	return s
}

// numeral is a number as it was written.
type numeral struct {
	negative, hex, hasPoint, hasExponent bool
	whole, fraction                      string
	exponent                             int
	symbol                               string
}

func splitNumber(s string) (d numeral, ok bool) {
	if len(s) > maxAmountText {
		return d, false
	}
	s = strings.TrimSpace(s)
	if s, d.negative = strings.CutPrefix(s, "-"); !d.negative {
		s = strings.TrimPrefix(s, "+")
	}
	if hasHexPrefix(s) {
		d.hex, d.whole = true, s[2:]
		return d, d.whole != "" && strings.Trim(d.whole, hexDigits) == ""
	}
	d.whole, s = cutDigits(s)
	if s, d.hasPoint = strings.CutPrefix(s, "."); d.hasPoint {
		d.fraction, s = cutDigits(s)
	}
	if d.whole == "" && d.fraction == "" {
		return numeral{}, false
	}
	if len(s) > 1 && (s[0] == 'e' || s[0] == 'E') {
		written, rest, _ := strings.Cut(s[1:], " ")
		if exponent, err := strconv.ParseInt(written, 10, 10); err == nil {
			d.hasExponent, d.exponent, s = true, int(exponent), " "+rest
		}
	}
	d.symbol = strings.TrimSpace(s)
	if d.symbol == "" {
		return d, true
	}
	// "1,5", "1.000.000" and "1 000" mean different things to different people.
	first := []rune(s)[0]
	if !unicode.IsSpace(first) && !unicode.IsLetter(first) || !strings.ContainsFunc(d.symbol, isSymbolRune) || isDigitGroup(d.symbol) {
		return numeral{}, false
	}
	return d, true
}

func isSymbolRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsSymbol(r) }

// isDigitGroup reports whether symbol starts with a further group of digits, as "000 USDC" does.
func isDigitGroup(symbol string) bool {
	return !strings.ContainsFunc(strings.Fields(symbol)[0], isSymbolRune)
}

// cutDigits splits off leading digits, dropping underscores between them.
func cutDigits(s string) (digits, rest string) {
	end := 0
	for end < len(s) && (isDigit(s[end]) || s[end] == '_' && end > 0 && end+1 < len(s) && isDigit(s[end+1])) {
		end++
	}
	return strings.ReplaceAll(s[:end], "_", ""), s[end:]
}

// scaled returns the number times 10^decimals, if that is whole.
func (d numeral) scaled(decimals uint8) (n *big.Int, exact bool) {
	n, exact = new(big.Int), true
	if d.hex {
		n.SetString(d.whole, 16)
	} else {
		n.SetString(d.whole+d.fraction, 10)
	}
	shift := int(decimals) + d.exponent - len(d.fraction)
	if shift == 0 && !d.negative {
		return n, true
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(shift, -shift))), nil)
	if shift >= 0 {
		n.Mul(n, power)
	} else {
		_, remainder := n.QuoRem(n, power, new(big.Int))
		exact = remainder.Sign() == 0
	}
	if d.negative {
		n.Neg(n)
	}
	return n, exact
}

func parseNumber(s string, lookup func(symbol string) (Unit, error)) (*big.Int, error) {
	d, ok := splitNumber(s)
	if !ok {
		return nil, fault.New(fault.InvalidInput, amountAdvice+" Leave out thousands separators.", "%s is not a number", text.Quote(s, 90))
	}
	if d.hasExponent && len(strings.Trim(d.whole+d.fraction, "0")) > exactDigits {
		return nil, fault.New(fault.InvalidInput, "Send all its digits, as a string.", "%s looks like a rounded floating-point number", text.Quote(s, 90))
	}
	if d.symbol == "" {
		n, exact := d.scaled(0)
		if !exact || d.hasPoint && !d.hasExponent {
			return nil, fault.New(fault.InvalidInput, amountAdvice, "%s has a fraction but no unit", text.Quote(s, 90))
		}
		return n, nil
	}
	if lookup == nil {
		lookup = builtInUnit
	}
	var unit Unit
	if !strings.EqualFold(d.symbol, BaseUnits) {
		var err error
		if unit, err = lookup(d.symbol); err != nil {
			return nil, err
		}
	}
	n, exact := d.scaled(unit.Decimals)
	if !exact {
		return nil, fault.New(fault.InvalidInput, "Round it yourself to that many decimals.",
			"%s is finer than its unit, which has %d decimals", text.Quote(s, 90), unit.Decimals)
	}
	return n, nil
}

func builtInUnit(symbol string) (Unit, error) {
	if unit, ok := EtherUnit(symbol); ok {
		return unit, nil
	}
	return Unit{}, fault.New(fault.InvalidInput, "Give base units, or use wei, gwei or ether.", "unknown unit %s", text.Quote(symbol, 40))
}
