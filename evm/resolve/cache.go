package resolve

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/internal/store"
)

// cacheVersion is part of every key, and changes with the form of any record.
const cacheVersion = 1

// How long each kind of knowledge is kept.
const (
	keepLong = 30 * 24 * time.Hour
	// keepAbsent is for a source's "no", which a verification can overturn at any moment.
	keepAbsent = 5 * time.Minute
	// keepResult is for a finished result in memory.
	keepResult = time.Minute
	// keepOutage spares reads and simulations a source that has just failed. Resolve asks it again at once.
	keepOutage = 10 * time.Second
)

// cache is the store as the resolver uses it: a failure, or a record that does not parse, is a miss.
type cache struct{ store store.Store }

func cacheKey(kind string, parts ...any) string {
	return fmt.Sprint("resolve:", cacheVersion, ":", kind, parts)
}

func (c cache) load(ctx context.Context, key string, record any) bool {
	data, ok, err := c.store.Get(ctx, key)
	return err == nil && ok && json.Unmarshal(data, record) == nil
}

func (c cache) save(ctx context.Context, key string, record any, ttl time.Duration) {
	if data, err := json.Marshal(record); err == nil {
		_ = c.store.Set(ctx, key, data, ttl)
	}
}

// codeByHash returns code that was seen before. Being found by its hash, it cannot be stale.
func (r *Resolver) codeByHash(ctx context.Context, hash common.Hash) ([]byte, bool) {
	if code, ok := r.codes.Get(hash); ok {
		return code, true
	}
	code, ok, err := r.cache.store.Get(ctx, cacheKey("code", hash))
	if err != nil || !ok || crypto.Keccak256Hash(code) != hash {
		return nil, false
	}
	r.codes.Add(hash, code)
	return code, true
}

func (r *Resolver) keepCode(ctx context.Context, hash common.Hash, code []byte) {
	if known, _ := r.codes.ContainsOrAdd(hash, code); !known {
		_ = r.cache.store.Set(ctx, cacheKey("code", hash), code, keepLong)
	}
}

type hashedCode struct {
	code []byte
	hash common.Hash
}

// hashAt compares code with the last that was seen at an address, which is far quicker than hashing it.
func (r *Resolver) hashAt(key contractKey, code []byte) common.Hash {
	last, ok := r.hashes.Get(key)
	if !ok || !bytes.Equal(last.code, code) {
		last = hashedCode{bytes.Clone(code), crypto.Keccak256Hash(code)}
		r.hashes.Add(key, last)
	}
	return last.hash
}

// shelfLife says how long a result in memory may be used again.
type shelfLife struct {
	expires time.Time
	learned uint64
	// incomplete is set when a source or a call failed.
	incomplete bool
}

func (r *Resolver) usable(life shelfLife, insist bool) bool {
	return time.Now().Before(life.expires) && life.learned == r.learned.Load() && (!insist || !life.incomplete)
}

// limitedBy returns the shorter of two lives.
func (s shelfLife) limitedBy(other shelfLife) shelfLife {
	if other.expires.Before(s.expires) {
		s.expires = other.expires
	}
	s.learned, s.incomplete = min(s.learned, other.learned), s.incomplete || other.incomplete
	return s
}

func (r *Resolver) newShelfLife(incomplete bool) shelfLife {
	keep := keepResult
	if incomplete {
		keep = keepOutage
	}
	return shelfLife{time.Now().Add(keep), r.learned.Load(), incomplete}
}

// thisBuild keys what depends on the program's own tables, so that an upgrade starts afresh.
var thisBuild = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return rand.Text()
	}
	return fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano())
})
