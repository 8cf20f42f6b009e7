package bytecode

import (
	_ "embed"
	"math"
)

// Decision trees over clues, each fitted to a random share of real contracts' arguments. They hold
// no selector, name or constant, and each leaf rests on the code of several protocols. TestFit
// writes them.
var (
	//go:embed word.trees
	wordTrees string // bytes32 against uint256
	//go:embed text.trees
	textTrees string // string against bytes
)

// A node is a tag and a 16-bit number, and a tree is its nodes in preorder. A clue's tag is its bit,
// and the number counts the nodes to skip if it holds.
const (
	nodeSize = 3
	rootTag  = 0xfe // the number counts the tree's other nodes
	leafTag  = 0xff // the number is the share of the rare type, in thousandths
)

// weigh returns the log odds of the rare type, from the mean of the trees' answers.
func weigh(trees string, c clues) float64 {
	number := func(at int) int { return int(trees[at+1])<<8 | int(trees[at+2]) }
	rare, all := 1, 2
	for root := 0; root < len(trees); root += nodeSize * (1 + number(root)) {
		at := root + nodeSize
		for ; trees[at] != leafTag; at += nodeSize {
			if c>>trees[at]&1 == 1 {
				at += nodeSize * number(at)
			}
		}
		rare, all = rare+number(at), all+1000
	}
	return math.Log(float64(rare) / float64(all-rare))
}
