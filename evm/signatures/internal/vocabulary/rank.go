package vocabulary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/signatures/internal/table"
)

// rankNames returns the table's names and their usual variations, likeliest for key first.
func rankNames(known table.Table, key class) []string {
	type ranked struct {
		name  string
		score int
	}
	var list []ranked
	index := make(map[string]int, known.Len())
	add := func(name string, score int) {
		if i, ok := index[name]; ok {
			list[i].score += score
		} else if name != "" {
			index[name], list = len(list), append(list, ranked{name, score})
		}
	}
	for i := range known.Len() {
		r := known.At(i)
		if r.Kind() != key.kind {
			continue
		}
		name, weight := r.Name(), r.Weight()
		if classOf(key.kind, r.Arity()) == key && key.arity > 0 {
			weight *= 4
		}
		add(name, weight)
		if key.kind == abi.Function {
			for _, variation := range variations(name, r.Arity(), key.arity) {
				add(variation, r.Weight())
			}
		}
	}
	slices.SortFunc(list, func(a, b ranked) int {
		if order := cmp.Or(b.score-a.score, len(a.name)-len(b.name)); order != 0 {
			return order
		}
		return strings.Compare(a.name, b.name)
	})
	names := make([]string, len(list))
	for i, r := range list {
		names[i] = r.name
	}
	return names
}

// variations returns the getters or setters, with arity parameters, that go with a known function.
func variations(name string, knownArity, arity int) []string {
	stem, isAccessor := name, knownArity == 0
	for _, prefix := range []string{"get", "set", "update"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && rest != "" && 'A' <= rest[0] && rest[0] <= 'Z' {
			stem, isAccessor = rest, true
		}
	}
	if !isAccessor || strings.Contains(stem, "_") {
		return nil
	}
	upper, lower := strings.ToUpper(stem[:1])+stem[1:], strings.ToLower(stem[:1])+stem[1:]
	if arity == 0 {
		return []string{lower, "_" + lower, "get" + upper}
	}
	return []string{"set" + upper}
}
