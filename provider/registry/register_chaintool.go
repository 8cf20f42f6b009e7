package registry

import (
	"cmp"
	"context"
	"strconv"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet"
)

// RegisterInput is the input of register_chaintool.
type RegisterInput struct {
	DraftInput
	Owner     string  `json:"owner,omitempty" jsonschema:"who may update and retire the tool; the sender by default"`
	ToolIndex *uint64 `json:"toolIndex,omitempty" jsonschema:"update this tool, keeping what is left out"`
	Sender
}

// RegisterOutput is the entry, and the transaction that writes it.
type RegisterOutput struct {
	Entry *registry.Draft `json:"entry"`
	*wallet.Outcome
}

func (p *provider) register() *action.Action {
	return action.New(action.Spec{
		Name:  "register_chaintool",
		Title: "Register a contract as a tool, or update a tool",
		Description: `Publish a contract as a registry tool, e.g. {"target":"0x…","categories":["defi"]}; what is left out is drafted. ` +
			"The entry is public for good, so ask the user first. " + p.writeAdvice(),
		Effect:     p.writeEffect(),
		Example:    `{"chain":"base-sepolia","target":"0x4200000000000000000000000000000000000006","categories":["defi"],"from":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8"}`,
		Heavy:      true,
		Positional: []string{"chain", "target"},
	}, func(ctx context.Context, in RegisterInput) (*RegisterOutput, error) {
		// Reading it first also proves that the address is a registry.
		r, view, err := p.view(ctx, in.Chain, fresh)
		if err != nil {
			return nil, err
		}
		out := &RegisterOutput{}
		var write registry.Write
		if in.ToolIndex != nil {
			out.Entry, write, err = p.update(ctx, r, view, in)
		} else {
			out.Entry, write, err = p.addition(ctx, r, in)
		}
		if err != nil {
			return nil, err
		}
		out.Outcome, err = p.submit(ctx, r, write, in.Sender)
		return out, err
	})
}

func (p *provider) addition(ctx context.Context, r *registry.Registry, in RegisterInput) (*registry.Draft, registry.Write, error) {
	field, written := "owner", in.Owner
	if written == "" {
		field, written = "from", cmp.Or(in.From, p.wallet.Address())
	}
	if written == "" {
		return nil, registry.Write{}, fault.New(fault.InvalidInput, "Ask the user for their address, and give it as from.", "no sender is known")
	}
	owner, _, err := p.calls.Account(ctx, r.Client, field, written)
	if err != nil {
		return nil, registry.Write{}, err
	}
	entry, err := p.draftIn(ctx, r, in.DraftInput, &registry.Draft{})
	if err != nil {
		return nil, registry.Write{}, err
	}
	return entry, entry.Register(owner), nil
}

func (p *provider) update(ctx context.Context, r *registry.Registry, view *registry.View, in RegisterInput) (*registry.Draft, registry.Write, error) {
	tool, err := changeable(view, *in.ToolIndex)
	if err != nil {
		return nil, registry.Write{}, err
	}
	if in.Owner != "" {
		return nil, registry.Write{}, fault.New(fault.InvalidInput, "Leave out owner.", "an update cannot change a tool's owner")
	}
	old := &registry.Draft{Name: tool.Name, Desc: tool.Desc, ABITypes: tool.ABITypes, Words: tool.Categories, Target: tool.Target.Hex()}
	entry, err := p.draftIn(ctx, r, in.DraftInput, old)
	if err != nil {
		return nil, registry.Write{}, err
	}
	return entry, entry.Update(tool.Index), nil
}

func changeable(view *registry.View, index uint64) (*registry.Tool, error) {
	if !view.Extended() {
		return nil, fault.New(fault.Unsupported, "Register a new tool instead.", "this registry is the original contract, whose entries never change")
	}
	return view.Live(index)
}

func (p *provider) submit(ctx context.Context, r *registry.Registry, write registry.Write, sender Sender) (*wallet.Outcome, error) {
	defer r.ExpectChange()
	return p.send(ctx, prepare.Request{Chain: strconv.FormatUint(r.Chain.ID, 10), Address: r.Address.Hex(), Fn: write.Fn, Args: write.Args}, sender)
}
