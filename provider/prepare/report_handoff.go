package prepare

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
)

// ReportInput is the input of report_handoff.
type ReportInput struct {
	ReviewInput
	Hash string `json:"hash" jsonschema:"the hash that the wallet returned"`
}

// Reported is the output of report_handoff.
type Reported struct {
	Recorded bool `json:"recorded"`
}

func reportHandoff(p *prepare.Preparer) *action.Action {
	return action.New(action.Spec{
		Name:  "report_handoff",
		Title: "Tie a transaction hash to a signing link",
		Description: `Use when a wallet has sent a link's call, so that tx_status can follow it while it is pending or inside a ` +
			`smart account. Example: handoff URL, hash 0x…. Ask the user for the hash if they signed elsewhere.`,
		// It writes to the cache alone, and nothing there is believed without the chain.
		Effect:  action.ReadOnly,
		Example: `{"handoff":"` + exampleLink + `","hash":"0x829808a009c598c531df562ac2d2948b4f4950771b5fec68e9430e9d3e523f78"}`,
	}, func(ctx context.Context, in ReportInput) (Reported, error) {
		return Reported{Recorded: true}, p.Report(ctx, in.Handoff, in.Hash)
	})
}
