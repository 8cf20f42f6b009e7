package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// forPrograms are the fields that repeat others in a form that only programs need.
var forPrograms = []string{"abi", "labels", "transfers"}

// render prints an action's output for people. Shapes that it knows get a layout of their own, and
// all else the general one. Where the answer is a bare value, as scripts want it, the rest goes to notes.
func render(w, notes io.Writer, body []byte) {
	n, v := parse(body).without(forPrograms...), newView(w)
	switch {
	case n.has("calldata") && !n.has("humanSummary") && !n.has("success"):
		v.line("", cell{n.get("calldata").text, plain})
		renderNotes(notes, n.without("calldata"))
	case n.get("values").kind == array && !n.has("humanSummary"):
		for _, value := range n.get("values").items {
			if isTerminal(w) {
				v.line("", cell{value.get("value").flat(), plain}, cell{value.get("formatted").text, cyan}, cell{value.get("name").text, dim})
			} else {
				v.line("", cell{value.get("value").flat(), plain})
			}
		}
		renderNotes(notes, n.without("values"))
	case n.has("simulation"):
		// The decision comes first, and the link to sign last, where the eye rests.
		simulation := n.get("simulation").without(forPrograms...).without("events", "stateDiff", "calls", "omitted", "returnData", "humanSummary")
		n.items = slices.Concat(simulation.items, n.without("simulation", "handoff").items, []node{n.get("handoff")})
		v.value("", n)
	default:
		v.value("", n)
	}
}

// renderNotes shows what qualifies a bare answer: conversions, cuts and warnings.
func renderNotes(w io.Writer, n node) {
	v := newView(w)
	for _, field := range n.items {
		switch {
		case field.key == "conversions":
			v.known("", field)
		case field.key == "confidence" && colored(field).color == yellow:
			v.line("", cell{"the function's confidence is " + field.text + ": it has no verified source at this address", yellow})
		case field.kind == array:
			for _, item := range field.items {
				if item.kind == quoted {
					v.line("", cell{item.text, yellow})
				}
			}
		}
	}
}

// inline returns an object that reads better as one field.
func inline(n node) (cell, bool) {
	if n.key == "fee" && n.has("formatted") {
		return cell{n.get("formatted").text, plain}, true
	}
	return cell{}, false
}

// known shows a field whose shape it knows, and reports whether it did.
func (v *view) known(indent string, n node) bool {
	if n.key == "handoff" && n.has("url") {
		v.handoff(indent, n)
		return true
	}
	if n.kind != array || len(n.items) == 0 {
		return false
	}
	var row func(item node) []cell
	switch first := n.items[0]; {
	case n.key == "calls" && first.has("text"):
		for _, call := range n.items {
			v.callTree(indent, "", "", call)
		}
		return true
	case n.key == "assetChanges":
		row = assetRow
	case n.key == "approvals" && first.has("formatted"):
		row = func(a node) []cell {
			return []cell{{a.get("owner").text, plain}, {"→", dim}, {a.get("spender").text, plain}, {a.get("formatted").text, yellow}, {a.get("asset").text, dim}}
		}
	case n.key == "chains" && first.has("coin"):
		row = func(c node) []cell {
			return []cell{{c.get("name").text, bold}, {c.get("id").text, plain}, {c.get("coin").get("symbol").text, plain}, {c.get("title").text, dim}}
		}
	case n.key == "risks":
		row = func(r node) []cell { return []cell{colored(r.get("level")), {r.get("reason").text, plain}} }
	case n.key == "conversions":
		row = func(c node) []cell {
			return []cell{{c.get("field").text + ":", dim}, {c.get("input").text + " = " + c.get("value").text, plain}}
		}
	case first.has("signature") && first.has("confidence") && !first.has("text"):
		for _, entry := range n.items {
			v.abiEntry(indent, entry)
		}
		return true
	case first.has("text") && first.has("address"):
		row = func(e node) []cell { return []cell{{e.get("address").text, dim}, {e.get("text").text, plain}} }
	case first.has("type") && first.has("value"):
		row = func(value node) []cell {
			return []cell{{value.get("type").text, dim}, {value.get("name").text, dim}, {value.get("value").flat(), plain}, {value.get("formatted").text, cyan}}
		}
	default:
		return false
	}
	rows := make([][]cell, len(n.items))
	for i, item := range n.items {
		rows[i] = row(item)
	}
	v.table(indent, rows)
	return true
}

func assetRow(change node) []cell {
	amount := cell{cmp.Or(change.get("formatted").text, change.get("delta").text), green}
	if strings.HasPrefix(change.get("delta").text, "-") {
		amount.color = red
	}
	doubts := change.without("holder", "asset", "tokenId", "delta", "formatted", "standard")
	return []cell{{change.get("holder").text, plain}, amount, {change.get("asset").text, dim}, {remarks(doubts), yellow}}
}

// abiEntry shows a function, event or error, and under it what is known or inferred of it.
func (v *view) abiEntry(indent string, entry node) {
	confidence := colored(entry.get("confidence"))
	confidence.text = fmt.Sprintf("%-8s", confidence.text)
	v.line(indent, cell{entry.get("selector").text, dim}, confidence, cell{strings.TrimPrefix(entry.get("signature").text, "function "), plain})
	for _, field := range entry.items {
		if field.key == "doc" || field.key == "inferredBehaviour" || field.key == "ties" {
			v.line(indent+strings.Repeat(" ", len("0x12345678 verified   ")), cell{remarks(node{items: []node{field}}), dim})
		}
	}
}

// remarks writes an object's fields on one line.
func remarks(n node) string {
	var parts []string
	for _, field := range n.items {
		words := []string{field.flat()}
		if field.kind == array {
			words = nil
			for _, item := range field.items {
				words = append(words, item.flat())
			}
		}
		parts = append(parts, label(field.key)+": "+strings.Join(words, "; "))
	}
	return strings.Join(parts, "; ")
}

// callTree draws a call after branch, and the calls within it after trunk.
func (v *view) callTree(indent, branch, trunk string, call node) {
	name := cell{call.get("text").text, cyan}
	failure := call.get("error").text
	if failure != "" {
		name.color, failure = red, "✗ "+failure
	}
	var kind, gas string
	if t := call.get("type").text; t != "" && t != "CALL" {
		kind = "[" + strings.ToLower(t) + "]"
	}
	if call.has("gasUsed") {
		gas = call.get("gasUsed").text + " gas"
	}
	v.line(indent+v.style.paint(dim, branch), name, cell{kind, yellow}, cell{gas, dim}, cell{failure, red})
	children, more := call.get("calls").items, call.get("more").text
	for i, child := range children {
		if i == len(children)-1 && more == "" {
			v.callTree(indent, trunk+"└─ ", trunk+"   ", child)
		} else {
			v.callTree(indent, trunk+"├─ ", trunk+"│  ", child)
		}
	}
	if more != "" {
		v.line(indent, cell{fmt.Sprintf("%s└─ … %s more", trunk, more), dim})
	}
}

// handoff leaves out what is meant for programs: the wallet request and the Safe's file.
func (v *view) handoff(indent string, n node) {
	if n.has("safeBatch") {
		v.line(indent, cell{"For the Safe's Transaction Builder, save handoff.safeBatch from --json.", dim})
	}
	v.object(indent, n.without("url", "request", "safeBatch"))
	v.line(indent, cell{n.get("url").text, cyan})
}
