package fork

import (
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"
)

type kind uint8

const (
	kindCode kind = iota
	kindBalance
	kindNonce
	kindSlot
	kindBlockHash // key.slot holds the block's number
)

// key names one piece of state. An account's fields are apart, since a run seldom needs them all.
type key struct {
	kind    kind
	address common.Address
	slot    common.Hash
}

func codeKey(a common.Address) key                   { return key{kind: kindCode, address: a} }
func balanceKey(a common.Address) key                { return key{kind: kindBalance, address: a} }
func nonceKey(a common.Address) key                  { return key{kind: kindNonce, address: a} }
func slotKey(a common.Address, slot common.Hash) key { return key{kindSlot, a, slot} }

// certainty is how far a [fact] can be trusted.
type certainty uint8

const (
	// unknown state has a made-up value.
	unknown certainty = iota
	// guessed state was read at some other block, and must be read again before it counts.
	guessed
	certain
)

// fact is the value of a [key]. For code, word is the code's hash.
type fact struct {
	word      common.Hash
	code      []byte
	certainty certainty
	// recalled is set on what comes from the [Cache].
	recalled bool
}

func codeFact(code []byte, c certainty) fact {
	if len(code) == 0 {
		return fact{word: types.EmptyCodeHash, certainty: c}
	}
	return fact{word: crypto.Keccak256Hash(code), code: code, certainty: c}
}

func wordOf(n uint64) common.Hash { return uint256.NewInt(n).Bytes32() }

func numberOf(word common.Hash) *uint256.Int { return new(uint256.Int).SetBytes32(word[:]) }

// facts is a set of known state.
type facts map[key]fact

// override lays the user's changes over f.
func (f facts) override(overrides map[common.Address]Override) {
	for address, o := range overrides {
		if o.Balance != nil {
			f[balanceKey(address)] = fact{word: common.BigToHash(o.Balance), certainty: certain}
		}
		if o.Nonce != nil {
			f[nonceKey(address)] = fact{word: wordOf(*o.Nonce), certainty: certain}
		}
		if o.Code != nil {
			f[codeKey(address)] = codeFact(o.Code, certain)
		}
		for slot, value := range o.Storage {
			f[slotKey(address, slot)] = fact{word: value, certainty: certain}
		}
	}
}
