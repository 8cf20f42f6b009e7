package resolve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/pause"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	maxReply    = 32 << 20
	maxInFlight = 16
	// A service gets so long to answer, or shortPatience for a while after it has failed to.
	sourcePatience    = 6 * time.Second
	signaturePatience = 3 * time.Second
	shortPatience     = 1500 * time.Millisecond
	slowFor           = time.Minute
	// maxQueue is the longest that a request waits for its turn under a rate limit.
	maxQueue = 20 * time.Second
	// maxRetryAfter is the longest Retry-After that is waited out.
	maxRetryAfter = 2
)

// Errors about a service are shown to users. They never quote a URL, which may hold a key, nor a reply.
var (
	errThrottled   = errors.New("its rate limit was reached")
	errUnreachable = errors.New("it cannot be reached")
	errGarbled     = errors.New("its reply was not understood")
	errNoChain     = errors.New("it does not serve this chain")
	errBadKey      = errors.New("it refused the API key")
	errTooSlow     = errors.New("no answer in time")
	errTooLarge    = errors.New("its reply is too large")
)

// service is the HTTP side of a source: pacing, time limits, retries and reporting.
type service struct {
	name     string
	logger   *slog.Logger
	observe  func(source, outcome string, d time.Duration)
	client   func() *http.Client
	patience time.Duration

	// pace, if set, waits until a request may be sent; throttled finds a refusal in a 200 reply.
	pace      func(context.Context) error
	throttled func(body []byte) bool

	inFlight  chan struct{}
	slowUntil atomic.Int64
}

func newService(name string, opts Options) *service {
	s := &service{name: name, logger: opts.Logger, observe: opts.Observe, patience: sourcePatience, inFlight: make(chan struct{}, maxInFlight)}
	s.client = sync.OnceValue(func() *http.Client {
		retrying := &retryablehttp.Client{
			HTTPClient: &http.Client{Transport: s, CheckRedirect: sameHost},
			RetryMax:   2, RetryWaitMin: 400 * time.Millisecond, RetryWaitMax: maxRetryAfter * time.Second,
			CheckRetry: retryThrottled, Backoff: retryablehttp.DefaultBackoff, ErrorHandler: retryablehttp.PassthroughErrorHandler,
		}
		return &http.Client{Transport: &retryablehttp.RoundTripper{Client: retrying}, CheckRedirect: sameHost}
	})
	return s
}

// sameHost keeps a key from following a redirect elsewhere.
func sameHost(req *http.Request, via []*http.Request) error {
	if len(via) > 3 || req.URL.Host != via[0].URL.Host || req.URL.Scheme != via[0].URL.Scheme {
		return http.ErrUseLastResponse
	}
	return nil
}

// retryThrottled repeats only what was throttled: when a service is down, the next rung is quicker.
func retryThrottled(_ context.Context, resp *http.Response, _ error) (bool, error) {
	if resp == nil || resp.StatusCode != http.StatusTooManyRequests {
		return false, nil
	}
	wait := resp.Header.Get("Retry-After")
	seconds, err := strconv.Atoi(wait)
	return wait == "" || err == nil && seconds <= maxRetryAfter, nil
}

// RoundTrip makes one attempt. Its time limit starts after the wait for the rate limit.
func (s *service) RoundTrip(req *http.Request) (*http.Response, error) {
	select {
	case s.inFlight <- struct{}{}:
		defer func() { <-s.inFlight }()
	case <-time.After(maxQueue):
		return nil, errTooSlow
	case <-req.Context().Done():
		return nil, errTooSlow
	}
	if s.pace != nil {
		if err := s.pace(req.Context()); err != nil {
			return nil, err
		}
	}
	limit := s.patience
	if time.Now().UnixNano() < s.slowUntil.Load() {
		limit = shortPatience
	}
	ctx, cancel := context.WithTimeout(req.Context(), limit)
	defer cancel()
	resp, body, err := exchange(req.WithContext(ctx))
	if err != nil {
		if ctx.Err() != nil && req.Context().Err() == nil {
			if limit == s.patience {
				s.slowUntil.Store(time.Now().Add(slowFor).UnixNano())
			}
			return nil, errTooSlow
		}
		return nil, err
	}
	s.slowUntil.Store(0)
	if s.throttled != nil && s.throttled(body) {
		resp.StatusCode = http.StatusTooManyRequests
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

func exchange(req *http.Request) (*http.Response, []byte, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	if len(body) > maxReply {
		err = errTooLarge
	}
	return resp, body, err
}

// get decodes the JSON at base, path and query into reply, and returns the status, which is 200, 400 or 404.
func (s *service) get(ctx context.Context, base, path string, query url.Values, reply any) (int, error) {
	location, err := url.Parse(base)
	if err != nil {
		return 0, errUnreachable
	}
	if path != "" {
		location = location.JoinPath(path)
	}
	all := location.Query()
	maps.Copy(all, query)
	location.RawQuery = all.Encode()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return 0, errUnreachable
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "chaintool")
	resp, err := s.client().Do(req)
	if err != nil {
		for _, known := range []error{errTooSlow, errThrottled, errTooLarge, errBadKey} {
			if errors.Is(err, known) {
				return 0, known
			}
		}
		return 0, errUnreachable
	}
	defer resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusOK, http.StatusBadRequest, http.StatusNotFound:
		if json.NewDecoder(resp.Body).Decode(reply) == nil {
			return resp.StatusCode, nil
		}
	case http.StatusTooManyRequests:
		return 0, errThrottled
	}
	return 0, unexpected(resp.StatusCode)
}

func unexpected(status int) error {
	if status == http.StatusOK {
		return errGarbled
	}
	return fmt.Errorf("it answered with HTTP %d", status)
}

func (s *service) report(began time.Time, found bool, err error) {
	outcome := "absent"
	if err != nil {
		outcome = "unavailable"
		s.logger.Debug("source unavailable", "source", s.name, "reason", err)
	} else if found {
		outcome = "found"
	}
	if s.observe != nil {
		s.observe(s.name, outcome, time.Since(began))
	}
}

// pacer spaces requests evenly, across all processes that share the store and the key.
func pacer(shared store.Store, name, key string, perSecond float64) func(context.Context) error {
	turn := make(chan struct{}, 1)
	bucket := name + ":" + fingerprint(key)
	// A tenth is held back, since requests do not arrive as evenly as they leave.
	perSecond *= 0.9
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, maxQueue)
		defer cancel()
		select {
		case turn <- struct{}{}:
			defer func() { <-turn }()
		case <-ctx.Done():
			return errThrottled
		}
		for {
			wait, err := shared.Allow(ctx, bucket, perSecond, 1)
			if err != nil {
				wait = time.Duration(float64(time.Second) / perSecond)
			}
			if pause.For(ctx, wait) != nil {
				return errThrottled
			}
			if wait == 0 || err != nil {
				return nil //nolint:nilerr // without the store, a whole interval has been waited
			}
		}
	}
}

// fingerprint stands for a secret in a cache key.
func fingerprint(secret string) string {
	return fmt.Sprintf("%x", crypto.Keccak256([]byte(secret))[:8])
}

func checkURLs(opts Options) error {
	given := map[string]string{
		"Etherscan": opts.EtherscanURL, "Sourcify": opts.SourcifyURL,
		"the signature service": opts.SignaturesURL, "4byte.directory": opts.FourByteURL,
	}
	for id, instance := range opts.Blockscout {
		given[fmt.Sprint("Blockscout on chain ", id)] = instance
	}
	for name, raw := range given {
		if _, ok := text.WebURL(raw); raw != "" && !ok {
			return fault.New(fault.InvalidConfig, "Give a URL that starts with https:// or http://.", "the URL of %s is not valid", name)
		}
	}
	return nil
}
