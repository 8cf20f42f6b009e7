package inspect

import (
	"context"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/pause"
)

// Behind one URL may stand a node that lags, and many nodes cut a range of logs at their own head
// without a word. So a search near the head is checked, and repeated if it fell short.
const (
	checkedBlocks = 8
	lagAttempts   = 6
	lagPause      = 50 * time.Millisecond
)

// recentBlock is what shows whether a block may hold a log that was left out.
type recentBlock struct {
	Number    hexutil.Uint64
	Hash      common.Hash
	LogsBloom hexutil.Bytes
}

// fetch sends the windows' requests, and sets the Err of each.
func (s *scanner) fetch(ctx context.Context, windows []*window, requests []chain.Request) error {
	top, bottom := max(windows[0].near, windows[len(windows)-1].far), min(windows[0].near, windows[len(windows)-1].far)
	if s.head == 0 || top+checkedBlocks <= s.head {
		return s.client.Batch(ctx, requests)
	}
	for attempt := range time.Duration(lagAttempts) {
		if err := pause.For(ctx, attempt*lagPause); err != nil {
			return err
		}
		var nodeHead hexutil.Uint64
		batch := append(slices.Clone(requests), chain.NewRequest(&nodeHead, "eth_blockNumber"))
		recent := make([]recentBlock, min(checkedBlocks, top-bottom+1))
		for i := range uint64(len(recent)) {
			request := chain.NewRequest(&recent[i], "eth_getBlockByNumber", chain.AtNumber(top-i), false)
			request.Expected = true
			batch = append(batch, request)
		}
		err := s.client.Batch(ctx, batch)
		if copy(requests, batch); err != nil || slices.ContainsFunc(requests, func(r chain.Request) bool { return r.Err != nil }) {
			return err
		}
		if uint64(nodeHead) < top {
			continue
		}
		// The calls of one batch may also have gone to different nodes.
		if missed, err := s.missed(ctx, windows, recent); err != nil || !missed {
			return err
		}
	}
	return fault.New(fault.NodeUnavailable, "Try again, or give an earlier toBlock.", "the node's logs lag behind its block %d", top)
}

// missed reports whether a recent block, later than every log found, has one. It asks by hash,
// which a node without the block must refuse.
func (s *scanner) missed(ctx context.Context, windows []*window, recent []recentBlock) (bool, error) {
	for _, w := range windows {
		for _, log := range w.logs {
			recent = slices.DeleteFunc(recent, func(b recentBlock) bool { return uint64(b.Number) <= log.BlockNumber })
		}
	}
	recent = slices.DeleteFunc(recent, func(b recentBlock) bool { return !s.mayHold(b) })
	logs := make([][]chain.Log, len(recent))
	var requests []chain.Request
	for i, block := range recent {
		query := s.query()
		query["blockHash"] = block.Hash
		requests = append(requests, chain.NewRequest(&logs[i], "eth_getLogs", query))
	}
	err := s.client.Batch(ctx, requests)
	return slices.ContainsFunc(logs, func(found []chain.Log) bool { return len(found) > 0 }), err
}

func (s *scanner) mayHold(block recentBlock) bool {
	if len(block.LogsBloom) != types.BloomByteLength {
		return false
	}
	bloom := types.BytesToBloom(block.LogsBloom)
	for _, choices := range s.topics {
		if len(choices) > 0 && !slices.ContainsFunc(choices, func(topic common.Hash) bool { return bloom.Test(topic[:]) }) {
			return false
		}
	}
	return s.anyContract || bloom.Test(s.address[:])
}
