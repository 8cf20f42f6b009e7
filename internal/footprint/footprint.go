// Package footprint suits the process's use of memory to its life: a command ends before garbage
// matters, and an MCP server spends hours waiting. It changes the whole process, so only package
// cli calls it.
package footprint

import (
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

// firstGCPercent puts the first collection at six times the runtime's 4 MB.
const firstGCPercent = 600

// DelayFirstCollection lets the heap grow to 24 MB before garbage is first collected. Loading the
// program takes most of the usual 4 MB, so any command would otherwise spend a fifth of its time
// on collections. GOGC, if set, wins.
func DelayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstGCPercent)
	// The first collection finds this garbage. A smaller one could share its block with a live object.
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// ShrinkWhenQuiet returns a writer to w. Whenever nothing has been written for a while, the process
// gives back its free heap, until stop is called.
func ShrinkWhenQuiet(w io.Writer, quiet time.Duration) (watched io.Writer, stop func() bool) {
	timer := time.AfterFunc(quiet, func() {
		runtime.GC() // what a sync.Pool holds outlives one collection
		debug.FreeOSMemory()
	})
	return watchedWriter{w, timer, quiet}, timer.Stop
}

type watchedWriter struct {
	out   io.Writer
	timer *time.Timer
	quiet time.Duration
}

func (w watchedWriter) Write(p []byte) (int, error) {
	w.timer.Reset(w.quiet)
	return w.out.Write(p)
}
