package abi

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// jsonEntry is an item of a JSON ABI. Constant and Payable are how solc before 0.4.16 stated
// mutability; ID is our addition, for entries with no known name.
type jsonEntry struct {
	Type            Kind          `json:"type"`
	Name            string        `json:"name,omitempty"`
	ID              hexutil.Bytes `json:"selector,omitempty"`
	Inputs          []Param       `json:"inputs,omitzero"`
	Outputs         []Param       `json:"outputs,omitzero"`
	StateMutability string        `json:"stateMutability,omitempty"`
	Anonymous       *bool         `json:"anonymous,omitempty"`
	Constant        bool          `json:"constant,omitempty"`
	Payable         *bool         `json:"payable,omitempty"`
}

// MarshalJSON writes the entry as an item of a JSON ABI. An entry with no name is given the
// placeholder "unknown_" and its ID, and a "selector" field.
func (e Entry) MarshalJSON() ([]byte, error) {
	j := jsonEntry{Type: cmp.Or(e.Kind, Function), Name: e.Name}
	if e.Name == "" && len(e.ID) > 0 {
		j.Name, j.ID = "unknown_"+e.Label()[2:], e.ID
	}
	if j.Type != Fallback && j.Type != Receive {
		j.Inputs = append([]Param{}, e.Inputs...)
	}
	if j.Type == Function {
		j.Outputs = append([]Param{}, e.Outputs...)
	}
	if j.Type == Event {
		j.Anonymous = &e.Anonymous
	} else if j.Type != Error {
		j.StateMutability = cmp.Or(e.StateMutability, NonPayable)
	}
	return json.Marshal(j)
}

// UnmarshalJSON reads an item of a JSON ABI.
func (e *Entry) UnmarshalJSON(data []byte) (err error) {
	var j jsonEntry
	if err := json.Unmarshal(data, &j); err != nil {
		return badJSON(data, err)
	}
	*e, err = j.entry()
	return err
}

func (j jsonEntry) entry() (Entry, error) {
	e := Entry{Kind: cmp.Or(j.Type, Function), Inputs: j.Inputs}
	switch e.Kind {
	case Function, Event, Error:
		switch {
		case j.Name == "unknown_"+strings.TrimPrefix(j.ID.String(), "0x") && (len(j.ID) == 4 || len(j.ID) == word):
			e.ID = j.ID
		case isIdentifier(j.Name):
			e.Name = j.Name
		default:
			return e, fault.New(fault.InvalidInput, abiAdvice, "%s is not a valid %s name", text.Quote(j.Name, 60), e.Kind)
		}
	case Constructor, Fallback, Receive:
	default:
		return e, fault.New(fault.InvalidInput, abiAdvice, "%s is not a kind of ABI entry", text.Quote(string(j.Type), 40))
	}
	if e.Kind == Function {
		e.Outputs = j.Outputs
	}
	if e.Kind == Event {
		e.Anonymous = j.Anonymous != nil && *j.Anonymous
	} else if e.Kind != Error {
		e.StateMutability = j.mutability()
	}
	count := 0
	if err := tidy(e.Inputs, &count, 0); err != nil {
		return e, err
	}
	return e, tidy(e.Outputs, &count, 0)
}

func (j jsonEntry) mutability() string {
	switch stated := strings.ToLower(strings.TrimSpace(j.StateMutability)); stated {
	case Pure, View, NonPayable, Payable:
		return stated
	}
	switch {
	case j.Constant:
		return View
	case j.Type == Receive:
		return Payable
	case j.Payable == nil:
		// Before solc 0.4 every function took ether, and the ABI did not say.
		return ""
	case *j.Payable:
		return Payable
	default:
		return NonPayable
	}
}

// tidy checks params and rewrites them in place in their standard spelling.
func tidy(params []Param, count *int, depth int) error {
	if depth > maxDepth {
		return tooDeep()
	}
	if *count += len(params); *count > maxParams {
		return tooManyParams()
	}
	for i := range params {
		p := &params[i]
		if !isIdentifier(p.Name) {
			p.Name = ""
		}
		if !isTypeText(p.InternalType) {
			p.InternalType = ""
		}
		if !strings.HasPrefix(p.Type, "tuple") {
			p.Components = nil
		}
		if err := tidy(p.Components, count, depth+1); err != nil {
			return err
		}
		outline := Param{Type: p.Type}
		if len(p.Components) > 0 {
			outline.Components = []Param{{Type: "bool"}} // the real ones have just been checked
		}
		if _, err := shapeOf(outline, depth); err != nil && !respell(p) && !isLibraryType(p.Type) {
			return err
		}
	}
	return nil
}

// respell accepts a type written as in a signature: "uint", or old Vyper's "(uint256,address)".
func respell(p *Param) bool {
	parsed, err := ParseTypes(p.Type)
	if err != nil || len(parsed) != 1 || parsed[0].Name != "" {
		return false
	}
	p.Type, p.Components = parsed[0].Type, parsed[0].Components
	return true
}

// isLibraryType reports whether name is a contract, enum or storage type, which solc leaves in the
// ABI of a library. Such an entry is kept, and fails only when it is encoded or decoded.
func isLibraryType(name string) bool {
	name, inStorage := strings.CutSuffix(name, " storage")
	if name == "" || !isTypeText(name) || strings.Contains(strings.ReplaceAll(name, " => ", ""), " ") {
		return false
	}
	return inStorage || 'A' <= name[0] && name[0] <= 'Z' || strings.Contains(name, ".")
}

func isTypeText(s string) bool {
	return len(s) <= maxName && !strings.ContainsFunc(s, func(r rune) bool {
		return r > 'z' || !isWordByte(byte(r)) && !strings.ContainsRune(" .[](),=>", r)
	})
}
