// Package abi reads contract interfaces, and converts between text, values and their encoding.
//
// [Parse] and [ParseSignature] give entries, [ParseArgs] turns what a user typed into values,
// [Pack] and [Unpack] encode and decode them, and [Values] prepares them for a reply.
//
// Values are plain Go: *big.Int for every number, common.Address, bool, string, []byte for bytes
// and bytesN, and []any for arrays and tuples. Names in a parsed ABI are identifiers, so they are
// safe to show.
package abi

import (
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
)

// Kind says what an entry declares.
type Kind string

// The kinds of entry, spelled as in a JSON ABI.
const (
	Function    Kind = "function"
	Event       Kind = "event"
	Error       Kind = "error"
	Constructor Kind = "constructor"
	Fallback    Kind = "fallback"
	Receive     Kind = "receive"
)

// The values of [Entry.StateMutability].
const (
	Pure       = "pure"
	View       = "view"
	NonPayable = "nonpayable"
	Payable    = "payable"
)

// Param is an argument, a return value or a field of a tuple.
type Param struct {
	Name string `json:"name"`
	// Type is spelled as in a JSON ABI: "uint256", "tuple[]".
	Type         string  `json:"type"`
	Components   []Param `json:"components,omitempty"`
	Indexed      bool    `json:"indexed,omitempty"`
	InternalType string  `json:"internalType,omitempty"`
}

// Canonical returns the type as it is hashed: "(address,uint256)[]".
func (p Param) Canonical() string {
	if suffix, ok := strings.CutPrefix(p.Type, "tuple"); ok {
		return "(" + Types(p.Components) + ")" + suffix
	}
	return p.Type
}

// String returns the parameter as a signature shows it: "address indexed from".
func (p Param) String() string {
	s := p.Type
	if suffix, ok := strings.CutPrefix(p.Type, "tuple"); ok {
		s = "(" + join(p.Components, Param.String, ", ") + ")" + suffix
	}
	if p.Indexed {
		s += " indexed"
	}
	if p.Name != "" {
		s += " " + p.Name
	}
	return s
}

// Elem returns the element of an array parameter, under the array's name.
func (p Param) Elem() (elem Param, isArray bool) {
	typ, _, isArray := strings.CutLast(p.Type, "[")
	if !isArray {
		return Param{}, false
	}
	return Param{Name: p.Name, Type: typ, Components: p.Components}, true
}

// Types returns the canonical types of params: "address,uint256".
func Types(params []Param) string { return join(params, Param.Canonical, ",") }

func join[T any](items []T, show func(T) string, separator string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = show(item)
	}
	return strings.Join(parts, separator)
}

// Entry is one declaration of a contract's interface.
type Entry struct {
	Kind    Kind
	Name    string
	Inputs  []Param
	Outputs []Param
	// StateMutability is empty when it is not known.
	StateMutability string
	Anonymous       bool
	// ID is the selector or topic of an entry whose name is not known.
	ID []byte
}

// Topic returns the hash that identifies an event.
func (e Entry) Topic() common.Hash {
	if e.Name == "" {
		var id common.Hash
		copy(id[:], e.ID)
		return id
	}
	return crypto.Keccak256Hash([]byte(e.Canonical()))
}

// Selector returns the four bytes that identify a function or an error.
func (e Entry) Selector() [4]byte {
	topic := e.Topic()
	return [4]byte(topic[:4])
}

// Label returns the entry's name, or its ID in hex when it has none.
func (e Entry) Label() string {
	if e.Name == "" && len(e.ID) > 0 {
		return hexutil.Encode(e.ID)
	}
	return e.Name
}

// Canonical returns the signature as it is hashed: "transfer(address,uint256)".
func (e Entry) Canonical() string { return e.Label() + "(" + Types(e.Inputs) + ")" }

// String returns the human-readable signature, which [ParseSignature] reads back.
func (e Entry) String() string {
	s := strings.TrimSpace(string(e.Kind)+" "+e.Label()) + "(" + join(e.Inputs, Param.String, ", ") + ")"
	if e.Kind == Fallback || e.Kind == Receive {
		s += " external"
	}
	if e.StateMutability != "" && e.StateMutability != NonPayable {
		s += " " + e.StateMutability
	}
	if len(e.Outputs) > 0 {
		s += " returns (" + join(e.Outputs, Param.String, ", ") + ")"
	}
	if e.Anonymous {
		s += " anonymous"
	}
	return s
}

// ReadOnly reports whether the function is declared view or pure.
func (e Entry) ReadOnly() bool { return e.StateMutability == View || e.StateMutability == Pure }

// TopicCount returns how many topics a log of this event has.
func (e Entry) TopicCount() int {
	count := 1
	if e.Anonymous {
		count = 0
	}
	for _, p := range e.Inputs {
		if p.Indexed {
			count++
		}
	}
	return count
}

// ABI is a contract's interface. It marshals as a standard JSON ABI.
type ABI []Entry
