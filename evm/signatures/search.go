package signatures

import (
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/signatures/internal/vocabulary"
)

// maxHashes bounds the time that one contract's guesses take. Each guess, hashed now or ahead of
// time, has one chance in 2^32 of matching a given selector by accident.
const maxHashes = vocabulary.MaxHashes

// A look-alike changes up to maxChanges of the first maxChangeable types that have a twin.
const maxChanges, maxChangeable = 3, 6

// The search takes entries of at most maxParams parameters, until it has made type lists of
// maxListed parameters in all. Beyond either, making the guesses would cost more than hashing them.
const maxParams, maxListed = 24, 60_000

// hashBlock is how many bytes Keccak takes at a time.
const hashBlock = 136

// guess is one type list, to be tried with many names for all the entries that it fits.
type guess struct {
	kind    abi.Kind
	names   string // those not yet tried, between spaces
	types   string
	cost    int // 1 for the recovered types, and more the less likely a look-alike is
	targets map[[4]byte]*abi.Entry
	tried   int
}

// search names entries by hashing known names with their recovered types and look-alikes of those.
func search(entries abi.ABI) {
	h := hasher{state: crypto.NewKeccakState(), left: maxHashes}
	guesses := slices.DeleteFunc(guessesFor(entries), h.lookUp)
	for _, g := range guesses {
		maps.DeleteFunc(g.targets, func(_ [4]byte, e *abi.Entry) bool { return e.Name != "" })
	}
	// Every guess gets the common names before any gets the rare ones.
	for depth := 64; h.left > 0 && depth < 1<<20; depth *= 2 {
		for _, g := range guesses {
			for ; g.tried < depth/g.cost && g.names != "" && len(g.targets) > 0 && h.left > 0; g.tried++ {
				var name string
				name, g.names, _ = strings.Cut(g.names, " ")
				h.try(g, name)
			}
		}
	}
}

// Called gives an entry of [Unnamed] the name that a user knows it by, if that hashes to its selector
// with the recovered types or with look-alikes of them.
func Called(unnamed abi.Entry, name string) (abi.Entry, bool) {
	if len(unnamed.ID) != 4 || len(unnamed.Inputs) > maxParams {
		return unnamed, false
	}
	// With one name there is time to change any of the first types that have a twin, in tuples too.
	lists, changeable := []string{""}, 10
	for _, piece := range regexp.MustCompile(`\w+|\W+`).FindAllString(abi.Types(unnamed.Inputs), 4*hashBlock) {
		other := twin(piece)
		for i, list := range lists {
			if lists[i] += piece; other != "" && changeable > 0 {
				lists = append(lists, list+other)
			}
		}
		if other != "" {
			changeable--
		}
	}
	h := hasher{state: crypto.NewKeccakState()}
	targets := map[[4]byte]*abi.Entry{unnamed.Selector(): &unnamed}
	for _, list := range append(lists, lookAlikes(unnamed.Inputs)...) {
		h.try(&guess{types: list, targets: targets}, name)
	}
	return unnamed, len(targets) == 0
}

func guessesFor(entries abi.ABI) []*guess {
	var guesses []*guess
	byTypes := map[string]*guess{}
	listed := 0
	for i := range entries {
		e := &entries[i]
		if len(e.ID) != 4 || len(e.Inputs) > maxParams || len(abi.Types(e.Inputs)) > 4*hashBlock {
			continue
		}
		if listed > maxListed {
			break
		}
		for n, types := range lookAlikes(e.Inputs) {
			listed += 2 + len(e.Inputs)
			key := string(e.Kind) + types
			g := byTypes[key]
			if g == nil {
				g = &guess{kind: e.Kind, names: ranked.Names(e.Kind, len(e.Inputs)), types: types, cost: 1 + 4*n, targets: map[[4]byte]*abi.Entry{}}
				byTypes[key], guesses = g, append(guesses, g)
			}
			g.cost = min(g.cost, 1+4*n)
			g.targets[e.Selector()] = e
		}
	}
	return guesses
}

// lookAlikes returns the recovered type list, and then lists that compile alike, likeliest first.
func lookAlikes(params []abi.Param) []string {
	var changeable []int
	recovered := make([]string, len(params))
	for i, p := range params {
		if recovered[i] = p.Canonical(); twin(recovered[i]) != "" && len(changeable) < maxChangeable {
			changeable = append(changeable, i)
		}
	}
	var lists []string
	for changes := range min(len(changeable), maxChanges) + 1 {
		for mask := range uint(1) << len(changeable) {
			if bits.OnesCount(mask) != changes {
				continue
			}
			list := slices.Clone(recovered)
			for bit, i := range changeable {
				if mask>>bit&1 == 1 {
					list[i] = twin(list[i])
				}
			}
			lists = append(lists, strings.Join(list, ","))
		}
	}
	// A word that the code never uses may be of any type, and a static struct leaves no trace.
	for _, i := range changeable {
		if rest, ok := strings.CutPrefix(recovered[i], "uint256"); ok {
			for _, other := range []string{"address", "int256"} {
				lists = append(lists, strings.Join(slices.Replace(slices.Clone(recovered), i, i+1, other+rest), ","))
			}
		}
	}
	if len(params) > 1 && !slices.ContainsFunc(params, isDynamic) {
		lists = append(lists, "("+lists[0]+")")
	}
	return lists
}

// twin returns the type that code may not tell from this one, or "".
func twin(canonical string) string {
	base, _, _ := strings.Cut(canonical, "[")
	for _, pair := range [][2]string{{"uint256", "bytes32"}, {"bytes", "string"}} {
		if i := slices.Index(pair[:], base); i >= 0 {
			return pair[1-i] + canonical[len(base):]
		}
	}
	return ""
}

type hasher struct {
	state  crypto.KeccakState
	text   []byte
	digest [4]byte
	left   int
}

// lookUp settles a guess whose names were hashed ahead of time, and reports whether it is one.
func (h *hasher) lookUp(g *guess) bool {
	selectors := hashed.With(g.types)
	if g.kind != abi.Function || selectors == "" {
		return false
	}
	for selector := range g.targets {
		if rank := selectors.Rank(selector); rank >= 0 {
			names := g.names
			for range rank {
				_, names, _ = strings.Cut(names, " ")
			}
			name, _, _ := strings.Cut(names, " ")
			h.try(g, name)
		}
	}
	return true
}

func (h *hasher) try(g *guess, name string) {
	h.left -= 1 + len(g.types)/hashBlock
	h.text = append(append(append(append(h.text[:0], name...), '('), g.types...), ')')
	h.state.Reset()
	h.state.Write(h.text)
	_, _ = h.state.Read(h.digest[:]) // a hash cannot fail
	if e, ok := g.targets[h.digest]; ok {
		if e.Name == "" {
			e.Name, e.ID, e.Inputs = name, nil, types(g.types)
		}
		delete(g.targets, h.digest)
	}
}
