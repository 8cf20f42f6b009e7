package chain

import (
	"encoding/json"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
)

// Header is a block header as the node reports it. The hash is the node's, since other chains
// hash other fields. Fields that a fork added are nil before that fork.
type Header struct {
	Hash, ParentHash common.Hash
	Number, Time     uint64
	GasLimit         uint64
	GasUsed          uint64
	Miner            common.Address
	Difficulty       *big.Int
	MixHash          common.Hash
	Extra            []byte

	BaseFee                    *big.Int     // London
	WithdrawalsRoot            *common.Hash // Shanghai
	ExcessBlobGas, BlobGasUsed *uint64      // Cancun
	ParentBeaconRoot           *common.Hash // Cancun
	RequestsHash               *common.Hash // Prague
	BlockAccessListHash        *common.Hash // Amsterdam
	SlotNumber                 *uint64      // Amsterdam
	L1BlockNumber              *uint64      // Arbitrum
}

// UnmarshalJSON reads the reply of eth_getBlockByNumber.
func (h *Header) UnmarshalJSON(data []byte) error {
	var w struct {
		Hash, ParentHash, MixHash                                                 looseHash
		Number, Timestamp, GasLimit, GasUsed, Difficulty, BaseFeePerGas           *Quantity
		ExcessBlobGas, BlobGasUsed, SlotNumber, L1BlockNumber                     *Quantity
		WithdrawalsRoot, ParentBeaconBlockRoot, RequestsHash, BlockAccessListHash *looseHash
		Miner                                                                     looseAddress
		ExtraData                                                                 Bytes
	}
	if err := json.Unmarshal(data, &w); err != nil {
		return err
	}
	if w.Number == nil || w.Timestamp == nil {
		return errors.New("block without number or timestamp")
	}
	*h = Header{
		Hash: common.Hash(w.Hash), ParentHash: common.Hash(w.ParentHash), MixHash: common.Hash(w.MixHash), Extra: w.ExtraData,
		Number: w.Number.Uint64(), Time: w.Timestamp.Uint64(),
		GasLimit: w.GasLimit.Uint64(), GasUsed: w.GasUsed.Uint64(),
		Difficulty: w.Difficulty.orZero(), BaseFee: w.BaseFeePerGas.Big(),
		WithdrawalsRoot: w.WithdrawalsRoot.optional(), ParentBeaconRoot: w.ParentBeaconBlockRoot.optional(),
		ExcessBlobGas: w.ExcessBlobGas.optional(), BlobGasUsed: w.BlobGasUsed.optional(),
		RequestsHash: w.RequestsHash.optional(), BlockAccessListHash: w.BlockAccessListHash.optional(),
		SlotNumber: w.SlotNumber.optional(), L1BlockNumber: w.L1BlockNumber.optional(),
	}
	if w.Miner.address != nil {
		h.Miner = *w.Miner.address
	}
	return nil
}

// Block is a header with whole transactions.
type Block struct {
	Header
	Transactions []Transaction
}

// UnmarshalJSON reads the reply of eth_getBlockByNumber with whole transactions.
func (b *Block) UnmarshalJSON(data []byte) error {
	if err := b.Header.UnmarshalJSON(data); err != nil {
		return err
	}
	body := struct{ Transactions *[]Transaction }{&b.Transactions}
	return json.Unmarshal(data, &body)
}

// HeaderRequest asks for a block's header. If there is no such block, its Err is [Pruned].
func HeaderRequest(into *Header, block BlockRef) Request { return blockRequest(into, block, false) }

// BlockRequest is [HeaderRequest] with whole transactions.
func BlockRequest(into *Block, block BlockRef) Request { return blockRequest(into, block, true) }

func blockRequest(into any, block BlockRef, whole bool) Request {
	request := NewRequest(into, "eth_getBlockByNumber", block, whole)
	if hash, ok := block.Hash(); ok {
		request = NewRequest(into, "eth_getBlockByHash", hash, whole)
	}
	request.Expected = true
	return request
}
