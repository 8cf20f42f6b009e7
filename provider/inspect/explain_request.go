package inspect

import (
	"cmp"
	"context"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
)

// RequestInput is the input of explain_request.
type RequestInput struct {
	Chain      string `json:"chain,omitempty"`
	From       string `json:"from,omitempty" jsonschema:"the signer"`
	To         string `json:"to,omitempty"`
	Calldata   string `json:"calldata,omitempty"`
	Value      string `json:"value,omitempty"`
	TypedData  string `json:"typedData,omitempty" jsonschema:"EIP-712 JSON"`
	RawTx      string `json:"rawTx,omitempty"`
	RevertData string `json:"revertData,omitempty"`
	Detail     string `json:"detail,omitempty" jsonschema:"full"`
}

func (p *provider) explainRequestAction() *action.Action {
	return action.New(action.Spec{
		Name:  "explain_request",
		Title: "Say what a signing request does, and its risks",
		Description: `Use for "is this safe to sign?". Give one of calldata (with to), typedData, rawTx or revertData. ` +
			`Example: to "0xA0b8…", calldata "0x095e…". Ask the user for their address (from), so that it is simulated too.`,
		Effect: action.ReadOnly,
		Example: `{"chain":"base","to":"0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913","calldata":"0x095ea7b3` +
			`000000000000000000000000000000000022d473030f116ddee9f6b43ac78ba3ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"}`,
		Heavy: true, Command: "explain", Positional: []string{"to", "calldata"},
	}, p.explainRequest)
}

func (p *provider) explainRequest(ctx context.Context, in RequestInput) (*inspect.Explanation, error) {
	in = in.tidied()
	if err := in.check(); err != nil {
		return nil, err
	}
	switch {
	case in.TypedData != "":
		typed, err := inspect.ParseTypedData([]byte(in.TypedData))
		if err != nil {
			return nil, err
		}
		scope, err := p.scope(ctx, in, typed.ChainID)
		if err != nil {
			return nil, err
		}
		return withOrWithoutNode(scope, func(scope inspect.Scope) (*inspect.Explanation, error) {
			return p.inspector.TypedData(ctx, scope, typed)
		})
	case in.RawTx != "":
		raw, err := abi.ParseHex(in.RawTx)
		if err != nil {
			return nil, fault.Within("rawTx", err)
		}
		scope, err := p.scope(ctx, in, inspect.RawTxChain(raw))
		if err != nil {
			return nil, err
		}
		return withOrWithoutNode(scope, func(scope inspect.Scope) (*inspect.Explanation, error) {
			return p.inspector.RawTx(ctx, scope, raw)
		})
	default:
		return p.explainData(ctx, in)
	}
}

// tidied takes what was pasted in the first place that came to hand for what it plainly is.
func (in RequestInput) tidied() RequestInput {
	for _, field := range []*string{&in.Chain, &in.From, &in.To, &in.Calldata, &in.Value, &in.TypedData, &in.RawTx, &in.RevertData} {
		*field = strings.TrimSpace(*field)
	}
	_, notHex := abi.ParseHex(in.To)
	isData := notHex == nil && len(in.To) != 2+2*common.AddressLength || strings.HasPrefix(in.To, "{")
	if isData && in.Calldata+in.TypedData+in.RawTx+in.RevertData+in.Value == "" {
		in.To, in.Calldata = "", in.To
	}
	if in.TypedData == "" && strings.HasPrefix(in.Calldata, "{") {
		in.Calldata, in.TypedData = "", in.Calldata
	}
	if raw, err := abi.ParseHex(in.Calldata); err == nil && in.To+in.RawTx == "" && inspect.RawTxChain(raw) != nil {
		in.Calldata, in.RawTx = "", in.Calldata
	}
	return in
}

func (in RequestInput) check() error {
	given := 0
	for _, form := range []string{in.Calldata + in.Value, in.TypedData, in.RawTx, in.RevertData} {
		if form != "" {
			given++
		}
	}
	if given != 1 {
		return fault.New(fault.InvalidInput, "Give to and calldata (or value), or typedData, or rawTx, or revertData.", "exactly one request is needed, and %d were given", given)
	}
	return nil
}

// scope picks the chain: the one named, else the default, else the one that the request is signed
// for. With no node for it, the request is read from its bytes alone.
func (p *provider) scope(ctx context.Context, in RequestInput, signedFor *big.Int) (scope inspect.Scope, err error) {
	if scope.Full, err = detail.Full(in.Detail); err != nil {
		return scope, err
	}
	if scope.Client, err = p.pool.Client(ctx, in.Chain); err != nil && in.Chain != "" {
		return scope, err
	} else if err != nil && signedFor != nil {
		scope.Client, _ = p.pool.Client(ctx, signedFor.String()) // nil for a chain that we do not know
	}
	if from := cmp.Or(in.From, p.account); from != "" {
		scope.From, err = address(ctx, scope.Client, p.builder.Account, "from", from)
		return scope, err
	}
	return scope, nil
}

// withOrWithoutNode explains again with no client if the chain turns out to have no node, as a
// listed chain has none when offline.
func withOrWithoutNode(scope inspect.Scope, explain func(inspect.Scope) (*inspect.Explanation, error)) (*inspect.Explanation, error) {
	out, err := explain(scope)
	if scope.Client == nil || !fault.Is(err, fault.UnknownChain) {
		return out, err
	}
	var listed bool
	if scope.Chain, listed = scope.Client.Known(); !listed {
		return nil, err
	}
	scope.Client = nil
	return explain(scope)
}

type lookUp func(ctx context.Context, client *chain.Client, field, input string) (common.Address, []abi.Conversion, error)

// address reads hex, or with a chain whatever find does.
func address(ctx context.Context, client *chain.Client, find lookUp, field, input string) (*common.Address, error) {
	if client != nil {
		a, _, err := find(ctx, client, field, input)
		return &a, err
	}
	a, err := abi.ParseAddress(input)
	if err != nil {
		return nil, fault.Within(field, err)
	}
	return &a, nil
}

// explainData explains calldata or revert data.
func (p *provider) explainData(ctx context.Context, in RequestInput) (*inspect.Explanation, error) {
	field, hex := "calldata", cmp.Or(in.Calldata, "0x")
	if in.RevertData != "" {
		field, hex = "revertData", in.RevertData
	}
	data, err := abi.ParseHex(hex)
	if err != nil {
		return nil, fault.Within(field, err)
	}
	scope, err := p.scope(ctx, in, nil)
	if err != nil {
		return nil, err
	}
	var to *common.Address
	if in.To != "" {
		if to, err = address(ctx, scope.Client, p.builder.Target, "to", in.To); err != nil {
			return nil, err
		}
	}
	if in.RevertData != "" {
		return withOrWithoutNode(scope, func(scope inspect.Scope) (*inspect.Explanation, error) {
			return p.inspector.Revert(ctx, scope, to, data)
		})
	}
	value, err := p.value(ctx, scope.Client, in.Value)
	if err != nil {
		return nil, fault.Within("value", err)
	}
	return withOrWithoutNode(scope, func(scope inspect.Scope) (*inspect.Explanation, error) {
		return p.inspector.Call(ctx, scope, to, data, value)
	})
}

func (p *provider) value(ctx context.Context, client *chain.Client, input string) (*big.Int, error) {
	if input == "" {
		return nil, nil
	}
	if client == nil {
		return abi.ParseAmount(input, nil)
	}
	coin, err := p.builder.Asset(ctx, client, "native")
	if err != nil {
		return nil, err
	}
	return coin.ParseAmount(input)
}
