package chain

import (
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	// safeBatch is a size that nearly every public node accepts.
	safeBatch = 10
	// largeBatch is the most that is tried when safe batches cannot all travel at once.
	largeBatch = 100

	// recheckAfter bounds how long a hosted node that turns to another chain goes unnoticed.
	recheckAfter = 10 * time.Second
	// forgetAfter is how long a refused method or a failed node is avoided.
	forgetAfter = 5 * time.Minute
)

// endpoint is one URL and what has been learned about it.
type endpoint struct {
	url     string
	host    string   // safe to show
	secrets []string // parts of the URL that may be a key

	chainID  atomic.Uint64 // 0 until the node has said
	lastID   atomic.Uint64
	answered atomic.Uint64 // counts replies, as a sign of life

	mu          sync.Mutex
	checkedAt   time.Time
	failedAt    time.Time
	pausedUntil time.Time
	batchCap    int // 0 until a batch was refused
	batchTaken  int // the largest that was answered
	refused     map[string]time.Time
}

func newEndpoints(urls []string) ([]*endpoint, error) {
	endpoints := make([]*endpoint, len(urls))
	for i, raw := range urls {
		raw = strings.TrimSpace(raw)
		if strings.HasPrefix(raw, "localhost:") || strings.HasPrefix(raw, "127.0.0.1:") {
			raw = "http://" + raw
		}
		u, ok := text.WebURL(raw)
		if !ok || u.Hostname() == "" {
			// The text itself is left out: it may hold a key.
			return nil, fault.New(fault.InvalidConfig,
				"Give a URL that starts with http:// or https://; WebSocket and IPC endpoints are not supported.",
				"node URL number %d is not an HTTP URL", i+1)
		}
		e := &endpoint{url: raw, secrets: secretsOf(u), refused: map[string]time.Time{}}
		e.host = e.redact(u.Host)
		endpoints[i] = e
	}
	return endpoints, nil
}

// secretsOf finds what may be a key: credentials, and long words in the path, query or host.
func secretsOf(u *url.URL) []string {
	var secrets []string
	add := func(minLength int, words ...string) {
		for _, word := range words {
			if len(word) >= minLength {
				secrets = append(secrets, word, url.QueryEscape(word))
			}
		}
	}
	password, _ := u.User.Password()
	add(3, password, u.User.Username())
	add(6, strings.Split(u.Path, "/")...)
	for name, values := range u.Query() {
		add(4, values...)
		add(16, name)
	}
	if net.ParseIP(u.Hostname()) == nil {
		add(24, strings.Split(u.Hostname(), ".")...)
	}
	return secrets
}

// redact removes the URL's secrets from text that a node or the network stack wrote.
func (e *endpoint) redact(s string) string {
	for _, secret := range e.secrets {
		s = strings.ReplaceAll(s, secret, "***")
	}
	return s
}

// batchSize is how many of n calls to put in one request; untried is set if the node may well refuse that.
func (e *endpoint) batchSize(n int) (size int, untried bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.batchCap > 0:
		return e.batchCap, false
	case n <= safeBatch*maxParallel:
		return safeBatch, false
	default:
		return largeBatch, e.batchTaken < largeBatch
	}
}

func (e *endpoint) took(size int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.batchTaken = max(e.batchTaken, size)
}

// shrink notes that a batch of that size was refused. stated is the cap that the node named, or 0.
func (e *endpoint) shrink(size, stated int) {
	next := max(1, size/2)
	switch {
	case stated > 0 && stated < size:
		next = stated
	case size > safeBatch:
		next = safeBatch
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.batchCap == 0 || next < e.batchCap {
		e.batchCap = next
	}
}

// doubt has the next request check the chain id of a node that is reached without TLS: a development
// node may be restarted on another chain at any moment, and charges nothing for the question.
func (e *endpoint) doubt() {
	if strings.EqualFold(e.url[:len("http:")], "http:") {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.checkedAt = time.Time{}
	}
}

func (e *endpoint) needsCheck() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Since(e.checkedAt) > recheckAfter
}

func (e *endpoint) identified(id uint64) {
	e.chainID.Store(id)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.checkedAt = time.Now()
}

// failed sends the endpoint to the back of the queue. What answers there next may be another node.
func (e *endpoint) failed() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failedAt, e.checkedAt = time.Now(), time.Time{}
}

// pause honours Retry-After, for every caller.
func (e *endpoint) pause(d time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if until := time.Now().Add(d); until.After(e.pausedUntil) {
		e.pausedUntil = until
	}
}

// health returns how long the endpoint asked to be left alone, and whether it failed lately.
func (e *endpoint) health() (pause time.Duration, failedLately bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return max(0, time.Until(e.pausedUntil)), time.Since(e.failedAt) < forgetAfter
}

func (e *endpoint) refuse(method string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.refused[method] = time.Now()
}

func (e *endpoint) refuses(method string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Since(e.refused[method]) < forgetAfter
}
