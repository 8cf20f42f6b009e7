package registry

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
)

// SearchInput is the input of search_chaintools.
type SearchInput struct {
	Chain      string   `json:"chain,omitempty"`
	Query      string   `json:"query" jsonschema:"a few words, or a target's address"`
	Categories []string `json:"categories,omitempty"`
	Listing
}

func (p *provider) search() *action.Action {
	return action.New(action.Spec{
		Name:  "search_chaintools",
		Title: "Search the registry's tools by words",
		Description: `Find tools in the on-chain registry, best first, e.g. {"query":"add numbers"}. Start here when the user names a task but no contract. ` +
			"Anyone can register: if several fit, or money moves, ask the user which target to trust.",
		Example:    `{"chain":"base-sepolia","query":"add numbers"}`,
		Positional: []string{"chain", "query"},
	}, func(ctx context.Context, in SearchInput) (*ToolList, error) {
		r, view, err := p.view(ctx, in.Chain, recent)
		if err != nil {
			return nil, err
		}
		tools, err := view.Search(in.Query, in.Categories)
		if err != nil {
			return nil, err
		}
		return listOf(ctx, r, view, tools, in.Listing)
	})
}
