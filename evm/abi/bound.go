package abi

import (
	"fmt"
	"math"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// minText keeps every number, address and hash whole.
	minText  = 96
	maxNotes = 5
)

// Bound returns values cut to about maxBytes of JSON, and a note on each cut that gives the
// whole size. Long arrays lose their last items, and long strings and bytes their ends, marked
// by an ellipsis. Numbers, addresses and the fields of a tuple are never cut.
func Bound(values []Value, maxBytes int) ([]Value, []string) {
	fits := func(room int) bool {
		c := cutter{room: room, left: maxBytes}
		for _, v := range values {
			c.left -= len(v.Name) + len(v.Type) + len(v.Formatted) + len(`{"name":"","type":"","value":},`)
			c.measure(v.Value, v.Type)
		}
		return c.left >= 0
	}
	// With this much room, any cut would leave more than maxBytes.
	ample := min(max(maxBytes, 1), math.MaxInt/word) * word
	if fits(ample) {
		return values, nil
	}
	c := cutter{room: max(0, sort.Search(ample, func(room int) bool { return !fits(room) })-1)}
	out := make([]Value, len(values))
	for i, v := range values {
		out[i] = v
		path := v.Name
		if path == "" {
			path = "value " + strconv.Itoa(i)
		}
		out[i].Value = c.cut(v.Value, v.Type, path)
	}
	if c.cuts > maxNotes {
		c.notes = append(c.notes, fmt.Sprintf("%d more values were cut", c.cuts-maxNotes))
	}
	return out, c.notes
}

// cutter gives every array and string the same room, in which an item counts as a word.
type cutter struct {
	room, left, cuts int
	notes            []string
}

func (c *cutter) textRoom() int { return max(minText, c.room&^1) }

// itemCount returns how many items are kept. typ is the list's canonical type.
func (c *cutter) itemCount(items []any, typ string) int {
	if strings.HasSuffix(typ, "]") {
		return min(len(items), c.room/word)
	}
	return len(items)
}

// itemTypes returns the canonical type of each item of an array or tuple type.
func itemTypes(typ string) func(i int) string {
	if elem, _, found := strings.CutLast(typ, "["); found && strings.HasSuffix(typ, "]") {
		return func(int) string { return elem }
	}
	var fields []string
	depth, start := 0, 1
	for i, r := range typ {
		if depth == 1 && (r == ',' || r == ')') {
			fields, start = append(fields, typ[start:i]), i+1
		}
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	return func(i int) string {
		if i < len(fields) {
			return fields[i]
		}
		return ""
	}
}

func (c *cutter) measure(value any, typ string) {
	if c.left < 0 {
		return
	}
	switch v := value.(type) {
	case string:
		c.left -= min(len(v), c.textRoom()) + len(`"",`)
	case []any:
		c.left -= len("[],")
		typeOf := itemTypes(typ)
		for i, item := range v[:c.itemCount(v, typ)] {
			c.measure(item, typeOf(i))
		}
	case Record:
		c.left -= len("{},")
		typeOf := itemTypes(typ)
		for i, field := range v {
			c.left -= len(field.Name) + len(`"":`)
			c.measure(field.Value, typeOf(i))
		}
	default:
		c.left -= len("false,")
	}
}

func (c *cutter) cut(value any, typ, path string) any {
	switch v := value.(type) {
	case string:
		return c.cutText(v, typ, path)
	case []any:
		kept, typeOf := make([]any, c.itemCount(v, typ)), itemTypes(typ)
		if len(kept) < len(v) {
			c.note("%s: the first %d of %d items are shown", path, len(kept), len(v))
		}
		for i := range kept {
			kept[i] = c.cut(v[i], typeOf(i), path+"["+strconv.Itoa(i)+"]")
		}
		return kept
	case Record:
		kept, typeOf := make(Record, len(v)), itemTypes(typ)
		for i, field := range v {
			kept[i] = Field{field.Name, c.cut(field.Value, typeOf(i), path+"."+field.Name)}
		}
		return kept
	default:
		return value
	}
}

func (c *cutter) cutText(s, typ, path string) string {
	end := c.textRoom()
	if len(s) <= end {
		return s
	}
	for !utf8.RuneStart(s[end]) {
		end--
	}
	if typ == "bytes" {
		c.note("%s: the first %d of %d bytes are shown", path, end/2-1, len(s)/2-1)
	} else {
		c.note("%s: the first %d of %d characters are shown", path, utf8.RuneCountInString(s[:end]), utf8.RuneCountInString(s))
	}
	return s[:end] + "…"
}

func (c *cutter) note(format string, args ...any) {
	if c.cuts++; c.cuts <= maxNotes {
		c.notes = append(c.notes, fmt.Sprintf(format, args...))
	}
}
