package onchain

import (
	"context"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/fault"
)

// Question is a call of a view function whose signature is known, so that it needs no ABI.
type Question struct {
	to       common.Address
	function abi.Entry
	args     []any
}

// Query returns a question. The signature is a constant that has its return types, and args are
// values as package abi takes them.
func Query(to common.Address, signature string, args ...any) Question {
	return Question{to, abi.MustParse("function " + signature), args}
}

// Answer is a question's return values, or nil if the contract reverted or returned something else.
type Answer []any

// OK reports whether the contract answered.
func (a Answer) OK() bool { return a != nil }

// Number returns the first value, or zero if that is no number.
func (a Answer) Number() *big.Int {
	if n := first[*big.Int](a); n != nil {
		return n
	}
	return new(big.Int)
}

// Address returns the first value, or zero if that is no address.
func (a Answer) Address() common.Address { return first[common.Address](a) }

// True reports whether the first value is true.
func (a Answer) True() bool { return first[bool](a) }

func first[T any](a Answer) (value T) {
	if len(a) > 0 {
		value, _ = a[0].(T)
	}
	return value
}

// Ask puts questions in one round trip. A node that fails is an error, never a missing answer.
func (s *Session) Ask(ctx context.Context, block chain.BlockRef, questions ...Question) ([]Answer, error) {
	outputs, requests := make([]*hexutil.Bytes, len(questions)), make([]chain.Request, len(questions))
	for i, q := range questions {
		data, err := q.function.Pack(q.args...)
		if err != nil {
			return nil, err
		}
		requests[i] = chain.NewRequest(&outputs[i], "eth_call", chain.CallArgs{To: &q.to, Data: data}, block)
	}
	if err := s.Client.Batch(ctx, requests); err != nil {
		return nil, err
	}
	answers := make([]Answer, len(questions))
	for i, request := range requests {
		switch _, reverted := errors.AsType[*chain.RevertError](request.Err); {
		case reverted:
		case request.Err != nil:
			return nil, request.Err
		case outputs[i] == nil:
			return nil, fault.New(fault.NodeUnavailable, "Try again, or give another node with --rpc URL.", "the node answered eth_call with null")
		default:
			if values, err := abi.Unpack(questions[i].function.Outputs, *outputs[i]); err == nil {
				answers[i] = values
			}
		}
	}
	return answers, nil
}

// Demand is [Session.Ask] at the latest block, where a missing answer is an error. kind is what the
// contract was taken for, as in "an ERC-20 token".
func (s *Session) Demand(ctx context.Context, kind string, questions ...Question) ([]Answer, error) {
	answers, err := s.Ask(ctx, chain.BlockRef{}, questions...)
	for i, answer := range answers {
		if answer.OK() {
			continue
		}
		q := questions[i]
		if _, err := s.Resolver.Resolve(ctx, s.Client, q.to, chain.BlockRef{}); err != nil {
			return nil, err // above all, that there is no code
		}
		return nil, fault.New(fault.Unsupported, "Check the address and the chain; resolve_abi lists what the contract offers.",
			"%s does not answer %s as %s would", q.to, q.function.Canonical(), kind)
	}
	return answers, err
}

// Tokens returns what writes each token's amounts for people, with a look-alike marked as one.
func (s *Session) Tokens(ctx context.Context, addresses ...common.Address) ([]explain.Token, error) {
	var questions []Question
	for _, address := range addresses {
		questions = append(questions, Query(address, "symbol() returns (string)"), Query(address, "decimals() returns (uint8)"))
	}
	answers, err := s.Ask(ctx, chain.BlockRef{}, questions...)
	if err != nil {
		return nil, err
	}
	on, err := s.Client.Chain(ctx)
	tokens := make([]explain.Token, len(addresses))
	for i, address := range addresses {
		var decimals *uint8
		if answer := answers[2*i+1]; answer.OK() && answer.Number().BitLen() <= 8 {
			decimals = new(uint8(answer.Number().Uint64()))
		}
		tokens[i] = s.Explainer.Token(on, address, first[string](answers[2*i]), decimals)
	}
	return tokens, err
}

// Quantity is an amount of a token, for programs and for people.
type Quantity struct {
	Asset string `json:"asset"`
	// Amount is in base units.
	Amount    string `json:"amount"`
	Formatted string `json:"formatted"`
	// LookAlike is the listed asset whose symbol this token uses without being it.
	LookAlike string `json:"lookAlike,omitempty"`
}

// QuantityOf returns n base units of a token.
func QuantityOf(token explain.Token, n *big.Int) Quantity {
	return Quantity{Asset: token.Address.Hex(), Amount: n.String(), Formatted: token.Amount(n), LookAlike: token.LookAlike}
}
