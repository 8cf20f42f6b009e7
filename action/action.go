// Package action declares capabilities once, so that every face can be derived from them.
//
// Start with [New], group actions in a [Provider], and give providers to [NewKit]. The package
// knows nothing of any chain.
package action

import (
	"context"
	"encoding/json"
	"reflect"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/chaintool-go/chaintool/fault"
)

// Effect is the most that an action can do. Faces derive hints, HTTP methods and access from it.
type Effect int

const (
	// ReadOnly actions change nothing.
	ReadOnly Effect = iota
	// Prepares marks actions that change nothing but return a transaction for someone to sign.
	Prepares
	// Stores marks actions that read or write what is kept for the caller, such as history or loaded tools.
	Stores
	// Signs marks actions that can use a wallet's key.
	Signs
)

// Spec describes an action to models and people.
type Spec struct {
	// Name is the same on every face: letters, digits and underscores, at most [MaxNameLength].
	Name string
	// Title is one short line, for lists.
	Title string
	// Description tells a model when to use the action, gives an example, and says when to ask the user.
	Description string
	Effect      Effect
	// Example is a valid input, as JSON.
	Example string
	// Heavy marks actions that run the EVM or an analysis, which a server admits apart from reads.
	Heavy bool
	// Command is the action's short CLI command, if it has one.
	Command string
	// Positional lists the input fields that Command takes in order. A name that ends in "..."
	// takes the remaining arguments.
	Positional []string
}

// Cacheable is an output that stays true for a while. Any other output is never cached.
type Cacheable interface {
	CacheFor() time.Duration
}

// Action is a typed function with its description and input schema.
type Action struct {
	Spec
	// Input and Output are the handler's types.
	Input, Output reflect.Type

	schema func() *jsonschema.Schema
	run    func(context.Context, json.RawMessage) (any, error)
}

// New declares an action whose schema is derived from In, a struct. A field is optional if its
// json tag has omitempty or omitzero, and its jsonschema tag is its description.
func New[In, Out any](spec Spec, handle func(context.Context, In) (Out, error)) *Action {
	return build(spec, sync.OnceValue(schemaOf[In]), handle)
}

// NewWithSchema declares an action whose fields are known only at run time. The handler gets
// them normalised, as [Action.Normalize] describes.
func NewWithSchema[Out any](spec Spec, schema *jsonschema.Schema, handle func(context.Context, map[string]any) (Out, error)) *Action {
	return build(spec, func() *jsonschema.Schema { return schema }, handle)
}

func build[In, Out any](spec Spec, schema func() *jsonschema.Schema, handle func(context.Context, In) (Out, error)) *Action {
	return &Action{
		Spec:   spec,
		Input:  reflect.TypeFor[In](),
		Output: reflect.TypeFor[Out](),
		schema: schema,
		run: func(ctx context.Context, input json.RawMessage) (any, error) {
			var in In
			if err := json.Unmarshal(input, &in); err != nil {
				return nil, fault.Wrap(err, fault.InvalidInput, "Correct the value and call again.", "%v", err)
			}
			return handle(ctx, in)
		},
	}
}

// Schema returns the input's JSON Schema: one type for each property, typed array items and no
// references, which is what every MCP client accepts. Callers must not change it.
func (a *Action) Schema() *jsonschema.Schema { return a.schema() }

func schemaOf[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err) // a programming error, which the kit reports as the call's failure
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	dropNull(schema)
	return schema
}

// dropNull undoes the generator's ["null", T] for slices and pointers, which some clients reject.
func dropNull(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
	dropNull(s.Items)
	dropNull(s.AdditionalProperties)
	for _, property := range s.Properties {
		dropNull(property)
	}
}
