package registry

import (
	"cmp"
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
	// Unconfirmed: the code could not be analysed in full.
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
	case f.Entry.ReadOnly() && actual.StateMutability != "" && !actual.ReadOnly():
		f.Verdict, f.Note = Writes, fmt.Sprintf("it claims to be %s, but the target's code can change state; it is only ever called, never sent", f.Entry.StateMutability)
	default:
		f.Verdict = OK
	}
	f.Confidence = actual.Confidence
	if actual.Name == "" && f.Entry.Name != "" && signatures.Fits(f.Entry.Inputs, actual.Inputs) {
		f.Confidence = resolve.Named
	}
	if len(f.Entry.Outputs) == 0 && actual.ReadOnly() {
		f.Entry.Outputs = actual.Outputs
	}
	// Real entries often leave out "view". A guess must not turn a write into a read, so one with no results stays a write.
	silent := f.Entry.StateMutability == "" || f.Entry.StateMutability == abi.NonPayable
	if silent && actual.StateMutability != "" && (!actual.ReadOnly() || len(f.Entry.Outputs) > 0) {
		f.Entry.StateMutability = actual.StateMutability
	}
}

// Find returns the function that ref names among the tools registered for target. ref is an
// abitype, a name or a selector. Among entries that all fit, one that reads exactly as ref comes
// first, then one that passes its check, then the oldest.
func (r *Registry) Find(ctx context.Context, tools []*Tool, target common.Address, ref string) (*Tool, Function, error) {
	ref = strings.TrimSpace(ref)
	fits, err := matcher(ref)
	if err != nil {
		return nil, Function{}, fault.Within("abitype", err)
	}
	var owners []*Tool
	var abitypes, distinct []string
	var first *Tool
	for _, t := range tools {
		if t.Target != target {
			continue
		}
		first = cmp.Or(first, t)
		for _, abitype := range t.ABITypes {
			if entry, err := ParseABIType(abitype); err == nil && fits(entry) {
				owners, abitypes = append(owners, t), append(abitypes, abitype)
				if canonical := text.Clean(entry.Canonical(), 200); len(distinct) < 8 && !slices.Contains(distinct, canonical) {
					distinct = append(distinct, canonical)
				}
			}
		}
	}
	switch {
	case first == nil:
		return nil, Function{}, fault.New(fault.NotFound, "Find a tool with search_chaintools, or call any contract with read_contract or prepare_tx.",
			"%s is not the target of a registered tool", target)
	case len(abitypes) == 0:
		return nil, Function{}, fault.New(fault.UnknownFunction, fmt.Sprintf("Take an abitype from get_chaintool_by_index with toolIndex %d.", first.Index),
			"%s is not registered for %s", text.Quote(ref, 200), target)
	case len(distinct) > 1:
		return nil, Function{}, fault.New(fault.Ambiguous, "Give the whole abitype.", "%s may be any of %s", text.Quote(ref, 200), strings.Join(distinct, ", "))
	}

	functions, err := r.Check(ctx, target, abitypes)
	if err != nil {
		return nil, Function{}, err
	}
	rank := func(f Function) (points int) {
		if f.ABIType == ref {
			points += 2
		}
		if f.Verdict == OK {
			points++
		}
		return points
	}
	best := 0
	for i, f := range functions {
		if rank(f) > rank(functions[best]) {
			best = i
		}
	}
	return owners[best], functions[best], nil
}

func matcher(ref string) (func(abi.Entry) bool, error) {
	if strings.Contains(ref, "(") {
		wanted, err := ParseABIType(ref)
		return func(e abi.Entry) bool { return e.Canonical() == wanted.Canonical() }, err
	}
	return func(e abi.Entry) bool {
		selector := e.Selector()
		return (ref != "" && e.Name == ref) || strings.EqualFold(ref, hexutil.Encode(selector[:]))
	}, nil
}
