package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/internal/text"
)

// budget is the room, in bytes of JSON, for each part of a reply.
type budget struct {
	// effects is for each of asset changes, approvals, control and operations, which matter most.
	effects                  int
	events, calls, stateDiff int
	returnData, values       int
}

// ordinaryBytes is what a short report aims at. Events, calls and state diff give way to keep it.
const ordinaryBytes = 4400

// Brief returns a copy of the report for a reply, which says in Omitted what it lacks. A short
// one is about 4 kB for an ordinary transaction and never over 32 kB; a full one never over 512 kB.
func (r *Report) Brief(full bool) *Report {
	b := *r
	b.facts.whole, b.Omitted = r.whole(), slices.Clone(r.Omitted)
	room := budget{effects: 32 << 10, events: 96 << 10, calls: 128 << 10, stateDiff: 64 << 10, returnData: 16 << 10, values: maxValueBytes}
	if !full {
		room = budget{effects: 4 << 10, returnData: 322, values: 600}
		b.Transfers, b.Labels = nil, nil
	}
	b.AssetChanges = fit(&b, "asset changes", r.AssetChanges, room.effects)
	b.Approvals = fit(&b, "approvals", b.sendersFirst(r.Approvals), room.effects)
	b.Control = fit(&b, "changes of control", r.Control, room.effects)
	b.Operations = fit(&b, "operations", failedFirst(r.Operations), room.effects)
	b.cutOutput(room)
	if full {
		b.Transfers = fit(&b, "transfers", r.Transfers, room.effects)
		b.Labels = someLabels(r.Labels)
		b.Events = fit(&b, "events", r.Events, room.events)
		b.StateDiff = fit(&b, "changed slots", r.StateDiff, room.stateDiff)
		b.Calls = b.prune(r.Calls, room.calls, func(c Call) Call { return c })
		return &b
	}

	b.Events, b.Calls, b.StateDiff = nil, nil, nil
	left := max(ordinaryBytes-text.JSONSize(b), 1600)
	b.Events = fit(&b, "events", shortEvents(r.Events, left*2/5), left*9/10)
	left -= text.JSONSize(b.Events)
	b.Calls = b.prune(r.Calls, left*3/5, shortCall)
	left -= text.JSONSize(b.Calls)
	b.StateDiff = fit(&b, "changed slots", shortDiff(r.StateDiff), left)
	if len(b.Omitted) > 0 || len(r.Events)+len(r.StateDiff) > 0 {
		b.Omitted = append(b.Omitted, `whole arguments and raw data; detail "full" has more`)
	}
	return &b
}

// fit keeps the first items that fit in room, and at least one.
func fit[T any](b *Report, what string, items []T, room int) []T {
	for i, item := range items {
		if room -= text.JSONSize(item) + 1; room < 0 && i > 0 {
			b.Omitted = append(b.Omitted, fmt.Sprintf("%d of %d %s", len(items)-i, len(items), what))
			return items[:i]
		}
	}
	return items
}

func (r *Report) sendersFirst(approvals []Approval) []Approval {
	if r.Trace == nil || len(r.Trace.Txs) == 0 {
		return approvals
	}
	sender, approvals := r.Trace.Txs[0].From.Hex(), slices.Clone(approvals)
	slices.SortStableFunc(approvals, func(a, b Approval) int { return rank(a.Owner == sender) - rank(b.Owner == sender) })
	return approvals
}

// failedFirst reorders only a list so long that it may be cut.
func failedFirst(operations []Operation) []Operation {
	if len(operations) > 12 {
		operations = slices.Clone(operations)
		slices.SortStableFunc(operations, func(a, b Operation) int { return rank(!a.Success) - rank(!b.Success) })
	}
	return operations
}

func (r *Report) cutOutput(room budget) {
	if len(r.ReturnData) > room.returnData {
		r.Omitted = append(r.Omitted, fmt.Sprintf("returnData (%d bytes)", len(r.ReturnData)/2-1))
		r.ReturnData = ""
	}
	var cuts []string
	if r.Returns, cuts = abi.Bound(r.Returns, room.values); len(cuts) > 0 {
		r.Omitted = append(r.Omitted, "part of the returned values")
	}
	if text.JSONSize(r.Returns) > 4*room.values { // a tuple's fields are never cut
		r.Returns, r.Omitted = nil, append(r.Omitted, "the returned values")
	}
	if r.Revert != nil {
		revert := *r.Revert
		if len(revert.Data) > 2*room.returnData || text.JSONSize(revert.Args) > 2*room.values {
			revert.Data, revert.Args, r.Omitted = "", nil, append(r.Omitted, "the revert's data and arguments")
		}
		r.Revert = &revert
	}
}

func someLabels(labels map[string]string) map[string]string {
	const maxLabels = 128
	kept := map[string]string{}
	for _, address := range slices.Sorted(maps.Keys(labels))[:min(len(labels), maxLabels)] {
		kept[address] = labels[address]
	}
	return kept
}

// shortEvents keeps the arguments only if all events then fit in room.
func shortEvents(events []Event, room int) []Event {
	short := make([]Event, len(events))
	for i, e := range events {
		short[i] = Event{Address: e.Address, Name: e.Name, Text: e.Text, Args: e.Args}
		if room >= 0 {
			room -= text.JSONSize(short[i])
		}
	}
	if room < 0 {
		for i := range short {
			short[i].Args = nil
		}
	}
	return short
}

// shortDiff puts the variables that have names first.
func shortDiff(changes []StateChange) []StateChange {
	short := make([]StateChange, len(changes))
	for i, c := range changes {
		short[i] = StateChange{Address: c.Address, Text: c.Text}
	}
	named := func(c StateChange) bool { return !strings.HasPrefix(c.Text, "slot ") }
	slices.SortStableFunc(short, func(a, b StateChange) int { return rank(named(a)) - rank(named(b)) })
	return short
}

func shortCall(c Call) Call {
	if c.Type == "CALL" {
		c.Type = ""
	}
	return Call{Type: c.Type, To: c.To, Text: c.Text, Error: c.Error, Extra: abridge(c.Extra[:min(len(c.Extra), 2*maxHexBytes)]), More: c.More}
}

// prune copies the call trees level by level while there is room, failed frames first, and has
// each frame count what it lost.
func (r *Report) prune(roots []*Call, room int, form func(Call) Call) []*Call {
	top, queue, kept := &Call{Calls: []*Call{}}, slices.Clone(roots), map[*Call]*Call{}
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		c := form(*next)
		c.Calls = nil
		if room -= text.JSONSize(c) + len(`,"calls":[],"more":99`); room < 0 && next != roots[len(roots)-1] {
			continue
		}
		kept[next] = &c
		for _, inner := range next.Calls {
			if inner.Error != "" {
				queue = slices.Insert(queue, 0, inner)
			} else {
				queue = append(queue, inner)
			}
		}
	}
	total, shown := 0, 0
	var link func(from []*Call, parent *Call)
	link = func(from []*Call, parent *Call) {
		for _, c := range from {
			if copied := kept[c]; copied != nil {
				shown, total, parent.Calls = shown+1, total+1+c.More, append(parent.Calls, copied)
				link(c.Calls, copied)
			} else {
				n := c.count()
				total, parent.More = total+n, parent.More+n
			}
		}
	}
	link(roots, top)
	if shown < total {
		r.Omitted = append(r.Omitted, fmt.Sprintf("%d of %d calls", total-shown, total))
	}
	return top.Calls
}

// count returns the number of frames in a tree, those that were cut included.
func (c *Call) count() int {
	n := 1 + c.More
	for _, inner := range c.Calls {
		n += inner.count()
	}
	return n
}
