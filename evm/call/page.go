package call

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// Page returns the values within about maxBytes of JSON, with the outermost arrays starting at
// item offset, and says what it left out and how read_contract gives the rest.
func (r *Reading) Page(offset, maxBytes int) (values []abi.Value, omitted []string) {
	if r.Undecoded {
		values, omitted = abi.Bound(r.Values, maxBytes)
	} else {
		values, omitted = pageArrays(r.Function.Outputs, r.Values, offset, maxBytes)
	}
	if len(omitted) > 0 {
		omitted = append(omitted, `read_contract with detail "full" gives everything.`)
	}
	return values, omitted
}

func pageArrays(params []abi.Param, all []abi.Value, offset, maxBytes int) (values []abi.Value, omitted []string) {
	total := 0
	values = slices.Clone(all)
	for i, v := range all {
		values[i].Value = mapArrays(params[i], v.Value, func(items []any) []any {
			total = max(total, len(items))
			return items[min(offset, len(items)):]
		})
	}
	values, omitted = abi.Bound(values, maxBytes)
	shown := 0
	for i, v := range values {
		mapArrays(params[i], v.Value, func(items []any) []any {
			shown = max(shown, len(items))
			return items
		})
	}
	if offset > 0 {
		omitted = append(omitted, fmt.Sprintf("Arrays start at item %d; the longest has %d in all.", offset, total))
	}
	if shown > 0 && offset+shown < total {
		omitted = append(omitted, fmt.Sprintf("For the next items, call read_contract with offset %d and the same block.", offset+shown))
	}
	return values, omitted
}

// mapArrays returns value with change applied to each array of open length that is inside no other array.
func mapArrays(p abi.Param, value any, change func([]any) []any) any {
	switch v := value.(type) {
	case abi.Record:
		fields := slices.Clone(v)
		for i := range fields {
			fields[i].Value = mapArrays(p.Components[i], v[i].Value, change)
		}
		return fields
	case []any:
		if strings.HasSuffix(p.Type, "[]") {
			return change(v)
		}
		if p.Type == "tuple" {
			items := make([]any, len(v))
			for i := range v {
				items[i] = mapArrays(p.Components[i], v[i], change)
			}
			return items
		}
	}
	return value
}
