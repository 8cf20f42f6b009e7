package bytecode_test

import (
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func compareCompiled(t *testing.T, source string, settings map[string]any) {
	t.Helper()
	artifact := testchain.CompileWith(t, source, settings)["C"]
	compare(t, lines(must.Get(bytecode.Analyze(artifact.Runtime))), lines(expected(must.Get(abi.Parse(artifact.ABI)))))
}

func TestUnoptimisedDecodersShowTypes(t *testing.T) {
	compareCompiled(t, `contract C {
		uint256 total; int256 drift; bytes32 root;
		function show(uint256 n, int256 d, bytes32 h) external { total += n; drift += d; if (h == keccak256(msg.data)) root = h; }
		function unused(bytes32, int256, uint256, bytes32) external { total++; }
	}`, map[string]any{"optimizer": map[string]any{"enabled": false}})
}

func TestSoleStaticStruct(t *testing.T) {
	compareCompiled(t, `contract C {
		struct S { address to; uint96 amount; }
		mapping(address => uint96) owed;
		function lazy(S calldata s) external { owed[s.to] = s.amount; }
		function copied(S memory s) external { owed[s.to] += s.amount; }
		struct Outer { uint32 chain; S inner; }
		function lazyOuter(Outer calldata o) external { S memory s = o.inner; owed[s.to] = s.amount / o.chain; }
		function copiedOuter(Outer memory o) external { owed[o.inner.to] = o.inner.amount * o.chain; }
		function beside(S memory s, uint32 chain) external { owed[s.to] = s.amount % chain; }
		function loose(address to, uint96 amount) external { owed[to] -= amount; }
	}`, nil)
}

func TestHabitsSettleUnusedWords(t *testing.T) {
	compareCompiled(t, `interface T {
		function permit(address, address, uint256, uint256, uint8, bytes32, bytes32) external;
	}
	contract C {
		function relay(T token, address owner, uint256 amount, uint256 deadline, uint8 v, bytes32 r, bytes32 s) external {
			token.permit(owner, address(this), amount, deadline, v, r, s);
		}
	}`, nil)
}

func TestStructsAreCompletedByOtherFunctions(t *testing.T) {
	compareCompiled(t, `contract C {
		struct Order { address maker; bytes data; uint64 expiry; bool open; }
		mapping(address => uint64) expiry; bool open;
		function whole(Order calldata o) external { expiry[o.maker] = o.expiry; open = o.open; (open,) = o.maker.call(o.data); }
		function part(Order calldata o) external { delete expiry[o.maker]; }
	}`, nil)
}

func TestDynamicStructStaysDynamicIfItsTailIsUnread(t *testing.T) {
	compareCompiled(t, `contract C {
		struct Call { address to; bytes data; }
		address last;
		function note(Call calldata c) external { last = c.to; }
	}`, nil)
}

func TestWordsThatAreHashedAlikeHaveOneType(t *testing.T) {
	compareCompiled(t, `contract C {
		mapping(bytes32 => bool) seen;
		function id(int256 delta, address who) private pure returns (bytes32) { return keccak256(abi.encode(delta, who)); }
		function mark(int256 delta) external { require(delta < 0); seen[id(delta, msg.sender)] = true; }
		function clear(int256 delta, address who) external { seen[id(delta, who)] = false; }
	}`, nil)
}

func TestEnumsAreReturnedAsBytes(t *testing.T) {
	const source = `contract C {
		enum State { Open, Paid, Closed }
		mapping(address => State) public state;
		function pay(address who) external returns (uint256) { State was = state[who]; state[who] = State.Paid; return uint256(was); }
	}`
	compareCompiled(t, source, nil)
	compareCompiled(t, source, map[string]any{"optimizer": map[string]any{"enabled": false}})
}

func TestWordsAreFollowedIntoLowLevelCalls(t *testing.T) {
	compareCompiled(t, `contract C {
		function send(address to, int256 delta) private { (bool ok,) = to.call(abi.encodeWithSignature("move(int256)", delta)); require(ok); }
		function lower(address to, int256 delta) external { require(delta < 0); send(to, delta); }
		function move(address to, int256 delta) external { send(to, delta); }
	}`, map[string]any{"evmVersion": "paris"})
}

func TestZeroIsANumberWhereNoHashIsAKey(t *testing.T) {
	compareCompiled(t, `contract C { uint256 public constant FEE = 0; }`, nil)
	compareCompiled(t, `contract C {
		bytes32 public constant NONE = 0;
		mapping(bytes32 => bool) public seen;
		function mark() external { seen[keccak256(msg.data)] = true; }
	}`, nil)
}

func TestVyperStorageIsTypedByItsUse(t *testing.T) {
	for want, use := range map[string]string{
		"bool":    "0x01 PUSH0 SSTORE",
		"uint256": "0x01 PUSH0 SSTORE PUSH0 SLOAD 0x02 ADD PUSH0 SSTORE",
		"address": "PUSH0 PUSH0 PUSH0 PUSH0 PUSH0 SLOAD GAS STATICCALL",
		"bytes32": "PUSH0 SLOAD 0x04 CALLDATALOAD XOR @end JUMPI",
	} {
		got := must.Get(bytecode.Analyze(assemble(loadSelector + "0x11111111 DUP2 XOR @other JUMPI PUSH0 SLOAD 0x60 MSTORE 0x20 0x60 RETURN " +
			"other: 0x22222222 DUP2 XOR @end JUMPI " + use + " STOP end: PUSH0 PUSH0 REVERT")))
		if got.Compiler != "vyper" || got.Functions[0].Outputs != want {
			t.Errorf("%s: got %+v", want, got)
		}
	}
}

// These follow the code of compilers that the tests cannot run.
func TestOldCompilersArguments(t *testing.T) {
	const mask = "0xffffffffffffffffffffffffffffffffffffffff AND "
	for name, c := range map[string]struct{ source, want string }{
		"solc 0.3 stores an address as it comes": {want: "address", source: "0x60 0x40 MSTORE 0xe0 0x02 EXP 0x00 CALLDATALOAD DIV " +
			"0x11111111 DUP2 EQ @set JUMPI 0x22222222 DUP2 EQ @get JUMPI STOP " +
			"set: 0x04 CALLDATALOAD 0x00 SSTORE STOP get: 0x00 SLOAD " + mask + "0x60 MSTORE 0x20 0x60 RETURN"},
		"solc 0.7 loops over a fixed array of dynamic elements": {want: "bytes[3]", source: "0x80 0x40 MSTORE " + loadSelector +
			"0x11111111 EQ @f JUMPI fail: PUSH0 PUSH0 REVERT end: STOP body: JUMP " +
			"f: @end @body 0x20 0x04 CALLDATASIZE SUB SLT @fail JUMPI 0x04 CALLDATALOAD 0x04 ADD PUSH0 " +
			"loop: 0x03 DUP2 LT ISZERO @done JUMPI DUP2 DUP2 0x20 MUL ADD CALLDATALOAD DUP3 ADD " +
			"DUP1 CALLDATALOAD SWAP1 0x20 ADD 0x80 CALLDATACOPY 0x01 ADD @loop JUMP done: POP POP JUMP"},
		"Vyper 0.3.1 refuses ether before all else, and checks an array in a loop": {want: "address[20]", source: "" +
			"CALLVALUE ISZERO @free JUMPI 0x00 DUP1 REVERT free: 0x04 CALLDATASIZE LT ISZERO @long JUMPI @fail JUMP " +
			"long: 0x00 CALLDATALOAD 0x1c MSTORE 0x11111111 0x00 MLOAD EQ ISZERO @fail JUMPI 0x00 0x0120 MSTORE " +
			"loop: 0x0120 MLOAD 0x04 ADD CALLDATALOAD 0xa0 SHR @fail JUMPI 0x20 0x0120 MLOAD ADD 0x0120 MSTORE " +
			"0x0280 0x0120 MLOAD LT ISZERO @done JUMPI @loop JUMP done: STOP fail: 0x00 DUP1 REVERT"},
	} {
		got := must.Get(bytecode.Analyze(assemble(c.source))).Functions[0].Inputs
		if strings.Replace(got, "string", "bytes", 1) != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestSignedSumsAreSigned(t *testing.T) {
	compareCompiled(t, `contract C {
		function add(int256 a, int256 b) external pure returns (int256) { return a + b; }
		function sub(int256 a, int256 b) external pure returns (int256) { return a - b; }
	}`, nil)
}
