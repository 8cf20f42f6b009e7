package chain

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// BlockRef names a block by tag, number or hash. The zero value is the latest block.
// It is comparable, and marshals as the block parameter of a state method.
type BlockRef struct {
	tag      string
	number   uint64
	byNumber bool
	hash     common.Hash
}

// AtNumber refers to the block of that height.
func AtNumber(n uint64) BlockRef { return BlockRef{number: n, byNumber: true} }

// AtHash refers to the block with that hash.
func AtHash(h common.Hash) BlockRef { return BlockRef{hash: h} }

// ParseBlock reads a tag, a decimal or hex number, or a block hash. Empty text is the latest block.
func ParseBlock(s string) (BlockRef, error) {
	word := strings.ToLower(strings.TrimSpace(s))
	switch word {
	case "", "latest":
		return BlockRef{}, nil
	case "earliest", "pending", "safe", "finalized":
		return BlockRef{tag: word}, nil
	}
	if b, err := hexutil.Decode(word); err == nil && len(b) == common.HashLength && common.Hash(b) != (common.Hash{}) {
		return AtHash(common.Hash(b)), nil
	}
	digits, base := word, 10
	if rest, isHex := strings.CutPrefix(word, "0x"); isHex {
		digits, base = rest, 16
	}
	n, err := strconv.ParseUint(digits, base, 63)
	if err != nil || len(word) > 40 {
		return BlockRef{}, fault.New(fault.InvalidInput,
			"Give a block number, a block hash, or one of latest, safe, finalized, pending and earliest.",
			"%s is not a block", text.Quote(s, 80))
	}
	return AtNumber(n), nil
}

// IsLatest reports whether b is the head of the chain.
func (b BlockRef) IsLatest() bool { return b == BlockRef{} }

// Number returns the height, if b names one.
func (b BlockRef) Number() (uint64, bool) { return b.number, b.byNumber }

// Hash returns the block hash, if b names one.
func (b BlockRef) Hash() (common.Hash, bool) { return b.hash, b.hash != common.Hash{} }

// String is the form that [ParseBlock] reads.
func (b BlockRef) String() string {
	switch {
	case b.byNumber:
		return strconv.FormatUint(b.number, 10)
	case b.hash != common.Hash{}:
		return b.hash.Hex()
	case b.tag != "":
		return b.tag
	default:
		return "latest"
	}
}

// MarshalJSON writes the JSON-RPC block parameter; a hash takes the form of EIP-1898.
func (b BlockRef) MarshalJSON() ([]byte, error) {
	if b.byNumber {
		return json.Marshal(hexutil.Uint64(b.number))
	}
	if hash, ok := b.Hash(); ok {
		return json.Marshal(map[string]common.Hash{"blockHash": hash})
	}
	return json.Marshal(b.String())
}
