package prepare

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
)

// Plan is a sequence of calls from one sender, simulated.
type Plan struct {
	Client *chain.Client
	Chain  chain.Chain
	From   common.Address
	Calls  []*call.Call
	// Report is whole, and its Trace holds the gas limits.
	Report *explain.Report
	// Stages[i] is the plan of Calls[:i+1] alone: what stands if the rest are never mined. There is
	// one for each call but the last, if the sequence succeeds. Stages have no gas limits.
	Stages []*Plan

	bounds *bounds
}

// judge gives the verdict on a simulated plan.
func (p *Preparer) judge(ctx context.Context, plan *Plan) (*Result, error) {
	reason := failure(plan.Report)
	if reason == "" {
		if err := p.simulateStages(ctx, plan); err != nil {
			return nil, err
		}
	}
	txs := plan.unsigned()
	result := &Result{
		HumanSummary: plan.Report.Summary(plan.From, explain.Future),
		Risks:        plan.risks(),
		UnsignedTx:   txs[len(txs)-1],
		Before:       txs[:len(txs)-1],
		Simulation:   plan.Report.Brief(false),
		Plan:         plan,
	}
	if reason != "" {
		result.Refusal = &Refusal{Code: WouldFail, Reason: reason}
	} else if breaches := plan.breaches(); len(breaches) > 0 {
		result.refuse(BreaksExpect, "the simulation breaks the expectation: "+strings.Join(breaches, "; "))
	}
	result.OK = result.Refusal == nil
	return result, nil
}

// refuse withholds the link from calls that would succeed, and says so first.
func (r *Result) refuse(code, reason string) {
	r.OK, r.Handoff, r.Refusal = false, nil, &Refusal{Code: code, Reason: reason}
	r.HumanSummary = "Not offered for signing, because " + reason + ". " + r.HumanSummary
}

// failure says why the calls do not do what they were meant to, or is empty.
func failure(report *explain.Report) string {
	switch {
	case report.Revert != nil:
		return report.Revert.Reason
	case !report.Success && !report.ReturnedFalse && !report.NoCode:
		return "the call fails"
	case report.ReturnedFalse:
		return "the token returned false, which means that it refused the call"
	case report.NoCode:
		return "the address has no code on this chain, so the call would do nothing"
	}
	for _, op := range report.Operations {
		if !op.Success {
			return strings.TrimSuffix(fmt.Sprintf("the operation of %s fails inside the transaction: %s", op.Account, op.Reason), ": ")
		}
	}
	return ""
}

func (plan *Plan) unsigned() []UnsignedTx {
	txs := make([]UnsignedTx, len(plan.Calls))
	for i, c := range plan.Calls {
		txs[i] = UnsignedTx{
			ChainID: hexutil.EncodeUint64(plan.Chain.ID),
			From:    plan.From.Hex(),
			Data:    hexutil.Encode(c.Data),
			Value:   hexutil.EncodeBig(valueOf(c)),
		}
		if c.To != nil {
			txs[i].To = c.To.Hex()
		}
		if gas := plan.GasLimit(i); gas > 0 {
			txs[i].Gas = hexutil.EncodeUint64(gas)
		}
	}
	return txs
}

func valueOf(c *call.Call) *big.Int {
	if c.Value == nil {
		return new(big.Int)
	}
	return c.Value
}

// GasLimit returns the limit for the plan's i-th call, or 0 if that call fails or is not reached.
func (plan *Plan) GasLimit(i int) uint64 {
	if txs := plan.Report.Trace.Txs; i < len(txs) && txs[i].Success {
		return txs[i].GasLimit
	}
	return 0
}

// senderIsContract is false for an account that only delegates (EIP-7702), which still signs and pays.
func (plan *Plan) senderIsContract() bool {
	code := plan.Report.Trace.Code[plan.From]
	_, delegates := types.ParseDelegation(code)
	return len(code) > 0 && !delegates
}
