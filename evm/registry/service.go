// Package registry is the client of an on-chain AgentToolRegistry: ours, or the original, which
// has no count, paging, update or registrant.
//
// Start with [New] and [Service.Open]. A registry is indexed once and then followed, through
// reorganisations too. Anyone may have written an entry, so nothing in a [Tool] is to be believed:
// [Registry.Check] compares it with the code at its target.
package registry

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/store"
)

// Preset names the original registry on Base Sepolia, which serves that chain unless another is configured.
const Preset = "base-sepolia"

const (
	presetChain     = 84532
	presetAddress   = "0x5d29f6180A7a3D02623c1F74e4244C53beAA1c53"
	presetFirstTool = 21661280
)

// Source says where a chain's registry is, and whose entries count.
type Source struct {
	// Chain is a chain id. Zero is the default chain, or the preset's.
	Chain uint64 `toml:"chain"`
	// Address is the contract's, or [Preset].
	Address string `toml:"address"`
	// Registrants, if any, hides every entry that another account registered or last updated.
	Registrants []string `toml:"registrants"`
	// FromBlock is where to start looking for registrants in the logs of an original registry.
	FromBlock uint64 `toml:"from_block"`
}

// Options configure a [Service].
type Options struct {
	Pool     *chain.Pool
	Resolver *resolve.Resolver
	// Store keeps indexes between runs.
	Store store.Store
	// Sources override each other in order. One that names no registrants keeps those of the one it overrides.
	Sources []Source
}

// Service hands out each chain's registry. It is safe for concurrent use.
type Service struct {
	opts    Options
	sources []source
	// life ends with Close, and so does all background work.
	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu         sync.Mutex
	registries map[uint64]*Registry
}

type source struct {
	chain       uint64
	address     common.Address
	registrants []common.Address
	fromBlock   uint64
}

// New checks the sources. It makes no request.
func New(opts Options) (*Service, error) {
	s := &Service{opts: opts, registries: map[uint64]*Registry{}}
	for _, written := range opts.Sources {
		parsed, err := written.parse()
		if err != nil {
			return nil, fault.Wrap(err, fault.InvalidConfig, `Give each registry an address, or "`+Preset+`", and its registrants as addresses.`,
				"registry: %s", fault.From(err).Message)
		}
		s.sources = append(s.sources, parsed)
	}
	s.life, s.stop = context.WithCancel(context.Background())
	return s, nil
}

func (written Source) parse() (s source, err error) {
	s = source{chain: written.Chain, fromBlock: written.FromBlock}
	if !strings.EqualFold(written.Address, Preset) {
		s.address, err = abi.ParseAddress(written.Address)
	} else if s = preset(); written.Chain != 0 {
		s.chain = written.Chain // a fork of Base Sepolia
	}
	for _, registrant := range written.Registrants {
		address, err := abi.ParseAddress(registrant)
		if err != nil {
			return s, err
		}
		s.registrants = append(s.registrants, address)
	}
	return s, err
}

func preset() source {
	return source{chain: presetChain, address: common.HexToAddress(presetAddress), fromBlock: presetFirstTool}
}

// Open returns the registry of the chain with that name or id. For "" it is the default chain's,
// or else the only one configured.
func (s *Service) Open(ctx context.Context, ref string) (*Registry, error) {
	r, err := s.open(ctx, ref)
	if ref == "" && err != nil && !fault.From(err).Code.Outage() && len(s.sources) == 1 && s.sources[0].chain != 0 {
		return s.open(ctx, strconv.FormatUint(s.sources[0].chain, 10))
	}
	return r, err
}

func (s *Service) open(ctx context.Context, ref string) (*Registry, error) {
	client, network, err := s.chain(ctx, ref)
	if err != nil {
		return nil, err
	}
	var found source
	if network.ID == presetChain {
		found = preset()
	}
	for _, candidate := range s.sources {
		if candidate.chain == 0 {
			_, standard, err := s.chain(ctx, "")
			if err != nil && fault.From(err).Code.Outage() {
				return nil, err
			}
			if candidate.chain = standard.ID; err != nil {
				candidate.chain = network.ID // with no default chain, it is for the one asked
			}
		}
		if candidate.chain == network.ID {
			if len(candidate.registrants) == 0 {
				candidate.registrants = found.registrants
			}
			found = candidate
		}
	}
	if found.chain == 0 {
		return nil, fault.New(fault.NotFound,
			"Name a chain that has one, such as "+Preset+". An operator adds one with --registry ADDRESS or [[registry]] in the config file.",
			"no tool registry is known on %s", network.Name)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.registries[network.ID] == nil {
		s.registries[network.ID] = &Registry{Chain: network, Address: found.address, Client: client, service: s, source: found}
	}
	return s.registries[network.ID], nil
}

func (s *Service) chain(ctx context.Context, ref string) (*chain.Client, chain.Chain, error) {
	client, err := s.opts.Pool.Client(ctx, ref)
	if err != nil {
		return nil, chain.Chain{}, err
	}
	network, err := client.Chain(ctx)
	return client, network, err
}

// enlist counts a piece of background work, which must call workers.Done, unless s is closed.
func (s *Service) enlist() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return false
	}
	s.workers.Add(1)
	return true
}

// Close stops following the registries.
func (s *Service) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.workers.Wait()
}
