package ensip15

import (
	_ "embed"
	"encoding/json"
	"sort"
	"sync"
)

//go:embed tables.json
var tablesJSON []byte

// runeSet is a sorted list of inclusive ranges.
type runeSet [][2]rune

func (s runeSet) has(r rune) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i][1] >= r })
	return i < len(s) && s[i][0] <= r
}

// group is a set of characters that may appear together in a label, usually one script's.
type group struct {
	Name        string
	Members     runeSet
	LimitsMarks bool
}

type tables struct {
	Valid, Ignored, Combining, NonSpacing, Fenced runeSet
	Mapped                                        map[rune][]rune
	Emoji                                         [][]rune
	Groups                                        []group
	// Confusable gives, for a character, the other groups that have one like it.
	Confusable map[rune][]int
	// Rank orders combining classes; a starter has rank 0.
	Rank          map[rune]int
	Decomposition map[rune][]rune
	// Excluded characters decompose but are not composed again.
	Excluded runeSet

	emojiByFirst map[rune][][]rune
	composition  map[[2]rune]rune
}

var loadTables = sync.OnceValue(func() *tables {
	t := &tables{emojiByFirst: map[rune][][]rune{}, composition: map[[2]rune]rune{}}
	if err := json.Unmarshal(tablesJSON, t); err != nil {
		panic(err)
	}
	for _, emoji := range t.Emoji {
		t.emojiByFirst[emoji[0]] = append(t.emojiByFirst[emoji[0]], emoji)
	}
	for r, parts := range t.Decomposition {
		if len(parts) == 2 && !t.Excluded.has(r) {
			t.composition[[2]rune(parts)] = r
		}
	}
	return t
})
