package inspect

import (
	"bytes"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/rlp"

	"github.com/chaintool-go/chaintool/fault"
)

// Transaction is the envelope of a raw transaction.
type Transaction struct {
	Type   uint8 `json:"type"`
	Signed bool  `json:"signed"`
	// Hash and From are those of a signed transaction.
	Hash string `json:"hash,omitempty"`
	From string `json:"from,omitempty"`
	// ChainID is absent from a transaction that is valid on every chain.
	ChainID string `json:"chainId,omitempty"`
	Nonce   string `json:"nonce"`
	Gas     string `json:"gas"`
	// MaxFee is the most that it can pay for gas and blobs, in wei.
	MaxFee      string       `json:"maxFee"`
	Delegations []Delegation `json:"delegations,omitempty"`
}

// Delegation is an EIP-7702 authorisation: Account is to run the code of Target as its own.
type Delegation struct {
	// Account is empty if the signature is not valid.
	Account string `json:"account,omitempty"`
	Target  string `json:"target"`
	// ChainID 0 is every chain.
	ChainID string `json:"chainId"`
}

// rawTx is a decoded transaction.
type rawTx struct {
	*types.Transaction
	chainID *big.Int // nil before EIP-155
	from    *common.Address
}

// parseRawTx reads a transaction of any of Ethereum's types, signed or as it is put up for signing.
func parseRawTx(raw []byte) (rawTx, error) {
	bad := func(format string, args ...any) (rawTx, error) {
		return rawTx{}, fault.New(fault.InvalidInput, "Pass the hex that eth_sendRawTransaction takes, whole; for a mined transaction's hash use decode_tx.", "rawTx: "+format, args...)
	}
	if len(raw) == 0 {
		return bad("it is empty")
	}
	kind, body := byte(types.LegacyTxType), raw
	if raw[0] < 0xc0 {
		kind, body = raw[0], raw[1:]
	}
	unsignedFields, known := map[byte]int{types.LegacyTxType: 6, types.AccessListTxType: 8, types.DynamicFeeTxType: 9, types.BlobTxType: 11, types.SetCodeTxType: 10}[kind]
	var fields []rlp.RawValue
	if err := rlp.DecodeBytes(body, &fields); err != nil {
		return bad("it is not a whole RLP list")
	} else if !known {
		return bad("transactions of type 0x%02x are not supported", kind)
	}
	if len(fields) == unsignedFields {
		padded, err := rlp.EncodeToBytes(append(fields, rlp.EmptyString, rlp.EmptyString, rlp.EmptyString))
		if err != nil {
			return bad("%v", err)
		}
		raw = append(bytes.Clone(raw[:len(raw)-len(body)]), padded...)
	}
	tx := rawTx{Transaction: new(types.Transaction)}
	if err := tx.UnmarshalBinary(raw); err != nil {
		return bad("its fields are not those of a type %d transaction", kind)
	}
	v, r, s := tx.RawSignatureValues()
	signed := r.Sign() != 0 || s.Sign() != 0
	switch {
	case kind == types.LegacyTxType && !signed: // EIP-155 puts the chain id where v will be
		tx.chainID = v
	case tx.Protected():
		tx.chainID = tx.ChainId()
	}
	if tx.chainID != nil && tx.chainID.Sign() == 0 {
		if tx.chainID = nil; kind != types.LegacyTxType {
			return bad("its chain id is 0")
		}
	}
	if signed {
		from, err := types.Sender(types.LatestSignerForChainID(tx.chainID), tx.Transaction)
		if err != nil {
			return bad("its signature is not valid")
		}
		tx.from = &from
	}
	return tx, nil
}

// maxDelegations bounds the signatures that are recovered.
const maxDelegations = 32

func (tx rawTx) maxFee() *big.Int { return new(big.Int).Sub(tx.Cost(), tx.Value()) }

func (tx rawTx) envelope() *Transaction {
	t := &Transaction{Type: tx.Type(), Nonce: fmt.Sprint(tx.Nonce()), Gas: fmt.Sprint(tx.Gas()), MaxFee: tx.maxFee().String()}
	if tx.from != nil {
		t.Signed, t.Hash, t.From = true, tx.Hash().Hex(), tx.from.Hex()
	}
	if tx.chainID != nil {
		t.ChainID = tx.chainID.String()
	}
	authorisations := tx.SetCodeAuthorizations()
	for _, a := range authorisations[:min(len(authorisations), maxDelegations)] {
		d := Delegation{Target: a.Address.Hex(), ChainID: a.ChainID.Dec()}
		if account, err := a.Authority(); err == nil {
			d.Account = account.Hex()
		}
		t.Delegations = append(t.Delegations, d)
	}
	return t
}
