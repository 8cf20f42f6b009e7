package registry

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
)

const defaultCategories, maxCategories = 200, 1000

// CategoriesInput is the input of get_chaintool_categories.
type CategoriesInput struct {
	Chain string `json:"chain,omitempty"`
	Paging
}

// CategoriesOutput lists categories in order of first use, with the number of tools in each.
type CategoriesOutput struct {
	Notice     string         `json:"notice"`
	Categories []string       `json:"categories"`
	Counts     map[string]int `json:"counts"`
	Omitted    []string       `json:"omitted,omitempty"`
	Registry   Info           `json:"registry"`
}

func (p *provider) categories() *action.Action {
	return action.New(action.Spec{
		Name:  "get_chaintool_categories",
		Title: "List the registry's categories",
		Description: `List the categories of the on-chain tool registry, e.g. {"chain":"base-sepolia"}. Use it to see what kinds of tool there are. ` +
			"Ask the user if the chain is unclear.",
		Example:    `{"chain":"base-sepolia"}`,
		Positional: []string{"chain"},
	}, func(ctx context.Context, in CategoriesInput) (*CategoriesOutput, error) {
		r, view, err := p.view(ctx, in.Chain, recent)
		if err != nil {
			return nil, err
		}
		names, counts := view.Categories()
		from, to := in.bounds(len(names), defaultCategories, maxCategories)
		out := &CategoriesOutput{
			Notice: notice, Categories: names[from:to], Counts: map[string]int{},
			Omitted: more("categories", to, len(names)), Registry: infoOf(r, view),
		}
		for _, name := range out.Categories {
			out.Counts[name] = counts[name]
		}
		return out, nil
	})
}
