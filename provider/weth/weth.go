// Package weth provides AgentKit's actions that wrap and unwrap a chain's coin.
package weth

import (
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// opStackWETH is a predeploy of every OP Stack chain.
const opStackWETH = "0x4200000000000000000000000000000000000006"

// New returns the provider "weth".
func New(e onchain.Engine) action.Provider {
	return onchain.Provider("weth", "Wrapping and unwrapping of ETH, or of another chain's coin.", wrap(e), unwrap(e))
}

// wrapper finds the token that wraps the coin. Where the coin is not ETH, a token called WETH is
// bridged ether, which wraps nothing.
func wrapper(ctx context.Context, s *onchain.Session, given string) (common.Address, error) {
	if given != "" {
		return s.Contract(ctx, "wethAddress", given)
	}
	on, err := s.Client.Current(ctx)
	if err != nil {
		return common.Address{}, err
	}
	listed, err := s.Names.Token(on.ID, "W"+on.Coin.Symbol)
	switch {
	case !fault.Is(err, fault.NotFound):
		return listed.Address, err
	case on.Family == chain.OP && on.Coin.Symbol == "ETH":
		return common.HexToAddress(opStackWETH), nil
	default:
		return common.Address{}, fault.New(fault.NotFound, "Ask the user for the contract and pass it as wethAddress, or add it to a token list.",
			"no token that wraps %s is listed on %s", on.Coin.Symbol, on.Name)
	}
}

// oneForOne catches a contract that takes the one asset and does not give the other.
func oneForOne(give, get string, amount *big.Int) *prepare.Expect {
	return &prepare.Expect{
		SpendAtMost:    []prepare.Amount{{Asset: give, Amount: amount.String()}},
		ReceiveAtLeast: []prepare.Amount{{Asset: get, Amount: amount.String()}},
	}
}
