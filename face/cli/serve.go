package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/server"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/web"
)

const (
	maxKeysFile = 1 << 20
	// heapFloor spaces out garbage collections, which on a small heap take a fifth of a busy server's time.
	heapFloor = 48 << 20
)

func serveCommand(env *environment) *cobra.Command {
	var s serving
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve REST, MCP and the web app over HTTP",
		Long: "Serve POST /v1/ACTION, /mcp, /docs, /openapi.json, /llms.txt, /healthz, /metrics and the web app.\n" +
			"To listen beyond loopback, give API keys (CHAINTOOL_API_KEYS or --api-keys-file) or --public.",
		GroupID: groupServe,
		Example: `  chaintool serve
  CHAINTOOL_API_KEYS="alice:$(openssl rand -hex 24)" chaintool serve --listen 0.0.0.0:8080 --public-url https://tools.example.com`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.serve(cmd.Context(), env, nil) },
	}
	s.addFlags(cmd)
	cmd.Flags().BoolVar(&s.history, "history", false, "keep a history for each API key; with no keys, let every caller share yours")
	return cmd
}

// serving is the flags of a command that serves, and the serving itself.
type serving struct {
	listen, keysFile string
	history          bool
	opts             server.Options
}

func (s *serving) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&s.listen, "listen", chaintool.DefaultListen, "`HOST:PORT` to listen on; port 0 is any free one")
	f.StringVar(&s.keysFile, "api-keys-file", "", "`file` of API keys, one NAME:SECRET a line")
	f.BoolVar(&s.opts.Public, "public", false, "let anyone call the actions that neither sign nor store")
	f.StringSliceVar(&s.opts.Hosts, "allow-host", nil, "further host `names` to answer to")
	f.StringSliceVar(&s.opts.Origins, "allow-origin", nil, "`origins` whose pages may call the server")
	f.Float64Var(&s.opts.Limits.Rate, "rate", server.DefaultRate, "`requests` a second for each key or public address; -1 is no limit")
	f.IntVar(&s.opts.Limits.InFlight, "max-in-flight", server.DefaultInFlight, "`calls` at once; one client may have half")
	f.IntVar(&s.opts.Limits.Heavy, "max-heavy", 0, "heavy `calls` of one action that run at once for one client (default 4 for each CPU)")
	f.DurationVar(&s.opts.Limits.Timeout, "timeout", server.DefaultTimeout, "`time` that one call may take")
	f.BoolVar(&s.opts.Sessionless, "sessionless", false, "keep no MCP sessions, for replicas behind a plain load balancer")
}

// serve opens the app, with any changes to its config, and serves it until ctx ends.
// ready, if not nil, is called with the server's URL once requests are taken.
func (s *serving) serve(ctx context.Context, env *environment, ready func(url string), changes ...func(*chaintool.Config)) error {
	opts := s.opts
	var err error
	if opts.Keys, err = s.keys(); err != nil {
		return err
	}
	listener, err := server.Listen(s.listen)
	if err != nil {
		return err
	}
	defer listener.Close()

	opts.Metrics = server.NewMetrics()
	opts.Logger = slog.New(slog.NewJSONHandler(env.stderr, &slog.HandlerOptions{Level: env.logLevel(slog.LevelInfo)}))
	app, err := env.open(append(changes, func(cfg *chaintool.Config) {
		if cfg.PublicURL != nil {
			opts.PublicURL = cfg.PublicURL()
		}
		cfg.PublicURL = func() string { return cmp.Or(opts.PublicURL, server.URL(listener)) }
		cfg.LinkSecret = server.LinkSecret(opts.Keys)
		// Other users of the machine, or of a proxy on it, can reach loopback too.
		cfg.Vault.Shared, cfg.Vault.Unidentified = cfg.Vault.Shared || s.history, len(opts.Keys) == 0 && !s.history
		cfg.Logger, cfg.ObserveNode, cfg.ObserveSource = opts.Logger, opts.Metrics.ObserveNode, opts.Metrics.ObserveSource
	})...)
	if err != nil {
		return err
	}
	opts.Issued = app.Issued
	if env.cfg.StoreURL != "" {
		opts.Store = app.Store // one server's limits need no disk
	}
	srv, err := env.newServer(app.Kit, listener, opts)
	if err != nil {
		return err
	}
	opts.Logger.Info("serving", "listen", listener.Addr().String(), "keys", len(opts.Keys), "public", opts.Public)
	if address, ok := listener.Addr().(*net.TCPAddr); ok && address.IP.IsUnspecified() && opts.PublicURL == "" {
		opts.Logger.Warn("signing links will work only on this machine; pass --public-url")
	}
	fmt.Fprintf(env.stdout, "chaintool is serving at %s\n", server.URL(listener))
	if ready != nil {
		ready(server.URL(listener))
	}
	floor := make([]byte, heapFloor) // never touched, so it takes address space and no memory
	defer runtime.KeepAlive(floor)
	return srv.Serve(ctx)
}

func (env *environment) newServer(kit *action.Kit, listener net.Listener, opts server.Options) (*server.Server, error) {
	opts.Version = chaintool.Version
	opts.Web = web.Options{
		WalletConnectProjectID: cmp.Or(os.Getenv("CHAINTOOL_WALLETCONNECT_PROJECT_ID"), env.cfg.WalletConnectProjectID),
		WalletConnectRelayURL:  os.Getenv("CHAINTOOL_WALLETCONNECT_RELAY_URL"),
	}
	return server.New(kit, listener, opts)
}

// keys come from the environment or a file, never from a flag, which other users of the machine can read.
func (s *serving) keys() ([]server.Key, error) {
	list := os.Getenv("CHAINTOOL_API_KEYS")
	if s.keysFile == "" {
		return server.ParseKeys(list)
	}
	data, err := text.ReadFile(s.keysFile, maxKeysFile)
	if err != nil {
		return nil, err
	}
	keys, err := server.ParseKeys(string(data) + "\n" + list)
	if err == nil && len(keys) == 0 {
		err = fault.New(fault.InvalidConfig, "Add a line NAME:SECRET.", "%s holds no API key", s.keysFile)
	}
	return keys, err
}
