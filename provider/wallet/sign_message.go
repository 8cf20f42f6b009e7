package wallet

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/wallet"
)

// SignMessageInput is the input of wallet_sign_message.
type SignMessageInput struct {
	Message        string `json:"message" jsonschema:"the whole EIP-4361 text"`
	IdempotencyKey string `json:"idempotencyKey" jsonschema:"unique to this signature, the same on a retry"`
}

const signInExample = `{"idempotencyKey":"login-42","message":"app.example.org wants you to sign in with your Ethereum account:\n` +
	`0x70997970C51812dc3A010C7d01b50e0d17dc79C8\n\n\nURI: https://app.example.org\nVersion: 1\nChain ID: 8453\nNonce: 8f3k2m9q\nIssued At: 2027-01-01T00:00:00Z"}`

func signMessage(gate *wallet.Gate) *action.Action {
	return action.New(action.Spec{
		Name:  "wallet_sign_message",
		Title: "Sign in to a site that the policy lists",
		Description: `Use to sign in with the agent's own wallet, for example "app.example.org wants you to sign in with your Ethereum account: ...". ` +
			`Only domains that the policy lists are signed, and no other text or hash; for those, ask the user. Give the signature to that site alone.`,
		Effect:  action.Signs,
		Example: signInExample,
	}, func(ctx context.Context, in SignMessageInput) (*wallet.Signature, error) {
		return gate.SignMessage(ctx, in.Message, in.IdempotencyKey)
	})
}
