package chain

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Options configures a [Pool].
type Options struct {
	// Chains adds chains, or overrides the non-zero fields of built-in ones with the same ID.
	Chains []Chain
	// RPC lists nodes whose chain is learned from the node. The first is the default chain.
	RPC []string
	// Default names the default chain when RPC is empty.
	Default string
	// Offline leaves out the built-in endpoints.
	Offline bool
	Logger  *slog.Logger
	// Observe is told of each call sent, retries included. outcome is one of a few fixed words.
	Observe func(chain, method, outcome string, d time.Duration)
}

// Pool hands out one [Client] for each chain. It is safe for concurrent use.
type Pool struct {
	options Options
	http    *http.Client
	timing  timing
	chains  map[uint64]Chain
	names   map[string]uint64

	given      []*endpoint // from Options.RPC
	configured map[uint64][]*endpoint
	public     map[uint64][]*endpoint

	mu      sync.Mutex
	clients map[uint64]*Client // key 0 is the chain of the first given node
}

// NewPool checks the options. It makes no request.
func NewPool(options Options) (*Pool, error) {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	p := &Pool{
		options: options, http: newHTTPClient(), timing: defaultTiming(),
		chains: map[uint64]Chain{}, names: map[string]uint64{}, clients: map[uint64]*Client{},
		configured: map[uint64][]*endpoint{}, public: map[uint64][]*endpoint{},
	}
	var err error
	for _, c := range Catalogue() {
		p.list(c)
		if !options.Offline {
			if p.public[c.ID], err = newEndpoints(c.RPC); err != nil {
				return nil, err
			}
		}
	}
	for _, c := range options.Chains {
		if err := p.configure(c); err != nil {
			return nil, err
		}
	}
	if p.given, err = newEndpoints(options.RPC); err != nil {
		return nil, err
	}
	if options.Default != "" {
		if _, err := p.idOf(options.Default); err != nil {
			return nil, fault.Within("default chain", err)
		}
	}
	return p, nil
}

func newHTTPClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 512,
			IdleConnTimeout:     50 * time.Second,
		},
		// A redirect would lead to a host that the user did not name.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (p *Pool) list(c Chain) {
	p.chains[c.ID] = c
	for _, name := range append([]string{c.Name}, c.Aliases...) {
		p.names[strings.ToLower(name)] = c.ID
	}
}

// configure lays a chain from the user over what is known of its id.
func (p *Pool) configure(c Chain) error {
	if c.ID == 0 {
		return fault.New(fault.InvalidConfig, "Give the chain its id.", "chain %s has no id", text.Quote(c.Name, 40))
	}
	base := p.describe(c.ID)
	for _, name := range append([]string{c.Name}, c.Aliases...) {
		if id, err := p.idOf(name); err == nil && id != c.ID {
			return fault.New(fault.InvalidConfig, "Choose another name.",
				"chain %d cannot be called %s, which means chain %d", c.ID, text.Quote(name, 40), id)
		}
	}
	if !slices.Contains([]Family{"", Ethereum, OP, Arbitrum, ZkSync, Polygon, Other}, c.Family) {
		return fault.New(fault.InvalidConfig, "Use ethereum, op, arbitrum, zksync, polygon or other.",
			"chain %d has the unknown family %s", c.ID, text.Quote(string(c.Family), 40))
	}
	endpoints, err := newEndpoints(c.RPC)
	if err != nil {
		return fault.Within("chain "+base.Name, err)
	}
	p.configured[c.ID] = append(p.configured[c.ID], endpoints...)

	if _, listed := p.chains[c.ID]; !listed {
		base.Title = cmp.Or(c.Name, base.Title)
	}
	base.Name, base.Title = cmp.Or(c.Name, base.Name), cmp.Or(c.Title, base.Title)
	base.Aliases = slices.Concat(base.Aliases, c.Aliases)
	base.Coin.Symbol, base.Coin.Decimals = cmp.Or(c.Coin.Symbol, base.Coin.Symbol), cmp.Or(c.Coin.Decimals, base.Coin.Decimals)
	base.Explorer, base.Family = cmp.Or(c.Explorer, base.Explorer), cmp.Or(c.Family, base.Family)
	base.Testnet = base.Testnet || c.Testnet
	if len(c.RPC) > 0 {
		base.RPC = c.RPC
	}
	p.list(base)
	return nil
}

func (p *Pool) describe(id uint64) Chain {
	if c, ok := p.chains[id]; ok {
		return c
	}
	return unlisted(id)
}

// Chains lists the known chains by id, with those that nodes in [Options.RPC] have turned out to serve.
func (p *Pool) Chains() []Chain {
	all := maps.Clone(p.chains)
	for _, e := range p.given {
		if id := e.chainID.Load(); id != 0 {
			all[id] = p.describe(id)
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b Chain) int { return cmp.Compare(a.ID, b.ID) })
}

// idOf reads a name, a decimal or hex id, or a CAIP-2 id.
func (p *Pool) idOf(ref string) (uint64, error) {
	word := strings.ToLower(strings.TrimSpace(ref))
	if id, ok := p.names[word]; ok {
		return id, nil
	}
	word = strings.NewReplacer(" ", "-", "_", "-").Replace(word)
	for _, name := range []string{word, strings.TrimSuffix(word, "-mainnet"), strings.TrimSuffix(word, "-one")} {
		if id, ok := p.names[name]; ok {
			return id, nil
		}
	}
	digits, base := strings.TrimPrefix(word, "eip155:"), 10
	if rest, isHex := strings.CutPrefix(digits, "0x"); isHex {
		digits, base = rest, 16
	}
	if id, err := strconv.ParseUint(digits, base, 64); err == nil && id != 0 {
		return id, nil
	}
	next := "Give a chain id or a name such as ethereum or base; add any other chain with --rpc URL or in the config file."
	if near := text.Nearest(word, slices.Sorted(maps.Keys(p.names)), 2); len(near) > 0 {
		next = "Did you mean " + strings.Join(near, " or ") + "? " + next
	}
	return 0, fault.New(fault.UnknownChain, next, "unknown chain %s", text.Quote(ref, 60))
}

// Client returns the client of the chain with that name or id, or for "" of the default chain.
// It makes no request: the node's chain id is checked with the first one. Ask anew for each piece
// of work, so that a development node that now serves another chain is noticed.
func (p *Pool) Client(_ context.Context, ref string) (*Client, error) {
	c, err := p.find(ref)
	if err != nil {
		return nil, err
	}
	for _, e := range slices.Concat(p.given, p.configured[c.id]) {
		e.doubt()
	}
	return c, nil
}

func (p *Pool) find(ref string) (*Client, error) {
	if strings.TrimSpace(ref) == "" {
		if len(p.given) > 0 {
			return p.client(0), nil
		}
		if ref = p.options.Default; ref == "" {
			return nil, fault.New(fault.InvalidInput,
				"Name the chain, such as ethereum, base or 8453, or start chaintool with --rpc URL.", "no chain was given")
		}
	}
	id, err := p.idOf(ref)
	if err != nil {
		return nil, err
	}
	if _, listed := p.chains[id]; listed {
		return p.client(id), nil
	}
	if len(p.endpoints(id)) == 0 {
		return nil, p.noEndpoint(id)
	}
	// Not kept, or callers could fill the map with ids of their choosing.
	return &Client{pool: p, id: id}, nil
}

func (p *Pool) client(id uint64) *Client {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clients[id] == nil {
		p.clients[id] = &Client{pool: p, id: id}
	}
	return p.clients[id]
}

// endpoints lists the nodes that serve a chain, or may yet turn out to. Public nodes never stand
// in for the user's own, which may be private or hold a fork.
func (p *Pool) endpoints(id uint64) []*endpoint {
	if id == 0 {
		return p.given[:1]
	}
	var sure, unasked []*endpoint
	for _, e := range p.given {
		switch e.chainID.Load() {
		case id:
			sure = append(sure, e)
		case 0:
			unasked = append(unasked, e)
		}
	}
	if own := slices.Concat(sure, unasked, p.configured[id]); len(own) > 0 {
		return own
	}
	if id == LocalID && len(p.given) > 0 {
		return nil // the user has said where their node is
	}
	return p.public[id]
}

func (p *Pool) noEndpoint(id uint64) error {
	message := "no node is known for chain " + p.describe(id).Name
	for _, e := range p.given {
		if other := e.chainID.Load(); other != 0 {
			message += "; " + e.host + " serves chain " + strconv.FormatUint(other, 10)
		}
	}
	if p.options.Offline {
		message += "; --offline rules out public nodes"
	}
	return fault.New(fault.UnknownChain, "Check the chain, or give its node with --rpc URL or in the config file.", "%s", message)
}

// Close drops idle connections.
func (p *Pool) Close() { p.http.CloseIdleConnections() }
