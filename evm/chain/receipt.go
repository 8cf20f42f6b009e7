package chain

import (
	"encoding/json"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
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
		Logs                                                        []wireLog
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
		ContractAddress: w.ContractAddress.address, Logs: logsOf(w.Logs),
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

// Logs is the reply of eth_getLogs.
type Logs []Log

// UnmarshalJSON implements [json.Unmarshaler]. A method on each Log would scan it twice more.
func (l *Logs) UnmarshalJSON(data []byte) error {
	var w []wireLog
	err := json.Unmarshal(data, &w)
	*l = logsOf(w)
	return err
}

type wireLog struct {
	Address          common.Address `json:"address"`
	Topics           []common.Hash  `json:"topics"`
	Data             Bytes          `json:"data"`
	BlockHash        looseHash      `json:"blockHash"`
	TransactionHash  looseHash      `json:"transactionHash"`
	BlockNumber      *Quantity      `json:"blockNumber"`
	TransactionIndex *Quantity      `json:"transactionIndex"`
	LogIndex         *Quantity      `json:"logIndex"`
	Removed          bool           `json:"removed"`
}

func logsOf(wire []wireLog) []Log {
	logs := make([]Log, len(wire))
	for i, w := range wire {
		logs[i] = Log{
			Address: w.Address, Topics: w.Topics, Data: w.Data, BlockNumber: w.BlockNumber.Uint64(),
			BlockHash: common.Hash(w.BlockHash), TxHash: common.Hash(w.TransactionHash), TxIndex: w.TransactionIndex.Uint64(),
			Index: w.LogIndex.Uint64(), Removed: w.Removed,
		}
	}
	return logs
}

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Log) UnmarshalJSON(data []byte) error {
	w := make([]wireLog, 1)
	err := json.Unmarshal(data, &w[0])
	*l = logsOf(w)[0]
	return err
}
