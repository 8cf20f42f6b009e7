package registry

import (
	"bytes"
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
// It also keeps a word's place within 16 bits.
const maxFieldBytes = 2000

// minStem is the length from which a query's word also finds longer ones.
const minStem = 3

// fieldWeights are those of a tool's name, categories, functions and description.
var fieldWeights = [...]float64{4, 3, 2, 1.5}

// fields holds a tool's words, so that a search need not read its text.
type fields struct {
	// text has a space after each word.
	text string
	// tags has a byte for each of words: the [tag] of its beginning.
	tags  []byte
	words []word
}

// word says where in the text a word starts, and which field it is of.
type word struct{ at, field uint16 }

// tag hashes as much of a word, with its space, as the shortest stem that can match it.
func tag(s string) (hash byte) {
	for i := range min(len(s), minStem) {
		hash = hash*31 + s[i]
	}
	return hash
}

func fieldsOf(t *Tool) fields {
	var functions strings.Builder
	for _, abitype := range t.ABITypes {
		name, _, _ := strings.Cut(strings.TrimPrefix(abitype, "function"), "(")
		functions.WriteString(name)
		functions.WriteByte(' ')
	}
	texts := []string{spaced(t.Name), spaced(strings.Join(t.categoryNames, " ")), spaced(functions.String()), spaced(t.Desc)}
	f := fields{text: strings.Join(texts, "")}
	count, at := strings.Count(f.text, " "), 0
	f.tags, f.words = make([]byte, 0, count), make([]word, 0, count)
	for field, text := range texts {
		for spelt := range strings.SplitAfterSeq(text, " ") {
			if spelt != "" {
				f.tags, f.words = append(f.tags, tag(spelt)), append(f.words, word{uint16(at), uint16(field)})
			}
			at += len(spelt)
		}
	}
	return f
}

// spaced lower-cases the words of s and puts a space after each. A word in camel case is there
// both whole and in parts, and each Han character is a word.
func spaced(s string) string {
	var b strings.Builder
	b.Grow(min(len(s), maxFieldBytes) + 1)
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
// A word counts for more the rarer it is, and most in a name; it also finds other words that start
// with its stem. An address finds the tools with that target. A query with no words finds all.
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
	order := make([]int, 0, len(tools))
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

// term is a word of a query: whole, with its space, and the stem that other words may start with.
type term struct {
	stem, whole string
	tag         byte
}

func newTerm(word string) term {
	t := term{stem: stemOf(word), whole: word + " ", tag: tag(word + " ")}
	if len(word) < minStem {
		t.stem = t.whole
	}
	return t
}

// stemOf drops an English ending, so that "staking" finds "stake", and "swapping" finds "swaps".
func stemOf(word string) string {
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		stem, found := strings.CutSuffix(word, ending)
		if n := len(stem); found && n >= minStem && (ending == "s" || strings.ContainsAny(stem, "aeiouy")) {
			if n > minStem && stem[n-1] == stem[n-2] {
				return stem[:n-1]
			}
			return stem
		}
	}
	return word
}

// match returns the weight of the best field that has the term, less for a word that only starts with it.
func (t *term) match(f *fields) (best float64) {
	for i := 0; ; i++ {
		skip := bytes.IndexByte(f.tags[i:], t.tag)
		if skip < 0 {
			return best
		}
		i += skip
		rest, weight := f.text[f.words[i].at:], fieldWeights[f.words[i].field]
		if strings.HasPrefix(rest, t.whole) {
			return max(best, weight) // later fields weigh less
		} else if strings.HasPrefix(rest, t.stem) {
			best = max(best, 0.7*weight)
		}
	}
}
