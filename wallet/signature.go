package wallet

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet/ledger"
)

// Signature is a signed permit or message.
type Signature struct {
	// Signature is r, s and v in hex, with v 27 or 28.
	Signature    string `json:"signature"`
	Signer       string `json:"signer"`
	Digest       string `json:"digest"`
	HumanSummary string `json:"humanSummary"`
	// Repeated is set when the idempotency key was used before.
	Repeated bool `json:"repeated,omitempty"`
}

// signOnce returns the signature that was made with key, or has sign make one. sign returns the
// grant that the signature amounts to, if any, and runs with the account locked.
func (a *account) signOnce(ctx context.Context, key string, hash common.Hash, sign func() (*Signature, *grant, error)) (*Signature, error) {
	var signature *Signature
	request := ledger.Request{Key: key, Digest: ledger.Digest("signature", hash.Hex())}
	err := a.locked(ctx, func() error {
		earlier, err := a.book.Find(key)
		switch {
		case err != nil:
			return err
		case earlier != nil && earlier.Digest != request.Digest:
			return ledger.Conflict(key)
		case earlier != nil:
			signature = &Signature{Repeated: true}
			return json.Unmarshal(earlier.Detail, signature)
		}
		var granted *grant
		if signature, granted, err = sign(); err != nil {
			return err
		}
		if request.Detail, err = json.Marshal(signature); err != nil {
			return err
		}
		return a.book.Atomically(func() error {
			if err := a.book.Save(request); err != nil || granted == nil {
				return err
			}
			return a.saveGrant(granted)
		})
	})
	if err != nil {
		return nil, err
	}
	return signature, nil
}

// verified checks that raw is the account's signature of hash.
func (a *account) verified(raw []byte, hash common.Hash, summary string) (*Signature, error) {
	const legacyV = 27
	if len(raw) != crypto.SignatureLength {
		return nil, a.badSignature()
	}
	raw = slices.Clone(raw)
	raw[crypto.RecoveryIDOffset] %= legacyV
	if key, err := crypto.SigToPub(hash[:], raw); err != nil || crypto.PubkeyToAddress(*key) != a.address {
		return nil, a.badSignature()
	}
	raw[crypto.RecoveryIDOffset] += legacyV
	return &Signature{Signature: hexutil.Encode(raw), Signer: a.address.Hex(), Digest: hash.Hex(), HumanSummary: summary}, nil
}

// offerToUser adds to a denial the link with which the user can sign for themselves.
func (a *account) offerToUser(ctx context.Context, err error, m prepare.Message) error {
	if !fault.Is(err, fault.PolicyDenied) {
		return err
	}
	m.ChainID, m.From = a.chain.ID, a.address
	return withHandoff(err, a.Preparer.OfferMessage(ctx, m))
}
