package chaintool

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/provider/approvals"
	"github.com/chaintool-go/chaintool/provider/bytecode"
	"github.com/chaintool-go/chaintool/provider/cdp"
	"github.com/chaintool-go/chaintool/provider/contract"
	"github.com/chaintool-go/chaintool/provider/erc20"
	"github.com/chaintool-go/chaintool/provider/erc4626"
	"github.com/chaintool-go/chaintool/provider/erc721"
	"github.com/chaintool-go/chaintool/provider/history"
	"github.com/chaintool-go/chaintool/provider/inspect"
	"github.com/chaintool-go/chaintool/provider/names"
	"github.com/chaintool-go/chaintool/provider/onchain"
	"github.com/chaintool-go/chaintool/provider/prepare"
	"github.com/chaintool-go/chaintool/provider/pyth"
	"github.com/chaintool-go/chaintool/provider/registry"
	"github.com/chaintool-go/chaintool/provider/simulate"
	walletactions "github.com/chaintool-go/chaintool/provider/wallet"
	"github.com/chaintool-go/chaintool/provider/weth"
	"github.com/chaintool-go/chaintool/wallet"
)

// Engine is what a provider needs to read from chains and to write through the wallet.
func (a *App) Engine() onchain.Engine {
	return onchain.Engine{Pool: a.Pool, Names: a.Names, Resolver: a.Resolver, Builder: a.Builder, Explainer: a.Explainer, Wallet: a.Wallet}
}

// providers lists every built-in provider, in the order that a model should meet them.
func (a *App) providers(cfg Config) []action.Provider {
	reads := contract.Options{Pool: a.Pool, Resolver: a.Resolver, Builder: a.Builder, Account: cfg.Account}
	engine := a.Engine()
	cfg.Pyth.Offline, cfg.CDP.Offline = cfg.Offline, cfg.Offline
	return append([]action.Provider{
		contract.New(reads),
		simulate.New(a.Pool, a.Builder, a.Simulator, cfg.Account),
		prepare.New(a.Preparer),
		names.New(a.Pool, a.Names),
		contract.NewBatch(reads),
		bytecode.New(),
		inspect.New(a.Pool, a.Builder, a.Inspector, cfg.Account),
		registry.New(a.Registry, a.Builder, a.Wallet),
		registry.Publishing(a.Registry, a.Builder, a.Wallet),
		erc20.New(engine),
		erc721.New(engine),
		weth.New(engine),
		erc4626.New(engine),
		approvals.New(engine),
		pyth.New(cfg.Pyth),
		cdp.New(engine, cfg.CDP),
		prepare.Page(a.Preparer, a.Pool, a.Inspector),
		history.New(a.Vault, a.Pool, a.Builder),
	}, a.walletProviders()...)
}

// Catalogue returns every action that any configuration can offer, for its names and schemas.
// The actions have no engine behind them and must not be called.
func Catalogue() *action.Kit {
	app := &App{Wallet: wallet.Handoff{}}
	kit, err := action.NewKit(action.Options{}, append(app.providers(Config{}), walletactions.Signing(nil))...)
	if err != nil {
		panic(err) // two built-in actions share a name
	}
	return kit
}
