package signatures

import (
	"slices"
	"strconv"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
)

// maxSlots bounds the expansion of fixed arrays, whose lengths may be a stranger's.
const maxSlots = 4096

// Fits reports whether code whose parameters were recovered as recovered may have been declared
// with candidate. The data must be laid out alike, and no word may have been seen to be of a kind
// that the candidate's type is not.
func Fits(candidate, recovered []abi.Param) bool {
	c, r := layout{room: maxSlots}, layout{room: maxSlots}
	c.addAll(candidate)
	r.addAll(recovered)
	return c.room >= 0 && r.room >= 0 && slotsFit(c.slots, r.slots)
}

func slotsFit(candidate, recovered []string) bool {
	var open []string
	for _, slot := range recovered {
		if len(candidate) == 0 {
			return false
		}
		taken := 1
		if len(open) > 0 && open[len(open)-1] == "(" && isWhole(slot) {
			// Of a struct's member that the code never reads, even a dynamic one, only a word shows.
			taken = firstValue(candidate)
		} else if !slotFits(candidate[0], slot) {
			return false
		}
		switch {
		case taken == 0:
			return false
		case nesting(slot) > 0:
			open = append(open, slot)
		case nesting(slot) < 0:
			open = open[:len(open)-1]
		}
		candidate = candidate[taken:]
	}
	return len(candidate) == 0
}

// firstValue returns how many slots the first value takes, or 0 at a closing bracket.
func firstValue(slots []string) int {
	depth := 0
	for i, slot := range slots {
		if depth += nesting(slot); depth <= 0 {
			return i + 1 + depth
		}
	}
	return 0
}

func nesting(slot string) int {
	switch slot {
	case "(", "[":
		return 1
	case ")", "]":
		return -1
	default:
		return 0
	}
}

// layout lists the one-word types in some parameters, with "bytes" for bytes and strings, and
// brackets around dynamic arrays and dynamic tuples. Static grouping leaves no trace in the data.
type layout struct {
	slots []string
	room  int
}

func (l *layout) addAll(params []abi.Param) {
	for _, p := range params {
		l.add(p)
	}
}

func (l *layout) add(p abi.Param) {
	if l.room--; l.room < 0 {
		return
	}
	elem, isArray := p.Elem()
	switch {
	case strings.HasSuffix(p.Type, "[]"):
		l.slots = append(l.slots, "[")
		l.add(elem)
		l.slots = append(l.slots, "]")
	case isArray || p.Type == "tuple":
		dynamic := isDynamic(p)
		if dynamic {
			l.slots = append(l.slots, "(")
		}
		if isArray {
			length, _ := strconv.Atoi(strings.Trim(p.Type[len(elem.Type):], "[]"))
			for i := 0; i < length && l.room >= 0; i++ {
				l.add(elem)
			}
		} else {
			l.addAll(p.Components)
		}
		if dynamic {
			l.slots = append(l.slots, ")")
		}
	case p.Type == "string":
		l.slots = append(l.slots, "bytes")
	default:
		l.slots = append(l.slots, p.Type)
	}
}

func isDynamic(p abi.Param) bool {
	base, _, _ := strings.Cut(p.Type, "[")
	return base == "bytes" || base == "string" || strings.Contains(p.Type, "[]") || slices.ContainsFunc(p.Components, isDynamic)
}

func slotFits(candidate, recovered string) bool {
	switch {
	case candidate == recovered:
		return true
	case !isWord(candidate) || !isWord(recovered):
		return false
	case isWhole(recovered):
		// Code that never cleans a word shows nothing of its type.
		return true
	default:
		// Code may narrow a value after reading it, but a number is cut from the other end than bytes.
		return isLeftAligned(candidate) == isLeftAligned(recovered) || candidate == "bytes32"
	}
}

func isWord(slot string) bool { return len(slot) > 1 && slot != "bytes" }

func isWhole(slot string) bool { return slot == "uint256" || slot == "bytes32" || slot == "int256" }

func isLeftAligned(slot string) bool { return strings.HasPrefix(slot, "bytes") || slot == "function" }
