//go:build unix

// Command soak keeps 256 connections busy with mixed calls on loopback, and reports the server's
// memory and goroutines over time. It fails if they grow, or if an answer is wrong.
package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chaintool-go/chaintool/internal/acceptance"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

const (
	connections = 256
	samples     = 12
	maxResident = 300e6
	// maxGrowth is how much the last third of the run may exceed the middle third.
	maxGrowth = 1.25
)

func main() {
	duration := flag.Duration("duration", 5*time.Minute, "how long the load lasts")
	flag.Parse()
	testchain.Program(func(t testchain.TB) {
		binary := testchain.Binary(t)
		s := soak{world: acceptance.NewWorld(t)}
		s.answers = s.world.Answers(t, binary, true)
		s.server = acceptance.Start(t, s.world.Upstream(t, acceptance.NodeKind{Plain: true}).Launch(binary))
		if problems := s.run(*duration); len(problems) > 0 {
			t.Fatalf("%s", strings.Join(problems, "\n"))
		}
	})
}

type soak struct {
	world   *acceptance.World
	answers []acceptance.Answer
	server  *acceptance.Server

	calls, refused, wrong atomic.Int64
	firstWrong            atomic.Pointer[string]
}

func (s *soak) run(duration time.Duration) (problems []string) {
	ctx, stop := context.WithTimeout(context.Background(), duration)
	defer stop()
	var clients sync.WaitGroup
	for n := range uint64(connections) {
		clients.Go(func() {
			for rng := rand.New(rand.NewPCG(n, 0)); ctx.Err() == nil; s.calls.Add(1) { //nolint:gosec // runs must repeat
				s.call(rng)
			}
		})
	}
	fmt.Println("| time | calls | resident | heap | goroutines | open files |\n|---|---|---|---|---|---|")
	var resident, goroutines []float64
	began := time.Now()
	for i := range time.Duration(samples) {
		time.Sleep(time.Until(began.Add(duration * (i + 1) / samples)))
		m := s.sample(time.Since(began).Round(time.Second).String())
		resident, goroutines = append(resident, m["process_resident_memory_bytes"]), append(goroutines, m["go_goroutines"])
	}
	clients.Wait()
	s.server.HangUp()
	time.Sleep(time.Second)
	s.sample("after")
	fmt.Printf("\n%d calls were refused with a clear error, and %d were wrong.\n", s.refused.Load(), s.wrong.Load())

	if first := s.firstWrong.Load(); first != nil {
		problems = append(problems, "a wrong answer: "+*first)
	}
	if slices.Max(resident) > maxResident {
		problems = append(problems, "memory passed 300 MB")
	}
	for name, series := range map[string][]float64{"memory": resident, "goroutines": goroutines} {
		if slices.Min(series[2*samples/3:]) > maxGrowth*slices.Max(series[samples/3:2*samples/3]) {
			problems = append(problems, name+" kept growing")
		}
	}
	return problems
}

func (s *soak) sample(when string) map[string]float64 {
	m := s.server.Metrics()
	fmt.Printf("| %s | %d | %.0f MB | %.0f MB | %.0f | %.0f |\n", when, s.calls.Load(),
		m["process_resident_memory_bytes"]/1e6, m["go_memstats_heap_alloc_bytes"]/1e6, m["go_goroutines"], m["process_open_fds"])
	return m
}

func (s *soak) call(rng *rand.Rand) {
	if rng.IntN(4) == 0 {
		call := s.novelty(rng)
		reply := s.server.Call(call)
		s.count(call, reply.Code() == "OVERLOADED", reply.Status != http.StatusOK, reply.String())
		return
	}
	i := rng.IntN(len(s.answers))
	verdict, difference := s.answers[i].Judge(s.server.Call(s.world.Mix[i]))
	s.count(s.world.Mix[i], verdict == acceptance.Refused, verdict != acceptance.Same, difference)
}

func (s *soak) count(call acceptance.Call, refused, wrong bool, detail string) {
	if refused {
		s.refused.Add(1)
	} else if wrong {
		s.wrong.Add(1)
		s.firstWrong.CompareAndSwap(nil, new(call.String()+": "+detail))
	}
}

// novelty is a call that the server has never seen, and so fills whatever it keeps.
func (s *soak) novelty(rng *rand.Rand) acceptance.Call {
	stranger, token := fmt.Sprintf("0x%040x", rng.Uint64()), s.world.Addresses["USD6"]
	switch rng.IntN(4) {
	case 0:
		return acceptance.NewCall("read_contract", acceptance.Input{"address": token, "fn": "balanceOf", "args": []any{stranger}})
	case 1:
		return acceptance.NewCall("prepare_tx", acceptance.Input{
			"from": s.world.Accounts["alice"], "address": token, "fn": "transfer", "args": []any{stranger, "1 USD6"},
		})
	default:
		types := make([]string, 24)
		for i := range types {
			types[i] = []string{"bool", "string"}[rng.IntN(2)]
		}
		return acceptance.NewCall("encode_call", acceptance.Input{
			"address": token, "fn": "f((" + strings.Join(types, ",") + "))", "args": []any{slices.Repeat([]string{"true"}, len(types))},
		})
	}
}
