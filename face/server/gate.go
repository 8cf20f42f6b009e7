package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
)

const (
	// Bodies above smallBody share largeBodies, since parsing one takes many times its size.
	smallBody   = 32 << 10
	largeBodies = 2 * action.MaxInputBytes
	bodyWait    = 2 * time.Second
	// bodyTime is how long a client may take to send a body.
	bodyTime = 30 * time.Second
	// heavyWait is how long a heavy call waits for its turn.
	heavyWait = 20 * time.Second
	// heavyLanes is how many lanes can be full at once.
	heavyLanes = 4
)

// gate admits work. Reads never wait: they run or are refused. Heavy calls are counted apart and
// wait in a lane for their client and action, so that a flood of them delays only its own lane.
type gate struct {
	limits Limits
	bodies *semaphore.Weighted
	heavy  *semaphore.Weighted

	mu       sync.Mutex
	total    map[bool]int // by whether the calls are heavy
	byClient map[share]int
	lanes    map[laneKey]*lane
}

type share struct {
	client string
	heavy  bool
}

type laneKey struct{ client, action string }

type lane struct {
	running *semaphore.Weighted
	users   int
}

func newGate(limits Limits) *gate {
	return &gate{
		limits: limits,
		bodies: semaphore.NewWeighted(largeBodies),
		heavy:  semaphore.NewWeighted(int64(heavyLanes * limits.Heavy)),
		total:  map[bool]int{}, byClient: map[share]int{}, lanes: map[laneKey]*lane{},
	}
}

func overloaded(format string, args ...any) error {
	return fault.New(fault.Overloaded, "Wait a second and try again, with fewer requests at once.", format, args...)
}

// receive makes room for a request's body, or refuses it before it is read.
func (g *gate) receive(w http.ResponseWriter, r *http.Request) (release func(), err error) {
	size := r.ContentLength
	if size > action.MaxInputBytes {
		return nil, fault.New(fault.LimitExceeded, "Send less in one call.", "the input is larger than %d bytes", action.MaxInputBytes)
	}
	if size == 0 {
		return func() {}, nil
	}
	// net/http lifts the deadline when the body ends. Only a test's recorder cannot set one.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTime))
	if size < 0 {
		size = peekSize(r)
	}
	if size <= smallBody {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), bodyWait)
	defer cancel()
	if g.bodies.Acquire(ctx, size) != nil {
		return nil, overloaded("the server is busy with other large requests")
	}
	return func() { g.bodies.Release(size) }, nil
}

// peekSize returns the size of a body of unstated length if it is small, and else the most it may be.
func peekSize(r *http.Request) int64 {
	start, _ := io.ReadAll(io.LimitReader(r.Body, smallBody+1)) // the next read meets the same error
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), r.Body))
	if len(start) > smallBody {
		return action.MaxInputBytes
	}
	return int64(len(start))
}

// run calls work when the client may have one more call of this action.
func (g *gate) run(ctx context.Context, c client, a *action.Action, work func()) error {
	own := share{c.name, a.Heavy}
	if !g.enter(own) {
		return overloaded("too many calls are in flight")
	}
	defer g.leave(own)
	if !a.Heavy {
		work()
		return nil
	}

	key := laneKey{c.name, a.Name}
	l := g.joinLane(key)
	defer g.leaveLane(key, l)
	turn, cancel := context.WithTimeout(ctx, min(heavyWait, g.limits.Timeout))
	defer cancel()
	for _, slots := range []*semaphore.Weighted{l.running, g.heavy} {
		if err := slots.Acquire(turn, 1); errors.Is(err, context.DeadlineExceeded) {
			return overloaded("too many calls of %s are waiting", a.Name)
		} else if err != nil {
			return err
		}
		defer slots.Release(1)
	}
	work()
	return nil
}

func (g *gate) enter(own share) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.total[own.heavy] >= g.limits.InFlight || 2*g.byClient[own] >= g.limits.InFlight {
		return false
	}
	g.total[own.heavy]++
	g.byClient[own]++
	return true
}

func (g *gate) leave(own share) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.total[own.heavy]--
	if g.byClient[own]--; g.byClient[own] == 0 {
		delete(g.byClient, own)
	}
}

func (g *gate) joinLane(key laneKey) *lane {
	g.mu.Lock()
	defer g.mu.Unlock()
	l := g.lanes[key]
	if l == nil {
		l = &lane{running: semaphore.NewWeighted(int64(g.limits.Heavy))}
		g.lanes[key] = l
	}
	l.users++
	return l
}

func (g *gate) leaveLane(key laneKey, l *lane) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if l.users--; l.users == 0 {
		delete(g.lanes, key)
	}
}
