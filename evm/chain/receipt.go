package chain

import (
	"encoding/json"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// Receipt is the outcome of a mined transaction.
type Receipt struct {
	TxHash      common.Hash
	BlockHash   common.Hash
	BlockNumber uint64
	Index       uint64
	// HasStatus is false before Byzantium, when receipts did not say; Success is then true.
	Success, HasStatus bool
	GasUsed            uint64
	ContractAddress    *common.Address
	Logs               []Log

	EffectiveGasPrice *big.Int // nil on old nodes
	BlobGasUsed       uint64
	BlobGasPrice      *big.Int
	// L1Fee is paid on top of gas on OP Stack chains and Scroll, as is the OP operator fee.
	L1Fee, OperatorFeeScalar, OperatorFeeConstant *big.Int
	// GasUsedForL1 is the part of GasUsed that pays for data on Arbitrum.
	GasUsedForL1 uint64
}

// UnmarshalJSON reads the reply of eth_getTransactionReceipt.
func (r *Receipt) UnmarshalJSON(data []byte) error {
	var w struct {
		TransactionHash, BlockHash                                  looseHash
		BlockNumber, TransactionIndex, Status, GasUsed              *Quantity
		EffectiveGasPrice, BlobGasUsed, BlobGasPrice                *Quantity
		L1Fee, OperatorFeeScalar, OperatorFeeConstant, GasUsedForL1 *Quantity
		ContractAddress                                             looseAddress
		Logs                                                        []Log
	}
	if err := json.Unmarshal(data, &w); err != nil {
		return err
	}
	if w.GasUsed == nil {
		return errors.New("receipt without gasUsed")
	}
	*r = Receipt{
		TxHash: common.Hash(w.TransactionHash), BlockHash: common.Hash(w.BlockHash), BlockNumber: w.BlockNumber.Uint64(),
		Index: w.TransactionIndex.Uint64(), HasStatus: w.Status != nil,
		Success: w.Status == nil || w.Status.Uint64() == 1, GasUsed: w.GasUsed.Uint64(),
		ContractAddress: w.ContractAddress.address, Logs: w.Logs,
		EffectiveGasPrice: w.EffectiveGasPrice.Big(), BlobGasUsed: w.BlobGasUsed.Uint64(),
		BlobGasPrice: w.BlobGasPrice.Big(), L1Fee: w.L1Fee.Big(), GasUsedForL1: w.GasUsedForL1.Uint64(),
		OperatorFeeScalar: w.OperatorFeeScalar.Big(), OperatorFeeConstant: w.OperatorFeeConstant.Big(),
	}
	return nil
}

// Log is an event in a receipt or in the reply of eth_getLogs.
type Log struct {
	Address     common.Address
	Topics      []common.Hash
	Data        []byte
	BlockNumber uint64
	BlockHash   common.Hash
	TxHash      common.Hash
	TxIndex     uint64
	Index       uint64 // within the block
	Removed     bool
}

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Log) UnmarshalJSON(data []byte) error {
	var w struct {
		Address                                 common.Address
		Topics                                  []common.Hash
		Data                                    hexutil.Bytes
		BlockHash, TransactionHash              looseHash
		BlockNumber, TransactionIndex, LogIndex *Quantity
		Removed                                 bool
	}
	if err := json.Unmarshal(data, &w); err != nil {
		return err
	}
	*l = Log{
		Address: w.Address, Topics: w.Topics, Data: w.Data, BlockNumber: w.BlockNumber.Uint64(),
		BlockHash: common.Hash(w.BlockHash), TxHash: common.Hash(w.TransactionHash), TxIndex: w.TransactionIndex.Uint64(),
		Index: w.LogIndex.Uint64(), Removed: w.Removed,
	}
	return nil
}
