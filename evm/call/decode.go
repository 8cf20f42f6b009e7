package call

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/internal/text"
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
