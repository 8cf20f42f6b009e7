package action

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// MaxNameLength keeps server name and tool name together under the 60 characters that clients allow.
const MaxNameLength = 48

// Handler runs an action on normalised input.
type Handler func(ctx context.Context, a *Action, input json.RawMessage) (any, error)

// Middleware wraps every call of a kit, after its input has been validated.
type Middleware func(next Handler) Handler

// Options configure a kit.
type Options struct {
	// Network drops the providers that do not support it. The zero value keeps all.
	Network Network
	// Offer names the opt-in providers that [Kit.Tools] includes; "all" names every one.
	Offer []string
	// Middleware runs around each call, the first outermost.
	Middleware []Middleware
}

// Kit is a set of actions, ready to call. It is safe for concurrent use.
type Kit struct {
	providers []Provider
	byName    map[string]*Action
	offer     []string
	handle    Handler
	overlay   *overlay
}

// NewKit checks the providers' names and returns their actions as a kit.
func NewKit(opts Options, providers ...Provider) (*Kit, error) {
	k := &Kit{byName: map[string]*Action{}, offer: opts.Offer, overlay: &overlay{}}
	known := []string{"all"}
	for _, p := range providers {
		known = append(known, p.Name)
		if opts.Network != (Network{}) && p.Supports != nil && !p.Supports(opts.Network) {
			continue
		}
		for _, a := range p.Actions {
			if err := k.checkName(a.Name); err != nil {
				return nil, err
			}
			k.byName[a.Name] = a
		}
		k.providers = append(k.providers, p)
	}
	for _, name := range opts.Offer {
		if !slices.Contains(known, name) {
			slices.Sort(known)
			return nil, fault.New(fault.InvalidConfig, "Choose from: "+strings.Join(slices.Compact(known), ", ")+".",
				"there is no provider %s", text.Quote(name, 60))
		}
	}
	k.handle = func(ctx context.Context, a *Action, input json.RawMessage) (any, error) { return a.run(ctx, input) }
	for _, wrap := range slices.Backward(opts.Middleware) {
		k.handle = wrap(k.handle)
	}
	return k, nil
}

func (k *Kit) checkName(name string) error {
	foreign := func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	if name == "" || len(name) > MaxNameLength || strings.ContainsFunc(name, foreign) {
		return fault.New(fault.InvalidConfig, "Rename the action.",
			"the action name %s is not 1 to %d letters, digits and underscores", text.Quote(name, 80), MaxNameLength)
	}
	if k.byName[name] != nil {
		return fault.New(fault.Conflict, "Rename the action.", "there is already an action named %s", name)
	}
	return nil
}

// Providers returns the kit's providers.
func (k *Kit) Providers() []Provider { return slices.Clone(k.providers) }

// Actions returns all that can be called, loaded actions last.
func (k *Kit) Actions() []*Action {
	return k.list(func(Provider) bool { return true })
}

// Tools returns what a model is offered: the actions of providers that are not opt-in or were
// named, and those loaded at run time. Ask again before each step of an agent.
func (k *Kit) Tools() []*Action {
	return k.list(func(p Provider) bool {
		return !p.OptIn || slices.Contains(k.offer, p.Name) || slices.Contains(k.offer, "all")
	})
}

func (k *Kit) list(include func(Provider) bool) []*Action {
	var actions []*Action
	for _, p := range k.providers {
		if include(p) {
			actions = append(actions, p.Actions...)
		}
	}
	return append(actions, k.Loaded()...)
}

// Find returns the named action, or an error with the nearest names.
func (k *Kit) Find(name string) (*Action, error) {
	if a := k.byName[name]; a != nil {
		return a, nil
	}
	for _, a := range k.Loaded() {
		if a.Name == name {
			return a, nil
		}
	}
	names := slices.Sorted(maps.Keys(k.byName))
	next := "Choose from: " + strings.Join(names, ", ") + "."
	if near := text.Nearest(name, names, 3); len(near) > 0 {
		next = "Did you mean " + strings.Join(near, " or ") + "?"
	}
	return nil, fault.New(fault.UnknownAction, next, "there is no action %s", text.Quote(name, 80))
}

// Call validates input and runs the named action. Any error, a panic included, is a [*fault.Error].
func (k *Kit) Call(ctx context.Context, name string, input json.RawMessage) (output any, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fault.New(fault.Internal, "Report this with the input.", "%s failed unexpectedly: %v", name, p)
		}
		if err != nil {
			output, err = nil, fault.From(err)
		}
	}()
	a, err := k.Find(name)
	if err != nil {
		return nil, err
	}
	if input, err = a.Normalize(input); err != nil {
		return nil, err
	}
	return k.handle(context.WithValue(ctx, kitKey{}, k), a, input)
}

// Run is [Kit.Call] for Go values: input is anything that marshals to the action's input, and Out
// is the action's output type or any type that its JSON fits.
func (k *Kit) Run[Out any](ctx context.Context, name string, input any) (Out, error) {
	var out Out
	raw, err := json.Marshal(input)
	if err != nil {
		return out, fault.Wrap(err, fault.InvalidInput, "Pass a struct or a map.", "the input cannot be written as JSON: %v", err)
	}
	result, err := k.Call(ctx, name, raw)
	if err != nil {
		return out, err
	}
	if typed, ok := result.(Out); ok {
		return typed, nil
	}
	if raw, err = json.Marshal(result); err == nil {
		err = json.Unmarshal(raw, &out)
	}
	if err != nil {
		return out, fault.Wrap(err, fault.InvalidInput, "Use the action's output type.", "the output of %s does not fit %T: %v", name, out, err)
	}
	return out, nil
}
