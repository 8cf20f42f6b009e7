package call

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strings"

	gethabi "github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	maxReason     = 300
	maxRevertData = 1024
)

// decode never drops data or bends it to fit: what the return types do not explain is given as bytes.
func (r *Reading) decode() {
	f := r.Function
	values, err := abi.Unpack(f.Outputs, r.Output)
	fits := err == nil && (len(f.Outputs) > 0 || len(r.Output) == 0 || len(r.Output) == vyperPadding && allZero(r.Output))
	if fits && f.Guessed {
		// Recovered types must account for every byte. Old Vyper forwarders pad their output with zeros.
		again, err := abi.Pack(f.Outputs, values)
		rest, isStart := bytes.CutPrefix(r.Output, again)
		fits = err == nil && isStart && (len(rest) == 0 || len(r.Output) == vyperPadding && allZero(rest))
	}
	const giveTypes = `To decode it, give fn as a whole signature with "returns (…)".`
	switch {
	case fits:
		r.Values = abi.Values(f.Outputs, values)
		if f.Guessed && len(values) > 0 && !hasUsualOutputs(f.Entry) {
			r.Notes = append(r.Notes, "The return types are inferred from bytecode.")
		}
	case len(r.Output) == 0:
		r.Values = []abi.Value{}
		r.Notes = append(r.Notes, fmt.Sprintf("The call succeeded but returned no data, though (%s) was expected.", abi.Types(f.Outputs)))
	case len(f.Outputs) == 0:
		r.giveBytes("No return types are known, so the data is given as bytes. " + giveTypes)
	default:
		r.giveBytes(fmt.Sprintf("The data does not fit the return types (%s), so it is given as bytes. %s", abi.Types(f.Outputs), giveTypes))
	}
	if !f.Guessed && !f.ReadOnly() && f.StateMutability != "" && f.Source != SourceSignature {
		r.Notes = append(r.Notes, "The function can change state. It was only tried, and nothing was sent.")
	}
}

// hasUsualOutputs reports whether other contracts declare the function with the same return types.
func hasUsualOutputs(e abi.Entry) bool {
	return slices.ContainsFunc(signatures.Functions(e.Selector()), func(usual abi.Entry) bool {
		return usual.Name == e.Name && abi.Types(usual.Outputs) == abi.Types(e.Outputs)
	})
}

const vyperPadding = 4096

func allZero(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b != 0 })
}

func (r *Reading) giveBytes(why string) {
	r.Values = []abi.Value{{Name: "data", Type: "bytes", Value: hexutil.Encode(r.Output)}}
	r.Undecoded, r.Notes = true, append(r.Notes, why)
}

// format shows a token's balances in its unit.
func (s *session) format(r *Reading) {
	if r.Contract == nil || r.Contract.Token == nil {
		return
	}
	if real := r.Contract.Token.LookAlike; real != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("Look-alike: this contract is not the listed %s, which is %s.", text.Quote(r.Contract.Token.Symbol, 40), real))
	}
	counted := []string{"balanceOf(address)", "totalSupply()", "allowance(address,address)"}
	if r.Undecoded || len(r.Values) != 1 || len(r.Output) < 32 || !slices.Contains(counted, r.Function.Canonical()) {
		return
	}
	if asset, err := s.token(*r.To); err == nil && asset.Unit != nil {
		r.Values[0].Formatted = abi.FormatAmount(new(big.Int).SetBytes(r.Output[:32]), *asset.Unit)
	}
}

// Revert is the Details of a read's REVERTED error.
type Revert struct {
	// Reason is the contract's text, or a custom error with its arguments. It is empty if there is none.
	Reason string      `json:"reason"`
	Name   string      `json:"name,omitempty"`
	Args   []abi.Value `json:"args,omitempty"`
	// Data is the revert data, or its first kilobyte.
	Data string `json:"data"`
}

func (s *session) reverted(c *Call, revert *chain.RevertError) error {
	data := revert.Data
	details := Revert{Data: hexutil.Encode(data[:min(len(data), maxRevertData)])}
	next := "Check the arguments, and from if the function depends on its caller. simulate shows where it fails."
	var said string
	if reason, err := gethabi.UnpackRevert(data); err == nil {
		details.Reason = text.Clean(reason, maxReason)
		said = ": " + text.Quote(reason, maxReason)
		if !bytes.HasPrefix(data, []byte{0x08, 0xc3, 0x79, 0xa0}) { // not Error(string), so Panic(uint256)
			said = " with a panic: " + details.Reason
		}
	} else if len(data) >= 4 {
		s.decodeError(c, data, &details)
		said = " with " + details.Reason
	} else if !strings.Contains(strings.ToLower(revert.Message), "revert") || strings.Contains(revert.Message, ": ") {
		said = "; the node says " + text.Quote(revert.Message, maxReason)
	} else {
		said = " and gave no reason"
		next = "Check with resolve_abi that the contract has this function. " + next
	}
	failure := fault.Wrap(revert, fault.Reverted, next, "%s reverted%s", c.Function.Label(), said)
	failure.Details = details
	return failure
}

// decodeError names a custom error, which may be that of another contract that was called on the way.
func (s *session) decodeError(c *Call, data []byte, details *Revert) {
	selector := [4]byte(data)
	try := func(e abi.Entry) bool {
		values, err := abi.Unpack(e.Inputs, data[4:])
		if e.Kind != abi.Error || err != nil {
			return false
		}
		if again, err := abi.Pack(e.Inputs, values); err != nil || !bytes.Equal(again, data[4:]) {
			return false
		}
		details.Name = e.Name
		details.Args, _ = abi.Bound(abi.Values(e.Inputs, values), maxRevertData)
		var shown []string
		for _, v := range details.Args {
			shown = append(shown, strings.TrimPrefix(v.Name+": "+v.Text(), ": "))
		}
		details.Reason = e.Label() + "(" + strings.Join(shown, ", ") + ")"
		return true
	}
	if contract, err := s.contract(*c.To); err == nil {
		if own, ok := contract.Error(selector); ok && try(own.Entry) {
			return
		}
	}
	if !slices.ContainsFunc(s.resolver.Lookup(s.ctx, [][4]byte{selector}, nil), try) {
		details.Reason = "the unknown error " + hexutil.Encode(selector[:])
	}
}
