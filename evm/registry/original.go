package registry

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
)

const (
	firstToolBatch, lastToolBatch = 8, 512
	maxCheckpoints                = 64
	maxLogQueries                 = 500
)

// checkpoint says that the first Count tools were read at a block. The original's entries never
// change, so they are right for as long as that block is part of the chain.
type checkpoint struct {
	Number uint64
	Hash   common.Hash
	Count  uint64
}

type blockID struct{ Hash common.Hash }

// checkpointRequests asks for the blocks of the newest n checkpoints, oldest first.
func checkpointRequests(checkpoints []checkpoint, n int) []chain.Request {
	var requests []chain.Request
	for _, c := range checkpoints[max(len(checkpoints)-n, 0):] {
		requests = append(requests, chain.NewRequest(new(blockID), "eth_getBlockByNumber", hexutil.Uint64(c.Number), false))
	}
	return requests
}

func (c checkpoint) stands(request chain.Request) bool {
	return request.Err == nil && request.Result.(*blockID).Hash == c.Hash
}

// followOriginal drops what a reorganisation may have undone, then calls getTool until it reverts.
func (r *Registry) followOriginal(ctx context.Context, old *index, head chain.Header) (*index, error) {
	requests := checkpointRequests(old.Checkpoints, maxCheckpoints)
	if err := r.Client.Batch(ctx, requests); err != nil {
		return nil, err
	}
	kept := slices.Clone(old.Checkpoints)
	for len(kept) > 0 && !last(kept).stands(requests[len(kept)-1]) {
		kept = kept[:len(kept)-1]
	}
	base := last(kept)
	tools, err := r.readTools(ctx, head, slices.Clone(old.Tools[:base.Count]))
	if len(r.source.registrants) > 0 {
		if err == nil {
			err = r.findRegistrants(ctx, tools, base, head.Number)
		}
		if err != nil {
			return nil, err
		}
	}
	if count := uint64(len(tools)); count > base.Count {
		if kept = append(kept, checkpoint{head.Number, head.Hash, count}); len(kept) > maxCheckpoints {
			kept = slices.Delete(kept, 1, 2) // the oldest saves the most
		}
	}
	return &index{Tools: tools, Checkpoints: kept}, err
}

// readTools appends the tools that follow. With an error, it still returns those read before it.
func (r *Registry) readTools(ctx context.Context, head chain.Header, tools []*Tool) ([]*Tool, error) {
	block := checkpoint{Number: head.Number, Hash: head.Hash}
	for size := firstToolBatch; len(tools) < MaxChanges; size = min(4*size, lastToolBatch) {
		requests := make([]chain.Request, size, size+2)
		for i := range requests {
			requests[i] = r.call(chain.AtNumber(head.Number), getTool(), uint64(len(tools)+i))
		}
		// The last possible index tells a registry whose next entries are all too large from another contract.
		requests = append(requests, r.call(chain.AtNumber(head.Number), getTool(), math.MaxUint64))
		requests = append(requests, checkpointRequests([]checkpoint{block}, 1)...)
		if err := r.Client.Batch(ctx, requests); err != nil {
			return tools, err
		}
		if !block.stands(last(requests)) {
			return tools, errMoved
		}
		if beyond := requests[size].Err; beyond != nil && !contractFailed(beyond) {
			return tools, beyond
		} else if !isOutOfBounds(beyond) {
			return tools, r.notARegistry()
		}
		var batch []*Tool
		for _, request := range requests[:size] {
			index := uint64(len(tools) + len(batch))
			values, err := returned(request, getTool())
			switch {
			case err == nil:
				batch = append(batch, decodeTool(index, values[0]))
			case isOutOfBounds(err):
				r.read.Add(int64(len(batch)))
				return append(tools, batch...), nil
			case contractFailed(err):
				batch = append(batch, unreadable(index))
			default:
				return tools, err
			}
		}
		tools = append(tools, batch...)
		r.read.Add(int64(size))
	}
	return tools, r.tooLong()
}

// findRegistrants sets the registrant of each tool after base. The original does not keep it, but it
// is the sender of the transaction that logged the tool, if that called the registry directly.
func (r *Registry) findRegistrants(ctx context.Context, tools []*Tool, base checkpoint, to uint64) error {
	from := r.source.fromBlock
	if base.Count > 0 {
		from = max(from, base.Number+1)
	}
	logged := map[uint64]common.Hash{}
	for width, queries := to+1, 0; from <= to && uint64(len(logged)) < uint64(len(tools))-base.Count; queries++ {
		if queries == maxLogQueries {
			return fault.New(fault.LimitExceeded, "Set from_block to the registry's first block, or use a node that allows long log ranges.",
				"this registry keeps its registrants only in logs, and %d queries did not reach them all", maxLogQueries)
		}
		until := min(from+width-1, to)
		var logs []chain.Log
		err := r.Client.Call(ctx, &logs, "eth_getLogs", map[string]any{
			"address": r.Address, "topics": []common.Hash{toolRegistered().Topic()},
			"fromBlock": hexutil.Uint64(from), "toBlock": hexutil.Uint64(until),
		})
		if chain.TooLarge(err) && until > from {
			width = (until - from + 1) / 2
			continue
		} else if err != nil {
			return err
		}
		for _, log := range logs {
			if values, err := toolRegistered().UnpackLog(log.Topics, log.Data); err == nil {
				if index := values[0].(*big.Int).Uint64(); index >= base.Count && index < uint64(len(tools)) {
					logged[index] = log.TxHash
				}
			}
		}
		from = until + 1
	}

	var requests []chain.Request
	senders := map[common.Hash]*chain.Transaction{}
	for _, hash := range logged {
		if senders[hash] == nil {
			senders[hash] = new(chain.Transaction)
			requests = append(requests, chain.Request{Method: "eth_getTransactionByHash", Params: []any{hash}, Result: senders[hash], Expected: true})
		}
	}
	if err := r.Client.Batch(ctx, requests); err != nil {
		return err
	}
	for _, request := range requests {
		if request.Err != nil {
			return request.Err
		}
	}
	for index, hash := range logged {
		if tx := senders[hash]; tx.To != nil && *tx.To == r.Address {
			tools[index].Registrant, tools[index].Author = tx.From, tx.From
		}
	}
	return nil
}
