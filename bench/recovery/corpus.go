package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// part is a file with some of the corpus.
type part struct {
	name, path string
	contracts  int
}

type parts struct{ tuning, heldOut, mainnet part }

// buildCorpus returns the contracts of the pinned npm packages, and of the mainnet file if there is one.
func (b bench) buildCorpus(mainnet, list string) []byte {
	name, extra := "corpus-with-mainnet.jsonl", []string{"--extra", mainnet}
	if list != "" {
		file := "bench/recovery/corpus/" + list + "-packages.txt"
		packages, err := os.ReadFile(file)
		b.check(err)
		name, extra = fmt.Sprintf("corpus-%s-%.4x.jsonl", list, sha256.Sum256(packages)), []string{"--typechain", "--packages", file}
	} else if _, err := os.Stat(mainnet); err != nil {
		fmt.Fprintf(os.Stderr, "%s is absent, so the corpus has only the npm packages\n", mainnet)
		name, extra = "corpus.jsonl", nil
	}
	path := filepath.Join(b.cache, name)
	if _, err := os.Stat(path); err != nil {
		b.run(nil, "python3", append([]string{"bench/recovery/corpus/build", b.cache, "--out", name}, extra...)...)
	}
	corpus, err := os.ReadFile(path)
	b.check(err)
	return corpus
}

func isMainnet(id string) bool { return strings.HasPrefix(id, "mainnet") }

// isHeldOut picks the third that no rule is tuned on: whole protocols, and mainnet contracts by a
// hash of their id.
func isHeldOut(id string) bool {
	if isMainnet(id) {
		return sha256.Sum256([]byte(id))[0]%3 == 0
	}
	protocols := []string{"@0x/", "@aave/", "@ethereum-attestation-service/", "@oceanprotocol/", "@safe-global/", "@uma/", "@uniswap/v3-"}
	return slices.ContainsFunc(protocols, func(p string) bool { return strings.HasPrefix(id, p) })
}

type contract struct {
	ID   string `json:"id"`
	Code string `json:"code"`
}

func (b bench) contract(line []byte) (c contract) {
	b.check(json.Unmarshal(line, &c))
	return c
}

// input is what the tools get: ids and code alone.
func (b bench) input(corpus []byte) []byte {
	var input bytes.Buffer
	for line := range bytes.Lines(corpus) {
		b.check(json.NewEncoder(&input).Encode(b.contract(line)))
	}
	return input.Bytes()
}

// split writes the parts that are scored.
func (b bench) split(corpus []byte) parts {
	lines := map[string][][]byte{}
	for line := range bytes.Lines(corpus) {
		id, name := b.contract(line).ID, "tuning"
		if isHeldOut(id) {
			name = "held out"
		}
		lines[name] = append(lines[name], line)
		if isMainnet(id) {
			lines["mainnet"] = append(lines["mainnet"], line)
		}
	}
	save := func(name string) part {
		return part{name, b.save(name, slices.Concat(lines[name]...)), len(lines[name])}
	}
	return parts{save("tuning"), save("held out"), save("mainnet")}
}
