package prepare

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
)

// compare sets what was sent beside what was prepared and simulated.
func (s *survey) compare(ctx context.Context, focus *sending, status *Status) error {
	for _, sent := range s.sendings {
		switch {
		case sent.opaque:
			status.Differences = append(status.Differences, fmt.Sprintf("the calls inside %s cannot be seen on this node, so they were not compared", sent.hash))
		case sent.receipt != nil && len(sent.steps) == 0:
			status.Differences = append(status.Differences, fmt.Sprintf("%s is not a prepared call: its sender, target, data or value differs, or it is older than the link", sent.hash))
		}
	}
	if focus == nil || focus.opaque || focus.receipt == nil && len(focus.steps) == 0 {
		return nil
	}
	matches := len(focus.steps) > 0
	if status.MatchesPrepared = &matches; !matches {
		status.HumanSummary = "This is NOT the transaction that was prepared. " + status.HumanSummary
		return nil
	}
	if status.Status != Mined || !slices.Contains(focus.steps, len(s.link.Calls)-1) {
		return nil
	}
	differences, err := s.compareEffects(ctx, focus)
	if status.Differences = append(status.Differences, differences...); len(status.Differences) == 0 {
		status.HumanSummary += " It is the prepared transaction, and its asset changes are the simulated ones."
	} else {
		status.HumanSummary += " It is the prepared transaction, but it differs from the simulation, or could not be compared in full."
	}
	return err
}

// holding is one asset, or one id of it.
type holding struct {
	asset common.Address
	id    string
}

// tally nets effects by holding, in the order first seen.
type tally struct {
	order []holding
	sums  map[holding]*[2]big.Int // simulated, real
}

func (t *tally) add(side int, e effect) {
	h := holding{asset: e.Asset}
	if e.TokenID != nil {
		h.id = " #" + e.TokenID.ToInt().String()
	}
	if t.sums[h] == nil {
		t.sums[h], t.order = new([2]big.Int), append(t.order, h)
	}
	if sum := &t.sums[h][side]; e.Loss {
		sum.Sub(sum, e.Amount.ToInt())
	} else {
		sum.Add(sum, e.Amount.ToInt())
	}
}

// compareEffects sums the sender's asset changes over the transactions that carried the link's calls.
func (s *survey) compareEffects(ctx context.Context, last *sending) ([]string, error) {
	const simulated, mined = 0, 1
	if s.link.Effects == nil {
		return []string{"the simulated asset changes are not known, so the real ones were not compared"}, nil
	}
	var differences []string
	carriers := []*sending{last}
	for step := range len(s.link.Calls) - 1 {
		if sent := s.carrier(step, Mined); sent == nil {
			differences = append(differences, fmt.Sprintf("before[%d] was not seen mined", step))
		} else if !slices.Contains(carriers, sent) {
			carriers = append(carriers, sent)
			if cmp.Or(cmp.Compare(sent.receipt.BlockNumber, last.receipt.BlockNumber), cmp.Compare(sent.receipt.Index, last.receipt.Index)) > 0 {
				differences = append(differences, fmt.Sprintf("before[%d] was mined after the call that it was to precede, so an approval in it may still stand", step))
			}
		}
	}
	t := tally{sums: map[holding]*[2]big.Int{}}
	for _, e := range s.link.Effects {
		t.add(simulated, e)
	}
	for _, sent := range carriers {
		report, err := s.explain(ctx, sent)
		if err != nil {
			return nil, err
		}
		if report.EffectsUnknown {
			differences = append(differences, fmt.Sprintf("the asset changes of %s may be incomplete on this node", sent.hash))
		}
		for _, change := range changesOf(report, s.link.From) {
			t.add(mined, effectOf(change))
		}
	}
	for _, h := range t.order[:min(len(t.order), 2*maxLinkEffects)] {
		if sums := t.sums[h]; sums[simulated].Cmp(&sums[mined]) != 0 {
			differences = append(differences, fmt.Sprintf("%s%s changed by %+d base units, and by %+d in the simulation",
				assetName(h.asset), h.id, &sums[mined], &sums[simulated]))
		}
	}
	return differences, nil
}
