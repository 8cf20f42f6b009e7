//go:build unix

package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/fault"
)

// Verdict is how a reply compares with the fault-free one.
type Verdict string

// The verdicts.
const (
	Same Verdict = "the fault-free answer"
	// Earlier is the fault-free answer of the node that lags, which is true of an earlier block.
	Earlier Verdict = "that of the lagging node"
	// Lesser has every fact right, and says what it could not find out.
	Lesser  Verdict = "same facts, says what is missing"
	Refused Verdict = "a clear error"
	Wrong   Verdict = "wrong"
)

// leaves is a reply's values by path, as in ".assetChanges.0.delta".
type leaves map[string]string

func leavesOf(r Reply) leaves {
	var value any
	if json.Unmarshal(r.Body, &value) != nil {
		value = string(r.Body)
	}
	l := leaves{}
	l.add("", value)
	return l
}

func (l leaves) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			l.add(path+"."+key, item)
		}
	case []any:
		for i, item := range value {
			l.add(fmt.Sprint(path, ".", i), item)
		}
	default:
		if !fromClock(path) {
			l[path] = fmt.Sprint(value)
		}
	}
}

func fromClock(path string) bool { return path == ".handoff.url" || path == ".handoff.expires" }

// difference describes the paths at which two replies differ, among those that count.
func (l leaves) difference(want leaves, counts func(path string) bool) string {
	all := maps.Clone(l)
	maps.Copy(all, want)
	var found []string
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if l[path] != want[path] && counts(path) {
			found = append(found, fmt.Sprintf("%s is %.400q, not %.400q", path, l[path], want[path]))
		}
	}
	return strings.Join(found[:min(len(found), 6)], "; ")
}

func everything(string) bool { return true }

// isFact reports whether the value at path is the chain's own, and so owes nothing to an ABI source.
func isFact(path string) bool {
	path = strings.TrimPrefix(path, ".simulation")
	top, _, _ := strings.Cut(strings.TrimPrefix(path, "."), ".")
	last := path[strings.LastIndex(path, ".")+1:]
	switch top {
	case "success", "ok", "status", "gasUsed", "block", "fee", "calldata", "unsignedTx", "before", "assetChanges",
		"proxy", "token", "owner", "hash", "fromBlock", "toBlock", "error":
		return true
	case "values", "results", "approvals":
		return slices.Contains([]string{"value", "code", "spender", "amount", "owner", "asset"}, last)
	case "events":
		return last == "txHash" || last == "logIndex" || last == "address"
	default:
		return false
	}
}

// admitsMore reports whether the reply owns up to something that the fault-free one does not.
func (l leaves) admitsMore(want leaves) bool {
	for path, value := range l {
		owns := slices.ContainsFunc([]string{".unavailable.", ".unknown.", ".notes.", ".note", "confidence"}, func(part string) bool {
			return strings.Contains(path, part)
		})
		if owns && value != want[path] {
			return true
		}
	}
	return false
}

// withFeeOf returns the reply as it would be at the other's gas price.
func (l leaves) withFeeOf(other leaves) leaves {
	priced := maps.Clone(l)
	for path, value := range other {
		if strings.Contains(path, ".fee.") {
			priced[path] = value
		}
		if strings.HasSuffix(path, ".fee.formatted") {
			priced[".humanSummary"] = strings.ReplaceAll(l[".humanSummary"], l[path], value)
		}
	}
	return priced
}

// Answer is what a call gives with no faults, at the head and on the node that lags.
type Answer struct{ now, earlier leaves }

// Judge compares a reply with the answer. For any but the same answer, it also says how they differ.
func (a Answer) Judge(r Reply) (Verdict, string) {
	got := leavesOf(r)
	if maps.Equal(got, a.now) {
		return Same, ""
	}
	difference := got.difference(a.now, everything)
	if fault.Code(r.Code()).Outage() {
		return Refused, r.String()
	}
	for _, want := range []leaves{a.now, a.earlier} {
		// A node quotes its gas price for no block, so either node's quote may go with either block.
		for _, priced := range []leaves{a.now, a.earlier} {
			switch want := want.withFeeOf(priced); {
			case maps.Equal(got, want):
				return Earlier, difference
			case got.admitsMore(want) && got.difference(want, isFact) == "":
				return Lesser, difference
			}
		}
	}
	if other := got.difference(a.earlier, everything); len(other) < len(difference) {
		difference = "beside the lagging node, " + other
	}
	return Wrong, difference
}
