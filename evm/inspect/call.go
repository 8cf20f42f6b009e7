package inspect

import (
	"bytes"
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Call explains calldata. to and value may be nil. Data that turns out to be revert data or, with
// no target, a raw transaction, is explained as that.
func (in *Inspector) Call(ctx context.Context, scope Scope, to *common.Address, data []byte, value *big.Int) (*Explanation, error) {
	if to == nil {
		if _, err := parseRawTx(data); err == nil {
			return in.RawTx(ctx, scope, data)
		}
	}
	// With a target, only the compiler's own errors are taken for revert data: a caller picks its selectors freely.
	if len(data) >= 4 && len(signatures.Functions([4]byte(data))) == 0 && slices.ContainsFunc(signatures.Errors([4]byte(data)), func(e abi.Entry) bool {
		return to == nil || scope.From == nil && value == nil && (e.Name == "Error" || e.Name == "Panic")
	}) {
		return in.Revert(ctx, scope, to, data)
	}
	r := in.begin(KindCall, scope)
	root := &node{caller: orZero(scope.From), to: orZero(to), data: data, value: value, anywhere: to == nil}
	var messages []fork.Message
	if sender, known := senderFor(scope.From, data); to == nil {
		r.notSimulated("no target was given")
	} else if !known {
		r.notSimulated("no sender was given")
	} else {
		messages = []fork.Message{{From: sender, To: to, Data: data, Value: value}}
	}
	if err := r.explainCalls(ctx, root, messages, nil); err != nil {
		return nil, err
	}
	if root.match != nil && root.match.Name == "" {
		if failure := in.explainer.RevertData(ctx, data, r.declared(root.to)); failure.Name != "" {
			r.out.Revert = failure
			r.say("these bytes may be no call at all: as revert data they say %s", failure)
		}
	}
	return r.finish(), nil
}

func orZero(a *common.Address) common.Address { return *cmp.Or(a, &common.Address{}) }

// senderFor stands in for a missing sender where calldata carries its own signatures, so that
// anyone may submit it.
func senderFor(from *common.Address, data []byte) (common.Address, bool) {
	if from == nil && len(data) >= 4 {
		if name := wrappers()[[4]byte(data)].Name; name == "handleOps" || name == "handleAggregatedOps" || name == "execTransaction" {
			return common.HexToAddress("0x000000000000000000000000000000000000a11E"), true
		}
	}
	return orZero(from), from != nil
}

// RawTx explains a serialised transaction, signed or not.
func (in *Inspector) RawTx(ctx context.Context, scope Scope, raw []byte) (*Explanation, error) {
	tx, err := parseRawTx(raw)
	if err != nil {
		return nil, err
	}
	r := in.begin(KindTransaction, scope)
	r.out.Transaction = tx.envelope()
	if err := r.checkChain(ctx, tx.chainID, "transaction"); err != nil {
		return nil, err
	}
	if tx.from == nil {
		r.say("this is an unsigned transaction with nonce %d", tx.Nonce())
	} else {
		r.say("this transaction is already signed by %s, with nonce %d; whoever has it can send it", tx.from.Hex(), tx.Nonce())
		if scope.From != nil && *scope.From != *tx.from {
			r.risk(explain.Info, RiskOtherSigner, "It is signed by %s, not by %s.", tx.from.Hex(), scope.From.Hex())
		}
		r.From = tx.from
	}
	var messages []fork.Message
	if r.From == nil {
		r.notSimulated("no sender was given")
	} else {
		messages = []fork.Message{{
			From: *r.From, To: tx.To(), Data: tx.Data(), Value: tx.Value(), Gas: min(tx.Gas(), fork.MaxGas),
			AccessList: tx.AccessList(), Authorizations: tx.SetCodeAuthorizations(),
		}}
	}
	root := &node{caller: orZero(r.From), to: orZero(tx.To()), data: tx.Data(), value: tx.Value(), creates: tx.To() == nil}
	if err := r.explainCalls(ctx, root, messages, r.delegations(tx)); err != nil {
		return nil, err
	}
	r.say("it can pay at most %s for gas", abi.FormatAmount(tx.maxFee(), r.chain.Coin))
	return r.finish(), nil
}

// RawTxChain returns the chain id of a serialised transaction, or nil.
func RawTxChain(raw []byte) *big.Int {
	tx, _ := parseRawTx(raw) // the zero value has no chain
	return tx.chainID
}

// checkChain compares the chain that a signature is for with the one that is being asked. If they
// differ, nothing that the node says applies.
func (r *reading) checkChain(ctx context.Context, id *big.Int, what string) (err error) {
	if id == nil {
		r.risk(explain.Medium, RiskAnyChain, "The %s names no chain, so its signature is valid on every chain.", what)
		return nil
	}
	if r.Client != nil {
		if r.chain, err = r.Client.Current(ctx); err != nil {
			return err
		}
	}
	if id.IsUint64() && id.Uint64() == r.chain.ID {
		return nil
	}
	if r.chain.ID != 0 {
		r.risk(explain.High, RiskChainMismatch, "The %s is for chain %s, not for %s (chain %d).", what, id, r.chain.Name, r.chain.ID)
		r.unknown("Chain %s was not asked, so contracts, unlisted tokens and effects there are unknown.", id)
	}
	r.Client, r.chain = nil, unknownChain()
	if id.IsUint64() { // enough for token lists
		r.chain.ID = id.Uint64()
	}
	return nil
}

// delegations judges EIP-7702 authorisations, and returns the code that they would install.
func (r *reading) delegations(tx rawTx) map[common.Address]fork.Override {
	overrides := map[common.Address]fork.Override{}
	for i, d := range r.out.Transaction.Delegations {
		target, code := common.HexToAddress(d.Target), []byte{}
		if target == (common.Address{}) {
			r.risk(explain.Info, RiskDelegation, "The EIP-7702 delegation of %s is removed.", cmp.Or(d.Account, "an account"))
		} else {
			code = types.AddressToEIP7702Delegation(target)
			where := "on chain " + d.ChainID
			if d.ChainID == "0" {
				where = "on every chain"
			}
			r.risk(explain.High, RiskDelegation, "An EIP-7702 delegation gives the code at %s full control of %s %s, until it is replaced.", d.Target, cmp.Or(d.Account, "the account that signs it"), where)
		}
		// A sender's nonce rises before its authorisation is checked.
		stale := r.From != nil && d.Account == r.From.Hex() && tx.SetCodeAuthorizations()[i].Nonce <= tx.Nonce()
		if d.Account != "" && !stale && (d.ChainID == "0" || d.ChainID == r.out.Transaction.ChainID) {
			overrides[common.HexToAddress(d.Account)] = fork.Override{Code: code}
		}
	}
	if more := len(tx.SetCodeAuthorizations()) - maxDelegations; more > 0 {
		r.risk(explain.High, RiskDelegation, "%d more EIP-7702 delegations were not read.", more)
	}
	return overrides
}

func (r *reading) notSimulated(why string) {
	r.risk(explain.Info, RiskNotSimulated, "It was not simulated, because %s; only what its bytes ask for is judged.", why)
	r.unknown("Its effects are unknown: it was not simulated, because %s.", why)
}

// explainCalls unwraps and decodes root, and simulates messages, which are what it comes to.
func (r *reading) explainCalls(ctx context.Context, root *node, messages []fork.Message, overrides map[common.Address]fork.Override) error {
	if left := maxNodes; !root.creates {
		unwrap(root, 0, &left)
	}
	var contracts []common.Address
	var permits []Permit
	root.walk(func(n *node) {
		if len(n.data) >= 4 && !n.creates {
			contracts = append(contracts, n.to)
		}
		for _, m := range movements(n) {
			contracts = append(contracts, m.gives.asset, m.gets.asset)
		}
		for _, g := range askedPermits(n) {
			permits = append(permits, g.Permit)
		}
	})

	var report *explain.Report
	simulated := make(chan error, 1)
	go func() {
		var err error
		if r.Client != nil && len(messages) > 0 {
			report, err = r.simulator.Run(ctx, r.Client, messages, simulate.Options{Overrides: overrides})
		}
		simulated <- err
	}()
	err, failure := r.learn(ctx, contracts, permits), <-simulated
	switch {
	case err != nil:
		return err
	case failure != nil && (fault.From(failure).Code.Outage() || ctx.Err() != nil):
		return failure
	case failure != nil:
		r.notSimulated(fault.From(failure).Message)
		r.risk(explain.Medium, RiskUnchecked, "The simulation gave no result, so the effects are unknown.")
	case report == nil && len(messages) > 0:
		r.notSimulated("no node of its chain was asked")
	}

	r.decode(ctx, root)
	if report != nil {
		matchOutcomes(root, report)
	}
	r.sayCalls(root)
	root.walk(func(n *node) { r.judge(n, report != nil && report.Success && !n.deferred) })
	if report != nil {
		r.addSimulation(report, messages[0].From)
	}
	r.out.Call = r.tree(root)
	return nil
}

func (r *reading) addSimulation(report *explain.Report, sender common.Address) {
	if r.From == nil || r.out.Kind == KindTypedData {
		report.Fee = nil // someone else would submit it, in another form
	}
	r.sentences = append(r.sentences, "Simulated: "+report.Summary(sender, explain.Future))
	r.out.Risks = append(r.out.Risks, explain.Risks(report, sender)...)
	if report.Revert != nil {
		r.risk(explain.Medium, RiskFails, "It fails as the chain stands now, so what it would do if that changed is unknown: %s.", report.Revert)
	}
	if tx := r.out.Transaction; tx != nil && explain.Integer(tx.Nonce).Uint64() < report.Trace.Sender.Nonce {
		r.risk(explain.Info, RiskExpired, "The sender has already used nonce %s.", tx.Nonce)
		r.say("its nonce is already used, so it cannot be mined now; if it has been, decode_tx shows what it did")
	}
	r.out.Simulation = report.Brief(r.Full)
}

// decode gives each call the best declaration there is, and types inferred from its data if none.
func (r *reading) decode(ctx context.Context, root *node) {
	var frames []*fork.Frame
	var contracts []*resolve.Contract
	calls := func(n *node) bool { return len(n.data) >= 4 && !n.command && !n.creates }
	root.walk(func(n *node) {
		if calls(n) && n.match == nil {
			frames = append(frames, &fork.Frame{To: n.to, Input: n.data})
		}
	})
	for _, c := range r.contracts {
		if c != nil {
			contracts = append(contracts, c)
		}
	}
	decoder := r.explainer.Decoder(ctx, contracts, nil, frames)
	root.walk(func(n *node) {
		if !calls(n) {
			return
		}
		m, ok := decoder.Function(n.to, n.data)
		switch {
		case ok && !m.Confidence.Below(resolve.Matched):
		case n.match != nil: // our own declaration of a wrapper has the parameter names
			m = *n.match
			m.Confidence = resolve.Named
		case !ok:
			m = infer(n.data)
		}
		n.match = &m
		if c := r.contracts[n.to]; c != nil && !c.Provenance.Confidence.Below(resolve.Matched) && m.Confidence.Below(resolve.Matched) {
			r.unknown("The ABI of %s has no function %s, so its fallback, if any, would run.", n.to.Hex(), text.Quote(explain.Name(m.Entry), 64))
		}
	})
}

// matchOutcomes finds each nested call in the trace, in order.
func matchOutcomes(root *node, report *explain.Report) {
	type ran struct {
		frame *fork.Frame
		// failure is the frame's own, or that of a frame above it, which undid it.
		failure string
	}
	frames := map[common.Address][]ran{}
	var visit func(f *fork.Frame, c *explain.Call, undone string)
	visit = func(f *fork.Frame, c *explain.Call, undone string) {
		frames[f.To] = append(frames[f.To], ran{f, cmp.Or(c.Error, undone)})
		if c.Error != "" {
			undone = "undone by a failure around it"
		}
		for i, inner := range c.Calls {
			visit(f.Calls[i], inner, undone)
		}
	}
	for i, c := range report.Calls {
		visit(report.Trace.Txs[i].Root, c, "")
	}
	root.walk(func(n *node) {
		if n.nonce != nil {
			for _, op := range report.Operations {
				if op.Account == n.to.Hex() && op.Nonce == n.nonce.String() {
					n.success, n.reason = &op.Success, op.Reason
				}
			}
			return
		}
		candidates := frames[n.to]
		if i := slices.IndexFunc(candidates, func(c ran) bool { return bytes.Equal(c.frame.Input, n.data) }); i >= 0 && !n.command && !n.deferred {
			success := candidates[i].failure == ""
			n.success, n.reason = &success, candidates[i].failure
			frames[n.to] = slices.Delete(candidates, i, i+1)
		}
	})
}
