package prepare

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/fault"
)

// A sequence may be mined call by call, and may stop after any of them. Its net effects hide what
// holds in between, so each stage, the calls up to one of those in before, is simulated too.
const (
	maxStageGas    = 500_000_000
	parallelStages = 4
)

// RiskInterim is the code of a stage that puts far more at stake than the whole sequence does.
const RiskInterim = "INTERIM_EXPOSURE"

// simulateStages fills in the Stages of a plan that succeeds.
func (p *Preparer) simulateStages(ctx context.Context, plan *Plan) error {
	txs, gas := plan.Report.Trace.Txs, uint64(0)
	for i, tx := range txs {
		gas += tx.GasUsed * uint64(len(txs)-1-i)
	}
	if gas > maxStageGas {
		return fault.New(fault.LimitExceeded, "Split the sequence.",
			"checking the sequence after each of its calls takes %d gas, and the limit is %d", gas, maxStageGas)
	}
	stages := make([]*Plan, len(plan.Calls)-1)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelStages)
	for i := range stages {
		stages[i] = &Plan{Client: plan.Client, From: plan.From, Calls: plan.Calls[:i+1]}
		group.Go(func() error { return p.run(ctx, stages[i], simulate.Options{}) })
	}
	plan.Stages = stages
	return group.Wait()
}

// risks are those of the whole sequence, and those of its stages that a later call ends.
func (plan *Plan) risks() []explain.Risk {
	risks := explain.Risks(plan.Report, plan.From)
	seen, end := slices.Clone(risks), plan.exposures()
	for i, stage := range plan.Stages {
		for _, risk := range stage.passingRisks(end) {
			if !slices.Contains(seen, risk) {
				seen = append(seen, risk)
				risk.Reason = fmt.Sprintf("After before[%d], and for good if the later calls are not mined: %s", i, risk.Reason)
				risks = append(risks, risk)
			}
		}
	}
	return explain.SortRisks(risks)
}

// passingRisks finds what a stage lets others do, given the exposures at the end.
func (plan *Plan) passingRisks(end *exposures) []explain.Risk {
	powers := []string{explain.RiskUnlimitedApproval, explain.RiskOperatorApproval, explain.RiskApprovalToAccount, explain.RiskHiddenApproval, explain.RiskControl}
	risks := slices.DeleteFunc(explain.Risks(plan.Report, plan.From), func(r explain.Risk) bool { return !slices.Contains(powers, r.Code) })
	now := plan.exposures()
	// A loss for which something has come back is a trade; margins for slippage and refunds of change are usual.
	traded := slices.ContainsFunc(now.assets, func(asset common.Address) bool { return now.of(asset).gained.Sign() > 0 })
	for _, asset := range now.assets {
		e := now.of(asset)
		stake := e.ownStake()
		if traded {
			stake.Sub(stake, &e.lost)
		}
		if stake.Cmp(new(big.Int).Lsh(end.of(asset).atStake(), 1)) > 0 {
			risks = append(risks, explain.NewRisk(explain.Medium, RiskInterim, "Far more is at stake than the whole sequence spends: %s.", joinAnd(e.causes)))
		}
	}
	return risks
}
