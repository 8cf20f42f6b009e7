package chain

import (
	"cmp"
	"encoding/json"
	"errors"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/holiman/uint256"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// DepositTxType is the type of an OP Stack deposit, which L1 puts in a block unsigned.
const DepositTxType = 0x7e

// Transaction is a transaction of any type, as the node reports it.
type Transaction struct {
	Hash       common.Hash
	Type       uint64
	From       common.Address
	To         *common.Address // nil creates a contract
	Input      []byte
	Value      *big.Int // never nil
	Nonce, Gas uint64

	// Prices are nil where the type has none.
	GasPrice, MaxFeePerGas, MaxPriorityFeePerGas, MaxFeePerBlobGas *big.Int

	AccessList     types.AccessList
	BlobHashes     []common.Hash
	Authorizations []types.SetCodeAuthorization
	Mint           *big.Int // ether that a deposit creates
	// FeeToken is what prices and fees are counted in, on chains that take tokens for gas; nil is the coin.
	FeeToken *common.Address

	BlockNumber *uint64 // nil while pending
	BlockHash   common.Hash
	Index       uint64
}

// UnmarshalJSON reads the reply of eth_getTransactionByHash.
func (t *Transaction) UnmarshalJSON(data []byte) error {
	var w struct {
		Hash, BlockHash                                                looseHash
		From, To, FeeCurrency, FeeToken                                looseAddress
		Input, Data                                                    Bytes
		Type, Value, Nonce, Gas, Mint, BlockNumber, TransactionIndex   *Quantity
		GasPrice, MaxFeePerGas, MaxPriorityFeePerGas, MaxFeePerBlobGas *Quantity
		BlobVersionedHashes                                            []common.Hash
		AccessList                                                     []struct {
			Address     common.Address
			StorageKeys []common.Hash
		}
		AuthorizationList []struct {
			Address                          common.Address
			ChainID, Nonce, YParity, V, R, S *Quantity
		}
	}
	if err := json.Unmarshal(data, &w); err != nil {
		return err
	}
	if w.Hash == (looseHash{}) {
		return errors.New("transaction without hash")
	}
	*t = Transaction{
		Hash: common.Hash(w.Hash), Type: w.Type.Uint64(), To: w.To.address, Input: w.Input, Value: w.Value.orZero(),
		Nonce: w.Nonce.Uint64(), Gas: w.Gas.Uint64(), GasPrice: w.GasPrice.Big(),
		MaxFeePerGas: w.MaxFeePerGas.Big(), MaxPriorityFeePerGas: w.MaxPriorityFeePerGas.Big(),
		MaxFeePerBlobGas: w.MaxFeePerBlobGas.Big(), BlobHashes: w.BlobVersionedHashes, Mint: w.Mint.Big(),
		BlockNumber: w.BlockNumber.optional(), BlockHash: common.Hash(w.BlockHash), Index: w.TransactionIndex.Uint64(),
	}
	t.FeeToken = cmp.Or(w.FeeCurrency.address, w.FeeToken.address)
	if w.From.address != nil {
		t.From = *w.From.address
	}
	if len(t.Input) == 0 {
		t.Input = w.Data
	}
	for _, entry := range w.AccessList {
		t.AccessList = append(t.AccessList, types.AccessTuple(entry))
	}
	for _, a := range w.AuthorizationList {
		if a.YParity == nil {
			a.YParity = a.V
		}
		t.Authorizations = append(t.Authorizations, types.SetCodeAuthorization{
			ChainID: *uint256.MustFromBig(a.ChainID.orZero()), Address: a.Address, Nonce: a.Nonce.Uint64(),
			V: uint8(min(a.YParity.Uint64(), 255)),
			R: *uint256.MustFromBig(a.R.orZero()), S: *uint256.MustFromBig(a.S.orZero()),
		})
	}
	return nil
}

// CallArgs is the call object of eth_call and its kin. Zero fields are left to the node.
type CallArgs struct {
	From  common.Address
	To    *common.Address
	Data  []byte
	Value *big.Int
	Gas   uint64
}

// MarshalJSON implements [json.Marshaler].
func (a CallArgs) MarshalJSON() ([]byte, error) {
	w := struct {
		From  common.Address  `json:"from,omitzero"`
		To    *common.Address `json:"to,omitempty"`
		Data  hexutil.Bytes   `json:"data"`
		Value *hexutil.Big    `json:"value,omitempty"`
		Gas   hexutil.Uint64  `json:"gas,omitzero"`
	}{From: a.From, To: a.To, Data: a.Data, Gas: hexutil.Uint64(a.Gas)}
	if a.Value != nil && a.Value.Sign() != 0 {
		w.Value = (*hexutil.Big)(a.Value)
	}
	return json.Marshal(w)
}

// ParseTxHash reads a transaction's hash as a user gives it.
func ParseTxHash(s string) (common.Hash, error) {
	var hash common.Hash
	if hash.UnmarshalText([]byte(strings.TrimSpace(s))) != nil {
		return hash, fault.New(fault.InvalidInput, "Give 0x and 64 hex digits.", "%s is not a transaction hash", text.Quote(s, 80))
	}
	return hash, nil
}
