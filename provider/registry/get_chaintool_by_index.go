package registry

import (
	"context"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

// ByIndexInput is the input of get_chaintool_by_index.
type ByIndexInput struct {
	Chain     string `json:"chain,omitempty"`
	ToolIndex uint64 `json:"toolIndex"`
}

// ByIndexOutput is one tool, checked.
type ByIndexOutput struct {
	Notice   string      `json:"notice"`
	Tool     CheckedTool `json:"tool"`
	Registry Info        `json:"registry"`
}

// CheckedTool is a tool with each abitype compared with its target's code.
type CheckedTool struct {
	Tool
	// Hash changes with the entry; load_chaintool takes it.
	Hash      string            `json:"hash"`
	Functions []CheckedFunction `json:"functions"`
}

// CheckedFunction is one abitype. One that does not parse has only ABIType, Check and Note.
type CheckedFunction struct {
	ABIType string           `json:"abitype"`
	Check   registry.Verdict `json:"check"`
	Note    string           `json:"note,omitempty"`
	// Signature is the function as it is called, where the target's code adds to the abitype.
	Signature  string             `json:"signature,omitempty"`
	Name       string             `json:"name,omitempty"`
	Selector   string             `json:"selector,omitempty"`
	Inputs     []abi.Param        `json:"inputs"`
	ReadOnly   bool               `json:"readOnly"`
	Payable    bool               `json:"payable,omitempty"`
	Confidence resolve.Confidence `json:"confidence,omitempty"`
}

func (p *provider) byIndex() *action.Action {
	return action.New(action.Spec{
		Name:  "get_chaintool_by_index",
		Title: "Show a registry tool, checked against its code",
		Description: `Show one registry tool, with each function checked against the target's real code, e.g. {"toolIndex":2}. Call it before using a tool. ` +
			`Tell the user of any check that is not "ok", and ask before going on.`,
		Example:    `{"chain":"base-sepolia","toolIndex":2}`,
		Heavy:      true,
		Positional: []string{"chain", "toolIndex"},
	}, func(ctx context.Context, in ByIndexInput) (*ByIndexOutput, error) {
		r, view, err := p.view(ctx, in.Chain, fresh)
		if err != nil {
			return nil, err
		}
		tool, err := view.Tool(in.ToolIndex)
		if err != nil {
			return nil, err
		}
		checked := CheckedTool{Tool: toolOf(tool, alone), Hash: tool.Hash().Hex(), Functions: []CheckedFunction{}}
		functions, err := r.Check(ctx, tool.Target, tool.ABITypes[:len(checked.ABITypes)])
		if err != nil {
			return nil, err
		}
		for i, f := range functions {
			checked.Functions = append(checked.Functions, functionOf(f, checked.ABITypes[i]))
		}
		return &ByIndexOutput{Notice: notice, Tool: checked, Registry: infoOf(r, view)}, nil
	})
}

func functionOf(f registry.Function, shown string) CheckedFunction {
	out := CheckedFunction{ABIType: shown, Check: f.Verdict, Note: f.Note, Inputs: append([]abi.Param{}, f.Entry.Inputs...), Confidence: f.Confidence}
	if f.Verdict == registry.Unparsed {
		return out
	}
	selector := f.Entry.Selector()
	out.Name, out.Selector = f.Entry.Label(), hexutil.Encode(selector[:])
	out.ReadOnly, out.Payable = f.Entry.ReadOnly(), f.Entry.StateMutability == abi.Payable
	if signature := f.Entry.String(); signature != shown {
		out.Signature = signature
	}
	return out
}
