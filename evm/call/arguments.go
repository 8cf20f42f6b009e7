package call

import (
	"math/big"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/fault"
)

// distinctiveArity is the number of values from which a signature is taken to belong to one
// protocol. A shorter one, like withdraw(address,uint256), means different things in different contracts.
const distinctiveArity = 4

// arguments reads args. Except in a transfer or approval, it reads them twice if any has a unit,
// since the addresses among them say which token an amount counts.
func (s *session) arguments(to common.Address, function resolve.Entry, args []string) ([]any, []abi.Conversion, error) {
	if isTokenMovement(function.Entry) {
		return abi.ParseArgs(function.Inputs, args, abi.Env{
			Address: func(_ abi.Param, input string) (common.Address, error) { return s.lookUp(input, false) },
			Unit: func(_ abi.Param, symbol string) (abi.Unit, error) {
				return s.unit(to, claim{holder: calledToken, strict: true}, symbol)
			},
		})
	}
	described := sync.OnceValues(func() (resolve.Entry, error) { return s.withParameterNames(to, function) })
	var amounts []*big.Int
	env := abi.Env{Amount: func(abi.Param, string) (*big.Int, error) {
		amounts = append(amounts, new(big.Int))
		return amounts[len(amounts)-1], nil
	}}
	wantsNames := false
	env.Address = func(p abi.Param, input string) (common.Address, error) {
		wantsNames = wantsNames || !names.IsName(input)
		return s.lookUp(input, isToken(p.Name) && s.trustsNames(function, p))
	}
	values, conversions, err := abi.ParseArgs(function.Inputs, args, env)
	if err != nil && wantsNames && unnamed(function.Inputs) {
		if function, err = described(); err != nil {
			return nil, nil, err
		}
		amounts = nil
		values, conversions, err = abi.ParseArgs(function.Inputs, args, env)
	}
	if err != nil || len(amounts) == 0 {
		return values, conversions, err
	}

	hinted, err := described()
	if err != nil {
		return nil, nil, err
	}
	claims := claimsOf(hinted.Entry, values)
	env.Amount, env.Unit = nil, func(_ abi.Param, symbol string) (abi.Unit, error) {
		claim := claims[amounts[0]] // both readings meet the amounts in the same order
		amounts = amounts[1:]
		return s.unit(to, claim, symbol)
	}
	return abi.ParseArgs(function.Inputs, args, env)
}

// withParameterNames gives a bare signature the parameter names that the contract's ABI has for
// it or, as a guess, those in the embedded table.
func (s *session) withParameterNames(to common.Address, function resolve.Entry) (resolve.Entry, error) {
	if function.Source != SourceSignature || !unnamed(function.Inputs) {
		return function, nil
	}
	contract, err := s.contract(to)
	if err != nil && !fault.Is(err, fault.NoContract) {
		return function, err
	}
	if contract != nil {
		if known, ok := contract.Function(function.Selector()); ok && known.Canonical() == function.Canonical() {
			return known, nil
		}
	}
	for _, usual := range signatures.Functions(function.Selector()) {
		if usual.Canonical() == function.Canonical() {
			return resolve.Entry{Entry: usual, Guessed: true}, nil
		}
	}
	return function, nil
}

// trustsNames reports whether p's name can be relied on to tell a token from a recipient. The
// parameter names of a recovered function are only those that other contracts gave it.
func (s *session) trustsNames(function resolve.Entry, p abi.Param) bool {
	declared := !function.Guessed && function.Confidence != resolve.Matched
	return declared || s.reading || isPath(p.Name) || arity(function.Inputs) >= distinctiveArity
}

func unnamed(params []abi.Param) bool {
	return !slices.ContainsFunc(params, func(p abi.Param) bool { return p.Name != "" || !unnamed(p.Components) })
}

func arity(params []abi.Param) (n int) {
	for _, p := range params {
		n += max(1, arity(p.Components))
	}
	return n
}
