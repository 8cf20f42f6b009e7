package contract

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
)

const (
	// The values of a reply take about so many bytes of JSON, by default and with detail "full".
	shortValues = 8_000
	fullValues  = 16 << 20
	// keepSettled is not for ever, since a contract that gets verified decodes better.
	keepSettled = time.Hour
)

// ReadInput is the input of read_contract.
type ReadInput struct {
	Chain   string   `json:"chain,omitempty"`
	Address string   `json:"address"`
	Fn      string   `json:"fn" jsonschema:"name, selector or whole signature"`
	Args    []string `json:"args,omitempty" jsonschema:"tuples and arrays as JSON text"`
	Block   string   `json:"block,omitempty" jsonschema:"number or tag"`
	From    string   `json:"from,omitempty"`
	Offset  int      `json:"offset,omitempty" jsonschema:"array items to skip"`
	Detail  string   `json:"detail,omitempty" jsonschema:"full: cut nothing"`
}

// Result is what one read returned.
type Result struct {
	Values      []abi.Value        `json:"values"`
	Signature   string             `json:"signature,omitempty"`
	Confidence  resolve.Confidence `json:"confidence,omitempty"`
	Conversions []abi.Conversion   `json:"conversions,omitempty"`
	Notes       []string           `json:"notes,omitempty"`
	// Omitted says what was cut, and how to get it.
	Omitted []string `json:"omitted,omitempty"`
}

// ReadOutput is the output of read_contract.
type ReadOutput struct {
	Result

	settled bool
}

// CacheFor is 0 unless the block can no longer change and no name was looked up.
func (o *ReadOutput) CacheFor() time.Duration {
	if o.settled {
		return keepSettled
	}
	return 0
}

func readContract(opts Options) *action.Action {
	return action.New(action.Spec{
		Name:  "read_contract",
		Title: "Call a function without sending anything, and decode the result",
		Description: `Use to read a contract; quoters work too, and nothing is sent. ` +
			`Example: {"chain":"base","address":"USDC","fn":"balanceOf","args":["bob.eth"]}. Ask the user for any missing argument.`,
		Effect:     action.ReadOnly,
		Example:    `{"chain":"base","address":"USDC","fn":"balanceOf","args":["0x70997970C51812dc3A010C7d01b50e0d17dc79C8"]}`,
		Command:    "read",
		Positional: []string{"address", "fn", "args..."},
	}, func(ctx context.Context, in ReadInput) (*ReadOutput, error) { return read(ctx, opts, in) })
}

func read(ctx context.Context, opts Options, in ReadInput) (*ReadOutput, error) {
	full, err := detail.Full(in.Detail)
	if err != nil {
		return nil, err
	}
	if in.Offset < 0 {
		return nil, fault.New(fault.InvalidInput, "Give 0 or more.", "offset is %d", in.Offset)
	}
	block, err := chain.ParseBlock(in.Block)
	if err != nil {
		return nil, err
	}
	client, err := opts.Pool.Client(ctx, in.Chain)
	if err != nil {
		return nil, err
	}
	_, settled := block.Hash()
	var finality errgroup.Group
	if number, byNumber := block.Number(); byNumber {
		finality.Go(func() error {
			settled = call.IsFinal(ctx, client, number)
			return nil
		})
	}
	reading, err := opts.Builder.Read(ctx, client, call.Spec{To: in.Address, Fn: in.Fn, Args: in.Args},
		call.ReadOptions{Block: block, From: cmp.Or(in.From, opts.Account)})
	if err != nil {
		return nil, err
	}
	_ = finality.Wait()
	limit := shortValues
	if full {
		limit = fullValues
	}
	complete := reading.Contract == nil || len(reading.Contract.Provenance.Unavailable) == 0
	return &ReadOutput{resultOf(reading, in.Offset, limit), settled && complete && len(reading.Conversions) == 0}, nil
}

func resultOf(r *call.Reading, offset, limit int) Result {
	result := Result{Signature: r.Function.String(), Confidence: r.Function.Confidence, Conversions: r.Conversions, Notes: r.Notes}
	result.Values, result.Omitted = r.Page(offset, limit)
	return result
}
