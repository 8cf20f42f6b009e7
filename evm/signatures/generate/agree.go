package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/signatures/internal/table"
)

// standardWeight counts a standard as this many packages.
const standardWeight = 20

// declaration is an entry and the package that it is from.
type declaration struct {
	abi.Entry
	source int
}

// agree returns one item for each signature and, of an event, each choice of indexed parameters.
// A standard's first declaration stands as it is; others keep what their sources agree on.
func agree(standards abi.ABI, packages []abi.ABI) []table.Item {
	declared := map[string][]declaration{}
	for source, entries := range packages {
		for _, e := range entries {
			declared[identity(e)] = append(declared[identity(e)], declaration{e, source})
		}
	}
	items := map[string]table.Item{}
	for key, all := range declared {
		items[key] = merge(all)
	}
	for _, e := range slices.Backward(standards) {
		items[identity(e)] = table.Item{Entry: e, Weight: items[identity(e)].Weight + standardWeight}
	}
	return slices.Collect(maps.Values(items))
}

func identity(e abi.Entry) string {
	key := string(e.Kind) + " " + e.Canonical()
	for i, p := range e.Inputs {
		if p.Indexed {
			key += fmt.Sprint(" ", i)
		}
	}
	return key
}

func merge(all []declaration) table.Item {
	sources := map[int]bool{}
	for _, d := range all {
		sources[d.source] = true
	}
	e := abi.Entry{Kind: all[0].Kind, Name: all[0].Name}
	e.StateMutability, _ = majority(all, func(d declaration) (string, bool) { return d.StateMutability, d.StateMutability != "" })
	e.Inputs = mergeNames(all, func(d declaration) []abi.Param { return d.Inputs })
	if returns, ok := majority(all, func(d declaration) (string, bool) { return abi.Types(d.Outputs), true }); ok {
		same := slices.DeleteFunc(slices.Clone(all), func(d declaration) bool { return abi.Types(d.Outputs) != returns })
		e.Outputs = mergeNames(same, func(d declaration) []abi.Param { return d.Outputs })
	}
	return table.Item{Entry: e, Weight: len(sources)}
}

// mergeNames returns the parameters that all declarations have at one place, each named as most name it.
func mergeNames(all []declaration, at func(declaration) []abi.Param) []abi.Param {
	var merged []abi.Param
	for i, p := range at(all[0]) {
		name, _ := majority(all, func(d declaration) (string, bool) {
			name := strings.Trim(at(d)[i].Name, "_")
			return name, isMeaningful(name)
		})
		components := mergeNames(all, func(d declaration) []abi.Param { return at(d)[i].Components })
		merged = append(merged, abi.Param{Name: name, Type: p.Type, Indexed: p.Indexed, Components: components})
	}
	return merged
}

// isMeaningful is false for no name, a compiler's placeholder, and a name that reads as a type or keyword.
func isMeaningful(name string) bool {
	if stem := strings.TrimRight(name, "0123456789"); stem == "" || stem == "arg" || stem == "out" {
		return false
	}
	params, err := abi.ParseTypes("bool " + name)
	return err == nil && params[0].Name == name
}

// majority returns the answer that has more than half the votes. Each package has one vote,
// shared among its declarations that give an answer.
func majority(all []declaration, answer func(declaration) (string, bool)) (string, bool) {
	const vote = 1 << 20
	answers := map[int][]string{}
	for _, d := range all {
		if a, ok := answer(d); ok {
			answers[d.source] = append(answers[d.source], a)
		}
	}
	votes := map[string]int{}
	for _, given := range answers {
		for _, a := range given {
			votes[a] += vote / len(given)
		}
	}
	for a, n := range votes {
		if 2*n > vote*len(answers) {
			return a, true
		}
	}
	return "", false
}
