package call

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
)

const (
	// MaxReads is the most calls that [Builder.ReadMany] takes.
	MaxReads = 2000
	// maxBatchReplies bounds the JSON that the node sends for them, which is twice the size of the data.
	maxBatchReplies = 16 << 20
	// parallelContracts bounds the contracts that one batch resolves at a time.
	parallelContracts = 64
)

// Outcome is one read of a batch: a reading, or why there is none.
type Outcome struct {
	*Reading
	Err error
}

// ReadMany runs reads at one block, which it returns. A read that fails does not fail the others.
// For contracts seen before it takes two round trips: one fixes the block and checks the ABIs, and
// one makes all the calls. Each is an eth_call of its own, so unlike in a multicall, From is the caller.
func (b *Builder) ReadMany(ctx context.Context, client *chain.Client, specs []Spec, opts ReadOptions) ([]Outcome, chain.BlockRef, error) {
	if len(specs) > MaxReads {
		return nil, opts.Block, fault.New(fault.LimitExceeded, "Split the batch, and give each part the same block.",
			"%d reads are given, and the limit is %d", len(specs), MaxReads)
	}
	s := b.newSession(ctx, client, opts.Block).with(routed)
	s.reading = true
	from, conversions, err := s.caller(opts.From)
	if err != nil {
		return nil, opts.Block, err
	}

	var block chain.BlockRef
	var pinning errgroup.Group
	pinning.Go(func() (err error) {
		block, err = pin(ctx, client, opts.Block)
		return err
	})
	outcomes, calls := make([]Outcome, len(specs)), make([]*Call, len(specs))
	err = byContract(specs, func(i int) {
		if outcomes[i].Err = specs[i].needsFunction(); outcomes[i].Err == nil {
			calls[i], outcomes[i].Err = s.buildRead(specs[i])
		}
	})
	if err = cmp.Or(pinning.Wait(), err); err != nil {
		return nil, opts.Block, err
	}

	var requests []chain.Request
	outputs, sent := make([]hexutil.Bytes, len(specs)), make([]int, len(specs))
	for i, c := range calls {
		if c != nil {
			sent[i], requests = len(requests), append(requests, chain.NewRequest(&outputs[i], "eth_call", c.args(from), block))
		}
	}
	bounded, cancel := chain.WithBudget(ctx, maxBatchReplies, "Split the batch, and give each part the same block.")
	defer cancel()
	_ = client.Batch(bounded, requests) // an outage is also the Err of each call that it touched
	if err := context.Cause(bounded); err != nil {
		return nil, block, err
	}
	err = byContract(specs, func(i int) {
		if c := calls[i]; c != nil {
			c.Conversions = append(c.Conversions, conversions...)
			outcomes[i].Reading, outcomes[i].Err = s.interpret(c, outputs[i], requests[sent[i]].Err)
		}
	})
	return outcomes, block, cmp.Or(err, ctx.Err())
}

// byContract does work for each spec: in turn for one contract, and side by side for different ones.
func byContract(specs []Spec, work func(i int)) error {
	indexes := map[string][]int{}
	for i, spec := range specs {
		indexes[spec.To] = append(indexes[spec.To], i)
	}
	var group errgroup.Group
	group.SetLimit(parallelContracts)
	for _, same := range indexes {
		group.Go(func() (err error) {
			defer func() {
				if p := recover(); p != nil { // the caller's own recovery does not reach this goroutine
					err = fmt.Errorf("a read failed: %v", p)
				}
			}()
			for _, i := range same {
				work(i)
			}
			return nil
		})
	}
	return group.Wait()
}

// pin turns a tag into the number that it has now. The pending block has no lasting number.
func pin(ctx context.Context, client *chain.Client, block chain.BlockRef) (chain.BlockRef, error) {
	_, byNumber := block.Number()
	_, byHash := block.Hash()
	if byNumber || byHash || block.String() == "pending" {
		return block, nil
	}
	var header struct{ Number *chain.Quantity }
	var err error
	if block.IsLatest() {
		err = client.Call(ctx, &header.Number, "eth_blockNumber")
	} else {
		err = client.Call(ctx, &header, "eth_getBlockByNumber", block, false)
	}
	if err == nil && header.Number == nil {
		err = fault.New(fault.NotFound, "Give a block number, or latest.", "the node has no %s block", block)
	}
	return chain.AtNumber(header.Number.Uint64()), err
}

// IsFinal reports whether the node says that a block can no longer be replaced.
func IsFinal(ctx context.Context, client *chain.Client, number uint64) bool {
	var header struct{ Number *chain.Quantity }
	requests := []chain.Request{chain.OptionalRequest(&header, "eth_getBlockByNumber", "finalized", false)}
	return client.Batch(ctx, requests) == nil && header.Number != nil && number <= header.Number.Uint64()
}
