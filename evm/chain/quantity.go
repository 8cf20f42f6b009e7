package chain

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

var errQuantity = errors.New("not a 256-bit quantity")

// Quantity is an unsigned integer as nodes really write it: hex with or without leading zeros,
// a decimal string, or a JSON number. It also reads storage words, which some nodes do not pad.
type Quantity big.Int

// UnmarshalJSON implements [json.Unmarshaler].
func (q *Quantity) UnmarshalJSON(data []byte) error {
	digits, base := bytes.Trim(data, `"`), 10
	if rest, isHex := bytes.CutPrefix(digits, []byte("0x")); isHex {
		digits, base = rest, 16
		if len(rest) == 0 {
			digits = []byte("0")
		}
	}
	if len(digits) > 80 {
		return errQuantity
	}
	n, ok := (*big.Int)(q).SetString(string(digits), base)
	if !ok || n.Sign() < 0 || n.BitLen() > 256 {
		return errQuantity
	}
	return nil
}

// Big returns the value, or nil for a nil q.
func (q *Quantity) Big() *big.Int { return (*big.Int)(q) }

// Uint64 returns the low 64 bits, or 0 for a nil q.
func (q *Quantity) Uint64() uint64 {
	if q == nil {
		return 0
	}
	return q.Big().Uint64()
}

// Word returns the value as 32 bytes.
func (q *Quantity) Word() common.Hash {
	if q == nil {
		return common.Hash{}
	}
	return common.BigToHash(q.Big())
}

func (q *Quantity) orZero() *big.Int {
	if q == nil {
		return new(big.Int)
	}
	return q.Big()
}

func (q *Quantity) optional() *uint64 {
	if q == nil {
		return nil
	}
	n := q.Uint64()
	return &n
}

// looseAddress is an address that may also be null, "" or "0x", all meaning none.
type looseAddress struct{ address *common.Address }

func (a *looseAddress) UnmarshalJSON(data []byte) error {
	if len(data) <= len(`"0x"`) {
		return nil
	}
	return json.Unmarshal(data, &a.address)
}

// Bytes is hex data in a field that some nodes fill with null when it is empty.
type Bytes []byte

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return (*hexutil.Bytes)(b).UnmarshalJSON(data)
}

// looseHash is a hash that may be null, as in a pending block or transaction, or "0x".
type looseHash common.Hash

func (h *looseHash) UnmarshalJSON(data []byte) error {
	if len(data) <= len("null") {
		return nil
	}
	return (*common.Hash)(h).UnmarshalJSON(data)
}

func (h *looseHash) optional() *common.Hash { return (*common.Hash)(h) }
