package web_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/web"
)

func get(h http.Handler, target string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, target, nil)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestPagesAreLockedDownAndFindTheirAssetsUnderAPrefix(t *testing.T) {
	h := http.StripPrefix("/prefix", web.Handler(web.Options{}))
	reference := regexp.MustCompile(`(?:src|href)="([^"]+)"`)
	for path, status := range map[string]int{
		"/": 200, "/sign": 200, "/registry": 200, "/contract/base/a%2Fb": 200, "/tx/1/0x00": 200, "/no/such/page/": 404,
	} {
		page := get(h, "/prefix"+path)
		policy := page.Header().Get("Content-Security-Policy")
		if page.Code != status || !strings.Contains(policy, "frame-ancestors 'none'") || !strings.HasSuffix(policy, "connect-src 'self'") ||
			strings.Contains(policy, "unsafe") {
			t.Errorf("%s: status %d, policy %q", path, page.Code, policy)
		}
		references := reference.FindAllStringSubmatch(page.Body.String(), -1)
		if len(references) != 4 {
			t.Errorf("%s names %d files, want its icon, licences, style and script", path, len(references))
		}
		base, _ := url.Parse("/prefix" + path)
		for _, match := range references {
			target, _ := base.Parse(match[1])
			asset := get(h, target.String())
			if asset.Code != http.StatusOK || !strings.Contains(asset.Header().Get("Cache-Control"), "immutable") {
				t.Errorf("%s: %s has status %d and headers %v", path, target, asset.Code, asset.Header())
			}
		}
	}
	for _, path := range []string{"/assets/missing.js", "/assets/..%2Findex.html"} {
		if code := get(h, "/prefix"+path).Code; code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, code)
		}
	}
}

func TestUnfurlTextStaysText(t *testing.T) {
	h := web.Handler(web.Options{Unfurl: func(_ context.Context, chain, address string) (string, string) {
		return "</title><script>\u202e" + chain, `"><img src=x>` + address + strings.Repeat("x", 10_000)
	}})
	body := get(h, "/contract/base/USDC").Body.String()
	for _, want := range []string{"&lt;/title&gt;&lt;script&gt;", `content="&#34;&gt;&lt;img src=x&gt;USDC`} {
		if !strings.Contains(body, want) {
			t.Errorf("no %q in\n%s", want, body)
		}
	}
	if strings.Contains(body, "\u202e") || len(body) > 4000 {
		t.Errorf("hidden characters or overlong text in\n%s", body)
	}
	if body := get(h, "/contract/base/USDC", "Sec-Fetch-Mode", "navigate", "Sec-Fetch-User", "?1").Body.String(); strings.Contains(body, "USDC") {
		t.Error("a person's visit waited for the preview text")
	}
}

func TestWalletConnectOpensOnlyItsRelay(t *testing.T) {
	for _, c := range []struct{ project, relay, want string }{
		{"id", "", "connect-src 'self' wss://relay.walletconnect.org; frame-src https://verify.walletconnect.org"},
		{"id", "ws://127.0.0.1:9/path?key=1", "connect-src 'self' ws://127.0.0.1:9"},
		{"id", "wss://a;script-src", "connect-src 'self'"},
		{"", "ws://127.0.0.1:9", "connect-src 'self'"},
	} {
		h := web.Handler(web.Options{WalletConnectProjectID: c.project, WalletConnectRelayURL: c.relay})
		if policy := get(h, "/sign").Header().Get("Content-Security-Policy"); !strings.HasSuffix(policy, c.want) {
			t.Errorf("%+v: %s", c, policy)
		}
	}
}
