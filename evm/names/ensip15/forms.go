package ensip15

import "slices"

// The normalisation forms are computed from ENSIP-15's own tables, since those of
// golang.org/x/text are of an older Unicode and would hash some names differently.

// Hangul syllables compose by arithmetic.
const (
	firstSyllable, firstLead, firstVowel, beforeTail = 0xAC00, 0x1100, 0x1161, 0x11A7
	leads, vowels, tails                             = 19, 21, 28
)

func isSyllable(r rune) bool { return r >= firstSyllable && r < firstSyllable+leads*vowels*tails }

func (t *tables) nfd(text []rune) []rune {
	var out []rune
	for _, r := range text {
		out = t.appendDecomposed(out, r)
	}
	for start := 0; start < len(out); start++ {
		end := start
		for end < len(out) && t.Rank[out[end]] > 0 {
			end++
		}
		slices.SortStableFunc(out[start:end], func(a, b rune) int { return t.Rank[a] - t.Rank[b] })
		start = end
	}
	return out
}

func (t *tables) appendDecomposed(out []rune, r rune) []rune {
	if isSyllable(r) {
		i := r - firstSyllable
		out = append(out, firstLead+i/(vowels*tails), firstVowel+i/tails%vowels)
		if i%tails > 0 {
			out = append(out, beforeTail+i%tails)
		}
		return out
	}
	parts, ok := t.Decomposition[r]
	if !ok {
		return append(out, r)
	}
	for _, part := range parts {
		out = t.appendDecomposed(out, part)
	}
	return out
}

func (t *tables) nfc(text []rune) []rune {
	var out []rune
	starter := -1
	for _, r := range t.nfd(text) {
		last := len(out) - 1
		if starter >= 0 && (starter == last || t.Rank[out[last]] < t.Rank[r]) {
			if composed, ok := t.compose(out[starter], r); ok {
				out[starter] = composed
				continue
			}
		}
		if t.Rank[r] == 0 {
			starter = len(out)
		}
		out = append(out, r)
	}
	return out
}

func (t *tables) compose(a, b rune) (rune, bool) {
	switch {
	case a >= firstLead && a < firstLead+leads && b >= firstVowel && b < firstVowel+vowels:
		return firstSyllable + ((a-firstLead)*vowels+b-firstVowel)*tails, true
	case isSyllable(a) && (a-firstSyllable)%tails == 0 && b > beforeTail && b < beforeTail+tails:
		return a + b - beforeTail, true
	default:
		r, ok := t.composition[[2]rune{a, b}]
		return r, ok
	}
}
