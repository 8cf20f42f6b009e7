package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// filter returns the topics of eth_getLogs, and the declaration if the user wrote one.
func filter(contract *resolve.Contract, q Query) (topics [][]common.Hash, known []abi.Entry, err error) {
	ref := strings.TrimSpace(q.Event)
	if ref == "" {
		if len(q.Where) > 0 {
			return nil, nil, fault.New(fault.InvalidInput, `Name the event too, as in "event":"Transfer".`, "args filters the parameters of one event")
		}
		return [][]common.Hash{}, nil, nil
	}
	event, supplied, err := findEvent(contract, ref)
	if err != nil {
		return nil, nil, err
	}
	if event.Anonymous {
		return nil, nil, fault.New(fault.Unsupported, "Leave event out to list all logs.", "%s is anonymous, so no topic selects it", text.Quote(event.Label(), 64))
	}
	if supplied {
		known = []abi.Entry{event}
	}
	topics = [][]common.Hash{{event.Topic()}}
	for key, values := range q.Where {
		param, position, err := indexedParam(event, key)
		if err != nil {
			return nil, nil, err
		}
		for len(topics) <= position {
			topics = append(topics, nil)
		}
		for _, value := range values {
			topic, err := topicOf(param, value, q.Env)
			if err != nil {
				return nil, nil, err
			}
			topics[position] = append(topics[position], topic)
		}
	}
	return topics, known, nil
}

// findEvent prefers, to a recovered declaration, the standard's, which has the parameter names.
func findEvent(contract *resolve.Contract, ref string) (event abi.Entry, supplied bool, err error) {
	var declared abi.ABI
	if contract != nil {
		for _, e := range contract.Entries {
			if e.Kind != abi.Event {
				continue
			}
			for _, standard := range explain.StandardEvents() {
				if e.Confidence.Below(resolve.Matched) && standard.Topic() == e.Topic() && standard.TopicCount() == e.TopicCount() {
					e.Entry = standard
				}
			}
			declared = append(declared, e.Entry)
		}
	}
	event, err = declared.Event(ref)
	if strings.Contains(ref, "(") && (err != nil || strings.Contains(ref, " indexed")) {
		event, err = abi.ParseSignature("event " + strings.TrimPrefix(ref, "event "))
		return event, true, err
	}
	if topic, hexErr := abi.ParseHex(ref); err != nil && hexErr == nil && len(topic) == common.HashLength {
		return abi.Entry{Kind: abi.Event, ID: topic}, false, nil
	}
	// Recovery can miss an event that every token has.
	if err != nil && !fault.Is(err, fault.Ambiguous) && contract != nil && contract.Token != nil && (ref == "Transfer" || ref == "Approval") {
		standard := explain.StandardEvents()
		return standard[slices.IndexFunc(standard, func(e abi.Entry) bool { return e.Name == ref })], false, nil
	}
	return event, false, err
}

// indexedParam finds a parameter by name or by position, and returns the number of its topic.
func indexedParam(event abi.Entry, key string) (abi.Param, int, error) {
	var indexed []string
	var found *abi.Param
	position := 0
	for i, p := range event.Inputs {
		if p.Indexed {
			indexed = append(indexed, cmp.Or(p.Name, strconv.Itoa(i)))
		}
		if key == strconv.Itoa(i) || p.Name != "" && (key == p.Name || found == nil && strings.EqualFold(key, strings.TrimLeft(p.Name, "_"))) {
			found, position = &p, len(indexed)
		}
	}
	if found != nil && found.Indexed && position <= 3 {
		return *found, position, nil
	}
	next := "Filter by " + text.Quote(strings.Join(indexed, ", "), 200) + ", by name or position."
	if len(indexed) == 0 {
		next = `It has none that is known: leave args out, or give a whole signature with "indexed".`
	}
	return abi.Param{}, 0, fault.New(fault.InvalidInput, next, "args: %s is not an indexed parameter of %s", text.Quote(key, 64), text.Quote(event.Label(), 66))
}

func topicOf(p abi.Param, value string, env abi.Env) (common.Hash, error) {
	if _, isArray := p.Elem(); isArray || p.Type == "tuple" {
		hash, err := abi.ParseHex(value)
		if err != nil || len(hash) != common.HashLength {
			return common.Hash{}, fault.New(fault.InvalidInput, "Give that 32-byte hash.", "args: an indexed %s is logged only as its hash", p.Type)
		}
		return common.Hash(hash), nil
	}
	values, _, err := abi.ParseArgs([]abi.Param{p}, []string{value}, env)
	if err != nil {
		return common.Hash{}, err
	}
	switch p.Type {
	case "string":
		return crypto.Keccak256Hash(fmt.Append(nil, values[0])), nil
	case "bytes":
		return crypto.Keccak256Hash(values[0].([]byte)), nil
	}
	word, err := abi.Pack([]abi.Param{p}, values)
	return common.BytesToHash(word), err
}
