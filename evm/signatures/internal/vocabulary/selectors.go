package vocabulary

import (
	"strings"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// commonTypes are the commonest argument types, between spaces. The first is none.
const commonTypes = " uint256 address address,uint256 address,address uint256,uint256 address,bool"

// Selectors is the names of functions hashed ahead of time: for each of the common argument types,
// the selectors in the order of the names.
type Selectors string

func functionsOf(types string) class {
	return classOf(abi.Function, min(len(types), 1)+strings.Count(types, ","))
}

// Selectors hashes the vocabulary.
func (v Vocabulary) Selectors() Selectors {
	var all []byte
	for types := range strings.SplitSeq(commonTypes, " ") {
		c := functionsOf(types)
		list := make([]byte, 4*c.size())
		for rank, name := range strings.Fields(v.Names(c.kind, c.arity)) {
			copy(list[4*rank:][:4], crypto.Keccak256([]byte(name+"("+types+")")))
		}
		all = append(all, list...)
	}
	return Selectors(all)
}

// With returns the selectors for one list of argument types, or none if it is not a common one.
func (s Selectors) With(types string) Selectors {
	for common := range strings.SplitSeq(commonTypes, " ") {
		size := 4 * functionsOf(common).size()
		if common == types {
			return s[:size]
		}
		s = s[size:]
	}
	return ""
}

// Rank returns the place of a selector, which is that of its name, or -1.
func (s Selectors) Rank(selector [4]byte) int {
	for at := 0; ; at++ {
		skip := strings.Index(string(s[at:]), string(selector[:]))
		if skip < 0 {
			return -1
		}
		if at += skip; at%4 == 0 {
			return at / 4
		}
	}
}
