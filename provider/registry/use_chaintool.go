package registry

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/vault"
	"github.com/chaintool-go/chaintool/wallet"
)

const maxValueBytes = 8000

// UseInput is the input of use_chaintool.
type UseInput struct {
	Chain     string  `json:"chain,omitempty"`
	Target    string  `json:"target"`
	ABIType   string  `json:"abitype" jsonschema:"as the tool lists it"`
	ToolIndex *uint64 `json:"toolIndex,omitempty" jsonschema:"if several tools list it"`
	Arguments
}

// Arguments are what one use of a function is given.
type Arguments struct {
	ToolArgs []string        `json:"toolArgs,omitempty" jsonschema:"amounts in base units, or as \"1.5 USDC\"; arrays and tuples as JSON"`
	Value    string          `json:"value,omitempty" jsonschema:"with its unit: \"0.1 ether\""`
	Before   []call.Spec     `json:"before,omitempty" jsonschema:"a reply's fix.before"`
	Expect   *prepare.Expect `json:"expect,omitempty" jsonschema:"a write's intent; any other loss or approval stops it"`
	Sender
}

// UseOutput is the values of a read, or the outcome of a write.
type UseOutput struct {
	ToolIndex uint64 `json:"toolIndex"`
	Function  string `json:"function"`
	// Warning is what checking the function against its code found.
	Warning     string           `json:"warning,omitempty"`
	Values      []abi.Value      `json:"values,omitzero"`
	Conversions []abi.Conversion `json:"conversions,omitempty"`
	// Notes say what is doubtful about the values, or was cut from them.
	Notes           []string `json:"notes,omitempty"`
	*wallet.Outcome `json:",omitempty"`
}

func (p *provider) use() *action.Action {
	const example = `{"chain":"base-sepolia","target":"0x95dBeEe6227A1762E4b094780284E75663F622e0","abitype":"function add(int256,int256)","toolArgs":["2","3"]}`
	return action.New(action.Spec{
		Name:  "use_chaintool",
		Title: "Call a function of a registry tool",
		Description: `Call a function that a registry tool lists, e.g. {"target":"0x…","abitype":"function add(int256,int256)","toolArgs":["2","3"]}. ` +
			"A read returns values. Tell the user of any warning. " + p.writeAdvice(),
		Effect:     p.writeEffect(),
		Example:    example,
		Heavy:      true,
		Positional: []string{"chain", "target", "abitype", "toolArgs..."},
	}, func(ctx context.Context, in UseInput) (*UseOutput, error) {
		record := vault.Draft(ctx)
		record.Kind, record.Chain, record.Contract, record.Function = vault.ToolUse, in.Chain, in.Target, in.ABIType
		record.Args, record.Value = in.ToolArgs, in.Value

		r, view, err := p.view(ctx, in.Chain, fresh)
		if err != nil {
			return nil, err
		}
		target, _, err := p.calls.Target(ctx, r.Client, "target", in.Target)
		if err != nil {
			return nil, err
		}
		tools := view.Tools(nil)
		if in.ToolIndex != nil {
			tool, err := view.Live(*in.ToolIndex)
			if err != nil {
				return nil, err
			}
			if tools = []*registry.Tool{tool}; tool.Target != target {
				return nil, fault.New(fault.Conflict, "Look at the tool again with get_chaintool_by_index.",
					"the target of tool %d is %s, not %s", tool.Index, tool.Target, target)
			}
		}
		tool, function, err := r.Find(ctx, tools, target, in.ABIType)
		if err != nil {
			return nil, err
		}
		u := usage{r, tool, function, in.Arguments}
		u.describe(record)
		return p.run(ctx, u)
	})
}

// usage is one call of a tool's function.
type usage struct {
	registry *registry.Registry
	tool     *registry.Tool
	function registry.Function
	Arguments
}

func (u usage) chain() string { return strconv.FormatUint(u.registry.Chain.ID, 10) }

func (u usage) describe(record *vault.Record) {
	record.Kind, record.Chain, record.Contract = vault.ToolUse, u.chain(), u.tool.Target.Hex()
	record.Tool, record.ToolIndex = text.Clean(u.tool.Name, maxNameLength), new(u.tool.Index)
	record.Function, record.Args, record.Value = u.function.Entry.Canonical(), u.ToolArgs, u.Value
}

func (p *provider) run(ctx context.Context, u usage) (*UseOutput, error) {
	if !u.function.Usable() {
		return nil, fault.New(fault.UnknownFunction, "Tell the user that the entry is wrong. resolve_abi lists what the target really has.",
			"tool %d lists %s, but %s", u.tool.Index, text.Clean(u.function.Entry.Canonical(), 200), u.function.Note)
	}
	// The original action reads a bare number as ether, and all our others as wei.
	value := strings.TrimSpace(u.Value)
	if strings.Trim(value, "0.") == "" {
		value = ""
	} else if abi.AmountSymbol(value) == "" {
		return nil, fault.New(fault.InvalidInput, `Write it as "0.1 ether" or "100 wei".`, "value: %s has no unit", text.Quote(value, 80))
	}
	out := &UseOutput{ToolIndex: u.tool.Index, Function: u.function.Entry.String(), Warning: u.function.Note}
	spec := call.Spec{To: u.tool.Target.Hex(), Fn: out.Function, Args: u.ToolArgs, Value: value}
	if u.function.Entry.ReadOnly() {
		return out, p.read(ctx, u, spec, out)
	}
	return out, p.write(ctx, u, spec, out)
}

func (p *provider) read(ctx context.Context, u usage, spec call.Spec, out *UseOutput) error {
	if spec.Value != "" || len(u.Before) > 0 || u.Expect != nil {
		return fault.New(fault.InvalidInput, "Leave out value, before and expect, or use simulate.", "%s is only read", u.function.Entry.Label())
	}
	reading, err := p.calls.Read(ctx, u.registry.Client, spec, call.ReadOptions{From: cmp.Or(u.From, p.wallet.Address())})
	if err != nil {
		return err
	}
	out.Values, out.Notes = reading.Page(0, maxValueBytes)
	out.Conversions, out.Notes = reading.Conversions, append(out.Notes, reading.Notes...)
	if u.function.GuessedResults {
		out.Notes = append(out.Notes, "The entry declares no results. Their types are a guess from bytecode, so a negative number may read as a huge one.")
	}
	var shown []string
	for _, value := range out.Values {
		shown = append(shown, value.Text())
	}
	record := vault.Draft(ctx)
	record.Outcome, record.Summary = "read", strings.Join(shown, ", ")
	return nil
}

// write submits bare calldata. Given the signature, the summary would take a stranger's names for
// ones that the user supplied.
func (p *provider) write(ctx context.Context, u usage, spec call.Spec, out *UseOutput) error {
	c, err := p.calls.Build(ctx, u.registry.Client, spec, chain.BlockRef{})
	if err != nil {
		return err
	}
	out.Outcome, err = p.send(ctx, prepare.Request{
		Chain: u.chain(), Address: spec.To, Calldata: hexutil.Encode(c.Data), Value: c.Value.String(), Before: u.Before, Expect: u.Expect,
	}, u.Sender)
	if err != nil {
		return err
	}
	if out.Conversions = c.Conversions; out.Result != nil {
		out.Conversions = append(out.Conversions, out.Result.Conversions...)
	}
	return nil
}
