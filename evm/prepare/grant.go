package prepare

import (
	"bytes"
	"math/big"
	"strconv"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/explain"
)

// The functions by which allowances are given and used.
var (
	approve           = lazyFunction("function approve(address spender, uint256 amount)")
	setApprovalForAll = lazyFunction("function setApprovalForAll(address operator, bool approved)")
	permit2Approve    = lazyFunction("function approve(address token, address spender, uint160 amount, uint48 expiration)")

	allowance           = lazyFunction("allowance(address,address)")
	transfer            = lazyFunction("transfer(address,uint256)")
	transferFrom        = lazyFunction("transferFrom(address,address,uint256)")
	safeTransferFrom    = lazyFunction("safeTransferFrom(address,address,uint256)")
	safeTransferFromTo  = lazyFunction("safeTransferFrom(address,address,uint256,bytes)")
	burnFrom            = lazyFunction("burnFrom(address,uint256)")
	permit2TransferFrom = lazyFunction("transferFrom(address,address,uint160,address)")
)

type function func() abi.Entry

func lazyFunction(signature string) function {
	return sync.OnceValue(func() abi.Entry { return abi.MustParse(signature) })
}

// args returns the arguments in calldata if it calls f, and otherwise nil.
func (f function) args(calldata []byte) []any {
	selector := f().Selector()
	packed, ok := bytes.CutPrefix(calldata, selector[:])
	if !ok {
		return nil
	}
	values, err := abi.Unpack(f().Inputs, packed)
	if err != nil {
		return nil
	}
	return values
}

// spec is a call of f by its whole signature, which needs no ABI and so cannot be misread.
func (f function) spec(to common.Address, args ...string) call.Spec {
	return call.Spec{To: to.Hex(), Fn: f().String(), Args: args}
}

// permission is a spender's right to the sender's tokens, kept by the token or by Permit2.
type permission struct {
	token, spender common.Address
	inPermit2      bool
}

// largest returns the most that the permission can be given for.
func (p permission) largest() *big.Int {
	if p.inPermit2 {
		return common.MaxAddress.Big()
	}
	return common.MaxHash.Big()
}

// grant is a permission with its extent.
type grant struct {
	permission
	// amount is the token's id where it is an ERC-721.
	amount *big.Int
}

// spec is the call that makes the grant. Only Permit2 knows of expiry.
func (g grant) spec(expires uint64) call.Spec {
	if g.inPermit2 {
		return permit2Approve.spec(explain.Permit2Address(), g.token.Hex(), g.spender.Hex(), g.amount.String(), strconv.FormatUint(expires, 10))
	}
	return approve.spec(g.token, g.spender.Hex(), g.amount.String())
}

// revocation is the call that takes an approval back.
func revocation(a explain.Approval) call.Spec {
	token := common.HexToAddress(a.Asset)
	switch a.Kind {
	case explain.Operator:
		return setApprovalForAll.spec(token, a.Spender, "false")
	case explain.ERC721:
		return approve.spec(token, common.Address{}.Hex(), a.TokenID)
	default:
		return grant{permission: permission{token, common.HexToAddress(a.Spender), a.Kind == explain.Permit2}, amount: new(big.Int)}.spec(0)
	}
}
