package chain

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/internal/text"
)

// Features is what a node was found to offer.
type Features struct {
	// Node is the endpoint's host, without anything that may be a key.
	Node    string
	Version string
	Head    Header
	Latency time.Duration
	// BatchCap is the largest batch, or 0 if the node refused none.
	BatchCap int

	StateOverrides, PrestateTracer, AccessLists, SimulateV1 bool
	// Archive reports whether the node has the state of block 1.
	Archive bool
}

// Features asks the node what it offers.
func (c *Client) Features(ctx context.Context) (Features, error) {
	var f Features
	start := time.Now()
	head := []Request{HeaderRequest(&f.Head, BlockRef{})}
	if err := c.Batch(ctx, head); err != nil {
		return f, err
	}
	if head[0].Err != nil {
		return f, head[0].Err
	}
	f.Latency = time.Since(start)

	target := common.HexToAddress("0xc0ffee")
	args, latest := CallArgs{To: &target, Gas: 100_000}, BlockRef{}
	returnOneByte := map[common.Address]any{target: map[string]string{"code": "0x60016000f3"}}
	var output hexutil.Bytes
	requests := []Request{
		NewRequest(&f.Version, "web3_clientVersion"),
		NewRequest(&output, "eth_call", args, latest, returnOneByte),
		NewRequest(nil, "debug_traceCall", args, latest, map[string]string{"tracer": "prestateTracer"}),
		NewRequest(nil, "eth_createAccessList", args, latest),
		NewRequest(nil, "eth_simulateV1", map[string]any{"blockStateCalls": []any{map[string]any{"calls": []CallArgs{args}}}}, latest),
		NewRequest(nil, "eth_getBalance", target, AtNumber(min(1, f.Head.Number))),
	}
	for i := range requests {
		requests[i].Optional = true
	}
	if err := c.Batch(ctx, requests); err != nil {
		return f, err
	}
	offers := func(i int) bool { return requests[i].Err == nil }
	f.StateOverrides, f.PrestateTracer, f.AccessLists = offers(1) && len(output) == 1, offers(2), offers(3)
	f.SimulateV1, f.Archive = offers(4), offers(5)

	if endpoints := c.pool.endpoints(c.chainID()); len(endpoints) > 0 {
		e := new(job).choose(endpoints)
		f.Node, f.Version = e.host, text.Clean(e.redact(f.Version), 100)
		e.mu.Lock()
		defer e.mu.Unlock()
		f.BatchCap = e.batchCap
	}
	return f, nil
}
