package wallet

import (
	"bytes"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// selects reports whether data calls the function with that canonical signature.
func selects(data []byte, signature string) bool {
	return bytes.HasPrefix(data, crypto.Keccak256([]byte(signature))[:4])
}

func addressIn(w common.Hash) common.Address { return common.BytesToAddress(w[:]) }

// exactly returns the arguments in data if it is that call and nothing else: tokens differ in how
// they read short data, dirty addresses and trailing bytes.
func exactly(data []byte, signature string) []any {
	args, ok := abi.MustParse(signature).UnpackCall(data)
	if !ok || !slices.Equal(abi.MustPack(signature, args...), data) {
		return nil
	}
	return args
}

// direct is a transfer or an approval that the account makes by itself.
type direct struct {
	asset string
	// party is the recipient or the spender.
	party    common.Address
	approval bool
	// amount is what a transfer asks for. It is nil where the argument may be a token's id.
	amount *big.Int
}

func directIn(c *call.Call, owner common.Address) (direct, bool) {
	if len(c.Data) == 0 {
		return direct{asset: policy.Native, party: *c.To, amount: c.Value}, true
	}
	if c.Value.Sign() != 0 {
		return direct{}, false
	}
	d := direct{asset: c.To.Hex()}
	if args := exactly(c.Data, "transfer(address,uint256)"); args != nil {
		d.party, d.amount = args[0].(common.Address), args[1].(*big.Int)
		return d, true
	}
	for _, signature := range []string{"approve(address,uint256)", "increaseAllowance(address,uint256)"} {
		if args := exactly(c.Data, signature); args != nil {
			d.party, d.approval = args[0].(common.Address), true
			return d, true
		}
	}
	for _, signature := range []string{"transferFrom(address,address,uint256)", "safeTransferFrom(address,address,uint256)"} {
		if args := exactly(c.Data, signature); args != nil && args[0] == owner {
			d.party = args[1].(common.Address)
			return d, true
		}
	}
	return direct{}, false
}
