package explain

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/internal/text"
)

// variable is one named value within a changed slot.
type variable struct {
	// name has a %s for each of keys.
	name          string
	keys          [][]byte
	before, after string
}

type slotKey struct {
	address common.Address
	slot    common.Hash
}

// stateDiff labels each changed slot by the best of: a fixed meaning, the getter that returns it,
// a verified layout, and the keys that were hashed to find it.
func (e *explanation) stateDiff() {
	getters, layouts := e.getterSlots(), map[common.Address]*layout{}
	for i, s := range e.run.Storage[:min(len(e.run.Storage), maxDecoded)] {
		p := e.places[i]
		var variables []variable
		if fixed, ok := controlSlots()[s.Slot]; ok {
			variables = []variable{{name: fixed.label, before: wordText(s.Before), after: wordText(s.After)}}
		} else if v, ok := getters[slotKey{s.Address, s.Slot}]; ok {
			variables = []variable{v}
		} else {
			if _, parsed := layouts[s.Address]; !parsed {
				layouts[s.Address] = e.layoutOf(s.Address)
			}
			if variables = layouts[s.Address].variables(p, s); len(variables) == 0 {
				variables = []variable{p.variable(s)}
			}
		}
		e.report.StateDiff = append(e.report.StateDiff, stateChange(s, variables))
	}
	if cut := len(e.run.Storage) - maxDecoded; cut > 0 {
		e.report.Omitted = append(e.report.Omitted, fmt.Sprintf("%d changed slots after the first %d", cut, maxDecoded))
	}
}

func stateChange(s fork.SlotChange, variables []variable) StateChange {
	var labels, texts []string
	for _, v := range variables {
		whole, abridged := make([]any, len(v.keys)), make([]any, len(v.keys))
		for i, key := range v.keys {
			written := keyText(key)
			whole[i], abridged[i] = written, shorten(written)
		}
		labels = append(labels, fmt.Sprintf(v.name, whole...))
		values := shorten(v.before) + " → " + shorten(v.after)
		if s.Unsure {
			values = "changed (values unknown)"
		}
		texts = append(texts, fmt.Sprintf(v.name, abridged...)+" "+values)
	}
	change := StateChange{Address: s.Address.Hex(), Label: strings.Join(labels, ", "), Text: strings.Join(texts, ", "), Slot: s.Slot.Hex()}
	if !s.Unsure {
		change.Before, change.After = s.Before.Hex(), s.After.Hex()
	}
	return change
}

func shorten(s string) string {
	if strings.HasPrefix(s, "0x") {
		return abridge("0x" + trimWord(s[2:]))
	}
	return s
}

// trimWord drops the leading zeros of a whole word, which would else be all that is left of it.
func trimWord(digits string) string {
	if len(digits) == 2*common.HashLength {
		return cmp.Or(strings.TrimLeft(digits, "0"), "0")
	}
	return digits
}

// getterSlots finds the slots that hold just what a probe returned, before and after.
func (e *explanation) getterSlots() map[slotKey]variable {
	named := map[slotKey]variable{}
	label := func(p fork.Probe, name string, write func(*big.Int) string) {
		r := e.read(p)
		_, after, _ := e.run.Answer(p)
		if r.after == nil {
			return
		}
		if r.before == nil {
			r.before = new(big.Int) // ownerOf reverts for a token that is yet to be minted
		}
		for _, read := range after.Reads {
			key := slotKey{read.Address, read.Slot}
			if s, ok := e.changed[key]; ok && s.Before == common.BigToHash(r.before) && s.After == common.BigToHash(r.after) {
				keys := slices.Collect(slices.Chunk(p.Data[4:], 32))
				named[key] = variable{name + strings.Repeat("[%s]", len(keys)), keys, write(r.before), write(r.after)}
			}
		}
	}
	word := func(n *big.Int) string { return wordText(common.BigToHash(n)) }
	for _, h := range e.holdings.keys {
		switch t := e.token(h.token); {
		case h.standard == ERC721:
			label(selOwnerOf.probe(h.token, h.id), "ownerOf", word)
		case h.standard == ERC20 && t.decimals != nil && t.plain():
			label(h.probe(), "balanceOf", t.Amount)
		case h.standard != Native:
			label(h.probe(), "balanceOf", word)
		}
	}
	for _, key := range e.grants.keys {
		switch t := e.token(key.token); {
		case key.kind == ERC20 && t.decimals != nil && t.plain():
			label(key.probe(), "allowance", t.Allowance)
		default:
			label(key.probe(), map[string]string{ERC20: "allowance", Permit2: "allowance", ERC721: "getApproved", Operator: "isApprovedForAll"}[key.kind], word)
		}
	}
	for _, key := range e.getters.keys {
		label(key.getter.probe(key.contract), map[selector]string{selOwner: "owner", selPendingOwner: "pendingOwner", selAdmin: "admin", selImplementation: "implementation"}[key.getter], word)
	}
	for _, key := range e.roles.keys {
		label(key.probe(), "hasRole", word)
	}
	return named
}

// variable names a slot by its position alone, as in "slot 3[0xabc…]+1".
func (p place) variable(s fork.SlotChange) variable {
	v := variable{name: "mapping", before: wordText(s.Before), after: wordText(s.After)}
	if !p.packed {
		v.name, v.keys = "slot %s", [][]byte{p.base[:]}
	}
	for _, step := range p.steps {
		if len(step.key) == 0 {
			v.name += "[]"
		} else {
			v.name, v.keys = v.name+"[%s]", append(v.keys, step.key)
		}
		if step.offset > 0 {
			v.name += fmt.Sprintf("+%d", step.offset)
		}
	}
	return v
}

func keyText(key []byte) string {
	if len(key) == 32 {
		return wordText(common.Hash(key))
	}
	if quoted := text.Quote(string(key), 40); !strings.Contains(quoted, `\`) {
		return quoted
	}
	return hexutil.Encode(key)
}

// wordText guesses whether a word is a number, of either sign, an address or just bits.
func wordText(word common.Hash) string {
	n := word.Big()
	switch bits := n.BitLen(); {
	case bits <= 128:
		return n.String()
	case bits <= 160 && bits > 136:
		return addressIn(word).Hex()
	case [16]byte(word[:16]) == [16]byte(common.MaxHash[:16]) && word != common.MaxHash:
		return signed(n, 32).String()
	default:
		return word.Hex()
	}
}

// signed reads n as a two's complement number of size bytes.
func signed(n *big.Int, size int) *big.Int {
	if n.Bit(8*size-1) == 0 {
		return n
	}
	return new(big.Int).Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
}
