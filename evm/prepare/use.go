package prepare

import (
	"bytes"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// use is what one run did with a permission.
type use struct {
	permission
	// pulled sums the amounts asked for; it is nil where the allowance was only looked at.
	pulled  *big.Int
	refused bool
}

// uses finds where the called contract, or Permit2, reached for the sender's tokens.
func (f *fixer) uses(root *fork.Frame) []*use {
	sender, target := f.failed.From, *f.failed.Calls[f.step].To
	var uses []*use
	root.Walk(func(frame *fork.Frame) bool {
		u, ok := useIn(frame, sender)
		if !ok || u.spender != target && (u.spender != explain.Permit2Address() || u.inPermit2) {
			return true
		}
		i := slices.IndexFunc(uses, func(seen *use) bool { return seen.permission == u.permission })
		switch {
		case i < 0:
			uses = append(uses, u)
		case u.pulled == nil:
		case uses[i].pulled == nil:
			uses[i] = u
		default:
			uses[i].pulled = new(big.Int).Add(uses[i].pulled, u.pulled)
			uses[i].refused = uses[i].refused || u.refused
		}
		return true
	})
	return slices.DeleteFunc(uses, func(u *use) bool {
		return u.pulled != nil && u.pulled.Cmp(u.largest()) > 0
	})
}

func useIn(frame *fork.Frame, sender common.Address) (*use, bool) {
	if frame.Type != "CALL" && frame.Type != "STATICCALL" {
		return nil, false
	}
	for _, pull := range []function{transferFrom, safeTransferFrom, safeTransferFromTo, burnFrom} {
		if a := pull.args(frame.Input); a != nil && a[0] == sender {
			amount := a[min(2, len(a)-1)].(*big.Int)
			return &use{permission{token: frame.To, spender: frame.From}, amount, unsuccessful(frame)}, true
		}
	}
	if a := permit2TransferFrom.args(frame.Input); a != nil && a[0] == sender && frame.To == explain.Permit2Address() {
		// Once Permit2 has called the token, its own allowance was enough.
		refused := frame.Error != "" && len(frame.Calls) == 0
		return &use{permission{a[3].(common.Address), frame.From, true}, a[2].(*big.Int), refused}, true
	}
	if a := allowance.args(frame.Input); a != nil && a[0] == sender {
		return &use{token: frame.To, spender: a[1].(common.Address)}, true
	}
	return nil, false
}

// unsuccessful is true of a call that failed, and of a token call that returned false.
func unsuccessful(frame *fork.Frame) bool {
	if frame.Error != "" {
		return true
	}
	return bytes.Equal(frame.Output, make([]byte, 32)) && (approve.args(frame.Input) != nil || transferFrom.args(frame.Input) != nil)
}
