package resolve

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/internal/text"
)

const secretKey = "SECRETKEY123"

var somewhere = common.HexToAddress("0x5FbDB2315678afecb367f032d93F642f64180aa3")

func only(source, url string) Options {
	switch source {
	case SourceSourcify:
		return Options{SourcifyURL: url}
	case SourceEtherscan:
		return Options{EtherscanURL: url, EtherscanKey: secretKey, EtherscanRate: 1000}
	default:
		return Options{Blockscout: map[uint64]string{1: url}, BlockscoutKey: secretKey}
	}
}

func TestEveryReplyShape(t *testing.T) {
	t.Parallel()
	coin := testchain.Compile(t, proxiesSource)["Coin"]
	const absent, unavailable = "absent", "unavailable"
	throttled := etherscanError("Max calls per sec rate limit reached (3/sec)")
	var wg sync.WaitGroup
	for _, c := range []struct {
		source  string
		want    Confidence // or absent, or unavailable
		replies []canned
	}{
		{SourceSourcify, Verified, []canned{sourcifyFound(coin.ABI, "Coin")}},
		{SourceSourcify, Verified, []canned{{200, fmt.Sprintf(`{"match":"match","abi":%s,"compilation":null,"userdoc":null,"storageLayout":null}`, coin.ABI)}}},
		{SourceSourcify, Verified, []canned{{429, `{"customCode":"too_many_requests"}`}, sourcifyFound(coin.ABI, "Coin")}},
		{SourceSourcify, absent, []canned{sourcifyMiss}},
		{SourceSourcify, absent, []canned{{200, `{"match":"match","abi":null}`}}},
		{SourceSourcify, unavailable, []canned{{404, `{"customCode":"route_not_found","message":"","errorId":"1"}`}}},
		{SourceSourcify, unavailable, []canned{{400, `{"customCode":"unsupported_chain"}`}}},
		{SourceSourcify, unavailable, []canned{{400, `{"customCode":"invalid_parameter"}`}}},
		{SourceSourcify, unavailable, []canned{{429, `{"customCode":"too_many_requests"}`}}},
		{SourceSourcify, unavailable, []canned{{500, `{"customCode":"internal_error"}`}}},
		{SourceSourcify, unavailable, []canned{{200, `{"match":"match","abi":[{"type":"function","name":"a b"}]}`}}},
		{SourceSourcify, unavailable, []canned{{200, `{}`}}},
		{SourceSourcify, unavailable, []canned{blockPage}},

		{SourceEtherscan, Verified, []canned{etherscanFound(coin.ABI, "Coin", "")}},
		{SourceEtherscan, Verified, []canned{throttled, etherscanFound(coin.ABI, "Coin", "")}},
		{SourceEtherscan, Matched, []canned{etherscanFound(coin.ABI, "Coin", deployer.Hex())}},
		{SourceEtherscan, absent, []canned{etherscanMiss}},
		{SourceEtherscan, absent, []canned{etherscanError("Contract source code not verified")}},
		{SourceEtherscan, unavailable, []canned{throttled}},
		{SourceEtherscan, unavailable, []canned{etherscanError("Too many invalid api key attempts, please try again later")}},
		{SourceEtherscan, unavailable, []canned{etherscanError("Invalid API Key (#err2)|" + secretKey)}},
		{SourceEtherscan, unavailable, []canned{etherscanError("Missing or unsupported chainid parameter (required for v2 api)")}},
		{SourceEtherscan, unavailable, []canned{etherscanError("Free API access is not supported for this chain.")}},
		{SourceEtherscan, unavailable, []canned{etherscanError("You are using a deprecated V1 endpoint")}},
		{SourceEtherscan, unavailable, []canned{{200, `{"status":"1","result":[]}`}}},
		{SourceEtherscan, unavailable, []canned{{200, `{"status":"0","result":null}`}}},
		{SourceEtherscan, unavailable, []canned{{403, blockPage.body}}},
		{SourceEtherscan, unavailable, []canned{blockPage}},

		{SourceBlockscout, Verified, []canned{blockscoutFound(coin.ABI, true, false)}},
		{SourceBlockscout, Matched, []canned{blockscoutFound(coin.ABI, false, false)}},
		{SourceBlockscout, absent, []canned{blockscoutFound(coin.ABI, true, true)}},
		{SourceBlockscout, absent, []canned{{200, `{"deployed_bytecode":"0x60","proxy_type":null}`}}},
		{SourceBlockscout, absent, []canned{{404, `{"message":"Not found"}`}}},
		{SourceBlockscout, unavailable, []canned{{404, `{"error":"Network not supported","source":"internal"}`}}},
		{SourceBlockscout, unavailable, []canned{{402, `{"x402Version":1}`}}},
	} {
		wg.Go(func() {
			fake := newFakeSource(t)
			fake.serve(somewhere, c.replies...)
			var log bytes.Buffer
			opts := only(c.source, fake.URL)
			opts.Store, opts.Logger = store.Memory(), slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
			got := offline(opts).Code(t.Context(), 1, somewhere, coin.Runtime)

			want := Provenance{Source: c.source, Confidence: c.want}
			if c.want == absent || c.want == unavailable {
				want = Provenance{Source: SourceBytecode, Confidence: Named}
			}
			if c.want == unavailable {
				want.Unavailable = []string{c.source}
			}
			if fmt.Sprint(got.Provenance) != fmt.Sprint(want) || function(got, transfer).Confidence != want.Confidence {
				t.Errorf("%s %.70s: got %v, want %v", c.source, c.replies[0].body, got.Provenance, want)
			}
			if strings.Contains(fmt.Sprint(got.Notes)+log.String(), secretKey) {
				t.Errorf("the key is shown: %q %s", got.Notes, &log)
			}

			// An answer is cached for the next process, and an outage is not.
			asked := fake.asked()
			fake.serve(somewhere, blockPage)
			offline(opts).Code(t.Context(), 1, somewhere, coin.Runtime)
			if again := fake.asked() > asked; again != (c.want == unavailable) {
				t.Errorf("%s %.70s: asked again: %v", c.source, c.replies[0].body, again)
			}
		})
	}
	wg.Wait()
}

func TestRequestsFollowTheDocs(t *testing.T) {
	t.Parallel()
	code := testchain.Compile(t, proxiesSource)["Coin"].Runtime
	query := "?action=getsourcecode&address=" + somewhere.Hex() + "&apikey=" + secretKey + "&chainid=1&module=contract"
	for _, c := range []struct{ source, base, want string }{
		{SourceSourcify, "/server/", "/server/v2/contract/1/" + somewhere.Hex() + "?fields=abi%2Ccompilation%2Cuserdoc%2Cdevdoc%2CstorageLayout"},
		{SourceEtherscan, "", "/v2/api" + query},
		{SourceEtherscan, "/other/api", "/other/api" + query},
		{SourceBlockscout, "/api/", "/api/v2/smart-contracts/" + somewhere.Hex()}, // the key is only for the hosted API
	} {
		fake := newFakeSource(t)
		offline(only(c.source, fake.URL+c.base)).Code(t.Context(), 1, somewhere, code)
		if got := fake.requests[0].String(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestWhichSourcesAreAsked(t *testing.T) {
	keys := Options{EtherscanKey: "k", BlockscoutKey: "k"}
	for _, c := range []struct {
		opts    Options
		chainID uint64
		want    int
	}{
		{Options{}, 8453, 1}, {keys, 8453, 3}, {keys, chain.LocalID, 0}, {keys, gethDevID, 0},
		{Options{EtherscanKey: "k", BlockscoutKey: "k", Offline: true}, 1, 0},
		{Options{Offline: true, SourcifyURL: "http://127.0.0.1:1", EtherscanURL: "http://127.0.0.1:1"}, chain.LocalID, 2},
	} {
		r := must.Get(New(c.opts))
		if got := len(r.sourcesFor(c.chainID)); got != c.want || (len(r.signatures) == 0) != c.opts.Offline {
			t.Errorf("%+v on chain %d: %d sources and %d signature services", c.opts, c.chainID, got, len(r.signatures))
		}
	}
	if _, err := New(Options{SourcifyURL: "sourcify.example"}); !fault.Is(err, fault.InvalidConfig) {
		t.Errorf("a URL with no scheme: %v", err)
	}
}

func TestNatSpec(t *testing.T) {
	t.Parallel()
	coin, fake := testchain.Compile(t, proxiesSource)["Coin"], newFakeSource(t)
	fake.serve(somewhere, sourcifyFound(coin.ABI, "Coin\n"))
	c := offline(Options{SourcifyURL: fake.URL}).Code(t.Context(), 1, somewhere, coin.Runtime)
	e := function(c, transfer)
	tooPoor, _ := c.Error(selector("TooPoor(uint256)"))
	if c.Name != `Coin\n` || c.Doc != "A coin." || c.Compiler != "solc 0.8.30" || c.StorageLayout == nil || tooPoor.Doc != "Not enough." {
		t.Errorf("got %+v", c)
	}
	if e.Doc != "Sends coins."+text.Clean("\u202e", 20)+" @param coins in base units" || e.Guessed || e.Inputs[1].Name != "coins" || len(e.Behaviour) > 0 {
		t.Errorf("got %+v", e)
	}
}

// No test waits for this grace to end, so a slow machine must not end it.
func init() { graceForBetter = time.Minute }

func TestOrderDecidesNotSpeed(t *testing.T) {
	t.Parallel()
	coin := testchain.Compile(t, proxiesSource)["Coin"]
	verified := etherscanFound(coin.ABI, "Second", "")
	for _, c := range []struct {
		sourcify, etherscan canned
		want                string
	}{
		{sourcifyFound(coin.ABI, "First"), verified, "{sourcify verified []}"},
		{sourcifyMiss, verified, "{etherscan verified []}"},
		{canned{500, ""}, verified, "{etherscan verified [sourcify]}"},
		{sourcifyFound(coin.ABI, "First"), blockPage, "{sourcify verified [etherscan]}"},
	} {
		sourcify, etherscan := newFakeSource(t), newFakeSource(t)
		sourcify.serve(somewhere, c.sourcify)
		etherscan.serve(somewhere, c.etherscan)
		answered := make(chan struct{})
		sourcify.before = func(*http.Request) { <-answered }
		r := offline(Options{SourcifyURL: sourcify.URL, EtherscanURL: etherscan.URL, Observe: func(source, _ string, _ time.Duration) {
			if source == SourceEtherscan {
				close(answered)
			}
		}})
		if got := fmt.Sprint(r.Code(t.Context(), 1, somewhere, coin.Runtime).Provenance); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestASilentSourceDoesNotHoldUpAVerifiedAnswer(t *testing.T) {
	t.Parallel()
	coin := testchain.Compile(t, proxiesSource)["Coin"]
	sourcify, etherscan := newFakeSource(t), newFakeSource(t)
	sourcify.serve(somewhere, sourcifyFound(coin.ABI, "Coin"))
	etherscan.before = func(r *http.Request) { <-r.Context().Done() }
	r := offline(Options{SourcifyURL: sourcify.URL, EtherscanURL: etherscan.URL})
	got := r.Code(t.Context(), 1, somewhere, coin.Runtime).Provenance
	if fmt.Sprint(got) != "{sourcify verified [etherscan]}" || r.sources[1].slowUntil.Load() != 0 {
		t.Errorf("got %v, or only after Etherscan's time ran out", got)
	}
}

func TestAVerifiedABIIsCheckedAgainstTheCode(t *testing.T) {
	t.Parallel()
	all := testchain.Compile(t, proxiesSource)
	resolve := func(entries []byte) *Contract {
		fake := newFakeSource(t)
		fake.serve(somewhere, sourcifyFound(entries, "Published"))
		return offline(Options{SourcifyURL: fake.URL}).Code(t.Context(), 1, somewhere, all["Coin"].Runtime)
	}
	for name, entries := range map[string][]byte{"another contract": all["Counter"].ABI, "a near relative": all["Synth"].ABI, "a proxy": []byte("[]")} {
		c := resolve(entries)
		if c.Provenance.Confidence != Named || c.Name != "" || offers(c, "count()") || offers(c, "setMessageSender(address)") ||
			function(c, transfer).Confidence != Named || !hasNote(c, "does not match the code") {
			t.Errorf("the ABI of %s: %+v", name, c)
		}
	}
	c := resolve([]byte(`["function transfer(address to, uint256 n) returns (bool)"]`))
	if function(c, transfer).Confidence != Verified || function(c, "symbol()").Confidence != Named || !hasNote(c, "lacks (4)") {
		t.Errorf("an ABI that leaves functions out: %+v", c)
	}
}

func TestConfidenceOnChain(t *testing.T) {
	t.Parallel()
	l, sourcify := newLab(t), newFakeSource(t)
	r := offline(Options{SourcifyURL: sourcify.URL})
	coin, twin := l.deploy("Coin"), l.deploy("Coin")
	check := func(what string, address common.Address, want Confidence) *Contract {
		t.Helper()
		c := l.resolve(r, address)
		if c.Provenance.Confidence != want || function(c, transfer).Confidence != want {
			t.Errorf("%s: %v with transfer %s, want %s", what, c.Provenance, function(c, transfer).Confidence, want)
		}
		return c
	}
	check("before any source has the code", twin, Named)

	sourcify.serve(coin, canned{503, ""}, sourcifyFound(l.artifacts["Coin"].ABI, "Coin"))
	if c := check("during an outage", coin, Named); !slices.Equal(c.Provenance.Unavailable, []string{SourceSourcify}) {
		t.Errorf("unavailable: %v", c.Provenance.Unavailable)
	}
	asked := sourcify.asked()
	if must.Get(r.Interface(t.Context(), l.client, coin, chain.BlockRef{})); sourcify.asked() != asked {
		t.Error("a read waited for a source that had just failed")
	}
	check("after the outage", coin, Verified)
	if c := check("the same code elsewhere", twin, Matched); !hasNote(c, "a stranger's") {
		t.Errorf("notes: %q", c.Notes)
	}
	check("behind a standard clone", l.place(minimal, coin), Verified)
	check("a twin behind a standard clone", l.place(minimal, twin), Matched)
	if c := check("behind an unverified proxy", l.proxyTo(coin), Named); c.Name != "Coin" || function(c, transfer).Inputs[1].Name != "coins" || !hasNote(c, "caps") {
		t.Errorf("the implementation's names should be kept: %+v", c)
	}
	proxy := l.proxyTo(coin)
	sourcify.serve(proxy, sourcifyFound(l.artifacts["ERC1967Proxy"].ABI, "ERC1967Proxy"))
	if c := check("behind a verified proxy", proxy, Verified); c.Name != "Coin" || len(c.Notes) > 0 {
		t.Errorf("got %+v", c)
	}
	check("behind a proxy that is verified elsewhere", l.proxyTo(coin), Matched)
}

func TestEtherscanLimitIsShared(t *testing.T) {
	t.Parallel()
	code, fake := testchain.Compile(t, proxiesSource)["Coin"].Runtime, newFakeSource(t)
	fake.fallback = etherscanMiss
	opts := Options{EtherscanURL: fake.URL, EtherscanKey: secretKey, Store: store.Memory()}
	began := time.Now()
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() { offline(opts).Code(t.Context(), 1, common.Address{byte(i)}, code) })
	}
	wg.Wait()
	if took := time.Since(began); fake.asked() != 4 || took < time.Second {
		t.Errorf("%d requests from four processes in %v", fake.asked(), took)
	}
}

func TestABadKeyIsNotTriedIntoALockout(t *testing.T) {
	t.Parallel()
	code, fake := testchain.Compile(t, proxiesSource)["Coin"].Runtime, newFakeSource(t)
	fake.fallback = etherscanError("Invalid API Key")
	r := offline(only(SourceEtherscan, fake.URL))
	for i := range 10 {
		if c := r.Code(t.Context(), 1, common.Address{byte(i)}, code); !hasNote(c, "refused the API key") {
			t.Errorf("notes: %q", c.Notes)
		}
	}
	if fake.asked() != maxRefusals {
		t.Errorf("the key was tried %d times", fake.asked())
	}
}

func TestTheKeyFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	elsewhere := newFakeSource(t)
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusFound))
	defer redirecting.Close()
	checks := offline(only(SourceEtherscan, redirecting.URL)).CheckSources(t.Context(), 1)
	if checks[0].Enabled || !checks[1].Enabled || checks[1].Err == nil || elsewhere.asked() > 0 {
		t.Errorf("%+v, with %d requests elsewhere", checks, elsewhere.asked())
	}
}
