package call

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// unnamedCoin is the symbol of a chain's coin when only the chain's id is known.
const unnamedCoin = "native"

// coinUnit returns the unit of the chain's coin that symbol names. Where the coin is not ETH,
// "ether" is refused: whoever writes it may be counting in ETH.
func coinUnit(on chain.Chain, symbol string) (abi.Unit, error) {
	if strings.EqualFold(symbol, on.Coin.Symbol) {
		return on.Coin, nil
	}
	unit, builtIn := abi.EtherUnit(symbol)
	etherLike := on.Coin.Symbol == "ETH" || on.Coin.Symbol == unnamedCoin
	if builtIn && on.Coin.Decimals == 18 && (unit.Decimals < 18 || etherLike) {
		return unit, nil
	}
	return abi.Unit{}, fault.New(fault.InvalidInput,
		fmt.Sprintf(`Write it as "0.1 %s" or in base units. To send a token, call the token's transfer.`, on.Coin.Symbol),
		"%s is not a unit of %s, the coin of %s", text.Quote(symbol, 40), on.Coin.Symbol, on.Name)
}

// unit returns what symbol means in an amount that is an argument of a call to the contract to.
func (s *session) unit(to common.Address, c claim, symbol string) (abi.Unit, error) {
	token, err := s.claimedToken(to, c)
	if err != nil {
		return abi.Unit{}, err
	}
	if token == (common.Address{}) && !c.strict {
		return s.anyUnit(to, symbol)
	}
	asset, err := s.token(token)
	switch {
	case fault.Is(err, fault.NoContract) && !c.strict:
		return s.anyUnit(to, symbol) // such as 0xEeee…, which routers take for the coin
	case err != nil:
		return abi.Unit{}, err
	case c.strict:
		return asset.unit(symbol)
	case c.holder == calledToken && asset.decimals == nil && asset.symbol == "":
		return s.anyUnit(to, symbol)
	}
	// Outside transfers and approvals, "ether" is the usual way to write 10^18, and the coin's
	// symbol also counts its wrapped form.
	if asset.decimals != nil && *asset.decimals == 18 {
		if unit, ok := abi.EtherUnit(symbol); ok {
			return unit, nil
		}
		if coin := asset.on.Coin; strings.EqualFold(symbol, coin.Symbol) && strings.EqualFold(asset.symbol, "W"+coin.Symbol) && coin.Decimals == 18 {
			return coin, nil
		}
	}
	return asset.unit(symbol)
}

// claimedToken returns the token that a claim points at, or zero.
func (s *session) claimedToken(to common.Address, c claim) (common.Address, error) {
	switch c.holder {
	case calledToken:
		return to, nil
	case vaultAsset:
		return s.assets.get(to, func() (common.Address, error) {
			var output hexutil.Bytes
			err := s.client.Call(s.ctx, &output, "eth_call", chain.CallArgs{To: &to, Data: abi.MustPack("asset()")}, s.block)
			if _, reverted := errors.AsType[*chain.RevertError](err); err != nil && !reverted {
				return common.Address{}, err
			}
			if values, err := abi.Unpack([]abi.Param{{Type: "address"}}, output); err == nil {
				return values[0].(common.Address), nil
			}
			return common.Address{}, nil
		})
	default:
		return c.token, nil
	}
}

// anyUnit is for an amount whose asset the function does not show: a built-in unit, the coin, a
// listed token, and last the called contract's own symbol.
func (s *session) anyUnit(to common.Address, symbol string) (abi.Unit, error) {
	if unit, ok := abi.EtherUnit(symbol); ok {
		return unit, nil
	}
	on, err := s.chain()
	if err != nil {
		return abi.Unit{}, err
	}
	if strings.EqualFold(symbol, on.Coin.Symbol) {
		return on.Coin, nil
	}
	if own, listed := s.names.TokenAt(on.ID, to); listed && strings.EqualFold(own.Symbol, symbol) {
		return own.Unit(), nil
	}
	if listed, err := s.names.Token(on.ID, symbol); !fault.Is(err, fault.NotFound) {
		return listed.Unit(), err
	}
	own, err := s.token(to)
	if err != nil && !fault.Is(err, fault.NoContract) {
		return abi.Unit{}, err
	}
	if err == nil && strings.EqualFold(own.symbol, symbol) {
		return own.unit(symbol)
	}
	return abi.Unit{}, fault.New(fault.InvalidInput,
		"Give base units, from the token's decimals(). An unlisted token's symbol counts only in amounts of that token.",
		"%s is not a built-in unit, a listed token on %s or this contract's symbol", text.Quote(symbol, 40), on.Name)
}
