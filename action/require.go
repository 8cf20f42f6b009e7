package action

import (
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// Require returns a copy of a whose schema demands fields that its input type leaves optional.
func (a *Action) Require(fields ...string) *Action {
	strict := *a
	strict.schema = sync.OnceValue(func() *jsonschema.Schema {
		schema := *a.schema()
		schema.Required = slices.Concat(schema.Required, fields)
		return &schema
	})
	return &strict
}
