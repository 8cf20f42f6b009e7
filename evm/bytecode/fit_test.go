package bytecode

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/evm/abi"
)

var fitCorpus = flag.String("fit", "", "fit the trees to these corpus `files`, between commas")

const (
	treeCount, learningRate = 300, 0.06
	// minSources is the fewest protocols on each side of a branch.
	minSources = 6
	// shrinkage draws a leaf with few samples towards zero.
	shrinkage = 5
	// Each tree sees sourceShare of the protocols, and each branch clueShare of the clues.
	sourceShare, clueShare = 0.7, 0.3
)

// sample is an argument with its true type.
type sample struct {
	clues  bitset
	rare   bool
	source uint32
	// weight is lower for a function that its protocol has many copies of.
	weight float64
	name   string
}

// TestFit is the generator of the trees.
func TestFit(t *testing.T) {
	if *fitCorpus == "" {
		t.Skip("no -fit file")
	}
	words, texts := readSamples(t)
	for name, samples := range map[string][]sample{"word.trees": words, "text.trees": texts} {
		if err := os.WriteFile(name, []byte(fit(samples)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func readSamples(t *testing.T) (words, texts []sample) {
	var file []byte
	for path := range strings.SplitSeq(*fitCorpus, ",") {
		lines, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file = append(file, lines...)
	}
	copies := map[string]float64{}
	for line := range bytes.Lines(file) {
		var contract struct {
			ID, Code string
			ABI      json.RawMessage
		}
		if err := json.Unmarshal(line, &contract); err != nil {
			t.Fatal(err)
		}
		code, err := Parse(contract.Code)
		truth, abiErr := abi.Parse(contract.ABI)
		if err != nil || abiErr != nil {
			continue
		}
		protocol := contract.ID[:1+strings.IndexAny(contract.ID[1:], "@/:")] // its scope, if it has one
		source := crc32.ChecksumIEEE([]byte(protocol))
		if protocol == "mainnet" { // of many authors, so it counts as several sources
			source = crc32.ChecksumIEEE([]byte(contract.ID)) % 5
		}
		types := map[[4]byte][]string{}
		for _, e := range truth {
			if e.Kind == abi.Function {
				types[e.Selector()] = leaves(abi.Types(e.Inputs))
			}
		}
		withMachine(code, func(m *machine, complete bool) {
			result := m.analyze(complete)
			for _, c := range m.choices {
				f := result.Functions[c.function]
				want := types[f.Selector]
				if len(want) != len(leaves(f.Inputs)) {
					continue
				}
				s := sample{clues: c.bits(), source: source, name: fmt.Sprint(protocol, f.Selector, c.leaf)}
				copies[s.name]++
				switch name := want[c.leaf]; {
				case c.form == oneWord && (name == "uint256" || name == "bytes32"):
					s.rare = name == "bytes32"
					words = append(words, s)
				case c.form == byteString && (name == "bytes" || name == "string"):
					s.rare = name == "string"
					texts = append(texts, s)
				}
			}
		})
	}
	for _, samples := range [][]sample{words, texts} {
		for i := range samples {
			samples[i].weight = math.Pow(copies[samples[i].name], -0.75)
		}
	}
	return words, texts
}

// row is the samples of one source that have the same clues.
type row struct {
	clues        bitset
	source       uint64
	weight, rare float64
	// odds is what the trees so far say, and pile how that should change.
	odds float64
	pile pile
}

// pile sums up the slope and the curve of the log loss.
type pile struct{ slope, curve float64 }

func (p pile) step() float64 { return p.slope / (p.curve + shrinkage) }

// fit grows trees that each correct those before. Each sees a draw of the protocols, and of the clues.
func fit(samples []sample) string {
	var rows []*row
	index, sources := map[row]*row{}, map[uint32]uint64{}
	for _, s := range samples {
		if sources[s.source] == 0 {
			sources[s.source] = 1 << (len(sources) % 64)
		}
		key := row{clues: s.clues, source: sources[s.source]}
		if index[key] == nil {
			index[key] = &row{clues: key.clues, source: key.source}
			rows = append(rows, index[key])
		}
		index[key].weight += s.weight
		index[key].rare += s.weight * float64(truth(s.rare))
	}
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(share float64) (set uint64) {
		for range 64 {
			set = set<<1 | truth(random.Float64() < share)
		}
		return set
	}
	var trees []byte
	for range treeCount {
		var drawn []*row
		seen := draw(sourceShare)
		for _, r := range rows {
			if r.source&seen != 0 {
				p := 1 / (1 + math.Exp(-r.odds))
				r.pile, drawn = pile{r.rare - p*r.weight, p * (1 - p) * r.weight}, append(drawn, r)
			}
		}
		var nodes [treeNodes]int16
		grow(&nodes, 1, drawn, func() (tried bitset) {
			for i := range tried {
				tried[i] = draw(clueShare)
			}
			return tried
		})
		tree, _ := binary.Append(nil, binary.BigEndian, nodes)
		trees = append(trees, tree...)
		for text, i := string(tree), 0; i < len(rows); i++ {
			rows[i].odds += float64(weigh(text, rows[i].clues)) / 1000
		}
	}
	return string(trees)
}

// grow fills in node n and those under it. A branch asks about the best of some clues that leaves
// both sides general; with none, its sides get the same rows.
func grow(nodes *[treeNodes]int16, n int, rows []*row, drawClues func() bitset) {
	const clueCount = 64 * len(bitset{})
	var whole pile
	var with [clueCount]pile
	var sources [clueCount]uint64
	var tried bitset
	if n < treeNodes/2 {
		tried = drawClues()
	}
	for _, r := range rows {
		whole = pile{whole.slope + r.pile.slope, whole.curve + r.pile.curve}
		for i, word := range r.clues {
			for set := word & tried[i]; set != 0; set &= set - 1 {
				clue := 64*i + bits.TrailingZeros64(set)
				with[clue] = pile{with[clue].slope + r.pile.slope, with[clue].curve + r.pile.curve}
				sources[clue] |= r.source
			}
		}
	}
	if n >= treeNodes/2 {
		nodes[n] = int16(math.Round(1000 * learningRate * whole.step()))
		return
	}
	generalWithout := func(clue int) bool {
		var set uint64
		return slices.ContainsFunc(rows, func(r *row) bool {
			set |= r.source * uint64(1-r.clues.bit(clue))
			return bits.OnesCount64(set) >= minSources
		})
	}
	sides, most := [2][]*row{rows, rows}, whole.slope*whole.step()
	best := -1
	for clue, yes := range with {
		no := pile{whole.slope - yes.slope, whole.curve - yes.curve}
		if gain := yes.slope*yes.step() + no.slope*no.step(); gain > most && bits.OnesCount64(sources[clue]) >= minSources && generalWithout(clue) {
			best, most = clue, gain
		}
	}
	if best >= 0 {
		nodes[n], sides = int16(best), [2][]*row{}
		for _, r := range rows {
			sides[r.clues.bit(best)] = append(sides[r.clues.bit(best)], r)
		}
	} else {
		drawClues = func() bitset { return bitset{} }
	}
	grow(nodes, 2*n, sides[0], drawClues)
	grow(nodes, 2*n+1, sides[1], drawClues)
}
