package bytecode

import "iter"

// clues are the circumstances of an argument whose type compiles like another's: a word that may be
// uint256 or bytes32, or a byte string that may be bytes or string. None of them proves a type.
type clues struct {
	// own are the argument's uses, and linked adds those of all that it exchanges words with. held are
	// the uses of what it holds: the content of a byte string, or the value of a mapping's key.
	own, linked, held uses
	// around holds four sets of sorts: those of the two arguments before it, of the next, and of all
	// the others in its list. kinAround adds those of the arguments that it exchanges words with.
	around, kinAround uint64
	setting           setting
}

// bits numbers the clues for the trees.
func (c clues) bits() bitset {
	return bitset{uint64(c.own), uint64(c.linked), uint64(c.held), c.around, c.kinAround, uint64(c.setting)}
}

type setting uint64

const (
	// Its place.
	inTuple setting = 1 << iota
	inArray
	amongOpen // two more of its list are as undecided as it is
	inLongList
	isAlone

	// What the nearest evidence says.
	seemsNumber
	seemsHash
	isLinked     // it reaches another argument
	isWidespread // it reaches five arguments or more

	// Its function.
	inPayable
	inWriter
	inRestricted
	inCaller
	inReturner
	inEmitter
	inPure
	inCreator
	inSender

	// Its contract.
	noHashArguments
	manyHashArguments
	hashKeys
	numberKeys
	coderV2
	notOptimised

	// Its decoder. solc writes one for each type, and the optimiser merges only some of them. The
	// usual type is uint256 or bytes, and the rare one bytes32 or string.
	sharedWithUsual
	sharedWithRare
	apartFromUsual
	apartFromRare
	sortsUsual // by the place of the decoder among the others
	sortsRare
	sharesDecoder

	// resultSorts is the first of the bits that hold the sort of its function's first result.
	resultSorts
)

func (s setting) when(holds bool) setting { return s * setting(truth(holds)) }

func (r *routine) setting() setting {
	return inPayable.when(!r.refusesEther) | inWriter.when(r.effects&writes != 0) | inRestricted.when(r.callers != 0 && !r.open) |
		inCaller.when(r.effects&(calls|callsStatic) != 0) | inReturner.when(len(r.outputs) > 0) | inEmitter.when(r.effects&logs != 0) |
		inPure.when(r.effects == 0) | inCreator.when(r.effects&creates != 0) | inSender.when(r.effects&sendsEther != 0)
}

// sorts is a set of the kinds of type that the trees tell apart.
type sorts uint16

const (
	nothing sorts = 1 << iota // beyond the end of a list
	anOpenWord
	aNumber
	aHash
	anAddress
	aFlag
	aUint8
	aUint16
	aUint32
	aUint64
	aNarrowNumber
	aSignedNumber
	aShortHash
	someData
	someText
	aTuple
)

// placeClues gives each type of a list the clues of its place.
func (m *machine) placeClues(types []typ, s setting) iter.Seq2[int, clues] {
	var once, twice sorts
	open := 0
	for i := range types {
		sort := m.sortAt(types, i)
		once, twice, open = once|sort, twice|once&sort, open+int(truth(sort == anOpenWord))
	}
	s |= amongOpen.when(open > 2) | inLongList.when(len(types) > 4) | isAlone.when(len(types) == 1)
	return func(yield func(int, clues) bool) {
		for i := range types {
			c, others := clues{setting: s}, once&^m.sortAt(types, i)|twice
			for _, set := range [4]sorts{m.sortAt(types, i-2), m.sortAt(types, i-1), m.sortAt(types, i+1), others} {
				c.around = c.around<<16 | uint64(set)
			}
			if !yield(i, c) {
				return
			}
		}
	}
}

// sortAt is the sort of the i-th type of a list, or of its elements.
func (m *machine) sortAt(types []typ, i int) sorts {
	if i < 0 || i >= len(types) {
		return nothing
	}
	switch t := types[i]; {
	case t.form == tuple:
		return aTuple
	case t.parts != nil:
		return m.sortAt(t.parts, 0)
	case t.form == byteString && m.isText(t):
		return someText
	case t.form == byteString:
		return someData
	case t.undecided():
		return anOpenWord
	}
	switch w := m.settle(types[i]); {
	case w.kind == address:
		return anAddress
	case w.kind == boolean:
		return aFlag
	case w.kind == signed:
		return aSignedNumber
	case w == word{fixedBytes, 32}:
		return aHash
	case w.kind == fixedBytes:
		return aShortHash
	case w.bytes == 1, w.bytes == 2, w.bytes == 4, w.bytes == 8:
		return aUint8 * sorts(w.bytes)
	case w.bytes%32 != 0:
		return aNarrowNumber
	}
	return aNumber
}

// undecided reports whether t is a word whose type nothing in the contract shows.
func (t typ) undecided() bool {
	return t.form == oneWord && !t.word.known() && (t.from == nil || !t.from.word.known())
}
