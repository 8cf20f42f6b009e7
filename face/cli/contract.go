package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// contract shows a resolved ABI: a line for each entry, reads apart from writes. Comments and
// inferred behaviour need whole, but for a function with no name, where they are all there is.
func (v *view) contract(n node, whole bool) {
	provenance, token := n.get("provenance"), n.get("token")
	rows := [][]cell{{{"address", dim}, {strings.TrimSpace(n.get("address").text + " " + n.get("name").text), bold}}}
	row := func(name, words string, c color) {
		if words != "" {
			rows = append(rows, []cell{{name, dim}, {words, c}})
		}
	}
	row("chain", fmt.Sprintf("%s (%s)", n.get("chain").text, n.get("chainId").text), plain)
	confidence := colored(provenance.get("confidence"))
	row("ABI", confidence.text+", from "+provenance.get("source").text, confidence.color)
	row("", remarks(provenance.without("source", "confidence")), yellow)
	for _, hop := range n.get("proxy").items {
		row("proxy", strings.TrimSpace(hop.get("kind").text+" → "+hop.get("target").text+"  "+remarks(hop.without("kind", "address", "target"))), plain)
	}
	if token.has("lookAlikeOf") {
		row("token", remarks(token), red)
	} else {
		row("token", remarks(token), plain)
	}
	for _, key := range []string{"owner", "compiler", "doc"} {
		row(key, n.get(key).text, plain)
	}
	v.table("", rows)

	var reads, writes []node
	for _, function := range n.get("functions").items {
		if signature := function.get("signature").text; strings.Contains(signature, ") view") || strings.Contains(signature, ") pure") {
			reads = append(reads, function)
		} else {
			writes = append(writes, function)
		}
	}
	for _, list := range []node{{key: "read", items: reads}, {key: "write", items: writes}, n.get("events"), n.get("errors")} {
		if len(list.items) > 0 {
			v.heading("", list.key)
		}
		for _, entry := range list.items {
			v.abiEntry("  ", entry, whole)
		}
	}

	notes := slices.Concat(n.get("notes").items, n.get("omitted").items)
	notes = slices.DeleteFunc(notes, func(note node) bool { return strings.HasPrefix(note.text, "abi ") }) // of the JSON ABI
	if !whole {
		notes = append(notes, node{text: "--detail full adds comments and inferred behaviour."})
	}
	for i, note := range notes {
		if i == 0 {
			fmt.Fprintln(v.w)
		}
		v.line("", cell{note.text, dim})
	}
}

// abiEntry shows a function, event or error, and under it what is known or inferred of it.
func (v *view) abiEntry(indent string, entry node, whole bool) {
	confidence := colored(entry.get("confidence"))
	confidence.text = fmt.Sprintf("%-8s", confidence.text)
	_, signature, _ := strings.Cut(entry.get("signature").text, " ")
	v.line(indent, cell{fmt.Sprintf("%-10s", entry.get("selector").text), dim}, confidence, cell{signature, plain})
	explained := whole || strings.HasPrefix(signature, "0x")
	for _, item := range entry.items {
		if item.key == "ties" || explained && (item.key == "doc" || item.key == "inferredBehaviour") {
			v.line(indent+strings.Repeat(" ", len("0x12345678 verified   ")), cell{remarks(node{items: []node{item}}), dim})
		}
	}
}

// pastEvents lists a contract's logs under their transactions, then the range that was searched.
func (v *view) pastEvents(n node) {
	var hash string
	for _, e := range n.get("events").items {
		if e.get("txHash").text != hash {
			hash = e.get("txHash").text
			v.line("", cell{"block " + e.get("block").text, bold}, cell{hash, dim})
		}
		if !e.has("name") {
			v.line("  ", cell{remarks(e.without("block", "txHash", "logIndex")), plain})
			continue
		}
		var args []string
		for _, arg := range e.get("args").items {
			args = append(args, strings.TrimPrefix(arg.get("name").text+": ", ": ")+cmp.Or(arg.get("formatted").text, arg.get("value").flat()))
		}
		v.line("  ", cell{e.get("name").text, cyan}, cell{strings.Join(args, ", "), plain})
	}
	if hash == "" {
		v.line("", cell{"no events", plain})
	}
	fmt.Fprintln(v.w)
	v.object("", n.without("events"))
}
