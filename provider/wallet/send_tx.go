package wallet

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
	"github.com/chaintool-go/chaintool/wallet"
)

// SendInput is the input of send_tx.
type SendInput struct {
	prepare.Request
	IdempotencyKey string `json:"idempotencyKey" jsonschema:"unique to this payment, the same on a retry"`
	Detail         string `json:"detail,omitempty" jsonschema:"full"`
}

// sendTx is not Heavy: an account's simulations take turns, and most of its time is spent waiting.
func sendTx(gate *wallet.Gate) *action.Action {
	return action.New(action.Spec{
		Name:  "send_tx",
		Title: "Sign and send a transaction, within the policy",
		Description: `Use for a write from the agent's own wallet. Simulates it, checks the policy, signs, sends and waits; it cannot be undone, ` +
			`so ask the user when in doubt. Example: address "USDC", fn "transfer", args ["bob.eth","1.5 USDC"], idempotencyKey "invoice-42". ` +
			`If status is pending or the reply is lost, repeat it with the same key. On POLICY_DENIED, give the user error.handoff.url.`,
		Effect:     action.Signs,
		Example:    `{"chain":"base","address":"USDC","fn":"transfer","args":["0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC","1.5 USDC"],"idempotencyKey":"invoice-42"}`,
		Command:    "send",
		Positional: []string{"chain", "address", "fn", "args..."},
	}, func(ctx context.Context, in SendInput) (_ *wallet.Outcome, err error) {
		if in.Full, err = detail.Full(in.Detail); err != nil {
			return nil, err
		}
		return gate.Submit(ctx, wallet.Write{Request: in.Request, IdempotencyKey: in.IdempotencyKey})
	})
}
