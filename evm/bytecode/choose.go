package bytecode

// maxChoices bounds the arguments of one contract that are weighed. The rest get the usual type.
const maxChoices = 2048

// choice is a Solidity argument, or a part of one, that takes a whole word or is a byte string.
type choice struct {
	*typ
	// shown is the type that the code shows for a word. A byte string has hints only.
	shown word
	clues clues
	// function and leaf say which argument it is; twin is the same for those whose decoders would be
	// the same code.
	function, leaf int
	twin           uint64
}

// leaning says whether the code points to the usual type or to the rare one.
func (c *choice) leaning() (usual, rare bool) {
	if c.form == byteString {
		return c.clues&isPayload != 0, c.clues&(isDoubled|isTextKey) != 0
	}
	return c.shown.kind == unsigned, c.shown.kind == fixedBytes
}

// site is the instruction that decoded the argument, or 0.
func (c *choice) site() uint32 {
	if c.from == nil {
		return 0
	}
	return c.from.site
}

// gatherChoices lists the look-alike arguments of all functions, with their clues.
func (m *machine) gatherChoices(routines []routine) {
	for i := range routines {
		first, leaf, layout := len(m.choices), 0, uint64(0)
		var walk func(types []typ, outer clues, isElement bool)
		walk = func(types []typ, outer clues, isElement bool) {
			open, text := 0, 0
			for _, t := range types {
				open += int(truth(t.undecided()))
				text += int(truth(t.form == byteString && m.isText(t)))
			}
			for j := range types {
				t, c := &types[j], outer
				if !isElement {
					c |= m.placeClues(types, j) | amongOpen.when(open > 2) | besideText.when(text > int(truth(t.form == byteString && m.isText(*t))))
				}
				layout = mix(layout, uint64(t.form)<<16|uint64(t.word.kind)<<8|uint64(t.word.bytes))
				switch t.form {
				case tuple:
					walk(t.parts, functionClues(&routines[i])|inTuple, false)
				case fixedArray, dynamicArray:
					walk(t.parts, c|inArray, true)
				default:
					var shown word
					if t.form == oneWord && !t.undecided() {
						shown = m.settle(*t)
					}
					if leaf++; !t.word.known() && (!shown.known() || shown.bytes == 32) && len(m.choices) < maxChoices {
						m.choices = append(m.choices, choice{typ: t, shown: shown, clues: c | useClues(t.from), function: i, leaf: leaf - 1})
					}
				}
			}
		}
		walk(routines[i].inputs, functionClues(&routines[i]), false)
		for j := first; j < len(m.choices); j++ {
			if c := &m.choices[j]; c.form == oneWord && !m.unoptimised {
				c.twin = mix(layout, uint64(c.leaf))
			} else {
				c.twin = uint64(c.form)
			}
		}
	}
	m.compareChoices()
}

// tally counts the arguments that lean each way.
type tally struct{ usual, rare int }

func (t tally) plus(usual, rare bool) tally {
	return tally{t.usual + int(truth(usual)), t.rare + int(truth(rare))}
}

// compareChoices adds the clues that come from the rest of the contract.
func (m *machine) compareChoices() {
	var words tally
	sites, twins, sizes := map[uint64]tally{}, map[uint64]tally{}, map[*variable]int{}
	for i := range m.choices {
		c := &m.choices[i]
		usual, rare := c.leaning()
		if c.form == oneWord {
			words = words.plus(usual, rare)
		}
		if site := uint64(c.site()); site != 0 {
			sites[site], twins[c.twin] = sites[site].plus(usual, rare), twins[c.twin].plus(usual, rare)
			sizes[c.from.family()]++
		}
	}
	contract := noHashArguments.when(words.rare == 0) | manyHashArguments.when(4*words.rare > words.usual) | coderV2.when(m.validates)
	for i := range m.variables.used {
		if v := m.variables.at(i); v.uses&key != 0 {
			contract |= hashKeys.when(v.word == word{fixedBytes, 32}) | numberKeys.when(v.word == word{unsigned, 32})
		}
	}
	for i := range m.choices {
		c := &m.choices[i]
		if c.clues |= contract; c.site() == 0 {
			continue
		}
		own, here, alike := tally{}.plus(c.leaning()), sites[uint64(c.site())], twins[c.twin]
		c.clues |= isWidespread.when(sizes[c.from.family()] >= 5) |
			sharedWithUsual.when(here.usual > own.usual) | sharedWithRare.when(here.rare > own.rare) |
			apartFromUsual.when(m.validates && here.usual == 0 && alike.usual > 0) | apartFromRare.when(m.validates && here.rare == 0 && alike.rare > 0)
	}
}

// choose settles the look-alike arguments. Those that must have one type are weighed together: the
// ones that exchange words and, in unoptimised code, the ones that share a decoder.
func (m *machine) choose() {
	// certain is the weight of a type that the code shows.
	const certain = 6
	type kin struct {
		family *variable
		site   uint32
		alone  *choice
	}
	kinOf := func(c *choice) kin {
		switch {
		case c.site() != 0 && m.unoptimised:
			return kin{site: c.site()}
		case c.from != nil && c.form == oneWord && !c.shown.known():
			return kin{family: c.from.family()}
		}
		return kin{alone: c}
	}
	odds, signs := map[kin]float64{}, map[kin]int{}
	for i := range m.choices {
		c := &m.choices[i]
		switch k := kinOf(c); {
		case c.form == byteString:
			odds[k] += weigh(textTrees, c.clues)
		case c.shown.kind == fixedBytes:
			odds[k] += certain
		case c.shown.known():
			odds[k] -= certain
			signs[k] += 2*int(truth(c.shown.kind == signed)) - 1
		default:
			odds[k] += weigh(wordTrees, c.clues)
		}
	}
	for i := range m.choices {
		c := &m.choices[i]
		switch k := kinOf(c); {
		case c.form == byteString && c.from != nil:
			if c.from.uses &^= doubled | textual; odds[k] > 0 {
				c.from.uses |= textual
			}
		case c.form == byteString:
		case odds[k] > 0:
			c.word = word{fixedBytes, 32}
		case signs[k] > 0:
			c.word = word{signed, 32}
		default:
			c.word = word{unsigned, 32}
		}
		if c.form == oneWord && c.from != nil && !c.shown.known() {
			c.from.family().chosen = c.word
		}
	}
}
