package store

import (
	"bytes"
	"errors"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// eachStore runs test on every backend, with two handles to the same data.
func eachStore(t *testing.T, test func(t *testing.T, a, b Store)) {
	t.Run("memory", func(t *testing.T) {
		s := Memory()
		test(t, s, s)
	})
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "odd ?#% name", "cache.db")
		test(t, closing(t, SQLite(path, Options{})), closing(t, SQLite(path, Options{})))
	})
	t.Run("valkey", func(t *testing.T) {
		server := startValkey(t)
		test(t, server.connect(patient), server.connect(patient))
	})
}

func closing(t *testing.T, s Store) Store {
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func set(t *testing.T, s Store, key, value string, ttl time.Duration) {
	t.Helper()
	if err := s.Set(t.Context(), key, []byte(value), ttl); err != nil {
		t.Fatal(err)
	}
}

func has(t *testing.T, s Store, key string) bool {
	t.Helper()
	_, ok, err := s.Get(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	return ok
}

func expect(t *testing.T, s Store, key, want string) {
	t.Helper()
	got, ok, err := s.Get(t.Context(), key)
	if err != nil || !ok || string(got) != want {
		t.Fatalf("Get(%q) = %q, %v, %v; want %q", key, got, ok, err, want)
	}
}

func increment(old []byte) ([]byte, error) {
	n, _ := strconv.Atoi(string(old))
	return []byte(strconv.Itoa(n + 1)), nil
}

func TestValues(t *testing.T) {
	eachStore(t, func(t *testing.T, a, b Store) {
		if has(t, a, "k") {
			t.Fatal("a new store holds a value")
		}
		for _, value := range []string{"one", "", "\x00\xff'; --", string(bytes.Repeat([]byte("x"), 1<<20))} {
			set(t, a, "k", value, 0)
			expect(t, b, "k", value)
		}
		if err := b.Delete(t.Context(), "k"); err != nil || has(t, a, "k") {
			t.Fatalf("still there after Delete: %v", err)
		}
		set(t, a, "brief", "v", 20*time.Millisecond)
		set(t, a, "long", "v", time.Hour)
		testchain.Eventually(t, "the value expires", func() bool { return !has(t, b, "brief") })
		expect(t, b, "long", "v")
	})
}

func TestUpdateIsAtomic(t *testing.T) {
	eachStore(t, func(t *testing.T, a, b Store) {
		var wg sync.WaitGroup
		for _, s := range []Store{a, b, a, b} {
			wg.Go(func() {
				for range 20 {
					if err := s.Update(t.Context(), "n", time.Hour, increment); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		refusal := errors.New("no")
		err := a.Update(t.Context(), "n", 0, func([]byte) ([]byte, error) { return []byte("lost"), refusal })
		if !errors.Is(err, refusal) {
			t.Errorf("got %v, want the refusal", err)
		}
		expect(t, b, "n", "80")
	})
}

func TestAllow(t *testing.T) {
	eachStore(t, func(t *testing.T, a, b Store) {
		var allowed atomic.Int32
		var wg sync.WaitGroup
		for i := range 12 {
			wg.Go(func() {
				wait, err := []Store{a, b}[i%2].Allow(t.Context(), "slow", 1.0/3600, 5)
				if err != nil || wait > time.Hour || (wait != 0 && wait < 50*time.Minute) {
					t.Errorf("wait %v, %v", wait, err)
				}
				if wait == 0 {
					allowed.Add(1)
				}
			})
		}
		wg.Wait()
		if allowed.Load() != 5 {
			t.Errorf("%d allowed, want the burst of 5", allowed.Load())
		}
		for range 3 {
			testchain.Eventually(t, "the bucket refills", func() bool {
				wait, err := a.Allow(t.Context(), "quick", 50, 1)
				return wait == 0 && err == nil
			})
		}
		if _, err := a.Allow(t.Context(), "none", 0, 1); err == nil {
			t.Error("a rate of zero was accepted")
		}
	})
}

func TestMemoryIsBounded(t *testing.T) {
	s := newMemory(10_000)
	for i := range 100 {
		set(t, s, strconv.Itoa(i), string(make([]byte, 1000)), 0)
		has(t, s, "0")
	}
	if s.size > 10_000 || !has(t, s, "0") || has(t, s, "1") || !has(t, s, "99") {
		t.Errorf("%d bytes in %v", s.size, s.entries.Keys())
	}
}
