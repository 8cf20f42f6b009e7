package pyth_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/pyth"
)

const (
	key = "hermes-secret"
	eth = "ff61491a931112ddf1bd8147cd1b641375f79f5825126d665480874634fd0ace"
)

type in = map[string]any

// hermes answers price requests that carry the key with status and body, and lists some feeds to anyone.
func hermes(t *testing.T, givenKey string, status int, body string) *action.Kit {
	feed := func(id, base, quote, symbol string) string {
		return fmt.Sprintf(`{"id":%q,"attributes":{"base":%q,"quote_currency":%q,"symbol":%q,"display_symbol":"%[2]s/%[3]s"}}`, id, base, quote, symbol)
	}
	feeds := map[string][]string{
		"crypto": {feed("1", "ETHFI", "USD", "Crypto.ETHFI/USD"), feed("2", "ETH", "BTC", "Crypto.ETH/BTC"), feed(eth, "ETH", "USD", "Crypto.ETH/USD")},
		"equity": {feed("3", "ON", "USD", "Equity.US.ON/USD.PRE"), feed("4", "ON", "USD", "Equity.US.ON/USD")},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/v2/price_feeds":
			fmt.Fprintf(w, "[%s]", strings.Join(feeds[r.FormValue("asset_type")], ","))
		case r.Header.Get("Authorization") != "Bearer "+key:
			http.Error(w, "unauthorized", http.StatusUnauthorized)
		case r.URL.Path != "/v2/updates/price/latest" || r.FormValue("ids[]") != eth:
			http.NotFound(w, r)
		default:
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}))
	t.Cleanup(server.Close)
	return kitOf(t, pyth.Options{URL: server.URL + "/", APIKey: givenKey, Offline: true})
}

func kitOf(t *testing.T, opts pyth.Options) *action.Kit {
	kit, err := action.NewKit(action.Options{}, pyth.New(opts))
	if err != nil {
		t.Fatal(err)
	}
	return kit
}

func update(id, price string) string {
	return fmt.Sprintf(`{"parsed":[{"id":%q,"price":{%s}}]}`, id, price)
}

func TestFeeds(t *testing.T) {
	kit := hermes(t, "", 0, "")
	for want, input := range map[string]in{
		eth: {"tokenSymbol": "eth"}, "2": {"tokenSymbol": "ETH", "quoteCurrency": "btc"}, "4": {"tokenSymbol": "ON", "assetType": "equity"},
	} {
		if got, err := kit.Run[*pyth.Feed](t.Context(), "pyth_fetch_price_feed", input); err != nil || got.PriceFeedID != want {
			t.Errorf("%v: %+v, %v", input, got, err)
		}
	}
	for code, input := range map[fault.Code]in{fault.NotFound: {"tokenSymbol": "ET"}, fault.InvalidInput: {"tokenSymbol": "ETH", "assetType": "bond"}} {
		if _, err := kit.Run[any](t.Context(), "pyth_fetch_price_feed", input); !fault.Is(err, code) {
			t.Errorf("%v: %v", input, err)
		}
	}
}

func TestPricesAreExact(t *testing.T) {
	for price, want := range map[string]pyth.Price{
		`"price":"184136023127","conf":"177166324","expo":-8,"publish_time":1692110601`: {Price: "1841.36023127", Confidence: "1.77166324", PublishTime: "2023-08-15T14:43:21Z", Stale: true},
		`"price":5,"expo":-2`:                            {Price: "0.05", Stale: true},
		`"price":"-12","expo":3`:                         {Price: "-12000", Stale: true},
		`"price":9007199254740993,"expo":-20`:            {Price: "0.00009007199254740993", Stale: true},
		`"price":"1","expo":0,"publish_time":4102444800`: {Price: "1", PublishTime: time.Unix(4102444800, 0).UTC().Format(time.RFC3339)},
	} {
		want.PriceFeedID = eth
		got, err := hermes(t, key, 200, update(eth, price)).Run[pyth.Price](t.Context(), "pyth_fetch_price", in{"priceFeedID": "0x" + strings.ToUpper(eth)})
		if got != want {
			t.Errorf("%s: %+v, %v", price, got, err)
		}
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		kit  *action.Kit
		id   string
		want string
	}{
		{hermes(t, "", 200, ""), eth, "INVALID_CONFIG: Pyth needs an API key"},
		{hermes(t, key+"x", 200, ""), eth, "INVALID_CONFIG: Pyth refused"},
		{hermes(t, key, 429, ""), eth, "RATE_LIMITED"},
		{hermes(t, key, 503, key), eth, "SOURCE_UNAVAILABLE"},
		{hermes(t, key, 200, "<html>"), eth, "SOURCE_UNAVAILABLE"},
		{hermes(t, key, 200, update(eth, `"price":"5"`)), eth, "SOURCE_UNAVAILABLE"},
		{hermes(t, key, 200, update("ab", `"price":"5","expo":0`)), eth, "SOURCE_UNAVAILABLE"},
		{hermes(t, key, 200, ""), strings.Repeat("0", 64), "NOT_FOUND"},
		{hermes(t, key, 200, ""), "ETH", "INVALID_INPUT"},
	} {
		_, err := c.kit.Run[any](t.Context(), "pyth_fetch_price", in{"priceFeedID": c.id})
		if err == nil || !strings.HasPrefix(err.Error(), c.want) || strings.Contains(err.Error(), key) {
			t.Errorf("want %s, got %v", c.want, err)
		}
	}
}
