package chain

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/chaintool-go/chaintool/fault"
)

// Client talks to the nodes of one chain. It is safe for concurrent use; concurrent calls travel
// side by side, and none waits for another.
type Client struct {
	pool *Pool
	id   uint64 // 0 is whichever chain the first given node serves
}

// Request is one call of a batch.
type Request struct {
	Method string
	Params []any
	// Result receives the reply as by [json.Unmarshal]; nil discards it. A null leaves it alone.
	Result any
	// Optional marks a call that only saves time: it is repeated only if it may not have been
	// heard, and its failure is never the batch's.
	Optional bool
	// Expected says that a null can only come from a node that lags, so the call is repeated.
	Expected bool
	// Err is set by [Client.Batch].
	Err error
}

// NewRequest returns the request for one call.
func NewRequest(result any, method string, params ...any) Request {
	return Request{Method: method, Params: params, Result: result}
}

// OptionalRequest is [NewRequest] for a call that is [Request.Optional].
func OptionalRequest(result any, method string, params ...any) Request {
	return Request{Method: method, Params: params, Result: result, Optional: true}
}

// Call makes one call. See [Client.Batch].
func (c *Client) Call(ctx context.Context, result any, method string, params ...any) error {
	requests := []Request{NewRequest(result, method, params...)}
	if err := c.Batch(ctx, requests); err != nil {
		return err
	}
	return requests[0].Err
}

// Batch makes any number of calls in one round trip, as far as the node allows, and sets the Err
// of each. Calls may run in any order and on different nodes, so name a block in those that must
// agree. Reads are repeated until answered; a write is sent again only if it surely did not arrive.
//
// The error is that of an outage. What the node answered about one call is only in its Err: a
// [RevertError], or see [Unsupported], [Pruned], [TooLarge] and [Rejected].
func (c *Client) Batch(ctx context.Context, requests []Request) error {
	calls := make([]*call, len(requests))
	for i := range requests {
		request := &requests[i]
		request.Err = nil
		params, err := json.Marshal(append([]any{}, request.Params...))
		if err != nil {
			return fmt.Errorf("encoding %s: %w", request.Method, err)
		}
		calls[i] = &call{Request: request, params: params}
	}
	job := &job{client: c, pending: calls}
	if err := job.run(ctx); err != nil {
		err = fault.From(err)
		for _, call := range job.pending {
			call.Err = err
		}
		return err
	}
	return job.outage
}

// chainID returns 0 while the default node has not yet said.
func (c *Client) chainID() uint64 {
	if c.id != 0 {
		return c.id
	}
	return c.pool.given[0].chainID.Load()
}

// Known describes the chain, if that takes no request.
func (c *Client) Known() (Chain, bool) {
	id := c.chainID()
	return c.pool.describe(id), id != 0
}

// Chain describes the client's chain. It asks the node only for a default chain given as a URL,
// and only before the first request.
func (c *Client) Chain(ctx context.Context) (Chain, error) {
	if c.chainID() == 0 {
		if err := c.Call(ctx, nil, "eth_chainId"); err != nil {
			return Chain{}, err
		}
	}
	return c.pool.describe(c.chainID()), nil
}

// Current is [Client.Chain] for an answer that no request goes with. It asks a default node whose
// chain id is due for a check.
func (c *Client) Current(ctx context.Context) (Chain, error) {
	if c.id == 0 && c.pool.given[0].needsCheck() {
		if err := c.Call(ctx, nil, "eth_chainId"); err != nil {
			return Chain{}, err
		}
	}
	return c.Chain(ctx)
}

// Offers reports whether a call of the method is worth making: not every node has refused it lately.
func (c *Client) Offers(method string) bool {
	return slices.ContainsFunc(c.pool.endpoints(c.chainID()), func(e *endpoint) bool { return !e.refuses(method) })
}

// Public reports whether the client uses the catalogue's nodes. A node that the user named may be
// a development node or a fork, whose state can change with no new block.
func (c *Client) Public() bool {
	id := c.chainID()
	endpoints := c.pool.endpoints(id)
	return id != LocalID && len(endpoints) > 0 && slices.Contains(c.pool.public[id], endpoints[0])
}
