package prepare

import (
	"math/big"
	"strconv"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/explain"
)

// The functions by which allowances are given and used.
var (
	approve           = function(abi.Lazy("function approve(address spender, uint256 amount)"))
	setApprovalForAll = function(abi.Lazy("function setApprovalForAll(address operator, bool approved)"))
	permit2Approve    = function(abi.Lazy("function approve(address token, address spender, uint160 amount, uint48 expiration)"))

	allowance           = function(abi.Lazy("allowance(address,address)"))
	transfer            = function(abi.Lazy("transfer(address,uint256)"))
	transferFrom        = function(abi.Lazy("transferFrom(address,address,uint256)"))
	safeTransferFrom    = function(abi.Lazy("safeTransferFrom(address,address,uint256)"))
	safeTransferFromTo  = function(abi.Lazy("safeTransferFrom(address,address,uint256,bytes)"))
	burnFrom            = function(abi.Lazy("burnFrom(address,uint256)"))
	permit2TransferFrom = function(abi.Lazy("transferFrom(address,address,uint160,address)"))
)

type function func() abi.Entry

// args returns the arguments in calldata if it calls f, and otherwise nil.
func (f function) args(calldata []byte) []any {
	values, _ := f().UnpackCall(calldata)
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
