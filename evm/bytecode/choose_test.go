package bytecode_test

import (
	"testing"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func compareCompiled(t *testing.T, source string, settings map[string]any) {
	t.Helper()
	artifact := testchain.CompileWith(t, source, settings)["C"]
	compare(t, lines(must(bytecode.Analyze(artifact.Runtime))), lines(expected(must(abi.Parse(artifact.ABI)))))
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
