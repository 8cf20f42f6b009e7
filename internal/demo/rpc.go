package demo

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/eth/filters"
	"github.com/ethereum/go-ethereum/eth/tracers"
	_ "github.com/ethereum/go-ethereum/eth/tracers/native" // callTracer and prestateTracer
	"github.com/ethereum/go-ethereum/rpc"
)

// newRPCServer offers only what a public node does. The node's own server would also expose
// the rest of the debug namespace, which writes files.
func (c *Chain) newRPCServer() (*rpc.Server, error) {
	backend := c.backend.APIBackend
	apis := append(c.backend.APIs(),
		rpc.API{Namespace: "eth", Service: filters.NewFilterAPI(filters.NewFilterSystem(backend, filters.Config{}))},
		rpc.API{Namespace: "eth", Service: walletAPI{c}}, // last, as it replaces methods of the others
	)
	server := rpc.NewServer()
	for _, api := range apis {
		if api.Namespace != "eth" && api.Namespace != "net" {
			continue
		}
		if err := server.RegisterName(api.Namespace, api.Service); err != nil {
			return nil, err
		}
	}
	tracer := tracers.NewAPI(backend)
	return server, server.RegisterName("debug", newTraceAPI(tracer, tracer.TraceCall))
}

// traceAPI passes two methods on to the tracer. Args is a type that go-ethereum keeps internal.
type traceAPI[Args any] struct {
	tracer *tracers.API
	call   func(context.Context, Args, *rpc.BlockNumberOrHash, *tracers.TraceCallConfig) (any, error)
}

func newTraceAPI[Args any](tracer *tracers.API, call func(context.Context, Args, *rpc.BlockNumberOrHash, *tracers.TraceCallConfig) (any, error)) traceAPI[Args] {
	return traceAPI[Args]{tracer, call}
}

// TraceCall serves debug_traceCall.
func (t traceAPI[Args]) TraceCall(ctx context.Context, args Args, block *rpc.BlockNumberOrHash, config *tracers.TraceCallConfig) (any, error) {
	return t.call(ctx, args, block, config)
}

// TraceTransaction serves debug_traceTransaction.
func (t traceAPI[Args]) TraceTransaction(ctx context.Context, hash common.Hash, config *tracers.TraceConfig) (any, error) {
	return t.tracer.TraceTransaction(ctx, hash, config)
}

// walletAPI signs for the demo's accounts and mines at once, as development nodes do.
type walletAPI struct{ chain *Chain }

// Accounts serves eth_accounts.
func (w walletAPI) Accounts() []common.Address {
	var addresses []common.Address
	for _, account := range w.chain.accounts() {
		addresses = append(addresses, account.Address)
	}
	return addresses
}

// SendTransaction serves eth_sendTransaction.
func (w walletAPI) SendTransaction(ctx context.Context, tx Transaction) (common.Hash, error) {
	receipt, err := w.chain.Send(ctx, tx)
	if err != nil {
		return common.Hash{}, err
	}
	return receipt.TxHash, nil
}

// SendRawTransaction serves eth_sendRawTransaction.
func (w walletAPI) SendRawTransaction(ctx context.Context, raw hexutil.Bytes) (common.Hash, error) {
	var tx types.Transaction
	if err := tx.UnmarshalBinary(raw); err != nil {
		return common.Hash{}, err
	}
	return tx.Hash(), w.chain.mine(ctx, &tx)
}
