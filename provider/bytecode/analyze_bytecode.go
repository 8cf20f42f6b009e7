package bytecode

import (
	"context"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
)

// maxBrief is how many functions, events or errors a reply lists without detail "full".
const maxBrief = 150

// Input is the input of analyze_bytecode.
type Input struct {
	Code    string `json:"code" jsonschema:"runtime or creation code as hex, or a compiler's JSON artifact"`
	NoNames bool   `json:"noNames,omitempty" jsonschema:"give only what the code shows, with no table of known signatures"`
	Detail  string `json:"detail,omitempty" jsonschema:"\"full\" adds the JSON ABI and lifts the limit on lists"`
}

// Output is the interface that the code shows.
type Output struct {
	Compiler  string     `json:"compiler,omitempty"`
	Functions []Function `json:"functions"`
	Events    []Event    `json:"events"`
	Errors    []Error    `json:"errors"`
	// Fallback is set when a call with an unknown selector can succeed, and Receive when empty
	// calldata has a handler of its own.
	Fallback bool `json:"fallback"`
	Receive  bool `json:"receive"`
	// Partial is set when a work budget ran out.
	Partial bool     `json:"partial"`
	Notes   []string `json:"notes"`
	ABI     abi.ABI  `json:"abi,omitempty"`
}

// Function is a recovered function. Its confidence is "named" or "inferred".
type Function struct {
	Selector   string `json:"selector"`
	Signature  string `json:"signature"`
	Confidence string `json:"confidence"`
	// Behaviour is inferred from the code, whatever the confidence.
	Behaviour []string `json:"behaviour,omitempty"`
}

// Event is a recovered event.
type Event struct {
	Topic      string `json:"topic"`
	Signature  string `json:"signature"`
	Confidence string `json:"confidence"`
}

// Error is a recovered custom error.
type Error struct {
	Selector   string `json:"selector"`
	Signature  string `json:"signature"`
	Confidence string `json:"confidence"`
}

func analyzeBytecode() *action.Action {
	const example = `{"code":"0x5f3560e01c6318160ddd146011575f5ffd5b346021575f5460805260206080f35b5f5ffd"}`
	return action.New(action.Spec{
		Name:  "analyze_bytecode",
		Title: "Recover the functions, events and errors of bytecode",
		Description: `Recover an interface from EVM bytecode that you hold, e.g. {"code":"0x6080…"}. For a deployed contract use resolve_abi. ` +
			"Types, mutability and behaviour are inferred and can be wrong: tell the user so, and ask before acting on them.",
		Effect:     action.ReadOnly,
		Example:    example,
		Heavy:      true,
		Positional: []string{"code"},
	}, func(_ context.Context, in Input) (*Output, error) { return Analyze(in) })
}

// Analyze runs analyze_bytecode.
func Analyze(in Input) (*Output, error) {
	full, err := detail.Full(in.Detail)
	if err != nil {
		return nil, err
	}
	code, err := bytecode.Parse(in.Code)
	if err != nil {
		return nil, err
	}
	if len(code) == 0 {
		return nil, fault.New(fault.InvalidInput, "Give the code of a contract; an account without code has no interface.", "the code is empty")
	}
	result, creation, err := bytecode.AnalyzeAny(code)
	if err != nil {
		return nil, err
	}
	list := signatures.Name
	if in.NoNames {
		list = signatures.Unnamed
	}
	entries := list(result)

	out := describe(result, entries)
	out.Notes = notes(result, creation)
	if full {
		out.ABI = entries
		return out, nil
	}
	out.Functions = brief(out, out.Functions, "functions")
	out.Events = brief(out, out.Events, "events")
	out.Errors = brief(out, out.Errors, "errors")
	return out, nil
}

func describe(r *bytecode.Result, entries abi.ABI) *Output {
	out := &Output{
		Compiler: r.Compiler, Functions: []Function{}, Events: []Event{}, Errors: []Error{},
		Fallback: r.Fallback, Receive: r.Receive, Partial: r.Partial,
	}
	labels := map[string]string{} // of events and errors, by topic or selector
	for i, e := range entries[len(r.Functions):][:len(r.Events)] {
		topic := r.Events[i].Topic[:]
		labels[string(topic)] = e.Label()
		out.Events = append(out.Events, Event{hexutil.Encode(topic), e.String(), confidence(e)})
	}
	for i, e := range entries[len(r.Functions)+len(r.Events):][:len(r.Errors)] {
		selector := r.Errors[i].Selector[:]
		labels[string(selector)] = e.Label()
		out.Errors = append(out.Errors, Error{hexutil.Encode(selector), e.String(), confidence(e)})
	}
	for i, f := range r.Functions {
		var emits, raises []string
		for _, topic := range f.Behaviour.Emits {
			emits = append(emits, labels[string(topic[:])])
		}
		for _, selector := range f.Behaviour.Raises {
			raises = append(raises, labels[string(selector[:])])
		}
		behaviour := f.Behaviour.Notes()
		if len(emits) > 0 {
			behaviour = append(behaviour, "can emit "+strings.Join(emits, ", "))
		}
		if len(raises) > 0 {
			behaviour = append(behaviour, "can raise "+strings.Join(raises, ", "))
		}
		out.Functions = append(out.Functions, Function{hexutil.Encode(f.Selector[:]), entries[i].String(), confidence(entries[i]), behaviour})
	}
	return out
}

func confidence(e abi.Entry) string {
	if e.Name == "" {
		return "inferred"
	}
	return "named"
}

func notes(r *bytecode.Result, creation bool) []string {
	notes := []string{"Return types, mutability and behaviour are inferred from the code, as are the arguments of an entry without a name."}
	if creation {
		notes = append(notes, "This is creation code; the interface is that of the code it deploys.")
	}
	if r.Partial {
		notes = append(notes, "The work budget ran out, so entries may be missing or incomplete.")
	}
	switch {
	case r.Fallback && r.Delegates:
		notes = append(notes, "It has a fallback and can delegate, so it may be a proxy; resolve_abi follows proxies on a chain.")
	case len(r.Functions) == 0:
		notes = append(notes, "No dispatcher was found: this may be data, or code that takes no selector.")
	}
	return notes
}

func brief[T any](out *Output, list []T, what string) []T {
	if len(list) <= maxBrief {
		return list
	}
	out.Notes = append(out.Notes, fmt.Sprintf(`%d more %s are left out; detail "full" lists them.`, len(list)-maxBrief, what))
	return list[:maxBrief]
}
