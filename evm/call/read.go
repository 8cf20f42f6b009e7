package call

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
)

// ReadOptions say where and as whom a read runs.
type ReadOptions struct {
	Block chain.BlockRef
	// From is the caller: an address or a name. Empty leaves it to the node.
	From string
}

// Reading is the outcome of a call that was run and not sent.
type Reading struct {
	*Call
	Output []byte
	// Values is the decoded output or, if Undecoded, one value that holds its bytes.
	Values    []abi.Value
	Undecoded bool
	Notes     []string
}

// Read runs a function with eth_call, whatever its mutability. A revert is a REVERTED error with
// the decoded reason. A contract that was seen before takes one round trip: the call is sent as
// its last known ABI has it, while that ABI is being checked.
func (b *Builder) Read(ctx context.Context, client *chain.Client, spec Spec, opts ReadOptions) (*Reading, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := b.newSession(ctx, client, opts.Block).with(routed)
	s.reading = true
	from, conversions, err := s.caller(opts.From)
	if err != nil {
		return nil, err
	}
	if err := spec.needsFunction(); err != nil {
		return nil, err
	}

	send := func(c *Call) func() ([]byte, error) {
		return sync.OnceValues(func() ([]byte, error) {
			var output hexutil.Bytes
			err := client.Call(ctx, &output, "eth_call", c.args(from), opts.Block)
			return output, err
		})
	}
	var result func() ([]byte, error)
	guess, err := s.with(recalled).build(spec)
	if err == nil {
		result = send(guess)
		if s.needsMore(guess) {
			go result() //nolint:errcheck // the result is kept for the call below
		}
	}
	c, err := s.buildRead(spec)
	if err != nil {
		return nil, err
	}
	if guess == nil || *guess.To != *c.To || !bytes.Equal(guess.Data, c.Data) || guess.Value.Cmp(c.Value) != 0 {
		result = send(c)
	}
	c.Conversions = append(c.Conversions, conversions...)
	output, err := result()
	return s.interpret(c, output, err)
}

// needsMore reports whether the guess leaves anything to look up, and starts to check the other
// contracts that it rests on.
func (s *session) needsMore(guess *Call) bool {
	more := guess.Function.Outputs == nil
	for key := range s.contracts.keys {
		if more = true; key.freshness == recalled && key.address != *guess.To {
			go s.contract(key.address) //nolint:errcheck // the session keeps the result
		}
	}
	return more
}

func (spec Spec) needsFunction() error {
	if strings.TrimSpace(spec.Fn) == "" {
		return fault.New(fault.InvalidInput, "Give fn: a name, a selector or a whole signature.", "no function is given")
	}
	return nil
}

func (s *session) caller(input string) (common.Address, []abi.Conversion, error) {
	if strings.TrimSpace(input) == "" {
		return common.Address{}, nil, nil
	}
	return s.field("from", input, false)
}

// buildRead takes the return types that a signature leaves out from the contract's ABI.
func (s *session) buildRead(spec Spec) (*Call, error) {
	c, err := s.buildRouted(spec)
	if err != nil || c.Function.Source != SourceSignature || c.Function.Outputs != nil {
		return c, err
	}
	if c.Contract, err = s.contract(*c.To); fault.Is(err, fault.NoContract) {
		return c, nil // a precompile has no code, so the reply decides
	} else if err != nil {
		return nil, err
	}
	if known, ok := c.Contract.Function(c.Function.Selector()); ok {
		known.Name, known.Inputs, known.ID = c.Function.Name, c.Function.Inputs, c.Function.ID
		c.Function = &known
	}
	return c, nil
}

func (c *Call) args(from common.Address) chain.CallArgs {
	args := chain.CallArgs{From: from, To: c.To, Data: c.Data}
	if c.Value.Sign() > 0 {
		args.Value = c.Value
	}
	return args
}

// interpret turns a node's answer to c into a reading.
func (s *session) interpret(c *Call, output []byte, err error) (*Reading, error) {
	if revert, ok := errors.AsType[*chain.RevertError](err); ok {
		return nil, s.reverted(c, revert)
	} else if err != nil {
		return nil, err
	}
	if len(output) == 0 && c.Contract == nil {
		// A call to an address without code succeeds, with no data.
		if c.Contract, err = s.contract(*c.To); err != nil {
			return nil, err
		}
	}
	r := &Reading{Call: c, Output: output}
	r.decode()
	s.format(r)
	return r, nil
}
