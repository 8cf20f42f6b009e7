package fork

import (
	"cmp"
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// amsterdamSlotGas is what EIP-8037 adds to a write that fills an empty slot, and an eighth for
// what the calls on the way to it hold back.
const amsterdamSlotGas = params.StorageCreationSize * params.CostPerStateByte * 9 / 8

// NewSlotGas is about how much more a write costs, in the block after h, if it finds its slot empty.
func NewSlotGas(h *chain.Header) uint64 {
	if eraOfHeader(h) >= amsterdam {
		return amsterdamSlotGas
	}
	return params.SstoreSetGas
}

// withMargin adds room for state that changes before the transaction is mined: a fifth more,
// and for small calls about the price of filling one more slot.
func (env *environment) withMargin(gas uint64) uint64 {
	slot := min(gas*2/3, params.SstoreSetGas)
	if env.rules.IsAmsterdam {
		slot = amsterdamSlotGas
	}
	return gas + max(gas/5, slot)
}

// estimate finds a gas limit for each message that succeeded in reference, the run with all the
// gas there is. Gas used is too little, because of refunds, the 63/64 rule and calls that demand
// a reserve; and success is too weak a test, because a caller may swallow an inner call's failure.
// A limit suffices when every call ends as it did in the reference.
func (s *session) estimate(ctx context.Context, p plan, reference *attempt) (*attempt, error) {
	want, ceiling := reference.result.Txs, s.env.gasCap()
	trial := plan{steps: slices.Clone(p.steps)}
	for i, tx := range want {
		switch limit := &trial.steps[i].Gas; {
		case !tx.Success || tx.Gas != 0:
		case tx.To != nil && len(tx.Data) == 0 && len(reference.result.Code[*tx.To]) == 0:
			*limit = reference.peakGas[i] // no code runs
		default:
			*limit = min(s.env.withMargin(reference.peakGas[i]), ceiling)
		}
	}

	var got *attempt
	raised := make([]bool, len(want))
	for {
		var err error
		if got, err = s.try(ctx, trial); err != nil {
			return nil, err
		}
		if len(got.doubts) > 0 {
			if got, err = s.settle(ctx, trial); err != nil {
				return nil, err
			}
		}
		i := firstDifference(want, got.result.Txs)
		if i < 0 {
			// A limit that had to be raised may only just suffice.
			if i = slices.Index(raised, true); i < 0 {
				break
			}
			raised[i] = false
			trial.steps[i].Gas = min(s.env.withMargin(trial.steps[i].Gas), ceiling)
			continue
		}
		for i >= 0 && (want[i].Gas != 0 || trial.steps[i].Gas == 0 || trial.steps[i].Gas == ceiling) {
			i-- // an earlier message, short of gas, left other state behind
		}
		if i < 0 {
			break
		}
		raised[i], trial.steps[i].Gas = true, min(trial.steps[i].Gas*3/2, ceiling)
	}

	// A call that reads its gas may act on it. What is reported is the run that would be mined.
	final := reference
	if !slices.Equal(got.result.Storage, reference.result.Storage) || !slices.EqualFunc(want, got.result.Txs, sameEffects) {
		p.steps = trial.steps
		var err error
		if final, err = s.settle(ctx, p); err != nil {
			return nil, err
		}
	}
	for i := range final.result.Txs {
		if tx := &final.result.Txs[i]; tx.Success && i < len(want) {
			tx.Message, tx.GasLimit = want[i].Message, trial.steps[i].Gas
		}
	}
	return final, nil
}

// firstDifference returns the index of the first message whose calls ended otherwise, or -1.
func firstDifference(want, got []Tx) int {
	for i := range want {
		if i >= len(got) || !sameShape(want[i].Root, got[i].Root) {
			return i
		}
	}
	return -1
}

func sameShape(a, b *Frame) bool {
	return a.To == b.To && (a.Error == "") == (b.Error == "") && len(a.Logs) == len(b.Logs) &&
		slices.EqualFunc(a.Calls, b.Calls, sameShape)
}

func sameEffects(a, b Tx) bool {
	return a.GasUsed == b.GasUsed && slices.Equal(a.Output, b.Output) && slices.EqualFunc(a.Root.AllLogs(), b.Root.AllLogs(), sameLog)
}

func sameLog(a, b Log) bool {
	return a.Address == b.Address && slices.Equal(a.Topics, b.Topics) && slices.Equal(a.Data, b.Data)
}

// paysGas reports whether the sender would pay for gas itself, which a contract never does.
func (sim *simulation) paysGas(result *Result) bool {
	code := result.Code[sim.messages[0].From]
	_, delegates := types.ParseDelegation(code)
	return sim.price != nil && sim.price.Sign() > 0 && (len(code) == 0 || delegates)
}

// prepay runs the plan as a block would, which takes the price of the whole gas limit from the
// sender before any code runs. estimated has the limits.
func (sim *simulation) prepay(ctx context.Context, p plan, estimated *attempt) (*attempt, error) {
	want := estimated.result.Txs
	p.steps = slices.Clone(p.steps)
	for i, tx := range want {
		p.steps[i].Gas = cmp.Or(tx.GasLimit, tx.Gas)
		p.steps[i].prepaid = p.steps[i].Gas != 0
	}
	a, err := sim.settle(ctx, p)
	if err != nil {
		return nil, err
	}
	for i := range a.result.Txs {
		tx := &a.result.Txs[i]
		if tx.Message = sim.messages[i]; tx.Success {
			tx.GasLimit = p.steps[i].Gas
		}
	}
	a.result.Unknown = append(a.result.Unknown, "The call reads or spends the sender's balance, from which gas is paid in advance. "+
		"Another gas limit or price than ours may change the result.")
	return a, nil
}
