package bytecode

// maxChoices bounds the arguments of one contract that are weighed. The rest get the usual type.
const maxChoices = 2048

// choice is a Solidity argument, or a part of one, that takes a whole word or is a byte string.
type choice struct {
	*typ
	// shown is the type that the code shows for a word. A byte string has hints only.
	shown word
	clues
	// function and leaf say which argument it is; twin is the same for those whose decoders would be
	// the same code.
	function, leaf int
	twin           uint64
}

// leaning says whether the code points to the usual type or to the rare one.
func (c *choice) leaning() (usual, rare bool) {
	if c.form == byteString {
		return c.own&payload != 0 || c.held&(numeric|bounded) != 0, c.own&(doubled|textual) != 0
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
		var walk func(t *typ, c clues)
		walkList := func(types []typ, s setting) {
			for j, c := range m.placeClues(types, s|routines[i].setting()|resultSorts*setting(m.sortAt(routines[i].outputs, 0))) {
				walk(&types[j], c)
			}
		}
		walk = func(t *typ, c clues) {
			layout = mix(layout, uint64(t.form)<<16|uint64(t.word.kind)<<8|uint64(t.word.bytes))
			switch t.form {
			case tuple:
				walkList(t.parts, inTuple)
			case fixedArray, dynamicArray:
				c.setting |= inArray
				walk(&t.parts[0], c)
			default:
				m.addChoice(choice{typ: t, clues: c, function: i, leaf: leaf})
				leaf++
			}
		}
		walkList(routines[i].inputs, 0)
		for j := first; j < len(m.choices); j++ {
			if c := &m.choices[j]; c.form == oneWord && !m.unoptimised {
				c.twin = mix(layout, uint64(c.leaf))
			} else {
				c.twin = uint64(c.form)
			}
		}
	}
	m.compareChoices()
	m.orderChoices(routines)
}

// addChoice lists an argument, unless it is a narrow word.
func (m *machine) addChoice(c choice) {
	if c.form == oneWord && !c.undecided() {
		c.shown = m.settle(*c.typ)
	}
	if c.word.known() || c.shown.known() && c.shown.bytes < 32 || len(m.choices) == maxChoices {
		return
	}
	c.setting |= seemsNumber.when(c.shown.kind == unsigned || c.shown.kind == signed) | seemsHash.when(c.shown.kind == fixedBytes)
	if v := c.from; v != nil {
		c.own, c.linked, c.held = v.uses, v.linked, v.family().held
	}
	m.choices = append(m.choices, c)
}

// tally counts the arguments that lean each way.
type tally struct{ usual, rare int }

func (t tally) plus(usual, rare bool) tally {
	return tally{t.usual + int(truth(usual)), t.rare + int(truth(rare))}
}

// compareChoices adds the clues that come from the rest of the contract.
func (m *machine) compareChoices() {
	var words tally
	sites, twins := map[uint64]tally{}, map[uint64]tally{}
	sizes, around := map[*variable]int{}, map[*variable]uint64{}
	for i := range m.choices {
		c := &m.choices[i]
		usual, rare := c.leaning()
		if c.form == oneWord {
			words = words.plus(usual, rare)
		}
		if site := uint64(c.site()); site != 0 {
			sites[site], twins[c.twin] = sites[site].plus(usual, rare), twins[c.twin].plus(usual, rare)
			sizes[c.from.family()]++
			around[c.from.family()] |= c.around
		}
	}
	contract := noHashArguments.when(words.rare == 0) | manyHashArguments.when(4*words.rare > words.usual) |
		coderV2.when(m.validates) | notOptimised.when(m.unoptimised)
	for i := range m.variables.used {
		if v := m.variables.at(i); v.uses&key != 0 {
			contract |= hashKeys.when(v.word == word{fixedBytes, 32}) | numberKeys.when(v.word == word{unsigned, 32})
		}
	}
	for i := range m.choices {
		c := &m.choices[i]
		if c.setting |= contract; c.site() == 0 {
			continue
		}
		c.kinAround = around[c.from.family()]
		own, here, alike := tally{}.plus(c.leaning()), sites[uint64(c.site())], twins[c.twin]
		c.setting |= isLinked.when(sizes[c.from.family()] > 1) | isWidespread.when(sizes[c.from.family()] >= 5) |
			sharedWithUsual.when(here.usual > own.usual) | sharedWithRare.when(here.rare > own.rare) |
			apartFromUsual.when(m.validates && here.usual == 0 && alike.usual > 0) | apartFromRare.when(m.validates && here.rare == 0 && alike.rare > 0)
	}
}

// kin names the arguments that must have one type: the ones that exchange words and, in unoptimised
// code, the ones that share a decoder.
type kin struct {
	family *variable
	site   uint32
	alone  *choice
	form   form
}

func (m *machine) kinOf(c *choice) kin {
	switch {
	case c.site() != 0 && m.unoptimised:
		return kin{site: c.site()}
	case c.from != nil:
		return kin{family: c.from.family(), form: c.form}
	}
	return kin{alone: c}
}

// choose settles the look-alike arguments, weighing kin together.
func (m *machine) choose() {
	odds, signs := map[kin]int{}, map[kin]int{}
	for i := range m.choices {
		c := &m.choices[i]
		k, trees := m.kinOf(c), wordTrees
		if c.form == byteString {
			trees = textTrees
		}
		own := weigh(trees, c.bits())
		if c.form == byteString && c.linked&fixedSlot != 0 {
			own = max(own, 1) // a state variable of its own nearly always holds a name or a URI
		}
		if c.form == oneWord && m.unoptimised && c.setting&apartFromUsual != 0 && c.from.uses&verbatim != 0 {
			own = max(own, 1) // uint256 has another decoder
		}
		odds[k] += own
		signs[k] += int(truth(c.shown.kind == signed)) - int(truth(c.shown.kind == unsigned))
	}
	for i := range m.choices {
		c := &m.choices[i]
		switch k := m.kinOf(c); {
		case c.form == byteString && c.from != nil:
			c.from.uses = c.from.uses&^(doubled|textual) | textual.when(odds[k] > 0)
		case c.form == byteString:
		case signs[k] > 0 && k.site != 0, c.shown.kind == signed && k.site == 0:
			c.word = word{signed, 32}
		case odds[k] > 0:
			c.word = word{fixedBytes, 32}
		default:
			c.word = word{unsigned, 32}
		}
		if c.form == oneWord && c.from != nil && !c.shown.known() {
			c.from.family().chosen = c.word
		}
		if zero := m.named[zeroConstant]; zero != nil && c.word.kind == fixedBytes && c.own&key != 0 {
			zero.word = c.word // where hashes are keys, it is more often an empty hash than a number
		}
	}
}
