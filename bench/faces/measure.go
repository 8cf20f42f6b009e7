//go:build unix

package main

import (
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// Each figure is the median of the runs that fit the budget, within these bounds.
const (
	budget           = 150 * time.Millisecond
	minRuns, maxRuns = 3, 40
)

// cost is what one run takes. cpu and allocated are this process's, so they describe only the library.
type cost struct {
	wall, cpu time.Duration
	allocated uint64
}

// measure runs once to fill caches, and then for the budget.
func measure(run func()) cost {
	run()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var times []time.Duration
	began, cpu := time.Now(), testchain.CPUTime()
	for len(times) < minRuns || (len(times) < maxRuns && time.Since(began) < budget) {
		times = append(times, timed(run))
	}
	cpu = testchain.CPUTime() - cpu
	runtime.ReadMemStats(&after)
	return cost{median(times), cpu / time.Duration(len(times)), (after.TotalAlloc - before.TotalAlloc) / uint64(len(times))}
}

// inTurns returns the median times of two things that run by turns, so that both meet the same
// machine. Each run follows a pause.
func inTurns(runs int, pause time.Duration, first, second func()) (time.Duration, time.Duration) {
	var a, b []time.Duration
	for range runs {
		time.Sleep(pause)
		a = append(a, timed(first))
		time.Sleep(pause)
		b = append(b, timed(second))
	}
	return median(a), median(b)
}

func timed(run func()) time.Duration {
	began := time.Now()
	run()
	return time.Since(began)
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

// ms writes milliseconds, with about as many digits as can be trusted.
func ms(d time.Duration) string {
	decimals := 0
	switch {
	case d < 20*time.Microsecond:
		decimals = 3
	case d < time.Millisecond:
		decimals = 2
	case d < 20*time.Millisecond:
		decimals = 1
	}
	return strconv.FormatFloat(d.Seconds()*1000, 'f', decimals, 64)
}
