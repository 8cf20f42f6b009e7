package registry

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/singleflight"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/pause"
	"github.com/chaintool-go/chaintool/internal/progress"
)

// MaxChanges is the most registrations, updates and retirements that are indexed.
const MaxChanges = 1_000_000

const (
	// A registry in use is polled often enough for its view never to reach maxAge.
	pollEvery, maxAge = 3 * time.Second, 6 * time.Second
	pollFor           = 5 * time.Minute
	// A node that answers within nearby is simply asked every time.
	nearby       = 5 * time.Millisecond
	indexTimeout = 10 * time.Minute
)

// errMoved says that the block being read was replaced meanwhile.
var errMoved = errors.New("the chain was reorganised")

// Registry is one chain's registry. It is safe for concurrent use.
type Registry struct {
	Chain   chain.Chain
	Address common.Address
	Client  *chain.Client

	service *Service
	source  source

	view    atomic.Pointer[View]
	lastUse atomic.Pointer[time.Time]
	polling atomic.Bool
	stale   atomic.Bool
	// read counts the entries of the running refresh, and toRead all that it needs, if known.
	read, toRead atomic.Int64

	// Only the one running refresh touches these.
	refreshing singleflight.Group
	known      *index
	unsaved    int
}

// index is a registry's contents at one block. It is never changed once made.
type index struct {
	Extended bool
	Tools    []*Tool
	// Journal is the extended contract's. Checkpoints stand in for it on the original.
	Journal     []common.Hash
	Checkpoints []checkpoint
}

// Recent returns a view that is at most a few seconds old, which seldom takes a request.
func (r *Registry) Recent(ctx context.Context) (*View, error) {
	now := time.Now()
	r.lastUse.Store(&now)
	notBefore := now.Add(-maxAge)
	if v := r.view.Load(); r.stale.Swap(false) || (v != nil && v.took < nearby) {
		notBefore = now
	}
	v, err := r.await(ctx, notBefore)
	if err == nil && r.polling.CompareAndSwap(false, true) && r.service.enlist() {
		go r.poll()
	}
	return v, err
}

// Fresh returns a view for which the node was asked after this call began.
func (r *Registry) Fresh(ctx context.Context) (*View, error) { return r.await(ctx, time.Now()) }

// ExpectChange makes the next [Registry.Recent] ask the node.
func (r *Registry) ExpectChange() { r.stale.Store(true) }

func (r *Registry) poll() {
	defer r.service.workers.Done()
	defer r.polling.Store(false)
	for time.Since(*r.lastUse.Load()) < pollFor && pause.For(r.service.life, pollEvery) == nil {
		// If this fails the view ages, and the next caller meets the error.
		_, _ = r.Fresh(r.service.life)
	}
}

// await shares one refresh among all callers. It outlives any that give up, so a long first
// index is not lost to one request's deadline.
func (r *Registry) await(ctx context.Context, notBefore time.Time) (*View, error) {
	for {
		if v := r.view.Load(); v != nil && !v.asked.Before(notBefore) {
			return v, nil
		}
		done := r.refreshing.DoChan("", func() (any, error) { return nil, r.refresh() })
		for waiting := true; waiting; {
			select {
			case result := <-done:
				if result.Err != nil {
					return nil, result.Err
				}
				waiting = false
			case <-ctx.Done():
				return nil, ctx.Err()
			case <-time.After(time.Second):
				progress.Report(ctx, int(r.read.Load()), int(r.toRead.Load()), "indexing the registry")
			}
		}
	}
}

func (r *Registry) refresh() error {
	if !r.service.enlist() {
		return context.Canceled
	}
	defer r.service.workers.Done()
	ctx, cancel := context.WithTimeout(r.service.life, indexTimeout)
	defer cancel()
	if r.known == nil {
		r.known = r.load(ctx)
	}
	for range 3 {
		asked := time.Now()
		r.read.Store(0)
		r.toRead.Store(0)
		next, err := r.advance(ctx, r.known)
		took := time.Since(asked)
		if next != nil && next != r.known {
			r.known = next
			r.save(context.WithoutCancel(ctx), next, int(r.read.Load()))
		}
		if err == nil {
			r.view.Store(&View{index: next, registrants: r.source.registrants, asked: asked, took: took})
		}
		if !errors.Is(err, errMoved) {
			return err
		}
	}
	return fault.New(fault.NodeUnavailable, "Try again, or use another node.", "the node's chain kept changing while the registry was read")
}

// advance returns the index at the node's latest block: old itself, after one round trip, if
// nothing has changed. With an error it may return an index that is right but incomplete.
func (r *Registry) advance(ctx context.Context, old *index) (*index, error) {
	var head chain.Header
	var latest chain.BlockRef
	requests := []chain.Request{chain.HeaderRequest(&head, latest), r.call(latest, getJournal(), 0, 0)}
	if !old.Extended {
		requests = append(requests, r.call(latest, getTool(), uint64(len(old.Tools))))
		requests = append(requests, checkpointRequests(old.Checkpoints, 1)...)
	}
	if err := r.Client.Batch(ctx, requests); err != nil {
		return nil, err
	}
	if requests[0].Err != nil {
		return nil, requests[0].Err
	}
	journal, err := returned(requests[1], getJournal())
	switch {
	case err == nil && !old.Extended:
		return r.followJournal(ctx, &index{Extended: true}, head.Number)
	case err == nil && common.BytesToHash(journal[2].([]byte)) == last(old.Journal):
		return old, nil
	case err == nil:
		return r.followJournal(ctx, old, head.Number)
	case !contractFailed(err):
		return nil, err
	case old.Extended: // a development chain that was started afresh
		return r.advance(ctx, &index{})
	case isOutOfBounds(requests[2].Err) && (len(old.Checkpoints) == 0 || last(old.Checkpoints).stands(requests[3])):
		return old, nil
	default:
		return r.followOriginal(ctx, old, head)
	}
}

// last returns the last item, or the zero value if there is none.
func last[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[len(items)-1]
	}
	return item
}
