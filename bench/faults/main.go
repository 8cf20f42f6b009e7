//go:build unix

// Command faults makes 10,000 mixed calls while a fifth of the requests to nodes and sources time
// out, are throttled, lag, or come back reordered, cut short or as HTML. It fails on a wrong answer.
package main

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/internal/acceptance"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func main() {
	trial := acceptance.Trial{Calls: 250, AtOnce: 14}
	flag.Uint64Var(&trial.Seed, "seed", 1, "chooses the calls and the faults")
	flag.IntVar(&trial.Rounds, "rounds", 40, "rounds of 250 calls, each on a new server")
	flag.Parse()
	testchain.Program(func(t testchain.TB) {
		trial.Binary = testchain.Binary(t)
		found := trial.Run(t)
		report(found)
		if len(found.Wrong) > 0 {
			t.Fatalf("%d wrong answers:\n%s", len(found.Wrong), strings.Join(found.Wrong, "\n"))
		}
	})
}

func report(found *acceptance.Findings) {
	verdicts := []acceptance.Verdict{acceptance.Same, acceptance.Earlier, acceptance.Lesser, acceptance.Refused, acceptance.Wrong}
	row := func(name string, cell func(acceptance.Verdict) any) {
		fmt.Printf("| %s |", name)
		for _, verdict := range verdicts {
			fmt.Printf(" %v |", cell(verdict))
		}
		fmt.Println()
	}
	row("action", func(v acceptance.Verdict) any { return v })
	row("---", func(acceptance.Verdict) any { return "---" })
	total := map[acceptance.Verdict]int{}
	for _, action := range slices.Sorted(maps.Keys(found.Verdicts)) {
		row(action, func(v acceptance.Verdict) any {
			total[v] += found.Verdicts[action][v]
			return found.Verdicts[action][v]
		})
	}
	row("all", func(v acceptance.Verdict) any { return total[v] })

	fmt.Printf("\nRequests to nodes and sources: %d with no fault", found.Faults[""])
	for _, kind := range slices.Sorted(maps.Keys(found.Faults))[1:] {
		fmt.Printf("; %s %d", kind, found.Faults[kind])
	}
	fmt.Printf(".\nOf %d calls after the faults ended, %d differed from the fault-free answer.\n", found.Rechecked, len(found.Wrong)-total[acceptance.Wrong])
}
