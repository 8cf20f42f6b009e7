package explain

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/chaintool-go/chaintool/evm/fork"
)

// place is where a slot lies among a contract's variables, as far as hash preimages tell.
type place struct {
	// base is the slot of the variable itself. It is unknown when packed is set.
	base  common.Hash
	steps []step
	// packed marks Solady's slots, which hash bare addresses around a seed.
	packed bool
}

// step is one mapping look-up, or with no key the items of an array, and then so many slots on.
type step struct {
	key    []byte
	offset uint64
}

const (
	maxFieldOffset = 48
	maxPlaceDepth  = 6
)

// locate follows a slot back through the hashes that made it.
func locate(preimages map[common.Hash][]byte, slot common.Hash) place {
	p := place{base: slot}
	for len(p.steps) < maxPlaceDepth {
		input, offset := hashBefore(preimages, p.base)
		var key []byte
		switch n := len(input); {
		case n == 28 || n == 32 && isSoladyKey(input):
			return place{packed: true, steps: append([]step{{addressKey(input[:20]), offset}}, p.steps...)}
		case (n == 48 || n == 52) && !isSmall(common.Hash(input[n-32:])):
			return place{packed: true, steps: append([]step{{addressKey(input[:20]), 0}, {addressKey(input[n-20:]), offset}}, p.steps...)}
		case n < 32:
			return p
		case n == 64 && looksLikeAddress(common.Hash(input[32:])): // Vyper puts the slot first
			key, p.base = input[32:], common.Hash(input[:32])
		default:
			key, p.base = input[:n-32], common.Hash(input[n-32:])
		}
		p.steps = append([]step{{key, offset}}, p.steps...)
	}
	return p
}

func isSoladyKey(input []byte) bool {
	return [8]byte(input[20:28]) == [8]byte{} && [20]byte(input[:20]) != [20]byte{}
}

func addressKey(a []byte) []byte { return common.LeftPadBytes(a, 32) }

// hashBefore finds the nearest hash at or below slot: the fields of a struct follow its hash.
func hashBefore(preimages map[common.Hash][]byte, slot common.Hash) (input []byte, offset uint64) {
	if isSmall(slot) {
		return nil, 0
	}
	n := new(uint256.Int).SetBytes32(slot[:])
	for offset := range uint64(maxFieldOffset) {
		if input, ok := preimages[n.Bytes32()]; ok {
			return input, offset
		}
		n.SubUint64(n, 1)
	}
	return nil, 0
}

// keys sorts the place's one-word keys into addresses and the rest.
func (p place) keys() (addresses []common.Address, others []common.Hash) {
	for _, s := range p.steps {
		if len(s.key) != 32 {
			continue
		}
		if key := common.Hash(s.key); looksLikeAddress(key) {
			addresses = append(addresses, addressIn(key))
		} else {
			others = append(others, key)
		}
	}
	return addresses, others
}

// asAddresses reads every key as an address, if each can be one.
func (p place) asAddresses() (addresses []common.Address, ok bool) {
	for _, s := range p.steps {
		if len(s.key) != 32 || [12]byte(s.key) != [12]byte{} || common.Hash(s.key) == (common.Hash{}) {
			return nil, false
		}
		addresses = append(addresses, common.Address(s.key[12:]))
	}
	return addresses, true
}

// locateWrites finds the place of each changed slot. An optimiser works out the slot of a constant
// key in advance, so that the run never hashes it; those are found by hashing the addresses in the
// code with the mappings that the run did use.
func (s *survey) locateWrites() {
	const maxGuesses = 4096
	var orphans ordered[common.Address, []int]
	bases := map[common.Address][]common.Hash{}
	for i, change := range s.run.Storage {
		p, contract := locate(s.run.Preimages, change.Slot), change.Address
		s.places = append(s.places, p)
		if len(p.steps) == 0 && !isSmall(change.Slot) {
			orphans.set(contract, append(orphans.values[contract], i))
		} else if known := bases[contract]; len(p.steps) > 0 && !p.packed && len(known) < 4 && !slices.Contains(known, p.base) {
			bases[contract] = append(known, p.base)
		}
	}
	guesses := map[common.Hash][]byte{}
	for _, contract := range orphans.keys {
		if len(bases[contract]) == 0 || len(guesses) > maxGuesses {
			continue
		}
		for _, key := range s.constantAddresses(contract) {
			for _, base := range bases[contract] {
				input := slices.Concat(key[:], base[:])
				guesses[crypto.Keccak256Hash(input)] = input
			}
		}
		for _, i := range orphans.values[contract] {
			s.places[i] = locate(guesses, s.run.Storage[i].Slot)
		}
	}
}

// constantAddresses returns the burn address, and what a contract's code pushes as 20 bytes.
func (s *survey) constantAddresses(contract common.Address) []common.Hash {
	found := []common.Hash{common.HexToHash("0xdead")}
	for _, a := range append([]common.Address{contract}, s.delegates[contract]...) {
		code := s.run.Code[a]
		for pc := 0; pc < len(code)-20 && len(found) < 64; pc++ {
			op := vm.OpCode(code[pc])
			if op == vm.PUSH20 {
				if key := common.BytesToHash(code[pc+1 : pc+21]); !slices.Contains(found, key) {
					found = append(found, key)
				}
			}
			if op.IsPush() {
				pc += int(op - vm.PUSH0)
			}
		}
	}
	return found
}

// readWrites suspects what the storage writes point at, since a contract need not emit any event.
func (s *survey) readWrites() {
	s.locateWrites()
	for i, change := range s.run.Storage {
		contract := change.Address
		s.written.set(contract, true)
		addresses, others := s.places[i].keys()
		// In a fungible token's mappings even a small number is an address, such as 0x…dEaD.
		if len(others) > 0 && s.declares(contract, selTransfer) && !s.declares(contract, selOwnerOf) {
			if all, ok := s.places[i].asAddresses(); ok {
				addresses, others = all, nil
			}
		}
		switch {
		case len(addresses) == 0 && len(others) == 0:
			for _, getter := range []selector{selOwner, selPendingOwner, selAdmin} {
				if s.declares(contract, getter) {
					s.getters.set(getterKey{contract, getter}, true)
				}
			}
		case len(addresses) == 0:
			if s.declares(contract, selOwnerOf) {
				signs := s.token(contract)
				if signs.ids.set(others[0], true); !slices.Contains(signs.rewritten[max(0, len(signs.rewritten)-1):], others[0]) {
					signs.rewritten = append(signs.rewritten, others[0])
				}
				s.grant(grantKey{kind: ERC721, token: contract, id: others[0]})
			}
		case len(addresses) == 1 && len(others) == 0:
			s.suspect(holding{standard: ERC20, token: contract, holder: addresses[0]})
		case len(addresses) == 1:
			if s.declares(contract, selBalanceOf1155) {
				s.suspect(holding{ERC1155, contract, others[0], addresses[0]})
			}
			if s.declares(contract, selHasRole) {
				s.roles.set(roleKey{contract, addresses[0], others[0]}, true)
			}
		case len(addresses) == 2:
			s.suspectGrant(contract, addresses[0], addresses[1], change.After.Cmp(change.Before) > 0)
		case len(addresses) == 3 && s.declares(contract, selPermit2Allowance):
			s.grant(grantKey{kind: Permit2, via: contract, owner: addresses[0], token: addresses[1], spender: addresses[2]})
		}
	}
	// A rebase changes every balance by writing one variable, and a token may keep its balances in another contract.
	isFungible := func(a common.Address) bool { return s.declares(a, selBalanceOf) && s.declares(a, selTransfer) }
	for _, contract := range s.written.keys {
		if isFungible(contract) {
			s.suspect(holding{standard: ERC20, token: contract, holder: s.sender()})
		}
	}
	for _, tx := range s.run.Txs {
		tx.Root.Walk(func(f *fork.Frame) bool {
			if f.Error == "" && f.Type == "CALL" && s.written.has(f.To) && !isFungible(f.To) && isFungible(f.From) {
				s.suspect(holding{standard: ERC20, token: f.From, holder: s.sender()})
			}
			return f.Error == ""
		})
	}
}

// suspectGrant covers a write under two addresses that no call or event accounts for.
func (s *survey) suspectGrant(contract, a, b common.Address, raised bool) {
	key := grantKey{kind: ERC20, token: contract, owner: a, spender: b}
	operator := key
	operator.kind = Operator
	if s.grants.has(key) || s.grants.has(operator) {
		return
	}
	s.grant(key)
	s.grant(operator)
	if raised { // some tokens put the spender first
		key.owner, key.spender = b, a
		s.grant(key)
	}
}
