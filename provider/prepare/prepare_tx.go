package prepare

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
)

// PrepareInput is the input of prepare_tx.
type PrepareInput struct {
	From string `json:"from,omitempty" jsonschema:"the user's wallet address"`
	prepare.Request
	Detail string `json:"detail,omitempty" jsonschema:"full"`
}

func prepareTx(p *prepare.Preparer) *action.Action {
	return action.New(action.Spec{
		Name:  "prepare_tx",
		Title: "Prepare a transaction for the user to sign",
		Description: `Use for any write or payment. Simulates it and returns an unsigned transaction with a signing link; never signs. ` +
			`Digits are base units, "1.5 USDC" is converted. ` +
			`Example: {"chain":"base","from":"alice.eth","address":"USDC","fn":"transfer","args":["bob.eth","1.5 USDC"]}. ` +
			`Show the user humanSummary, risks and handoff.url. If ok is false there is no link: tell them why. ` +
			`If fix is offered, ask them, then repeat with fix.before as before.`,
		Effect:     action.Prepares,
		Example:    `{"chain":"base","from":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8","address":"USDC","fn":"transfer","args":["0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC","1.5 USDC"]}`,
		Heavy:      true,
		Command:    "prepare",
		Positional: []string{"chain", "address", "fn", "args..."},
	}, func(ctx context.Context, in PrepareInput) (_ *prepare.Result, err error) {
		if in.Full, err = detail.Full(in.Detail); err != nil {
			return nil, err
		}
		return p.Prepare(ctx, in.From, in.Request)
	})
}
