package resolve

import (
	"context"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
)

// SourceCheck is the state of one ABI source or signature service.
type SourceCheck struct {
	Name string
	// Enabled is false when it is not asked: offline, or with no key or instance for the chain.
	Enabled bool
	// Err is nil if it answered, whether or not it knew.
	Err  error
	Took time.Duration
}

// CheckSources puts one uncached question to every service at once.
func (r *Resolver) CheckSources(ctx context.Context, chainID uint64) []SourceCheck {
	questions := map[string]func() error{}
	for _, s := range r.sourcesFor(chainID) {
		questions[s.name] = func() error {
			_, err := s.find(ctx, s.base(chainID), chainID, stranger)
			return err
		}
	}
	for _, s := range r.signatures {
		questions[s.name] = func() error {
			_, err := s.search(ctx, []string{hexutil.Encode(selTransfer[:])})
			return err
		}
	}
	all := []string{SourceSourcify, SourceEtherscan, SourceBlockscout, SourceSignatures, SourceFourByte}
	checks := make([]SourceCheck, len(all))
	var wg sync.WaitGroup
	for i, name := range all {
		ask, enabled := questions[name]
		if checks[i] = (SourceCheck{Name: name, Enabled: enabled}); enabled {
			wg.Go(func() {
				began := time.Now()
				checks[i].Err = ask()
				checks[i].Took = time.Since(began)
			})
		}
	}
	wg.Wait()
	return checks
}
