package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/face/internal/reply"
)

type kind int

const (
	absent kind = iota
	literal
	quoted
	array
	object
)

// node is a JSON value whose fields keep their order, which is the order people should read them in.
type node struct {
	kind kind
	// key is the node's name within an object.
	key   string
	text  string
	items []node
}

// parse reads JSON that we wrote. Anything else is absent.
func parse(data []byte) node {
	if !json.Valid(data) {
		return node{}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return readNode(decoder)
}

func readNode(decoder *json.Decoder) node {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return node{}
	}
	switch t := token.(type) {
	case string:
		return node{kind: quoted, text: t}
	case json.Delim:
		n := node{kind: array}
		if t == '{' {
			n.kind = object
		}
		for decoder.More() {
			var key node
			if n.kind == object {
				key = readNode(decoder)
			}
			item := readNode(decoder)
			item.key = key.text
			n.items = append(n.items, item)
		}
		_, _ = decoder.Token() // the closing bracket
		return n
	default:
		return node{kind: literal, text: fmt.Sprint(t)}
	}
}

func (n node) get(key string) node {
	if i := slices.IndexFunc(n.items, func(item node) bool { return item.key == key }); i >= 0 {
		return n.items[i]
	}
	return node{}
}

func (n node) has(key string) bool { return n.get(key).kind != absent }

func (n node) without(keys ...string) node {
	n.items = slices.DeleteFunc(slices.Clone(n.items), func(item node) bool { return slices.Contains(keys, item.key) })
	return n
}

// merged returns n with those of other's fields that it lacks.
func (n node) merged(other node) node {
	n.items = slices.Concat(n.items, slices.DeleteFunc(slices.Clone(other.items), func(item node) bool { return n.has(item.key) }))
	return n
}

func textNode(key, text string) node { return node{kind: quoted, key: key, text: text} }

func (n node) scalar() bool { return n.kind < array }

func (n node) empty() bool { return n.text == "" && len(n.items) == 0 }

// flat returns a string as it is, and anything else as JSON: what a command takes as an argument.
func (n node) flat() string {
	if n.scalar() {
		return n.text
	}
	return n.json()
}

func (n node) json() string {
	switch n.kind {
	case absent:
		return "null"
	case literal:
		return n.text
	case quoted:
		written, _ := reply.Marshal(n.text) // a string always marshals
		return string(written)
	}
	parts := make([]string, len(n.items))
	for i, item := range n.items {
		if parts[i] = item.json(); n.kind == object {
			parts[i] = node{kind: quoted, text: item.key}.json() + ":" + parts[i]
		}
	}
	if n.kind == array {
		return "[" + strings.Join(parts, ",") + "]"
	}
	return "{" + strings.Join(parts, ",") + "}"
}
