package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// lastSections end a report, in this order: the eye rests at the bottom, so what decides comes last.
var lastSections = []string{"calls", "events", "stateDiff", "conversions", "unknown", "omitted", "risks", "fix", "handoff"}

// report shows a mined, simulated or prepared transaction. Raw data and storage need whole.
func (v *view) report(n node, whole bool) {
	if simulation := n.get("simulation"); simulation.kind == object {
		simulation = simulation.without(forPrograms...).without("events", "stateDiff", "calls", "omitted")
		n = n.without("simulation").merged(simulation)
	}
	v.labels = n.get("labels")
	n = n.without("labels")
	if !whole {
		n = essentials(n)
	}
	n.items = slices.Clone(n.items)
	slices.SortStableFunc(n.items, func(a, b node) int { return slices.Index(lastSections, a.key) - slices.Index(lastSections, b.key) })
	v.object("", n)
}

// essentials leaves out what is raw or said twice.
func essentials(n node) node {
	if tx := n.get("unsignedTx"); tx.kind == object {
		id, _ := strconv.ParseUint(tx.get("chainId").text, 0, 64)
		route := node{kind: object, items: []node{textNode("chainId", strconv.FormatUint(id, 10)), tx.get("from"), tx.get("to")}}
		if steps := len(n.get("before").items); steps > 0 {
			route.items = append(route.items, textNode("transactions", strconv.Itoa(steps+1)))
		}
		n = route.merged(n.without("unsignedTx", "before", "ok", "block"))
		if n.has("handoff") || n.has("refusal") {
			n = n.without("success")
		}
	}
	var kept []node
	for _, item := range n.items {
		switch item.key {
		case "stateDiff", "method", "type":
		case "success":
			if !n.has("status") {
				kept = append(kept, item)
			}
		case "returnData":
			if !n.has("returns") && !n.has("revert") && item.text != "0x" {
				kept = append(kept, item)
			}
		case "value":
			if item.text != "0" {
				kept = append(kept, textNode(item.key, item.text+" wei"))
			}
		case "time":
			seconds, _ := strconv.ParseInt(item.text, 10, 64)
			kept = append(kept, textNode(item.key, time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04:05 UTC")))
		case "revert":
			if reason := item.get("reason").text; reason != n.get("refusal").get("reason").text {
				kept = append(kept, textNode("revert", reason))
			}
		case "refusal":
			kept = append(kept, textNode("refused", item.get("reason").text))
		default:
			kept = append(kept, item)
		}
	}
	n.items = kept
	return n
}

// sentences splits a summary, but never within quotes: a stranger's words get no line of their own.
func sentences(summary string) []string {
	var found []string
	start, inQuotes := 0, false
	for i, r := range summary {
		if r == '"' {
			inQuotes = !inQuotes
		} else if !inQuotes && strings.HasPrefix(summary[i:], ". ") {
			found, start = append(found, summary[start:i+1]), i+2
		}
	}
	return append(found, summary[start:])
}

func assetRow(change node) []cell {
	amount := cell{cmp.Or(change.get("formatted").text, change.get("delta").text), green}
	if strings.HasPrefix(change.get("delta").text, "-") {
		amount.color = red
	}
	doubts := change.without("holder", "asset", "tokenId", "delta", "formatted", "standard")
	return []cell{{change.get("holder").text, plain}, amount, {change.get("asset").text, dim}, {remarks(doubts), yellow}}
}

// contractName keeps the address beside a label, which a contract chooses for itself.
func (v *view) contractName(address string) string {
	short := address
	if len(address) == 42 {
		short = address[:6] + "…" + address[38:]
	}
	if name := v.labels.get(address).text; name != "" {
		return name + "(" + short + ")"
	}
	return short
}

// callTree draws a call after branch, and the calls within it after trunk.
func (v *view) callTree(indent, branch, trunk string, call node) {
	target := cell{v.contractName(call.get("to").text), cyan}
	failure := call.get("error").text
	if failure != "" {
		target.color, failure = red, "✗ "+failure
	}
	var kind, gas string
	if t := call.get("type").text; t != "" && t != "CALL" {
		kind = "[" + strings.ToLower(t) + "]"
	}
	if call.has("gasUsed") {
		gas = "[" + call.get("gasUsed").text + "]"
	}
	v.line(indent+v.style.paint(dim, branch), cell{gas, dim}, target, cell{call.get("text").text, plain}, cell{kind, yellow}, cell{failure, red})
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

// fix shows what the sequence would do with its approvals, and the flag that accepts them.
func (v *view) fix(indent string, n node) {
	v.object(indent, n.without("before", "assetChanges", "approvals"))
	v.line(indent, cell{"To accept it, repeat the command with", plain})
	v.line(indent, cell{"--before " + shellQuote(n.get("before").json()), cyan})
}

// handoff ends in the link. The other ways to a wallet are for programs.
func (v *view) handoff(indent string, n node) {
	others := "--json has the unsigned transaction."
	if n.has("safeBatch") {
		others = "--json has the unsigned transaction, and handoff.safeBatch for the Safe's Transaction Builder."
	}
	v.line(indent, cell{n.get("note").text, plain}, cell{"The link expires at " + n.get("expires").text + ".", dim}, cell{others, dim})
	v.line(indent, cell{n.get("url").text, cyan})
}
