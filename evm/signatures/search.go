package signatures

import (
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// maxHashes bounds the guesses for one contract. Each has one chance in 2^32 of matching a given
// selector by accident, so it bounds both the time and the rate of wrong names.
const maxHashes = 10_000

// guess is one type list, to be tried with many names for all the entries that it fits.
type guess struct {
	names   []string
	types   string
	cost    int // 1 for the recovered types, more for look-alikes
	targets map[[4]byte]*abi.Entry
	tried   int
}

// search names entries by hashing known names with their recovered types and look-alikes of those.
func search(entries abi.ABI) {
	guesses := guessesFor(entries)
	if len(guesses) == 0 {
		return
	}
	h := hasher{state: crypto.NewKeccakState(), left: maxHashes}
	// Every guess gets the common names before any gets the rare ones.
	for depth := 64; h.left > 0 && depth < 1<<20; depth *= 2 {
		for _, g := range guesses {
			for end := min(depth/g.cost, len(g.names)); g.tried < end && len(g.targets) > 0 && h.left > 0; g.tried++ {
				h.try(g, g.names[g.tried])
			}
		}
	}
}

func guessesFor(entries abi.ABI) []*guess {
	var guesses []*guess
	byTypes := map[string]*guess{}
	for i := range entries {
		e := &entries[i]
		if e.Name != "" || e.Kind == abi.Event {
			continue
		}
		for n, types := range lookAlikes(e.Inputs) {
			key := string(e.Kind) + types
			g := byTypes[key]
			if g == nil {
				g = &guess{names: vocabularies()[keyOf(e.Kind, len(e.Inputs))](), types: types, cost: 8, targets: map[[4]byte]*abi.Entry{}}
				byTypes[key], guesses = g, append(guesses, g)
			}
			if n == 0 {
				g.cost = 1
			}
			g.targets[e.Selector()] = e
		}
	}
	return guesses
}

// lookAlikes returns the recovered type list, and then those that compile alike: each with one
// type changed.
func lookAlikes(params []abi.Param) []string {
	const maxChanged = 8
	recovered := make([]string, len(params))
	for i, p := range params {
		recovered[i] = p.Canonical()
	}
	lists := []string{strings.Join(recovered, ",")}
	for i, p := range params[:min(len(params), maxChanged)] {
		base, _, _ := strings.Cut(p.Type, "[")
		for _, twin := range twins(base) {
			changed := slices.Clone(recovered)
			changed[i] = twin + p.Type[len(base):]
			lists = append(lists, strings.Join(changed, ","))
		}
	}
	return lists
}

func twins(elementary string) []string {
	switch elementary {
	case "uint256":
		return []string{"bytes32"}
	case "bytes32":
		return []string{"uint256"}
	case "bytes":
		return []string{"string"}
	case "string":
		return []string{"bytes"}
	default:
		return nil
	}
}

type hasher struct {
	state  crypto.KeccakState
	text   []byte
	digest [4]byte
	left   int
}

func (h *hasher) try(g *guess, name string) {
	h.left--
	h.text = append(append(append(append(h.text[:0], name...), '('), g.types...), ')')
	h.state.Reset()
	h.state.Write(h.text)
	h.state.Read(h.digest[:])
	if e, ok := g.targets[h.digest]; ok {
		if e.Name == "" {
			e.Name, e.ID, e.Inputs = name, nil, types(g.types)
		}
		delete(g.targets, h.digest)
	}
}
