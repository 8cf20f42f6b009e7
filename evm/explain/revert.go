package explain

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	reverted     = "execution reverted"
	causeUnknown = "cause unknown"
)

// String words the failure for use in a sentence: a contract's own words are in quotes, beside
// its address.
func (r *Revert) String() string {
	phrase := r.phrase
	if phrase == "" {
		phrase = text.Quote(r.Reason, call.MaxReason)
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
		if next.Error == "" || isOwnPanic(f.Output, next.Output) {
			break
		}
		f, path = next, append(path, next)
	}
	return path
}

// isOwnPanic reports whether a caller went on after a failure and then broke down by itself. Of
// all panics, only a failed assertion can be a way to pass a failure on.
func isOwnPanic(outer, inner []byte) bool {
	return selectorOf(outer) == selPanic && !bytes.Equal(outer, inner) && argument(outer, 0) != common.Hash{31: 1}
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
	if len(data) == 0 {
		r := &Revert{}
		if r.Reason = text.Clean(halt, call.MaxReason); halt == reverted || halt == "" {
			r.Reason = "reverted without a reason"
		}
		r.phrase = r.Reason
		if !plainHalt(r.Reason) { // a node's words
			r.phrase = text.Quote(halt, call.MaxReason)
		}
		return r
	}
	declared := make([]abi.Entry, len(candidates))
	for i, c := range candidates {
		declared[i] = c.Entry
	}
	decoded := call.DecodeRevert(data, declared)
	return &Revert{Reason: decoded.Reason, Name: decoded.Name, Args: Bounded(decoded.Args, maxValueBytes), Data: Hex(data), phrase: decoded.Phrase}
}

func plainHalt(reason string) bool {
	return reason == "reverted without a reason" || reason == "out of gas" || reason == causeUnknown
}
