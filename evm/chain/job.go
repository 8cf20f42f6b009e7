package chain

import (
	"bytes"
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chaintool-go/chaintool/internal/pause"
)

const (
	// maxParallel bounds the HTTP requests that one batch has in flight.
	maxParallel = 32
	// longestPause is the longest Retry-After that is waited out.
	longestPause = 10 * time.Second
)

// job takes one batch through rounds of requests until each call has an answer or is given up.
type job struct {
	client  *Client
	pending []*call
	outage  error

	attempts   map[*endpoint]int // rounds that left calls unanswered
	stalls     int               // rounds since the last answer
	stalledFor time.Duration
	parallel   int
}

func (j *job) run(ctx context.Context) error {
	j.parallel = maxParallel
	for len(j.pending) > 0 {
		id := j.client.chainID()
		endpoints := j.client.pool.endpoints(id)
		if len(endpoints) == 0 {
			return j.client.pool.noEndpoint(id)
		}
		e := j.choose(endpoints)
		if err := j.wait(ctx, e); err != nil {
			return err
		}
		j.round(ctx, e)
		if err := ctx.Err(); err != nil {
			return err
		}
		// A node of another chain may just have dropped out, and public ones come in.
		if now := j.client.pool.endpoints(j.client.chainID()); slices.Contains(now, e) {
			j.settle(e, len(now))
		}
	}
	return nil
}

// choose prefers a node that this job has not worn out, and then one in good health.
func (j *job) choose(endpoints []*endpoint) *endpoint {
	cost := func(e *endpoint) int {
		n := 4 * j.attempts[e]
		paused, failedLately := e.health()
		if paused > 0 {
			n += 2
		}
		if paused > longestPause {
			n += 1000
		}
		if failedLately {
			n++
		}
		return n
	}
	return slices.MinFunc(endpoints, func(a, b *endpoint) int { return cost(a) - cost(b) })
}

// wait backs off before a node is asked again, and for as long as it asked.
func (j *job) wait(ctx context.Context, e *endpoint) error {
	delay, _ := e.health()
	if delay > longestPause {
		return e.failure(throttled, "it asks for a pause of %s", delay.Round(time.Second)).fault("")
	}
	if j.attempts[e] > 0 {
		backoff := j.client.pool.timing.backoff << min(j.stalls, 5)
		delay = max(delay, backoff/2+rand.N(backoff)) //nolint:gosec // jitter
	}
	if delay == 0 {
		return nil
	}
	j.stalledFor += delay
	return pause.For(ctx, delay)
}

// round sends the pending calls to one node. The chain id check goes with them, and no answer
// counts unless it passes; only a write waits for it.
func (j *job) round(ctx context.Context, e *endpoint) {
	var calls []*call
	var check *call
	for _, call := range j.pending {
		call.result, call.failure = nil, nil
		if e.refuses(call.Method) {
			call.failure = e.failure(unsupported, "it refused the method earlier")
			continue
		}
		if calls = append(calls, call); call.Method == "eth_chainId" {
			check = call
		}
	}
	want := j.client.id
	if want == 0 && e != j.client.pool.given[0] {
		want = j.client.chainID()
	}
	// A simulation starts by reading the head, and a user's own node may just have been restarted.
	restartMatters := !j.client.Public() && slices.ContainsFunc(calls, func(c *call) bool {
		return c.Method == "eth_getBlockByNumber" && bytes.HasPrefix(c.params, []byte(`["latest"`))
	})
	if check == nil && !restartMatters && !e.needsCheck() && (want == 0 || want == e.chainID.Load()) {
		j.spread(ctx, e, calls)
		return
	}
	first, later := calls, []*call(nil)
	if slices.ContainsFunc(calls, func(c *call) bool { return !repeatable(c.Method) }) {
		first, later, check = nil, calls, nil
	}
	if check == nil {
		check = &call{Request: &Request{Method: "eth_chainId"}, params: []byte("[]")}
		check.alone = len(calls) > 0 && calls[0].alone
		first = append([]*call{check}, first...)
	}
	j.spread(ctx, e, first)
	if failure := e.identify(check, want); failure != nil {
		for _, call := range calls {
			call.result, call.failure = nil, failure
		}
		return
	}
	j.spread(ctx, e, later)
}

// identify reads the node's chain id from check, and compares it with want unless that is 0.
func (e *endpoint) identify(check *call, want uint64) *NodeError {
	if failure := check.failure; failure != nil {
		if failure.outage() || failure.shared {
			return failure
		}
		return e.failure(nodeFailed, "it would not give its chain id: %s", failure.Message)
	}
	var id Quantity
	if id.UnmarshalJSON(check.result) != nil || id.Uint64() == 0 {
		return e.failure(garbled, "it gave no valid chain id")
	}
	e.identified(id.Uint64())
	if want != 0 && id.Uint64() != want {
		return e.failure(anotherChain, "its chain id is %d, not %d", id.Uint64(), want)
	}
	return nil
}

// spread sends calls in as many requests as the node's cap demands, side by side. Once the node
// throttles or refuses one, those not yet sent wait for the next round.
func (j *job) spread(ctx context.Context, e *endpoint, calls []*call) {
	var chunks [][]*call
	var together []*call
	for _, c := range calls {
		if c.alone {
			chunks = append(chunks, []*call{c})
		} else {
			together = append(together, c)
		}
	}
	size, untried := e.batchSize(len(together))
	if untried { // one goes ahead, since a node may charge for every call of the batches that it refuses
		rest := len(together) - size // the last, so that the chain id check is not put at risk
		j.client.exchange(ctx, e, together[rest:])
		together = together[:rest]
		if size, untried = e.batchSize(len(together)); untried {
			size = safeBatch
		}
	}
	chunks = slices.AppendSeq(chunks, slices.Chunk(together, size))
	if len(chunks) == 1 {
		j.client.exchange(ctx, e, chunks[0])
		return
	}
	var stop atomic.Pointer[NodeError]
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(j.parallel, len(chunks)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(chunks)); i = next.Add(1) - 1 {
				if failure := stop.Load(); failure != nil {
					for _, call := range chunks[i] {
						call.failure = failure
					}
					continue
				}
				j.client.exchange(ctx, e, chunks[i])
				if f := chunks[i][0].failure; f != nil && slices.Contains([]verdict{throttled, batchRefused, silent, unreachable}, f.verdict) {
					stop.Store(f)
				}
			}
		})
	}
	workers.Wait()
}

// settle delivers the answers of a round and keeps the calls that are worth another.
func (j *job) settle(e *endpoint, endpoints int) {
	var again []*call
	var wasThrottled, onlyRefused = false, true
	for _, call := range j.pending {
		if call.failure == nil {
			call.failure = e.deliver(call)
		}
		if call.failure == nil {
			j.stalls, j.stalledFor = -1, 0
			continue
		}
		e.learn(call)
		if j.retry(call, endpoints) {
			again = append(again, call)
			wasThrottled = wasThrottled || call.failure.verdict == throttled
			onlyRefused = onlyRefused && call.failure.verdict == batchRefused
			continue
		}
		call.Err = call.failure.fault(call.Method)
		if call.failure.outage() && !call.Optional {
			j.outage = call.Err
		}
	}
	j.pending = again
	j.stalls++
	if wasThrottled {
		j.parallel = max(2, j.parallel/2)
	}
	if !onlyRefused { // a smaller batch can follow at once
		if j.attempts == nil {
			j.attempts = map[*endpoint]int{}
		}
		j.attempts[e]++
	}
}

// deliver decodes a result. One that makes no sense is the node's failure, never a zero.
func (e *endpoint) deliver(c *call) *NodeError {
	if string(c.result) == "null" {
		switch {
		case c.Expected:
			return e.failure(lagging, "%s found nothing", c.Method)
		case essential(c.Method):
			return e.failure(garbled, "it answered %s with null", c.Method)
		}
		return nil
	}
	var err error
	switch target := c.Result.(type) {
	case nil:
	case json.Unmarshaler: // spares long code two more scans
		err = target.UnmarshalJSON(c.result)
	default:
		err = json.Unmarshal(c.result, target)
	}
	if err != nil {
		return e.failure(garbled, "its answer to %s is malformed: %v", c.Method, err)
	}
	return nil
}

func (e *endpoint) learn(c *call) {
	switch f := c.failure; f.verdict {
	case unsupported:
		if !universal(c.Method) && !e.refuses(c.Method) && (c.Optional || (f.Code == -32601 && !f.shared)) {
			e.refuse(c.Method)
		}
	case denied:
		if c.Optional && !universal(c.Method) {
			e.refuse(c.Method)
		} else {
			e.failed()
		}
	case unreachable, silent:
		e.failed()
	}
}

// retry decides whether a failed call gets another round.
func (j *job) retry(c *call, endpoints int) bool {
	f := c.failure
	if c.tries == nil {
		c.tries = map[verdict]int{}
	}
	c.tries[f.verdict]++
	tries := c.tries[f.verdict]
	switch f.verdict {
	case throttled:
		return j.stalledFor < j.client.pool.timing.patience
	case batchRefused:
		return tries < 8
	case unreachable:
		return tries < 3*endpoints
	case anotherChain:
		return tries < endpoints
	}
	if !repeatable(c.Method) {
		return false
	}
	if c.Optional {
		lost := f.verdict == garbled && (c.result == nil || string(c.result) == "null")
		// A method that every node has was only unlucky if a gateway or the whole batch failed.
		unlucky := universal(c.Method) && f.outage() && f.verdict != silent && (f.shared || f.Code == 0 || c.Method == "eth_gasPrice")
		// A node with no finalized or pending block will not catch up.
		lags := f.verdict == lagging && !bytes.HasPrefix(c.params, []byte(`["finalized"`)) && !bytes.HasPrefix(c.params, []byte(`["pending"`))
		return (lost && tries < 5) || ((lags || unlucky) && tries < 4)
	}
	if f.shared && f.verdict != silent {
		// One call of the batch may be spoiling it for the others.
		c.alone = tries > 2 || (tries > 1 && !f.outage())
		return true
	}
	switch f.verdict {
	case garbled:
		return tries < 7
	case nodeFailed, lagging:
		return tries < 5+endpoints
	case pruned, denied: // behind one URL may stand nodes that differ
		return tries < 1+endpoints
	case unsupported, silent:
		return tries < endpoints
	default:
		return false
	}
}
