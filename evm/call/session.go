package call

import (
	"context"
	"errors"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

// freshness is how a session gets contracts.
type freshness int

const (
	fresh freshness = iota
	// routed is as fresh in all that an upgrade changes: see [resolve.Resolver.Routed].
	routed
	// recalled makes no request for a contract, and serves only to guess at a call.
	recalled
)

var errNotRecalled = errors.New("the contract has not been seen before")

// session is the work of one request. It looks up each contract and name once.
type session struct {
	*Builder
	ctx       context.Context
	client    *chain.Client
	block     chain.BlockRef
	freshness freshness
	// reading is set when the call will only be read, and so cannot move anything.
	reading bool
	// anyTarget, if set, tells when the calldata is the same whatever code is behind a proxy.
	anyTarget func(*resolve.Contract) bool

	contracts *onceMap[contractKey, *resolve.Contract]
	addresses *onceMap[string, common.Address]
	assets    *onceMap[common.Address, common.Address]
}

type contractKey struct {
	address   common.Address
	freshness freshness
}

func (b *Builder) newSession(ctx context.Context, client *chain.Client, block chain.BlockRef) *session {
	return &session{
		Builder: b, ctx: ctx, client: client, block: block,
		contracts: &onceMap[contractKey, *resolve.Contract]{},
		addresses: &onceMap[string, common.Address]{},
		assets:    &onceMap[common.Address, common.Address]{},
	}
}

func (s *session) with(f freshness) *session {
	other := *s
	other.freshness = f
	return &other
}

func (s *session) chain() (chain.Chain, error) {
	if on, known := s.client.Known(); !known && s.freshness == recalled {
		// A guess does not wait for the node to name its chain: that of a recalled contract will do.
		for key := range s.contracts.keys {
			if c := s.consulted(key.address); c != nil {
				on.ID = c.ChainID
				return on, nil
			}
		}
	}
	return s.client.Chain(s.ctx)
}

func (s *session) contract(address common.Address) (*resolve.Contract, error) {
	return s.contracts.get(contractKey{address, s.freshness}, func() (*resolve.Contract, error) {
		switch {
		case s.freshness == recalled:
			if c := s.resolver.Recall(s.ctx, s.client, address); c != nil {
				return c, nil
			}
			return nil, errNotRecalled
		case s.freshness == routed && s.block.IsLatest():
			return s.resolver.Routed(s.ctx, s.client, address, s.anyTarget)
		default:
			return s.resolver.Interface(s.ctx, s.client, address, s.block)
		}
	})
}

// consulted returns the contract if the session has had to look it up, and nil otherwise.
func (s *session) consulted(address common.Address) *resolve.Contract {
	if _, ok := s.contracts.entries.Load(contractKey{address, s.freshness}); !ok {
		return nil
	}
	c, _ := s.contract(address)
	return c
}

// onceMap computes the value for each key once.
type onceMap[K comparable, V any] struct{ entries sync.Map }

func (m *onceMap[K, V]) get(key K, compute func() (V, error)) (V, error) {
	once, ok := m.entries.Load(key)
	if !ok {
		once, _ = m.entries.LoadOrStore(key, sync.OnceValues(compute))
	}
	return once.(func() (V, error))()
}

func (m *onceMap[K, V]) keys(yield func(K) bool) {
	m.entries.Range(func(key, _ any) bool { return yield(key.(K)) })
}
