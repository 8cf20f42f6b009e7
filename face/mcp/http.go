package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chaintool-go/chaintool/action"
)

// Limits of the HTTP transport.
const (
	// MaxSessions is how many sessions are kept. Clients past it are served without one.
	MaxSessions = 1024
	// MaxBatch is the longest JSON-RPC batch, in the protocol versions that have batches.
	MaxBatch = 16
	// SessionIdle is how long a session lasts without a request.
	SessionIdle = 4 * time.Hour
)

const (
	methodListen  = "subscriptions/listen"
	sessionHeader = "Mcp-Session-Id"
)

// Handler serves a kit over streamable HTTP. It checks no Host, Origin or key: face/server does.
// A session belongs to the [action.Caller] of the request that opened it.
type Handler struct {
	// Sessionless serves each request on its own, as replicas behind a plain load balancer must.
	// Tools cannot then be loaded at run time. Set it before the first request.
	Sessionless bool

	kit                 *action.Kit
	opts                Options
	stateful, stateless http.Handler
	sessions            atomic.Int64
	draining            context.Context
	drain               context.CancelFunc
}

type serverKey struct{}

// NewHandler returns the handler of a kit.
func NewHandler(kit *action.Kit, opts Options) *Handler {
	shared := sync.OnceValue(func() *sdk.Server { return newServer(kit.Stateless(), opts, nil) })
	serverFor := func(r *http.Request) *sdk.Server {
		if server, ok := r.Context().Value(serverKey{}).(*sdk.Server); ok {
			return server
		}
		return shared()
	}
	// The SDK's own Host check would refuse the public name of a server behind a local proxy.
	transport := func(stateless bool) http.Handler {
		return sdk.NewStreamableHTTPHandler(serverFor, &sdk.StreamableHTTPOptions{
			Stateless: stateless, SessionTimeout: SessionIdle, MaxRequestBodyBytes: action.MaxInputBytes,
			DisableLocalhostProtection: true, PropagateRequestCancellation: true,
		})
	}
	h := &Handler{kit: kit, opts: opts, stateful: transport(false), stateless: transport(true)}
	h.draining, h.drain = context.WithCancel(context.Background())
	return h
}

// Drain ends the streams that only wait for notifications, which would hold up a shutdown.
func (h *Handler) Drain() { h.drain() }

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	method, ok := peekMethod(w, r)
	if !ok {
		return
	}
	if r.Method == http.MethodGet || method == methodListen {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(h.draining, cancel)()
		r = r.WithContext(ctx)
	}
	id := r.Header.Get(sessionHeader)
	switch {
	case h.Sessionless:
		h.stateless.ServeHTTP(w, r)
	case id != "" && !strings.HasSuffix(id, ownerMark(r)):
		refuse(w, http.StatusNotFound, "session not found")
	case id != "":
		h.stateful.ServeHTTP(w, r)
	case method == "initialize" && h.sessions.Load() < MaxSessions:
		h.openSession(w, r)
	case method == "server/discover" && h.needsSessions():
		h.stateful.ServeHTTP(w, r) // offers only the protocol versions that have sessions
	default:
		h.stateless.ServeHTTP(w, r)
	}
}

// needsSessions reports whether an offered tool may load others.
func (h *Handler) needsSessions() bool {
	return slices.ContainsFunc(h.kit.Tools(), func(a *action.Action) bool { return a.Effect == action.Stores })
}

func (h *Handler) openSession(w http.ResponseWriter, r *http.Request) {
	id := rand.Text() + ownerMark(r)
	server := newServer(h.kit.Session(), h.opts, func() string { return id })
	h.sessions.Add(1)
	h.stateful.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), serverKey{}, server)))
	go func() {
		for session := range server.Sessions() {
			_ = session.Wait() // however it ends, its place is free
		}
		h.sessions.Add(-1)
	}()
}

// ownerMark ends a session's id, so that the id is of no use with another caller's key.
func ownerMark(r *http.Request) string {
	sum := sha256.Sum256([]byte(action.Caller(r.Context())))
	return fmt.Sprintf("-%x", sum[:12])
}

// peekMethod returns the JSON-RPC method of a POST, and leaves its body to be read again.
// If it returns false, it has refused the request.
func peekMethod(w http.ResponseWriter, r *http.Request) (string, bool) {
	if r.Method != http.MethodPost {
		return "", true
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, action.MaxInputBytes))
	if err != nil {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("send a whole message of at most %d bytes", action.MaxInputBytes))
		return "", false
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	var message struct{ Method string }
	if json.Unmarshal(body, &message) == nil {
		return message.Method, true
	}
	// An array takes the first items of a longer list and skips the rest.
	var batch [MaxBatch + 1]json.RawMessage
	if json.Unmarshal(body, &batch) == nil && batch[MaxBatch] != nil {
		refuse(w, http.StatusBadRequest, fmt.Sprintf("a batch may have at most %d messages", MaxBatch))
		return "", false
	}
	return "", true
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(protocolError(jsonrpc.CodeInvalidRequest, message))
}
