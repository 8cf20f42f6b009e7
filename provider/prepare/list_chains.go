package prepare

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/prepare"
)

// Chains is the output of list_chains.
type Chains struct {
	Chains []prepare.ChainInfo `json:"chains"`
	// Default is the chain used when a request names none.
	Default string `json:"default,omitempty"`
}

func listChains(pool *chain.Pool) *action.Action {
	return action.New(action.Spec{
		Name:        "list_chains",
		Title:       "List the chains that can be used",
		Description: `Use to find a chain's name or id. Example: no input. Ask the user which chain they mean when unsure.`,
		Example:     `{}`,
		Command:     "chains",
	}, func(ctx context.Context, _ struct{}) (Chains, error) {
		var out Chains
		// A node given by URL joins the list once it has said which chain it serves.
		if client, err := pool.Client(ctx, ""); err == nil {
			if c, err := client.Current(ctx); err == nil {
				out.Default = c.Name
			}
		}
		for _, c := range pool.Chains() {
			out.Chains = append(out.Chains, prepare.Describe(c))
		}
		return out, nil
	})
}
