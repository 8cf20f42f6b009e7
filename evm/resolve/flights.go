package resolve

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/chaintool-go/chaintool/fault"
)

// flightLimit bounds shared work, which has no one caller's deadline.
const flightLimit = 90 * time.Second

// flights lets overlapping callers share one run of the same work. Unlike with singleflight, the
// work outlives the caller that began it, stops when the last caller leaves, and cannot take the
// process down with a panic.
type flights[K comparable, V any] struct {
	mu      sync.Mutex
	running map[K]*flight[V]
}

type flight[V any] struct {
	*future[V]
	callers int
	cancel  context.CancelFunc
}

func (f *flights[K, V]) do(ctx context.Context, key K, work func(context.Context) (V, error)) (V, error) {
	f.mu.Lock()
	shared := f.running[key]
	if shared == nil {
		detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), flightLimit)
		shared = &flight[V]{cancel: cancel, future: start(func() (V, error) { return work(detached) })}
		if f.running == nil {
			f.running = map[K]*flight[V]{}
		}
		f.running[key] = shared
	}
	shared.callers++
	f.mu.Unlock()

	value, err := shared.wait(ctx)

	f.mu.Lock()
	defer f.mu.Unlock()
	if shared.callers--; shared.callers == 0 {
		shared.cancel()
	}
	if f.running[key] == shared && (shared.callers == 0 || shared.finished()) {
		delete(f.running, key)
	}
	return value, err
}

// future is the result of work that runs in the background.
type future[V any] struct {
	done  chan struct{}
	value V
	err   error
}

func start[V any](work func() (V, error)) *future[V] {
	f := &future[V]{done: make(chan struct{})}
	go func() {
		defer close(f.done)
		defer func() {
			if p := recover(); p != nil {
				f.err = fault.From(fmt.Errorf("resolving failed: %v", p))
			}
		}()
		f.value, f.err = work()
	}()
	return f
}

// wait prefers a result that is there to a context that has ended.
func (f *future[V]) wait(ctx context.Context) (value V, err error) {
	select {
	case <-f.done:
	case <-ctx.Done():
		if !f.finished() {
			return value, fault.From(ctx.Err())
		}
	}
	return f.value, f.err
}

func (f *future[V]) finished() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}
