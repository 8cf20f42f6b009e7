package resolve

import (
	"context"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/signatures"
)

const (
	// keepUnnamed is how long a signature service's "no" is kept, and keepNamed its hits.
	keepUnnamed = time.Hour
	keepNamed   = 7 * 24 * time.Hour
	maxHits     = 16
	maxTies     = 4
)

// hit is a text that a service offers for a hash.
type hit struct {
	Text string
	// Rank orders hits, lowest first. Hits of one rank are equally good.
	Rank int
}

// signatureService names selectors and topics, which are given and returned as lower-case hex.
type signatureService struct {
	*service
	base string
	// search returns an entry, perhaps empty, for each hash that it got an answer on.
	search func(ctx context.Context, hashes []string) (map[string][]hit, error)
}

// Lookup returns the known signatures of selectors and topics: the embedded table's, or else the
// signature services', likeliest first. Each has been hashed again, but anyone can make a selector
// collide, so check a candidate against the data. A selector may be a function's or an error's;
// a service's hit is given as both. Events from a service have no indexed flags.
func (r *Resolver) Lookup(ctx context.Context, selectors [][4]byte, topics []common.Hash) abi.ABI {
	var found abi.ABI
	var unknown []string
	collect := func(hash []byte, known []abi.Entry) {
		if found = append(found, known...); len(known) == 0 {
			unknown = append(unknown, hexutil.Encode(hash))
		}
	}
	for _, selector := range selectors {
		collect(selector[:], slices.Concat(signatures.Functions(selector), signatures.Errors(selector)))
	}
	for _, topic := range topics {
		collect(topic[:], signatures.Events(topic))
	}
	ctx, cancel := context.WithTimeout(ctx, codePatience)
	defer cancel()
	for _, s := range r.signatures {
		hits, _ := r.hits(ctx, s, unknown, effort{}) // a name that cannot be had stays unknown
		unknown = slices.DeleteFunc(unknown, func(hash string) bool {
			kinds := []abi.Kind{abi.Function, abi.Error}
			if isTopic(hash) {
				kinds = []abi.Kind{abi.Event}
			}
			for _, h := range hits[hash] {
				for _, kind := range kinds {
					found = append(found, h.entry(kind))
				}
			}
			return len(hits[hash]) > 0
		})
	}
	return found
}

func isTopic(hash string) bool { return len(hash) > len("0x12345678") }

// entry has no name if the text does not parse.
func (h hit) entry(kind abi.Kind) abi.Entry {
	e, _ := abi.ParseSignature(string(kind) + " " + h.Text)
	return abi.Entry{Kind: kind, Name: e.Name, Inputs: e.Inputs}
}

// hits returns what a service has on each hash, best first, without the texts that do not hash to it.
func (r *Resolver) hits(ctx context.Context, s *signatureService, hashes []string, with effort) (map[string][]hit, error) {
	key := func(hash string) string { return cacheKey("signature", fingerprint(s.base), hash) }
	all := map[string][]hit{}
	var unasked []string
	for _, hash := range slices.Compact(slices.Sorted(slices.Values(hashes))) {
		var known []hit
		if r.cache.load(ctx, key(hash), &known) {
			all[hash] = known
		} else {
			unasked = append(unasked, hash)
		}
	}
	if len(unasked) == 0 {
		return all, nil
	}
	if with.offline {
		return all, errPending
	}
	began, anyFound := time.Now(), false
	answered, err := s.search(ctx, unasked)
	for hash, offered := range answered {
		offered = slices.DeleteFunc(offered, func(h hit) bool {
			e := h.entry(abi.Function)
			return e.Name == "" || e.Canonical() != h.Text || e.Topic().Hex()[:len(hash)] != hash
		})
		slices.SortStableFunc(offered, func(a, b hit) int { return a.Rank - b.Rank })
		keep := keepUnnamed
		if all[hash] = offered[:min(len(offered), maxHits)]; len(offered) > 0 {
			keep, anyFound = keepNamed, true
		}
		r.cache.save(ctx, key(hash), all[hash], keep)
	}
	s.report(began, anyFound, err)
	return all, err
}

// nameFromServices names the unnamed among entries, asking each service about what those before it left.
func (r *Resolver) nameFromServices(ctx context.Context, entries []Entry, with effort) (outages []outage) {
	unnamed := func(e Entry) bool { return isUnnamed(e.Entry) && e.Ties == nil }
	for _, s := range r.signatures {
		var hashes []string
		for _, e := range entries {
			if unnamed(e) {
				hashes = append(hashes, e.Label())
			}
		}
		hits, err := r.hits(ctx, s, hashes, with)
		if err != nil {
			outages = append(outages, outage{s.name, err.Error()})
		}
		for i, e := range entries {
			if unnamed(e) {
				entries[i].name(hits[e.Label()], s.name)
			}
		}
	}
	return outages
}

// name takes the best hit that fits the recovered types. If two are equally good, it takes neither.
func (e *Entry) name(hits []hit, source string) {
	var fitting []abi.Entry
	var ranks []int
	for _, h := range hits {
		named, fits := signatures.Apply(e.Entry, h.entry(e.Kind))
		if fits && !slices.ContainsFunc(fitting, func(f abi.Entry) bool { return f.Canonical() == h.Text }) {
			fitting, ranks = append(fitting, named), append(ranks, h.Rank)
		}
	}
	if len(fitting) == 1 || len(fitting) > 1 && ranks[0] < ranks[1] {
		e.Entry, e.Confidence, e.Source, fitting = fitting[0], Named, source, fitting[1:]
	}
	for _, tie := range fitting[:min(len(fitting), maxTies)] {
		e.Ties = append(e.Ties, tie.Canonical())
	}
}
