// Package signatures names what was recovered from bytecode, from an embedded table of the
// functions, events and errors of standards and widely used protocols.
//
// Start with [Name]. A name is evidence of what the author called a function, not of what it
// does, and four bytes can be made to collide on purpose.
package signatures

//go:generate go run ./generate

import (
	_ "embed"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/signatures/internal/table"
	"github.com/chaintool-go/chaintool/evm/signatures/internal/vocabulary"
)

//go:embed table.bin
var known table.Table

//go:embed vocabulary.txt
var ranked vocabulary.Vocabulary

//go:embed selectors.bin
var hashed vocabulary.Selectors

// Functions returns the table's functions with this selector, most used first. Outputs is empty
// also where the sources disagree.
func Functions(selector [4]byte) []abi.Entry { return known.Find(abi.Function, selector) }

// Errors returns the table's errors with this selector, most used first.
func Errors(selector [4]byte) []abi.Entry { return known.Find(abi.Error, selector) }

// Events returns the table's events with this topic, one for each known choice of indexed
// parameters, most used first.
func Events(topic common.Hash) []abi.Entry {
	return slices.DeleteFunc(known.Find(abi.Event, [4]byte(topic[:])), func(e abi.Entry) bool { return e.Topic() != topic })
}
