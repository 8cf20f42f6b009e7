package contract

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

// EncodeInput is the input of encode_call.
type EncodeInput struct {
	Chain   string   `json:"chain,omitempty"`
	Address string   `json:"address"`
	Fn      string   `json:"fn" jsonschema:"name, selector or whole signature"`
	Args    []string `json:"args,omitempty" jsonschema:"tuples and arrays as JSON text"`
}

// EncodeOutput is calldata, and the function that it calls.
type EncodeOutput struct {
	Calldata    string             `json:"calldata"`
	To          string             `json:"to"`
	Signature   string             `json:"signature"`
	Confidence  resolve.Confidence `json:"confidence"`
	Conversions []abi.Conversion   `json:"conversions,omitempty"`

	selfContained bool
}

// CacheFor is long when the calldata follows from the input alone.
func (o *EncodeOutput) CacheFor() time.Duration {
	if o.selfContained {
		return 24 * time.Hour
	}
	return 0
}

func encodeCall(opts Options) *action.Action {
	return action.New(action.Spec{
		Name:  "encode_call",
		Title: "Encode a function call as calldata",
		Description: `Use for calldata alone, as inside a multicall; to transact use prepare_tx. Digits are base units, "1.5 USDC" is converted. ` +
			`Example: {"address":"USDC","fn":"transfer","args":["bob.eth","1.5 USDC"]}. Ask the user for any missing argument.`,
		Effect:     action.ReadOnly,
		Example:    `{"chain":"base","address":"USDC","fn":"transfer","args":["0x70997970C51812dc3A010C7d01b50e0d17dc79C8","1.5 USDC"]}`,
		Command:    "encode",
		Positional: []string{"address", "fn", "args..."},
	}, func(ctx context.Context, in EncodeInput) (*EncodeOutput, error) {
		client, err := opts.Pool.Client(ctx, in.Chain)
		if err != nil {
			return nil, err
		}
		c, err := opts.Builder.Encode(ctx, client, call.Spec{To: in.Address, Fn: in.Fn, Args: in.Args})
		if err != nil {
			return nil, err
		}
		return &EncodeOutput{
			Calldata: hexutil.Encode(c.Data), To: c.To.Hex(), Signature: c.Function.String(), Confidence: c.Function.Confidence,
			Conversions: c.Conversions, selfContained: c.Contract == nil && len(c.Conversions) == 0,
		}, nil
	})
}
