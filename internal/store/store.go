// Package store keeps small values under keys: in memory, in a SQLite file that the processes
// of one machine share, or in a Valkey or Redis server that replicas share.
//
// A [Store] may forget anything, so it suits caches and short-lived records. What must last
// goes into a database from [OpenDB].
package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"
)

// Store is a key-value store that is safe for concurrent use. A cache treats an error as a miss.
type Store interface {
	// Get returns the value under key, and whether there is one.
	Get(ctx context.Context, key string) ([]byte, bool, error)
	// Set keeps value for ttl, or with a ttl of 0 until it is evicted.
	Set(ctx context.Context, key string, value []byte, ttl time.Duration) error
	// Delete removes key, if it is there.
	Delete(ctx context.Context, key string) error
	// Update replaces the value with what change makes of it, atomically across processes.
	// old is nil when there is none. change may run more than once and must not use the store.
	// If it fails, nothing is written and its error is returned.
	Update(ctx context.Context, key string, ttl time.Duration, change func(old []byte) ([]byte, error)) error
	// Allow takes one token from the bucket named key. It returns 0 if there was one, and
	// otherwise takes nothing and returns how long it is until there will be.
	Allow(ctx context.Context, key string, perSecond float64, burst int) (retryAfter time.Duration, err error)
	// Close releases the store's files or connections.
	Close() error
}

const bucketPrefix = "rate:"

// tokenInterval is the time in which a bucket gains one token.
func tokenInterval(perSecond float64, burst int) (time.Duration, error) {
	if !(perSecond > 0) || burst < 1 {
		return 0, fmt.Errorf("a rate of %v a second with a burst of %d allows nothing", perSecond, burst)
	}
	return max(time.Duration(float64(time.Second)/perSecond), time.Microsecond), nil
}

// allow is a token bucket on top of Update. It stores one number: when the bucket is full again.
func allow(ctx context.Context, s Store, key string, perSecond float64, burst int) (time.Duration, error) {
	interval, err := tokenInterval(perSecond, burst)
	if err != nil {
		return 0, err
	}
	capacity := interval * time.Duration(burst)
	var wait time.Duration
	err = s.Update(ctx, bucketPrefix+key, capacity, func(old []byte) ([]byte, error) {
		now := time.Now().UnixNano()
		full := now
		if len(old) == 8 {
			full = max(now, int64(binary.BigEndian.Uint64(old)))
		}
		wait = max(0, time.Duration(full-now)+interval-capacity)
		if wait == 0 {
			full += int64(interval)
		}
		return binary.BigEndian.AppendUint64(nil, uint64(full)), nil
	})
	return wait, err
}
