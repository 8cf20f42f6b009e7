package inspect

import (
	"fmt"
	"sync"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

const (
	permitDetails = "(address token, uint160 amount, uint48 expiration, uint48 nonce)"
	permitSingle  = "(" + permitDetails + " details, address spender, uint256 sigDeadline) permit"
	permitBatch   = "(" + permitDetails + "[] details, address spender, uint256 sigDeadline) permit"
	poolKey       = "(address currency0, address currency1, uint24 fee, int24 tickSpacing, address hooks) poolKey"
	poolPath      = "(address currency, uint24 fee, int24 tickSpacing, address hooks, bytes hookData)[] path"
)

// commandSet gives the readings of each code. The one that explains most of the data is taken.
type commandSet map[byte][]abi.Entry

func commandsOf(signatures map[byte][]string) commandSet {
	set := commandSet{}
	for code, readings := range signatures {
		for _, signature := range readings {
			set[code] = append(set[code], abi.MustParse(signature))
		}
	}
	return set
}

// withHopPrices gives a swap's readings without and with the least prices that version 2.1 adds at the %s.
func withHopPrices(signature, typ string) []string {
	return []string{fmt.Sprintf(signature, ""), fmt.Sprintf(signature, ", "+typ+" minHopPriceX36")}
}

// routerSet holds the commands of Uniswap's Universal Router, versions 1.6 to 2.1. The marketplace
// commands of version 1 that version 2 gave other meanings are left as raw data.
var routerSet = sync.OnceValue(func() commandSet {
	return commandsOf(map[byte][]string{
		0x00: withHopPrices("V3_SWAP_EXACT_IN(address recipient, uint256 amountIn, uint256 amountOutMin, bytes path, bool payerIsUser%s)", "uint256[]"),
		0x01: withHopPrices("V3_SWAP_EXACT_OUT(address recipient, uint256 amountOut, uint256 amountInMax, bytes path, bool payerIsUser%s)", "uint256[]"),
		0x02: {"PERMIT2_TRANSFER_FROM(address token, address recipient, uint160 amount)"},
		0x03: {"PERMIT2_PERMIT_BATCH(" + permitBatch + ", bytes signature)"},
		0x04: {"SWEEP(address token, address recipient, uint256 amountMin)"},
		0x05: {"TRANSFER(address token, address recipient, uint256 amount)"},
		0x06: {"PAY_PORTION(address token, address recipient, uint256 bips)"},
		0x07: {"PAY_PORTION_FULL_PRECISION(address token, address recipient, uint256 portion)"},
		0x08: withHopPrices("V2_SWAP_EXACT_IN(address recipient, uint256 amountIn, uint256 amountOutMin, address[] path, bool payerIsUser%s)", "uint256[]"),
		0x09: withHopPrices("V2_SWAP_EXACT_OUT(address recipient, uint256 amountOut, uint256 amountInMax, address[] path, bool payerIsUser%s)", "uint256[]"),
		0x0a: {"PERMIT2_PERMIT(" + permitSingle + ", bytes signature)"},
		0x0b: {"WRAP_ETH(address recipient, uint256 amount)"},
		0x0c: {"UNWRAP_WETH(address recipient, uint256 amountMin)"},
		0x0d: {"PERMIT2_TRANSFER_FROM_BATCH((address from, address to, uint160 amount, address token)[] transfers)"},
		0x0e: {"BALANCE_CHECK_ERC20(address owner, address token, uint256 minBalance)"},
		0x10: {"V4_SWAP(bytes actions, bytes[] inputs)", "SEAPORT_V1_5(uint256 value, bytes data)"},
		0x13: {"V4_INITIALIZE_POOL(" + poolKey + ", uint160 sqrtPriceX96)"},
		0x15: {"OWNER_CHECK_721(address owner, address token, uint256 id)"},
		0x16: {"OWNER_CHECK_1155(address owner, address token, uint256 id, uint256 minBalance)"},
		0x17: {"SWEEP_ERC721(address token, address recipient, uint256 id)"},
		0x1d: {"SWEEP_ERC1155(address token, address recipient, uint256 id, uint256 amount)"},
		0x20: {"SEAPORT_V1_4(uint256 value, bytes data)"},
		0x21: {"EXECUTE_SUB_PLAN(bytes commands, bytes[] inputs)"},
		0x22: {"APPROVE_ERC20(address token, uint8 spender)"},
	})
})

// v4Set holds the actions within a V4_SWAP.
var v4Set = sync.OnceValue(func() commandSet {
	return commandsOf(map[byte][]string{
		0x06: withHopPrices("SWAP_EXACT_IN_SINGLE(("+poolKey+", bool zeroForOne, uint128 amountIn, uint128 amountOutMin%s, bytes hookData) swap)", "uint256"),
		0x07: withHopPrices("SWAP_EXACT_IN((address currencyIn, "+poolPath+"%s, uint128 amountIn, uint128 amountOutMin) swap)", "uint256[]"),
		0x08: withHopPrices("SWAP_EXACT_OUT_SINGLE(("+poolKey+", bool zeroForOne, uint128 amountOut, uint128 amountInMax%s, bytes hookData) swap)", "uint256"),
		0x09: withHopPrices("SWAP_EXACT_OUT((address currencyOut, "+poolPath+"%s, uint128 amountOut, uint128 amountInMax) swap)", "uint256[]"),
		0x0b: {"SETTLE(address currency, uint256 amount, bool payerIsUser)"},
		0x0c: {"SETTLE_ALL(address currency, uint256 maxAmount)"},
		0x0e: {"TAKE(address currency, address recipient, uint256 amount)"},
		0x0f: {"TAKE_ALL(address currency, uint256 minAmount)"},
		0x10: {"TAKE_PORTION(address currency, address recipient, uint256 bips)"},
	})
})

func routerCommands(n *node, args record) []*node {
	const allowRevert = 0x80
	codes := args.bytes("commands")
	plain := make([]byte, len(codes))
	for i, code := range codes {
		plain[i] = code &^ allowRevert
	}
	commands := routerSet().read(n, plain, args["inputs"].([]any))
	for i, c := range commands {
		c.mayFail = codes[i]&allowRevert != 0
	}
	return commands
}

func (set commandSet) read(n *node, codes []byte, inputs []any) []*node {
	if len(codes) != len(inputs) {
		n.unread = fmt.Sprintf("it has %d commands but %d inputs", len(codes), len(inputs))
	}
	var commands []*node
	for i := range min(len(codes), len(inputs), maxNodes+1) {
		c := &node{caller: n.caller, to: n.to, data: inputs[i].([]byte), command: true}
		for _, entry := range set[codes[i]] {
			if values, extra, err := explain.Fit(entry.Inputs, c.data); err == nil && (c.match == nil || len(extra) < len(c.match.Extra)) {
				c.match = &explain.Match{Entry: entry, Confidence: resolve.Named, Values: values, Extra: extra}
			}
		}
		if c.match == nil {
			c.match = &explain.Match{Kind: abi.Function, Name: fmt.Sprintf("COMMAND_0x%02x", codes[i]), Confidence: resolve.Inferred, Extra: c.data}
			c.unread = "it is a router command that we do not know"
		}
		commands = append(commands, c)
	}
	return commands
}

// commandCalls opens the commands that carry more commands.
func commandCalls(n *node) []*node {
	switch args := recordOf(n.match.Inputs, n.match.Values); n.match.Name {
	case "EXECUTE_SUB_PLAN":
		return routerCommands(n, args)
	case "V4_SWAP":
		return v4Set().read(n, args.bytes("actions"), args["inputs"].([]any))
	default:
		return nil
	}
}
