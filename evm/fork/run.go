package fork

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
)

// MaxMessages is the longest sequence that [Run] takes.
const MaxMessages = 64

// Run predicts what the messages would do if they were mined next, in order. A sender may have
// code, and needs no coin for gas; gas is charged only where code reads or spends the sender's balance.
//
// A revert is a result. Where our EVM would be wrong, or a run outgrows its limits, the result is
// the node's own answer, and its Source and Unknown say so.
func Run(ctx context.Context, client *chain.Client, messages []Message, options Options) (*Result, error) {
	if len(messages) == 0 || len(messages) > MaxMessages {
		return nil, fault.New(fault.LimitExceeded, "Split the sequence.", "a sequence has 1 to %d calls, not %d", MaxMessages, len(messages))
	}
	for _, m := range messages {
		if m.Gas > MaxGas {
			return nil, fault.New(fault.LimitExceeded, "Give less gas, or leave it out.", "a call may have up to %d gas, not %d", MaxGas, m.Gas)
		}
		if m.Value != nil && (m.Value.Sign() < 0 || m.Value.BitLen() > 256) {
			return nil, fault.New(fault.InvalidInput, "Give a value from 0 to 2^256-1.", "the value %s is out of range", m.Value)
		}
	}
	if options.Block.String() == "pending" { // its state cannot be pinned, and the messages run in it anyway
		options.Block = chain.BlockRef{}
	}
	return again(func() (*Result, error) {
		sim := &simulation{session: newSession(ctx, client, options.Cache), messages: messages, options: options}
		if err := sim.open(ctx); err != nil {
			return nil, err
		}
		result, err := sim.run(ctx)
		if err != nil {
			return nil, err
		}
		if result.Header, result.GasPrice = sim.at, sim.price; sim.lacksTip {
			result.Unknown = append(result.Unknown, "The node gave no gas price, so the fee is at the base fee, with no tip.")
		}
		return result, nil
	})
}

// simulation is one call of [Run].
type simulation struct {
	*session
	messages []Message
	options  Options
	price    *big.Int
	// blockMined is set when the block that the messages run in has been mined.
	blockMined bool
	lacksTip   bool
}

// open learns the block and its rules. The same round trip brings first guesses at the state;
// they are no more than that, since the head may move between the calls of a batch.
func (sim *simulation) open(ctx context.Context) error {
	block := sim.options.Block
	var guesses *fetch
	var requests []chain.Request
	for _, m := range sim.messages {
		sim.hints.message(m)
		sim.hints.mappings(m)
		sim.hints.likely = append(sim.hints.likely, codeKey(m.From))
	}
	if sim.bulk != bulkRefused {
		cold := slices.DeleteFunc(sim.wanted(nil), func(k key) bool { return sim.lookup(k).certainty != unknown })
		guesses = sim.newFetch(cold, block, guessed)
		requests = guesses.requests
	}

	var head chain.Header
	var following, pending *chain.Header
	var price *chain.Quantity
	var probe ruleProbe
	headAt := len(requests)
	requests = append(requests, chain.HeaderRequest(&head, block), probe.request(block))
	if number, ok := block.Number(); ok {
		requests = append(requests, chain.OptionalRequest(&following, "eth_getBlockByNumber", chain.AtNumber(number+1), false))
	}
	if !sim.client.Public() {
		requests = append(requests, chain.OptionalRequest(&pending, "eth_getBlockByNumber", "pending", false))
	}
	if block.IsLatest() {
		requests = append(requests, chain.OptionalRequest(&price, "eth_gasPrice"))
	}
	traces, absorb := sim.traceRequests()
	requests = append(requests, traces...)

	if err := sim.client.Batch(ctx, requests); err != nil {
		return err
	}
	if err := requests[headAt].Err; err != nil {
		return err
	}
	c, err := sim.client.Chain(ctx)
	if err != nil {
		return err
	}
	next := nextHeader(c, head, following, pending)
	if block.IsLatest() && sim.client.Public() { // a quiet chain's head may be old
		next.Time = max(next.Time, uint64(time.Now().Unix()))
	}
	next.Time = cmp.Or(sim.options.Time, next.Time) + sim.options.Later
	sim.pin(head, newEnvironment(c, next, probe.rules(c, &head)))
	sim.blockMined, sim.lacksTip = following != nil, block.IsLatest() && price == nil && next.BaseFee != nil
	sim.overlay.override(sim.options.Overrides)
	if sim.price = cmp.Or(price.Big(), next.BaseFee); next.BaseFee != nil && sim.price.Cmp(next.BaseFee) < 0 {
		sim.price = next.BaseFee
	}
	if guesses != nil {
		if _, err := guesses.collect(requests); err != nil {
			return err
		}
	}
	absorb()
	return nil
}

// traceRequests asks the node what the calls touch, where it may be willing to say.
func (sim *simulation) traceRequests() (requests []chain.Request, absorb func()) {
	const maxTraced = 4
	traced := sim.messages[max(0, len(sim.messages)-maxTraced):]
	last := traced[len(traced)-1]
	// Code is most of a prestate, and a warm cache has it already.
	withCode := last.To == nil || sim.lookup(codeKey(*last.To)).certainty == unknown
	prestates := make([]prestate, len(traced))
	var list struct{ AccessList types.AccessList }
	for i, m := range traced {
		if len(m.Data) == 0 && !withCode || !sim.client.Offers("debug_traceCall") {
			continue
		}
		config := map[string]any{"tracer": "prestateTracer", "tracerConfig": map[string]bool{"disableCode": !withCode}}
		requests = append(requests, chain.OptionalRequest(&prestates[i], "debug_traceCall", m.callArgs(), sim.options.Block, config))
	}
	if withCode && len(last.Data) > 0 && sim.client.Offers("eth_createAccessList") {
		requests = append(requests, chain.OptionalRequest(&list, "eth_createAccessList", last.callArgs(), sim.options.Block))
	}
	return requests, func() {
		for _, p := range prestates {
			for k, f := range p.facts(guessed, withCode) {
				if sim.lookup(k).certainty != certain && (k.kind != kindNonce || k.address == last.From) {
					sim.known[k] = f
					sim.hints.cheap = append(sim.hints.cheap, k)
				}
			}
			for address := range p {
				sim.hints.account(address)
			}
		}
		for _, entry := range list.AccessList {
			sim.hints.account(entry.Address)
			for _, slot := range entry.StorageKeys {
				sim.hints.likely = append(sim.hints.likely, slotKey(entry.Address, slot))
			}
		}
	}
}

func (m Message) callArgs() chain.CallArgs {
	return chain.CallArgs{From: m.From, To: m.To, Data: m.Data, Value: m.Value, Gas: m.Gas}
}

func (sim *simulation) run(ctx context.Context) (*Result, error) {
	if sim.env.chain.Family == chain.ZkSync {
		return sim.askNode(ctx, "this chain runs EraVM", true)
	}
	p := plan{probes: sim.options.Probes, recordReads: sim.options.RecordReads}
	for _, m := range sim.messages {
		p.steps = append(p.steps, step{Message: m, price: sim.price})
	}
	a, err := sim.settle(ctx, p)
	prepays := false
	if err == nil {
		reason := sim.env.foreign(a)
		if reason == "" {
			reason, err = sim.foreignInstruction(ctx, a)
		}
		if reason == "" && err == nil {
			reason, err = sim.foreignContext(ctx, a)
		}
		if err != nil {
			return nil, err
		}
		if reason != "" {
			return sim.askNode(ctx, reason, true)
		}
		prepays = a.usedOrigin && sim.paysGas(a.result)
		if sim.options.EstimateGas || prepays {
			a, err = sim.estimate(ctx, p, a)
		}
		if prepays && err == nil {
			a, err = sim.prepay(ctx, p, a)
		}
	}
	if limit, ok := errors.AsType[limitError](err); ok {
		return sim.askNode(ctx, string(limit), false)
	}
	if err != nil {
		return nil, err
	}
	sim.noteUnknowns(a)
	return sim.crossCheck(ctx, a.result, prepays)
}

// noteUnknowns says where a local run may differ from the mined one.
func (sim *simulation) noteUnknowns(a *attempt) {
	result := a.result
	if last := result.Txs[len(result.Txs)-1]; last.Gas == 0 && last.GasUsed > sim.env.gasCap()/2 && ranOutOfGas(last.Root) {
		result.Unknown = append(result.Unknown, fmt.Sprintf(
			"The call was stopped at %d gas, the most that a transaction gets here; it may never end.", sim.env.gasCap()))
	}
	if slices.ContainsFunc(result.Txs, func(tx Tx) bool { return tx.Gas > sim.env.gasCap() }) {
		result.Unknown = append(result.Unknown, fmt.Sprintf("The chain is likely to refuse a transaction with over %d gas.", sim.env.gasCap()))
	}
	if a.ran[vm.PREVRANDAO] && !sim.blockMined && sim.env.header.Difficulty.Sign() == 0 {
		result.Unknown = append(result.Unknown, "The call reads the block's randomness (PREVRANDAO), which will be another when it is mined.")
	}
	if a.ran[vm.COINBASE] && !sim.blockMined && scheduleOf(sim.chainID) != nil {
		result.Unknown = append(result.Unknown, "The call reads the block's fee recipient (COINBASE); the last block's stands in for the next one's.")
	}
}

// ranOutOfGas looks through the callers, such as proxies, that only passed a failure on.
func ranOutOfGas(f *Frame) bool {
	if f.Error == vm.ErrExecutionReverted.Error() && len(f.Calls) > 0 {
		return ranOutOfGas(f.Calls[len(f.Calls)-1])
	}
	return strings.HasPrefix(f.Error, vm.ErrOutOfGas.Error())
}
