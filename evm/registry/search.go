package registry

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/fault"
)

// MaxQueryWords is the most words that one search takes.
const MaxQueryWords = 32

// maxFieldBytes is how much of a field is searched, so that a long entry neither slows nor wins every search.
const maxFieldBytes = 2000

// fields holds a tool's words, each between spaces: of its name, categories, functions and description.
type fields [4]string

var fieldWeights = [len(fields{})]float64{4, 3, 2, 1.5}

func fieldsOf(t *Tool) fields {
	var functions strings.Builder
	for _, abitype := range t.ABITypes {
		name, _, _ := strings.Cut(strings.TrimPrefix(abitype, "function"), "(")
		functions.WriteString(name)
		functions.WriteByte(' ')
	}
	return fields{spaced(t.Name), spaced(strings.Join(t.categoryNames, " ")), spaced(functions.String()), spaced(t.Desc)}
}

// spaced lower-cases the words of s and puts a space around each. A word in camel case is there
// both whole and in parts, and each Han character is a word.
func spaced(s string) string {
	var b strings.Builder
	b.Grow(min(len(s), maxFieldBytes) + 2)
	b.WriteByte(' ')
	for word := range strings.FieldsFuncSeq(s[:min(len(s), maxFieldBytes)], separates) {
		start, previous := 0, rune(0)
		for i, r := range word {
			if i > 0 && ((unicode.IsUpper(r) && unicode.IsLower(previous)) || isHan(r) || isHan(previous)) {
				b.WriteString(word[start:i])
				b.WriteByte(' ')
				start = i
			}
			previous = r
		}
		if start > 0 {
			b.WriteString(word[start:])
			b.WriteByte(' ')
		}
		b.WriteString(word)
		b.WriteByte(' ')
	}
	return strings.ToLower(b.String())
}

func separates(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }

func isHan(r rune) bool { return r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r) }

// Search returns the tools in any of the categories that have any of the query's words, best first.
// A word counts for more the rarer it is, and most in a name; it also finds longer words that start
// with it. An address finds the tools with that target. A query with no words finds all.
func (v *View) Search(query string, categories []string) ([]*Tool, error) {
	tools := v.Tools(categories)
	if query = strings.TrimSpace(query); len(query) == 42 && common.IsHexAddress(query) {
		target := common.HexToAddress(query)
		return slices.DeleteFunc(tools, func(t *Tool) bool { return t.Target != target }), nil
	}
	words := slices.Compact(slices.Sorted(strings.FieldsSeq(spaced(query))))
	if len(words) > MaxQueryWords {
		return nil, fault.New(fault.LimitExceeded, "Search for a few telling words.", "the query has more than %d words", MaxQueryWords)
	}
	if query == "" {
		return tools, nil
	}

	scores, matches := make([]float64, len(tools)), make([]float64, len(tools))
	for _, word := range words {
		term, holders := newTerm(word), 0
		for i, t := range tools {
			if matches[i] = term.match(&t.words); matches[i] > 0 {
				holders++
			}
		}
		rarity := math.Log1p(float64(len(tools)) / float64(max(holders, 1)))
		for i, match := range matches {
			scores[i] += rarity * match
		}
	}
	var order []int
	for i, score := range scores {
		if score > 0 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	found := make([]*Tool, len(order))
	for rank, i := range order {
		found[rank] = tools[i]
	}
	return found, nil
}

// term is a word of a query. A text that has the whole word also has the stem at a word's start.
type term struct{ stem, whole string }

func newTerm(word string) term {
	switch {
	case len(word) < 3:
		return term{word + " ", " " + word + " "}
	case len(word) > 3:
		return term{strings.TrimSuffix(word, "s"), " " + word + " "}
	default:
		return term{word, " " + word + " "}
	}
}

// match returns the weight of the best field that has the term, less for a word that only starts with it.
func (t term) match(words *fields) float64 {
	for i, field := range words {
		// Looking for the stem alone is several times faster than with its space, the commonest byte.
		for from := 0; ; from++ {
			at := strings.Index(field[from:], t.stem)
			if at < 0 {
				break
			}
			if from += at; field[from-1] != ' ' {
				continue
			}
			if strings.Contains(field[from-1:], t.whole) {
				return fieldWeights[i]
			}
			return 0.7 * fieldWeights[i]
		}
	}
	return 0
}
