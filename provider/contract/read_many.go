package contract

import (
	"cmp"
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
)

// The reads of a batch share batchValues bytes, but each gets at least leastValues.
const (
	batchValues = 32_000
	leastValues = 1_000
)

// ReadManyInput is the input of read_many.
type ReadManyInput struct {
	Chain  string `json:"chain,omitempty"`
	Calls  []Read `json:"calls" jsonschema:"at most 2000"`
	Block  string `json:"block,omitempty"`
	From   string `json:"from,omitempty"`
	Detail string `json:"detail,omitempty" jsonschema:"full: signatures, and long values uncut"`
}

// Read is one read of a batch.
type Read struct {
	Address string   `json:"address"`
	Fn      string   `json:"fn" jsonschema:"name, selector or whole signature"`
	Args    []string `json:"args,omitempty" jsonschema:"tuples and arrays as JSON text"`
}

// ReadManyOutput has a result for each call, in order.
type ReadManyOutput struct {
	// Block is where all the calls ran.
	Block   string    `json:"block"`
	Results []Outcome `json:"results"`
}

// Outcome is a result, or an error and no values.
type Outcome struct {
	Result
	Error *fault.Error `json:"error,omitempty"`
}

func readMany(opts Options) *action.Action {
	const example = `{"chain":"base","calls":[{"address":"USDC","fn":"totalSupply"},{"address":"WETH","fn":"totalSupply"}]}`
	return action.New(action.Spec{
		Name:  "read_many",
		Title: "Make many reads at one block",
		Description: `Use in place of several read_contract calls on one chain. All run at one block, and one that fails does not fail the rest. ` +
			`Example: ` + example + `. Ask the user for any missing argument.`,
		Effect:  action.ReadOnly,
		Heavy:   true,
		Example: example,
	}, func(ctx context.Context, in ReadManyInput) (*ReadManyOutput, error) {
		full, err := detail.Full(in.Detail)
		if err != nil {
			return nil, err
		}
		block, err := chain.ParseBlock(in.Block)
		if err != nil {
			return nil, err
		}
		client, err := opts.Pool.Client(ctx, in.Chain)
		if err != nil {
			return nil, err
		}
		specs := make([]call.Spec, len(in.Calls))
		for i, c := range in.Calls {
			specs[i] = call.Spec{To: c.Address, Fn: c.Fn, Args: c.Args}
		}
		outcomes, block, err := opts.Builder.ReadMany(ctx, client, specs, call.ReadOptions{Block: block, From: cmp.Or(in.From, opts.Account)})
		if err != nil {
			return nil, err
		}
		out := &ReadManyOutput{Block: block.String(), Results: make([]Outcome, len(outcomes))}
		for i, o := range outcomes {
			switch {
			case o.Err != nil:
				out.Results[i] = Outcome{Result{Values: []abi.Value{}}, fault.From(o.Err)}
			case full:
				out.Results[i].Result = resultOf(o.Reading, 0, fullValues/len(outcomes))
			default:
				out.Results[i].Result = resultOf(o.Reading, 0, min(shortValues, max(leastValues, batchValues/len(outcomes))))
				out.Results[i].Signature = ""
			}
		}
		return out, nil
	})
}
