package registry

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Limits on an abitype. Names reach a model as a tool's own, so they leave no room for a message.
const (
	MaxABITypeLength = 2000
	MaxNameLength    = 80
)

// Verdict is how an abitype compares with the code at its target.
type Verdict string

// The verdicts.
const (
	// OK: the code has the function.
	OK Verdict = "ok"
	// Writes: the entry says view or pure, and the code can change state.
	Writes Verdict = "writes"
	// Differs: the entry puts the parameters' names in another order than the code, or declares other results.
	Differs Verdict = "differs"
	// Unconfirmed: the code could not be analysed in full, or leaves open whether the function only reads.
	Unconfirmed Verdict = "unconfirmed"
	// Missing: the code has no such function, or has another one under its selector.
	Missing Verdict = "missing"
	// Unparsed: the abitype is not a function's signature.
	Unparsed Verdict = "unparsed"
)

// Function is an abitype, parsed and checked.
type Function struct {
	ABIType string
	// Entry is what the abitype declares. Where that is silent on mutability and results, it has the code's.
	Entry   abi.Entry
	Verdict Verdict
	// Note explains any verdict but OK.
	Note       string
	Confidence resolve.Confidence
	// GuessedResults is set when the abitype declares none, and Entry has those recovered from bytecode.
	GuessedResults bool

	// returnsAsCode is set when the results are the code's, or the first of them.
	returnsAsCode bool
}

// Usable reports whether the function may be called.
func (f Function) Usable() bool { return f.Verdict != Missing && f.Verdict != Unparsed }

// ParseABIType reads an abitype.
func ParseABIType(abitype string) (abi.Entry, error) {
	const next = `Write it as "function transfer(address to, uint256 amount) returns (bool)".`
	if len(abitype) > MaxABITypeLength {
		return abi.Entry{}, fault.New(fault.InvalidInput, next, "the abitype is longer than %d bytes", MaxABITypeLength)
	}
	entry, err := abi.ParseSignature(abitype)
	switch {
	case err != nil:
		return abi.Entry{}, err
	case entry.Kind != abi.Function:
		return abi.Entry{}, fault.New(fault.InvalidInput, next, "the abitype is not a function")
	case len(entry.Name) > MaxNameLength || hasLongName(entry.Inputs) || hasLongName(entry.Outputs):
		return abi.Entry{}, fault.New(fault.InvalidInput, next, "the abitype has a name of more than %d characters", MaxNameLength)
	}
	return entry, nil
}

func hasLongName(params []abi.Param) bool {
	return slices.ContainsFunc(params, func(p abi.Param) bool { return len(p.Name) > MaxNameLength || hasLongName(p.Components) })
}

// Check compares abitypes with the code that serves target now, behind any proxies.
func (r *Registry) Check(ctx context.Context, target common.Address, abitypes []string) ([]Function, error) {
	contract, err := r.service.opts.Resolver.Interface(ctx, r.Client, target, chain.BlockRef{})
	if err != nil && !fault.Is(err, fault.NoContract) && !fault.Is(err, fault.Unsupported) {
		return nil, err
	}
	functions := make([]Function, len(abitypes))
	for i, abitype := range abitypes {
		entry, malformed := ParseABIType(abitype)
		f := Function{ABIType: abitype, Entry: entry}
		switch {
		case malformed != nil:
			f.Verdict, f.Note = Unparsed, "this is not a function's signature"
		case fault.Is(err, fault.NoContract):
			f.Verdict, f.Note = Missing, "the target has no code"
		case err != nil:
			f.Verdict, f.Note = Unconfirmed, fault.From(err).Message
		default:
			f.compare(contract)
		}
		functions[i] = f
	}
	return functions, nil
}

func (f *Function) compare(contract *resolve.Contract) {
	selector := f.Entry.Selector()
	actual, found := contract.Function(selector)
	declared := f.Entry.Outputs
	f.returnsAsCode = len(declared) <= len(actual.Outputs) && abi.Types(declared) == abi.Types(actual.Outputs[:len(declared)])
	doubtfulRead := f.Entry.ReadOnly() && actual.StateMutability != "" && !actual.ReadOnly()
	switch {
	case !found && contract.Partial:
		f.Verdict, f.Note = Unconfirmed, "it was not found, but not all of the target's functions are known"
		return
	case !found:
		f.Verdict, f.Note = Missing, "the target's code has no function "+hexutil.Encode(selector[:])
		return
	case actual.Name != "" && f.Entry.Name != "" && actual.Canonical() != f.Entry.Canonical():
		// Anyone can find a harmless-looking name with the selector of a harmful function.
		f.Verdict, f.Note = Missing, "its selector is that of "+text.Clean(actual.Canonical(), 200)+" in the target's code"
		return
	case doubtfulRead && showsWriting(actual):
		f.Verdict, f.Note = Writes, fmt.Sprintf("it claims to be %s, but the target's code can change state; it is only ever called, never sent", f.Entry.StateMutability)
	case doubtfulRead:
		f.Verdict, f.Note = Unconfirmed, fmt.Sprintf("the target's code does not show that it is %s; it is only ever called, never sent", f.Entry.StateMutability)
	case swapsNames(f.Entry.Inputs, actual.Inputs), actual.ReadOnly() && !actual.Guessed && !f.returnsAsCode:
		f.Verdict, f.Note = Differs, "its parameters' names or its results are not those of the target's "+text.Clean(actual.String(), 300)
	default:
		f.Verdict = OK
	}
	f.Confidence = actual.Confidence
	if actual.Name == "" && f.Entry.Name != "" && signatures.Fits(f.Entry.Inputs, actual.Inputs) {
		f.Confidence = resolve.Named
	}
	if len(f.Entry.Outputs) == 0 && actual.ReadOnly() {
		f.Entry.Outputs, f.GuessedResults = actual.Outputs, actual.Guessed && len(actual.Outputs) > 0
	}
	// Real entries often leave out "view". A guess must not turn a write into a read, so one with no results stays a write.
	silent := f.Entry.StateMutability == "" || f.Entry.StateMutability == abi.NonPayable
	if silent && actual.StateMutability != "" && (!actual.ReadOnly() || len(f.Entry.Outputs) > 0) {
		f.Entry.StateMutability = actual.StateMutability
	}
}

// showsWriting reports whether a function that is not read-only is known to change state. Recovery
// also calls one a write that does nothing, or that merely accepts ether.
func showsWriting(actual resolve.Entry) bool {
	signs := []string{"writes storage", "calls other contracts", "can send ether", "runs other code", "creates a contract", "can self-destruct", "emits "}
	return !actual.Guessed || slices.ContainsFunc(actual.Behaviour, func(note string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.HasPrefix(note, sign) })
	})
}

// swapsNames reports whether a parameter bears the name that the code gives another of its type.
func swapsNames(declared, actual []abi.Param) bool {
	bare := func(p abi.Param) string { return strings.ToLower(strings.Trim(p.Name, "_")) }
	for i, p := range declared[:min(len(declared), len(actual))] {
		elsewhere := func(other abi.Param) bool { return bare(other) == bare(p) && other.Type == p.Type }
		if (bare(p) != "" && bare(p) != bare(actual[i]) && slices.ContainsFunc(actual, elsewhere)) || swapsNames(p.Components, actual[i].Components) {
			return true
		}
	}
	return false
}
