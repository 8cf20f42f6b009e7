package cli

import (
	"io"
	"strings"
)

// forPrograms are the fields that repeat others in a form that only programs need.
var forPrograms = []string{"abi", "transfers"}

// render prints an action's output for people. Shapes that it knows get a layout of their own, and
// all else the general one. Where the answer is a bare value, as scripts want it, the rest goes to notes.
// whole asks for the details that a layout otherwise leaves out.
func render(w, notes io.Writer, body []byte, whole bool) {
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
	case n.has("simulation") || n.has("calls") && n.has("humanSummary"):
		v.report(n, whole)
	case n.has("provenance") && n.has("functions"):
		v.contract(n, whole)
	case n.has("events") && n.has("toBlock"):
		v.pastEvents(n)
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
			v.line("", cell{"confidence " + field.text + ": this address has no verified source", yellow})
		case field.key == "warning":
			v.line("", cell{"warning: " + field.text, yellow})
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
	if n.key == "fix" && n.has("before") {
		v.fix(indent, n)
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
	case n.key == "control" && first.has("formatted"):
		row = func(c node) []cell { return []cell{{c.get("formatted").text, yellow}} }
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
	case n.key == "functions" && first.has("signature") && first.has("confidence"):
		for _, entry := range n.items {
			v.abiEntry(indent, entry, false)
		}
		return true
	case first.has("text") && first.has("address"):
		row = func(e node) []cell {
			return []cell{{v.contractName(e.get("address").text), cyan}, {e.get("text").text, plain}}
		}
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
