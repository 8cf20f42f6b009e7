// Package simulate runs calls and mined transactions, and explains them.
//
// It joins package fork, which runs the EVM, to package explain, which reads the run, and adds
// what the transaction costs. Start with [Simulator.Run] or [Simulator.Mined].
package simulate

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// TimeLimit bounds the run of one simulation or replay, node requests included.
const TimeLimit = time.Minute

// Simulator keeps state warm from one run to the next. It is safe for concurrent use.
type Simulator struct {
	explainer *explain.Explainer
	cache     *fork.Cache
}

// New returns a simulator that explains its runs with explainer.
func New(explainer *explain.Explainer) *Simulator {
	return &Simulator{explainer: explainer, cache: fork.NewCache()}
}

// Options adjusts a simulation.
type Options struct {
	// Its Probes are asked besides those that the explanation needs, and its Cache is ignored.
	fork.Options
	// Known are declarations that the caller supplied.
	Known []abi.Entry
}

// Run predicts what the messages would do if they were mined next, in order. A revert is a
// report, not an error. The fee is that of the whole sequence.
func (s *Simulator) Run(ctx context.Context, client *chain.Client, messages []fork.Message, options Options) (*explain.Report, error) {
	run := options.Options
	run.Cache, run.Probes = s.cache, explain.Probes
	if extra := options.Probes; extra != nil {
		run.Probes = func(r *fork.Result) []fork.Probe { return append(extra(r), explain.Probes(r)...) }
	}
	limited, cancel := context.WithTimeout(ctx, TimeLimit)
	defer cancel()
	result, err := fork.Run(limited, client, messages, run)
	if err != nil {
		return nil, err
	}
	c, err := client.Chain(ctx)
	if err != nil {
		return nil, err
	}

	// A rollup's fee takes a request, which can travel while ABIs are looked up.
	var cost predictedFee
	var pricing sync.WaitGroup
	pricing.Go(func() {
		cost = predictFee(limited, client, c, result.Header, result.Txs, result.GasPrice, result.Sender.Nonce)
	})
	report, err := s.explain(ctx, client, c, result, options.Known)
	pricing.Wait()
	if err = cmp.Or(err, cost.err); err != nil {
		return nil, err
	}
	report.Fee, report.Unknown = cost.fee, append(report.Unknown, cost.unknown...)
	return report, nil
}

func (s *Simulator) explain(ctx context.Context, client *chain.Client, c chain.Chain, result *fork.Result, known []abi.Entry) (*explain.Report, error) {
	if result.Source != fork.Local {
		if err := askUnits(ctx, client, result); err != nil {
			return nil, err
		}
	}
	return s.explainer.Explain(ctx, c, result, explain.Options{Known: known}), nil
}

// askUnits gets symbols, decimals and code for a run that was not ours. They are read at the head,
// since the run's own block may be pruned; code only serves to find names.
func askUnits(ctx context.Context, client *chain.Client, result *fork.Result) error {
	probes, contracts := explain.UnitProbes(result), contractsOf(result)
	outputs := make([]hexutil.Bytes, len(probes)+len(contracts))
	requests := make([]chain.Request, 0, len(outputs))
	for i, p := range probes {
		requests = append(requests, chain.NewRequest(&outputs[i], "eth_call", chain.CallArgs{To: &p.To, Data: p.Data}, chain.BlockRef{}))
	}
	for i, address := range contracts {
		requests = append(requests, chain.NewRequest(&outputs[len(probes)+i], "eth_getCode", address, chain.BlockRef{}))
	}
	if err := client.Batch(ctx, requests); err != nil {
		return err
	}
	result.Answers, result.Code = map[fork.ProbeKey]fork.Answers{}, map[common.Address][]byte{}
	for i, p := range probes {
		answer := fork.Answer{OK: requests[i].Err == nil, Output: outputs[i]}
		result.Answers[p.Key()] = fork.Answers{Before: answer, After: answer}
	}
	for i, address := range contracts {
		// An account with no code now may have had some then, or be a precompile: that stays unknown.
		if code := outputs[len(probes)+i]; len(code) > 0 {
			result.Code[address] = code
		}
	}
	return nil
}

func contractsOf(result *fork.Result) []common.Address {
	const limit = 32
	var found []common.Address
	add := func(a common.Address) {
		if len(found) < limit && a != (common.Address{}) && !slices.Contains(found, a) {
			found = append(found, a)
		}
	}
	for _, tx := range result.Txs {
		tx.Root.Walk(func(f *fork.Frame) bool {
			add(f.To)
			for _, log := range f.Logs {
				add(log.Address)
			}
			return true
		})
	}
	return found
}
