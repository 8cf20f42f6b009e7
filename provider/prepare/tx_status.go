package prepare

import (
	"context"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
)

// StatusInput is the input of tx_status.
type StatusInput struct {
	Chain   string `json:"chain,omitempty"`
	Hash    string `json:"hash,omitempty"`
	Handoff string `json:"handoff,omitempty" jsonschema:"handoff.url"`
	Wait    int    `json:"wait,omitempty" jsonschema:"seconds, up to 45"`
}

func txStatus(p *prepare.Preparer) *action.Action {
	return action.New(action.Spec{
		Name:  "tx_status",
		Title: "Follow a transaction or a signing link",
		Description: `Use after prepare_tx, to learn if its link was signed and mined as prepared; or give a hash. ` +
			`Example: {"handoff":"<handoff.url>","wait":30}. ` +
			`While it is unsigned or pending, ask the user before preparing it again: both could be signed.`,
		Example:    `{"chain":"base","hash":"0x829808a009c598c531df562ac2d2948b4f4950771b5fec68e9430e9d3e523f78","wait":1}`,
		Command:    "status",
		Positional: []string{"chain", "hash"},
	}, func(ctx context.Context, in StatusInput) (*prepare.Status, error) {
		wait := time.Duration(min(in.Wait, int(prepare.MaxWait.Seconds()))) * time.Second
		return p.Status(ctx, prepare.Query{Chain: in.Chain, Hash: in.Hash, Handoff: in.Handoff, Wait: wait})
	})
}
