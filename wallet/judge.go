package wallet

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// judgeCalls refuses calls that the policy does not let the wallet make, whatever they would do.
func (a *account) judgeCalls(calls []*call.Call) error {
	if a.rules == nil {
		return a.unnamedChain()
	}
	for i, c := range calls {
		if err := a.judgeCall(c); err != nil && i < len(calls)-1 {
			return fault.Within(fmt.Sprintf("before[%d]", i), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (a *account) judgeCall(c *call.Call) error {
	if c.To == nil {
		return policy.Deny("it creates a contract")
	}
	d, isDirect := directIn(c, a.address)
	_, listed := a.rules.Limit(d.asset)
	switch named := a.allows(c); {
	case !isDirect && !named:
		function := hexutil.Encode(c.Data[:min(len(c.Data), 4)])
		if c.Function != nil && c.Function.Name != "" {
			function = text.Quote(c.Function.Canonical(), 200)
		}
		return policy.Deny("%s on %s is not exactly a transfer or an approval, and no [[allow]] names it", function, c.To)
	case isDirect && !listed && !named:
		return a.unlisted(d.asset)
	case isDirect && !d.approval && !a.pays(d.party) && (!named || len(c.Data) > 0):
		return strangerGets(d.party.Hex(), "a transfer")
	case isDirect && !d.approval && (d.party == common.Address{} || d.party.Hex() == d.asset) && !slices.Contains(a.Policy.Recipients, d.party.Hex()):
		return policy.Deny("what is sent to %s is usually lost for good, and recipients does not list it", d.party)
	}
	return nil
}

func (a *account) pays(party common.Address) bool {
	return party == a.address || a.Policy.Pays(party.Hex())
}

// trusts is pays, or a contract that the policy lets the wallet call.
func (a *account) trusts(party common.Address) bool {
	return a.pays(party) || a.rules.Allow[party.Hex()] != nil
}

func strangerGets(party, what string) error {
	return policy.Deny("%s is not among the recipients, and would get %s", party, what)
}

// judgeEffects refuses what the simulated calls do, amounts apart. earlier is the report of all
// but the last, which have been judged.
func (a *account) judgeEffects(plan *prepare.Plan, earlier *explain.Report) error {
	report := plan.Report
	if report.EffectsUnknown {
		return policy.Deny("its effects could not be determined: %s", strings.TrimSuffix(strings.Join(report.Unknown, " "), "."))
	}
	for _, control := range report.Control {
		if !control.Initial {
			return policy.Deny("it changes who controls a contract: %s", control.Formatted)
		}
	}
	for _, risk := range explain.Risks(report, a.address) {
		if risk.Code == explain.RiskSafeDelegatecall && risk.Level == explain.High {
			return policy.Deny("%s", strings.TrimSuffix(risk.Reason, "."))
		}
	}
	r := reachOf(report, a.address)
	if err := cmp.Or(a.judgeApprovals(report, r), judgeDelegations(report.Trace, r)); err != nil {
		return err
	}
	last := plan.Calls[len(plan.Calls)-1]
	if a.allows(last) {
		return a.judgeGains(report, r)
	}
	d, _ := directIn(last, a.address)
	return a.judgeDirect(d, earlier, report)
}

func (a *account) judgeApprovals(report *explain.Report, r reach) error {
	for _, approval := range report.Approvals {
		switch {
		case !r.approves(approval) || approval.Revoked:
		case approval.Unlimited, approval.Kind != explain.ERC20 && approval.Kind != explain.Permit2:
			return policy.Deny("it approves %s for %s, which no limit can count", approval.Spender, approval.Formatted)
		case !a.trusts(common.HexToAddress(approval.Spender)):
			return strangerGets(approval.Spender, "an approval of "+approval.Formatted)
		}
	}
	return nil
}

// delegations are the events by which an account gives another its votes, credit or positions.
var delegations = sync.OnceValue(func() map[common.Hash]string {
	names := map[common.Hash]string{}
	for _, signature := range []string{
		"DelegateChanged(address,address,address)",                  // ERC-5805 votes
		"DelegateChanged(address,address,uint8)",                    // Aave's governance tokens
		"SetDelegate(address,bytes32,address)",                      // Snapshot
		"BorrowAllowanceDelegated(address,address,address,uint256)", // Aave credit
		"DelegateUpdated(address,address,bool)",                     // Venus
		"SetAuthorization(address,address,address,bool)",            // Morpho
		"RelayerApprovalChanged(address,address,bool)",              // Balancer
		"AuthorizedOperator(address,address)",                       // ERC-777
		"OperatorSet(address,address,bool)",                         // ERC-6909, ERC-7540
		"Approval(address,address,uint256,uint256)",                 // ERC-6909
		"DelegateAll(address,address,bytes32,bool)",                 // delegate.xyz
		"ApproveHash(bytes32,address)",                              // Safe
	} {
		names[crypto.Keccak256Hash([]byte(signature))], _, _ = strings.Cut(signature, "(")
	}
	return names
})

func judgeDelegations(run *fork.Result, r reach) error {
	ours := func(word common.Hash) bool { return r.delegates(addressIn(word).Hex()) }
	for _, tx := range run.Txs {
		for _, log := range tx.Root.AllLogs() {
			if len(log.Topics) == 0 {
				continue
			}
			if name, ok := delegations()[log.Topics[0]]; ok && (slices.ContainsFunc(log.Topics, ours) || ours(abi.Word(log.Data, 0))) {
				return policy.Deny("it changes who may act for the wallet: %s emits %s", log.Address, name)
			}
		}
	}
	return nil
}

// judgeDirect holds a transfer or an approval to what it says, by the reports without and with it.
// Even a gain of another asset is refused, since a debt is often a token.
func (a *account) judgeDirect(d direct, before, after *explain.Report) error {
	moved := ledger.Amounts{}
	for sign, report := range map[int64]*explain.Report{-1: before, 1: after} {
		for _, change := range report.AssetChanges {
			if change.Holder == a.address.Hex() && (d.approval || change.Asset != d.asset) {
				moved.Add(change.Asset+" "+change.TokenID, new(big.Int).Mul(explain.Integer(change.Delta), big.NewInt(sign)))
			}
		}
	}
	for _, holding := range slices.Sorted(maps.Keys(moved)) {
		if moved[holding].Sign() != 0 {
			return policy.Deny("it does more than transfer or approve (the wallet's balance of %s changes), and no [[allow]] names it", strings.TrimSpace(holding))
		}
	}
	seen := !d.approval
	for _, approval := range after.Approvals {
		stood := func(old explain.Approval) bool {
			return old.Owner == approval.Owner && old.Asset == approval.Asset && old.Spender == approval.Spender && old.Via == approval.Via &&
				explain.Integer(old.Amount).Cmp(explain.Integer(approval.Amount)) >= 0
		}
		switch {
		case approval.Owner != a.address.Hex():
		case d.approval && approval.Asset == d.asset && approval.Spender == d.party.Hex():
			seen = true
		case !approval.Revoked && !slices.ContainsFunc(before.Approvals, stood):
			return policy.Deny("it also approves %s for %s, and no [[allow]] names it", approval.Spender, approval.Formatted)
		}
	}
	if !seen {
		return policy.Deny("what it lets %s take of %s could not be determined", d.party, d.asset)
	}
	return nil
}

// judgeGains applies the list of recipients to everyone who gains by an allowed call. Pools are
// let pass: contracts that take part in a call by which the wallet or a recipient also gains.
func (a *account) judgeGains(report *explain.Report, r reach) error {
	called := map[common.Address]bool{}
	for _, tx := range report.Trace.Txs {
		tx.Root.Walk(func(f *fork.Frame) bool {
			if f.Type == "CALL" && f.Error == "" && len(f.Input) >= 4 && explain.IsContract(report.Trace.Code[f.To]) {
				called[f.To] = true
			}
			return f.Error == ""
		})
	}
	gains := slices.DeleteFunc(slices.Clone(report.AssetChanges), func(c explain.AssetChange) bool { return explain.Integer(c.Delta).Sign() <= 0 })
	exchange := slices.ContainsFunc(gains, func(c explain.AssetChange) bool { return r.owns(c.Holder) || a.pays(common.HexToAddress(c.Holder)) })
	var stranger error
	for _, gain := range gains {
		switch holder := common.HexToAddress(gain.Holder); {
		case a.trusts(holder), called[holder] && exchange:
		case !called[holder]:
			return strangerGets(gain.Holder, gain.Formatted)
		default:
			stranger = strangerGets(gain.Holder, gain.Formatted)
		}
	}
	return stranger
}
