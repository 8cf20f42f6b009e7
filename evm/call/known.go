package call

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// Coin is [Builder.Asset] for a chain's coin, with no request.
func Coin(on chain.Chain) Asset { return Asset{Native: true, Unit: &on.Coin, on: on} }

// Listed is [Builder.Asset] for a token that a list has, with no request.
func (b *Builder) Listed(on chain.Chain, address common.Address) (Asset, bool) {
	listed, ok := b.names.TokenAt(on.ID, address)
	return Asset{Address: address, Unit: new(listed.Unit()), on: on, names: b.names, symbol: listed.Symbol, decimals: &listed.Decimals}, ok
}
