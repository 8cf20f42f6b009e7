package bytecode

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/evm/abi"
)

var fitCorpus = flag.String("fit", "", "fit the trees to these corpus `files`, between commas")

// A split is the best by cluesTried clues, and leaves minSources protocols or more on each side.
const treeCount, cluesTried, minSources = 120, 9, 6

// sample is an argument with its true type.
type sample struct {
	clues  clues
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
	leaves, copies := regexp.MustCompile(`[a-z]\w*`), map[string]float64{}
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
		protocol, _, _ := strings.Cut(contract.ID, ":")
		source := crc32.ChecksumIEEE([]byte(protocol))
		if protocol == "mainnet" { // of many authors, so it counts as several sources
			source = crc32.ChecksumIEEE([]byte(contract.ID)) % 4
		}
		types := map[[4]byte][]string{}
		for _, e := range truth {
			if e.Kind == abi.Function {
				types[e.Selector()] = leaves.FindAllString(abi.Types(e.Inputs), -1)
			}
		}
		withMachine(code, func(m *machine, complete bool) {
			result := m.analyze(complete)
			for _, c := range m.choices {
				f := result.Functions[c.function]
				want := types[f.Selector]
				if c.shown.known() || len(want) != len(leaves.FindAllString(f.Inputs, -1)) {
					continue
				}
				s := sample{clues: c.clues, source: source, name: fmt.Sprint(protocol, f.Selector)}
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

func node(tag byte, number int) string { return string([]byte{tag, byte(number >> 8), byte(number)}) }

// fit grows a random forest. Each tree sees a draw of the protocols, and of their arguments.
func fit(samples []sample) (trees string) {
	random := rand.New(rand.NewPCG(1, 2))
	for range treeCount {
		var drawn []sample
		shares := map[uint32]float64{}
		for _, s := range samples {
			if shares[s.source] == 0 {
				shares[s.source] = random.ExpFloat64()
			}
			if s.weight *= shares[s.source]; random.IntN(4) > 0 {
				drawn = append(drawn, s)
			}
		}
		tree := grow(drawn, random)
		trees += node(rootTag, len(tree)/nodeSize) + tree
	}
	return trees
}

// pile sums up samples.
type pile struct {
	weight, rare float64
	sources      uint64
}

func (p *pile) add(s sample) {
	p.weight, p.rare, p.sources = p.weight+s.weight, p.rare+s.weight*float64(truth(s.rare)), p.sources|1<<(s.source%64)
}

func (p pile) impurity() float64 { return p.rare * (p.weight - p.rare) / p.weight }

func (p pile) general() bool { return bits.OnesCount64(p.sources) >= minSources && p.weight >= 1 }

// grow splits samples by the best of a few clues, for as long as both sides are general.
func grow(samples []sample, random *rand.Rand) string {
	var whole pile
	for _, s := range samples {
		whole.add(s)
	}
	best, least, tried := -1, whole.impurity()-0.05, 0
	for _, bit := range random.Perm(bits.Len64(uint64(apartFromRare))) {
		var sides [2]pile
		for _, s := range samples {
			sides[s.clues>>bit&1].add(s)
		}
		if !sides[0].general() || !sides[1].general() {
			continue
		}
		if impurity := sides[0].impurity() + sides[1].impurity(); impurity < least {
			best, least = bit, impurity
		}
		if tried++; tried >= cluesTried {
			break
		}
	}
	if best < 0 {
		return node(leafTag, int(1000*whole.rare/whole.weight))
	}
	var sides [2][]sample
	for _, s := range samples {
		sides[s.clues>>best&1] = append(sides[s.clues>>best&1], s)
	}
	without := grow(sides[0], random)
	return node(byte(best), len(without)/nodeSize) + without + grow(sides[1], random)
}
