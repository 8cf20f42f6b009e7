package pyth

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"math/big"
	"net/url"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// staleAfter is far above the second or so between a live feed's updates.
const staleAfter = time.Minute

// PriceInput is the input of pyth_fetch_price.
type PriceInput struct {
	PriceFeedID string `json:"priceFeedID" jsonschema:"from pyth_fetch_price_feed"`
}

// Price is the output of pyth_fetch_price. Its numbers are exact decimals in the feed's quote currency.
type Price struct {
	PriceFeedID string `json:"priceFeedID"`
	Price       string `json:"price"`
	// Confidence is half the width of the interval around Price.
	Confidence  string `json:"confidence,omitempty"`
	PublishTime string `json:"publishTime,omitempty"`
	// Stale is set unless the price is known to be under a minute old. A closed market's is older.
	Stale bool `json:"stale"`
}

type update struct {
	ID    string
	Price struct {
		Price, Conf json.Number
		Expo        *int8
		PublishTime int64 `json:"publish_time"`
	}
}

func fetchPrice(h hermes) *action.Action {
	return action.New(action.Spec{
		Name:        "pyth_fetch_price",
		Title:       "Get the latest price of a Pyth feed",
		Description: `Use to get an asset's latest price. Example: the priceFeedID that pyth_fetch_price_feed gave. If stale is true, tell the user when it was published, and ask before acting on it.`,
		Example:     `{"priceFeedID":"ff61491a931112ddf1bd8147cd1b641375f79f5825126d665480874634fd0ace"}`,
	}, func(ctx context.Context, in PriceInput) (*Price, error) {
		id := bareID(in.PriceFeedID)
		if decoded, err := hex.DecodeString(id); err != nil || len(decoded) != 32 {
			return nil, fault.New(fault.InvalidInput, "Get it from pyth_fetch_price_feed.", "%s is not a feed's id, which has 64 hex digits", text.Quote(in.PriceFeedID, 70))
		}
		var reply struct{ Parsed []update }
		if err := h.get(ctx, "/v2/updates/price/latest", url.Values{"ids[]": {id}}, &reply); err != nil {
			return nil, err
		}
		if len(reply.Parsed) == 0 {
			return nil, noFeed()
		}
		latest := reply.Parsed[0].Price
		out := &Price{PriceFeedID: id, Price: scaled(latest.Price, latest.Expo), Confidence: scaled(latest.Conf, latest.Expo), Stale: true}
		if got := reply.Parsed[0].ID; out.Price == "" || got != "" && bareID(got) != id {
			return nil, h.Garbled()
		}
		if latest.PublishTime > 0 {
			published := time.Unix(latest.PublishTime, 0)
			out.PublishTime, out.Stale = published.UTC().Format(time.RFC3339), time.Since(published) > staleAfter
		}
		return out, nil
	})
}

func bareID(id string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(id)), "0x")
}

// scaled writes digits times 10^exponent, or "" if either is missing.
func scaled(digits json.Number, exponent *int8) string {
	small, err := digits.Int64()
	if err != nil || exponent == nil {
		return ""
	}
	n := big.NewInt(small)
	if *exponent >= 0 {
		return n.Mul(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(*exponent)), nil)).String()
	}
	return abi.FormatAmount(n, abi.Unit{Decimals: uint8(-int(*exponent))})
}
