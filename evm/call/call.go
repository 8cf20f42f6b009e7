// Package call is the one place where what a user typed becomes calldata.
//
// Start with [Builder.Build]. Two rules guard the user's money. A token's symbol stands only for
// the contract to call or for a token argument, never for a recipient or spender. A unit belongs
// to its asset: where it is known what an amount counts, no other asset's unit is taken for it.
package call

import (
	"cmp"
	"context"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"golang.org/x/time/rate"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/fault"
)

// Spec is a call as a user writes it.
type Spec struct {
	To       string   `json:"to"`
	Fn       string   `json:"fn,omitempty"`
	Args     []string `json:"args,omitempty"`
	Calldata string   `json:"calldata,omitempty"`
	Value    string   `json:"value,omitempty"`
}

// Call is a call as a node takes it, and how it was arrived at.
type Call struct {
	// To is nil for a deployment: calldata with no address.
	To    *common.Address
	Data  []byte
	Value *big.Int // never nil
	// Function is nil for raw calldata and plain transfers.
	Function *resolve.Entry
	// Contract is nil when the call did not need it.
	Contract    *resolve.Contract
	Conversions []abi.Conversion
}

// Builder makes calls. It is safe for concurrent use.
type Builder struct {
	resolver *resolve.Resolver
	names    *names.Service
	// chainChecks spares the node under load, as it cannot restart ten times a second.
	chainChecks *rate.Limiter
}

// New returns a builder.
func New(resolver *resolve.Resolver, names *names.Service) *Builder {
	return &Builder{resolver: resolver, names: names, chainChecks: rate.NewLimiter(10, 50)}
}

// Build turns spec into a call. Whatever it needs of the chain it reads afresh at block; a whole
// signature with plain arguments, like raw calldata, needs nothing.
func (b *Builder) Build(ctx context.Context, client *chain.Client, spec Spec, block chain.BlockRef) (*Call, error) {
	return b.newSession(ctx, client, block).build(spec)
}

// Encode is [Builder.Build] at the latest block for calldata alone. Of a contract in heavy demand it
// asks the node less: see [resolve.Resolver.Routed].
func (b *Builder) Encode(ctx context.Context, client *chain.Client, spec Spec) (*Call, error) {
	if err := spec.needsFunction(); err != nil {
		return nil, err
	}
	before, known := client.Known()
	s := b.newSession(ctx, client, chain.BlockRef{})
	s.anyTarget = spec.isERC20Call
	c, err := s.buildRouted(spec)
	// Symbols and units belong to a chain, and no request may have shown that the node now serves another.
	restsOnChain := err == nil && len(c.Conversions) > 0 || fault.Is(err, fault.InvalidInput)
	if !known || !restsOnChain || !b.chainChecks.Allow() {
		return c, err
	}
	if now, failure := client.Current(ctx); failure != nil || now.ID == before.ID {
		return c, cmp.Or(err, failure)
	}
	return b.newSession(ctx, client, chain.BlockRef{}).buildRouted(spec)
}

// isERC20Call reports whether spec is a call to the token c whose encoding ERC-20 fixes. Arguments
// by name are not, since the standard fixes no parameter's name.
func (spec Spec) isERC20Call(c *resolve.Contract) bool {
	for name, types := range erc20Calls {
		if canonical := name + "(" + types + ")"; spec.Fn == name || spec.Fn == canonical {
			e, declared := c.Function([4]byte(crypto.Keccak256([]byte(canonical))))
			return declared && len(e.Inputs) == len(spec.Args) && c.Token != nil && c.Token.Decimals != nil
		}
	}
	return false
}

var erc20Calls = map[string]string{"transfer": "address,uint256", "approve": "address,uint256", "transferFrom": "address,address,uint256"}

func (s *session) buildRouted(spec Spec) (*Call, error) {
	c, err := s.with(routed).build(spec)
	if fault.Is(err, fault.InvalidInput) && s.block.IsLatest() {
		return s.with(fresh).build(spec) // the token may just have been given its symbol and decimals
	}
	return c, err
}

func (s *session) build(spec Spec) (*Call, error) {
	spec.To, spec.Fn, spec.Calldata = strings.TrimSpace(spec.To), strings.TrimSpace(spec.Fn), strings.TrimSpace(spec.Calldata)
	if err := spec.check(); err != nil {
		return nil, err
	}
	c := &Call{}
	var err error
	if spec.Calldata != "" {
		if c.Data, err = abi.ParseHex(spec.Calldata); err != nil {
			return nil, fault.Within("calldata", err)
		}
	}
	if spec.To != "" {
		// With nothing to call, the address only receives the value.
		to, conversions, err := s.field("address", spec.To, spec.Fn != "" || len(c.Data) >= 4)
		if err != nil {
			return nil, err
		}
		c.To, c.Conversions = &to, conversions
	}
	if spec.Fn != "" {
		if err := s.encode(c, spec); err != nil {
			return nil, err
		}
	}
	if c.Value, err = s.value(c, strings.TrimSpace(spec.Value)); err != nil {
		return nil, fault.Within("value", err)
	}
	return c, nil
}

func (spec Spec) check() error {
	switch {
	case spec.Fn != "" && spec.Calldata != "":
		return fault.New(fault.InvalidInput, "Give fn with args, or calldata.", "both fn and calldata are given")
	case spec.Fn == "" && len(spec.Args) > 0:
		return fault.New(fault.InvalidInput, "Give fn: a name, a selector or a whole signature.", "args are given without fn")
	case spec.To == "" && len(spec.Calldata) <= len("0x"):
		return fault.New(fault.InvalidInput, "Give the contract to call, or the recipient of the value.", "the call has no address")
	default:
		return nil
	}
}

func (s *session) encode(c *Call, spec Spec) error {
	function, err := s.function(*c.To, spec)
	if err != nil {
		return err
	}
	values, conversions, err := s.arguments(*c.To, function, spec.Args)
	if err != nil {
		return err
	}
	if c.Data, err = function.Pack(values...); err != nil {
		return err
	}
	c.Function, c.Contract, c.Conversions = &function, s.consulted(*c.To), append(c.Conversions, conversions...)
	return nil
}

func (s *session) value(c *Call, input string) (*big.Int, error) {
	if input == "" {
		return new(big.Int), nil
	}
	n, err := abi.ParseAmount(input, func(symbol string) (abi.Unit, error) {
		on, err := s.chain()
		if err != nil {
			return abi.Unit{}, err
		}
		return coinUnit(on, symbol)
	})
	if err == nil && abi.AmountSymbol(input) != "" {
		c.Conversions = append(c.Conversions, conversion("value", input, n.String()))
	}
	return n, err
}
