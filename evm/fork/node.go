package fork

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/core/vm/program"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// tracedFrame is a frame as geth's callTracer writes it.
type tracedFrame struct {
	Type, Error         string
	From                common.Address
	To                  *common.Address
	Input, Output       chain.Bytes
	Value, Gas, GasUsed *chain.Quantity
	Calls               []tracedFrame
	Logs                []struct {
		Address  common.Address
		Topics   []common.Hash
		Data     chain.Bytes
		Position *chain.Quantity
	}
}

func callTracer() map[string]any {
	return map[string]any{"tracer": "callTracer", "tracerConfig": map[string]bool{"withLog": true}}
}

func (t *tracedFrame) frame() *Frame {
	f := &Frame{
		Type: text.Clean(strings.ToUpper(t.Type), 20), From: t.From, Input: t.Input, Output: t.Output,
		Value: t.Value.Big(), Gas: t.Gas.Uint64(), GasUsed: t.GasUsed.Uint64(), Error: frameError(t.Error),
	}
	if t.To != nil {
		f.To = *t.To
	}
	for _, log := range t.Logs {
		position := len(t.Calls)
		if log.Position != nil {
			position = int(min(log.Position.Uint64(), uint64(position)))
		}
		f.Logs = append(f.Logs, Log{log.Address, log.Topics, log.Data, position})
	}
	for i := range t.Calls {
		f.Calls = append(f.Calls, t.Calls[i].frame())
	}
	return f
}

// isOf reports whether the trace starts with the message. zkSync's starts in its bootloader.
func (t *tracedFrame) isOf(m Message) bool {
	return t.Type != "" && t.From == m.From && (m.To == nil || (t.To != nil && *t.To == *m.To))
}

func (t *tracedFrame) tx(m Message) Tx {
	root := t.frame()
	dropFailedLogs(root, false)
	return Tx{Message: m, Root: root, Success: root.Error == "", GasUsed: root.GasUsed, Output: root.Output}
}

// frameError words a node's failure as [Frame.Error] has it.
func frameError(message string) string {
	if strings.Contains(strings.ToLower(message), "revert") {
		return vm.ErrExecutionReverted.Error()
	}
	return text.Clean(message, 200)
}

func rootLogs(logs []chain.Log) []Log {
	converted := make([]Log, len(logs))
	for i, log := range logs {
		converted[i] = Log{Address: log.Address, Topics: log.Topics, Data: log.Data}
	}
	return converted
}

// simulatedCall is one call in the answer of eth_simulateV1.
type simulatedCall struct {
	Status, GasUsed *chain.Quantity
	ReturnData      chain.Bytes
	Logs            []chain.Log
	Error           struct{ Message, Data string }
}

func (c simulatedCall) tx(m Message) Tx {
	tx := Tx{Message: m, Root: rootFrame(m), Success: c.Status.Uint64() == 1, GasUsed: c.GasUsed.Uint64(), Output: c.ReturnData}
	if tx.Success {
		tx.Root.Logs = rootLogs(c.Logs)
	} else {
		if len(tx.Output) == 0 { // geth puts revert data in the error, and anvil does not
			tx.Output, _ = hexutil.Decode(c.Error.Data)
		}
		if tx.Root.Error = frameError(c.Error.Message); tx.Root.Error == "" || len(tx.Output) > 0 {
			tx.Root.Error = vm.ErrExecutionReverted.Error()
		}
	}
	tx.Root.Output, tx.Root.GasUsed = tx.Output, tx.GasUsed
	return tx
}

// overrides returns the caller's state and block overrides as nodes take them, or nil for none.
func (sim *simulation) overrides() (state, block map[string]any) {
	for address, o := range sim.options.Overrides {
		account := map[string]any{}
		if o.Balance != nil {
			account["balance"] = (*hexutil.Big)(o.Balance)
		}
		if o.Nonce != nil {
			account["nonce"] = hexutil.Uint64(*o.Nonce)
		}
		if o.Code != nil {
			account["code"] = hexutil.Bytes(o.Code)
		}
		if len(o.Storage) > 0 {
			account["stateDiff"] = o.Storage
		}
		if state == nil {
			state = map[string]any{}
		}
		state[address.Hex()] = account
	}
	if sim.options.movesTime() {
		block = map[string]any{"time": hexutil.Uint64(sim.env.header.Time)}
	}
	return state, block
}

func (sim *simulation) withOverrides(object map[string]any) map[string]any {
	state, block := sim.overrides()
	if state != nil {
		object["stateOverrides"] = state
	}
	if block != nil {
		object["blockOverrides"] = block
	}
	return object
}

func (sim *simulation) callRequest(result any, method string, m Message) chain.Request {
	params := []any{m.callArgs(), chain.AtNumber(sim.at.Number)}
	switch state, block := sim.overrides(); {
	case block != nil:
		params = append(params, state, block)
	case state != nil:
		params = append(params, state)
	}
	return chain.NewRequest(result, method, params...)
}

// askNode has the node run the messages, in the fullest way that it offers.
func (sim *simulation) askNode(ctx context.Context, reason string, mayTrace bool) (*Result, error) {
	first, block := sim.messages[0], chain.AtNumber(sim.at.Number)
	calls := make([]chain.CallArgs, len(sim.messages))
	for i, m := range sim.messages {
		calls[i] = m.callArgs()
	}
	var (
		output                   hexutil.Bytes
		estimate, balance, nonce chain.Quantity
		blocks                   []struct{ Calls []simulatedCall }
		trace                    tracedFrame
	)
	const call, gas, funds, count, simulate, traceCall = 0, 1, 2, 3, 4, 5
	requests := []chain.Request{
		sim.callRequest(&output, "eth_call", first),
		sim.callRequest(&estimate, "eth_estimateGas", first),
		chain.NewRequest(&balance, "eth_getBalance", first.From, block),
		chain.NewRequest(&nonce, "eth_getTransactionCount", first.From, block),
		chain.OptionalRequest(&blocks, "eth_simulateV1", map[string]any{"blockStateCalls": []any{sim.withOverrides(map[string]any{"calls": calls})}}, block),
	}
	if mayTrace && len(calls) == 1 {
		requests = append(requests, chain.OptionalRequest(&trace, "debug_traceCall", calls[0], block, sim.withOverrides(callTracer())))
	}
	traced := len(requests) > traceCall
	// This call returns a word if the node honours overrides, and nothing if it drops them.
	var echo hexutil.Bytes
	if reader := readerAddress(); len(sim.options.Overrides) > 0 && sim.bulk != bulkWorks {
		code := map[common.Address]codeOverride{reader: {program.New().Return(0, 32).Bytes()}}
		requests = append(requests, chain.OptionalRequest(&echo, "eth_call", chain.CallArgs{To: &reader}, block, code))
	}
	if err := sim.client.Batch(ctx, requests); err != nil {
		return nil, err
	}
	if echo != nil && len(echo) == 0 {
		return nil, fault.New(fault.Unsupported, "Leave overrides out, or give another node.",
			"the call cannot run locally, because %s, and the node ignores overrides", reason)
	}
	if err := cmp.Or(requests[funds].Err, requests[count].Err); err != nil {
		return nil, err
	}

	result := &Result{Sender: Sender{Balance: cmp.Or(sim.options.Overrides[first.From].Balance, balance.Big()), Nonce: nonce.Uint64()}}
	result.Unknown = []string{"This is the node's answer, not a local run, because " + reason + "."}
	switch {
	case traced && requests[traceCall].Err == nil && trace.isOf(first):
		result.Source, result.Txs = NodeTrace, []Tx{trace.tx(first)}
	case requests[simulate].Err == nil && len(blocks) == 1 && len(blocks[0].Calls) == len(calls):
		result.Source = NodeLogs
		for i, c := range blocks[0].Calls {
			if result.Txs = append(result.Txs, c.tx(sim.messages[i])); !result.Txs[i].Success {
				break
			}
		}
	default:
		tx, err := calledTx(first, output, requests[call].Err)
		if err != nil {
			return nil, err
		}
		if tx.Success && len(calls) > 1 {
			return nil, fault.New(fault.Unsupported, "Take the calls one at a time, or give a node that offers eth_simulateV1.",
				"the sequence cannot run locally, because %s, and the node cannot run a sequence", reason)
		}
		tx.GasUsed, tx.Root.GasUsed = estimate.Uint64(), estimate.Uint64()
		result.Source, result.Txs = NodeCall, []Tx{tx}
		result.Unknown = append(result.Unknown, "The gas shown is the node's estimate, where it gave one.")
	}

	for i := range result.Txs {
		switch tx := &result.Txs[i]; {
		case !sim.options.EstimateGas || !tx.Success:
		case tx.Gas != 0:
			tx.GasLimit = tx.Gas
		case i == 0 && requests[gas].Err == nil:
			tx.GasLimit = max(estimate.Uint64(), min(sim.env.withMargin(estimate.Uint64()), sim.env.gasCap()))
		case tx.GasUsed == 0:
			return nil, fault.Within("estimating gas", cmp.Or(requests[gas].Err, errors.New("the node reported no gas")))
		default: // the node estimates only on the chain's own state
			tx.GasLimit = max(tx.GasUsed, min(2*sim.env.withMargin(tx.GasUsed)+estimate.Uint64(), sim.env.gasCap()))
			result.Unknown = append(result.Unknown, "The gas limit of a later call is a generous multiple of its use, and was not tested.")
		}
	}
	return result, nil
}

// calledTx reads the outcome of eth_call.
func calledTx(m Message, output []byte, err error) (Tx, error) {
	tx := Tx{Message: m, Root: rootFrame(m), Success: err == nil, Output: output}
	if revert, ok := errors.AsType[*chain.RevertError](err); ok {
		if tx.Output, tx.Root.Error = revert.Data, frameError(revert.Message); len(revert.Data) > 0 || tx.Root.Error == "" {
			tx.Root.Error = vm.ErrExecutionReverted.Error()
		}
	} else if refusal, ok := errors.AsType[*chain.NodeError](err); ok && strings.Contains(strings.ToLower(refusal.Message), "insufficient") {
		tx.Root.Error = refusal.Message
	} else if err != nil {
		return tx, err
	}
	tx.Root.Output = tx.Output
	return tx, nil
}
