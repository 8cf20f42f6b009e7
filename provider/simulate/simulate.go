package simulate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
)

// Input is the input of simulate.
type Input struct {
	Chain     string      `json:"chain,omitempty"`
	From      string      `json:"from,omitempty"`
	To        string      `json:"to,omitempty" jsonschema:"contract or recipient; omit to deploy calldata"`
	Fn        string      `json:"fn,omitempty"`
	Args      []string    `json:"args,omitempty" jsonschema:"tuples and arrays as JSON text"`
	Calldata  string      `json:"calldata,omitempty" jsonschema:"instead of fn and args"`
	Value     string      `json:"value,omitempty" jsonschema:"wei, or \"0.1 ether\""`
	Before    []call.Spec `json:"before,omitempty" jsonschema:"calls to run first"`
	Gas       string      `json:"gas,omitempty"`
	Block     string      `json:"block,omitempty" jsonschema:"run right after this block"`
	Time      string      `json:"time,omitempty" jsonschema:"Unix time or +seconds"`
	Overrides string      `json:"overrides,omitempty" jsonschema:"JSON {address:{balance,code,storage:{slot:value}}}"`
	Detail    string      `json:"detail,omitempty" jsonschema:"full"`
}

// Output is the output of simulate.
type Output struct {
	HumanSummary string `json:"humanSummary"`
	explain.Report
	Risks       []explain.Risk   `json:"risks"`
	Conversions []abi.Conversion `json:"conversions,omitempty"`
}

func (p *provider) simulateAction() *action.Action {
	return action.New(action.Spec{
		Name:  "simulate",
		Title: "Show what a call would do, without sending it",
		Description: `Use to see what a call would do, or why it reverts: asset changes, approvals, events, gas. Sends nothing. ` +
			`Example: {"chain":"base","from":"alice.eth","to":"USDC","fn":"transfer","args":["bob.eth","1.5 USDC"]}. ` +
			`A revert is a result. To get it signed, use prepare_tx. Ask the user for their address (from) if unknown.`,
		Example: `{"chain":"base","from":"0xd8dA6BF26964aF9D7eEd9e03E53415D37aA96045","to":"USDC","fn":"transfer",` +
			`"args":["0x70997970C51812dc3A010C7d01b50e0d17dc79C8","1.5 USDC"]}`,
		Heavy: true, Command: "simulate", Positional: []string{"to", "fn", "args..."},
	}, p.simulate)
}

func (p *provider) simulate(ctx context.Context, in Input) (*Output, error) {
	full, err := detail.Full(in.Detail)
	if err != nil {
		return nil, err
	}
	client, err := p.pool.Client(ctx, in.Chain)
	if err != nil {
		return nil, err
	}
	var options simulate.Options
	if options.Block, err = chain.ParseBlock(in.Block); err != nil {
		return nil, err
	}
	if options.Time, options.Later, err = parseTime(in.Time); err != nil {
		return nil, err
	}
	if options.Overrides, err = p.parseOverrides(ctx, client, in.Overrides); err != nil {
		return nil, fault.Within("overrides", err)
	}
	gas, err := parseGas(in.Gas)
	if err != nil {
		return nil, err
	}
	from, calls, conversions, err := p.build(ctx, client, in, options.Block)
	if err != nil {
		return nil, err
	}

	messages := make([]fork.Message, len(calls))
	for i, c := range calls {
		messages[i] = fork.Message{From: from, To: c.To, Data: c.Data, Value: c.Value}
		conversions = append(conversions, c.Conversions...)
		if c.Function != nil && c.Function.Confidence == resolve.Supplied {
			options.Known = append(options.Known, c.Function.Entry)
		}
	}
	messages[len(messages)-1].Gas = gas
	report, err := p.simulator.Run(ctx, client, messages, options)
	if err != nil {
		return nil, err
	}
	summary := report.Summary(from, explain.Future)
	if in.Block != "" && report.Trace.Source == fork.Local {
		summary += fmt.Sprintf(" It ran on the state at the end of block %d, as the first transaction of block %d.", report.Block, report.Block+1)
	}
	return &Output{
		HumanSummary: summary, Report: *report.Brief(full),
		Risks: explain.Risks(report, from), Conversions: conversions,
	}, nil
}

// build reads the sender and every call side by side, since each may take round trips.
func (p *provider) build(ctx context.Context, client *chain.Client, in Input, block chain.BlockRef) (
	from common.Address, calls []*call.Call, conversions []abi.Conversion, err error,
) {
	sender := cmp.Or(strings.TrimSpace(in.From), p.account)
	if sender == "" {
		return from, nil, nil, fault.New(fault.InvalidInput,
			"Give from, asking the user for their address, or start chaintool with --account.", "the call has no sender")
	}
	specs := append(slices.Clone(in.Before), call.Spec{To: in.To, Fn: in.Fn, Args: in.Args, Calldata: in.Calldata, Value: in.Value})
	if len(specs) > fork.MaxMessages {
		return from, nil, nil, fault.New(fault.LimitExceeded, "Split the sequence.", "before has %d calls; the limit is %d", len(in.Before), fork.MaxMessages-1)
	}
	calls = make([]*call.Call, len(specs))
	errs := make([]error, len(specs))
	var building sync.WaitGroup
	for i, spec := range specs {
		building.Go(func() {
			if calls[i], errs[i] = p.buildCall(ctx, client, spec, block); errs[i] != nil && i < len(in.Before) {
				errs[i] = fault.Within(fmt.Sprintf("before[%d]", i), errs[i])
			}
		})
	}
	from, conversions, err = p.builder.Account(ctx, client, "from", sender)
	building.Wait()
	return from, calls, conversions, cmp.Or(err, cmp.Or(errs...))
}

func (p *provider) buildCall(ctx context.Context, client *chain.Client, spec call.Spec, block chain.BlockRef) (*call.Call, error) {
	if spec.Fn == "" && spec.Calldata == "" && spec.Value == "" {
		return nil, fault.New(fault.InvalidInput, "Give fn and args, or calldata, or a value to send.", "the call does nothing")
	}
	return p.builder.Build(ctx, client, spec, block)
}
