package explain

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/fork"
)

// layout is solc's storage layout. Anyone can verify a contract, so nothing in it is trusted.
type layout struct {
	Storage []layoutMember
	Types   map[string]layoutType
	// budget bounds the search for one slot, since types may refer to each other without end.
	budget int
}

type layoutMember struct {
	Label, Slot, Type string
	Offset            int
}

type layoutType struct {
	Encoding, Label, NumberOfBytes, Base, Value string
	Members                                     []layoutMember
}

// layoutOf returns the layout of the code that uses a contract's storage, or nil.
func (e *explanation) layoutOf(contract common.Address) *layout {
	for _, a := range append(slices.Clone(e.delegates[contract]), contract) {
		if c := e.ladder.contracts.values[a]; c != nil && len(c.StorageLayout) > 0 {
			if l := new(layout); json.Unmarshal(c.StorageLayout, l) == nil && len(l.Storage) > 0 {
				return l
			}
		}
	}
	return nil
}

// cursor is a search for a slot: offset slots into the current value, and then along steps.
type cursor struct {
	name   string
	keys   [][]byte
	offset uint64
	steps  []step
}

// variables returns the values that changed in a slot.
func (l *layout) variables(p place, s fork.SlotChange) []variable {
	if l == nil || p.packed {
		return nil
	}
	l.budget = 2000
	if !isSmall(p.base) {
		p = l.inArray(p)
	}
	if !isSmall(p.base) {
		return nil
	}
	return l.members(l.Storage, cursor{offset: p.base.Big().Uint64(), steps: p.steps}, s)
}

// inArray finds the items of top-level arrays, whose hash the compiler works out in advance.
func (l *layout) inArray(p place) place {
	for _, m := range l.Storage[:min(len(l.Storage), 256)] {
		slot, ok := new(big.Int).SetString(m.Slot, 10)
		if !ok || l.Types[m.Type].Encoding != "dynamic_array" {
			continue
		}
		base := common.BigToHash(slot)
		if offset := new(big.Int).Sub(p.base.Big(), crypto.Keccak256Hash(base[:]).Big()); offset.Sign() >= 0 && offset.BitLen() <= 40 {
			return place{base: base, steps: append([]step{{offset: offset.Uint64()}}, p.steps...)}
		}
	}
	return p
}

func (l *layout) members(members []layoutMember, at cursor, s fork.SlotChange) (found []variable) {
	for _, m := range members {
		if l.budget--; l.budget < 0 || len(found) >= 32 {
			break
		}
		slot, err := strconv.ParseUint(m.Slot, 10, 64)
		if t := l.Types[m.Type]; err == nil && at.offset >= slot && at.offset-slot < t.slots() {
			inner := at
			inner.name, inner.offset = strings.TrimPrefix(at.name+"."+identifier(m.Label), "."), at.offset-slot
			found = append(found, l.value(t, m.Offset, inner, s)...)
		}
	}
	return found
}

func (l *layout) value(t layoutType, shift int, at cursor, s fork.SlotChange) []variable {
	if l.budget--; l.budget < 0 || len(at.name) > 200 {
		return nil
	}
	switch {
	case len(t.Members) > 0:
		return l.members(t.Members, at, s)
	case t.Encoding == "inplace" && t.Base != "":
		return l.item(l.Types[t.Base], at, s)
	case len(at.steps) == 0:
		if t.Encoding == "dynamic_array" {
			at.name += ".length"
		}
		if before, after := t.text(s.Before, shift), t.text(s.After, shift); before != after {
			return []variable{{at.name, at.keys, before, after}}
		}
		return nil
	}
	next := at.steps[0]
	at.offset, at.steps = next.offset, at.steps[1:]
	switch {
	case t.Encoding == "mapping" && len(next.key) > 0 && at.offset < l.Types[t.Value].slots():
		at.name, at.keys = at.name+"[%s]", append(slices.Clone(at.keys), next.key)
		return l.value(l.Types[t.Value], 0, at, s)
	case t.Encoding == "dynamic_array" && len(next.key) == 0:
		return l.item(l.Types[t.Base], at, s)
	default:
		return nil
	}
}

// item goes into an array, whose items share a slot if they take half a slot or less.
func (l *layout) item(t layoutType, at cursor, s fork.SlotChange) (found []variable) {
	perSlot := uint64(max(1, 32/max(1, t.size())))
	for i := range perSlot {
		inner := at
		inner.name, inner.offset = fmt.Sprintf("%s[%d]", at.name, at.offset/t.slots()*perSlot+i), at.offset%t.slots()
		found = append(found, l.value(t, int(i)*t.size(), inner, s)...)
	}
	return found
}

func (t layoutType) size() int {
	size, err := strconv.Atoi(t.NumberOfBytes)
	if err != nil || size < 1 || size > 1<<40 {
		return 32
	}
	return size
}

func (t layoutType) slots() uint64 { return uint64(t.size()+31) / 32 }

// text reads a value that lies shift bytes from the right of a word.
func (t layoutType) text(word common.Hash, shift int) string {
	size := t.size()
	if shift < 0 || shift > 32 || size > 32-shift {
		return word.Hex()
	}
	field := word[32-shift-size : 32-shift]
	switch n := new(big.Int).SetBytes(field); {
	case t.Label == "bool":
		return strconv.FormatBool(n.Sign() != 0)
	case size == common.AddressLength && !strings.Contains(t.Label, "int1") && t.Label != "bytes20":
		return common.BytesToAddress(field).Hex()
	case strings.HasPrefix(t.Label, "int"):
		return signed(n, size).String()
	case strings.HasPrefix(t.Label, "bytes") || t.Label == "string":
		return "0x" + common.Bytes2Hex(field)
	default:
		return n.String()
	}
}

// identifier keeps of a label only what a Solidity name can hold.
func identifier(label string) string {
	name := strings.Map(func(r rune) rune {
		if r == '_' || r == '$' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return -1
	}, label)
	return name[:min(len(name), 40)]
}
