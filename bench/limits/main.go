//go:build unix

// Command limits passes each stated limit, many times at once, on a server whose memory is capped.
// It then measures how the cost of a call below the limits grows with its size.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chaintool-go/chaintool/internal/acceptance"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func main() {
	memory := flag.Int("memory", 1024, "the server's cap, in MB")
	atOnce := flag.Int("at-once", 16, "copies of each call")
	only := flag.String("only", "", "run the cases whose name has this text")
	flag.Parse()
	testchain.Program(func(t testchain.TB) {
		node := testchain.Anvil(t)
		b := bench{t, node, *only, acceptance.Alone(t, node).Launch(testchain.Binary(t))}
		b.launch.MemoryMB = *memory
		failures := b.exceed(*atOnce)
		b.scale()
		if failures > 0 {
			t.Fatalf("%d cases failed", failures)
		}
	})
}

type bench struct {
	testchain.TB
	node   *testchain.Node
	only   string
	launch acceptance.Launch
}

func (b bench) exceed(atOnce int) (failures int) {
	fmt.Printf("| %d at once, in %d MB | replies | slowest | server CPU for each | resident after |\n|---|---|---|---|---|\n", atOnce, b.launch.MemoryMB)
	for _, excess := range acceptance.Excesses(b, b.node) {
		if !strings.Contains(excess.Name, b.only) {
			continue
		}
		server := acceptance.Start(b, b.launch)
		idle, began := server.Metrics()[cpuSeconds], time.Now()
		var mu sync.Mutex
		var outcomes []string
		acceptance.Each(atOnce, atOnce, func(int) {
			reply := server.Call(excess.Call)
			outcome := strings.TrimSpace(fmt.Sprint(reply.Status, " ", reply.Code()))
			mu.Lock()
			defer mu.Unlock()
			if !excess.Met(reply) {
				if outcome = "FAILED"; !slices.Contains(outcomes, outcome) {
					failures++
					fmt.Fprintf(os.Stderr, "%s: %s\n%.300s\n", excess.Name, reply, server.Log())
				}
			}
			outcomes = append(outcomes, outcome)
		})
		took, after := time.Since(began), server.Metrics()
		slices.Sort(outcomes)
		fmt.Printf("| %s | %s | %.2f s | %.0f ms | %.0f MB |\n", excess.Name, strings.Join(slices.Compact(outcomes), ", "), took.Seconds(),
			1000*max(0, after[cpuSeconds]-idle)/float64(atOnce), after["process_resident_memory_bytes"]/1e6)
		server.Kill()
	}
	return failures
}
