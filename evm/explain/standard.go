package explain

import (
	"encoding/binary"
	"math/big"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// selector is the first four bytes of calldata.
type selector uint32

const (
	selTransfer           selector = 0xa9059cbb
	selTransferFrom       selector = 0x23b872dd
	selSafeTransfer       selector = 0x42842e0e
	selSafeTransferData   selector = 0xb88d4fde
	selTransfer1155       selector = 0xf242432a
	selBatchTransfer1155  selector = 0x2eb2c2d6
	selApprove            selector = 0x095ea7b3
	selIncreaseAllowance  selector = 0x39509351
	selDecreaseAllowance  selector = 0xa457c2d7
	selSetApprovalForAll  selector = 0xa22cb465
	selBalanceOf          selector = 0x70a08231
	selBalanceOf1155      selector = 0x00fdd58e
	selOwnerOf            selector = 0x6352211e
	selGetApproved        selector = 0x081812fc
	selAllowance          selector = 0xdd62ed3e
	selPermit2Allowance   selector = 0x927da105
	selPermit2Transfer    selector = 0x36c78516
	selIsApprovedForAll   selector = 0xe985e9c5
	selSymbol             selector = 0x95d89b41
	selDecimals           selector = 0x313ce567
	selTotalSupply        selector = 0x18160ddd
	selOwner              selector = 0x8da5cb5b
	selPendingOwner       selector = 0xe30c3978
	selAdmin              selector = 0xf851a440
	selImplementation     selector = 0x5c60da1b
	selHasRole            selector = 0x91d14854
	selExecTransaction    selector = 0x6a761202
	selExecFromModule     selector = 0x468721a7
	selExecFromModuleData selector = 0x5229073f
	selMultiSend          selector = 0x8d80ff0a
	selPanic              selector = 0x4e487b71
)

func selectorOf(data []byte) selector {
	if len(data) < 4 {
		return 0
	}
	return selector(binary.BigEndian.Uint32(data))
}

// probe builds a call whose arguments are all single words.
func (s selector) probe(to common.Address, args ...common.Hash) fork.Probe {
	data := binary.BigEndian.AppendUint32(make([]byte, 0, 4+32*len(args)), uint32(s))
	for _, arg := range args {
		data = append(data, arg[:]...)
	}
	return fork.Probe{To: to, Data: data}
}

// standardEntries are the declarations whose meaning this package knows, with the parameter names
// of their standards.
var standardEntries = sync.OnceValue(func() abi.ABI {
	var entries abi.ABI
	for _, signature := range []string{
		"function transfer(address to, uint256 amount) returns (bool)",
		"function transferFrom(address from, address to, uint256 amount) returns (bool)",
		"function approve(address spender, uint256 amount) returns (bool)",
		"function setApprovalForAll(address operator, bool approved)",
		"function balanceOf(address account) view returns (uint256)",
		"function allowance(address owner, address spender) view returns (uint256)",
		"error Error(string message)",
		"error Panic(uint256 code)",
		"error ERC20InsufficientAllowance(address spender, uint256 allowance, uint256 needed)",
		"error ERC20InsufficientBalance(address sender, uint256 balance, uint256 needed)",
		"error FailedOp(uint256 opIndex, string reason)",
		"event Transfer(address indexed from, address indexed to, uint256 value)",
		"event Transfer(address indexed from, address indexed to, uint256 indexed tokenId)",
		"event TransferSingle(address indexed operator, address indexed from, address indexed to, uint256 id, uint256 value)",
		"event TransferBatch(address indexed operator, address indexed from, address indexed to, uint256[] ids, uint256[] values)",
		"event Deposit(address indexed account, uint256 amount)",
		"event Withdrawal(address indexed account, uint256 amount)",
		"event LogTransfer(address indexed token, address indexed from, address indexed to, uint256 amount, uint256 input1, uint256 input2, uint256 output1, uint256 output2)",
		"event Approval(address indexed owner, address indexed spender, uint256 value)",
		"event Approval(address indexed owner, address indexed approved, uint256 indexed tokenId)",
		"event ApprovalForAll(address indexed owner, address indexed operator, bool approved)",
		"event Approval(address indexed owner, address indexed token, address indexed spender, uint160 amount, uint48 expiration)",
		"event Permit(address indexed owner, address indexed token, address indexed spender, uint160 amount, uint48 expiration, uint48 nonce)",
		"event Lockdown(address indexed owner, address token, address spender)",
		"event OwnershipTransferred(address indexed previousOwner, address indexed newOwner)",
		"event OwnershipTransferStarted(address indexed previousOwner, address indexed newOwner)",
		"event RoleGranted(bytes32 indexed role, address indexed account, address indexed sender)",
		"event RoleRevoked(bytes32 indexed role, address indexed account, address indexed sender)",
		"event Upgraded(address indexed implementation)",
		"event BeaconUpgraded(address indexed beacon)",
		"event AdminChanged(address previousAdmin, address newAdmin)",
		"event DiamondCut((address facet, uint8 action, bytes4[] selectors)[] cuts, address init, bytes data)",
		"event AddedOwner(address indexed owner)",
		"event RemovedOwner(address indexed owner)",
		"event ChangedThreshold(uint256 threshold)",
		"event EnabledModule(address indexed module)",
		"event DisabledModule(address indexed module)",
		"event ChangedGuard(address indexed guard)",
		"event ChangedFallbackHandler(address indexed handler)",
		"event ExecutionSuccess(bytes32 indexed txHash, uint256 payment)",
		"event ExecutionFailure(bytes32 indexed txHash, uint256 payment)",
		"event ExecutionFromModuleSuccess(address indexed module)",
		"event ExecutionFromModuleFailure(address indexed module)",
		"event UserOperationEvent(bytes32 indexed userOpHash, address indexed sender, address indexed paymaster, uint256 nonce, bool success, uint256 actualGasCost, uint256 actualGasUsed)",
		"event UserOperationRevertReason(bytes32 indexed userOpHash, address indexed sender, uint256 nonce, bytes revertReason)",
		"event PostOpRevertReason(bytes32 indexed userOpHash, address indexed sender, uint256 nonce, bytes revertReason)",
	} {
		entries = append(entries, abi.MustParse(signature))
	}
	return entries
})

var standards = sync.OnceValue(func() index { return indexOf(standardEntries()) })

// eventName returns the name of a standard event, or "".
func eventName(log fork.Log) string {
	if len(log.Topics) == 0 {
		return ""
	}
	if entries := standards().events[log.Topics[0]]; len(entries) > 0 {
		return entries[0].Name
	}
	return ""
}

// eventWords returns a log's topics, but for the first, and then its first data words. Where the
// indexed parameters come first, that is its arguments in order, however many are indexed: old
// tokens and Safes index fewer than today's.
func eventWords(log fork.Log) []common.Hash {
	words := append([]common.Hash(nil), log.Topics[1:]...)
	for i := 0; i < len(log.Data)/32 && i < 8; i++ {
		words = append(words, abi.Word(log.Data, i))
	}
	return words
}

func argument(calldata []byte, i int) common.Hash { return abi.Word(calldata[4:], i) }

func addressIn(word common.Hash) common.Address { return common.Address(word[12:]) }

func wordOf(a common.Address) common.Hash { return common.BytesToHash(a[:]) }

// looksLikeAddress tells an address from the small numbers and hashes that also serve as keys.
func looksLikeAddress(word common.Hash) bool {
	return [12]byte(word[:12]) == [12]byte{} && !isSmall(word)
}

func isSmall(word common.Hash) bool { return [24]byte(word[:24]) == [24]byte{} }

// isPrecompile covers the addresses that Ethereum and its rollups keep for built-in code.
func isPrecompile(a common.Address) bool {
	return [18]byte(a[:18]) == [18]byte{} && a[18] <= 1 && a != common.Address{}
}

func positive(n *big.Int) bool { return n != nil && n.Sign() > 0 }

// Permit2Address returns where Uniswap's Permit2 lives on the chains that have it.
func Permit2Address() common.Address {
	return common.HexToAddress("0x000000000022D473030F116dDEE9F6B43aC78BA3")
}

// IsMultiSend reports whether a is a canonical deployment of Safe's MultiSend or
// MultiSendCallOnly, versions 1.3.0 and 1.4.1, which a Safe batches through by delegatecall.
func IsMultiSend(a common.Address) bool {
	switch a.Hex() {
	case "0xA238CBeb142c10Ef7Ad8442C6D1f9E89e07e7761", "0x998739BFdAAdde7C933B942a68053933098f9EDa",
		"0x40A2aCCbd92BCA938b02010E17A5b8929b49130D", "0xA1dabEF33b3B82c7814B6D82A79e50F4AC44102B",
		"0x38869bf66a61cF6bDB996A6aE40D5853Fd43B526", "0x9641d764fc13c8B624c04430C7356C1C7C8102e2":
		return true
	default:
		return false
	}
}

// coinLoggers are the addresses in whose name nodes log movements of the chain's own coin:
// EIP-7708's, eth_simulateV1's, Polygon's and zkSync's. None is a token.
var coinLoggers = sync.OnceValue(func() map[common.Address]bool {
	return map[common.Address]bool{
		common.HexToAddress("0xfffffffffffffffffffffffffffffffffffffffe"): true,
		common.HexToAddress("0xeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee"): true,
		common.HexToAddress("0x1010"):                                     true,
		common.HexToAddress("0x800a"):                                     true,
	}
})

// controlSlot is a storage slot with a fixed meaning.
type controlSlot struct{ kind, label string }

var controlSlots = sync.OnceValue(func() map[common.Hash]controlSlot {
	slot := common.HexToHash
	return map[common.Hash]controlSlot{
		slot("0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc"): {ControlImplementation, "eip1967.implementation"},
		slot("0xb53127684a568b3173ae13b9f8a6016e243e63b6e8ee1178d6a717850b5d6103"): {ControlAdmin, "eip1967.admin"},
		slot("0xa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50"): {ControlBeacon, "eip1967.beacon"},
		slot("0x7050c9e0f4ca769c69bd3a8ef740bc37934f8e2c036e5a723fd8ee048ed3f8c3"): {ControlImplementation, "zeppelinos.implementation"},
		slot("0x10d6a54a4754c8869d6886b5f5d7fbfa5b4522237ea5c60d11bc4e7a1ff9390b"): {ControlAdmin, "zeppelinos.admin"},
		slot("0xc5f16f0fcc639fa48a6947836d9850f504798523bf8c9a3a87d5876cf622bcf7"): {ControlImplementation, "eip1822.implementation"},
		slot("0x4a204f620c8c5ccdca3fd54d003badd85ba500436a431f0cbda4f558c93c34c8"): {ControlSafeGuard, "safe.guard"},
		slot("0x6c9a6c4a39284e37ed1cf53d337577d14212a4870fb976a4366c693b939918d5"): {ControlSafeFallback, "safe.fallbackHandler"},
	}
})
