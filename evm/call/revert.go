package call

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	// MaxReason is the length at which a revert's reason is cut.
	MaxReason     = 300
	maxErrorName  = 64
	maxRevertData = 1024
)

// Revert is decoded revert data, and the Details of a read's REVERTED error.
type Revert struct {
	// Reason is the contract's text, or a custom error with its arguments. It is empty if there is none.
	Reason string      `json:"reason"`
	Name   string      `json:"name,omitempty"`
	Args   []abi.Value `json:"args,omitempty"`
	// Data is the revert data, or its first kilobyte.
	Data string `json:"data"`
	// Phrase is Reason for use in a sentence, with the contract's own words in quotes.
	Phrase string `json:"-"`
}

// DecodeRevert reads revert data as Solidity's Error or Panic, or else as the first of the
// declarations that fits. Args is whole, so bound it for a reply.
func DecodeRevert(data []byte, declared []abi.Entry) Revert {
	r := Revert{Data: hexutil.Encode(data[:min(len(data), maxRevertData)])}
	if len(data) == 0 {
		return r
	}
	e, values, ok := fitError(data, declared)
	if !ok {
		r.Reason = fmt.Sprintf("unknown error %s, with %d more bytes", hexutil.Encode(data[:min(len(data), 4)]), max(0, len(data)-4))
		r.Phrase = r.Reason
		return r
	}
	r.Name, r.Args = text.Clean(e.Name, maxErrorName), abi.Values(e.Inputs, values)
	switch e.Canonical() {
	case "Error(string)":
		message := values[0].(string)
		r.Reason, r.Phrase = text.Clean(message, MaxReason), text.Quote(message, MaxReason)
		if r.Args[0].Value = r.Reason; message == "" {
			r.Reason = "reverted with an empty message"
		}
	case "Panic(uint256)":
		code := values[0].(*big.Int)
		r.Reason = fmt.Sprintf("panic 0x%02x: %s", code, panicMeaning(code))
		r.Phrase = r.Reason
	default:
		shown, _ := abi.Bound(r.Args, maxRevertData)
		args := make([]string, len(shown))
		for i, arg := range shown {
			args[i] = strings.TrimPrefix(arg.Name+": "+arg.Text(), ": ")
		}
		if r.Reason = text.Clean(text.Clean(e.Label(), maxErrorName)+"("+strings.Join(args, ", ")+")", MaxReason); e.Name == "" {
			r.Reason = "unnamed error " + r.Reason
		}
		r.Phrase = text.Quote(r.Reason, MaxReason)
	}
	return r
}

// fitError prefers a declaration that accounts for every byte, since others may only share its hash.
func fitError(data []byte, declared []abi.Entry) (best abi.Entry, values []any, found bool) {
	if len(data) < 4 {
		return best, nil, false
	}
	builtIn := []abi.Entry{abi.MustParse("error Error(string message)"), abi.MustParse("error Panic(uint256 code)")}
	for _, e := range slices.Concat(builtIn, declared) {
		if e.Kind != abi.Error || e.Selector() != [4]byte(data) {
			continue
		}
		unpacked, err := abi.Unpack(e.Inputs, data[4:])
		if err != nil {
			continue
		}
		if again, err := abi.Pack(e.Inputs, unpacked); err == nil && bytes.Equal(again, data[4:]) && (!found || e.Name != "") {
			return e, unpacked, true
		}
		if !found {
			best, values, found = e, unpacked, true
		}
	}
	return best, values, found
}

// panicMeaning follows the list in Solidity's documentation.
func panicMeaning(code *big.Int) string {
	meanings := map[uint64]string{
		0x00: "generic panic", 0x01: "assertion failed", 0x11: "arithmetic overflow or underflow",
		0x12: "division by zero", 0x21: "invalid enum value", 0x22: "corrupt storage byte array",
		0x31: "pop from an empty array", 0x32: "array index out of bounds", 0x41: "too much memory allocated",
		0x51: "call to an unset function variable",
	}
	if meaning, ok := meanings[code.Uint64()]; ok && code.IsUint64() {
		return meaning
	}
	return "unknown code"
}

func (s *session) reverted(c *Call, revert *chain.RevertError) error {
	details := s.decodeRevert(c, revert.Data)
	details.Args, _ = abi.Bound(details.Args, maxRevertData)
	next := "Check the arguments, and from if the function depends on its caller. simulate shows where it fails."
	var said string
	switch {
	case details.Phrase != "":
		said = ": " + details.Phrase
	case !strings.Contains(strings.ToLower(revert.Message), "revert") || strings.Contains(revert.Message, ": "):
		said = "; the node says " + text.Quote(revert.Message, MaxReason)
	default:
		said = " and gave no reason"
		next = "Check with resolve_abi that the contract has this function. " + next
	}
	failure := fault.Wrap(revert, fault.Reverted, next, "%s reverted%s", c.Function.Label(), said)
	failure.Details = details
	return failure
}

// decodeRevert also names the error of another contract that was called on the way.
func (s *session) decodeRevert(c *Call, data []byte) Revert {
	if builtIn := DecodeRevert(data, nil); builtIn.Name != "" || len(data) < 4 {
		return builtIn
	}
	var own []abi.Entry
	if contract, err := s.contract(*c.To); err == nil {
		if e, ok := contract.Error([4]byte(data)); ok {
			own = []abi.Entry{e.Entry}
		}
	}
	if named := DecodeRevert(data, own); named.Name != "" {
		return named
	}
	return DecodeRevert(data, slices.Concat(s.resolver.Lookup(s.ctx, [][4]byte{[4]byte(data)}, nil), own))
}
