package explain

import (
	"bytes"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	maxReason    = 240
	reverted     = "execution reverted"
	causeUnknown = "cause unknown"
)

// String words the failure for use in a sentence: a contract's own words are in quotes, beside
// its address.
func (r *Revert) String() string {
	phrase := r.phrase
	if phrase == "" {
		phrase = text.Quote(r.Reason, maxReason)
	}
	if r.Contract == "" {
		return phrase
	}
	return phrase + ", in " + r.Contract
}

// failurePath follows a failure down through each frame whose last call failed too.
func failurePath(f *fork.Frame) []*fork.Frame {
	path := []*fork.Frame{f}
	for len(f.Calls) > 0 {
		next := f.Calls[len(f.Calls)-1]
		// A caller may do more between catching an error and raising it, or one that wraps it, again.
		for _, inner := range slices.Backward(f.Calls[max(0, len(f.Calls)-16):]) {
			if inner.Error != "" && len(inner.Output) >= 4 && bytes.Contains(f.Output, inner.Output) {
				next = inner
				break
			}
		}
		if next.Error == "" {
			break
		}
		f, path = next, append(path, next)
	}
	return path
}

// cause finds the innermost frame that says why f failed.
func (e *explanation) cause(f *fork.Frame) *Revert {
	path := failurePath(f)
	origin := len(path) - 1
	// A bare revert says less than the message that its caller put in its place.
	for i, frame := range slices.Backward(path) {
		if len(frame.Output) > 0 || frame.Error != reverted {
			origin = i
			break
		}
	}
	inner := path[origin]
	r := e.failure(inner.To, inner.Output, inner.Error)
	if (e.run.Source == fork.Local || e.run.Source == fork.NodeTrace) && inner.Error != causeUnknown {
		r.Contract = hexOrNone(storageOf(inner))
		if neverStarted(inner) {
			r.Contract = ""
			if origin > 0 {
				r.Contract = inner.From.Hex()
			}
		}
	}
	if !bytes.Equal(inner.Output, f.Output) && len(f.Output) > 0 {
		outer := e.failure(f.To, f.Output, f.Error)
		r.Outer = outer.Reason
		r.Reason += " (passed on as " + outer.Reason + ")"
		r.phrase = outer.phrase + ", caused by " + r.phrase
	}
	return r
}

// neverStarted reports whether a call failed before its target ran, which is the caller's doing.
func neverStarted(f *fork.Frame) bool {
	halt := strings.ToLower(f.Error)
	return slices.ContainsFunc([]string{"insufficient", "funds", "call depth", "collision", "intrinsic gas"},
		func(word string) bool { return strings.Contains(halt, word) })
}

// storageOf returns the account on whose behalf a frame ran: the proxy, not its implementation.
func storageOf(f *fork.Frame) common.Address {
	if delegated(f) {
		return f.From
	}
	return f.To
}

// failure decodes what code returned when it failed, or names the halt.
func (e *explanation) failure(code common.Address, data []byte, halt string) *Revert {
	if halt != "" && !strings.Contains(strings.ToLower(halt), "revert") {
		data = nil // a creation that cannot store its code still has that as output
	}
	var candidates []candidate
	if len(data) >= 4 && e.afford(data) {
		candidates = e.ladder.errors(code, data)
	}
	if len(data) == 0 && halt == reverted && e.run.Source == fork.NodeLogs {
		halt = causeUnknown
	}
	return decodeFailure(data, halt, candidates)
}

// RevertData decodes revert data that comes with no trace. Known declarations are tried first,
// then the signature databases.
func (x *Explainer) RevertData(ctx context.Context, data []byte, known []abi.Entry) *Revert {
	if len(data) < 4 {
		return decodeFailure(data, "", nil)
	}
	l := &ladder{supplied: indexOf(known)}
	if len(l.errors(common.Address{}, data)) == 0 {
		l.looked = indexOf(x.resolver.Lookup(ctx, [][4]byte{[4]byte(data)}, nil))
	}
	return decodeFailure(data, "", l.errors(common.Address{}, data))
}

func decodeFailure(data []byte, halt string, candidates []candidate) *Revert {
	r := &Revert{}
	if len(data) == 0 {
		if r.Reason = text.Clean(halt, maxReason); halt == reverted || halt == "" {
			r.Reason = "reverted without a reason"
		}
		r.phrase = r.Reason
		if !plainHalt(r.Reason) { // a node's words
			r.phrase = text.Quote(halt, maxReason)
		}
		return r
	}
	r.Data = Hex(data)
	r.Reason = fmt.Sprintf("unknown error %s, with %d more bytes", hexutil.Encode(data[:min(len(data), 4)]), max(0, len(data)-4))
	r.phrase = r.Reason
	for _, c := range candidates {
		values, err := abi.Unpack(c.Inputs, data[4:])
		if err != nil {
			continue
		}
		r.Args = Shown(c.Inputs, values)
		if c.Name != "" {
			r.Name = Name(c.Entry)
		}
		switch message, code := first[string](values), first[*big.Int](values); {
		case selectorOf(data) == selError && c.Name == "Error":
			r.Reason, r.phrase = text.Clean(message, maxReason), text.Quote(message, maxReason)
			r.Args[0].Value = r.Reason
			if message == "" {
				r.Reason = "reverted with an empty message"
			}
		case selectorOf(data) == selPanic && code != nil:
			r.Reason = fmt.Sprintf("panic 0x%02x: %s", code, panicMeaning(code))
			r.phrase = r.Reason
		default:
			args := make([]string, len(r.Args))
			for i, arg := range r.Args {
				args[i] = strings.TrimPrefix(arg.Name+": "+arg.Text(), ": ")
			}
			r.Reason = text.Clean(Name(c.Entry)+"("+strings.Join(args, ", ")+")", maxReason)
			if c.Name == "" {
				r.Reason = "unnamed error " + r.Reason
			}
			r.phrase = text.Quote(r.Reason, maxReason)
		}
		break
	}
	return r
}

func first[T any](values []any) (value T) {
	if len(values) > 0 {
		value, _ = values[0].(T)
	}
	return value
}

func plainHalt(reason string) bool {
	return reason == "reverted without a reason" || reason == "out of gas" || reason == causeUnknown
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
