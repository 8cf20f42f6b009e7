package explain

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/fork"
)

// operations lists what EntryPoints and Safes ran for others. Both swallow its failure.
func (e *explanation) operations() {
	reasons := map[common.Hash]string{}
	for _, n := range e.notices {
		op := Operation{Account: n.Address.Hex()}
		switch w := n.words; {
		case (n.name == "UserOperationRevertReason" || n.name == "PostOpRevertReason") && len(w) > 1:
			if values, err := unpack("uint256,bytes", n.Data); err == nil {
				reasons[w[0]] = e.failure(addressIn(w[1]), values[1].([]byte), "").phrase
			}
			continue
		case n.name == "UserOperationEvent" && len(w) > 4:
			op = Operation{
				Kind: UserOperation, Account: addressIn(w[1]).Hex(), Hash: w[0].Hex(),
				Nonce: w[3].Big().String(), Success: w[4] != common.Hash{}, Reason: reasons[w[0]],
			}
		case (n.name == "ExecutionSuccess" || n.name == "ExecutionFailure") && len(w) > 0:
			op.Kind, op.Hash, op.Success = SafeTransaction, w[0].Hex(), n.name == "ExecutionSuccess"
		case n.name == "ExecutionFromModuleSuccess" || n.name == "ExecutionFromModuleFailure":
			op.Kind, op.Success = SafeModuleCall, n.name == "ExecutionFromModuleSuccess"
		default:
			continue
		}
		if !op.Success && op.Reason == "" {
			op.Reason = e.swallowed(n)
		}
		if len(e.report.Operations) < maxDecoded {
			e.report.Operations = append(e.report.Operations, op)
		}
	}
}

// swallowed returns why the last call that failed before an event did, if the trace shows it.
func (e *explanation) swallowed(n notice) string {
	calls := n.frame.Calls[:min(n.Position, len(n.frame.Calls))]
	// An EntryPoint runs each operation in a frame of its own, so the search can be short.
	for _, f := range slices.Backward(calls[max(0, len(calls)-4):]) {
		if f.Error != "" {
			return e.cause(f).String()
		}
	}
	return ""
}

// directCalls finds calls that succeed and yet do nothing: a token's "false", and calldata sent
// to an account without code. It looks at the sender's calls and at those made for a Safe or
// smart account, which check neither.
func (e *explanation) directCalls() {
	accounts := map[common.Address]bool{}
	for _, op := range e.report.Operations {
		accounts[common.HexToAddress(op.Account)] = true
	}
	for _, tx := range e.run.Txs {
		tx.Root.Walk(func(f *fork.Frame) bool {
			if f.Error != "" || !tx.Success {
				return false
			}
			if (f == tx.Root || accounts[f.From]) && returnedFalse(f) {
				e.report.ReturnedFalse, e.report.facts.refuser = true, f.To
			}
			if f == tx.Root && f.Type == "CALL" && len(f.Input) >= 4 && len(f.Output) == 0 && e.codeless(f.To) && !isPrecompile(f.To) {
				e.report.NoCode, e.report.facts.empty = true, f.To
			}
			return len(accounts) > 0
		})
	}
}
