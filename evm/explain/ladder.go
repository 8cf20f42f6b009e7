package explain

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	// maxContracts bounds the contracts whose ABI one report asks for; the rest decode by signature.
	maxContracts = 64
	maxLookups   = 64
	parallelism  = 16
)

// index finds declarations by what identifies them on chain.
type index struct {
	functions, errors map[selector][]abi.Entry
	events            map[common.Hash][]abi.Entry
}

func indexOf(entries []abi.Entry) index {
	ix := index{map[selector][]abi.Entry{}, map[selector][]abi.Entry{}, map[common.Hash][]abi.Entry{}}
	for _, e := range entries {
		id := e.Selector()
		switch sel := selectorOf(id[:]); e.Kind {
		case abi.Function:
			ix.functions[sel] = append(ix.functions[sel], e)
		case abi.Error:
			ix.errors[sel] = append(ix.errors[sel], e)
		case abi.Event:
			ix.events[e.Topic()] = append(ix.events[e.Topic()], e)
		}
	}
	return ix
}

// ladder holds the declarations that may decode a run, and offers them best first.
type ladder struct {
	contracts ordered[common.Address, *resolve.Contract]
	delegates map[common.Address][]common.Address
	// supplied are the caller's; looked are those that signature databases gave.
	supplied, looked index
	unavailable      []string
	// ranked remembers the declarations of each kind of log, since one kind may come by the hundred.
	ranked map[logKind][]candidate
}

// logKind is all that decides which declarations may fit a log.
type logKind struct {
	code, address common.Address
	topic         common.Hash
	topics        int
}

// climb resolves the code of every contract in the run, then looks up what none of them declares.
func climb(ctx context.Context, resolver *resolve.Resolver, chainID uint64, s *survey, known []abi.Entry) *ladder {
	l := &ladder{delegates: s.delegates, supplied: indexOf(known)}
	walk := func(visit func(*fork.Frame)) {
		for _, tx := range slices.Backward(s.run.Txs) {
			tx.Root.Walk(func(f *fork.Frame) bool { visit(f); return true })
		}
	}
	want := func(a common.Address) {
		if len(s.run.Code[a]) > 0 && len(l.contracts.keys) < maxContracts {
			l.contracts.set(a, nil)
		}
	}
	walk(func(f *fork.Frame) {
		if f.Type != "SELFDESTRUCT" {
			want(f.To)
		}
		for _, log := range f.Logs {
			want(log.Address)
		}
	})
	found := make([]*resolve.Contract, len(l.contracts.keys))
	var group errgroup.Group
	group.SetLimit(parallelism)
	for i, a := range l.contracts.keys {
		group.Go(func() error {
			found[i] = resolver.Code(ctx, chainID, a, s.run.Code[a])
			return nil
		})
	}
	_ = group.Wait() // Code never fails
	for i, a := range l.contracts.keys {
		l.contracts.set(a, found[i])
		l.unavailable = append(l.unavailable, found[i].Provenance.Unavailable...)
	}
	slices.Sort(l.unavailable)
	l.unavailable = slices.Compact(l.unavailable)

	l.lookUp(ctx, resolver, walk, s.runsNoCode)
	return l
}

// lookUp asks the signature databases for what nothing at hand declares.
func (l *ladder) lookUp(ctx context.Context, resolver *resolve.Resolver, walk func(func(*fork.Frame)), skip func(common.Address) bool) {
	var selectors ordered[[4]byte, bool]
	var topics ordered[common.Hash, bool]
	walk(func(f *fork.Frame) {
		if len(selectors.keys)+len(topics.keys) >= maxLookups {
			return
		}
		if len(f.Input) >= 4 && !creates(f) && !skip(f.To) && len(l.functions(f)) == 0 {
			selectors.set([4]byte(f.Input), true)
		}
		if f.Error != "" && len(f.Output) >= 4 && len(l.errors(f.To, f.Output)) == 0 {
			selectors.set([4]byte(f.Output), true)
		}
		for _, log := range f.Logs {
			if len(log.Topics) > 0 && len(topics.keys) < maxLookups && len(l.events(f, log)) == 0 {
				topics.set(log.Topics[0], true)
			}
		}
	})
	if len(selectors.keys)+len(topics.keys) > 0 {
		l.looked, l.ranked = indexOf(resolver.Lookup(ctx, selectors.keys, topics.keys)), nil
	}
}

// runsNoCode is true of precompiles and plain accounts, whose input is no function call.
func (s *survey) runsNoCode(a common.Address) bool {
	return s.codeless(a) || isPrecompile(a) && len(s.run.Code[a]) == 0
}

// candidate is a declaration that may fit some data.
type candidate struct {
	abi.Entry
	confidence resolve.Confidence
	// signature is an event's, for people, once it has been asked for.
	signature string
}

// rankEntries orders a contract's own entry, if it has one, among the others. A standard's declaration
// stands in for a recovered one, since it has the parameter names.
func rankEntries(own *resolve.Entry, supplied, standard, table []abi.Entry) []candidate {
	var all []candidate
	add := func(confidence resolve.Confidence, entries ...abi.Entry) {
		for _, e := range entries {
			all = append(all, candidate{Entry: e, confidence: confidence})
		}
	}
	if own != nil && own.Confidence == resolve.Verified {
		add(own.Confidence, own.Entry)
	}
	for _, e := range supplied {
		// What the caller only passes on from the resolver is no surer for that.
		if e.Name != "" && (own == nil || e.String() != own.String()) {
			add(resolve.Supplied, e)
		}
	}
	if own != nil && !own.Confidence.Below(resolve.Matched) {
		add(own.Confidence, own.Entry)
	}
	add(resolve.Named, standard...)
	if own == nil {
		add(resolve.Named, table...)
	} else {
		add(own.Confidence, own.Entry)
	}
	return all
}

// code lists the contracts that may serve a frame: its target, then the code that it delegated to.
func (l *ladder) code(f *fork.Frame) []*resolve.Contract {
	var serving []*resolve.Contract
	for f != nil {
		if c := l.contracts.values[f.To]; c != nil {
			serving = append(serving, c)
		}
		f = forwarded(f)
	}
	return serving
}

// forwarded returns the frame to which a proxy passed its call, or nil.
func forwarded(f *fork.Frame) *fork.Frame {
	for _, inner := range f.Calls[:min(len(f.Calls), 8)] {
		if delegated(inner) && len(f.Input) >= 4 && selectorOf(inner.Input) == selectorOf(f.Input) {
			return inner
		}
	}
	return nil
}

func (l *ladder) functions(f *fork.Frame) []candidate {
	id, sel := [4]byte(f.Input), selectorOf(f.Input)
	var own *resolve.Entry
	trust := resolve.Verified
	for _, c := range l.code(f) {
		if e, ok := c.Function(id); ok {
			if e.Name != "" { // an unverified proxy makes a name less sure, not unknown
				e.Confidence = resolve.Weakest(e.Confidence, trust)
			}
			own = &e
			break
		}
		if c.Provenance.Source != resolve.SourceStandard {
			trust = resolve.Weakest(trust, c.Provenance.Confidence)
			if trust.Below(resolve.Named) {
				trust = resolve.Named
			}
		}
	}
	var table []abi.Entry
	if own == nil {
		table = slices.Concat(signatures.Functions(id), l.looked.functions[sel])
	}
	return rankEntries(own, l.supplied.functions[sel], standards().functions[sel], table)
}

// errors looks beyond the contract that reverted, which may only have passed the error on.
func (l *ladder) errors(raiser common.Address, data []byte) []candidate {
	id, sel := [4]byte(data), selectorOf(data)
	var own *resolve.Entry
	for _, a := range append([]common.Address{raiser}, l.contracts.keys...) {
		if c := l.contracts.values[a]; c != nil {
			if e, ok := c.Error(id); ok && (own == nil || own.Confidence.Below(resolve.Matched) && own.Confidence.Below(e.Confidence)) {
				own = &e
			}
		}
	}
	table := slices.Concat(signatures.Errors(id), l.looked.errors[sel])
	if own != nil && own.Name == "" && len(table) > 0 {
		return append(rankEntries(nil, l.supplied.errors[sel], standards().errors[sel], table), candidate{Entry: own.Entry, confidence: own.Confidence})
	}
	return rankEntries(own, l.supplied.errors[sel], standards().errors[sel], table)
}

// events finds the declarations of a log that frame f emitted.
func (l *ladder) events(f *fork.Frame, log fork.Log) []candidate {
	topic := log.Topics[0]
	kind := logKind{log.Address, log.Address, topic, len(log.Topics)}
	if delegated(f) {
		kind.code = f.To
	}
	if all, known := l.ranked[kind]; known {
		return all
	}
	var own *resolve.Entry
	for _, a := range []common.Address{kind.code, kind.address} {
		if c := l.contracts.values[a]; c != nil && own == nil {
			if e, ok := c.Event(topic, len(log.Topics)); ok {
				own = &e
			}
		}
	}
	var table []abi.Entry
	if own == nil {
		table = slices.Concat(signatures.Events(topic), l.looked.events[topic])
	}
	all := rankEntries(own, l.supplied.events[topic], standards().events[topic], table)
	// Which parameters are indexed is not part of an event's hash.
	for _, c := range all {
		if c.TopicCount() != len(log.Topics) && len(c.Inputs) >= len(log.Topics)-1 {
			all = append(all, candidate{Entry: indexFirst(c.Entry, len(log.Topics)-1), confidence: resolve.Named})
		}
	}
	if l.ranked == nil {
		l.ranked = map[logKind][]candidate{}
	}
	l.ranked[kind] = all
	return all
}

// indexFirst returns the event with its first n parameters indexed, which is the usual choice.
func indexFirst(event abi.Entry, n int) abi.Entry {
	event.Inputs = slices.Clone(event.Inputs)
	for i := range event.Inputs {
		event.Inputs[i].Indexed = i < n
	}
	return event
}

func (l *ladder) labels() map[string]string {
	labels := map[string]string{}
	for address, c := range l.contracts.values {
		if c.Name != "" {
			labels[address.Hex()] = text.Clean(c.Name, 40)
		}
	}
	return labels
}
