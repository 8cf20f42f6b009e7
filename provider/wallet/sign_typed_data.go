package wallet

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/wallet"
)

// SignTypedDataInput is the input of wallet_sign_typed_data.
type SignTypedDataInput struct {
	Chain          string `json:"chain,omitempty"`
	TypedData      string `json:"typedData" jsonschema:"EIP-712 JSON: domain, types, primaryType, message"`
	IdempotencyKey string `json:"idempotencyKey" jsonschema:"unique to this signature, the same on a retry"`
}

const permitExample = `{"idempotencyKey":"permit-42","typedData":{` +
	`"domain":{"name":"USD Coin","version":"2","chainId":8453,"verifyingContract":"0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"},` +
	`"types":{"Permit":[{"name":"owner","type":"address"},{"name":"spender","type":"address"},{"name":"value","type":"uint256"},` +
	`{"name":"nonce","type":"uint256"},{"name":"deadline","type":"uint256"}]},"primaryType":"Permit",` +
	`"message":{"owner":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8","spender":"0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC",` +
	`"value":"1500000","nonce":"0","deadline":"1900000000"}}}`

func signTypedData(gate *wallet.Gate) *action.Action {
	return action.New(action.Spec{
		Name:  "wallet_sign_typed_data",
		Title: "Sign a token permit, within the policy",
		Description: `Use when a contract or service needs a permit from the agent's own wallet, for example an ERC-2612 Permit; ERC-3009 and Permit2 work too. ` +
			`Its holder can take the tokens, so it counts as spending; prefer a short deadline, and ask the user if the spender is in doubt. Other typed data is refused.`,
		Effect:  action.Signs,
		Example: permitExample,
	}, func(ctx context.Context, in SignTypedDataInput) (*wallet.Signature, error) {
		return gate.SignTypedData(ctx, in.Chain, []byte(in.TypedData), in.IdempotencyKey)
	})
}
