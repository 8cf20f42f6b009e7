// Package chaintool lets an agent use any contract on any EVM chain without holding the user's keys.
//
// [New] wires the parts together. Call the result's Kit directly, or serve it with face/mcp or
// face/rest.
package chaintool

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/provider/history"
	"github.com/chaintool-go/chaintool/vault"
	"github.com/chaintool-go/chaintool/wallet"
)

// Version is stamped in by the release build.
var Version = "dev"

// DefaultListen is where the server listens, and where links point, unless told otherwise.
const DefaultListen = "127.0.0.1:8747"

// App is the engine's parts and the kit of actions over them. It is safe for concurrent use.
type App struct {
	Kit *action.Kit

	Pool      *chain.Pool
	Store     store.Store
	Names     *names.Service
	Resolver  *resolve.Resolver
	Builder   *call.Builder
	Explainer *explain.Explainer
	Simulator *simulate.Simulator
	Inspector *inspect.Inspector
	Preparer  *prepare.Preparer
	Registry  *registry.Service
	Vault     *vault.Vault
	Wallet    wallet.EVM

	closers []func() error
}

// New checks cfg and wires the parts. It makes no request, but to find a CDP wallet's account, and
// opens its stores on first use.
func New(cfg Config) (*App, error) {
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	cfg, err := cfg.withSigner()
	if err != nil {
		return nil, err
	}
	app := &App{}
	for _, step := range []func(Config) error{app.openStores, app.wireEngine, app.wireKit} {
		if err := step(cfg); err != nil {
			_ = app.Close() // err says more
			return nil, err
		}
	}
	return app, nil
}

func (a *App) openStores(cfg Config) (err error) {
	switch {
	case cfg.StoreURL != "":
		if a.Store, err = store.Redis(cfg.StoreURL); err != nil {
			return err
		}
	case cfg.Home != "":
		a.Store = store.SQLite(filepath.Join(cfg.Home, "cache.db"), store.Options{})
	default:
		a.Store = store.Memory()
	}
	a.closers = append(a.closers, a.Store.Close)

	if cfg.Vault.Path == "" && cfg.Home != "" {
		cfg.Vault.Path = filepath.Join(cfg.Home, "history.db")
	}
	cfg.Vault.Logger = cfg.Logger
	if a.Vault, err = vault.New(cfg.Vault); err != nil {
		return err
	}
	a.closers = append(a.closers, a.Vault.Close)
	return nil
}

func (a *App) wireEngine(cfg Config) (err error) {
	if a.Pool, err = chain.NewPool(cfg.poolOptions()); err != nil {
		return err
	}
	a.closers = append(a.closers, func() error { a.Pool.Close(); return nil })
	if a.Names, err = names.New(names.Options{Pool: a.Pool, TokenLists: cfg.TokenLists, Offline: cfg.Offline}); err != nil {
		return err
	}
	if a.Resolver, err = resolve.New(cfg.resolveOptions(a.Store, a.Names)); err != nil {
		return err
	}
	a.Builder = call.New(a.Resolver, a.Names)
	a.Explainer = explain.New(a.Resolver, a.Names)
	a.Simulator = simulate.New(a.Explainer)
	a.Inspector = inspect.New(a.Resolver, a.Explainer, a.Simulator)
	a.Preparer = prepare.New(a.prepareOptions(cfg))
	if err := a.openWallet(cfg); err != nil {
		return err
	}
	if a.Registry, err = registry.New(registry.Options{Pool: a.Pool, Resolver: a.Resolver, Store: a.Store, Sources: cfg.Registries}); err != nil {
		return err
	}
	a.closers = append(a.closers, func() error { a.Registry.Close(); return nil })
	return nil
}

func (c Config) poolOptions() chain.Options {
	opts := chain.Options{RPC: c.RPC, Default: c.DefaultChain, Offline: c.Offline, Logger: c.Logger, Observe: c.ObserveNode}
	for _, configured := range c.Chains {
		opts.Chains = append(opts.Chains, configured.chain())
	}
	return opts
}

func (c Config) resolveOptions(cache store.Store, known *names.Service) resolve.Options {
	opts := resolve.Options{
		Store: cache, Names: known, Offline: c.Offline, Logger: c.Logger, Observe: c.ObserveSource,
		EtherscanKey: c.EtherscanKey, EtherscanRate: c.EtherscanRate, EtherscanURL: c.EtherscanURL,
		SourcifyURL: c.SourcifyURL, SignaturesURL: c.SignaturesURL, FourByteURL: c.FourByteURL,
		BlockscoutKey: c.BlockscoutKey, Blockscout: map[uint64]string{},
	}
	for _, configured := range c.Chains {
		if configured.Blockscout != "" {
			opts.Blockscout[configured.ID] = configured.Blockscout
		}
	}
	for _, supplied := range c.ABIs {
		opts.ABIs = append(opts.ABIs, resolve.SuppliedABI{Path: supplied.Path, Chain: supplied.Chain, Address: supplied.Address})
	}
	return opts
}

func (a *App) prepareOptions(cfg Config) prepare.Options {
	opts := prepare.Options{
		Pool: a.Pool, Resolver: a.Resolver, Builder: a.Builder, Simulator: a.Simulator, Store: a.Store,
		Account: cfg.Account, BaseURL: cfg.PublicURL, Secret: cfg.LinkSecret,
	}
	if opts.BaseURL == nil {
		opts.BaseURL = func() string { return "http://" + DefaultListen }
		opts.Note = "To sign, run `chaintool open URL` with this link, or add --open: either serves the page until it is signed."
	}
	return opts
}

func (a *App) wireKit(cfg Config) (err error) {
	offer := slices.Clone(cfg.Providers)
	if cfg.Pyth.APIKey != "" {
		offer = append(offer, "pyth")
	}
	if len(cfg.Registries) > 0 {
		offer = append(offer, "registry")
	}
	if len(cfg.Registries) > 0 || cfg.Vault.Identity != "" || len(cfg.Vault.Nillion.Nodes) > 0 {
		offer = append(offer, "history")
	}
	providers := append(a.providers(cfg), cfg.Extra...)
	if cfg.Provide != nil {
		providers = append(providers, cfg.Provide(a.Engine())...)
	}
	a.Kit, err = action.NewKit(
		action.Options{Offer: offer, Middleware: []action.Middleware{history.Record(a.Vault, cfg.Logger)}},
		providers...)
	return err
}

// Issued reports whether this deployment, or one that shares its store, made a hand-off link.
func (a *App) Issued(ctx context.Context, handoff string) bool {
	return a.Preparer.Issued(ctx, handoff)
}

// Close releases the stores and connections.
func (a *App) Close() error {
	var errs []error
	for _, release := range slices.Backward(a.closers) {
		errs = append(errs, release())
	}
	a.closers = nil
	return errors.Join(errs...)
}
