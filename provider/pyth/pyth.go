// Package pyth provides AgentKit's price actions, over Pyth's Hermes service.
package pyth

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/webapi"
)

// Options say how to reach Hermes.
type Options struct {
	// APIKey is needed for prices.
	APIKey string `toml:"api_key"`
	// URL replaces https://hermes.pyth.network.
	URL string `toml:"url"`
	// Offline refuses every request, unless URL is given.
	Offline bool `toml:"-"`
}

// New returns the provider "pyth". It works with a wallet of any family.
func New(opts Options) action.Provider {
	h := hermes{
		key: opts.APIKey, Name: "Pyth", Setting: "CHAINTOOL_PYTH_URL", URL: opts.URL, Default: "https://hermes.pyth.network", Offline: opts.Offline,
	}
	return action.Provider{Name: "pyth", Description: "Prices from Pyth.", Actions: []*action.Action{fetchPriceFeed(h), fetchPrice(h)}, OptIn: true}
}

type hermes struct {
	webapi.Service
	key string
}

func (h hermes) get(ctx context.Context, route string, query url.Values, out any) error {
	u, err := h.Endpoint(route)
	if err != nil {
		return err
	}
	u.RawQuery = query.Encode()
	header := http.Header{}
	if h.key != "" {
		header.Set("Authorization", "Bearer "+h.key)
	}
	status, body, err := h.Do(ctx, http.MethodGet, u, header, nil)
	switch refused := status == http.StatusUnauthorized || status == http.StatusForbidden; {
	case err != nil:
		return err
	case refused && h.key == "":
		return fault.New(fault.InvalidConfig, "The operator must get one from Pyth and set PYTH_API_KEY; do not ask for it in the conversation.", "Pyth needs an API key")
	case refused:
		return fault.New(fault.InvalidConfig, "The operator must check PYTH_API_KEY, and that its plan covers this feed.", "Pyth refused the API key")
	case status == http.StatusNotFound:
		return noFeed()
	case status == http.StatusTooManyRequests:
		return fault.New(fault.RateLimited, "Wait a minute and try again.", "Pyth is limiting our requests")
	case status != http.StatusOK:
		return fault.New(fault.SourceUnavailable, "Try again later.", "Pyth answered with HTTP status %d", status)
	case json.Unmarshal(body, out) != nil:
		return h.Garbled()
	default:
		return nil
	}
}

func noFeed() error {
	return fault.New(fault.NotFound, "Get the feed's id from pyth_fetch_price_feed.", "Pyth has no such feed")
}
