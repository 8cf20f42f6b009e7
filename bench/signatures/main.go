// Command signatures measures what names add to recovery, on mainnet contracts that did not feed
// the signature table. Its argument is the gzipped corpus, if that is not in its usual place.
package main

import (
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

const (
	// randomRounds is how often each function is named again under a random selector.
	randomRounds = 5

	evmole = `
import { readFileSync } from 'node:fs';
import { contractInfo } from 'evmole';
const recover = (code) => contractInfo(code, { selectors: true, arguments: true }).functions.map((f) => [f.selector, f.arguments]);
console.log(JSON.stringify(JSON.parse(readFileSync(0, 'utf8')).map((code) => Object.fromEntries(recover(code)))));`
)

type contract struct {
	Code      hexutil.Bytes
	ABI       abi.ABI
	recovered *bytecode.Result
	// peer gives evmole's argument types by selector.
	peer map[string]string
}

func main() {
	testchain.Program(func(t testchain.TB) {
		path := filepath.Join(testchain.Root(t), "..", "shared", "corpus", "mainnet.jsonl.gz")
		if len(os.Args) > 1 {
			path = os.Args[1]
		}
		contracts, err := load(t, path)
		if err != nil {
			t.Fatalf("%v", err)
		}
		report(contracts)
		trials, named := nameRandomSelectors(contracts)
		fmt.Printf("| random selectors given a name | %d of %d |\n", named, trials)
	})
}

func load(t testchain.TB, path string) ([]contract, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	var contracts []contract
	var codes []hexutil.Bytes
	for lines := json.NewDecoder(unzipped); lines.More(); {
		var c contract
		if err := lines.Decode(&c); err != nil {
			return nil, err
		}
		if c.recovered, err = bytecode.Analyze(c.Code); err != nil {
			return nil, err
		}
		contracts, codes = append(contracts, c), append(codes, c.Code)
	}
	input, err := json.Marshal(codes)
	if err != nil {
		return nil, err
	}
	var peer []map[string]string
	if err := json.Unmarshal(testchain.NodeJS(t, evmole, input), &peer); err != nil {
		return nil, err
	}
	for i := range contracts {
		contracts[i].peer = peer[i]
	}
	return contracts, nil
}

func report(contracts []contract) {
	rows := []string{
		"named from the table", "named by the search", "named wrongly",
		"arguments wrong: evmole", "arguments wrong: without names", "arguments wrong: with names",
		"returns wrong: without names", "returns wrong: with names",
	}
	counts, total := make([]int, len(rows)), 0
	var times []time.Duration
	for _, c := range contracts {
		start := time.Now()
		entries := signatures.Name(c.recovered)
		times = append(times, time.Since(start))
		for _, truth := range c.ABI {
			if truth.Kind != abi.Function {
				continue
			}
			selector, inputs, outputs := truth.Selector(), abi.Types(truth.Inputs), abi.Types(truth.Outputs)
			i := slices.IndexFunc(c.recovered.Functions, func(f bytecode.Function) bool { return f.Selector == selector })
			missed := i < 0
			var bare bytecode.Function
			var named abi.Entry
			if !missed {
				bare, named = c.recovered.Functions[i], entries[i]
			}
			listed := slices.ContainsFunc(signatures.Functions(selector), func(e abi.Entry) bool { return e.Name == named.Name })
			peer, peerFound := c.peer[fmt.Sprintf("%x", selector)]
			total++
			for row, holds := range []bool{
				listed, named.Name != "" && !listed, named.Name != "" && named.Name != truth.Name,
				!peerFound || peer != inputs, missed || bare.Inputs != inputs, missed || abi.Types(named.Inputs) != inputs,
				missed || bare.Outputs != outputs, missed || abi.Types(named.Outputs) != outputs,
			} {
				if holds {
					counts[row]++
				}
			}
		}
	}
	fmt.Printf("| %d contracts, %d functions | |\n|---|---|\n", len(contracts), total)
	for i, row := range rows {
		fmt.Printf("| %s | %d (%.2f%%) |\n", row, counts[i], 100*float64(counts[i])/float64(total))
	}
	slices.Sort(times)
	ms := func(i int) float64 { return times[i].Seconds() * 1000 }
	fmt.Printf("| time to name a contract: median, 99th percentile, most | %.1f, %.1f, %.1f ms |\n", ms(len(times)/2), ms(len(times)*99/100), ms(len(times)-1))
}

// nameRandomSelectors counts the names given to selectors that have none, which are all wrong.
func nameRandomSelectors(contracts []contract) (trials, named int) {
	random := rand.New(rand.NewPCG(1, 2))
	for range randomRounds {
		for _, c := range contracts {
			functions := slices.Clone(c.recovered.Functions)
			for i := range functions {
				binary.BigEndian.PutUint32(functions[i].Selector[:], random.Uint32())
			}
			for _, e := range signatures.Name(&bytecode.Result{Functions: functions}) {
				if trials++; e.Name != "" {
					named++
				}
			}
		}
	}
	return trials, named
}
