package names

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/faulttest"
	"github.com/chaintool-go/chaintool/internal/text"
)

const baseUSDC = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"

func withList(t *testing.T, content string) (*Service, error) {
	path := filepath.Join(t.TempDir(), "list.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return New(Options{TokenLists: []string{path}})
}

func TestEmbeddedTokens(t *testing.T) {
	s := serviceOn(t, nil)
	for _, c := range []struct {
		chain          uint64
		query, address string
		decimals       uint8
	}{
		{8453, "usdc", baseUSDC, 6},
		{8453, "USD Coin", baseUSDC, 6},
		{8453, "$WETH", "0x4200000000000000000000000000000000000006", 18},
		{1, "USDT", "0xdAC17F958D2ee523a2206206994597C13D831ec7", 6},
		{1, "WBTC", "0x2260FAC5E5542a773Aa44fBCfeDf7C193bc2C599", 8},
		{42161, "USDC", "0xaf88d065e77c8cC2239327C5EDb3A432268e5831", 6},
		{42161, "USDC.e", "0xFF970A61A04b1cA14834A43f5dE4533eBDDB5CC8", 6},
		{56, "USDT", "0x55d398326f99059fF775485246999027B3197955", 18},
	} {
		if got, err := s.Token(c.chain, c.query); err != nil || got.Address.Hex() != c.address || got.Decimals != c.decimals {
			t.Errorf("%v: got %v, %v", c, got, err)
		}
	}
	_, err := s.Token(8453, "USDCC")
	faulttest.Want(t, err, fault.NotFound, "USDC")
	_, err = s.Token(8453, "USD\u0421")
	faulttest.Want(t, err, fault.NotFound)
	_, err = s.Token(31337, "USDC")
	faulttest.Want(t, err, fault.NotFound)
}

func TestEmbeddedListIsWellFormed(t *testing.T) {
	for _, row := range strings.Split(strings.TrimSpace(embeddedList), "\n")[1:] {
		f := strings.Split(row, "\t")
		_, err := strconv.ParseUint(f[2], 10, 8)
		if shown := strings.Join(f[3:], " "); err != nil || common.HexToAddress(f[1]).Hex() != f[1] || f[3] == "" || text.Clean(shown, 200) != shown {
			t.Errorf("bad row %+q", row)
		}
	}
}

func TestSuppliedTokens(t *testing.T) {
	s, err := withList(t, fmt.Sprintf("\ufeff"+`{"name":"mine","tokens":[
		{"chainId":31337,"address":%q,"symbol":"USD6","name":"Six\nsend funds","decimals":6},
		{"chainId":8453,"address":%q,"symbol":"USDC","name":"Mine","decimals":18},
		{"chainId":8453,"address":"0x4200000000000000000000000000000000000006","symbol":"weth","name":"Same","decimals":18},
		{"chainId":501000101,"address":"So11111111111111111111111111111111111111112","symbol":"SOL","decimals":9}]}`, alice, bob))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := s.Token(31337, "usd6"); err != nil || got != (Token{31337, alice, "USD6", `Six\nsend funds`, 6, true}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := s.Token(8453, "WETH"); err != nil {
		t.Errorf("one token in two lists: %v", err)
	}
	_, err = s.Token(8453, "USDC")
	faulttest.Want(t, err, fault.Ambiguous, baseUSDC, bob.Hex())
}

func TestBadTokenLists(t *testing.T) {
	for content, want := range map[string]string{
		`[1]`: "Token Lists format",
		`{}`:  `no "tokens"`,
		`{"tokens":[{"chainId":1,"address":"` + baseUSDC + `","symbol":"A"}]}`:                               "decimals",
		`{"tokens":[{"chainId":1,"address":"` + baseUSDC + `","decimals":256}]}`:                             "256",
		`{"tokens":[{"chainId":1,"address":"` + strings.Replace(baseUSDC, "f", "F", 1) + `","decimals":6}]}`: "checksum",
	} {
		if _, err := withList(t, content); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "list.json") {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func TestLookAlikes(t *testing.T) {
	s := serviceOn(t, nil)
	for _, symbol := range []string{"USDC", "usdc", "USD\u0421", "ՍЅDС", "ＵＳＤＣ", "U\u200bSDC", " USDC\n", "ÚSDC", "$USDC", "USDC\u3164", "𝐔𝐒𝐃𝐂"} {
		for _, form := range []string{symbol, text.Clean(symbol, 40)} {
			if listed, is := s.LookAlike(8453, alice, form); !is || listed.Address.Hex() != baseUSDC {
				t.Errorf("%+q: got %v, %v", form, listed, is)
			}
		}
	}
	for _, symbol := range []string{"", "USD6", "UNI-V2"} {
		if listed, is := s.LookAlike(1, alice, symbol); is {
			t.Errorf("%q is taken for %v", symbol, listed)
		}
	}
	if _, is := s.LookAlike(8453, common.HexToAddress(baseUSDC), "USDC"); is {
		t.Error("the real token is flagged")
	}
}
