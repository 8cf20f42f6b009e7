package resolve

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// Once one source has a verified ABI, those before it in the order get graceForBetter to answer,
// and those after it graceForRest, which only serves to say whether they are up.
var graceForBetter, graceForRest = 2 * time.Second, 500 * time.Millisecond

// gethDevID is the chain of geth --dev and of the demo.
const gethDevID = 1337

// source is a service that holds verified contracts.
type source struct {
	*service
	// base returns the URL to ask about a chain, or "" if the source is not asked about it.
	base func(chainID uint64) string
	// find returns a document, or nil for a contract that is not verified. Any doubt is an error.
	find func(ctx context.Context, base string, chainID uint64, address common.Address) (*document, error)
}

// baseURL prefers the URL that the user gave. No public service knows a development chain.
func baseURL(given, public string, offline bool, chainID uint64) string {
	if given != "" || offline || chainID == chain.LocalID || chainID == gethDevID {
		return given
	}
	return public
}

func (r *Resolver) sourcesFor(chainID uint64) []*source {
	return slices.DeleteFunc(slices.Clone(r.sources), func(s *source) bool { return s.base(chainID) == "" })
}

// inquiry is one question, put to several sources at once.
type inquiry struct {
	replies chan reply
	cancel  context.CancelFunc
}

type reply struct {
	source *source
	doc    *document
	err    error
}

func (r *Resolver) inquire(ctx context.Context, chainID uint64, address common.Address, sources []*source) *inquiry {
	ctx, cancel := context.WithCancel(ctx)
	in := &inquiry{replies: make(chan reply, len(sources)), cancel: cancel}
	for _, s := range sources {
		go func() {
			began := time.Now()
			doc, err := start(func() (*document, error) { return s.find(ctx, s.base(chainID), chainID, address) }).wait(ctx)
			if ctx.Err() == nil {
				s.report(began, doc != nil, err)
			}
			in.replies <- reply{s, doc, err}
		}()
	}
	return in
}

// collect fills in the replies that are still pending. It waits for all, unless one is verified.
func (in *inquiry) collect(replies []reply, code *recovery) {
	defer in.cancel()
	pending := func(r reply) bool { return errors.Is(r.err, errPending) }
	var verifiedAt time.Time
	var deadline <-chan time.Time
	best := len(replies)
	for slices.ContainsFunc(replies, pending) {
		select {
		case <-deadline:
			return
		case got := <-in.replies:
			i := slices.IndexFunc(replies, func(r reply) bool { return r.source == got.source })
			replies[i] = got
			if got.doc != nil && got.doc.rate(code) == Verified {
				if best = min(best, i); verifiedAt.IsZero() {
					verifiedAt = time.Now()
				}
			}
		}
		if !verifiedAt.IsZero() {
			grace := graceForRest
			if slices.ContainsFunc(replies[:best], pending) {
				grace = graceForBetter
			}
			deadline = time.After(time.Until(verifiedAt.Add(grace)))
		}
	}
}

// errPending marks a reply that is still awaited. A source must never give it as its reply.
var errPending = errors.New("no answer in time")

// published returns the best ABI that anyone has verified for this code, if any, and what it is
// worth. Among equals the order of the sources decides, never their speed.
func (r *Resolver) published(ctx context.Context, key codeKey, code *recovery, with effort) (best *document, worth Confidence, outages []outage) {
	verifiedKey, twinKey := cacheKey("verified", key.chainID, key.address, key.hash), cacheKey("twin", key.hash)
	if doc := new(document); r.cache.load(ctx, verifiedKey, doc) {
		return doc, Verified, nil
	}
	keep := keepLong
	for _, got := range r.askSources(ctx, key, code, with) {
		if got.err != nil {
			outages = append(outages, outage{got.source.name, got.err.Error()})
		} else if got.doc != nil && worth.Below(got.doc.rate(code)) {
			best, worth = got.doc, got.doc.rate(code)
			if len(outages) > 0 {
				keep = time.Hour // a source that ranks higher may have it too
			}
		}
	}
	twin := new(document)
	hasTwin := r.cache.load(ctx, twinKey, twin)
	if worth == Verified {
		r.cache.save(ctx, verifiedKey, best, keep)
		if !hasTwin {
			r.cache.save(ctx, twinKey, best, keepLong)
			r.learned.Add(1)
		}
	} else if hasTwin && worth != Matched {
		best, worth = twin, Matched
	}
	return best, worth, outages
}

// askSources returns each source's reply, in order. A reply short of a verified ABI is kept for a
// few minutes, under the source's URL; a failure is not kept.
func (r *Resolver) askSources(ctx context.Context, key codeKey, code *recovery, with effort) []reply {
	replyKey := func(s *source) string {
		return cacheKey("reply", s.name, fingerprint(s.base(key.chainID)), key.chainID, key.address, key.hash)
	}
	var replies []reply
	var unasked []*source
	for _, s := range r.sourcesFor(key.chainID) {
		got := reply{source: s}
		if !r.cache.load(ctx, replyKey(s), &got.doc) {
			got.doc, got.err, unasked = nil, errPending, append(unasked, s)
		}
		replies = append(replies, got)
	}
	if len(unasked) == 0 || with.offline {
		return replies
	}
	in := with.early
	if in == nil {
		in = r.inquire(ctx, key.chainID, key.address, unasked)
	}
	in.collect(replies, code)
	for _, got := range replies {
		if got.err == nil && slices.Contains(unasked, got.source) && (got.doc == nil || got.doc.rate(code) != Verified) {
			r.cache.save(ctx, replyKey(got.source), got.doc, keepAbsent)
		}
	}
	return replies
}
