package resolve

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"golang.org/x/time/rate"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// faultyNode passes calls on to a node, but for those that refuses picks by method and parameters.
func faultyNode(t *testing.T, upstream string, refuses func(method, params string) bool) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := must.Get(io.ReadAll(r.Body))
		isBatch := body[0] == '['
		if !isBatch {
			body = []byte("[" + string(body) + "]")
		}
		var calls, replies []json.RawMessage
		_ = json.Unmarshal(body, &calls)
		for _, raw := range calls {
			var call struct {
				ID, Params json.RawMessage
				Method     string
			}
			_ = json.Unmarshal(raw, &call)
			if refuses(call.Method, string(call.Params)) {
				replies = append(replies, []byte(`{"jsonrpc":"2.0","id":`+string(call.ID)+`,"error":{"code":-32602,"message":"invalid params"}}`))
				continue
			}
			resp, err := http.Post(upstream, "application/json", bytes.NewReader(raw))
			if err != nil {
				return // the test is over
			}
			replies = append(replies, must.Get(io.ReadAll(resp.Body)))
			resp.Body.Close()
		}
		if isBatch {
			_ = json.NewEncoder(w).Encode(replies)
		} else {
			_, _ = w.Write(replies[0])
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestUpgradeIsSeenAtOnce(t *testing.T) {
	t.Parallel()
	l, shared := newLab(t), store.Memory()
	r := offline(Options{Store: shared})
	coin, counter := l.deploy("Coin"), l.deploy("Counter")
	beacon := l.deploy("UpgradeableBeacon", coin, deployer)
	proxy := l.deploy("BeaconProxy", beacon, selDecimals[:])
	if !offers(l.resolve(r, proxy), transfer) {
		t.Fatal("the first implementation is missing")
	}
	var before hexutil.Uint64
	l.Call(t, &before, "eth_blockNumber")
	l.send(beacon, "upgradeTo(address)", counter)
	if recalled := offline(Options{Store: shared}).Recall(t.Context(), l.client, proxy); recalled == nil || !offers(recalled, transfer) {
		t.Errorf("another process recalls %+v", recalled)
	}
	for name, r := range map[string]*Resolver{"another process": offline(Options{Store: shared}), "the same": r} {
		if c := l.resolve(r, proxy); c.Proxy[0].Target != counter || offers(c, transfer) || c.Token != nil {
			t.Errorf("%s sees %+v", name, c.Proxy)
		}
	}
	if c := must.Get(r.Resolve(t.Context(), l.client, proxy, chain.AtNumber(uint64(before)))); c.Proxy[0].Target != coin {
		t.Errorf("at the old block: %+v", c.Proxy)
	}
	if c := r.Recall(t.Context(), l.client, proxy); c.Proxy[0].Target != counter {
		t.Error("an old block displaced the latest")
	}
}

func TestAnotherChainWithTheSameID(t *testing.T) {
	t.Parallel()
	first, second := newLab(t), newLab(t)
	address := first.deploy("Coin")
	if second.deploy("Counter") != address {
		t.Fatal("the contracts should share an address")
	}
	sourcify := newFakeSource(t)
	sourcify.serve(address, sourcifyFound(first.artifacts["Coin"].ABI, "Coin"))
	path := filepath.Join(t.TempDir(), "cache.db")
	process := func() *Resolver {
		disk := store.SQLite(path, store.Options{})
		t.Cleanup(func() { _ = disk.Close() })
		return offline(Options{Store: disk, SourcifyURL: sourcify.URL})
	}
	long := process()
	for _, r := range []*Resolver{long, long, process()} {
		if c := first.resolve(r, address); c.Provenance.Confidence != Verified || c.Token == nil {
			t.Errorf("on the first chain: %+v", c)
		}
		if c := second.resolve(r, address); !c.Provenance.Confidence.Below(Matched) || c.Token != nil || offers(c, transfer) || c.Name != "" {
			t.Errorf("on the second chain: %+v", c)
		}
	}
	second.setCode(address, nil)
	if _, err := long.Resolve(t.Context(), second.client, address, chain.BlockRef{}); !fault.Is(err, fault.NoContract) {
		t.Errorf("after the code is gone: %v", err)
	}
}

func TestWarmResolveDownloadsNoCode(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	proxy := l.proxyTo(l.deploy("Coin"))
	for _, canHash := range []bool{true, false} {
		var downloads, hashings atomic.Int32
		client := clientFor(t, faultyNode(t, l.URL, func(method, params string) bool {
			if method == getCode {
				downloads.Add(1)
			}
			creation := method == ethCall && !strings.Contains(params, `"to"`)
			return creation && hashings.Add(1) > 0 && !canHash
		}))
		r := offline(Options{})
		for range 4 {
			if c := must.Get(r.Resolve(t.Context(), client, proxy, chain.BlockRef{})); !offers(c, transfer) || len(c.Notes) > 0 {
				t.Errorf("got %+v", c)
			}
		}
		want := map[bool][2]int32{true: {2, 3}, false: {8, 1}}[canHash]
		if got := [2]int32{downloads.Load(), hashings.Load()}; got != want {
			t.Errorf("canHash %v: downloads and hashings %v, want %v", canHash, got, want)
		}
	}
}

// junkStore returns the same bytes for every key.
type junkStore struct {
	store.Store
	junk string
}

func (s junkStore) Get(context.Context, string) ([]byte, bool, error) {
	return []byte(s.junk), true, nil
}

func TestJunkInTheCacheCostsSpeedOnly(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	proxy := l.proxyTo(l.deploy("Coin"))
	for _, junk := range []string{"", "\x00junk", "[]", "{}", "null", "7"} {
		if c := l.resolve(offline(Options{Store: junkStore{store.Memory(), junk}}), proxy); !offers(c, transfer) || c.Provenance.Source != SourceBytecode || c.Provenance.Confidence != Named {
			t.Errorf("with %q: %+v", junk, c.Provenance)
		}
	}
}

func TestConcurrentRequestsShareTheWork(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	coin := l.deploy("Coin")
	var downloads atomic.Int32
	release := make(chan struct{})
	client := clientFor(t, faultyNode(t, l.URL, func(method, _ string) bool {
		if <-release; method == getCode {
			downloads.Add(1)
		}
		return false
	}))
	sourcify := newFakeSource(t)
	r := offline(Options{SourcifyURL: sourcify.URL})

	// The caller that began the work leaves, and the others still get their answer.
	impatient, leave := context.WithCancel(t.Context())
	left := start(func() (*Contract, error) { return r.Resolve(impatient, client, coin, chain.BlockRef{}) })
	testchain.Eventually(t, "the first caller waits", func() bool { return begun(r) })
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			if c, err := r.Resolve(t.Context(), client, coin, chain.BlockRef{}); err != nil || !offers(c, transfer) {
				t.Errorf("got %v", err)
			}
		})
	}
	testchain.Eventually(t, "all callers wait", func() bool { return waitingForNext(r) == 20 })
	leave()
	if _, err := left.wait(t.Context()); !fault.Is(err, fault.Canceled) {
		t.Errorf("the caller that left got %v", err)
	}
	close(release)
	wg.Wait()
	if downloads.Load() != 1 || sourcify.asked() != 1 {
		t.Errorf("%d downloads and %d questions to the source", downloads.Load(), sourcify.asked())
	}
}

func TestALateRequestDoesNotInheritAnOldTarget(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	coin, counter := l.deploy("Coin"), l.deploy("Counter")
	proxy := l.proxyTo(coin)
	reached, release := make(chan struct{}), make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if strings.HasSuffix(req.URL.Path, coin.Hex()) {
			reach()
			<-release
		}
		_, _ = io.WriteString(w, `{"match":null}`)
	}))
	defer slow.Close()
	r := offline(Options{SourcifyURL: slow.URL})
	resolve := func() (*Contract, error) { return r.Resolve(t.Context(), l.client, proxy, chain.BlockRef{}) }

	start(resolve)
	<-reached
	l.setSlot(proxy, slotImplementation, counter)
	late := start(resolve)
	testchain.Eventually(t, "the late caller waits", func() bool { return late.finished() || waitingForNext(r) == 1 })
	close(release)
	if c := must.Get(late.wait(t.Context())); c.Proxy[0].Target != counter {
		t.Errorf("a request made after the upgrade got %+v", c.Proxy)
	}
}

func latestFlight(r *Resolver) flight[*Contract] {
	r.resolving.mu.Lock()
	defer r.resolving.mu.Unlock()
	for _, f := range r.resolving.running {
		return *f
	}
	return flight[*Contract]{}
}

func begun(r *Resolver) bool { return latestFlight(r).begun }

func waitingForNext(r *Resolver) int {
	if f := latestFlight(r); !f.begun {
		return f.callers
	}
	return 0
}

// inDemand makes the contract's last reading stand in for good, as it does in a burst.
func inDemand(r *Resolver, client *chain.Client, address common.Address) {
	last := r.inMemory(client, address)
	last.fresh, last.taken = rate.NewLimiter(0, 0), time.Now().Add(time.Hour)
}

func TestABurstMissesNoUpgrade(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	coin, counter := l.deploy("Coin"), l.deploy("Counter")
	proxy, account := l.proxyTo(coin), l.place("ef0100<A>", coin)
	for name, c := range map[string]struct {
		address common.Address
		upgrade func()
		calls   int32
	}{
		"no proxy": {address: coin},
		"a slot":   {proxy, func() { l.setSlot(proxy, slotImplementation, counter) }, 1},
		"EIP-7702": {account, func() { l.setCode(account, types.AddressToEIP7702Delegation(counter)) }, 1},
	} {
		var calls atomic.Int32
		client := clientFor(t, faultyNode(t, l.URL, func(method, _ string) bool { return method != "eth_chainId" && calls.Add(1) < 0 }))
		r := offline(Options{})
		must.Get(r.Routed(t.Context(), client, c.address, nil))
		inDemand(r, client, c.address)
		calls.Store(0)
		if got := must.Get(r.Routed(t.Context(), client, c.address, nil)); !offers(got, transfer) || calls.Load() != c.calls {
			t.Errorf("%s: %d calls to the node, want %d", name, calls.Load(), c.calls)
		}
		if c.upgrade == nil {
			continue
		}
		if must.Get(r.Routed(t.Context(), client, c.address, func(*Contract) bool { return true })); calls.Load() != c.calls {
			t.Errorf("%s: the node was asked for a caller to whom any target is the same", name)
		}
		c.upgrade()
		if got := must.Get(r.Routed(t.Context(), client, c.address, nil)); got.Proxy[0].Target != counter || got.Token != nil {
			t.Errorf("%s: after the upgrade got %+v and %+v", name, got.Proxy, got.Token)
		}
	}
}

func TestFreshWorkIsSharedOnlyBeforeItBegins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var f flights[string, int32]
		var runs atomic.Int32
		ask := func() *future[int32] {
			defer synctest.Wait()
			return start(func() (int32, error) {
				return f.fresh(t.Context(), "key", time.Second, func(context.Context) (int32, error) {
					defer time.Sleep(time.Minute)
					return runs.Add(1), nil
				})
			})
		}
		asked := []*future[int32]{ask(), ask(), ask()}
		time.Sleep(2 * time.Second) // the second run has tired of waiting for the first
		asked = append(asked, ask())
		for i, want := range []int32{1, 2, 2, 3} {
			if got := must.Get(asked[i].wait(t.Context())); got != want {
				t.Errorf("caller %d got run %d, want %d", i, got, want)
			}
		}
	})
}

func TestAStoredAnalysisIsUsedAndIsTheSame(t *testing.T) {
	t.Parallel()
	l, shared := newLab(t), store.Memory()
	var code hexutil.Bytes
	l.Call(t, &code, getCode, l.deploy("Coin"), "latest")
	hash := crypto.Keccak256Hash(code)
	first := offline(Options{Store: shared}).recover(hash, code)
	want := fmt.Sprint(*first.Result, first.entries())
	// With no code to analyse, the answer can only come from the store.
	second := offline(Options{Store: shared}).recover(hash, nil)
	if got := fmt.Sprint(*second.Result, second.entries()); got != want || len(second.Functions) == 0 {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
