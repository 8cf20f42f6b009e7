package resolve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

const (
	etherscanURL = "https://api.etherscan.io/v2/api"
	// etherscanRate is the free plan's calls a second.
	etherscanRate = 3
	// Etherscan blocks an IP address for lockout after six bad keys within that time.
	lockout     = 30 * time.Second
	maxRefusals = 3
)

var errLockedOut = errors.New("it has blocked this address for a while, after too many bad API keys")

func newEtherscan(opts Options) *source {
	s := &source{service: newService(SourceEtherscan, opts), base: func(chainID uint64) string {
		return baseURL(opts.EtherscanURL, etherscanURL, opts.Offline || opts.EtherscanKey == "", chainID)
	}}
	var refusals keyRefusals
	pace := pacer(opts.Store, SourceEtherscan, opts.EtherscanKey, cmp.Or(opts.EtherscanRate, etherscanRate))
	s.pace = func(ctx context.Context) error {
		if refusals.tooMany() {
			return errBadKey
		}
		if err := pace(ctx); err != nil || !refusals.tooMany() {
			return err
		}
		return errBadKey
	}
	s.throttled = func(body []byte) bool {
		// Only a short reply can be a refusal; a long one is source code, which may hold any words.
		var reply etherscanReply
		if len(body) > 1024 || json.Unmarshal(body, &reply) != nil {
			return false
		}
		_, err := reply.document()
		refusals.count(err)
		return errors.Is(err, errThrottled)
	}
	s.find = func(ctx context.Context, base string, chainID uint64, address common.Address) (*document, error) {
		query := url.Values{
			"chainid": {strconv.FormatUint(chainID, 10)}, "module": {"contract"}, "action": {"getsourcecode"}, "address": {address.Hex()},
		}
		if opts.EtherscanKey != "" {
			query.Set("apikey", opts.EtherscanKey)
		}
		path := ""
		if u, err := url.Parse(base); err == nil && strings.Trim(u.Path, "/") == "" {
			path = "v2/api"
		}
		var reply etherscanReply
		if _, err := s.get(ctx, base, path, query, &reply); err != nil {
			return nil, err
		}
		return reply.document()
	}
	return s
}

// etherscanReply has a list in Result on success, and otherwise the reason as a string.
type etherscanReply struct {
	Status string
	Result json.RawMessage
}

const notVerified = "source code not verified"

func (r etherscanReply) document() (*document, error) {
	var reason string
	if json.Unmarshal(r.Result, &reason) == nil {
		return nil, etherscanRefusal(strings.ToLower(reason))
	}
	var rows []struct{ ABI, ContractName, CompilerVersion, SimilarMatch string }
	if r.Status != "1" || json.Unmarshal(r.Result, &rows) != nil || len(rows) == 0 {
		return nil, errGarbled
	}
	row := rows[0]
	if !strings.HasPrefix(strings.TrimSpace(row.ABI), "[") {
		return nil, etherscanRefusal(strings.ToLower(row.ABI))
	}
	doc, err := newDocument(SourceEtherscan, []byte(row.ABI), row.ContractName, row.CompilerVersion)
	if err != nil {
		return nil, errGarbled
	}
	doc.Borrowed = row.SimilarMatch != ""
	return doc, nil
}

// etherscanRefusal returns nil for the one reason that means "not verified".
func etherscanRefusal(reason string) error {
	switch {
	case strings.Contains(reason, notVerified):
		return nil
	case strings.Contains(reason, "rate limit"):
		return errThrottled
	case strings.Contains(reason, "too many invalid api key"):
		return errLockedOut
	case strings.Contains(reason, "invalid api key"):
		return errBadKey
	case strings.Contains(reason, "unsupported chainid"):
		return errNoChain
	case strings.Contains(reason, "not supported for this chain"):
		return errors.New("the API key's plan does not cover this chain")
	default:
		return errGarbled
	}
}

// keyRefusals stops a bad key from being tried so often that the address is blocked.
type keyRefusals struct {
	mu    sync.Mutex
	n     int
	until time.Time
}

func (k *keyRefusals) count(err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Now().After(k.until) {
		k.n = 0
	}
	switch {
	case errors.Is(err, errLockedOut):
		k.n, k.until = maxRefusals, time.Now().Add(lockout)
	case errors.Is(err, errBadKey):
		k.n, k.until = k.n+1, time.Now().Add(lockout)
	}
}

func (k *keyRefusals) tooMany() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.n >= maxRefusals && time.Now().Before(k.until)
}
