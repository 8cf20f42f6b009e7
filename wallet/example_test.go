package wallet_test

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/demo"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/wallet"
)

// enclave adapts anything that signs a digest, such as a key management service.
type enclave struct {
	address common.Address
	sign    func(ctx context.Context, digest []byte) ([]byte, error)
}

func (enclave) Name() string              { return "enclave" }
func (e enclave) Address() common.Address { return e.address }

func (e enclave) SignTx(ctx context.Context, tx *types.Transaction, chainID *big.Int) (*types.Transaction, error) {
	scheme := types.LatestSignerForChainID(chainID)
	signature, err := e.sign(ctx, scheme.Hash(tx).Bytes())
	if err != nil {
		return nil, err
	}
	return tx.WithSignature(scheme, signature)
}

func (e enclave) SignMessage(ctx context.Context, message string) ([]byte, error) {
	return e.sign(ctx, accounts.TextHash([]byte(message)))
}

func (e enclave) SignTypedData(ctx context.Context, data wallet.TypedData) ([]byte, error) {
	return e.sign(ctx, data.Hash[:])
}

func ExampleSigner() {
	node, home := must.Get(demo.Start(demo.Options{})), must.Get(os.MkdirTemp("", "wallet"))
	policy := filepath.Join(home, "policy.toml")
	must.Get(0, os.WriteFile(policy, []byte("[[limit]]\nchain = 1337\nasset = \"native\"\nper_day = \"1 ETH\""), 0o600))
	key := must.Get(crypto.HexToECDSA(testchain.Keys[0][2:]))
	signer := enclave{node.User.Address, func(_ context.Context, digest []byte) ([]byte, error) { return crypto.Sign(digest, key) }}

	app := must.Get(chaintool.New(chaintool.Config{RPC: []string{node.URL}, Offline: true, Home: home, Signer: signer, Policy: policy}))
	for _, bill := range []string{"first", "first", "second"} {
		paid, err := app.Kit.Run[*wallet.Transferred](context.Background(), "wallet_native_transfer",
			map[string]string{"to": node.Friend.Address.Hex(), "value": "0.6 ETH", "idempotencyKey": bill})
		if err != nil {
			fmt.Println(bill, fault.From(err).Code)
		} else {
			fmt.Println(bill, paid.Status, "repeated:", paid.Repeated)
		}
	}
	must.Get(0, errors.Join(app.Close(), node.Close(), os.RemoveAll(home)))
	// Output:
	// first mined repeated: false
	// first mined repeated: true
	// second POLICY_DENIED
}
