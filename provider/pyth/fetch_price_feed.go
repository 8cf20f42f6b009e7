package pyth

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// maxOthers is how many further feeds a reply names.
const maxOthers = 8

// FeedInput is the input of pyth_fetch_price_feed.
type FeedInput struct {
	TokenSymbol   string `json:"tokenSymbol"`
	QuoteCurrency string `json:"quoteCurrency,omitempty" jsonschema:"USD by default"`
	AssetType     string `json:"assetType,omitempty" jsonschema:"crypto (the default), equity, fx or metal"`
}

// Feed is the output of pyth_fetch_price_feed.
type Feed struct {
	PriceFeedID   string `json:"priceFeedID"`
	TokenSymbol   string `json:"tokenSymbol"`
	QuoteCurrency string `json:"quoteCurrency"`
	FeedType      string `json:"feedType"`
	// Others maps the symbols of further feeds of the pair, such as those outside market hours, to their ids.
	Others map[string]string `json:"others,omitempty"`
}

type listing struct {
	ID         string
	Attributes struct {
		Base          string
		QuoteCurrency string `json:"quote_currency"`
		Symbol        string
		DisplaySymbol string `json:"display_symbol"`
	}
}

// rank puts the feeds of an equity's extra trading sessions last.
func (l listing) rank() int {
	_, session, _ := strings.Cut(l.Attributes.Symbol[strings.LastIndexByte(l.Attributes.Symbol, '/')+1:], ".")
	return min(len(session), 1)
}

func fetchPriceFeed(h hermes) *action.Action {
	return action.New(action.Spec{
		Name:        "pyth_fetch_price_feed",
		Title:       "Find a Pyth price feed",
		Description: `Use first, to get the priceFeedID that pyth_fetch_price takes. Example: tokenSymbol "ETH". Ask the user if it is unclear whether a coin or a share is meant.`,
		Example:     `{"tokenSymbol":"ETH"}`,
	}, func(ctx context.Context, in FeedInput) (*Feed, error) {
		base, quote := strings.TrimSpace(in.TokenSymbol), cmp.Or(strings.TrimSpace(in.QuoteCurrency), "USD")
		kind := cmp.Or(strings.ToLower(strings.TrimSpace(in.AssetType)), "crypto")
		if !slices.Contains([]string{"crypto", "equity", "fx", "metal"}, kind) {
			return nil, fault.New(fault.InvalidInput, "Give crypto, equity, fx or metal.", "%s is not an assetType", text.Quote(in.AssetType, 40))
		}
		if base == "" || len(base) > 64 {
			return nil, fault.New(fault.InvalidInput, `Give a ticker such as "ETH".`, "tokenSymbol must have 1 to 64 characters")
		}
		var feeds []listing
		if err := h.get(ctx, "/v2/price_feeds", url.Values{"query": {base}, "asset_type": {kind}}, &feeds); err != nil {
			return nil, err
		}
		feeds = slices.DeleteFunc(feeds, func(l listing) bool {
			return !strings.EqualFold(l.Attributes.Base, base) || !strings.EqualFold(l.Attributes.QuoteCurrency, quote)
		})
		if len(feeds) == 0 {
			return nil, fault.New(fault.NotFound, "Check tokenSymbol, quoteCurrency and assetType.",
				"Pyth has no %s feed for %s", kind, text.Quote(base+"/"+quote, 80))
		}
		slices.SortStableFunc(feeds, func(a, b listing) int { return a.rank() - b.rank() })
		best := feeds[0].Attributes
		out := &Feed{
			PriceFeedID: text.Clean(feeds[0].ID, 66), TokenSymbol: text.Clean(best.Base, 64), QuoteCurrency: text.Clean(best.QuoteCurrency, 64),
			FeedType: text.Clean(cmp.Or(best.DisplaySymbol, best.Symbol), 64), Others: map[string]string{},
		}
		for _, other := range feeds[1:min(len(feeds), 1+maxOthers)] {
			out.Others[text.Clean(other.Attributes.Symbol, 64)] = text.Clean(other.ID, 66)
		}
		return out, nil
	})
}
