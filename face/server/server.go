// Package server puts a kit on the network: REST, MCP, the web app, health and metrics behind one
// set of checks.
//
// With no options beyond the address, a server is for its own machine: it listens on loopback and
// refuses a foreign Host or Origin. Anything wider needs [Options.Keys] or [Options.Public].
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/rest"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/web"
)

// Options configure a server.
type Options struct {
	Version string
	// PublicURL is where users reach the server, if not at its listening address.
	PublicURL string
	// Hosts are further names that requests may be addressed to.
	Hosts []string
	// Origins are the sites whose pages may call the server; "*" is any.
	Origins []string

	// Keys let their holders call every action.
	Keys []Key
	// Public lets anyone call the actions that neither sign nor store.
	Public bool
	// Issued reports whether this deployment made a hand-off link. Where keys are demanded, such a
	// link lets its holder review, report and follow that one hand-off. Nil accepts no link.
	Issued func(ctx context.Context, link string) bool

	Limits Limits
	// Store holds the rate limits, for replicas to share. Nil keeps them in memory.
	Store store.Store
	// Sessionless serves MCP without sessions, for replicas behind a plain load balancer.
	Sessionless bool

	Web     web.Options
	Metrics *Metrics
	Logger  *slog.Logger
}

// Server serves a kit on one listener.
type Server struct {
	opts     Options
	listener net.Listener
	origins  *originPolicy
	gate     *gate
	declared map[string]bool
	// full is for key holders, or for everyone on a private server. open is for callers without a
	// key on a public one, and link for the signing page. Those that do not apply are nil.
	full, open, link *door
	pages            http.Handler
}

// Listen opens a TCP address, with a clear error if it cannot.
func Listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fault.Wrap(err, fault.InvalidConfig, "Give a free HOST:PORT, such as 127.0.0.1:0 for any free port.", "%v", err)
	}
	return listener, nil
}

// New returns the server of a kit, or refuses options that would be unsafe on this listener.
func New(kit *action.Kit, listener net.Listener, opts Options) (*Server, error) {
	opts.Limits = opts.Limits.withDefaults()
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	opts.Store = cmp.Or(opts.Store, store.Memory())
	if opts.Metrics == nil {
		opts.Metrics = NewMetrics()
	}
	origins, err := newOriginPolicy(listener.Addr(), opts)
	if err != nil {
		return nil, err
	}
	if err := checkExposure(kit, origins, opts); err != nil {
		return nil, err
	}
	s := &Server{opts: opts, listener: listener, origins: origins, gate: newGate(opts.Limits)}
	s.declared = map[string]bool{}
	for _, a := range kit.Actions() {
		s.declared[a.Name] = true
	}
	s.openDoors(kit.With(s.admit))
	s.pages = web.Handler(s.opts.Web)
	return s, nil
}

// URL returns the address at which the machine's own user reaches a listener.
func URL(listener net.Listener) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// Serve answers requests until ctx ends, and then lets those in flight finish.
func (s *Server) Serve(ctx context.Context) error {
	// Streams may stay open, so there is no deadline for writing; each call has its own.
	httpServer := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.opts.Logger.Handler(), slog.LevelWarn),
	}
	stopped := make(chan error, 1)
	go func() { stopped <- httpServer.Serve(s.listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}

	s.opts.Logger.Info("draining")
	for _, d := range []*door{s.full, s.open} {
		if d != nil {
			d.mcp.Drain()
		}
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.opts.Limits.Timeout+time.Second)
	defer cancel()
	if err := httpServer.Shutdown(drain); err != nil {
		return errors.Join(err, httpServer.Close())
	}
	return nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	api := path == "/mcp" || strings.HasPrefix(path, rest.Prefix)
	if err := s.origins.check(w, r, api); err != nil {
		s.refuse(w, err)
		return
	}
	switch {
	case r.Method == http.MethodOptions:
		w.WriteHeader(http.StatusNoContent)
	case api:
		s.serveAPI(w, r)
	case path == "/healthz":
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write([]byte(`{"status":"ok"}`))
	case path == "/metrics":
		s.serveMetrics(w, r)
	case path == "/openapi.json", path == "/docs", path == "/llms.txt":
		s.serveDocuments(w, r)
	default:
		s.pages.ServeHTTP(w, r.WithContext(withClient(r.Context(), s.visitor(r))))
	}
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	d, c, err := s.identify(r)
	if err == nil {
		err = s.takeToken(r.Context(), w.Header(), c)
	}
	if err != nil {
		s.refuse(w, err)
		return
	}
	release, err := s.gate.receive(w, r)
	if err != nil {
		s.refuse(w, err)
		return
	}
	defer release()
	r = r.WithContext(withClient(r.Context(), c))
	if r.URL.Path == "/mcp" {
		d.mcp.ServeHTTP(w, r)
	} else {
		d.rest.ServeHTTP(w, r)
	}
}

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	if len(s.opts.Keys) > 0 {
		if _, err := matchKey(s.opts.Keys, presentedKey(r)); err != nil {
			s.refuse(w, err)
			return
		}
	}
	s.opts.Metrics.handler().ServeHTTP(w, r)
}

// serveDocuments describes what the caller can use. They hold no data, so they need no key.
func (s *Server) serveDocuments(w http.ResponseWriter, r *http.Request) {
	d := cmp.Or(s.open, s.full)
	if _, err := matchKey(s.opts.Keys, presentedKey(r)); err == nil {
		d = s.full
	}
	w.Header().Add("Vary", "Authorization, X-Api-Key")
	d.rest.ServeHTTP(w, r)
}

func (s *Server) refuse(w http.ResponseWriter, err error) {
	s.opts.Metrics.refused.WithLabelValues(string(fault.From(err).Code)).Inc()
	rest.WriteError(w, err)
}
