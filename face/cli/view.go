package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chaintool-go/chaintool/face/internal/reply"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	// maxShown cuts nothing that a reply can hold: calldata and links must be whole to be of use.
	maxShown = reply.MaxBytes
	// maxColumn is the widest cell that the others of its column are padded to.
	maxColumn = 66
	// maxColumns is the most fields that a list of objects may have to be shown as a table.
	maxColumns = 7
)

// view lays out any JSON for people. All its text is cleaned, so none can steer the terminal.
type view struct {
	w     io.Writer
	style style
	// written is whether a heading needs a blank line before it.
	written bool
	// labels has the names of a report's contracts, by address.
	labels node
}

type cell struct {
	text  string
	color color
}

func newView(w io.Writer) *view { return &view{w: w, style: styleOf(w)} }

func (v *view) line(indent string, cells ...cell) {
	var words []string
	for _, c := range cells {
		if c.text != "" {
			words = append(words, v.style.paint(c.color, text.Clean(c.text, maxShown)))
		}
	}
	fmt.Fprintln(v.w, indent+strings.Join(words, " "))
	v.written = true
}

func (v *view) heading(indent, key string) {
	if indent == "" && v.written {
		fmt.Fprintln(v.w)
	}
	v.line(indent, cell{label(key), bold})
}

// table aligns rows in columns, leaving out those that are empty throughout.
func (v *view) table(indent string, rows [][]cell) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			row[i].text = text.Clean(row[i].text, maxShown)
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(utf8.RuneCountInString(row[i].text), maxColumn))
		}
	}
	for _, row := range rows {
		var b strings.Builder
		for i, c := range row {
			if widths[i] > 0 {
				b.WriteString(v.style.paint(c.color, c.text))
				b.WriteString(strings.Repeat(" ", 2+max(0, widths[i]-utf8.RuneCountInString(c.text))))
			}
		}
		fmt.Fprintln(v.w, indent+strings.TrimRight(b.String(), " "))
		v.written = true
	}
}

// label spells assetChanges as "asset changes". Keys that are data, such as addresses, stay.
func label(key string) string {
	if strings.HasPrefix(key, "0x") {
		return key
	}
	return strings.ReplaceAll(flagName(key), "-", " ")
}

func (v *view) value(indent string, n node) {
	switch n.kind {
	case object:
		v.object(indent, n)
	case array:
		v.list(indent, n)
	default:
		v.line(indent, cell{n.text, plain})
	}
}

// object shows the summary, then the plain fields, then each list or object under its name.
func (v *view) object(indent string, n node) {
	if summary := n.get("humanSummary"); !summary.empty() {
		for i, sentence := range sentences(summary.text) {
			if i == 0 && indent == "" {
				v.line(indent, cell{sentence, bold})
			} else {
				v.line(indent, cell{sentence, plain})
			}
		}
		if indent == "" {
			fmt.Fprintln(v.w)
		}
	}
	n = n.without("humanSummary")
	var rows [][]cell
	for _, field := range n.items {
		if field.scalar() && !field.empty() {
			rows = append(rows, []cell{{label(field.key), dim}, colored(field)})
		} else if c, ok := inline(field); ok {
			rows = append(rows, []cell{{label(field.key), dim}, c})
		}
	}
	v.table(indent, rows)
	for _, field := range n.items {
		if _, shown := inline(field); !shown && !field.scalar() && !field.empty() {
			v.heading(indent, field.key)
			if !v.known(indent+"  ", field) {
				v.value(indent+"  ", field)
			}
		}
	}
}

func (v *view) list(indent string, n node) {
	if columns := columnsOf(n); columns != nil {
		rows := make([][]cell, len(n.items)+1)
		for _, column := range columns {
			rows[0] = append(rows[0], cell{label(column), dim})
			for i, item := range n.items {
				rows[i+1] = append(rows[i+1], colored(item.get(column)))
			}
		}
		v.table(indent, rows)
		return
	}
	for i, item := range n.items {
		if i > 0 && !item.scalar() {
			fmt.Fprintln(v.w)
		}
		v.value(indent, item)
	}
}

// columnsOf returns the fields of a list of flat objects, or nil for any other list.
func columnsOf(list node) []string {
	var columns []string
	for _, item := range list.items {
		if item.kind != object {
			return nil
		}
		for _, field := range item.items {
			if !field.scalar() && len(field.json()) > maxColumn {
				return nil
			}
			if !field.empty() && !slices.Contains(columns, field.key) {
				if columns = append(columns, field.key); len(columns) > maxColumns {
					return nil
				}
			}
		}
	}
	return columns
}

// colored gives the words that carry a verdict their colour.
func colored(n node) cell {
	c := cell{text: n.flat()}
	if n.key == "revert" || n.key == "refused" || n.key == "warning" {
		c.color = red
	}
	switch n.key + " " + c.text {
	case "success true", "ok true", "status mined", "status success", "status ok", "confidence verified", "confidence supplied", "matchesPrepared true":
		c.color = green
	case "level medium", "confidence matched", "confidence named", "confidence inferred", "status pending", "status warning", "effectsUnknown true":
		c.color = yellow
	case "success false", "ok false", "level high", "status failed", "status replaced", "status expired", "matchesPrepared false", "returnedFalse true":
		c.color = red
	}
	return c
}
