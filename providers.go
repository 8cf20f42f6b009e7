package chaintool

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/provider/bytecode"
	"github.com/chaintool-go/chaintool/provider/contract"
	"github.com/chaintool-go/chaintool/provider/history"
	"github.com/chaintool-go/chaintool/provider/inspect"
	"github.com/chaintool-go/chaintool/provider/names"
	"github.com/chaintool-go/chaintool/provider/prepare"
	"github.com/chaintool-go/chaintool/provider/registry"
	"github.com/chaintool-go/chaintool/provider/simulate"
)

// providers lists every built-in provider, in the order that a model should meet them.
func (a *App) providers(cfg Config) []action.Provider {
	reads := contract.Options{Pool: a.Pool, Resolver: a.Resolver, Builder: a.Builder, Account: cfg.Account}
	return []action.Provider{
		contract.New(reads),
		simulate.New(a.Pool, a.Builder, a.Simulator, cfg.Account),
		prepare.New(a.Preparer),
		names.New(a.Pool, a.Names),
		contract.NewBatch(reads),
		bytecode.New(),
		inspect.New(a.Pool, a.Builder, a.Inspector, cfg.Account),
		registry.New(a.Registry, a.Builder, a.Wallet),
		registry.Publishing(a.Registry, a.Builder, a.Wallet),
		prepare.Page(a.Preparer, a.Pool),
		history.New(a.Vault),
	}
}

// Catalogue returns every action that any configuration can offer, for its names and schemas.
// The actions have no engine behind them and must not be called.
func Catalogue() *action.Kit {
	kit, err := action.NewKit(action.Options{}, (&App{}).providers(Config{})...)
	if err != nil {
		panic(err) // two built-in actions share a name
	}
	return kit
}
