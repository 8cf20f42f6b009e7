package registry

import (
	"context"
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// Page sizes keep a call near 10 million gas, under the cap of public nodes.
const (
	journalPage = 4000
	recordPage  = 125
	// pagesAtOnce share a request, and requestsAtOnce are under way together.
	pagesAtOnce, requestsAtOnce = 4, 4
	// shallowReorg is how many known changes are read again, to find where two histories part.
	shallowReorg = 64
)

// followJournal brings old to a block of the extended contract. Each journal word names a tool and
// commits to all earlier ones, so the tools to read again are those named after the last word that
// both journals share.
func (r *Registry) followJournal(ctx context.Context, old *index, number uint64) (*index, error) {
	block := chain.AtNumber(number)
	from := max(len(old.Journal)-shallowReorg, 0)
	tail, err := r.readJournal(ctx, block, from)
	if err == nil && from > 0 && (len(tail) == 0 || tail[0] != old.Journal[from]) {
		from = 0
		tail, err = r.readJournal(ctx, block, from)
	}
	if err != nil {
		return nil, err
	}
	journal := slices.Concat(old.Journal[:from], tail)
	shared := from
	for shared < min(len(journal), len(old.Journal)) && journal[shared] == old.Journal[shared] {
		shared++
	}

	var count uint64
	for _, word := range journal {
		if toolOf(word) > count {
			return nil, r.notARegistry()
		}
		count = max(count, toolOf(word)+1)
	}
	tools := make([]*Tool, count)
	copy(tools, old.Tools)
	for _, word := range slices.Concat(old.Journal[shared:], journal[shared:]) {
		if toolOf(word) < count {
			tools[toolOf(word)] = nil
		}
	}
	if err := r.readRecords(ctx, block, last(journal), tools); err != nil {
		return nil, err
	}
	return &index{Extended: true, Tools: tools, Journal: journal}, nil
}

func toolOf(word common.Hash) uint64 { return uint64(binary.BigEndian.Uint32(word[28:])) }

// readJournal returns the words from a position on.
func (r *Registry) readJournal(ctx context.Context, block chain.BlockRef, from int) ([]common.Hash, error) {
	var tail []common.Hash
	var head common.Hash
	requests := []chain.Request{r.call(block, getJournal(), uint64(from), journalPage)}
	for first := true; len(requests) > 0; first = false {
		if err := r.Client.Batch(ctx, requests); err != nil {
			return nil, err
		}
		var length *big.Int
		for _, request := range requests {
			values, err := returned(request, getJournal())
			if contractFailed(err) {
				return nil, errMoved // it answered at the latest block a moment ago
			} else if err != nil {
				return nil, err
			}
			pageHead := common.BytesToHash(values[2].([]byte))
			if !first && pageHead != head {
				return nil, errMoved
			}
			tail, length, head = append(tail, words(values[0])...), values[1].(*big.Int), pageHead
		}
		if length.Cmp(big.NewInt(MaxChanges)) > 0 {
			return nil, r.tooLong()
		}
		requests = nil
		for offset := uint64(from + journalPage); first && offset < length.Uint64(); offset += journalPage {
			requests = append(requests, r.call(block, getJournal(), offset, journalPage))
		}
	}
	return tail, nil
}

// span is a run of tool indexes.
type span struct{ from, count uint64 }

// readRecords fills the gaps in tools from the state whose journal ends in head.
func (r *Registry) readRecords(ctx context.Context, block chain.BlockRef, head common.Hash, tools []*Tool) error {
	var spans []span
	for i, tool := range tools {
		if tool != nil {
			continue
		}
		r.toRead.Add(1)
		if open := last(spans); open.from+open.count == uint64(i) && open.count > 0 && open.count < recordPage {
			spans[len(spans)-1].count++
		} else {
			spans = append(spans, span{uint64(i), 1})
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for some := range slices.Chunk(spans, pagesAtOnce) {
		group.Go(func() error { return r.readSpans(ctx, block, head, tools, some) })
	}
	return group.Wait()
}

// readSpans halves a page that is too much for the node, so that a huge entry costs only itself.
func (r *Registry) readSpans(ctx context.Context, block chain.BlockRef, head common.Hash, tools []*Tool, spans []span) error {
	requests := make([]chain.Request, len(spans))
	for i, s := range spans {
		requests[i] = r.call(block, getRecords(), s.from, s.count)
	}
	if err := r.Client.Batch(ctx, requests); err != nil {
		return err
	}
	var halves []span
	for i, s := range spans {
		values, err := returned(requests[i], getRecords())
		switch {
		case contractFailed(err) && s.count == 1:
			tools[s.from] = unreadable(s.from)
		case contractFailed(err):
			halves = append(halves, span{s.from, s.count / 2}, span{s.from + s.count/2, s.count - s.count/2})
		case err != nil:
			return err
		case common.BytesToHash(values[1].([]byte)) != head || len(values[0].([]any)) != int(s.count):
			return errMoved
		default:
			for offset, value := range values[0].([]any) {
				record := value.([]any)
				tool := decodeTool(s.from+uint64(offset), record[0])
				tool.Registrant, tool.Author, tool.Retired = record[1].(common.Address), record[2].(common.Address), record[3].(bool)
				tools[tool.Index] = tool
			}
			r.read.Add(int64(s.count))
		}
	}
	if len(halves) == 0 {
		return nil
	}
	return r.readSpans(ctx, block, head, tools, halves)
}
