package store

import (
	"net"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// patient keeps a loaded test machine from looking like an outage.
const patient = "?read_timeout=30s&dial_timeout=30s&pool_timeout=30s"

type valkey struct {
	*testchain.Valkey
	t *testing.T
}

func startValkey(t *testing.T) *valkey { return &valkey{testchain.StartValkey(t), t} }

func (v *valkey) connect(query string) Store {
	s, err := Redis("redis://" + v.Address + query)
	must(v.t, err)
	return closing(v.t, s)
}

func TestRedisGoesAwayAndReturns(t *testing.T) {
	server := startValkey(t)
	s := server.connect(patient)
	set(t, s, "k", "v", 0)
	server.Stop()
	if _, _, err := s.Get(t.Context(), "k"); !fault.Is(err, fault.SourceUnavailable) {
		t.Errorf("Get during the outage: %v", err)
	}
	for i, wantWait := range []bool{false, true} {
		if wait, err := s.Allow(t.Context(), "b", 0.001, 1); err != nil || (wait > 0) != wantWait {
			t.Errorf("Allow %d during the outage: %v, %v", i, wait, err)
		}
	}
	server.Start()
	testchain.Eventually(t, "the store is back", func() bool { return s.Set(t.Context(), "k", []byte("again"), 0) == nil })
	expect(t, server.connect(patient), "k", "again")
}

func TestRedisWaitsOnceForASilentServer(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	s, err := Redis("redis://" + silent.Addr().String())
	must(t, err)
	defer s.Close()
	_, _, first := s.Get(t.Context(), "k")
	for range 100 {
		// The very same error shows that no new attempt was made.
		if _, _, err := s.Get(t.Context(), "k"); first == nil || fault.From(err) != fault.From(first) {
			t.Fatalf("first %v, then %v", first, err)
		}
	}
}

func TestRedisURLErrorHidesThePassword(t *testing.T) {
	_, err := Redis("redis://user:hunter2@127.0.0.1:port")
	if !fault.Is(err, fault.InvalidConfig) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
