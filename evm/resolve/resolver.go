package resolve

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/store"
)

const (
	// memoSize bounds each in-memory cache, in contracts or pieces of code.
	memoSize = 512
	// codePatience is how long [Resolver.Code] waits for sources.
	codePatience = 8 * time.Second
	// gatherWarm is the longest that requests for a known contract wait to share one look at the chain.
	gatherWarm = 20 * time.Millisecond
)

// Options configure a [Resolver]. The zero value asks the public sources and caches in memory.
type Options struct {
	Store store.Store
	// Names knows the listed tokens. Without it no token is listed or a look-alike.
	Names *names.Service
	// EtherscanKey enables Etherscan. EtherscanRate is its plan's calls a second; the default is 3.
	EtherscanKey  string
	EtherscanRate float64
	// A URL replaces that service's public one, and is asked for every chain, even when Offline.
	EtherscanURL, SourcifyURL, SignaturesURL, FourByteURL string
	// Blockscout maps chain ids to instances. BlockscoutKey enables the hosted API for other chains.
	Blockscout    map[uint64]string
	BlockscoutKey string
	ABIs          []SuppliedABI
	// Offline rules out the public services.
	Offline bool
	Logger  *slog.Logger
	// Observe is told of each question to a service; outcome is found, absent or unavailable.
	Observe func(source, outcome string, d time.Duration)
}

// Resolver finds the ABIs of contracts. It is safe for concurrent use.
type Resolver struct {
	cache      cache
	names      *names.Service
	sources    []*source
	signatures []*signatureService
	supplied   *library

	readings     *lru.Cache[contractKey, *reading]
	descriptions *lru.Cache[codeKey, *description]
	recoveries   *lru.Cache[common.Hash, func() *recovery]
	codes        *lru.Cache[common.Hash, []byte]
	hashes       *lru.Cache[contractKey, hashedCode]
	// learned counts newly verified code, each piece of which may make other results better.
	learned atomic.Uint64

	resolving  flights[request, *Contract]
	routing    flights[routeKey, bool]
	describing flights[codeKey, *description]
}

// New returns a resolver. It reads the supplied ABI files, and makes no request.
func New(opts Options) (*Resolver, error) {
	if opts.Store == nil {
		opts.Store = store.Memory()
	}
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	if err := checkURLs(opts); err != nil {
		return nil, err
	}
	supplied, err := openLibrary(opts.ABIs, opts.Logger)
	if err != nil {
		return nil, err
	}
	return &Resolver{
		cache: cache{opts.Store}, names: opts.Names, supplied: supplied,
		sources:    []*source{newSourcify(opts), newEtherscan(opts), newBlockscout(opts)},
		signatures: signatureServices(opts),
		readings:   newMemo[contractKey, *reading](), descriptions: newMemo[codeKey, *description](),
		recoveries: newMemo[common.Hash, func() *recovery](), codes: newMemo[common.Hash, []byte](),
		hashes: newMemo[contractKey, hashedCode](),
	}, nil
}

func newMemo[K comparable, V any]() *lru.Cache[K, V] {
	memo, _ := lru.New[K, V](memoSize) // fails only for a size below 1
	return memo
}

// request is one resolution; equal requests that overlap share their work.
type request struct {
	client   *chain.Client
	address  common.Address
	block    chain.BlockRef
	detailed bool
}

// Resolve returns all that can be found out about the contract at address. Code and proxy targets
// are read afresh; for a contract seen before, that takes one round trip. An address with no code
// is a NO_CONTRACT error.
func (r *Resolver) Resolve(ctx context.Context, client *chain.Client, address common.Address, block chain.BlockRef) (*Contract, error) {
	return r.shared(ctx, request{client, address, block, true})
}

// Interface is [Resolver.Resolve] for making calls. It spares the node the questions about owner,
// admins and token name, so those fields may be empty or old.
func (r *Resolver) Interface(ctx context.Context, client *chain.Client, address common.Address, block chain.BlockRef) (*Contract, error) {
	return r.shared(ctx, request{client, address, block, false})
}

// shared resolves once for all who ask at about the same time. A resolution that is already under
// way may have missed an upgrade, so those who find one share the next, which it has made warm.
func (r *Resolver) shared(ctx context.Context, req request) (*Contract, error) {
	gather := flightLimit
	if req.block.IsLatest() && r.inMemory(req.client, req.address) != nil {
		gather = gatherWarm
	}
	return r.resolving.fresh(ctx, req, gather, func(ctx context.Context) (*Contract, error) { return r.resolve(ctx, req) })
}

// routeKey is one check that calls still take the route that they took when contract was resolved.
type routeKey struct {
	client   *chain.Client
	contract *Contract
}

// Routed is [Resolver.Interface] at the latest block, for callers under load. While a contract is
// asked for more than ten times a second, its code, symbol and decimals are read ten times a second.
// Whatever decides where its calls go is still read after each request is made, so no upgrade is missed,
// unless anyTarget, which may be nil, says of the last result that the target makes no difference to the caller.
func (r *Resolver) Routed(ctx context.Context, client *chain.Client, address common.Address, anyTarget func(*Contract) bool) (*Contract, error) {
	req := request{client: client, address: address}
	last := r.inMemory(client, address)
	if last == nil || !last.standsIn() {
		return r.shared(ctx, req)
	}
	if len(last.route) == 0 || anyTarget != nil && anyTarget(last.contract) {
		return last.contract, nil
	}
	same, err := r.routing.fresh(ctx, routeKey{client, last.contract}, gatherWarm, func(ctx context.Context) (bool, error) {
		return last.sameRoute(ctx, req, r.newState(ctx))
	})
	switch {
	case err != nil:
		return nil, err
	case same:
		return last.contract, nil
	default:
		return r.shared(ctx, req)
	}
}

func (r *Resolver) inMemory(client *chain.Client, address common.Address) *reading {
	if on, ok := client.Known(); ok {
		last, _ := r.readings.Get(contractKey{on.ID, address})
		return last
	}
	return nil
}

// Recall returns the contract as it was last resolved, by any process that shares the store, or
// nil. It makes no request. The result may be out of date, so use it only to guess ahead.
func (r *Resolver) Recall(ctx context.Context, client *chain.Client, address common.Address) *Contract {
	last := r.lastReading(ctx, client, address)
	if last == nil {
		return nil
	}
	if last.contract != nil {
		return last.contract
	}
	state := r.newState(ctx)
	for _, fact := range last.Facts {
		state.answers[fact.question] = fact.answer
	}
	found := r.survey(state, last.ChainID, address, false)
	if len(state.missing) > 0 || len(found.layers) == 0 {
		return nil
	}
	contract, _ := r.assemble(found, func(l layer) *description {
		return r.describeOffline(ctx, codeKey{last.ChainID, l.address, l.hash}, l.code)
	})
	return contract
}

// Code returns the ABI of one piece of code, with no request to a node and so with no proxy
// followed. It never fails: what could not be asked in time is named in the provenance.
func (r *Resolver) Code(ctx context.Context, chainID uint64, address common.Address, code []byte) *Contract {
	ctx, cancel := context.WithTimeout(ctx, codePatience)
	defer cancel()
	return r.describe(ctx, codeKey{chainID, address, r.hashAt(contractKey{chainID, address}, code)}, code, effort{}).Contract
}

func noContract(address common.Address, on chain.Chain, block chain.BlockRef) error {
	next := "Check the address and which chain the contract is on; an ordinary account has no functions."
	where := on.Name
	if !block.IsLatest() {
		where += " at block " + block.String()
		next = "The contract may have been deployed after that block. " + next
	}
	return fault.New(fault.NoContract, next, "no code at %s on %s", address, where)
}
