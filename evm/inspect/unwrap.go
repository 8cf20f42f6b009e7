package inspect

import (
	"fmt"
	"math/big"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
)

// Limits on unwrapping, above any real batch. What lies beyond is reported as a risk.
const (
	maxNodes = 1000
	maxDepth = 12
)

// node is one call of a request, or one command of a router.
type node struct {
	// caller and to are zero where they are not known.
	caller, to common.Address
	value      *big.Int
	data       []byte
	// delegate is set when to's code runs as caller, and batched when it is a contract's call to itself.
	delegate, batched bool
	mayFail, creates  bool
	// anywhere is set when the request does not say what is called.
	anywhere bool
	// deferred is set in and below a call that is only scheduled.
	deferred bool
	// nonce marks an ERC-4337 operation.
	nonce *big.Int
	// command marks a router's command, whose match is made while unwrapping.
	command  bool
	match    *explain.Match
	children []*node
	// unread is what could not be unwrapped, and why.
	unread string
	// outcome is what the simulation showed.
	success *bool
	reason  string
}

// account returns the account whose storage and balance the call's code uses.
func (n *node) account() common.Address {
	if n.delegate {
		return n.caller
	}
	return n.to
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

// wrapper is a function that carries other calls.
type wrapper struct {
	abi.Entry
	open func(n *node, args record) []*node
}

const (
	safeCall      = "address to, uint256 value, bytes data, uint8 operation"
	parallelCalls = "address[] to, uint256[] value, bytes[] data"
	compoundCall  = "(address to, uint256 value, string signature, bytes data, uint256 eta)"

	userOperation       = "(address sender, uint256 nonce, bytes initCode, bytes callData, uint256 callGasLimit, uint256 verificationGasLimit, uint256 preVerificationGas, uint256 maxFeePerGas, uint256 maxPriorityFeePerGas, bytes paymasterAndData, bytes signature)"
	packedUserOperation = "(address sender, uint256 nonce, bytes initCode, bytes callData, bytes32 accountGasLimits, uint256 preVerificationGas, bytes32 gasFees, bytes paymasterAndData, bytes signature)"
)

// wrappers name their parameters alike, so that few functions read them all.
var wrappers = sync.OnceValue(func() map[[4]byte]wrapper {
	all := map[[4]byte]wrapper{}
	add := func(open func(*node, record) []*node, signatures ...string) {
		for _, signature := range signatures {
			entry := abi.MustParse(signature)
			all[entry.Selector()] = wrapper{entry, open}
		}
	}
	add(selfCalls, "multicall(bytes[] data)", "multicall(uint256 deadline, bytes[] data)", "multicall(bytes32 previousBlockhash, bytes[] data)")
	add(plainCalls,
		// Multicall3
		"aggregate((address to, bytes data)[] calls)",
		"blockAndAggregate((address to, bytes data)[] calls)",
		"tryAggregate(bool requireSuccess, (address to, bytes data)[] calls)",
		"tryBlockAndAggregate(bool requireSuccess, (address to, bytes data)[] calls)",
		"aggregate3((address to, bool allowFailure, bytes data)[] calls)",
		"aggregate3Value((address to, bool allowFailure, uint256 value, bytes data)[] calls)",
		// Safe and its ERC-4337 module
		"execTransaction("+safeCall+", uint256 safeTxGas, uint256 baseGas, uint256 gasPrice, address gasToken, address refundReceiver, bytes signatures)",
		"execTransactionFromModule("+safeCall+")", "execTransactionFromModuleReturnData("+safeCall+")",
		"executeUserOp("+safeCall+")", "executeUserOpWithErrorString("+safeCall+")",
		// Smart accounts
		"execute(address to, uint256 value, bytes data)", "execute("+safeCall+")",
		"executeBatch(address[] to, bytes[] data)", "executeBatch("+parallelCalls+")",
		"executeBatch((address to, uint256 value, bytes data)[] calls)",
		// Timelocks and governors
		"execute(address to, uint256 value, bytes data, bytes32 predecessor, bytes32 salt)",
		"executeBatch("+parallelCalls+", bytes32 predecessor, bytes32 salt)",
		"execute("+parallelCalls+", bytes32 descriptionHash)", "executeTransaction"+compoundCall,
	)
	add(scheduledCalls,
		"schedule(address to, uint256 value, bytes data, bytes32 predecessor, bytes32 salt, uint256 delay)",
		"scheduleBatch("+parallelCalls+", bytes32 predecessor, bytes32 salt, uint256 delay)",
		"propose("+parallelCalls+", string description)", "queue("+parallelCalls+", bytes32 descriptionHash)",
		"propose(address[] to, uint256[] value, string[] signature, bytes[] data, string description)",
		"queueTransaction"+compoundCall,
	)
	add(multiSend, "multiSend(bytes transactions)")
	for _, op := range []string{userOperation, packedUserOperation} {
		add(userOperations, "handleOps("+op+"[] ops, address beneficiary)",
			"handleAggregatedOps(("+op+"[] ops, address aggregator, bytes signature)[] groups, address beneficiary)")
	}
	add(modularCalls, "execute(bytes32 mode, bytes executionData)", "executeFromExecutor(bytes32 mode, bytes executionData)")
	add(routerCommands, "execute(bytes commands, bytes[] inputs)", "execute(bytes commands, bytes[] inputs, uint256 deadline)")
	add(upgradeCall, "upgradeToAndCall(address implementation, bytes data)", "upgradeAndCall(address proxy, address implementation, bytes data)")
	return all
})

// unwrap finds the calls within n. left is the number of nodes that may still be made.
func unwrap(n *node, depth int, left *int) {
	var children []*node
	switch {
	case n.command:
		children = commandCalls(n)
	case len(n.data) == 0: // a message may list calls with nothing around them
		children, n.children = n.children, nil
	case len(n.data) >= 4:
		w, ok := wrappers()[[4]byte(n.data)]
		if !ok {
			return
		}
		values, extra, err := explain.Fit(w.Inputs, n.data[4:])
		if err != nil {
			n.unread = "its calldata does not fit " + w.Name
			return
		}
		n.match = &explain.Match{Entry: w.Entry, Values: values, Extra: extra}
		children = w.open(n, recordOf(w.Inputs, values))
	}
	if depth == maxDepth && len(children) > 0 {
		n.unread = fmt.Sprintf("calls nest more than %d deep", maxDepth)
		return
	}
	for i, child := range children {
		if *left--; *left < 0 {
			n.unread = fmt.Sprintf("%d of its calls are beyond the limit of %d", len(children)-i, maxNodes)
			return
		}
		child.deferred = child.deferred || n.deferred
		n.children = append(n.children, child)
		unwrap(child, depth+1, left)
	}
}

func selfCalls(n *node, args record) []*node {
	var calls []*node
	for _, data := range args["data"].([]any) {
		calls = append(calls, &node{caller: n.caller, to: n.to, data: data.([]byte), delegate: n.delegate, batched: true, anywhere: n.anywhere})
	}
	return calls
}

// plainCalls reads one call, a list of them, or parallel arrays of their parts.
func plainCalls(n *node, args record) []*node {
	list := []record{args}
	if _, isList := args["calls"]; isList {
		list = args.list("calls")
	} else if targets, parallel := args["to"].([]any); parallel {
		list = make([]record, len(targets))
		for i := range list {
			list[i] = record{}
			for name, column := range args {
				if cells, ok := column.([]any); ok && i < len(cells) {
					list[i][name] = cells[i]
				}
			}
		}
	}
	var calls []*node
	for _, c := range list {
		data := c.bytes("data")
		if signature, _ := c["signature"].(string); signature != "" { // Compound keeps the selector apart
			data = append(crypto.Keccak256([]byte(signature))[:4], data...)
		}
		calls = append(calls, &node{
			caller: n.account(), to: c.address("to"), value: c.number("value"), data: data,
			delegate: c.number("operation").Sign() != 0, mayFail: c["allowFailure"] == true || args["requireSuccess"] == false,
		})
	}
	return calls
}

func scheduledCalls(n *node, args record) []*node {
	calls := plainCalls(n, args)
	for _, c := range calls {
		c.deferred = true
	}
	return calls
}

// multiSend reads calls packed as operation (1 byte), to (20), value (32), length (32) and data.
func multiSend(n *node, args record) []*node {
	const head = 85
	var calls []*node
	for packed := args.bytes("transactions"); len(packed) > 0; {
		length := new(big.Int).SetBytes(packed[min(53, len(packed)):min(head, len(packed))])
		if len(packed) < head || length.Cmp(big.NewInt(int64(len(packed)-head))) > 0 {
			n.unread = fmt.Sprintf("its last %d bytes are no whole call", len(packed))
			break
		}
		end := head + int(length.Int64())
		c := &node{caller: n.account(), to: common.Address(packed[1:21]), value: new(big.Int).SetBytes(packed[21:53]), data: packed[head:end], delegate: packed[0] != 0}
		calls, packed = append(calls, c), packed[end:]
	}
	return calls
}

func userOperations(n *node, args record) []*node {
	var calls []*node
	for _, group := range args.list("groups") {
		calls = append(calls, userOperations(n, group)...)
	}
	for _, op := range args.list("ops") {
		calls = append(calls, &node{caller: n.to, to: op.address("sender"), data: op.bytes("callData"), nonce: op.number("nonce"), mayFail: true})
	}
	return calls
}

// modularCalls reads the executions of ERC-7579 and ERC-7821 accounts. The mode's first byte says
// how they are packed, and its second whether they may fail.
func modularCalls(n *node, args record) []*node {
	const single, batch, delegate = 0x00, 0x01, 0xff
	mode, data := args.bytes("mode"), args.bytes("executionData")
	var calls []*node
	switch {
	case mode[0] == single && len(data) >= 52:
		calls = []*node{{caller: n.account(), to: common.Address(data[:20]), value: new(big.Int).SetBytes(data[20:52]), data: data[52:]}}
	case mode[0] == delegate && len(data) >= 20:
		calls = []*node{{caller: n.account(), to: common.Address(data[:20]), data: data[20:], delegate: true}}
	case mode[0] == batch:
		entry := abi.MustParse("batch((address to, uint256 value, bytes data)[] calls)")
		if values, err := abi.Unpack(entry.Inputs, data); err == nil {
			calls = plainCalls(n, recordOf(entry.Inputs, values))
			break
		}
		fallthrough
	default:
		n.unread = "its mode of execution is unknown"
	}
	for _, c := range calls {
		if c.mayFail = mode[1] == 1; c.to == (common.Address{}) && !c.delegate {
			c.to = n.account()
		}
	}
	return calls
}

func upgradeCall(n *node, args record) []*node {
	if len(args.bytes("data")) == 0 {
		return nil
	}
	return []*node{{caller: n.account(), to: args.address("implementation"), data: args.bytes("data"), batched: true}}
}
