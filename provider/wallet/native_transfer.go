package wallet

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/wallet"
)

// NativeTransferInput is the input of wallet_native_transfer.
type NativeTransferInput struct {
	Chain          string `json:"chain,omitempty"`
	To             string `json:"to"`
	Value          string `json:"value" jsonschema:"amount with its unit, as in \"0.1 ETH\""`
	From           string `json:"from,omitempty" jsonschema:"the user's address; not for a wallet that signs"`
	IdempotencyKey string `json:"idempotencyKey,omitempty" jsonschema:"needed by a wallet that signs: unique to this payment, the same on a retry"`
}

func nativeTransfer(w wallet.Provider) *action.Action {
	effect, outcome := action.Prepares, `Returns a link for the user to sign; show them humanSummary and handoff.url.`
	if w.Signs() {
		effect, outcome = action.Signs, `Signs and sends within the policy, and cannot be undone: ask the user if the recipient or amount is in doubt.`
	}
	return action.New(action.Spec{
		Name:        "wallet_native_transfer",
		Title:       "Transfer the chain's coin",
		Description: `Use to pay the chain's own coin, not a token. Example: to "bob.eth", value "0.1 ETH". ` + outcome,
		Effect:      effect,
		Example:     `{"chain":"base","to":"0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC","value":"0.1 ETH","idempotencyKey":"invoice-42"}`,
		Heavy:       !w.Signs(),
	}, func(ctx context.Context, in NativeTransferInput) (*wallet.Transferred, error) {
		return w.Transfer(ctx, wallet.Transfer{Chain: in.Chain, From: in.From, To: in.To, Value: in.Value, IdempotencyKey: in.IdempotencyKey})
	})
}
