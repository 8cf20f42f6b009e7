package wallet

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// DefaultWait is how long a send waits to be mined before it is reported as pending.
const DefaultWait = 45 * time.Second

// Options are the parts that a [Gate] works with. Only Wait may be left out.
type Options struct {
	Signer Signer
	// Policy is one that was loaded with [Family].
	Policy *policy.Policy
	Ledger *ledger.Ledger

	Pool      *chain.Pool
	Builder   *call.Builder
	Simulator *simulate.Simulator
	Preparer  *prepare.Preparer

	// Wait replaces [DefaultWait].
	Wait time.Duration
}

// Gate is a wallet that signs what its policy allows. It is safe for concurrent use, also by many
// processes that share a ledger.
type Gate struct{ opts Options }

// NewGate returns a gate. It makes no request.
func NewGate(opts Options) *Gate {
	opts.Wait = cmp.Or(opts.Wait, DefaultWait)
	return &Gate{opts}
}

// Name is the signer's.
func (g *Gate) Name() string { return g.opts.Signer.Name() }

// Signs is true.
func (*Gate) Signs() bool { return true }

// Address is the signer's.
func (g *Gate) Address() string { return g.opts.Signer.Address().Hex() }

// Chains returns the ids of the chains that the policy names.
func (g *Gate) Chains() []string { return g.opts.Policy.Chains() }

// Transfer pays the chain's coin, as [Gate.Submit] does.
func (g *Gate) Transfer(ctx context.Context, t Transfer) (*Transferred, error) {
	return transfer(ctx, g, t)
}

// Details describes the account, and what the policy allows it on that chain.
func (g *Gate) Details(ctx context.Context, ref string) (*Details, error) {
	a, err := g.account(ctx, ref)
	if err != nil {
		return nil, err
	}
	details, err := describe(ctx, g, a.client, a.address)
	if err != nil || a.rules == nil {
		return details, err
	}
	details.Recipients = g.opts.Policy.Recipients
	for _, contract := range slices.Sorted(maps.Keys(a.rules.Allow)) {
		for _, function := range a.rules.Allow[contract] {
			details.Allowed = append(details.Allowed, contract+" "+function)
		}
	}
	caps, err := a.caps(ctx)
	if err != nil {
		return nil, err
	}
	return details, a.locked(ctx, func() error {
		if err := a.sync(ctx); err != nil {
			return err
		}
		used, err := a.book.Used()
		details.Limits = Budgets(caps, used)
		return err
	})
}

// account is the signer's account on one chain, for the length of one call.
type account struct {
	Options
	address common.Address
	client  *chain.Client
	chain   chain.Chain
	// rules is nil on a chain that the policy does not name.
	rules *policy.Rules
	// book is set only within locked.
	book *ledger.Book
	// known holds the caps that have been converted.
	known map[string]policy.Cap
}

func (g *Gate) account(ctx context.Context, ref string) (*account, error) {
	client, err := g.opts.Pool.Client(ctx, ref)
	if err != nil {
		return nil, err
	}
	on, err := client.Current(ctx)
	if err != nil {
		return nil, err
	}
	return &account{
		Options: g.opts, address: g.opts.Signer.Address(), client: client, chain: on,
		rules: g.opts.Policy.On(chainKey(on.ID)), known: map[string]policy.Cap{},
	}, nil
}

// locked runs work while no one else can judge, sign or settle for the account.
func (a *account) locked(ctx context.Context, work func() error) error {
	book, err := a.Ledger.Lock(ctx, chainKey(a.chain.ID), a.address.Hex())
	if err != nil {
		return err
	}
	defer func() {
		a.book = nil
		book.Unlock()
	}()
	a.book = book
	return work()
}

// batch is [chain.Client.Batch] for calls that must all be answered, but for optional ones.
func (a *account) batch(ctx context.Context, requests ...chain.Request) error {
	if err := a.client.Batch(ctx, requests); err != nil {
		return err
	}
	for _, r := range requests {
		if r.Err != nil && !r.Optional {
			return r.Err
		}
	}
	return nil
}

func optional(r chain.Request) chain.Request {
	r.Optional = true
	return r
}
