package fork

import (
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	cachedFacts = 50_000
	cachedCodes = 1_000
	// retryBulkAfter is how long a node that refused state overrides is not asked again.
	retryBulkAfter = 5 * time.Minute
)

// Cache keeps the state that earlier runs read, in under 100 MB. It is safe for concurrent use.
//
// It never makes a result stale. What it holds is a guess that the node must confirm, which takes
// one request where discovery takes several. Only state read from a public node at the very same
// block hash is taken as it is: a development node can change its state with no new block.
type Cache struct {
	mu     sync.Mutex
	facts  *simplelru.LRU[cacheKey, cached]
	codes  *simplelru.LRU[common.Hash, []byte]
	noBulk map[uint64]time.Time
}

type cacheKey struct {
	chainID uint64
	key
}

type cached struct{ word, block common.Hash }

// NewCache returns an empty cache.
func NewCache() *Cache {
	c := &Cache{noBulk: map[uint64]time.Time{}}
	c.facts, _ = simplelru.NewLRU[cacheKey, cached](cachedFacts, nil) // fails only for a size below 1
	c.codes, _ = simplelru.NewLRU[common.Hash, []byte](cachedCodes, nil)
	return c
}

// get returns a guess, or a certain fact if it was read at trusted, which may be zero for none.
func (c *Cache) get(chainID uint64, k key, trusted common.Hash) fact {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.facts.Get(cacheKey{chainID, k})
	if !ok {
		return fact{}
	}
	f := fact{word: entry.word, certainty: guessed, recalled: true}
	if k.kind == kindCode && f.word != types.EmptyCodeHash {
		if f.code, ok = c.codes.Get(f.word); !ok {
			return fact{}
		}
	}
	if entry.block == trusted && trusted != (common.Hash{}) {
		f.certainty = certain
	}
	return f
}

func (c *Cache) put(chainID uint64, block common.Hash, read facts) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for k, f := range read {
		if f.certainty != certain || f.recalled {
			continue
		}
		c.facts.Add(cacheKey{chainID, k}, cached{f.word, block})
		if len(f.code) > 0 {
			c.codes.Add(f.word, f.code)
		}
	}
}

func (c *Cache) refuseBulk(chainID uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.noBulk[chainID] = time.Now()
}

func (c *Cache) allowsBulk(chainID uint64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Since(c.noBulk[chainID]) > retryBulkAfter
}
