package prepare

import (
	"context"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// reorgDepth is how far below the block of a sighting its replacement is looked for.
const reorgDepth = 64

// sighting is what outlives a transaction that the node later drops, from its pool or in a reorganisation.
type sighting struct {
	From  common.Address
	Nonce uint64
	// Head is its block, or the chain's height when it was seen pending.
	Head uint64
}

// whereabouts is where one hash stands. State is Pending, Mined, Failed, Replaced or Unknown.
type whereabouts struct {
	hash    common.Hash
	state   string
	tx      *chain.Transaction
	receipt *chain.Receipt
	// replacement took the nonce of one that is Replaced.
	replacement *chain.Transaction
}

func (p *Preparer) clientOf(ctx context.Context, l *link) (*chain.Client, error) {
	return p.opts.Pool.Client(ctx, strconv.FormatUint(l.ChainID, 10))
}

func batch(ctx context.Context, client *chain.Client, requests ...chain.Request) error {
	if err := client.Batch(ctx, requests); err != nil {
		return err
	}
	for _, r := range requests {
		if r.Err != nil && !r.Optional {
			return r.Err
		}
	}
	return nil
}

func (p *Preparer) locate(ctx context.Context, client *chain.Client, hash common.Hash) (whereabouts, error) {
	w := whereabouts{hash: hash, state: Unknown}
	var head hexutil.Uint64
	if err := batch(ctx, client,
		chain.Request{Method: "eth_blockNumber", Result: &head},
		chain.Request{Method: "eth_getTransactionByHash", Params: []any{hash}, Result: &w.tx},
		chain.Request{Method: "eth_getTransactionReceipt", Params: []any{hash}, Result: &w.receipt},
	); err != nil {
		return w, err
	}
	if w.receipt != nil || w.tx != nil && w.tx.BlockNumber != nil {
		if err := w.complete(ctx, client); err != nil {
			return w, err
		}
	}
	on, err := client.Chain(ctx)
	if err != nil {
		return w, err
	}
	var seen sighting
	known := p.load(ctx, seenKey(on.ID, hash), &seen)
	if w.tx != nil && !known {
		if seen = (sighting{w.tx.From, w.tx.Nonce, uint64(head)}); w.receipt != nil {
			seen.Head = w.receipt.BlockNumber
		}
		p.save(ctx, seenKey(on.ID, hash), seen)
	}
	switch {
	case w.receipt == nil && w.tx != nil:
		w.state = Pending
	case w.receipt == nil && known:
		return replaced(ctx, client, w, seen, uint64(head))
	}
	return w, nil
}

// complete settles a transaction that is known to be mined. A null for it or its receipt came from
// a node that lags, and is asked again; if it stays, the transaction is mined but not yet indexed.
func (w *whereabouts) complete(ctx context.Context, client *chain.Client) error {
	var late []chain.Request
	if w.tx == nil {
		late = append(late, chain.Request{Method: "eth_getTransactionByHash", Params: []any{w.hash}, Result: &w.tx, Expected: true})
	}
	if w.receipt == nil {
		late = append(late, chain.Request{Method: "eth_getTransactionReceipt", Params: []any{w.hash}, Result: &w.receipt, Expected: true})
	}
	err := client.Batch(ctx, late)
	switch {
	case w.tx == nil || w.receipt == nil:
		w.state = Pending
	case w.receipt.Success:
		w.state = Mined
	default:
		w.state = Failed
	}
	return err
}

// replaced decides the fate of a transaction that was seen, and that the node no longer has. A used
// nonce alone proves nothing: the node may only have dropped the transaction from its index.
func replaced(ctx context.Context, client *chain.Client, w whereabouts, seen sighting, head uint64) (whereabouts, error) {
	count, err := nonceAt(ctx, client, seen.From, head)
	if err != nil || count <= seen.Nonce {
		return w, err
	}
	other, err := FindByNonce(ctx, client, seen.From, seen.Nonce, max(min(seen.Head, head), reorgDepth)-reorgDepth, head)
	switch {
	case other == nil:
	case other.Hash == w.hash:
		err = w.complete(ctx, client)
	default:
		w.state, w.replacement = Replaced, other
	}
	return w, err
}

func nonceAt(ctx context.Context, client *chain.Client, account common.Address, block uint64) (uint64, error) {
	var count chain.Quantity
	err := client.Call(ctx, &count, "eth_getTransactionCount", account, chain.AtNumber(block))
	return count.Uint64(), err
}

// FindByNonce returns the transaction that used a nonce in a block above after and up to head, by
// bisection, since nodes have no index by nonce. It is nil when that block's state is pruned.
func FindByNonce(ctx context.Context, client *chain.Client, account common.Address, nonce, after, head uint64) (*chain.Transaction, error) {
	for after+1 < head {
		middle := after + (head-after)/2
		count, err := nonceAt(ctx, client, account, middle)
		switch {
		case err != nil && !chain.Pruned(err):
			return nil, err
		case err == nil && count > nonce:
			head = middle
		default:
			after = middle
		}
	}
	var block chain.Block
	if err := client.Call(ctx, &block, "eth_getBlockByNumber", chain.AtNumber(head), true); err != nil {
		return nil, err
	}
	for i, tx := range block.Transactions {
		if tx.From == account && tx.Nonce == nonce {
			return &block.Transactions[i], nil
		}
	}
	return nil, nil
}
