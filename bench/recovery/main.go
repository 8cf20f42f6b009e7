// Recovery scores chaintool analyze and its peers on real contracts, and compares their CPU time.
// It needs Python 3.9 and npm; docs/recovery.md gives the method.
package main

import (
	"bytes"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

//go:embed peers.mjs
var peersScript string

type bench struct {
	testchain.TB
	// cache holds the downloaded packages, the corpus and the results.
	cache string
}

// tool is one program's results for the whole corpus.
type tool struct {
	name, results string
	cpuSeconds    float64
}

func main() {
	cache := flag.String("cache", ".cache/recovery", "`folder` for the corpus and the results")
	mainnet := flag.String("mainnet", "../shared/corpus/mainnet.jsonl.gz", "JSONL `file` of verified mainnet contracts, used if it exists")
	list := flag.String("packages", "", "score this `list` of other protocols instead: more or unseen")
	flag.Parse()
	testchain.Program(func(t testchain.TB) {
		b := bench{t, *cache}
		corpus := b.buildCorpus(*mainnet, *list)
		input := b.input(corpus)
		ours, evmole := b.chaintool("chaintool", input, "--no-names"), b.peer("evmole", input)
		tools := []tool{ours, evmole, b.peer("whatsabi", input)}
		var parts parts
		if *list != "" {
			b.printAccuracy(tools, part{*list, b.save(*list, corpus), bytes.Count(corpus, []byte("\n"))})
			b.printPackages(tools[:2], corpus)
		} else {
			parts = b.split(corpus)
			b.printAccuracy(tools, parts.tuning, parts.heldOut)
		}

		fmt.Printf("\n| whole process | CPU seconds | against evmole |\n|---|---|---|\n")
		for _, tool := range tools {
			fmt.Printf("| %s | %.2f | %.2f |\n", tool.name, tool.cpuSeconds, tool.cpuSeconds/evmole.cpuSeconds)
		}
		if parts.mainnet.contracts > 0 {
			b.printNamed([]tool{b.chaintool("chaintool with names", input), ours, evmole}, parts.mainnet)
		}
	})
}

func (b bench) check(err error) {
	if err != nil {
		b.Fatalf("%v", err)
	}
}

// run returns a program's output, and the CPU time that it took.
func (b bench) run(input []byte, program string, args ...string) ([]byte, float64) {
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		b.Fatalf("%s: %v", cmd, err)
	}
	return output, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

func (b bench) save(name string, data []byte) string {
	path := filepath.Join(b.cache, name+".jsonl")
	b.check(os.WriteFile(path, data, 0o644))
	return path
}

func (b bench) chaintool(name string, input []byte, flags ...string) tool {
	results, cpu := b.run(input, "bin/chaintool", append([]string{"analyze", "--jsonl"}, flags...)...)
	return tool{name, b.save(name, results), cpu}
}

func (b bench) peer(name string, input []byte) tool {
	b.check(os.Setenv("PEER", name))
	output := bytes.TrimSpace(testchain.NodeJS(b, peersScript, input))
	last := bytes.LastIndexByte(output, '\n')
	cpu, err := strconv.ParseFloat(string(output[last+1:]), 64)
	b.check(err)
	return tool{name, b.save(name, output[:last+1]), cpu}
}
