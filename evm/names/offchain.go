package names

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
)

const (
	offchainLookup = "OffchainLookup(address,string[],bytes,bytes4,bytes)"
	httpError      = "HttpError(uint16,string)"
	stringError    = "Error(string)"
	// batchGateway in place of a URL asks the client to make a batch of requests itself (ENSIP-21).
	batchGateway = "x-batch-gateway:true"

	// Limits of one contract call: look-ups in a row, nesting of batches, and requests in all and at once.
	maxLookups    = 8
	maxBatchDepth = 4
	maxRequests   = 32
	maxParallel   = 8
)

// offchainRead is one contract call that may continue at gateways (ERC-3668).
type offchainRead struct {
	service  *Service
	client   *chain.Client
	requests atomic.Int32
	// failure is why a request of a batch failed. It comes back through the contract as bare text.
	failure atomic.Pointer[error]
}

func (r *offchainRead) call(ctx context.Context, to common.Address, data []byte) ([]byte, error) {
	for lookups := 0; ; lookups++ {
		var output hexutil.Bytes
		err := r.client.Call(ctx, &output, "eth_call", chain.CallArgs{To: &to, Data: data}, chain.BlockRef{})
		revert, reverted := errors.AsType[*chain.RevertError](err)
		if !reverted {
			return output, err
		}
		lookup, offchain := abi.MustParse(offchainLookup).UnpackCall(revert.Data)
		switch {
		case !offchain:
			return nil, err
		case lookup[0] != to:
			return nil, fault.New(fault.Reverted, "Ask the user for the address itself.", "the resolver asked for an off-chain look-up in another contract's name")
		case lookups == maxLookups:
			return nil, overBudget()
		}
		response, err := r.fetch(ctx, to, lookup[1].([]any), lookup[2].([]byte), 0)
		if status, ok := errors.AsType[statusError](err); ok {
			return nil, status.meaning()
		} else if err != nil {
			return nil, err
		}
		data = append(lookup[3].([]byte), packArguments("bytes,bytes", response, lookup[4])...)
	}
}

// fetch asks each URL in turn, until one answers or refuses the request itself.
func (r *offchainRead) fetch(ctx context.Context, sender common.Address, urls []any, data []byte, depth int) ([]byte, error) {
	if slices.Contains(urls, any(batchGateway)) {
		return r.batch(ctx, data, depth)
	}
	if r.service.offline {
		return nil, fault.New(fault.SourceUnavailable, "Run without --offline, or give the address itself.", "the name is kept off chain, and its gateway is not asked in offline mode")
	}
	var err error = gatewayFailure("is not named")
	for _, url := range urls {
		if r.requests.Add(1) > maxRequests {
			return nil, overBudget()
		}
		var response []byte
		response, err = askGateway(ctx, r.service.gateway(), url.(string), sender, data)
		if status, ok := errors.AsType[statusError](err); err == nil || ok && status/100 == 4 {
			return response, err
		}
	}
	return nil, err
}

func (r *offchainRead) batch(ctx context.Context, data []byte, depth int) ([]byte, error) {
	query, ok := abi.MustParse("query((address,string[],bytes)[])").UnpackCall(data)
	if !ok {
		return nil, gatewayFailure("was given a malformed batch")
	}
	items := query[0].([]any)
	if depth == maxBatchDepth || len(items) > maxRequests || depth > 0 && r.requests.Add(1) > maxRequests {
		return nil, overBudget()
	}
	failed, responses := make([]bool, len(items)), make([][]byte, len(items))
	var group errgroup.Group
	group.SetLimit(maxParallel)
	for i, item := range items {
		group.Go(func() error {
			request := item.([]any)
			response, err := r.fetch(ctx, request[0].(common.Address), request[1].([]any), request[2].([]byte), depth+1)
			if status, ok := errors.AsType[statusError](err); ok {
				response = abi.MustPack(httpError, int64(status), "HTTP error")
			} else if err != nil {
				r.failure.CompareAndSwap(nil, &err)
				response = abi.MustPack(stringError, "gateway failure")
			}
			failed[i], responses[i] = err != nil, response
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return packArguments("bool[],bytes[]", failed, responses), nil
}

func overBudget() error {
	return fault.New(fault.LimitExceeded, "Ask the user for the address itself.",
		"the name needs more than %d off-chain look-ups in a row, %d requests or %d levels of batches", maxLookups, maxRequests, maxBatchDepth)
}
