package fork

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
)

// Replayed is a transaction that the node knows.
type Replayed struct {
	// Result is nil while the transaction is pending, and so is Receipt.
	*Result
	Transaction chain.Transaction
	Receipt     *chain.Receipt
	// Finalized is set when the node says that the block can no longer be replaced.
	Finalized bool
	// Unconfirmed is set when amounts that no event shows may depend on transactions that were not run.
	Unconfirmed bool
}

// MessageOf returns the message that a transaction carries.
func MessageOf(tx *chain.Transaction) Message {
	return Message{
		From: tx.From, To: tx.To, Data: tx.Input, Value: tx.Value, Gas: tx.Gas,
		AccessList: tx.AccessList, Authorizations: tx.Authorizations,
	}
}

// Replay finds what a mined transaction did. Of options it uses Probes, EventsTellAll and Cache.
//
// It runs the transaction on the node's prestate, or else after as few earlier transactions of
// its block as give the receipt's status, gas and logs. The receipt always wins: where no run
// agrees with it, the result is the node's trace or the receipt alone, and Unknown says why.
func Replay(ctx context.Context, client *chain.Client, hash common.Hash, options Options) (*Replayed, error) {
	return again(func() (*Replayed, error) {
		r := &replay{session: newSession(ctx, client, options.Cache), options: options}
		if err := r.find(ctx, hash); err != nil {
			return nil, err
		}
		out := &Replayed{Transaction: *r.tx, Receipt: r.receipt}
		if r.receipt == nil {
			return out, nil
		}
		var err error
		if out.Result, err = r.explain(ctx); err != nil {
			return nil, err
		}
		out.Header, out.Finalized = r.block.Header, r.finalized != nil && r.finalized.Number >= r.receipt.BlockNumber
		if counted := out.Txs[0].GasUsed; out.Source == Local && counted+r.receipt.GasUsedForL1 != r.receipt.GasUsed {
			out.Txs[0].Root.GasUsed, out.Unknown = r.receipt.GasUsed, append(out.Unknown, fmt.Sprintf(
				"The replay gives the receipt's status and events, but counts %d gas: this chain prices gas its own way.", counted))
		}
		out.Header.Number, out.Txs[0].GasUsed, out.Unconfirmed = r.receipt.BlockNumber, r.receipt.GasUsed, r.unconfirmed
		return out, nil
	})
}

// replay is one call of [Replay].
type replay struct {
	*session
	options Options

	tx        *chain.Transaction
	receipt   *chain.Receipt
	prestate  prestate
	block     chain.Block
	finalized *chain.Header
	// receipts are those of the whole block, where the node gives them in one call.
	receipts    []chain.Receipt
	unconfirmed bool
}

func (r *replay) find(ctx context.Context, hash common.Hash) error {
	requests := []chain.Request{
		chain.NewRequest(&r.tx, "eth_getTransactionByHash", hash),
		chain.NewRequest(&r.receipt, "eth_getTransactionReceipt", hash),
		chain.OptionalRequest(&r.prestate, "debug_traceTransaction", hash, map[string]string{"tracer": "prestateTracer"}),
	}
	// Behind one URL may stand nodes that lag, so a null is asked about again.
	for round := range 3 {
		if err := r.client.Batch(ctx, requests); err != nil {
			return err
		}
		if err := cmp.Or(requests[0].Err, requests[1].Err); err != nil {
			return err
		}
		if round == 0 && requests[2].Err != nil {
			r.prestate = nil
		}
		if r.tx != nil && r.receipt != nil {
			break
		}
		mined := r.receipt != nil || (r.tx != nil && r.tx.BlockNumber != nil)
		requests = requests[:2]
		requests[0].Expected, requests[1].Expected = mined, mined
	}
	if r.tx == nil {
		c, err := r.client.Chain(ctx)
		if err != nil {
			return err
		}
		return fault.New(fault.NotFound,
			"Check the hash and the chain. A new transaction may not have reached this node, and some nodes forget old ones.",
			"the node knows no transaction %s on %s", hash, c.Name)
	}
	if r.receipt != nil && r.receipt.BlockHash == (common.Hash{}) && r.tx.BlockHash == (common.Hash{}) {
		r.receipt = nil // Base's nodes give a receipt, and a block number, before the block is sealed
	}
	return nil
}

func (r *replay) explain(ctx context.Context) (*Result, error) {
	result, reason, err := r.runLocally(ctx)
	if limit, ok := errors.AsType[limitError](err); ok {
		reason = string(limit)
	} else if chain.Pruned(err) {
		reason = "the node no longer has the state of that block (pruned); an archive node would give the rest"
	} else if err != nil || result != nil {
		return result, err
	}

	var trace tracedFrame
	requests := []chain.Request{chain.OptionalRequest(&trace, "debug_traceTransaction", r.tx.Hash, callTracer())}
	if err := r.client.Batch(ctx, requests); err != nil {
		return nil, err
	}
	message := MessageOf(r.tx)
	if tx := trace.tx(message); requests[0].Err == nil && trace.isOf(message) && r.sameOutcome(tx) {
		return &Result{Source: NodeTrace, Txs: []Tx{tx}, Unknown: []string{"This is the node's trace, because " + reason + "."}}, nil
	}

	tx := Tx{Message: message, Root: rootFrame(message), Success: r.receipt.Success}
	tx.Root.Logs, tx.Root.GasUsed = rootLogs(r.receipt.Logs), r.receipt.GasUsed
	if created := r.receipt.ContractAddress; created != nil && r.tx.To == nil {
		tx.Root.To = *created
	}
	lacks := ""
	switch {
	case !r.receipt.HasStatus:
		lacks = " Receipts of that age do not say whether a transaction succeeded."
	case !tx.Success:
		tx.Root.Error, tx.Root.Logs, lacks = "cause unknown", nil, " The cause of the failure is unknown."
	}
	return &Result{Source: NodeLogs, Txs: []Tx{tx}, Unknown: []string{
		"This comes from the calldata and the receipt alone, because " + reason + "." + lacks,
	}}, nil
}

// runLocally returns a result that agrees with the receipt, or else the reason why there is none.
func (r *replay) runLocally(ctx context.Context) (result *Result, reason string, err error) {
	set, err := r.open(ctx)
	if err != nil {
		return nil, "", err
	}
	if r.env.chain.Family == chain.ZkSync {
		return nil, "this chain runs EraVM", nil
	}
	if r.receipt.GasUsed == 0 { // such as Polygon's state sync, or a deposit on Arbitrum
		return nil, "the chain itself made this transaction, by rules of its own", nil
	}
	p := plan{steps: []step{r.step(r.tx, r.receipt)}, probes: r.options.Probes, recordReads: true}
	if len(r.prestate) == 0 {
		return r.runAfterEarlier(ctx, p, set, nil)
	}
	opening := maps.Clone(r.overlay)
	maps.Copy(r.overlay, r.prestate.facts(certain, true))
	a, err := r.settle(ctx, p)
	if err != nil {
		return nil, "", err
	}
	if r.agrees(a) {
		if result = a.result; r.receipt.Index == 0 || r.prestate.covers(a) {
			return result, "", nil
		}
	} else if reason := r.env.foreign(a); reason != "" {
		return nil, reason, nil
	}
	r.overlay = opening
	if err := r.loadBlock(ctx); err != nil {
		return nil, "", err
	}
	return r.runAfterEarlier(ctx, p, set, result)
}

// open reads the block, its rules and the likeliest state of the block before.
func (r *replay) open(ctx context.Context) (ruleSet, error) {
	c, err := r.client.Chain(ctx)
	if err != nil {
		return ruleSet{}, err
	}
	r.chainID = c.ID
	r.hints.message(MessageOf(r.tx))
	r.hints.mappings(MessageOf(r.tx))
	for _, log := range r.receipt.Logs {
		r.hints.account(log.Address)
	}
	maps.Copy(r.known, r.prestate.facts(guessed, true))
	for address := range r.prestate {
		r.hints.account(address)
	}
	number := max(r.receipt.BlockNumber, 1)
	parent := chain.AtNumber(number - 1)
	state := r.newFetch(r.wanted(nil), parent, certain)

	var probe ruleProbe
	var parentHeader chain.Header
	requests := append(state.requests, chain.HeaderRequest(&parentHeader, parent), probe.request(chain.AtNumber(number)))
	requests = append(requests, chain.OptionalRequest(&r.finalized, "eth_getBlockByNumber", "finalized", false))
	requests = append(requests, r.blockRequests(len(r.prestate) == 0)...)
	if err := r.client.Batch(ctx, requests); err != nil {
		return ruleSet{}, err
	}
	for _, request := range requests[len(state.requests):] {
		if request.Err != nil && !request.Optional {
			return ruleSet{}, request.Err
		}
	}
	if r.block.Hash != r.receipt.BlockHash && r.receipt.BlockHash != (common.Hash{}) {
		return ruleSet{}, errReorganised
	}
	set := probe.rules(c, &r.block.Header)
	r.pin(parentHeader, newEnvironment(c, r.block.Header, set))
	if price := r.receipt.BlobGasPrice; price != nil && len(r.tx.BlobHashes) > 0 {
		r.env.block.BlobBaseFee = price
	}
	_, err = state.collect(requests)
	return set, err
}

// blockRequests asks for the block; withEarlier adds what it takes to run its earlier transactions.
func (r *replay) blockRequests(withEarlier bool) []chain.Request {
	block := chain.AtNumber(r.receipt.BlockNumber)
	if !withEarlier || r.receipt.Index == 0 {
		return []chain.Request{chain.HeaderRequest(&r.block.Header, block)}
	}
	return []chain.Request{chain.BlockRequest(&r.block, block), chain.OptionalRequest(&r.receipts, "eth_getBlockReceipts", block)}
}

func (r *replay) loadBlock(ctx context.Context) error {
	if r.receipt.Index == 0 {
		return nil
	}
	requests := r.blockRequests(true)
	if err := r.client.Batch(ctx, requests); err != nil {
		return err
	}
	return requests[0].Err
}

// step prices a transaction of the block, by its receipt unless that is nil.
func (r *replay) step(tx *chain.Transaction, receipt *chain.Receipt) step {
	s := step{Message: MessageOf(tx), mined: tx, price: tx.GasPrice}
	if baseFee := r.block.BaseFee; baseFee != nil && tx.MaxFeePerGas != nil && tx.MaxPriorityFeePerGas != nil {
		if s.price = new(big.Int).Add(baseFee, tx.MaxPriorityFeePerGas); s.price.Cmp(tx.MaxFeePerGas) > 0 {
			s.price = tx.MaxFeePerGas
		}
	}
	if receipt != nil {
		s.price, s.dataFee = cmp.Or(receipt.EffectiveGasPrice, s.price), receipt.L1Fee
		if gas := receipt.GasUsedForL1; gas > 0 && s.price != nil {
			s.Gas, s.dataFee = s.Gas-min(s.Gas, gas), new(big.Int).Mul(s.price, new(big.Int).SetUint64(gas))
		}
	}
	if tx.Type > types.SetCodeTxType { // a deposit is prepaid, and other chains' types may pay in tokens
		s.price, s.dataFee = nil, nil
	}
	return s
}

func (r *replay) agrees(a *attempt) bool {
	tx := a.result.Txs[0]
	// Where prices differ, a failure that left little gas may have been for lack of it.
	excused := r.env.ownPrices && (tx.Success || r.receipt.GasUsed < r.tx.Gas/8*7)
	return (excused || tx.GasUsed+r.receipt.GasUsedForL1 == r.receipt.GasUsed) && r.sameOutcome(tx)
}

// sameOutcome compares status and logs with the receipt.
func (r *replay) sameOutcome(tx Tx) bool {
	// Polygon's nodes log transfers of the coin and fees, outside the EVM.
	isPolygon := r.env != nil && r.env.chain.Family == chain.Polygon
	added := func(l Log) bool { return isPolygon && l.Address == common.HexToAddress("0x1010") }
	return (!r.receipt.HasStatus || tx.Success == r.receipt.Success) &&
		slices.EqualFunc(slices.DeleteFunc(tx.Root.AllLogs(), added), slices.DeleteFunc(rootLogs(r.receipt.Logs), added), sameLog)
}

func (r *replay) disagreement(tx Tx) string {
	what := "its events differ"
	switch {
	case tx.Success && !r.receipt.Success:
		what = "it succeeds, though the transaction failed"
	case !tx.Success && r.receipt.Success:
		what = "it fails, though the transaction succeeded"
	case r.sameOutcome(tx):
		what = fmt.Sprintf("it uses %d gas, not %d", tx.GasUsed, r.receipt.GasUsed)
	}
	return "the local replay disagrees with the receipt (" + what + ")"
}
