package abi

import (
	"encoding/hex"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const hexDigits = "0123456789abcdefABCDEF"

// ParseAddress reads 0x and 40 hex digits. Mixed case must be a valid EIP-55 checksum.
func ParseAddress(s string) (address common.Address, err error) {
	s = strings.TrimSpace(s)
	if common.IsHexHash(s) {
		return common.Address{}, fault.New(fault.InvalidInput, "Give 0x and 40 hex digits. If that was a private key, treat it as exposed.",
			"64 hex digits are a hash or a key, not an address")
	}
	valid := len(s) == len("0x")+2*common.AddressLength && hasHexPrefix(s)
	if valid {
		_, err = hex.Decode(address[:], []byte(s[2:]))
	}
	if !valid || err != nil {
		return common.Address{}, fault.New(fault.InvalidInput, "Give 0x and 40 hex digits.", "%s is not an address", text.Quote(s, 70))
	}
	if digits := s[2:]; strings.ContainsAny(digits, "abcdef") && strings.ContainsAny(digits, "ABCDEF") && digits != address.Hex()[2:] {
		// The error does not offer the checksum of what may be a mistyped address.
		return common.Address{}, fault.New(fault.InvalidInput, "A character may be mistyped: copy the address again from its source.",
			"address %s has a wrong checksum", s)
	}
	return address, nil
}

// LooksLikeAddress reports whether s was meant as a hex address, valid or not, rather than as a
// name ("0xabc.eth") or a symbol ("0xBTC").
func LooksLikeAddress(s string) bool {
	s = strings.TrimSpace(s)
	if hasHexPrefix(s) {
		return !strings.Contains(s, ".") && (len(s) > 20 || strings.Trim(s[2:], hexDigits) == "")
	}
	return common.IsHexAddress(s)
}

// ParseHex reads 0x and an even number of hex digits.
func ParseHex(s string) ([]byte, error) {
	const advice = `Give 0x and two hex digits for each byte; "0x" is empty.`
	s = strings.TrimSpace(s)
	if !hasHexPrefix(s) {
		return nil, fault.New(fault.InvalidInput, advice, "%s does not start with 0x", text.Quote(s, 40))
	}
	data, err := hex.DecodeString(s[2:])
	if err == nil {
		return data, nil
	}
	if rest := strings.TrimLeft(s[2:], hexDigits); rest != "" {
		return nil, fault.New(fault.InvalidInput, advice, "%s is not hex, from character %d", text.Quote(s, 40), len(s)-len(rest)+1)
	}
	return nil, fault.Wrap(err, fault.InvalidInput, advice, "%s has an odd number of hex digits", text.Quote(s, 40))
}

func hasHexPrefix(s string) bool { return strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0X") }
