package fork

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// shortRun is how long a run may compute before it must wait for a turn.
const shortRun = 8 * time.Millisecond

// longRuns admits one run fewer than there are processors, so that calls which burn all their gas
// cannot starve the rest of the process.
var longRuns = sync.OnceValue(func() chan struct{} { return make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1)) })

// turn is one attempt's place among the long runs. A short one never takes it.
type turn struct {
	start time.Time
	held  bool
}

func (t *turn) takeIfLong(ctx context.Context) {
	if t.held || time.Since(t.start) < shortRun {
		return
	}
	select {
	case longRuns() <- struct{}{}:
		t.held = true
	case <-ctx.Done():
	}
}

func (t *turn) release() {
	if t.held {
		<-longRuns()
	}
}
