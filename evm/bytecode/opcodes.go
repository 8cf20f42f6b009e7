package bytecode

// The opcodes that the analysis tells apart. They are declared here because go-ethereum keeps
// its own in the package of the whole EVM.
const (
	opStop           = 0x00
	opAdd            = 0x01
	opMul            = 0x02
	opSub            = 0x03
	opDiv            = 0x04
	opSdiv           = 0x05
	opMod            = 0x06
	opSmod           = 0x07
	opAddmod         = 0x08
	opMulmod         = 0x09
	opExp            = 0x0a
	opSignextend     = 0x0b
	opLt             = 0x10
	opGt             = 0x11
	opSlt            = 0x12
	opSgt            = 0x13
	opEq             = 0x14
	opIszero         = 0x15
	opAnd            = 0x16
	opOr             = 0x17
	opXor            = 0x18
	opNot            = 0x19
	opByte           = 0x1a
	opShl            = 0x1b
	opShr            = 0x1c
	opSar            = 0x1d
	opClz            = 0x1e
	opKeccak         = 0x20
	opAddress        = 0x30
	opBalance        = 0x31
	opOrigin         = 0x32
	opCaller         = 0x33
	opCallvalue      = 0x34
	opCalldataload   = 0x35
	opCalldatasize   = 0x36
	opCalldatacopy   = 0x37
	opCodesize       = 0x38
	opCodecopy       = 0x39
	opGasprice       = 0x3a
	opExtcodesize    = 0x3b
	opExtcodecopy    = 0x3c
	opReturndatasize = 0x3d
	opReturndatacopy = 0x3e
	opExtcodehash    = 0x3f
	opBlockhash      = 0x40
	opCoinbase       = 0x41
	opTimestamp      = 0x42
	opNumber         = 0x43
	opPrevrandao     = 0x44
	opGaslimit       = 0x45
	opChainid        = 0x46
	opSelfbalance    = 0x47
	opBasefee        = 0x48
	opBlobhash       = 0x49
	opBlobbasefee    = 0x4a
	opPop            = 0x50
	opMload          = 0x51
	opMstore         = 0x52
	opMstore8        = 0x53
	opSload          = 0x54
	opSstore         = 0x55
	opJump           = 0x56
	opJumpi          = 0x57
	opPC             = 0x58
	opMsize          = 0x59
	opGas            = 0x5a
	opJumpdest       = 0x5b
	opTload          = 0x5c
	opTstore         = 0x5d
	opMcopy          = 0x5e
	opPush0          = 0x5f
	opPush1          = 0x60
	opPush2          = 0x61
	opPush4          = 0x63
	opPush8          = 0x67
	opPush20         = 0x73
	opPush32         = 0x7f
	opDup1           = 0x80
	opDup16          = 0x8f
	opSwap1          = 0x90
	opSwap16         = 0x9f
	opLog0           = 0xa0
	opLog4           = 0xa4
	opCreate         = 0xf0
	opCall           = 0xf1
	opCallcode       = 0xf2
	opReturn         = 0xf3
	opDelegatecall   = 0xf4
	opCreate2        = 0xf5
	opStaticcall     = 0xfa
	opRevert         = 0xfd
	opSelfdestruct   = 0xff
)

// Tron's build of solc checks the first two beside CALLVALUE, in every function that takes no coin.
const (
	opCalltokenvalue = 0xd2
	opCalltokenid    = 0xd3
	opIscontract     = 0xd4
)

// Sources of values that no single opcode stands for. They use unassigned opcodes.
const (
	opFirstWord = 0x0c // calldata bytes 0 to 31
	opSelector  = 0x0d // calldata bytes 0 to 3, as a number
)

// shape is what an opcode does to the stack, and to the world.
type shape struct {
	valid        bool
	pops, pushes uint8
	effect       effect
}

// opcodeShapes lists the shape of every opcode.
func opcodeShapes() (shapes [256]shape) {
	set := func(pops, pushes int, effect effect, ops ...int) {
		for _, op := range ops {
			shapes[op] = shape{true, uint8(pops), uint8(pushes), effect}
		}
	}
	set(0, 0, 0, opStop, opJumpdest)
	set(2, 1, 0, opAdd, opMul, opSub, opDiv, opSdiv, opMod, opSmod, opExp, opSignextend, opLt, opGt, opSlt, opSgt,
		opEq, opAnd, opOr, opXor, opByte, opShl, opShr, opSar, opKeccak)
	set(3, 1, 0, opAddmod, opMulmod)
	set(1, 1, 0, opIszero, opNot, opClz, opCalldataload, opMload)
	set(0, 1, 0, opCallvalue, opCalldatasize, opCodesize, opReturndatasize, opPC, opMsize, opGas, opCalltokenvalue, opCalltokenid)
	set(0, 1, readsContext, opAddress, opOrigin, opCaller, opGasprice, opCoinbase, opTimestamp, opNumber,
		opPrevrandao, opGaslimit, opChainid, opSelfbalance, opBasefee, opBlobbasefee)
	set(1, 1, readsContext, opBalance, opExtcodesize, opExtcodehash, opBlockhash, opBlobhash, opIscontract)
	set(4, 0, readsContext, opExtcodecopy)
	set(1, 1, readsStorage, opSload, opTload)
	set(2, 0, writesStorage, opSstore, opTstore)
	set(3, 0, 0, opCalldatacopy, opCodecopy, opReturndatacopy, opMcopy)
	set(1, 0, 0, opPop, opJump)
	set(2, 0, 0, opMstore, opMstore8, opJumpi, opReturn, opRevert)
	set(3, 1, creates, opCreate)
	set(4, 1, creates, opCreate2)
	set(7, 1, 0, opCall)
	set(6, 1, 0, opStaticcall)
	set(7, 1, delegates, opCallcode)
	set(6, 1, delegates, opDelegatecall)
	set(1, 0, destroys, opSelfdestruct)
	for n := range 33 {
		set(0, 1, 0, opPush0+n)
	}
	for n := range 16 {
		set(n+1, n+2, 0, opDup1+n)
		set(n+2, n+2, 0, opSwap1+n)
	}
	for n := range 5 {
		set(n+2, 0, logs, opLog0+n)
	}
	return shapes
}

// pushWidth is the number of bytes of data that follow op.
func pushWidth(op byte) int {
	if op < opPush1 || op > opPush32 {
		return 0
	}
	return int(op - opPush0)
}
