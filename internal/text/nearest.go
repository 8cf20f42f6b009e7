package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxWord bounds the quadratic comparison; no name that people mistype is longer.
const maxWord = 128

// Nearest returns up to n candidates that word may be a mistyping of, best first.
func Nearest(word string, candidates []string, n int) []string {
	if word == "" || len(word) > maxWord {
		return nil
	}
	word = strings.ToLower(word)
	distance := map[string]int{}
	var near []string
	for _, candidate := range candidates {
		if _, seen := distance[candidate]; seen || candidate == "" || len(candidate) > maxWord {
			continue
		}
		lower := strings.ToLower(candidate)
		d := levenshtein.ComputeDistance(word, lower)
		if d <= min(len(word)-1, max(2, len(word)/3)) || strings.Contains(lower, word) || (len(lower) > 2 && strings.Contains(word, lower)) {
			distance[candidate] = d
			near = append(near, candidate)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return near[:min(n, len(near))]
}
