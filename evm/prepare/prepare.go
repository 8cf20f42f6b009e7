// Package prepare turns a write into an unsigned transaction, its simulation, its risks and a link
// with which the user signs it, and then follows that link to the mined result.
//
// Start with [Preparer.Prepare]. A simulation shows what the calls do now: state can change before
// they are mined, and a contract can tell a simulation from the real thing.
package prepare

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/store"
)

const (
	// MaxCalls is the longest sequence that can be prepared.
	MaxCalls = 32
	// MaxCalldata is the most bytes in all its calls: four of the largest transactions that go-ethereum relays.
	MaxCalldata = 512 << 10
)

// Options are the parts that a [Preparer] works with.
type Options struct {
	Pool      *chain.Pool
	Resolver  *resolve.Resolver
	Builder   *call.Builder
	Simulator *simulate.Simulator
	// Store remembers links and the hashes reported for them. A link works without it.
	Store store.Store
	// Secret, if set, seals each link, so that [Preparer.Issued] knows it with no store.
	Secret []byte
	// Account is the sender when a request names none.
	Account string
	// BaseURL returns where the signing page is served.
	BaseURL func() string
	// Note goes with each link, to say what must run for it to open.
	Note string
	// Now replaces the clock.
	Now func() time.Time
}

// Preparer prepares writes and follows their links. It is safe for concurrent use.
type Preparer struct {
	opts    Options
	sealKey func() []byte
}

// New returns a Preparer.
func New(opts Options) *Preparer {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &Preparer{opts, sync.OnceValue(func() []byte { return stretch(opts.Secret) })}
}

// Prepare simulates req as sent by from, which may be a name, or empty for the default account.
// A call that would fail is a result with a [Refusal], not an error.
func (p *Preparer) Prepare(ctx context.Context, from string, req Request) (*Result, error) {
	plan, conversions, err := p.build(ctx, from, req)
	if err != nil {
		return nil, err
	}
	if err := p.simulate(ctx, plan); err != nil {
		return nil, err
	}
	result, err := p.judge(ctx, plan)
	if err != nil {
		return nil, err
	}
	result.Conversions = conversions
	if result.OK {
		link := plan.link(p.opts.Now())
		p.remember(ctx, link)
		result.Handoff = p.handoff(ctx, plan, link)
		result.Handoff.URL += p.seal(issuedKey(link))
	} else if result.Refusal.Code == WouldFail {
		if err := p.proposeFix(ctx, result, req.Before); err != nil {
			return nil, err
		}
	}
	result.bound(req.Full)
	return result, nil
}

// build reads what the user typed. The parts are independent, so their round trips overlap.
func (p *Preparer) build(ctx context.Context, from string, req Request) (*Plan, []abi.Conversion, error) {
	if from == "" {
		from = p.opts.Account
	}
	if from == "" {
		return nil, nil, fault.New(fault.InvalidInput,
			"Ask the user for their wallet's public address and pass it as from, or start chaintool with --account.",
			"the sender is not known")
	}
	if len(req.Before) >= MaxCalls {
		return nil, nil, fault.New(fault.LimitExceeded, "Split the sequence.", "before holds at most %d calls", MaxCalls-1)
	}
	client, err := p.opts.Pool.Client(ctx, req.Chain)
	if err != nil {
		return nil, nil, err
	}
	last := call.Spec{To: req.Address, Fn: req.Fn, Args: req.Args, Calldata: req.Calldata, Value: req.Value}
	specs := append(append([]call.Spec{}, req.Before...), last)
	plan := &Plan{Client: client, Calls: make([]*call.Call, len(specs))}

	var conversions []abi.Conversion
	// Errors are kept by position, so that the same input always gets the same one.
	errs := make([]error, len(specs)+2)
	var group errgroup.Group
	group.Go(func() error {
		plan.From, conversions, errs[0] = p.opts.Builder.Account(ctx, client, "from", from)
		return nil
	})
	for i, spec := range specs {
		group.Go(func() error {
			if plan.Calls[i], errs[i+1] = p.buildCall(ctx, client, spec, req.Deploy && i == len(req.Before)); errs[i+1] != nil && i < len(req.Before) {
				errs[i+1] = fault.Within(fmt.Sprintf("before[%d]", i), errs[i+1])
			}
			return nil
		})
	}
	plan.bounds, errs[len(specs)+1] = p.readExpect(ctx, client, req.Expect)
	_ = group.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, nil, err
		}
	}
	for _, c := range plan.Calls {
		conversions = append(conversions, c.Conversions...)
	}
	if size := plan.calldataBytes(); size > MaxCalldata {
		return nil, nil, fault.New(fault.LimitExceeded, "Split the calls.", "the calldata is %d bytes, and the limit is %d", size, MaxCalldata)
	}
	return plan, conversions, nil
}

func (p *Preparer) buildCall(ctx context.Context, client *chain.Client, spec call.Spec, deploy bool) (*call.Call, error) {
	if strings.TrimSpace(spec.To) == "" && !deploy {
		return nil, fault.New(fault.InvalidInput, "Give the contract to call, or the recipient of the value.", "the call has no address")
	}
	if spec.Fn == "" && spec.Calldata == "" && spec.Value == "" {
		return nil, fault.New(fault.InvalidInput, "Give fn and args, or calldata, or a value to send.", "the call does nothing")
	}
	return p.opts.Builder.Build(ctx, client, spec, chain.BlockRef{})
}

// simulate fills in the plan's Report, with gas limits, and its Chain.
func (p *Preparer) simulate(ctx context.Context, plan *Plan) error {
	return p.run(ctx, plan, simulate.Options{EstimateGas: true})
}

func (p *Preparer) run(ctx context.Context, plan *Plan, opts simulate.Options) (err error) {
	msgs := make([]fork.Message, len(plan.Calls))
	for i, c := range plan.Calls {
		msgs[i] = fork.Message{From: plan.From, To: c.To, Data: c.Data, Value: c.Value}
		if c.Function != nil && c.Function.Confidence == resolve.Supplied {
			opts.Known = append(opts.Known, c.Function.Entry)
		}
	}
	if plan.Report, err = p.opts.Simulator.Run(ctx, plan.Client, msgs, opts); err != nil {
		return err
	}
	plan.Chain, err = plan.Client.Chain(ctx)
	return err
}
