// Package bytecode offers ABI recovery for code that the caller has, with no chain involved.
package bytecode

import "github.com/chaintool-go/chaintool/action"

// New returns the action analyze_bytecode.
func New() action.Provider {
	return action.Provider{
		Name:        "bytecode",
		Description: "Recover the interface of EVM bytecode.",
		Actions:     []*action.Action{analyzeBytecode()},
		OptIn:       true,
		Supports:    action.EVM,
	}
}
