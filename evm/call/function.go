package call

import (
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// SourceSignature is the source of a function that the caller wrote out whole.
const SourceSignature = "signature"

func isSignature(fn string) bool { return strings.Contains(fn, "(") }

// function finds what fn means. Mutability plays no part, as it may be a guess.
func (s *session) function(to common.Address, spec Spec) (resolve.Entry, error) {
	if isSignature(spec.Fn) {
		e, err := abi.ParseSignature(spec.Fn)
		if err != nil {
			return resolve.Entry{}, fault.Within("fn", err)
		}
		if e.Kind != abi.Function {
			return resolve.Entry{}, fault.New(fault.InvalidInput, "Give a function.", "fn: %s cannot be called", text.Quote(spec.Fn, 120))
		}
		return resolve.Entry{Entry: e, Confidence: resolve.Supplied, Source: SourceSignature}, nil
	}
	contract, err := s.contract(to)
	if err != nil {
		return resolve.Entry{}, err
	}
	e, err := contract.ABI().FunctionFor(spec.Fn, spec.Args)
	if err == nil {
		found, _ := contract.Function(e.Selector())
		return found, nil
	}
	if !fault.Is(err, fault.UnknownFunction) {
		return resolve.Entry{}, err
	}
	if known, ok := s.named(contract, spec); ok {
		return known, nil
	}
	return resolve.Entry{}, explainMiss(contract, err)
}

// maxLookAlikes bounds the functions that a name is tried on with other types than were recovered.
const maxLookAlikes = 64

// named finds a function whose name the caller knows and we do not. The hash proves it.
func (s *session) named(contract *resolve.Contract, spec Spec) (resolve.Entry, bool) {
	tried := 0
	for _, unnamed := range contract.Entries {
		if unnamed.Kind != abi.Function || unnamed.Name != "" || s.ctx.Err() != nil {
			continue
		}
		candidates := append(slices.Clip(unnamed.Ties), spec.Fn+"("+abi.Types(unnamed.Inputs)+")")
		if len(unnamed.Inputs) == len(spec.Args) && tried < maxLookAlikes {
			tried++
			if e, ok := signatures.Called(unnamed.Entry, spec.Fn); ok {
				candidates = append(candidates, e.Canonical())
			}
		}
		for _, signature := range candidates {
			if e, err := abi.ParseSignature(signature); err == nil && e.Name == spec.Fn && e.Selector() == unnamed.Selector() {
				unnamed.Name, unnamed.Inputs, unnamed.ID = e.Name, e.Inputs, nil
				unnamed.Confidence = resolve.Named
				return unnamed, true
			}
		}
	}
	return resolve.Entry{}, false
}

// explainMiss adds why the function may exist all the same.
func explainMiss(contract *resolve.Contract, err error) error {
	failure := *fault.From(err)
	if contract.Provenance.Confidence.Below(resolve.Matched) {
		failure.Message += " (the ABI is recovered from bytecode, and may lack names)"
	}
	if down := contract.Provenance.Unavailable; len(down) > 0 {
		failure.Next += " Could not ask " + strings.Join(down, ", ") + ", so trying again may help."
	}
	return &failure
}
