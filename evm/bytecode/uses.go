package bytecode

// uses is a set of the things that code does with a word. After a change to it, fit the trees again.
type uses uint64

const (
	numeric     uses = 1 << iota // in arithmetic, or ordered against a number
	multiplied                   // or divided
	unsignedUse                  // in an unsigned ordering, before any signed use
	signedUse                    // in signed arithmetic
	ordered                      // against another variable
	digest                       // a hash, or where one is expected
	bitwise                      // cut into bytes
	masked
	compared  // with a small constant
	equated   // with an unknown word
	stored    // written to storage
	inStorage // the variable is a storage word
	key       // the key of a mapping
	hashed    // part of what is hashed
	passed    // to another contract
	emitted   // in an event's data
	topic     // of an event
	doubled   // as the length of a string is, to be stored
	textual   // known to be text
	payload   // the length of a call's input, or of the code to create
	innerKey  // of a mapping in a mapping
	tested    // for zero
	leading   // the first word of a call's or an event's data
	trailing  // after an address in such data
	raised    // in an error's data
	returned
	buffered // written to memory, but not by a decoder
	packed   // and there at an odd place, as abi.encodePacked writes
	shifted
	ored
	toAddress // cut to 160 bits
	toByte    // to 8, as a flag is
	toNumber  // to another width
	toBytes   // to its first bytes
	outerKey  // of a mapping of mappings
	structKey // of a mapping of structs
	fixedSlot // the variable is a storage word outside any mapping or array
	hashedFirst
	hashedTyped // after a constant hash, as EIP-712 does
	hashedAlone // a byte string, with nothing else
	bounded     // ordered against a small constant
	matched     // compared with a constant other than zero
	verbatim    // validated by a routine that changes nothing, as in unoptimised code

	// cleaning is what a decoder may do to a word as it cleans it.
	cleaning = masked | tested | toAddress | toByte | toNumber | toBytes | buffered | packed
)

func (u uses) when(holds bool) uses { return u * uses(truth(holds)) }

// cutTo is the use of a word that a mask forces into a type.
func cutTo(w word) uses {
	return masked | toAddress.when(w.kind == address) | toBytes.when(w.kind == fixedBytes) |
		toByte.when(w == word{unsigned, 1}) | toNumber.when(w.kind == unsigned && w.bytes > 1)
}

// passWords links the first words of encoded data to the parameters of an event, an error or a callee.
// A dynamic argument is linked by its length, and an array by its first element too.
func (m *machine) passWords(start uint64, size *value, receiver uint64, how uses) {
	m.usedTerms(size, how)
	place := leading
	for at := 0; at+32 <= min(offset(size.sum), 32*maxHashed); at += 32 {
		v := m.readEncoded(start + uint64(at))
		if v == nil {
			return
		}
		if length := m.lengthAt(start, v, at); length != nil {
			m.flow(length, m.shared(mix(receiver, uint64(at+9))), how|place)
			if first := m.readEncoded(start + v.sum + 32); first != nil && length.has(counted|scaled) && !length.has(rounded) {
				m.flow(first, m.shared(mix(receiver, uint64(at+10))), how|place)
			}
		} else if v.from != nil || !v.has(small) {
			m.flow(v, m.shared(mix(receiver, uint64(at+8))), how|place)
		}
		if place = 0; m.isAddress(v) {
			place = trailing
		}
	}
}

func (m *machine) isAddress(v *value) bool {
	return v != nil && (m.evident(v).kind == address || v.has(raw) && v.from.slot.checked.kind == address)
}

// lengthAt returns the length of the argument that v leads to, if v is an offset that lies at a
// distance from the start of encoded data.
func (m *machine) lengthAt(start uint64, v *value, at int) *value {
	if v.from != nil || offset(v.sum) <= at || v.sum%32 != 0 {
		return nil
	}
	if length := m.readEncoded(start + v.sum); length != nil && length.has(raw) && length.from.slot.depth > 1 {
		return length
	}
	return nil
}
