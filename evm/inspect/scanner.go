package inspect

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/rlp"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/progress"
)

const (
	cursorVersion = 1
	// firstWindow is within the range that most nodes allow.
	firstWindow = 1000
	maxWindow   = 1 << 26
	// maxRequests bounds the calls of eth_getLogs for one page, and maxBatch those of one round trip.
	maxRequests = 48
	maxBatch    = 8
)

// cursor is the state of a search between pages.
type cursor struct {
	Version uint8
	// Query is a hash of chain, address and topics, so that a cursor is not used for another search.
	Query    [4]byte
	Backward bool
	// Next is the block to go on with, from its log Index; Last is the block to end with.
	Next, Index, Last uint64
	// Window is how many blocks to ask for at once, and Refused the fewest that the node turned down.
	Window, Refused uint64
}

// scanner searches blocks in windows as large as the node allows.
type scanner struct {
	cursor
	client  *chain.Client
	address common.Address
	topics  [][]common.Hash
	// anyContract is set when address does not restrict the search.
	anyContract bool
	// first and reached are the ends of what this page searched.
	first, reached uint64
	// head is the latest block when the search began. It is 0 on later pages.
	head uint64
	done bool
	// stopped says why the search ended early, if the node was the cause.
	stopped string
}

func (s *scanner) start(ctx context.Context, chainID uint64, q Query) error {
	query := [4]byte(crypto.Keccak256(fmt.Append(nil, chainID, s.address, s.topics)))
	if q.Cursor != "" {
		data, err := base64.RawURLEncoding.DecodeString(q.Cursor)
		if err != nil || rlp.DecodeBytes(data, &s.cursor) != nil || s.Version != cursorVersion || s.Query != query ||
			s.Window == 0 || s.Window > maxWindow || s.Next != s.Last && s.Backward != (s.Next > s.Last) {
			return fault.New(fault.InvalidInput, "Pass the cursor unchanged, with the same chain, address, event and args; or leave it out to start again.", "the cursor does not belong to this query")
		}
		s.first, s.reached = s.Next, s.Next
		return nil
	}

	// The head is always read: a range that passes it is refused by some nodes.
	var headers [3]chain.Header
	requests := []chain.Request{chain.HeaderRequest(&headers[0], chain.BlockRef{})}
	for i, ref := range []chain.BlockRef{*cmp.Or(q.From, new(chain.AtNumber(0))), q.To} {
		if number, isNumber := ref.Number(); isNumber {
			headers[i+1].Number = number
		} else if ref.IsLatest() {
			headers[i+1].Number = math.MaxUint64
		} else {
			requests = append(requests, chain.HeaderRequest(&headers[i+1], ref))
		}
	}
	if err := s.client.Batch(ctx, requests); err != nil {
		return err
	}
	for _, request := range requests {
		if request.Err != nil {
			return request.Err
		}
	}
	s.head = headers[0].Number
	from, to := headers[1].Number, min(headers[2].Number, headers[0].Number)
	if from == math.MaxUint64 {
		from = headers[0].Number
	}
	if from > to {
		return fault.New(fault.InvalidInput, "Give a fromBlock that is not after toBlock or the latest block.", "fromBlock %d is after block %d", from, to)
	}
	s.cursor = cursor{Version: cursorVersion, Query: query, Next: from, Last: to, Window: firstWindow, Refused: maxWindow + 1}
	if q.From == nil {
		s.Backward, s.Next, s.Last, s.Index = true, to, from, math.MaxUint64
	}
	s.first, s.reached = s.Next, s.Next
	return nil
}

// window is a range of blocks, near being the end that the search meets first.
type window struct {
	near, far uint64
	logs      chain.Logs
}

// step returns the block n further on, or the last one.
func (s *scanner) step(block, n uint64) uint64 {
	if s.Backward {
		return block - min(n, block-s.Last)
	}
	return block + min(n, s.Last-block)
}

// scan searches until it has more than limit logs, no block is left, or its requests are spent.
func (s *scanner) scan(ctx context.Context, limit int) ([]chain.Log, error) {
	var logs []chain.Log
	for spent, batch := 0, 1; !s.done && len(logs) <= limit && spent < maxRequests; {
		windows, requests := s.plan(min(batch, maxRequests-spent))
		spent += len(requests)
		progress.Report(ctx, spent, maxRequests, fmt.Sprintf("searching from block %d", s.Next))
		if err := s.fetch(ctx, windows, requests); err != nil {
			return nil, err
		}
		found := len(logs)
		for i, w := range windows {
			blocks, err := max(w.near, w.far)-min(w.near, w.far)+1, requests[i].Err
			if err == nil {
				logs = append(logs, s.take(w)...)
				continue
			}
			switch {
			case chain.TooLarge(err) && blocks > 1:
				s.Refused, s.Window, batch, found = blocks, max(1, blocks/4), 1, -1
			case s.Next == s.first:
				return nil, refusal(err, w.near)
			default: // what was found stands; the next page meets the refusal itself
				s.stopped = fmt.Sprintf("The node would not search on from block %d.", s.Next)
				return logs, nil
			}
			break
		}
		// Where events are few, take more blocks at once: in one request until the node objects, then in several.
		if found >= 0 && len(logs)-found <= limit/2 {
			if s.Refused > maxWindow {
				s.Window = min(s.Window*10, maxWindow)
			} else if batch = maxBatch; s.Window*2 < s.Refused {
				s.Window, batch = s.Window*2, 1
			}
		}
	}
	return logs, nil
}

func (s *scanner) plan(count int) ([]*window, []chain.Request) {
	var windows []*window
	var requests []chain.Request
	for near := s.Next; len(windows) < count; {
		w := &window{near: near, far: s.step(near, s.Window-1)}
		windows = append(windows, w)
		query := s.query()
		query["fromBlock"], query["toBlock"] = hexutil.Uint64(min(w.near, w.far)), hexutil.Uint64(max(w.near, w.far))
		requests = append(requests, chain.NewRequest(&w.logs, "eth_getLogs", query))
		if w.far == s.Last {
			break
		}
		near = s.step(w.far, 1)
	}
	return windows, requests
}

// query is the filter for eth_getLogs, less its blocks.
func (s *scanner) query() map[string]any {
	query := map[string]any{"topics": s.topics}
	if !s.anyContract {
		query["address"] = s.address
	}
	return query
}

// take moves the cursor past a window, and returns its logs that are new, in the search's order.
func (s *scanner) take(w *window) []chain.Log {
	order := func(a, b chain.Log) int {
		if s.Backward {
			a, b = b, a
		}
		return cmp.Or(cmp.Compare(a.BlockNumber, b.BlockNumber), cmp.Compare(a.Index, b.Index))
	}
	logs := slices.DeleteFunc(w.logs, func(log chain.Log) bool {
		return log.Removed || !s.anyContract && log.Address != s.address || order(log, chain.Log{BlockNumber: s.Next, Index: s.Index}) < 0 ||
			log.BlockNumber < min(w.near, w.far) || log.BlockNumber > max(w.near, w.far)
	})
	slices.SortStableFunc(logs, order)
	s.reached, s.done, s.Next, s.Index = w.far, w.far == s.Last, s.step(w.far, 1), 0
	if s.Backward {
		s.Index = math.MaxUint64
	}
	return logs
}

func refusal(err error, block uint64) error {
	switch {
	case chain.TooLarge(err):
		return fault.Wrap(err, fault.LimitExceeded, "Narrow the query with event or args, or use another node.", "the node will not give the logs of block %d, even alone", block)
	case chain.Pruned(err):
		return fault.Wrap(err, fault.NotFound, "Search later blocks, or use an archive node.", "the node no longer has the logs around block %d", block)
	case chain.Unsupported(err):
		return fault.Wrap(err, fault.Unsupported, "Use another node for this chain.", "the node does not offer eth_getLogs")
	default:
		return err
	}
}

// page wraps up the events shown; rest are the logs that were found beyond them.
func (s *scanner) page(events []Event, rest []chain.Log) *Page {
	p := &Page{Events: events, Order: "oldest first"}
	if s.Backward {
		p.Order = "newest first"
	}
	if len(rest) > 0 {
		s.Next, s.Index, s.reached, s.done = rest[0].BlockNumber, rest[0].Index, rest[0].BlockNumber, false
		p.Note = "There are more events: repeat the query with cursor."
	} else if !s.done {
		p.Note = cmp.Or(s.stopped, "Not every block was searched: repeat the query with cursor to go on.")
	}
	p.FromBlock, p.ToBlock = min(s.first, s.reached), max(s.first, s.reached)
	if !s.done {
		data, _ := rlp.EncodeToBytes(s.cursor) // every field is a number
		p.Cursor = base64.RawURLEncoding.EncodeToString(data)
	}
	return p
}
