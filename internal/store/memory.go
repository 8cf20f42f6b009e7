package store

import (
	"bytes"
	"context"
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	memoryBytes   = 64 << 20
	entryOverhead = 128
)

type memory struct {
	mu       sync.Mutex
	entries  *simplelru.LRU[string, memoryEntry]
	size     int
	maxBytes int
}

type memoryEntry struct {
	value   []byte
	expires time.Time // zero: never
}

// Memory returns a store for one process. Past 64 MiB it drops what was least recently used.
func Memory() Store { return newMemory(memoryBytes) }

func newMemory(maxBytes int) *memory {
	m := &memory{maxBytes: maxBytes}
	// NewLRU fails only for a size below 1. Bytes are the bound here, not entries.
	m.entries, _ = simplelru.NewLRU(math.MaxInt, func(key string, e memoryEntry) {
		m.size -= len(key) + len(e.value) + entryOverhead
	})
	return m
}

func (m *memory) Get(_ context.Context, key string) ([]byte, bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.get(key)
	return value, ok, nil
}

func (m *memory) Set(_ context.Context, key string, value []byte, ttl time.Duration) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.set(key, value, ttl)
	return nil
}

func (m *memory) Delete(_ context.Context, key string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries.Remove(key)
	return nil
}

func (m *memory) Update(_ context.Context, key string, ttl time.Duration, change func([]byte) ([]byte, error)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	old, _ := m.get(key)
	value, err := change(old)
	if err == nil {
		m.set(key, value, ttl)
	}
	return err
}

func (m *memory) Allow(ctx context.Context, key string, perSecond float64, burst int) (time.Duration, error) {
	return allow(ctx, m, key, perSecond, burst)
}

func (m *memory) Close() error { return nil }

func (m *memory) get(key string) ([]byte, bool) {
	e, ok := m.entries.Get(key)
	if ok && !e.expires.IsZero() && !time.Now().Before(e.expires) {
		m.entries.Remove(key)
		return nil, false
	}
	return bytes.Clone(e.value), ok
}

func (m *memory) set(key string, value []byte, ttl time.Duration) {
	e := memoryEntry{value: append([]byte{}, value...)}
	if ttl != 0 {
		e.expires = time.Now().Add(ttl)
	}
	m.entries.Remove(key)
	m.entries.Add(key, e)
	m.size += len(key) + len(value) + entryOverhead
	for m.size > m.maxBytes {
		m.entries.RemoveOldest()
	}
}
