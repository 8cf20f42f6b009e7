package explain

import (
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

const (
	// maxDecodedBytes bounds the calldata, return data and log data that one report decodes.
	maxDecodedBytes = 4 << 20
	// maxValueBytes bounds the JSON of one frame's or event's arguments.
	maxValueBytes = 4 << 10
	// maxDepth is that of the call tree shown; clients' JSON parsers give up long before the EVM's 1,024.
	maxDepth = 40
)

func (e *explanation) calls() {
	e.report.Calls = make([]*Call, len(e.run.Txs))
	for i, tx := range slices.Backward(e.run.Txs) {
		e.report.Calls[i] = e.callTree(tx.Root, 0)
	}
}

func (e *explanation) callTree(f *fork.Frame, depth int) *Call {
	e.frames--
	c := e.decodeCall(f)
	for _, inner := range f.Calls {
		if e.frames > 0 && depth < maxDepth {
			c.Calls = append(c.Calls, e.callTree(inner, depth+1))
		} else {
			inner.Walk(func(*fork.Frame) bool { c.More++; return true })
		}
	}
	return c
}

// afford reports whether data is still within the budget for decoding, and charges for it.
func (e *explanation) afford(data []byte) bool {
	if len(data) > e.bytes && len(data) > 256 {
		return false
	}
	e.bytes -= len(data)
	return true
}

func (e *explanation) decodeCall(f *fork.Frame) *Call {
	c := &Call{Type: f.Type, From: f.From.Hex(), To: f.To.Hex(), GasUsed: f.GasUsed}
	decoded := false
	switch {
	case creates(f):
		c.Text = fmt.Sprintf("create from %d bytes of code", len(f.Input))
	case f.Type == "SELFDESTRUCT":
		c.Text = "selfdestruct"
	case len(f.Input) == 0:
		c.Text = "no calldata"
	case isPrecompile(f.To) && len(e.run.Code[f.To]) == 0:
		c.Text, c.Input = precompileName(f.To), Hex(f.Input)
	default:
		decoded = e.decodeFunction(f, c)
	}
	if positive(f.Value) && !delegated(f) {
		c.Value = f.Value.String()
		c.Text += " with " + abi.FormatAmount(f.Value, e.chain.Coin)
	}
	switch {
	case f.Error != "":
		c.Error = e.failure(f.To, f.Output, f.Error).Reason
	case len(c.Returns) > 0:
		c.Text += " → " + Line(c.Returns)
	case len(f.Output) > 0 && !creates(f):
		c.Output = Hex(f.Output)
	}
	if !decoded && c.Function != "" {
		c.Input = Hex(f.Input)
	}
	return c
}

func (e *explanation) decodeFunction(f *fork.Frame, c *Call) bool {
	c.Function = hexutil.Encode(f.Input[:min(len(f.Input), 4)])
	c.Text = fmt.Sprintf("%s and %d more bytes", c.Function, max(0, len(f.Input)-4))
	if len(f.Input) < 4 || !e.afford(f.Input) {
		return false
	}
	if !e.codeless(f.To) {
		c.Confidence = string(resolve.Inferred)
	}
	m, ok := e.ladder.function(f)
	if !ok {
		return false
	}
	c.Function, c.Signature, c.Confidence, c.Args = Name(m.Entry), m.Signature(), string(m.Confidence), Shown(m.Inputs, m.Values)
	if len(m.Extra) > 0 {
		c.Extra = Hex(m.Extra)
	}
	var returns []any
	if len(f.Output) > 0 && f.Error == "" && e.afford(f.Output) {
		if returns, _ = abi.Unpack(m.Outputs, f.Output); len(returns) > 0 { // else it is shown raw
			c.Returns = Shown(m.Outputs, returns)
		}
	}
	if token := storageOf(f); !e.collectible(token) {
		switch selectorOf(f.Input) {
		case selTransfer, selTransferFrom, selApprove, selIncreaseAllowance, selDecreaseAllowance:
			e.token(token).FormatCall(f.Input, c.Args)
		case selBalanceOf, selAllowance, selTotalSupply:
			e.token(token).formatLast(c.Returns, Token.Amount)
		}
	}
	c.Text = c.Function + "(" + Line(c.Args) + ")"
	return true
}

func precompileName(a common.Address) string {
	names := map[uint64]string{
		1: "ecrecover", 2: "sha256", 3: "ripemd160", 4: "identity", 5: "modexp", 6: "bn254 add",
		7: "bn254 multiply", 8: "bn254 pairing", 9: "blake2f", 10: "point evaluation", 0x100: "P-256 verify",
	}
	if name, ok := names[a.Big().Uint64()]; ok {
		return name + " precompile"
	}
	return "precompile"
}

func (e *explanation) events() {
	skipped := 0
	var visit func(f *fork.Frame)
	emit := func(f *fork.Frame, log fork.Log) {
		if len(e.report.Events) < maxDecoded {
			e.report.Events = append(e.report.Events, e.decodeEvent(f, log))
		} else {
			skipped++
		}
	}
	visit = func(f *fork.Frame) { inOrder(f, func(log fork.Log) { emit(f, log) }, visit) }
	for _, tx := range e.run.Txs {
		if tx.Success {
			visit(tx.Root)
		}
	}
	if skipped > 0 {
		e.report.Omitted = append(e.report.Omitted, fmt.Sprintf("%d events after the first %d", skipped, maxDecoded))
	}
}

func (e *explanation) decodeEvent(f *fork.Frame, log fork.Log) Event {
	if !e.afford(log.Data) {
		return Event{}.WithRaw(log)
	}
	return e.ladder.event(f, log, func() Token {
		if !e.isToken(log.Address) {
			return Token{}
		}
		return e.token(log.Address)
	}).WithRaw(log)
}
