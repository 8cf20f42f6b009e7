package registry

import (
	"cmp"
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/registry"
)

// DraftInput is the input of draft_chaintool. What it leaves out is drafted.
type DraftInput struct {
	Chain      string   `json:"chain,omitempty"`
	Target     string   `json:"target" jsonschema:"the contract that the tool calls"`
	Name       string   `json:"name,omitempty"`
	Desc       string   `json:"desc,omitempty" jsonschema:"what the tool is for"`
	ABITypes   []string `json:"abitypes,omitempty" jsonschema:"human-readable function signatures"`
	Categories []string `json:"categories,omitempty"`
}

func (p *provider) draft() *action.Action {
	return action.New(action.Spec{
		Name:  "draft_chaintool",
		Title: "Draft a registry entry from a contract's address",
		Description: `Draft a registry entry (name, description, abitypes, categories) from a contract, e.g. {"target":"0x…"}. ` +
			"Use it before register_chaintool, and ask the user to correct it.",
		Example:    `{"chain":"base-sepolia","target":"0x4200000000000000000000000000000000000006"}`,
		Heavy:      true,
		Positional: []string{"chain", "target"},
	}, func(ctx context.Context, in DraftInput) (*registry.Draft, error) {
		r, err := p.registries.Open(ctx, in.Chain)
		if err != nil {
			return nil, err
		}
		return p.draftIn(ctx, r, in, &registry.Draft{})
	})
}

// draftIn takes each field from in, or else from old, or else from the target.
func (p *provider) draftIn(ctx context.Context, r *registry.Registry, in DraftInput, old *registry.Draft) (*registry.Draft, error) {
	target, _, err := p.calls.Target(ctx, r.Client, "target", in.Target)
	if err != nil {
		return nil, err
	}
	given := registry.Draft{Name: cmp.Or(in.Name, old.Name), Desc: cmp.Or(in.Desc, old.Desc), ABITypes: in.ABITypes, Categories: in.Categories, Words: old.Words}
	if len(given.ABITypes) == 0 && old.Target == target.Hex() {
		given.ABITypes = old.ABITypes
	}
	return r.Draft(ctx, target, given)
}
