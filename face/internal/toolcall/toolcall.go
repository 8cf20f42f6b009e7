// Package toolcall holds what the framework adapters share: a tool's schema, and a call whose
// failure is text for the model.
package toolcall

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/reply"
	"github.com/chaintool-go/chaintool/fault"
)

// Run makes the call that a model asked for, and returns its output or its failure as JSON.
// The arguments stay the bytes that arrived, so that no integer is rounded.
func Run(ctx context.Context, kit *action.Kit, name string, arguments []byte) (result string, failed bool) {
	if a, err := kit.Find(name); err == nil && a.Effect == action.Signs && !slices.Contains(kit.Tools(), a) {
		return Failure(fault.New(fault.Forbidden, "Use one of the tools offered.", "%s signs, and the operator has not offered it", name)), true
	}
	if err := ctx.Err(); err != nil {
		return Failure(err), true
	}
	_, body, err := reply.Call(ctx, kit, name, arguments)
	if err != nil {
		return Failure(err), true
	}
	return string(body), false
}

// Failure returns err in the envelope that every face uses.
func Failure(err error) string { return string(reply.Failure(err)) }

// Schema returns an action's input schema by keyword. Each value is raw JSON, which keeps the
// properties in their declared order.
func Schema(a *action.Action) (map[string]any, error) {
	var keywords map[string]json.RawMessage
	if err := Convert(a, &keywords); err != nil {
		return nil, err
	}
	// OpenAI refuses an object schema without properties.
	schema := map[string]any{"properties": json.RawMessage("{}")}
	for keyword, value := range keywords {
		schema[keyword] = value
	}
	return schema, nil
}

// Convert reads an action's input schema into another library's type for it.
func Convert(a *action.Action, schema any) error {
	data, err := json.Marshal(a.Schema())
	if err == nil {
		err = json.Unmarshal(data, schema)
	}
	if err != nil {
		return fault.Wrap(err, fault.InvalidConfig, "Correct the action's schema.", "the input schema of %s is not valid: %v", a.Name, err)
	}
	return nil
}
