package bytecode

// clues are the circumstances of an argument whose type compiles like another's: a word that may be
// uint256 or bytes32, or a byte string that may be bytes or string. None of them proves a type.
type clues uint64

const (
	// What happens to the argument, or to any variable that it exchanges words with.
	isOrdered clues = 1 << iota
	isKey
	isInnerKey
	isEquated
	isTested
	isStored
	isHashed
	isPassed
	isEmitted
	isTopic
	isMasked
	leadsData
	followsAddress
	isDoubled
	isTextKey
	isPayload
	isWidespread // it reaches five arguments or more

	// What happens to the argument itself.
	selfKey
	selfHashed
	selfPassed
	selfStored
	selfUnused

	// Its place.
	comesFirst
	comesLast
	inTuple
	inArray
	amongOpen // two more of its list are as undecided as it is
	besideText
	afterV // one or two places after a uint8
	afterAddress
	afterSized // uint32 or uint64
	afterBytes
	afterNumber
	afterHash
	afterOpen
	beforeAddress
	beforeSized
	beforeBytes
	beforeNumber
	beforeHash
	beforeOpen

	// Its function.
	inPayable
	inWriter
	inRestricted
	inCaller
	inReturner

	// Its contract.
	noHashArguments
	manyHashArguments
	hashKeys
	numberKeys
	coderV2

	// Its decoder. solc writes one for each type, and the optimiser merges only some of them. The
	// usual type is uint256 or bytes, and the rare one bytes32 or string.
	sharedWithUsual
	sharedWithRare
	apartFromUsual
	apartFromRare
)

func (c clues) when(holds bool) clues {
	if holds {
		return c
	}
	return 0
}

func useClues(v *variable) (c clues) {
	if v == nil {
		return selfUnused
	}
	for _, pair := range [...]struct {
		use          uses
		linked, self clues
	}{
		{ordered, isOrdered, 0}, {key, isKey, selfKey}, {innerKey, isInnerKey, 0}, {equated, isEquated, 0},
		{tested, isTested, 0}, {stored, isStored, selfStored}, {hashed, isHashed, selfHashed}, {passed, isPassed, selfPassed},
		{emitted, isEmitted, 0}, {topic, isTopic, 0}, {masked, isMasked, 0}, {leading, leadsData, 0},
		{trailing, followsAddress, 0}, {doubled, isDoubled, 0}, {textual, isTextKey, 0}, {payload, isPayload, 0},
	} {
		c |= pair.linked.when(v.linked&pair.use != 0) | pair.self.when(v.uses&pair.use != 0)
	}
	return c | selfUnused.when(v.uses == 0)
}

func functionClues(fn *routine) clues {
	return inPayable.when(!fn.refusesEther) | inWriter.when(fn.effects&writes != 0) | inRestricted.when(fn.callers != 0 && !fn.open) |
		inCaller.when(fn.effects&(calls|callsStatic) != 0) | inReturner.when(len(fn.outputs) > 0)
}

// placeClues describes the neighbours of the i-th type of a list.
func (m *machine) placeClues(types []typ, i int) clues {
	c := comesFirst.when(i == 0) | comesLast.when(i == len(types)-1)
	if i > 0 {
		c |= m.neighbour(types[i-1])
	}
	if i+1 < len(types) {
		c |= m.neighbour(types[i+1]) * (beforeAddress / afterAddress)
	}
	for _, t := range types[max(0, i-2):i] {
		c |= afterV.when(t.word == word{unsigned, 1})
	}
	return c
}

// neighbour is the clue that a type gives to the one after it.
func (m *machine) neighbour(t typ) clues {
	switch {
	case t.form == byteString:
		return afterBytes
	case t.form != oneWord:
		return 0
	case t.undecided():
		return afterOpen
	}
	switch m.settle(t) {
	case word{address, 20}:
		return afterAddress
	case word{unsigned, 4}, word{unsigned, 8}:
		return afterSized
	case word{unsigned, 32}:
		return afterNumber
	case word{fixedBytes, 32}:
		return afterHash
	}
	return 0
}

// undecided reports whether t is a word whose type nothing in the contract shows.
func (t typ) undecided() bool {
	return t.form == oneWord && !t.word.known() && (t.from == nil || !t.from.word.known())
}
