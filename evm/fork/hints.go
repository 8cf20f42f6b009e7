package fork

import (
	"bytes"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/crypto"
)

const (
	// firstSlots covers the plain variables of most contracts.
	firstSlots = 14
	// smallCode is the size below which a contract is likely a proxy or a beacon.
	smallCode = 3000
	// hintsPerMessage and maxHintedAccounts keep a long list of recipients from being fetched whole.
	hintsPerMessage   = 24
	maxHintedAccounts = 600
	// lowAddresses is the range of precompiles: addresses of at most this many bytes.
	lowAddresses = 2
)

// hints is state that will probably be needed. It rides along with a fetch, and never causes one.
type hints struct {
	accounts []common.Address
	seen     map[common.Address]bool
	// likely keys are worth a call each; cheap ones only a place in a bulk read.
	likely, cheap []key
}

// wellKnownSlots returns the slots of proxies, and then those of an upgradeable token's name and symbol.
var wellKnownSlots = sync.OnceValues(func() (proxy, token []common.Hash) {
	return []common.Hash{
		common.HexToHash("0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc"), // EIP-1967 implementation
		common.HexToHash("0xa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50"), // EIP-1967 beacon
		common.HexToHash("0xb53127684a568b3173ae13b9f8a6016e243e63b6e8ee1178d6a717850b5d6103"), // EIP-1967 admin
		common.HexToHash("0x7050c9e0f4ca769c69bd3a8ef740bc37934f8e2c036e5a723fd8ee048ed3f8c3"), // ZeppelinOS implementation
		common.HexToHash("0x10d6a54a4754c8869d6886b5f5d7fbfa5b4522237ea5c60d11bc4e7a1ff9390b"), // ZeppelinOS admin
	}, []common.Hash{
		common.HexToHash("0x52c63247e1f47db19d5ce0460030c497f067ca4cebf71ba98eeadabe20bace03"),
		common.HexToHash("0x52c63247e1f47db19d5ce0460030c497f067ca4cebf71ba98eeadabe20bace04"),
	}
})

// usualSlots are those that most contracts read first.
var usualSlots = sync.OnceValue(func() []common.Hash {
	slots := slices.Concat(wellKnownSlots())
	for i := range uint64(firstSlots) {
		slots = append(slots, wordOf(i))
	}
	return slots
})

// account hints at an account's code and at the slots that a contract there would read first.
func (h *hints) account(a common.Address) {
	if h.seen[a] || len(h.accounts) >= maxHintedAccounts || isLow(a) || a == readerAddress() {
		return
	}
	if h.seen == nil {
		h.seen = map[common.Address]bool{}
	}
	h.seen[a], h.accounts = true, append(h.accounts, a)
	h.likely = append(h.likely, codeKey(a))
}

func isLow(a common.Address) bool { return len(common.TrimLeftZeroes(a[:])) <= lowAddresses }

func (h *hints) message(m Message) {
	h.likely = append(h.likely, balanceKey(m.From))
	if m.To != nil {
		h.account(*m.To)
	}
	for _, authorization := range m.Authorizations[:min(len(m.Authorizations), hintsPerMessage)] {
		if authority, err := authorization.Authority(); err == nil {
			h.account(authority)
		}
	}
	found := addressesIn(m.Data)
	for _, address := range found[:min(len(found), hintsPerMessage)] {
		h.account(address)
	}
}

// mappings hints at the entries that a called contract may keep for the sender and for the first
// arguments, such as balances and owners. They are laid out as Solidity does it.
func (h *hints) mappings(m Message) {
	const mostArguments = 3
	if m.To == nil || len(m.Data) < 4 || isLow(*m.To) {
		return
	}
	// Where each slot costs a call, these two still spare most proxies a round trip.
	proxy, _ := wellKnownSlots()
	h.likely = append(h.likely, slotKey(*m.To, proxy[0]), slotKey(*m.To, proxy[3]))
	mapKeys := [][]byte{common.LeftPadBytes(m.From[:], common.HashLength)}
	for word := range slices.Chunk(m.Data[4:min(len(m.Data), 4+mostArguments*common.HashLength)], common.HashLength) {
		mapKeys = append(mapKeys, word)
	}
	// OpenZeppelin's upgradeable tokens keep balances after a gap, or since version 5 in a namespace.
	positions := []common.Hash{wordOf(51), common.HexToHash("0x52c63247e1f47db19d5ce0460030c497f067ca4cebf71ba98eeadabe20bace00")}
	for i := range uint64(firstSlots) {
		positions = append(positions, wordOf(i))
	}
	for _, mapKey := range mapKeys {
		for _, position := range positions {
			h.cheap = append(h.cheap, slotKey(*m.To, crypto.Keccak256Hash(mapKey, position[:])))
		}
	}
}

// addressIn reads a word that holds an address. Amounts are seldom so large.
func addressIn(word []byte) (common.Address, bool) {
	const minBytes = 15
	size := len(common.TrimLeftZeroes(word))
	return common.BytesToAddress(word), size >= minBytes && size <= common.AddressLength && !bytes.HasSuffix(word, []byte{0, 0, 0, 0})
}

// addressesIn finds the addresses in calldata: padded words at any depth of nested calls, and
// those of a Uniswap V3 path, where 20-byte tokens alternate with 3-byte fees.
func addressesIn(data []byte) []common.Address {
	const hop, limit = common.AddressLength + 3, 256
	var found []common.Address
	add := func(a common.Address) {
		if !slices.Contains(found, a) {
			found = append(found, a)
		}
	}
	for at := 4; at+common.HashLength <= len(data) && len(found) < limit; at += 4 {
		word, rest := data[at:at+common.HashLength], data[at+common.HashLength:]
		if address, ok := addressIn(word); ok {
			add(address)
			at += common.HashLength - 4
		} else if size := int(word[31]); size > hop && size%hop == common.AddressLength && size <= len(rest) && len(common.TrimLeftZeroes(word)) == 1 {
			for i := 0; i < size; i += hop {
				add(common.BytesToAddress(rest[i : i+common.AddressLength]))
			}
			at += common.HashLength - 4
		}
	}
	return found
}

// follow hints at the code behind a proxy, as soon as the proxy's code or slot is seen.
func (s *session) follow(k key, f fact) {
	switch k.kind {
	case kindCode:
		if target, ok := types.ParseDelegation(f.code); ok {
			s.hints.account(target)
		} else if at := bytes.IndexByte(f.code, byte(vm.PUSH20)); at >= 0 && len(f.code) < 100 && at+21 <= len(f.code) {
			s.hints.account(common.Address(f.code[at+1:])) // a minimal proxy
		}
	case kindSlot:
		proxySlots, _ := wellKnownSlots()
		code := s.known[codeKey(k.address)].code
		if address, ok := addressIn(f.word[:]); ok && (slices.Contains(proxySlots[:2], k.slot) || (len(code) > 0 && len(code) < smallCode && numberOf(k.slot).LtUint64(2))) {
			s.hints.account(address)
		}
	}
}

// wanted returns the keys to fetch: those needed, and the hints that are not yet certain.
func (s *session) wanted(needed []key) []key {
	for _, k := range needed {
		if k.kind == kindCode && s.lookup(k).certainty == unknown {
			s.hints.account(k.address)
		}
	}
	var keys []key
	taken := map[key]bool{}
	take := func(k key) {
		if !taken[k] && s.lookup(k).certainty != certain {
			keys, taken[k] = append(keys, k), true
		}
	}
	// What the cache holds is checked when a run needs it. An account without code has no storage to read.
	hint := func(k key) {
		if k.kind != kindSlot {
			take(k)
		} else if code := s.lookup(codeKey(k.address)); (code.certainty == unknown || len(code.code) > 0) && !s.lookup(k).recalled {
			take(k)
		}
	}
	for _, k := range needed {
		take(k)
	}
	for _, k := range s.hints.likely {
		hint(k)
	}
	if s.bulk == bulkRefused {
		return keys
	}
	for _, a := range s.hints.accounts {
		if !s.lookup(codeKey(a)).recalled { // else its usual slots came with it
			for _, slot := range usualSlots() {
				hint(slotKey(a, slot))
			}
		}
	}
	for _, k := range s.hints.cheap {
		hint(k)
	}
	return keys
}
