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
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// maxChoices is the most signatures that an error offers.
const maxChoices = 8

// Find returns the function that ref names among the tools registered for target. ref is an
// abitype, a name or a selector. Anyone can list the same target, so a false entry must not get
// in the way of a true one: see [Function.rank].
func (r *Registry) Find(ctx context.Context, tools []*Tool, target common.Address, ref string) (*Tool, Function, error) {
	ref = strings.TrimSpace(ref)
	wanted, fits, err := matcher(ref)
	if err != nil {
		return nil, Function{}, fault.Within("abitype", err)
	}
	var owners []*Tool
	var abitypes, names []string
	var first *Tool
	for _, t := range tools {
		if t.Target != target {
			continue
		}
		first = cmp.Or(first, t)
		for _, abitype := range t.ABITypes {
			if entry, err := ParseABIType(abitype); err == nil && fits(entry) {
				owners, abitypes = append(owners, t), append(abitypes, abitype)
			} else if err == nil {
				names = append(names, entry.Label())
			}
		}
	}
	if first == nil {
		return nil, Function{}, fault.New(fault.NotFound, "Find a tool with search_chaintools, or call any contract with read_contract or prepare_tx.",
			"%s is not the target of a registered tool", target)
	}
	if len(abitypes) == 0 {
		next := fmt.Sprintf("Take an abitype from get_chaintool_by_index with toolIndex %d.", first.Index)
		if near := text.Nearest(cmp.Or(wanted.Name, ref), slices.Compact(slices.Sorted(slices.Values(names))), 3); len(near) > 0 {
			next = "The nearest names are " + strings.Join(near, ", ") + ". " + next
		}
		return nil, Function{}, fault.New(fault.UnknownFunction, next, "%s is not registered for %s", text.Quote(ref, 200), target)
	}

	functions, err := r.Check(ctx, target, abitypes)
	if err != nil {
		return nil, Function{}, err
	}
	best := 0
	var choices []string
	for i, f := range functions {
		if slices.Compare(f.rank(ref, wanted), functions[best].rank(ref, wanted)) > 0 {
			best = i
		}
		if canonical := text.Clean(f.Entry.Canonical(), 200); f.Usable() && len(choices) < maxChoices && !slices.Contains(choices, canonical) {
			choices = append(choices, canonical)
		}
	}
	if len(choices) > 1 {
		return nil, Function{}, fault.New(fault.Ambiguous, "Give the whole abitype.", "%s may be any of %s", text.Quote(ref, 200), strings.Join(choices, ", "))
	}
	return owners[best], functions[best], nil
}

// rank orders entries that all fit ref, the weightiest test first. The oldest wins a tie.
func (f Function) rank(ref string, wanted abi.Entry) []int {
	tests := []bool{
		f.Usable(),
		f.ABIType == ref,
		f.Verdict == OK,
		len(wanted.Outputs) > 0 && abi.Types(f.Entry.Outputs) == abi.Types(wanted.Outputs),
		!f.GuessedResults,
		f.returnsAsCode,
	}
	points := make([]int, len(tests))
	for i, passed := range tests {
		if passed {
			points[i] = 1
		}
	}
	return points
}

// matcher returns ref's entry, if it is a signature, and the test of whether an entry is what ref names.
func matcher(ref string) (abi.Entry, func(abi.Entry) bool, error) {
	if strings.Contains(ref, "(") {
		wanted, err := ParseABIType(ref)
		return wanted, func(e abi.Entry) bool { return e.Canonical() == wanted.Canonical() }, err
	}
	return abi.Entry{}, func(e abi.Entry) bool {
		selector := e.Selector()
		return (ref != "" && e.Name == ref) || strings.EqualFold(ref, hexutil.Encode(selector[:]))
	}, nil
}
