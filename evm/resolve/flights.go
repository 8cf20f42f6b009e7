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
	// begun is set once the work may have looked at the world.
	begun bool
}

// do joins any run that is under way.
func (f *flights[K, V]) do(ctx context.Context, key K, work func(context.Context) (V, error)) (V, error) {
	f.mu.Lock()
	shared := f.running[key]
	if shared == nil {
		shared = f.launch(ctx, key, work)
	}
	shared.callers++
	f.mu.Unlock()
	return f.await(ctx, key, shared)
}

// fresh joins only a run that has not begun, so its result is never older than the call. All who
// arrive during one run share the next, which begins when that one ends, or else after gather.
func (f *flights[K, V]) fresh(ctx context.Context, key K, gather time.Duration, work func(context.Context) (V, error)) (V, error) {
	f.mu.Lock()
	shared := f.running[key]
	if shared == nil || shared.begun {
		shared = f.launchAfter(ctx, key, shared, gather, work)
	}
	shared.callers++
	f.mu.Unlock()
	return f.await(ctx, key, shared)
}

// launchAfter needs the lock.
func (f *flights[K, V]) launchAfter(ctx context.Context, key K, earlier *flight[V], gather time.Duration, work func(context.Context) (V, error)) *flight[V] {
	var next *flight[V]
	if earlier != nil {
		earlier.callers++ // what it learns also serves the next run
	}
	next = f.launch(ctx, key, func(ctx context.Context) (V, error) {
		if earlier != nil {
			waiting, stop := context.WithTimeout(ctx, gather)
			value, err := f.await(waiting, key, earlier)
			if stop(); fault.Is(err, fault.NodeUnavailable) {
				return value, err // waiting for a dead node once is enough
			}
		}
		f.mu.Lock()
		next.begun = true
		f.mu.Unlock()
		return work(ctx)
	})
	return next
}

// launch needs the lock.
func (f *flights[K, V]) launch(ctx context.Context, key K, work func(context.Context) (V, error)) *flight[V] {
	detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), flightLimit)
	if f.running == nil {
		f.running = map[K]*flight[V]{}
	}
	f.running[key] = &flight[V]{cancel: cancel, future: start(func() (V, error) { return work(detached) })}
	return f.running[key]
}

// await is for one who is counted among the callers.
func (f *flights[K, V]) await(ctx context.Context, key K, shared *flight[V]) (V, error) {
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
