package registry

import (
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/fault"
)

// View is a registry at one block, less what the operator has not admitted.
type View struct {
	index       *index
	registrants []common.Address
	asked       time.Time
	took        time.Duration
}

// Extended reports whether the contract is ours, with updates and registrants, or the original.
func (v *View) Extended() bool { return v.index.Extended }

// Counts says how many entries a registry has in each state.
type Counts struct {
	Tools   int `json:"tools"`
	Retired int `json:"retired,omitempty"`
	// Hidden entries are not by the operator's chosen registrants.
	Hidden int `json:"hidden,omitempty"`
	// Unreadable entries are more than the node would return.
	Unreadable int `json:"unreadable,omitempty"`
}

// Counts sums up the registry.
func (v *View) Counts() (c Counts) {
	for _, t := range v.index.Tools {
		switch {
		case t.Unreadable:
			c.Unreadable++
		case !v.admits(t):
			c.Hidden++
		case t.Retired:
			c.Retired++
		default:
			c.Tools++
		}
	}
	return c
}

// Tool returns the entry with that index, even a retired one.
func (v *View) Tool(index uint64) (*Tool, error) {
	const next = "Find a tool with search_chaintools."
	if count := len(v.index.Tools); index >= uint64(count) {
		return nil, fault.New(fault.NotFound, next, "there is no tool %d: the registry has %d entries, numbered from 0", index, count)
	}
	t := v.index.Tools[index]
	switch {
	case t.Unreadable:
		return nil, fault.New(fault.LimitExceeded, next, "the entry of tool %d is more than the node will return", index)
	case !v.admits(t):
		return nil, fault.New(fault.Forbidden, next, "tool %d is not known to be by a registrant that the operator admits", index)
	}
	return t, nil
}

// Live is [View.Tool] for a tool that is to be used.
func (v *View) Live(index uint64) (*Tool, error) {
	t, err := v.Tool(index)
	if err == nil && t.Retired {
		return nil, fault.New(fault.NotFound, "Find another with search_chaintools.", "tool %d was retired by its owner", index)
	}
	return t, err
}

// Tools returns the live tools that are in any of the categories, in any case, by index.
// With none but "" and "all", it returns every one.
func (v *View) Tools(categories []string) []*Tool {
	wanted := map[string]bool{}
	for _, category := range categories {
		if category = strings.ToLower(strings.TrimSpace(category)); category != "" && category != "all" {
			wanted[category] = true
		}
	}
	isWanted := func(category string) bool { return wanted[category] }
	tools := make([]*Tool, 0, len(v.index.Tools))
	for _, t := range v.index.Tools {
		if !t.Unreadable && !t.Retired && v.admits(t) && (len(wanted) == 0 || slices.ContainsFunc(t.categoryNames, isWanted)) {
			tools = append(tools, t)
		}
	}
	return tools
}

// Categories returns the live tools' categories in order of first use, and how many tools each has.
func (v *View) Categories() (names []string, counts map[string]int) {
	names, counts = []string{}, map[string]int{}
	for _, t := range v.Tools(nil) {
		for _, name := range t.categoryNames {
			if counts[name]++; counts[name] == 1 {
				names = append(names, name)
			}
		}
	}
	return names, counts
}

func (v *View) admits(t *Tool) bool {
	known := t.Registrant != common.Address{}
	return len(v.registrants) == 0 || (known && slices.Contains(v.registrants, t.Registrant) && slices.Contains(v.registrants, t.Author))
}
