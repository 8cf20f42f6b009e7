package fork

import (
	"context"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
)

const (
	maxProbes = 2_000
	// maxProbeGas bounds all the probes of one attempt; those beyond it go unasked.
	maxProbeGas = 40_000_000
)

// plan is what to run.
type plan struct {
	// earlier transactions only set the scene: nothing of them is recorded.
	earlier     []step
	steps       []step
	probes      func(*Result) []Probe
	recordReads bool
}

// attempt is one run of a plan on the state known at the time.
type attempt struct {
	result *Result
	// earlier has the status and gas of each earlier transaction.
	earlier []Tx
	peakGas []uint64
	after   *machine
	// ran marks the instructions that the messages executed.
	ran [256]bool
	// usedOrigin is set if their code read or spent the sender's balance.
	usedOrigin bool

	// doubts lists the uncertain state that was read, and assumed the values taken for it.
	doubts  []key
	assumed map[key]fact
	// stepsSure is set when only probes, those in unsure, read uncertain state.
	stepsSure bool
	unsure    []ProbeKey
	steered   bool
	overflow  bool
	gasUsed   uint64
}

func (p plan) attempt(ctx context.Context, env *environment, source func(key) fact, s steering) *attempt {
	t := &turn{start: time.Now()}
	defer t.release()
	m := newMachine(ctx, env, source, s, t)
	earlier := make([]Tx, len(p.earlier))
	for i, step := range p.earlier {
		var done bool
		if earlier[i], done = m.applyUnwatched(step); !done {
			earlier[i], _ = m.apply(step)
		}
	}
	m.ran = [256]bool{}
	before := newMachine(ctx, env, source, s, t)
	if len(p.earlier) > 0 && p.probes != nil {
		before.StateDB = m.Copy()
		for address := range m.created {
			before.created[address] = true
		}
	}

	result := &Result{Source: Local, Preimages: map[common.Hash][]byte{}}
	a := &attempt{result: result, earlier: earlier, after: m}
	sender := p.steps[0]
	result.Sender.Balance = m.GetBalance(sender.From).ToBig()
	if sender.mined != nil {
		result.Sender.Nonce = sender.mined.Nonce
	} else {
		result.Sender.Nonce = m.GetNonce(sender.From)
	}

	r := &recorder{written: map[key]bool{}, preimages: result.Preimages}
	if p.recordReads {
		r.readLimit = maxReads
	}
	m.recorder = r
	for _, step := range p.steps {
		tx, peak := m.apply(step)
		result.Txs, a.peakGas = append(result.Txs, tx), append(a.peakGas, peak)
		if (!tx.Success && !m.steered) || r.full() {
			break
		}
	}
	for _, change := range r.writes {
		if change.After = m.StateDB.GetState(change.Address, change.Slot); change.After != change.Before {
			result.Storage = append(result.Storage, change)
		}
	}
	a.stepsSure, a.steered, a.overflow, a.ran = m.doubted == 0, m.steered, r.full(), m.ran
	a.usedOrigin = m.usedOrigin

	if p.probes != nil && !a.overflow {
		a.collectCode(nil, guessed)
		a.probe(p.probes(result), before)
	}
	a.doubts, a.assumed = m.order, m.doubts
	for _, k := range before.order {
		if _, seen := a.assumed[k]; !seen {
			a.doubts, a.assumed[k] = append(a.doubts, k), before.doubts[k]
		}
	}
	a.gasUsed = m.gasUsed + before.gasUsed
	return a
}

func (a *attempt) probe(probes []Probe, before *machine) {
	after, stepsSteered := a.after, a.steered
	a.result.Answers = make(map[ProbeKey]Answers, len(probes))
	start := after.gasUsed
	before.beginProbes()
	after.beginProbes()
	for _, p := range probes[:min(len(probes), maxProbes)] {
		if _, asked := a.result.Answers[p.Key()]; asked || after.gasUsed-start+before.gasUsed > maxProbeGas {
			continue
		}
		before.steered, after.steered = false, stepsSteered
		first, firstSure := before.ask(p, a.result.Preimages)
		second, secondSure := after.ask(p, a.result.Preimages)
		a.result.Answers[p.Key()] = Answers{first, second}
		a.steered = a.steered || before.steered || after.steered
		if !firstSure || !secondSure {
			a.unsure = append(a.unsure, p.Key())
		}
	}
}

// collectCode fills in [Result.Code] for the accounts in the trace, the probed ones and others,
// where their code is known at least that well.
func (a *attempt) collectCode(others []common.Address, atLeast certainty) {
	addresses := slices.Clone(others)
	for _, tx := range a.result.Txs {
		addresses = append(addresses, tx.From)
		tx.Root.Walk(func(f *Frame) bool {
			addresses = append(addresses, f.To)
			return true
		})
	}
	for probe := range a.result.Answers {
		addresses = append(addresses, probe.To)
	}
	code := map[common.Address][]byte{}
	for len(addresses) > 0 {
		address := addresses[0]
		addresses = addresses[1:]
		if _, done := code[address]; done || a.after.base(codeKey(address)).certainty < atLeast {
			continue
		}
		code[address] = a.after.finalCode(address)
		if target, ok := types.ParseDelegation(code[address]); ok {
			addresses = append(addresses, target)
		}
	}
	a.result.Code = code
}
