package wallet

import (
	"context"
	"encoding/json"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
)

// Signer holds an EVM key, here or in a service. It signs whatever it is given and broadcasts
// nothing: the policy, nonces, fees and sending are the gate's, which also checks every signature.
// It must be safe for concurrent use, and its errors must hold no secret.
type Signer interface {
	// Name is the kind of signer, such as "key" or "cdp".
	Name() string
	Address() common.Address
	// SignTx returns tx, an EIP-1559 or a legacy transaction, signed and otherwise unchanged.
	SignTx(ctx context.Context, tx *types.Transaction, chainID *big.Int) (*types.Transaction, error)
	// SignMessage signs text under the EIP-191 prefix, which it adds. A signature is r, s and v,
	// where v is 0, 1, 27 or 28.
	SignMessage(ctx context.Context, message string) ([]byte, error)
	SignTypedData(ctx context.Context, data TypedData) ([]byte, error)
}

// TypedData is an EIP-712 request in both of the forms that signers take.
type TypedData struct {
	// JSON is the object of eth_signTypedData_v4: domain, types, primaryType and message.
	JSON json.RawMessage
	// Hash is the digest that the signature must cover.
	Hash common.Hash
}
