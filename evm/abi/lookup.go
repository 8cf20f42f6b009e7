package abi

import (
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// maxListed bounds the signatures that an error lists.
const maxListed = 12

// Function finds a function by name, selector or whole signature. Among overloads the number of
// arguments chooses (negative: any number); if several remain, the error lists them.
func (a ABI) Function(ref string, argCount int) (Entry, error) {
	return a.find(Function, ref, func(e Entry) bool { return argCount < 0 || len(e.Inputs) == argCount })
}

// FunctionFor is [ABI.Function] for arguments as [ParseArgs] takes them, so it also counts those
// that are given together in one JSON object or array.
func (a ABI) FunctionFor(ref string, args []string) (Entry, error) {
	return a.find(Function, ref, func(e Entry) bool {
		_, together := spread(e.Inputs, args)
		return together || len(e.Inputs) == len(args) && couldBeWhole(e.Inputs, args)
	})
}

// couldBeWhole is false when the only argument is an array or object that the only parameter cannot take.
func couldBeWhole(params []Param, args []string) bool {
	if len(args) != 1 || !opensLiteral(args[0]) {
		return true
	}
	p := params[0]
	return p.Type == "string" || p.Type == "tuple" || strings.HasSuffix(p.Type, "]")
}

// Event finds an event by name, topic or whole signature.
func (a ABI) Event(ref string) (Entry, error) {
	return a.find(Event, ref, func(Entry) bool { return true })
}

func (a ABI) find(kind Kind, ref string, suits func(Entry) bool) (Entry, error) {
	ref = strings.TrimSpace(ref)
	matches, name, err := matcher(kind, ref)
	if err != nil {
		return Entry{}, err
	}
	var found ABI
	seen := map[string]bool{}
	for _, e := range a {
		// Behind a proxy one signature may appear twice; it is still one function.
		if e.Kind == kind && matches(e) && !seen[e.Canonical()] {
			seen[e.Canonical()] = true
			found = append(found, e)
		}
	}
	if len(found) == 0 {
		return Entry{}, a.notFound(kind, ref, name)
	}
	if len(found) == 1 {
		return found[0], nil
	}
	suited := slices.DeleteFunc(slices.Clone(found), func(e Entry) bool { return !suits(e) })
	switch len(suited) {
	case 1:
		return suited[0], nil
	case 0:
		return Entry{}, fault.New(fault.InvalidInput, "Give the arguments of one of them.",
			"no overload of %s takes these arguments; there are %s", text.Quote(ref, 80), found.list())
	default:
		return Entry{}, fault.New(fault.Ambiguous, "Give the whole signature of the one you mean.",
			"%s is overloaded: %s", text.Quote(ref, 80), suited.list())
	}
}

// matcher returns the test for entries that ref stands for, and the name in ref if it has one.
func matcher(kind Kind, ref string) (matches func(Entry) bool, name string, err error) {
	hasID := func(id []byte) func(Entry) bool {
		return func(e Entry) bool {
			topic := e.Topic()
			if kind == Event {
				return slices.Equal(topic[:], id)
			}
			return slices.Equal(topic[:4], id)
		}
	}
	if strings.Contains(ref, "(") {
		want, err := ParseSignature(ref)
		if err != nil {
			return nil, "", err
		}
		topic := want.Topic()
		if kind == Event {
			return hasID(topic[:]), want.Name, nil
		}
		return hasID(topic[:4]), want.Name, nil
	}
	if id, err := hexutil.Decode(strings.Replace(ref, "unknown_", "0x", 1)); err == nil {
		return hasID(id), "", nil
	}
	return func(e Entry) bool { return e.Name == ref && ref != "" }, ref, nil
}

func (a ABI) notFound(kind Kind, ref, name string) error {
	var names []string
	for _, e := range a {
		if e.Kind == kind {
			names = append(names, e.Name)
		}
	}
	var near ABI
	for _, candidate := range text.Nearest(name, names, 5) {
		for _, e := range a {
			if e.Kind == kind && e.Name == candidate {
				near = append(near, e)
			}
		}
	}
	next := "Call resolve_abi to see what the contract offers, or give a whole signature."
	if len(near) > 0 {
		next = "Did you mean " + near.list() + "? " + next
	}
	return fault.New(fault.UnknownFunction, next, "the contract's ABI has no %s %s", kind, text.Quote(ref, 120))
}

func (a ABI) list() string {
	listed := join(a[:min(len(a), maxListed)], func(e Entry) string { return text.Clean(e.Canonical(), 400) }, ", ")
	if len(a) > maxListed {
		listed += " and more"
	}
	return listed
}
