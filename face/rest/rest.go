// Package rest serves a kit's actions over HTTP, with no state between requests:
// POST /v1/ACTION with the input as JSON, or GET with it in the query if the action changes nothing.
//
// [NewHandler] also serves the API's description: /openapi.json, /docs and /llms.txt.
// It checks no Host, Origin or key: face/server does.
package rest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/reply"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Prefix is the path under which actions are served.
const Prefix = "/v1/"

// Options describe the API in its documents.
type Options struct {
	Version string
	// Keyed says that requests carry an API key, which also keeps replies out of shared caches.
	Keyed bool
}

type handler struct {
	kit  *action.Kit
	opts Options
}

// NewHandler returns the handler of a kit. Its documents are built when first asked for.
func NewHandler(kit *action.Kit, opts Options) http.Handler {
	h := &handler{kit: kit.Stateless(), opts: opts}
	mux := http.NewServeMux()
	mux.HandleFunc(Prefix, h.call)
	mux.Handle("GET /openapi.json", h.document("application/json", OpenAPI))
	mux.Handle("GET /docs", h.document("text/html; charset=utf-8", docsPage))
	mux.Handle("GET /llms.txt", h.document("text/plain; charset=utf-8", llmsText))
	return mux
}

func (h *handler) document(contentType string, build func(*action.Kit, Options) ([]byte, error)) http.HandlerFunc {
	built := sync.OnceValues(func() ([]byte, error) { return build(h.kit, h.opts) })
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := built()
		if err != nil {
			WriteError(w, err)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
		if !notModified(w, r, "no-cache", body) {
			write(w, http.StatusOK, contentType, body)
		}
	}
}

// gettable reports whether an action is safe in HTTP's sense.
func gettable(a *action.Action) bool {
	return a.Effect == action.ReadOnly || a.Effect == action.Prepares
}

func (h *handler) call(w http.ResponseWriter, r *http.Request) {
	a, err := h.kit.Find(strings.TrimPrefix(r.URL.Path, Prefix))
	if err != nil {
		WriteError(w, err)
		return
	}
	var input []byte
	get := r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case r.Method == http.MethodPost:
		input, err = readBody(r)
	case get && gettable(a):
		input, err = queryInput(r.URL.RawQuery)
	default:
		refuseMethod(w, r, a)
		return
	}
	if err != nil {
		WriteError(w, err)
		return
	}
	output, body, err := reply.Call(r.Context(), h.kit, a.Name, input)
	if err != nil {
		WriteError(w, err)
		return
	}
	if !get {
		w.Header().Set("Cache-Control", "no-store")
	} else if notModified(w, r, h.lifetime(output), body) {
		return
	}
	write(w, http.StatusOK, "application/json", body)
}

// readBody reads at most one byte more than an action takes, which then refuses it.
func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, action.MaxInputBytes+1))
	if err != nil {
		return nil, fault.Wrap(err, fault.InvalidInput, "Send the whole body without a pause.", "the request body broke off")
	}
	if len(body) == 0 || body[0] < utf8.RuneSelf || len(body) > action.MaxInputBytes {
		return body, nil
	}
	// A file posted as it was saved may start with a byte order mark.
	return text.Read(bytes.NewReader(body), "the request body", action.MaxInputBytes)
}

// queryInput makes a JSON object of a query. A repeated name is a list. Values stay text, which
// the action reads by its schema.
func queryInput(rawQuery string) ([]byte, error) {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, fault.Wrap(err, fault.InvalidInput, "Percent-encode each value, or use POST.", "the query cannot be read: %v", err)
	}
	fields := make(map[string]any, len(query))
	for name, values := range query {
		if fields[name] = values; len(values) == 1 {
			fields[name] = values[0]
		}
	}
	return action.TextInput(fields)
}

func refuseMethod(w http.ResponseWriter, r *http.Request, a *action.Action) {
	allow := "POST"
	if gettable(a) {
		allow = "GET, HEAD, POST"
	}
	w.Header().Set("Allow", allow)
	WriteErrorStatus(w, http.StatusMethodNotAllowed,
		fault.New(fault.InvalidInput, "Use POST, with the input as JSON.", "%s does not take %s", a.Name, text.Clean(r.Method, 20)))
}

func (h *handler) lifetime(output any) string {
	cacheable, ok := output.(action.Cacheable)
	if !ok || cacheable.CacheFor() < time.Second {
		return "no-store"
	}
	scope := "public"
	if h.opts.Keyed {
		scope = "private"
	}
	return fmt.Sprintf("%s, max-age=%d", scope, cacheable.CacheFor()/time.Second)
}

// notModified sets the caching headers, and answers if the client already has this body.
func notModified(w http.ResponseWriter, r *http.Request, lifetime string, body []byte) bool {
	sum := sha256.Sum256(body)
	tag := fmt.Sprintf(`"%x"`, sum[:16])
	w.Header().Set("Cache-Control", lifetime)
	w.Header().Set("ETag", tag)
	if known := r.Header.Get("If-None-Match"); known != "*" && !strings.Contains(known, tag) {
		return false
	}
	w.WriteHeader(http.StatusNotModified)
	return true
}

func write(w http.ResponseWriter, status int, contentType string, body []byte) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no answer
}
