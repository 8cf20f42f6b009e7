package registry

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
)

// ByCategoryInput is the input of get_chaintools_by_category.
type ByCategoryInput struct {
	Chain      string   `json:"chain,omitempty"`
	Categories []string `json:"categories,omitempty" jsonschema:"none, or \"all\", lists every tool"`
	Listing
}

func (p *provider) byCategory() *action.Action {
	return action.New(action.Spec{
		Name:  "get_chaintools_by_category",
		Title: "List the registry's tools in some categories",
		Description: `List the registry's tools that are in any of the categories, e.g. {"categories":["defi"]}. Use it to browse; ` +
			"then check one with get_chaintool_by_index. If several fit, ask the user.",
		Example:    `{"chain":"base-sepolia","categories":["defi"]}`,
		Positional: []string{"chain", "categories..."},
	}, func(ctx context.Context, in ByCategoryInput) (*ToolList, error) {
		r, view, err := p.view(ctx, in.Chain, recent)
		if err != nil {
			return nil, err
		}
		return listOf(ctx, r, view, view.Tools(in.Categories), in.Listing)
	})
}
