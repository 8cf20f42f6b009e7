package inspect

import (
	"cmp"
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// LogQuery selects raw logs. From, Cursor and Limit are as in [Query].
type LogQuery struct {
	// Address is zero for the logs of any contract.
	Address common.Address
	Topics  [][]common.Hash
	From    *chain.BlockRef
	Cursor  string
	Limit   int
}

// Logs returns one page of undecoded logs. The page has the range, the cursor and a note, and no events.
func Logs(ctx context.Context, client *chain.Client, q LogQuery) ([]chain.Log, *Page, error) {
	on, err := client.Chain(ctx)
	if err != nil {
		return nil, nil, err
	}
	s := &scanner{client: client, address: q.Address, topics: q.Topics, anyContract: q.Address == common.Address{}}
	if err := s.start(ctx, on.ID, Query{From: q.From, Cursor: q.Cursor}); err != nil {
		return nil, nil, err
	}
	limit := cmp.Or(max(q.Limit, 0), DefaultPageSize)
	logs, err := s.scan(ctx, limit)
	if err != nil {
		return nil, nil, err
	}
	shown := min(len(logs), limit)
	return logs[:shown], s.page(nil, logs[shown:]), nil
}
