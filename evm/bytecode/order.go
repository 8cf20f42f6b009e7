package bytecode

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

// Up to 0.8.7, solc lays out the decoders of ABI coder v2 in the order of their names, which spell
// the types that they decode. So a decoder's neighbours bound its types: bytes32 sorts before
// uint256, and bytes before string. Of decoders that the optimiser merges, the first one stays.

// These bound the search: the decoders of one contract, and the spellings of one and the types in them.
const maxDecoders, maxSpellings, maxSpelt = 256, 16, 10

// spelling is a name that a decoder may have had, or the start of one.
type spelling struct {
	name string
	// rare and usual are the sets of a function's choices that it spells each way.
	rare, usual uint64
}

// orderChoices adds the clues that the order of the decoders gives.
func (m *machine) orderChoices(routines []routine) {
	if !m.validates || m.viaIR || bytes.Compare(m.version, []byte{0, 8, 7}) > 0 || len(routines) > maxDecoders {
		return
	}
	choices, users := make([][]*choice, len(routines)), map[int][]int{}
	for i := range m.choices {
		c := &m.choices[i]
		choices[c.function] = append(choices[c.function], c)
	}
	for i, fn := range routines {
		if fn.headAt != 0 {
			users[fn.headAt] = append(users[fn.headAt], i)
		}
	}
	places := slices.Sorted(maps.Keys(users))
	names, after := make([][]string, len(places)), make([]string, len(places)+1)
	for i, at := range places {
		for _, fn := range users[at] {
			for _, s := range m.spellings(routines[fn].inputs, choices[fn], true) {
				names[i] = append(names[i], s.name)
			}
		}
		slices.Sort(names[i])
		after[i+1] = after[i]
		if first, _ := slices.BinarySearch(names[i], after[i]); first < len(names[i]) {
			after[i+1] = names[i][first]
		}
	}
	before := "~"
	for i, at := range slices.Backward(places) {
		for _, fn := range users[at] {
			var rare, usual uint64
			for _, s := range m.spellings(routines[fn].inputs, choices[fn], false) {
				if after[i] <= s.name && s.name < before {
					rare, usual = rare|s.rare, usual|s.usual
				}
			}
			for j, c := range choices[fn] {
				c.setting |= sortsRare.when(rare&^usual>>j&1 == 1) | sortsUsual.when(usual&^rare>>j&1 == 1) | sharesDecoder.when(len(users[at]) > 1)
			}
		}
		if end, _ := slices.BinarySearch(names[i], before); end > 0 && names[i][end-1] >= after[i] {
			before = names[i][end-1] + "~"
		}
	}
}

// spellings lists the names that a decoder of these types may have, up to the first struct, whose
// name is the author's. If trusting is set, a word is spelt only as the code shows it.
func (m *machine) spellings(types []typ, choices []*choice, trusting bool) []spelling {
	all := []spelling{{}}
	for i := 0; i < min(len(types), maxSpelt) && len(all) <= maxSpellings; i++ {
		t, prefix := &types[i], "t_"
		for ; t.form == fixedArray || t.form == dynamicArray; t = &t.parts[0] {
			prefix += "array$_t_"
		}
		var options []spelling
		switch j := slices.IndexFunc(choices, func(c *choice) bool { return c.typ == t }); {
		case t.form == tuple:
			options, types = []spelling{{name: "struct"}}, nil
		case j >= 0 && t.form == byteString:
			options = []spelling{{name: "bytes_", usual: 1 << j}, {name: "string_", rare: 1 << j}}
		case j >= 0 && (!trusting || !choices[j].shown.known()):
			options = []spelling{{name: "uint256", usual: 1 << j}, {name: "bytes32", rare: 1 << j}}
		default:
			shown := m.spell([]typ{*t})
			for name := range strings.FieldsSeq(shown + map[string]string{"address": " address_payable contract", "uint8": " enum"}[shown]) {
				options = append(options, spelling{name: name})
			}
		}
		var longer []spelling
		for _, s := range all {
			for _, o := range options {
				longer = append(longer, spelling{s.name + prefix + o.name, s.rare | o.rare, s.usual | o.usual})
			}
		}
		all = longer
	}
	return all
}
