package wallet

import (
	"context"
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	maxKeystoreBytes = 64 << 10
	// These are four times and ten times the work of geth's files; scrypt's is 1 GiB of memory.
	maxScryptWork, maxPBKDF2Rounds = 1 << 23, 10 << 18
)

// localKey is a [Signer] whose key is in this process. The key is behind a function, so that
// printing or marshalling the signer cannot show it.
type localKey struct {
	name    string
	address common.Address
	key     func() *ecdsa.PrivateKey
}

func newLocalKey(name string, key *ecdsa.PrivateKey) Signer {
	return &localKey{name, crypto.PubkeyToAddress(key.PublicKey), func() *ecdsa.PrivateKey { return key }}
}

// ParseKey returns the signer for a private key in hex. Its error never repeats the text.
func ParseKey(hex string) (Signer, error) {
	digits := strings.TrimPrefix(strings.ToLower(strings.Trim(hex, " \t\r\n\ufeff\"'")), "0x")
	key, err := crypto.HexToECDSA(digits)
	if err != nil {
		return nil, fault.New(fault.InvalidConfig, "The operator must set it to 64 hex digits, with or without 0x; a seed phrase is not taken.",
			"the private key is not a secp256k1 key in hex")
	}
	return newLocalKey("key", key), nil
}

// OpenKeystore returns the signer for an encrypted key file, as geth and Foundry write it.
func OpenKeystore(path, password string) (Signer, error) {
	data, err := text.ReadFile(path, maxKeystoreBytes)
	if err != nil {
		return nil, fault.Wrap(err, fault.InvalidConfig, fault.From(err).Next, "keystore: %s", fault.From(err).Message)
	}
	key, err := decrypt(data, password)
	switch {
	case errors.Is(err, keystore.ErrDecrypt):
		return nil, fault.New(fault.InvalidConfig, "Correct the password.", "the password does not open %s", path)
	case err != nil:
		// The cause may quote the file, which may be a bare key.
		return nil, fault.New(fault.InvalidConfig, "Give a file made by `cast wallet import` or `geth account new`.",
			"%s is not a keystore file, or asks for more work than any real one", path)
	}
	return newLocalKey("keystore", key), nil
}

func decrypt(data []byte, password string) (key *ecdsa.PrivateKey, err error) {
	malformed := errors.New("malformed keystore")
	var file struct {
		Crypto struct {
			KDFParams struct{ N, R, P, C, DKLen float64 }
		}
	}
	err = json.Unmarshal(data, &file)
	if kdf := file.Crypto.KDFParams; err != nil || kdf.N*kdf.R*kdf.P > maxScryptWork || kdf.C > maxPBKDF2Rounds || kdf.DKLen > 64 {
		return nil, malformed
	}
	// go-ethereum panics on a file that lacks a parameter.
	defer func() {
		if recover() != nil {
			key, err = nil, malformed
		}
	}()
	opened, err := keystore.DecryptKey(data, password)
	if err != nil {
		return nil, err
	}
	return opened.PrivateKey, nil
}

func (k *localKey) Name() string            { return k.name }
func (k *localKey) Address() common.Address { return k.address }

func (k *localKey) SignTx(_ context.Context, tx *types.Transaction, chainID *big.Int) (*types.Transaction, error) {
	return types.SignTx(tx, types.LatestSignerForChainID(chainID), k.key())
}

func (k *localKey) SignMessage(_ context.Context, message string) ([]byte, error) {
	return crypto.Sign(accounts.TextHash([]byte(message)), k.key())
}

func (k *localKey) SignTypedData(_ context.Context, data TypedData) ([]byte, error) {
	return crypto.Sign(data.Hash[:], k.key())
}
