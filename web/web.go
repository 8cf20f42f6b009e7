// Package web serves the web app: the signing page, the contract and transaction pages and the
// registry viewer. The app is TypeScript in src; its bundle is committed in dist and embedded,
// so that Go alone builds the product.
package web

import (
	"context"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/chaintool-go/chaintool/internal/text"
)

//go:embed dist
var dist embed.FS

const (
	defaultRelay = "wss://relay.walletconnect.org"
	// verifyOrigin attests the page's origin to the wallet, from a hidden frame.
	verifyOrigin = "https://verify.walletconnect.org"
	// unfurlTimeout bounds how long a slow source can hold back a contract page.
	unfurlTimeout  = 2 * time.Second
	maxTitle       = 120
	maxDescription = 300
)

// Options configures [Handler]. The zero value is usable.
type Options struct {
	// WalletConnectProjectID turns WalletConnect on.
	WalletConnectProjectID string
	// WalletConnectRelayURL replaces WalletConnect's own relay.
	WalletConnectRelayURL string
	// Unfurl describes a contract for link previews. Empty results leave the generic text.
	Unfurl func(ctx context.Context, chain, address string) (title, description string)
}

// page is what the HTML shell is filled with.
type page struct {
	Title, Description string
	// Root leads from the page to the app's root, so that the app works under any path prefix.
	Root             string
	ProjectID, Relay string
}

type app struct {
	options Options
	shell   func() *template.Template
}

// Handler serves /, /sign, /contract/…, /tx/…, /registry and /assets/….
// Any other path gets the app's "not found" page with status 404.
func Handler(options Options) http.Handler {
	a := &app{options: options, shell: sync.OnceValue(func() *template.Template {
		return template.Must(template.ParseFS(dist, "dist/index.html"))
	})}
	const about = "Read, simulate and sign calls to any contract on any EVM chain."
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", a.fixed(http.StatusOK, "chaintool", about))
	mux.Handle("GET /sign", a.fixed(http.StatusOK, "Review and sign", "See what a transaction does before your wallet signs it."))
	mux.HandleFunc("GET /contract/{chain}/{address}", a.contract)
	mux.Handle("GET /tx/{chain}/{hash}", a.fixed(http.StatusOK, "Transaction", "Summary, asset flow, calls and state changes of a transaction."))
	mux.Handle("GET /registry", a.fixed(http.StatusOK, "Tool registry", "Browse, check and try the tools of an on-chain registry."))
	mux.HandleFunc("GET /assets/{name}", a.asset)
	mux.Handle("GET /", a.fixed(http.StatusNotFound, "Page not found", about))

	policy := options.contentPolicy()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		// Some wallets open a pop-up, and must be able to talk to it.
		h.Set("Cross-Origin-Opener-Policy", "same-origin-allow-popups")
		mux.ServeHTTP(w, r)
	})
}

// contentPolicy allows only the app's own files and API, and WalletConnect's hosts when it is on.
func (o Options) contentPolicy() string {
	policy := "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'"
	switch {
	case o.WalletConnectProjectID == "":
		return policy
	case o.WalletConnectRelayURL == "":
		return policy + " " + defaultRelay + "; frame-src " + verifyOrigin
	}
	relay, err := url.Parse(o.WalletConnectRelayURL)
	if err != nil || strings.ContainsAny(relay.Host, ";,'*") {
		return policy
	}
	return policy + " " + relay.Scheme + "://" + relay.Host
}

func (a *app) fixed(status int, title, description string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { a.render(w, r, status, title, description) }
}

func (a *app) contract(w http.ResponseWriter, r *http.Request) {
	title, description := "Contract", "Read this contract, or prepare a call to it."
	// A browser that opens the page resolves the contract itself; only link previews need to wait.
	if a.options.Unfurl != nil && r.Header.Get("Sec-Fetch-User") == "" {
		ctx, cancel := context.WithTimeout(r.Context(), unfurlTimeout)
		defer cancel()
		t, d := a.options.Unfurl(ctx, r.PathValue("chain"), r.PathValue("address"))
		if t != "" {
			title = text.Clean(t, maxTitle)
		}
		if d != "" {
			description = text.Clean(d, maxDescription)
		}
	}
	a.render(w, r, http.StatusOK, title, description)
}

func (a *app) render(w http.ResponseWriter, r *http.Request, status int, title, description string) {
	p := page{
		Title:       title,
		Description: description,
		Root:        "./" + strings.Repeat("../", max(0, strings.Count(r.URL.EscapedPath(), "/")-1)),
		ProjectID:   a.options.WalletConnectProjectID,
		Relay:       a.options.WalletConnectRelayURL,
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache")
	w.WriteHeader(status)
	_ = a.shell().Execute(w, p) // fails only when the client has gone
}

func (a *app) asset(w http.ResponseWriter, r *http.Request) {
	name := "dist/assets/" + r.PathValue("name")
	if info, err := fs.Stat(dist, name); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	// Every asset's name holds a hash of its content.
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeFileFS(w, r, dist, name)
}
