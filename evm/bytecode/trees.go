package bytecode

import _ "embed"

// Boosted decision trees over clues, fitted to real contracts' arguments. They hold no selector,
// name or constant, and each leaf rests on the code of several protocols. TestFit writes them.
var (
	//go:embed word.trees
	wordTrees string // bytes32 against uint256
	//go:embed text.trees
	textTrees string // string against bytes
)

type bitset [6]uint64

func (b *bitset) bit(i int) int { return int(b[i/64%len(b)] >> (i % 64) & 1) }

// A tree is a heap of 16-bit numbers: the clue that each branch asks about, and then the leaves,
// which are log odds in thousandths. Number 0 is unused, and the children of n are 2n and 2n+1.
const (
	treeDepth = 5
	treeNodes = 2 << treeDepth
)

// weigh returns the log odds of the rare type, in thousandths.
func weigh(trees string, clues bitset) (odds int) {
	for ; trees != ""; trees = trees[2*treeNodes:] {
		number := func(n int) int { return int(int16(trees[2*n])<<8 | int16(trees[2*n+1])) }
		n := 1
		for range treeDepth {
			n = 2*n + clues.bit(number(n))
		}
		odds += number(n)
	}
	return odds
}
