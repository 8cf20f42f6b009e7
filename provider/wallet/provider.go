// Package wallet provides the actions of a wallet: its details, its coin, and, where it signs,
// any write, permits and sign-ins.
package wallet

import (
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/wallet"
)

// New returns the actions that a wallet of any chain family has. With a hand-off wallet, a model
// is offered them only if the provider is named.
func New(w wallet.Provider) action.Provider {
	return action.Provider{
		Name:        "wallet",
		Description: "The wallet's address, balance and transfers of the chain's coin.",
		Actions:     []*action.Action{getWalletDetails(w), getBalance(w), nativeTransfer(w)},
		OptIn:       !w.Signs(),
	}
}

// Signing returns the actions that exist only with a signing EVM wallet.
func Signing(gate *wallet.Gate) action.Provider {
	return action.Provider{
		Name:        "signing",
		Description: "Writes and signatures by the operator's wallet, within its policy.",
		Actions:     []*action.Action{sendTx(gate), signTypedData(gate), signMessage(gate)},
		Supports:    action.EVM,
	}
}

// ChainInput is the input of the actions that take only a chain.
type ChainInput struct {
	Chain string `json:"chain,omitempty"`
}
