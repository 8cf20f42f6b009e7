package action

import (
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// Fields returns the names of the input's fields, in the order in which they were declared.
func (a *Action) Fields() []string { return fieldsOf(a.Schema()) }

func fieldsOf(schema *jsonschema.Schema) []string {
	if len(schema.PropertyOrder) > 0 {
		return slices.Clone(schema.PropertyOrder)
	}
	return slices.Sorted(maps.Keys(schema.Properties))
}
