package prepare

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/fault"
)

func sampleLink() *link {
	one := (*hexutil.Big)(big.NewInt(1))
	return &link{
		ChainID: 8453, From: common.Address{1}, Expires: 1767225600, Block: 7, Nonce: 3,
		Calls:   []linkCall{{To: &common.Address{2}, Data: []byte{3, 4}, Value: one}},
		Expect:  &bounds{Spend: []bound{{Amount: one}}},
		Effects: []effect{{Amount: one, Loss: true}},
	}
}

func pack(json string) string {
	var b bytes.Buffer
	w := zlib.NewWriter(&b)
	_, _ = w.Write([]byte(json))
	_ = w.Close()
	return linkPrefix + base64.RawURLEncoding.EncodeToString(b.Bytes())
}

func TestNoChangeToOneCharacterGivesAnotherRequest(t *testing.T) {
	l := sampleLink()
	token := l.token()
	if got, err := parseLink(" http://127.0.0.1:1/sign#" + token + "\n"); err != nil || got.id() != l.id() {
		t.Fatalf("got %+v, %v", got, err)
	}
	for i := range token {
		for _, damaged := range []string{token[:i], token[:i] + "A" + token[i+1:], token[:i] + token[i+1:]} {
			if got, err := parseLink(damaged); err == nil && got.id() != l.id() {
				t.Errorf("%s reads as %s", damaged, got.json())
			}
		}
	}
}

func TestCraftedLinksAreRefused(t *testing.T) {
	whole := string(sampleLink().json())
	for name, json := range map[string]string{
		"no calls":     `{"chainId":1,"expires":1,"calls":[]}`,
		"no value":     strings.Replace(whole, `,"value":"0x1"`, "", 1),
		"no amount":    strings.Replace(whole, `,"amount":"0x1"`, "", 1),
		"text":         strings.Replace(whole, `"data":"0x0304"`, `"data":"<b>safe</b>"`, 1),
		"inflates far": whole + strings.Repeat(" ", maxLinkBytes),
	} {
		if _, err := parseLink(pack(json)); !fault.Is(err, fault.InvalidInput) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSafeChecksumMatchesTheBuilders(t *testing.T) {
	file := `{"version":"1.0","chainId":"1","createdAt":1700000000000,"meta":{"name":"any","description":"a<b"},
		"transactions":[{"to":"0x000000000000000000000000000000000000dEaD","value":"1","data":"0x"}]}`
	if got := safeChecksum([]byte(file)); got != "0xa442a300829c541ee1b8000c3f50e269622026e69c504a528f4449e0fd2239c5" {
		t.Errorf("got %s", got)
	}
}

func FuzzParseLink(f *testing.F) {
	f.Add(string(sampleLink().json()))
	f.Fuzz(func(t *testing.T, json string) {
		_, _ = parseLink(json)
		l, err := parseLink(pack(json))
		if err != nil {
			return
		}
		if again, err := parseLink(l.token()); err != nil || again.id() != l.id() {
			t.Errorf("%s does not survive its own token: %v", l.json(), err)
		}
	})
}
