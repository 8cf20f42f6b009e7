//go:build unix

package acceptance

import (
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
)

// The ways in which a request is harmed.
const (
	timeOut       = "time out"
	throttle      = "throttle"
	throttleItems = "throttle part of a batch"
	lag           = "lag"
	lagItems      = "lag in part of a batch"
	reorder       = "reorder"
	dropItems     = "drop part of a batch"
	truncate      = "truncate"
	html          = "HTML"
)

var (
	sourceFaults = []string{timeOut, throttle, truncate, html}
	nodeFaults   = []string{timeOut, throttle, throttleItems, lag, lagItems, reorder, dropItems, truncate, html}
)

// Saboteur chooses the requests that are harmed, and how.
type Saboteur struct {
	mu     sync.Mutex
	rng    *rand.Rand // nil while there are no faults
	counts map[string]int
}

// Start harms a fifth of the requests from now on.
func (s *Saboteur) Start(seed uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rng, s.counts = seeded(seed), map[string]int{}
}

// Stop ends the faults, and returns how many requests met each. Those that met none are under "".
func (s *Saboteur) Stop() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rng = nil
	return maps.Clone(s.counts)
}

func (s *Saboteur) draw(kinds []string) (h harm) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rng == nil {
		return h
	}
	if s.rng.IntN(5) == 0 {
		h = harm{kinds[s.rng.IntN(len(kinds))], seeded(s.rng.Uint64())}
	}
	s.counts[h.kind]++
	return h
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) } //nolint:gosec // runs must repeat

// harm is what befalls one request. Its zero value is none.
type harm struct {
	kind string
	rng  *rand.Rand
}

func (h harm) rearrange(batch []rpcRequest) []rpcRequest {
	if h.kind == reorder || h.kind == dropItems {
		h.rng.Shuffle(len(batch), func(i, j int) { batch[i], batch[j] = batch[j], batch[i] })
	}
	if h.kind == dropItems {
		return batch[:h.rng.IntN(len(batch))]
	}
	return batch
}

func (h harm) write(w http.ResponseWriter, r *http.Request, status int, body ...[]byte) {
	w.Header().Set("Content-Type", "application/json")
	switch h.kind {
	case timeOut:
		<-r.Context().Done()
		return
	case throttle:
		if h.rng.IntN(8) == 0 {
			w.Header().Set("Retry-After", "1")
		}
		status, body = http.StatusTooManyRequests, [][]byte{[]byte("{"), rpcError(429, "Too many requests"), []byte("}")}
	case truncate:
		whole := slices.Concat(body...)
		if h.rng.IntN(2) == 0 { // the connection breaks, or a gateway passes the stump on as whole
			w.Header().Set("Content-Length", strconv.Itoa(len(whole)))
		}
		body = [][]byte{whole[:h.rng.IntN(len(whole))]}
	case html:
		w.Header().Set("Content-Type", "text/html")
		statuses := []int{http.StatusOK, http.StatusForbidden, http.StatusNotFound, http.StatusBadGateway, http.StatusServiceUnavailable}
		status, body = statuses[h.rng.IntN(len(statuses))], [][]byte{[]byte("<!DOCTYPE html><title>Just a moment...</title>")}
	}
	w.WriteHeader(status)
	_, _ = (*net.Buffers)(&body).WriteTo(w)
}
