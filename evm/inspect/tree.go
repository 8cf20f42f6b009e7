package inspect

import (
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Call is a decoded call or router command, with those nested in it.
type Call struct {
	To string `json:"to,omitempty"`
	// Value is in wei.
	Value      string      `json:"value,omitempty"`
	Function   string      `json:"function,omitempty"`
	Signature  string      `json:"signature,omitempty"`
	Confidence string      `json:"confidence,omitempty"`
	Args       []abi.Value `json:"args,omitempty"`
	// Extra is the data that the signature does not account for.
	Extra        string `json:"extra,omitempty"`
	Delegatecall bool   `json:"delegatecall,omitempty"`
	// MayFail is set when the call around it goes on if it fails.
	MayFail bool `json:"mayFail,omitempty"`
	// Scheduled is set when it is only queued or proposed, and runs later.
	Scheduled bool `json:"scheduled,omitempty"`
	// Success and Reason are its outcome in the simulation; Success is absent if it was not seen to run.
	Success *bool   `json:"success,omitempty"`
	Reason  string  `json:"reason,omitempty"`
	Calls   []*Call `json:"calls,omitempty"`
}

// tree returns the calls for a reply, as many as there is room for.
func (r *reading) tree(root *node) *Call {
	room, argBytes, cut := 12<<10, 800, 0
	if r.Full {
		room, argBytes = 256<<10, 8<<10
	}
	var build func(n *node) *Call
	build = func(n *node) *Call {
		c := r.describe(n, argBytes)
		room -= text.JSONSize(c)
		for _, child := range n.children {
			if room > 0 {
				c.Calls = append(c.Calls, build(child))
			} else {
				child.walk(func(*node) { cut++ })
			}
		}
		return c
	}
	call := build(root)
	if cut > 0 && r.Full {
		r.out.Omitted = append(r.out.Omitted, fmt.Sprintf("%d nested calls, which were judged all the same", cut))
	} else if cut > 0 {
		r.out.Omitted = append(r.out.Omitted, fmt.Sprintf(`%d nested calls, which were judged all the same; detail "full" has more`, cut))
	}
	return call
}

func (r *reading) describe(n *node, argBytes int) *Call {
	c := &Call{Delegatecall: n.delegate && !n.batched, MayFail: n.mayFail, Scheduled: n.deferred, Success: n.success, Reason: n.reason}
	if !n.command && !n.creates && !n.anywhere {
		c.To = n.to.Hex()
	}
	if n.value != nil && n.value.Sign() > 0 {
		c.Value = n.value.String()
	}
	m := n.match
	if m == nil {
		if len(n.data) > 0 && !n.creates {
			c.Extra = explain.Hex(n.data)
		}
		return c
	}
	c.Function, c.Confidence = explain.Name(m.Entry), string(m.Confidence)
	args := abi.Values(m.Inputs, m.Values)
	if len(n.children) > 0 && !r.Full {
		argBytes /= 2 // most of them is shown again, decoded, in the calls below
	} else if !n.command {
		c.Signature = m.Signature()
	}
	if !n.command && !r.collectible(n.to) {
		r.token(n.to).FormatCall(n.data, args)
	}
	c.Args = explain.Bounded(args, argBytes)
	if len(m.Extra) > 0 {
		c.Extra = explain.Hex(m.Extra)
	}
	return c
}

func addressOr(a common.Address, otherwise string) string {
	if a == (common.Address{}) {
		return otherwise
	}
	return a.Hex()
}

// title names a call as a noun phrase.
func (r *reading) title(n *node) string {
	where := " to " + n.to.Hex()
	if n.anywhere {
		where = ""
	}
	switch {
	case n.creates:
		return "the deployment of a contract"
	case n.command:
		return "the router command " + n.match.Name
	case n.match == nil && len(n.children) > 0:
		return "a batch"
	case n.match == nil:
		return "a call with no function" + where
	case n.delegate && !n.batched:
		return "the delegatecall " + text.Quote(explain.Name(n.match.Entry), 64) + where
	default:
		return "the call " + text.Quote(explain.Name(n.match.Entry), 64) + where
	}
}

// request words what a call asks for, as a noun phrase.
func (r *reading) request(n *node) string {
	var phrase string
	if _, amount, to, ok := r.transfer(n); ok {
		phrase = "a transfer of " + amount + " to " + to.Hex()
		if _, args := intent(n); args["from"] != nil && args.address("from") != n.caller {
			phrase += " from " + args.address("from").Hex()
		}
	} else if grants := askedPermits(n); len(grants) > 0 {
		var phrases []string
		for _, g := range grants {
			if a := r.approval(g); a.Revoked {
				phrases = append(phrases, "the end of "+a.Phrase())
			} else {
				phrases = append(phrases, "an approval for "+a.Phrase())
			}
		}
		phrase = explain.List(phrases)
	} else if n.command {
		phrase = r.command(n)
	} else if phrase = controlChange(n); phrase == "" {
		phrase = r.title(n)
	}
	if len(n.data) > 0 && n.value != nil && n.value.Sign() > 0 {
		phrase += " with " + abi.FormatAmount(n.value, r.chain.Coin)
	}
	if n.success != nil && !*n.success && n.caller != orZero(r.From) {
		phrase += " (which fails)"
	}
	return phrase
}

// sayCalls sums up the root, and the innermost calls, which are those that do the work.
func (r *reading) sayCalls(root *node) {
	if len(root.children) == 0 {
		r.say("it asks for %s", r.request(root))
		return
	}
	var leaves []*node
	root.walk(func(n *node) {
		if len(n.children) == 0 {
			leaves = append(leaves, n)
		}
	})
	// What we can put in words comes first, so that padding a batch cannot push it out.
	slices.SortStableFunc(leaves, func(a, b *node) int { return plainness(a) - plainness(b) })
	phrases := make([]string, len(leaves))
	for i, n := range leaves[:min(len(leaves), 8)] {
		phrases[i] = r.request(n)
	}
	verb := "carries"
	if !slices.ContainsFunc(leaves, func(n *node) bool { return !n.deferred }) {
		verb = "schedules, for later,"
	}
	r.say("it asks for %s, which %s %s", r.request(root), verb, explain.List(phrases))
}

func plainness(n *node) int {
	if _, args := intent(n); len(askedPermits(n)) > 0 || controlChange(n) != "" || n.delegate && !n.batched {
		return 0
	} else if args["to"] != nil || len(n.data) == 0 || args["transfers"] != nil || payee(n, args.address("recipient")) != "" {
		return 1
	} else if len(movements(n)) > 0 {
		return 2
	}
	return 3
}
