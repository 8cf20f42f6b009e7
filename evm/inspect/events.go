package inspect

import (
	"cmp"
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// The sizes of a page of events.
const (
	DefaultPageSize = 20
	MaxPageSize     = 200
	// maxPageBytes ends a page early, when its events are large.
	maxPageBytes = 128 << 10
)

// Query selects a contract's events.
type Query struct {
	Address common.Address
	// Event is a name, a topic or a whole signature; empty selects all.
	Event string
	// Where gives, for indexed parameters by name or position, the values of which one must match.
	Where map[string][]string
	// Env resolves names and units in those values.
	Env abi.Env
	// With From, events come oldest first; without, newest first.
	From *chain.BlockRef
	To   chain.BlockRef
	// Limit is the page size; 0 is [DefaultPageSize].
	Limit int
	// Cursor continues the same query, and then stands for From and To.
	Cursor string
	// Full adds each event's signature and raw data.
	Full bool
}

// Page is one page of events.
type Page struct {
	Events []Event `json:"events"`
	// Order is "oldest first" or "newest first".
	Order string `json:"order"`
	// FromBlock and ToBlock are the blocks that this page searched.
	FromBlock uint64 `json:"fromBlock"`
	ToBlock   uint64 `json:"toBlock"`
	// Cursor is set when blocks or events remain, even if this page is empty.
	Cursor string `json:"cursor,omitempty"`
	Note   string `json:"note,omitempty"`
}

// Event is a decoded log.
type Event struct {
	Block    uint64 `json:"block"`
	TxHash   string `json:"txHash"`
	LogIndex uint64 `json:"logIndex"`
	// Name is empty when it is not known; Topics then tells events apart.
	Name       string      `json:"name,omitempty"`
	Args       []abi.Value `json:"args"`
	Confidence string      `json:"confidence,omitempty"`
	Signature  string      `json:"signature,omitempty"`
	Topics     []string    `json:"topics,omitempty"`
	Data       string      `json:"data,omitempty"`
}

// Events returns one page of a contract's decoded events.
func (in *Inspector) Events(ctx context.Context, client *chain.Client, q Query) (*Page, error) {
	limit := cmp.Or(q.Limit, DefaultPageSize)
	if limit < 1 || limit > MaxPageSize {
		return nil, fault.New(fault.InvalidInput, "Ask for fewer, and follow the cursor.", "limit must be from 1 to %d", MaxPageSize)
	}
	// Events outlive code that destroyed itself, so an empty account is an error only if it has none.
	contract, absent := in.resolver.Interface(ctx, client, q.Address, chain.BlockRef{})
	if absent != nil && !fault.Is(absent, fault.NoContract) {
		return nil, absent
	}
	on, err := client.Chain(ctx)
	if err != nil {
		return nil, err
	}
	topics, known, err := filter(contract, q)
	if err != nil {
		return nil, cmp.Or(absent, err)
	}
	s := &scanner{client: client, address: q.Address, topics: topics}
	if err := s.start(ctx, on.ID, q); err != nil {
		return nil, err
	}
	logs, err := s.scan(ctx, limit)
	if err != nil {
		return nil, err
	}
	if absent != nil && len(logs) == 0 && q.Cursor == "" && q.From == nil {
		return nil, absent
	}

	frame := &fork.Frame{To: q.Address}
	for _, log := range logs[:min(len(logs), limit)] {
		frame.Logs = append(frame.Logs, fork.Log{Address: q.Address, Topics: log.Topics, Data: log.Data})
	}
	decoder := in.explainer.Decoder(ctx, slices.DeleteFunc([]*resolve.Contract{contract}, func(c *resolve.Contract) bool { return c == nil }), known, []*fork.Frame{frame})
	token, events, room := tokenOf(in.explainer, on, q.Address, contract), make([]Event, 0, len(frame.Logs)), maxPageBytes
	for i, log := range frame.Logs {
		event := eventOf(logs[i], decoder.Event(log, token), q.Full)
		if room -= text.JSONSize(event); room < 0 {
			break
		}
		events = append(events, event)
	}
	return s.page(events, logs[len(events):]), nil
}

func eventOf(log chain.Log, decoded explain.Event, full bool) Event {
	event := Event{
		Block: log.BlockNumber, TxHash: log.TxHash.Hex(), LogIndex: log.Index,
		Name: decoded.Name, Args: decoded.Args, Confidence: decoded.Confidence,
	}
	if event.Args == nil {
		event.Args = []abi.Value{}
	}
	if full || decoded.Name == "" {
		decoded = decoded.WithRaw(fork.Log{Topics: log.Topics, Data: log.Data})
		event.Signature, event.Topics, event.Data = decoded.Signature, decoded.Topics, decoded.Data
	}
	return event
}
