package registry

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/wallet"
)

// RetireInput is the input of retire_chaintool.
type RetireInput struct {
	ByIndexInput
	Sender
}

func (p *provider) retire() *action.Action {
	return action.New(action.Spec{
		Name:  "retire_chaintool",
		Title: "Withdraw a tool from the registry",
		Description: `Withdraw a registry tool that the sender owns, e.g. {"toolIndex":2}. It cannot be undone, so ask the user first. ` +
			p.writeAdvice(),
		Effect:     p.writeEffect(),
		Example:    `{"toolIndex":2,"from":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8"}`,
		Heavy:      true,
		Positional: []string{"chain", "toolIndex"},
	}, func(ctx context.Context, in RetireInput) (*wallet.Outcome, error) {
		r, view, err := p.view(ctx, in.Chain, fresh)
		if err != nil {
			return nil, err
		}
		if _, err := changeable(view, in.ToolIndex); err != nil {
			return nil, err
		}
		return p.submit(ctx, r, registry.Retire(in.ToolIndex), in.Sender)
	})
}
