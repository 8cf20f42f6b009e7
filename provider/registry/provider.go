// Package registry lets an agent find, check, use and load the tools of an on-chain registry, and
// register its own.
package registry

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
	"github.com/chaintool-go/chaintool/wallet"
)

type provider struct {
	registries *registry.Service
	calls      *call.Builder
	wallet     wallet.Submitter
	// using is use_chaintool.
	using *action.Action
}

// New returns the provider "registry", for using tools.
func New(registries *registry.Service, calls *call.Builder, submitter wallet.Submitter) action.Provider {
	p := &provider{registries: registries, calls: calls, wallet: submitter}
	p.using = p.use()
	return action.Provider{
		Name:        "registry",
		Description: "Find, use and load the tools of an on-chain registry.",
		Actions:     []*action.Action{p.search(), p.categories(), p.byCategory(), p.byIndex(), p.using, p.load()},
		OptIn:       true,
		Supports:    action.EVM,
	}
}

// Publishing returns the provider "publish", for writing to registries.
func Publishing(registries *registry.Service, calls *call.Builder, submitter wallet.Submitter) action.Provider {
	p := &provider{registries: registries, calls: calls, wallet: submitter}
	return action.Provider{
		Name:        "publish",
		Description: "Deploy a registry, and draft, register, update and retire its tools.",
		Actions:     []*action.Action{p.draft(), p.register(), p.retire(), p.deploy()},
		OptIn:       true,
		Supports:    action.EVM,
	}
}

// Sender is the input of every action that may write.
type Sender struct {
	From           string `json:"from,omitempty"`
	IdempotencyKey string `json:"idempotencyKey,omitempty" jsonschema:"for a signing wallet: new for each write, the same on a retry"`
	Detail         string `json:"detail,omitempty" jsonschema:"full"`
}

// send hands a write to the wallet.
func (p *provider) send(ctx context.Context, request prepare.Request, sender Sender) (_ *wallet.Outcome, err error) {
	if request.Full, err = detail.Full(sender.Detail); err != nil {
		return nil, err
	}
	return p.wallet.Submit(ctx, wallet.Write{Request: request, From: sender.From, IdempotencyKey: sender.IdempotencyKey})
}

func (p *provider) writeEffect() action.Effect {
	if p.wallet != nil && p.wallet.Signs() {
		return action.Signs
	}
	return action.Prepares
}

// writeAdvice ends the description of an action that may write.
func (p *provider) writeAdvice() string {
	if p.writeEffect() == action.Signs {
		return "A write is signed and sent if the wallet's policy allows: ask the user first, and give an idempotencyKey."
	}
	return "A write is only prepared: show the user humanSummary, risks and handoff.url."
}

// view opens a chain's registry and reads it with [registry.Registry.Recent] or Fresh.
func (p *provider) view(ctx context.Context, chain string, read func(*registry.Registry, context.Context) (*registry.View, error)) (*registry.Registry, *registry.View, error) {
	r, err := p.registries.Open(ctx, chain)
	if err != nil {
		return nil, nil, err
	}
	view, err := read(r, ctx)
	return r, view, err
}

// Lists may be seconds old. Whatever leads to a call is read afresh.
var recent, fresh = (*registry.Registry).Recent, (*registry.Registry).Fresh
