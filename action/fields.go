package action

import (
	"maps"
	"slices"
)

// Fields returns the names of the input's fields, in the order in which they were declared.
func (a *Action) Fields() []string {
	schema := a.Schema()
	if len(schema.PropertyOrder) > 0 {
		return slices.Clone(schema.PropertyOrder)
	}
	return slices.Sorted(maps.Keys(schema.Properties))
}
