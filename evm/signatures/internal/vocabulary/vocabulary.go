// Package vocabulary is the stored form of the names that are tried for an unknown selector. They
// are ranked ahead of time, since ranking takes longer than all else that a command does.
//
// The form is one line for each class of entry, with its names, likeliest first, between spaces.
package vocabulary

import (
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/signatures/internal/table"
)

// MaxHashes is the most names that a search hashes, and so the most that most classes need.
const MaxHashes = 2_500

// Names are ranked apart for entries with no parameter, with one, and with more.
const arityClasses = 3

type class struct {
	kind  abi.Kind
	arity int
}

func classOf(kind abi.Kind, arity int) class { return class{kind, min(arity, arityClasses-1)} }

// size is the most names that a class has. Rare names pay where they are in [Selectors] already.
func (c class) size() int {
	if c.kind == abi.Function && c.arity < 2 {
		return 10_000
	}
	return MaxHashes
}

func classes() (all []class) {
	for _, kind := range []abi.Kind{abi.Function, abi.Error} {
		for arity := range arityClasses {
			all = append(all, class{kind, arity})
		}
	}
	return all
}

// Vocabulary is an encoded vocabulary.
type Vocabulary string

// Of ranks the names in a table.
func Of(known table.Table) Vocabulary {
	var lines strings.Builder
	for _, c := range classes() {
		names := rankNames(known, c)
		lines.WriteString(strings.Join(names[:min(len(names), c.size())], " ") + "\n")
	}
	return Vocabulary(lines.String())
}

// Names returns the names for a function or an error with that many parameters, between spaces.
func (v Vocabulary) Names(kind abi.Kind, arity int) (names string) {
	rest := string(v)
	for range slices.Index(classes(), classOf(kind, arity)) + 1 {
		names, rest, _ = strings.Cut(rest, "\n")
	}
	return strings.TrimSpace(names) // a checkout on Windows may end lines with CRLF
}
