package prepare

import (
	"bytes"
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// maxFixRounds bounds the simulations spent on a fix. A round finds one more allowance, or one reset.
const maxFixRounds = 8

// RiskWholeBalance is the code of a fix by which the contract, of its own accord, takes all of a token.
const RiskWholeBalance = "WHOLE_BALANCE"

// need is an allowance that the failing call seems to lack.
type need struct {
	grant
	// reset is set for a token that refuses to change an allowance except from zero.
	reset bool
	// unsized is set while the amount is the largest there is, in order to learn how much is drawn:
	// the contract gave up after a look at its allowance, or it draws on it again and again.
	unsized bool
}

// fixer searches for the approvals under which one failing step of a plan succeeds.
type fixer struct {
	*Preparer
	failed *Plan
	step   int
	needs  []*need
}

// proposeFix sets result.Fix if exact approvals to the called contract or to Permit2 make the whole
// sequence succeed within its bounds. before is the request's own.
func (p *Preparer) proposeFix(ctx context.Context, result *Result, before []call.Spec) error {
	failed := result.Plan
	f := &fixer{Preparer: p, failed: failed, step: slices.IndexFunc(failed.Report.Trace.Txs, func(tx fork.Tx) bool { return unsuccessful(tx.Root) })}
	if f.step < 0 || failed.Calls[f.step].To == nil {
		return nil
	}
	if a := approve.args(failed.Calls[f.step].Data); a != nil {
		return f.proposeReset(ctx, result, before, a[0].(common.Address))
	}
	if !f.learn(failed.Report.Trace.Txs[f.step].Root) {
		return nil
	}
	for range maxFixRounds {
		specs, owners := f.approvals()
		if len(specs)+len(failed.Calls) > MaxCalls {
			return nil
		}
		trial, err := f.try(ctx, specs)
		if err != nil {
			return err
		}
		txs := trial.Report.Trace.Txs
		refused := slices.IndexFunc(txs[min(f.step, len(txs)):], func(tx fork.Tx) bool { return unsuccessful(tx.Root) })
		switch at := f.step + len(specs); {
		case refused >= 0 && refused < len(specs):
			if owners[refused].reset {
				return nil
			}
			owners[refused].reset = true
		case at >= len(txs):
			return nil
		case f.learn(txs[at].Root):
		case !f.exact(trial):
			return nil
		default:
			fixed, err := p.judge(ctx, trial)
			if err == nil {
				fixed.Risks = explain.SortRisks(append(fixed.Risks, f.sweeps(trial)...))
				offer(result, fixed, slices.Insert(slices.Clone(before), f.step, specs...), "an allowance")
			}
			return err
		}
	}
	return nil
}

// proposeReset is for the caller's own approval, on a token that changes an allowance only from zero.
func (f *fixer) proposeReset(ctx context.Context, result *Result, before []call.Spec, spender common.Address) error {
	if len(f.failed.Calls) == MaxCalls {
		return nil
	}
	reset := approve.spec(*f.failed.Calls[f.step].To, spender.Hex(), "0")
	trial, err := f.try(ctx, []call.Spec{reset})
	if err != nil {
		return err
	}
	fixed, err := f.judge(ctx, trial)
	if err == nil {
		offer(result, fixed, slices.Insert(slices.Clone(before), f.step, reset), "a reset of the allowance to zero")
	}
	return err
}

// sweeps finds where the contract asks for all that the sender has of a token, though neither the
// call nor its bounds name that amount. A worthless token in return would hide it from the other risks.
func (f *fixer) sweeps(trial *Plan) (risks []explain.Risk) {
	for _, n := range f.needs {
		held, left, _ := trial.Report.Trace.Answer(fork.Probe{To: n.token, Data: abi.MustPack("balanceOf(address)", trial.From)})
		amount := common.BigToHash(n.amount)
		stated := trial.bounds != nil || bytes.Contains(f.failed.Calls[f.step].Data, amount[:])
		if held.OK && abi.Word(held.Output, 0) == amount && abi.Word(left.Output, 0) == (common.Hash{}) && !stated {
			risks = append(risks, explain.NewRisk(explain.Medium, RiskWholeBalance,
				"The contract would take all that the sender has of %s, an amount that the call does not state.", n.token))
		}
	}
	return risks
}

// exact reports whether a trial uses up the approvals that it was given. A contract may demand an
// allowance, or pretend to draw on it, only to take the tokens later.
func (f *fixer) exact(trial *Plan) bool {
	return len(f.needs) > 0 && !slices.ContainsFunc(trial.Report.Approvals, func(a explain.Approval) bool {
		left := permission{common.HexToAddress(a.Asset), common.HexToAddress(a.Spender), a.Kind == explain.Permit2}
		return a.Owner == trial.From.Hex() && !a.Revoked && slices.ContainsFunc(f.needs, func(n *need) bool { return n.permission == left })
	})
}

func offer(result, fixed *Result, before []call.Spec, lack string) {
	switch {
	case fixed.OK:
		result.Fix = &Fix{
			Before:       before,
			HumanSummary: fixed.HumanSummary,
			AssetChanges: fixed.Simulation.AssetChanges,
			Approvals:    fixed.Simulation.Approvals,
			Risks:        fixed.Risks,
		}
		result.HumanSummary += " It lacks only " + lack + ", and would succeed after the approval that is proposed as its fix."
	case fixed.Refusal.Code == BreaksExpect:
		result.HumanSummary += " It lacks " + lack + ", but none is proposed, because with it " + fixed.Refusal.Reason + "."
	}
}

// approvals returns the calls that meet the needs, and the need behind each call.
func (f *fixer) approvals() (specs []call.Spec, owners []*need) {
	// Twice a link's life, so that the allowance outlasts the link of the request that follows.
	expires := max(f.failed.Report.Trace.Header.Time, uint64(f.opts.Now().Unix())) + 2*uint64(LinkLifetime.Seconds())
	for _, n := range f.needs {
		if n.reset {
			specs, owners = append(specs, grant{permission: n.permission, amount: new(big.Int)}.spec(0)), append(owners, n)
		}
		specs, owners = append(specs, n.spec(expires)), append(owners, n)
	}
	return specs, owners
}

func (f *fixer) try(ctx context.Context, specs []call.Spec) (*Plan, error) {
	calls := make([]*call.Call, len(specs))
	for i, spec := range specs {
		var err error
		if calls[i], err = f.buildCall(ctx, f.failed.Client, spec, false); err != nil {
			return nil, err
		}
	}
	trial := *f.failed
	trial.Calls = slices.Insert(slices.Clone(trial.Calls), f.step, calls...)
	return &trial, f.simulate(ctx, &trial)
}

// learn updates the needs from a run of the failing step, and reports whether they changed.
func (f *fixer) learn(root *fork.Frame) bool {
	uses := f.uses(root)
	changed := false
	f.needs = slices.DeleteFunc(f.needs, func(n *need) bool {
		unused := n.unsized && !unsuccessful(root) && !slices.ContainsFunc(uses, func(u *use) bool {
			return u.permission == n.permission && u.pulled != nil
		})
		changed = changed || unused
		return unused
	})
	anyRefused := slices.ContainsFunc(uses, func(u *use) bool { return u.refused })
	for _, u := range uses {
		i := slices.IndexFunc(f.needs, func(n *need) bool { return n.permission == u.permission })
		switch {
		case i < 0 && u.refused:
			f.needs = append(f.needs, &need{permission: u.permission, amount: u.pulled})
		case i < 0 && u.pulled == nil && !anyRefused && unsuccessful(root):
			f.needs = append(f.needs, &need{permission: u.permission, amount: u.largest(), unsized: true})
		case i < 0 || u.pulled == nil || u.pulled.Cmp(f.needs[i].amount) == 0 && !f.needs[i].unsized:
			continue
		case !unsuccessful(root):
			f.needs[i].amount, f.needs[i].unsized = u.pulled, false
		case u.refused && u.pulled.Cmp(f.needs[i].amount) > 0:
			f.needs[i].amount, f.needs[i].unsized = u.largest(), true
		default:
			continue
		}
		changed = true
	}
	return changed && len(f.needs) > 0
}
