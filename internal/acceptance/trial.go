//go:build unix

package acceptance

import (
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// Answers returns the fault-free answer to each call of the mix.
func (w *World) Answers(t testchain.TB, binary string, plain bool) []Answer {
	now := Start(t, w.Upstream(t, NodeKind{Plain: plain}).Launch(binary))
	defer now.Kill()
	earlier := Start(t, w.Upstream(t, NodeKind{Plain: plain, Behind: true}).Launch(binary))
	defer earlier.Kill()
	answers := make([]Answer, len(w.Mix))
	Each(len(w.Mix), 4, func(i int) { answers[i] = Answer{leavesOf(now.Call(w.Mix[i])), leavesOf(earlier.Call(w.Mix[i]))} })
	for i, a := range answers {
		// The mix has a read that reverts, and an address with no code.
		if code := a.now[".error.code"]; a.now[""] != "" || (code != "" && code != "REVERTED" && code != "NO_CONTRACT") {
			t.Fatalf("with no faults, %s gives %v", w.Mix[i], a.now)
		}
	}
	return answers
}

// Each calls work for 0 to n-1, so many at once.
func Each(n, atOnce int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range n {
		group.Go(func() error { work(i); return nil })
	}
	_ = group.Wait()
}

// Trial makes calls while a fifth of the requests to nodes and sources meet a fault.
// Each round has a new server with an empty cache, and every other one a node that cannot trace.
type Trial struct {
	Binary string
	Seed   uint64
	// Rounds of Calls calls each are run, AtOnce at a time.
	Rounds, Calls, AtOnce int
}

// Findings is what a trial saw.
type Findings struct {
	// Verdicts counts replies by action.
	Verdicts map[string]map[Verdict]int
	// Faults counts requests by their fault, and those with none under "".
	Faults map[string]int
	// Rechecked counts the calls made after a round's faults had ended.
	Rechecked int
	// Wrong describes each wrong answer, and each that differed after the faults had ended.
	Wrong []string

	mu sync.Mutex
}

// Run holds the trial.
func (trial Trial) Run(t testchain.TB) *Findings {
	w := NewWorld(t)
	answers := [][]Answer{w.Answers(t, trial.Binary, true), w.Answers(t, trial.Binary, false)}
	f := &Findings{Verdicts: map[string]map[Verdict]int{}, Faults: map[string]int{}}
	var starting sync.Mutex // t need not be safe for concurrent use
	Each(trial.Rounds, trial.AtOnce, func(n int) {
		starting.Lock()
		upstream := w.Upstream(t, NodeKind{Plain: n%2 == 0})
		r := round{f, w, answers[n%2], answers[0], Start(t, upstream.Launch(trial.Binary))}
		starting.Unlock()
		defer r.server.Kill()

		seed := trial.Seed<<32 + uint64(n) //nolint:gosec // an index
		upstream.Start(seed)
		r.suffer(seed, trial.Calls)
		faults := upstream.Stop()
		r.recheck()
		f.mu.Lock()
		defer f.mu.Unlock()
		for kind, count := range faults {
			f.Faults[kind] += count
		}
	})
	return f
}

type round struct {
	*Findings
	world *World
	// untraced is the answers on a node that cannot trace.
	answers, untraced []Answer
	server            *Server
}

func (r round) suffer(seed uint64, calls int) {
	rng, picks := seeded(seed), make([]int, calls)
	for i := range picks {
		picks[i] = rng.IntN(len(r.world.Mix))
	}
	Each(calls, 32, func(i int) {
		call := r.world.Mix[picks[i]]
		verdict, difference := r.answers[picks[i]].Judge(r.server.Call(call))
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.Verdicts[call.Action] == nil {
			r.Verdicts[call.Action] = map[Verdict]int{}
		}
		if r.Verdicts[call.Action][verdict]++; verdict == Wrong {
			r.Wrong = append(r.Wrong, fmt.Sprintf("%s\n\t%s", call, difference))
		}
	})
}

// recheck demands every fault-free answer of the same server, so that no fault has stuck in a cache.
func (r round) recheck() {
	// Only resolve_abi asks a source again at once; the other actions leave it alone for ten seconds.
	for _, address := range r.world.Addresses {
		r.server.Call(NewCall("resolve_abi", Input{"address": address}))
	}
	for i, call := range r.world.Mix {
		reply := r.server.Call(call)
		verdict, difference := r.answers[i].Judge(reply)
		// After a 403, a tracing method is left alone for five minutes.
		// How much of a block a replay then skips, which it states, depends on the methods that are left.
		plain := leavesOf(reply).difference(r.untraced[i].now, func(path string) bool {
			return !strings.HasPrefix(r.untraced[i].now[path], "The replay agrees with the receipt without")
		})
		r.mu.Lock()
		if r.Rechecked++; verdict != Same && plain != "" {
			r.Wrong = append(r.Wrong, fmt.Sprintf("after the faults, %s\n\t%s", call, difference))
		}
		r.mu.Unlock()
	}
}
