package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Match is a declaration that fits some calldata.
type Match struct {
	abi.Entry
	Confidence resolve.Confidence
	Values     []any
	// Extra is the calldata that the declaration does not account for.
	Extra []byte
}

// Signature returns the declaration for people, capped.
func (m Match) Signature() string { return text.Clean(m.String(), 600) }

// function takes the best declaration that fits. Names that only share the selector's hash rank
// alike, so among them one that accounts for every byte wins.
func (l *ladder) function(f *fork.Frame) (best Match, found bool) {
	for _, c := range l.functions(f) {
		if found && (len(best.Extra) == 0 || best.Confidence != resolve.Named || c.confidence != resolve.Named) {
			break
		}
		if values, extra, err := Fit(c.Inputs, f.Input[4:]); err == nil && (!found || len(extra) < len(best.Extra)) {
			best, found = Match{c.Entry, c.confidence, values, extra}, true
		}
	}
	return best, found
}

// event decodes a log that frame f emitted, into the fields that cost little: its name, signature,
// arguments and confidence. token is asked only if the event carries an amount.
func (l *ladder) event(f *fork.Frame, log fork.Log, token func() Token) (event Event) {
	if len(log.Topics) == 0 {
		return event
	}
	candidates := l.events(f, log)
	for i := range candidates {
		c := &candidates[i]
		values, err := c.UnpackLog(log.Topics, log.Data)
		if err != nil {
			continue
		}
		event.Args = Shown(c.Inputs, values)
		switch name := eventName(log); {
		case len(log.Topics) == 4 || coinLoggers()[log.Address]:
		case name == "Transfer" || name == "Deposit" || name == "Withdrawal":
			token().formatLast(event.Args, Token.Amount)
		case name == "Approval":
			token().formatLast(event.Args, Token.Allowance)
		}
		if c.Name != "" {
			event.Name = Name(c.Entry)
		}
		if c.signature == "" {
			c.signature = Match{Entry: c.Entry}.Signature()
		}
		event.Signature, event.Confidence = c.signature, string(c.confidence)
		break
	}
	return event
}

// WithRaw adds to a decoded event the log's address, topics and data, and a line of text.
func (e Event) WithRaw(log fork.Log) Event {
	e.Address, e.Topics = log.Address.Hex(), make([]string, len(log.Topics))
	for i, topic := range log.Topics {
		e.Topics[i] = topic.Hex()
	}
	if len(log.Data) > 0 {
		e.Data = Hex(log.Data)
	}
	switch {
	case len(log.Topics) == 0:
		e.Text = fmt.Sprintf("event without topics, with %d bytes of data", len(log.Data))
	case e.Signature == "":
		e.Text = fmt.Sprintf("unknown event %s, with %d more topics and %d bytes of data", abridge(e.Topics[0]), len(log.Topics)-1, len(log.Data))
	default:
		e.Text = cmp.Or(e.Name, abridge(e.Topics[0])) + "(" + Line(e.Args) + ")"
	}
	return e
}

// Decoder decodes calldata and logs that come with no run, as a report would. It serves one goroutine.
type Decoder struct{ ladder *ladder }

// Decoder returns a decoder for the calls and logs of frames. It knows the contracts given, which
// come from [resolve.Resolver.Resolve], and looks up what they do not declare.
func (x *Explainer) Decoder(ctx context.Context, contracts []*resolve.Contract, known []abi.Entry, frames []*fork.Frame) *Decoder {
	l := &ladder{supplied: indexOf(known)}
	for _, c := range contracts {
		l.contracts.set(c.Address, c)
	}
	l.lookUp(ctx, x.resolver, func(visit func(*fork.Frame)) {
		for _, f := range frames {
			visit(f)
		}
	}, func(common.Address) bool { return false })
	return &Decoder{l}
}

// Function decodes calldata of four bytes or more.
func (d *Decoder) Function(to common.Address, calldata []byte) (Match, bool) {
	return d.ladder.function(&fork.Frame{To: to, Input: calldata})
}

// Event decodes a log, with any amount in the unit of token, which may be the zero Token.
// [Event.WithRaw] adds the rest.
func (d *Decoder) Event(log fork.Log, token Token) Event {
	return d.ladder.event(&fork.Frame{To: log.Address}, log, func() Token { return token })
}

// StandardEvents returns the events of the token, access and account standards, with their parameter names.
func StandardEvents() abi.ABI {
	return slices.DeleteFunc(slices.Clone(standardEntries()), func(e abi.Entry) bool { return e.Kind != abi.Event })
}
