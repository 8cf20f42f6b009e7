package explain

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

// Explainer explains runs. It is safe for concurrent use.
type Explainer struct {
	resolver *resolve.Resolver
	names    *names.Service
}

// New returns an explainer that decodes with resolver and knows listed tokens by names.
func New(resolver *resolve.Resolver, names *names.Service) *Explainer {
	return &Explainer{resolver, names}
}

// Options adjusts an explanation.
type Options struct {
	// Known are declarations that the caller supplied. Only verified source outranks them.
	Known []abi.Entry
}

// maxDecoded bounds the frames, events, slots and transfers that a report lists, each on its own.
// Asset changes and approvals take all of the run into account.
const maxDecoded = 2000

// explanation is the work on one report.
type explanation struct {
	*survey
	x       *Explainer
	chain   chain.Chain
	ladder  *ladder
	report  *Report
	units   map[common.Address]Token
	changes []change
	changed map[slotKey]*fork.SlotChange
	// announced has the token whose events account for a changed slot.
	announced map[source]common.Address
	// frames and bytes are what is left of the budget for decoding.
	frames, bytes int
}

// facts are what [Risks] and [Report.Summary] need beyond the report's fields.
type facts struct {
	// whole is the report that a brief was cut from.
	whole *Report
	coin  abi.Unit
	// steps names each call of the sequence.
	steps       []string
	sends       []send
	misreported []misreport
	// spent are approvals that the sequence gave and used up.
	spent       []Approval
	delegations []safeDelegation
	// unlisted are the tokens that are named by a symbol of their own choosing.
	unlisted map[string]Token
	// positions has, by holder, the ERC-721 token that the holder's call added to.
	positions map[string]string
	// refuser returned false, and empty has no code.
	refuser, empty common.Address
}

// send is a movement that a call spells out.
type send struct {
	Transfer
	by     common.Address
	amount *big.Int
	// short is what arrived, where that is less.
	short string
}

// Explain reports on a run, which should have been made with [Probes]. It never fails: what it
// cannot decode stays raw, and what it cannot know is listed in [Report.Unknown].
func (x *Explainer) Explain(ctx context.Context, c chain.Chain, run *fork.Result, opts Options) *Report {
	r := &Report{
		Block: run.Header.Number, Trace: run, Unknown: append([]string{}, run.Unknown...),
		AssetChanges: []AssetChange{}, Approvals: []Approval{}, Events: []Event{}, StateDiff: []StateChange{}, Calls: []*Call{},
	}
	if len(run.Txs) == 0 {
		return r
	}
	e := &explanation{
		survey: surveyOf(run), x: x, chain: c, report: r,
		units: map[common.Address]Token{}, frames: maxDecoded, bytes: maxDecodedBytes,
	}
	e.changed = make(map[slotKey]*fork.SlotChange, len(run.Storage))
	for i, s := range run.Storage {
		e.changed[slotKey{s.Address, s.Slot}] = &run.Storage[i]
	}
	e.ladder = climb(ctx, x.resolver, c.ID, e.survey, opts.Known)

	e.assets()
	e.approvals()
	e.control()
	e.operations()
	e.directCalls()
	e.calls()
	e.events()
	e.stateDiff()
	e.outcome()
	e.limits()
	e.keepFacts()
	return r
}

// outcome tells of the last call, which is the one that failed if any did.
func (e *explanation) outcome() {
	r, step := e.report, len(e.run.Txs)-1
	tx, root := e.run.Txs[step], r.Calls[step]
	r.Success, r.GasUsed, r.Confidence = tx.Success, tx.GasUsed, root.Confidence
	switch {
	case !tx.Success:
		r.Revert = e.cause(tx.Root)
		r.Revert.Step = step
		if e.run.Source == fork.Local && tx.GasUsed == 0 { // it never started, so no contract is to blame
			r.Revert.Contract, r.Revert.phrase = "", r.Revert.Reason
		}
	case tx.To == nil:
		r.Created = hexOrNone(tx.Root.To)
		return
	}
	r.Returns = root.Returns
	if len(tx.Output) > 0 {
		r.ReturnData = hexutil.Encode(tx.Output)
	}
}

// limits says what a run that was not ours, or was too large, leaves open.
func (e *explanation) limits() {
	r := e.report
	if gaps, ok := map[fork.Source]string{
		fork.NodeTrace: "Token movements and approvals rest on events alone, and the state diff is unknown.",
		fork.NodeLogs:  "Inner calls, the coin that they move and the state diff are unknown; token movements and approvals rest on events alone.",
		fork.NodeCall:  "Events, inner calls, token movements, approvals and the state diff are unknown.",
	}[e.run.Source]; ok && e.mayHaveEffects() {
		r.EffectsUnknown = true
		e.unknown("%s", gaps)
	}
	if e.run.Source == fork.Local {
		unasked := slices.DeleteFunc(e.probes(), func(p fork.Probe) bool { _, _, asked := e.run.Answer(p); return asked })
		if len(unasked) > 0 {
			r.EffectsUnknown = true
			e.unknown("%d checks of balances and approvals were beyond the limit, and were not made.", len(unasked))
		}
	}
	for _, source := range e.ladder.unavailable {
		e.unknown("The ABI source %s could not be asked, so some names may be missing.", source)
	}
}

// mayHaveEffects is false for a failure, and for a payment that ran no code.
func (e *explanation) mayHaveEffects() bool {
	const paymentGas = 21000
	return slices.ContainsFunc(e.run.Txs, func(tx fork.Tx) bool {
		return tx.Success && tx.GasUsed != paymentGas && (tx.To == nil || !e.codeless(*tx.To))
	})
}

const maxUnknown = 12

func (e *explanation) unknown(format string, args ...any) {
	r := e.report
	if note := fmt.Sprintf(format, args...); len(r.Unknown) < maxUnknown && !slices.Contains(r.Unknown, note) {
		r.Unknown = append(r.Unknown, note)
	}
}

func (e *explanation) keepFacts() {
	r := e.report
	f := &r.facts
	f.coin, f.delegations, f.positions = e.chain.Coin, e.safeDelegations, e.positions()
	for i, tx := range e.run.Txs {
		f.steps = append(f.steps, e.step(tx, r.Calls[i]))
	}
	gains := map[holding]*big.Int{}
	for _, c := range e.changes {
		gains[c.holding] = c.delta
	}
	for _, m := range e.sends[:min(len(e.sends), maxDecoded)] {
		s := send{Transfer: e.transfer(m), by: m.by, amount: m.amount}
		// With one send in all, the recipient's net change is that send's.
		if len(e.sends) == 1 && m.standard == ERC20 && m.from != m.to && e.read(holding{ERC20, m.token, m.id, m.to}.probe()).complete() {
			got := gains[holding{ERC20, m.token, m.id, m.to}]
			if got == nil {
				got = new(big.Int)
			}
			if fallsShort(got, m.amount, ERC20) {
				s.short = e.token(m.token).Amount(got)
			}
		}
		f.sends = append(f.sends, s)
	}
	for _, m := range f.misreported {
		if m.void {
			e.unknown("%s", m.sentence)
		}
	}

	f.unlisted, r.Labels = map[string]Token{}, e.ladder.labels()
	for address, t := range e.units {
		if t.plain() {
			r.Labels[address.Hex()] = t.String()
			if !t.Listed {
				f.unlisted[address.Hex()] = t
			}
		}
	}
}

func unpack(types string, data []byte) ([]any, error) {
	params, err := abi.ParseTypes(types)
	if err != nil {
		return nil, err
	}
	return abi.Unpack(params, data)
}
