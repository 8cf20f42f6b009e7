package nildbtest

import (
	"slices"
	"uuid"
)

// coercible reports whether the server could convert a filter's ids and times. It takes no range of times.
func coercible(filter map[string]any) bool {
	operators, _ := filter["_id"].(map[string]any)
	ids, _ := operators["$in"].([]any)
	if id, isText := filter["_id"].(string); isText {
		ids = append(ids, id)
	}
	_, timeRange := filter["_created"].(map[string]any)
	return !timeRange && !slices.ContainsFunc(ids, malformedID)
}

func malformedID(id any) bool {
	text, _ := id.(string)
	return !wellFormed(text)
}

// matches knows equality, $in, $gte and $lt.
func matches(d Document, filter map[string]any) bool {
	coerce, _ := filter["$coerce"].(map[string]any)
	for field, want := range filter {
		operators, isObject := want.(map[string]any)
		if field == "$coerce" {
			continue
		}
		if !isObject && d[field] != want {
			return false
		}
		for operator, operand := range operators {
			number, _ := d[field].(float64)
			bound, _ := operand.(float64)
			list, _ := operand.([]any)
			listed := slices.Contains(list, d[field]) && (field != "_id" || coerce["_id.$in"] == "uuid")
			if holds := (operator == "$in" && listed) || (operator == "$gte" && number >= bound) || (operator == "$lt" && number < bound); !holds {
				return false
			}
		}
	}
	return true
}

func wellFormed(id string) bool {
	parsed, err := uuid.Parse(id)
	version, variant := parsed[6]>>4, parsed[8]>>6
	return err == nil && len(id) == 36 && variant == 0b10 && version >= 1 && version <= 8
}
