package resolve

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	signaturesURL = "https://api.4byte.sourcify.dev"
	fourByteURL   = "https://www.4byte.directory"

	// Each service is asked about at most so many hashes for one contract. 4byte.directory takes one a request.
	maxSignatureHashes = 500
	maxFourByteHashes  = 40
	hashesInURL        = 50
	parallelSearches   = 4
)

func signatureServices(opts Options) (services []*signatureService) {
	if base := baseURL(opts.SignaturesURL, signaturesURL, opts.Offline, 0); base != "" {
		s := &signatureService{service: newService(SourceSignatures, opts), base: base}
		s.search = inBatches(hashesInURL, maxSignatureHashes, s.searchSourcify)
		services = append(services, s)
	}
	if base := baseURL(opts.FourByteURL, fourByteURL, opts.Offline, 0); base != "" {
		s := &signatureService{service: newService(SourceFourByte, opts), base: base}
		s.search = inBatches(1, maxFourByteHashes, s.searchFourByte)
		services = append(services, s)
	}
	for _, s := range services {
		s.patience = signaturePatience
	}
	return services
}

type searchFunc = func(ctx context.Context, hashes []string) (map[string][]hit, error)

// inBatches runs search on a few batches at a time, and stops at the first failure.
func inBatches(size, limit int, search searchFunc) searchFunc {
	return func(ctx context.Context, hashes []string) (map[string][]hit, error) {
		// Selectors matter more than topics.
		slices.SortStableFunc(hashes, func(a, b string) int { return len(a) - len(b) })
		var mu sync.Mutex
		all := map[string][]hit{}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(parallelSearches)
		for batch := range slices.Chunk(hashes[:min(len(hashes), limit)], size) {
			group.Go(func() error {
				found, err := search(ctx, batch)
				if err != nil {
					return err
				}
				mu.Lock()
				defer mu.Unlock()
				for _, hash := range batch {
					all[hash] = found[hash]
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil || len(hashes) <= limit {
			return all, err
		}
		return all, errors.New("there are more unnamed entries than it is asked about at once")
	}
}

func (s *signatureService) searchSourcify(ctx context.Context, hashes []string) (map[string][]hit, error) {
	query := url.Values{"filter": {"true"}}
	for _, hash := range hashes {
		name := "function" // errors too
		if isTopic(hash) {
			name = "event"
		}
		query.Set(name, strings.TrimPrefix(query.Get(name)+","+hash, ","))
	}
	type rows map[string][]struct {
		Name                          string
		Filtered, HasVerifiedContract bool
	}
	var reply struct {
		OK     bool
		Result struct{ Function, Event rows }
	}
	status, err := s.get(ctx, s.base, "signature-database/v1/lookup", query, &reply)
	if err != nil {
		return nil, err
	}
	if status != http.StatusOK || !reply.OK {
		return nil, unexpected(status)
	}
	found := map[string][]hit{}
	for _, hash := range hashes {
		for _, row := range slices.Concat(reply.Result.Function[hash], reply.Result.Event[hash]) {
			h := hit{Text: row.Name, Rank: 1}
			if row.HasVerifiedContract {
				h.Rank = 0
			}
			if !row.Filtered {
				found[hash] = append(found[hash], h)
			}
		}
		// The service's order is not defined.
		slices.SortFunc(found[hash], func(a, b hit) int { return strings.Compare(a.Text, b.Text) })
	}
	return found, nil
}

func (s *signatureService) searchFourByte(ctx context.Context, hashes []string) (map[string][]hit, error) {
	hash, path := hashes[0], "api/v1/signatures/"
	if isTopic(hash) {
		path = "api/v1/event-signatures/"
	}
	var reply struct {
		Count   *int
		Results []struct {
			ID   int
			Text string `json:"text_signature"`
		}
	}
	// The oldest come first, since collisions are made after the name that they copy.
	status, err := s.get(ctx, s.base, path, url.Values{"hex_signature": {hash}, "ordering": {"created_at"}}, &reply)
	if err != nil {
		return nil, err
	}
	if status != http.StatusOK || reply.Count == nil {
		return nil, unexpected(status)
	}
	var hits []hit
	for _, row := range reply.Results {
		hits = append(hits, hit{row.Text, row.ID})
	}
	return map[string][]hit{hash: hits}, nil
}
