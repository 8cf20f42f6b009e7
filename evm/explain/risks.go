package explain

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

// The codes of the risks that [Risks] finds.
const (
	RiskUnlimitedApproval = "UNLIMITED_APPROVAL"
	RiskOperatorApproval  = "OPERATOR_APPROVAL"
	RiskApprovalToAccount = "APPROVAL_TO_ACCOUNT"
	RiskHiddenApproval    = "HIDDEN_APPROVAL"
	RiskNothingBack       = "NOTHING_COMES_BACK"
	RiskExtraLoss         = "EXTRA_LOSS"
	RiskLostRecipient     = "UNRECOVERABLE_RECIPIENT"
	RiskShortDelivery     = "RECIPIENT_GETS_LESS"
	RiskMisreported       = "TOKEN_MISREPORTS"
	RiskLookAlike         = "LOOK_ALIKE_TOKEN"
	RiskControl           = "CONTROL_CHANGE"
	RiskSafeDelegatecall  = "SAFE_DELEGATECALL"
	RiskFailedOperation   = "OPERATION_FAILS"
	RiskReturnedFalse     = "RETURNED_FALSE"
	RiskNoCode            = "NO_CODE"
	RiskRecoveredABI      = "RECOVERED_ABI"
	RiskEffectsUnknown    = "EFFECTS_UNKNOWN"
	RiskInsufficientFunds = "INSUFFICIENT_FUNDS"
)

// Risks judges a report's effects on sender, and on any Safe or smart account that acts. The
// gravest come first, and the result is never nil. An ordinary transfer, swap, wrap or exact
// approval of a contract has none above [Info]. Prices are not known, so a bad trade is no risk.
func Risks(r *Report, sender common.Address) []Risk {
	j := judge{Report: r.whole(), principals: map[string]bool{}}
	accounts := j.Report.principals(sender)
	for _, account := range accounts {
		j.principals[account] = true
	}
	orders := sync.OnceValue(func() Orders { return OrdersOf(j.Report) })
	for _, a := range j.sendersFirst(j.Approvals) {
		if j.principals[a.Owner] || orders().Gives(a) {
			j.risks = append(j.risks, a.Risks()...)
		}
	}
	for _, account := range accounts[:min(len(accounts), maxJudged)] {
		j.losses(account)
	}
	j.sends()
	j.tokens()
	j.control()
	j.outcome()
	j.funds(sender, r.Fee)
	return SortRisks(j.risks)
}

// maxJudged bounds the accounts whose losses are judged.
const maxJudged = 64

// SortRisks puts the gravest first, drops repeats, and keeps four of a code at most.
func SortRisks(risks []Risk) []Risk {
	gravity := func(r Risk) int { return slices.Index([]string{High, Medium, Info}, r.Level) }
	risks = slices.Clone(risks)
	slices.SortStableFunc(risks, func(a, b Risk) int { return cmp.Compare(gravity(a), gravity(b)) })
	kept, seen, count, last := []Risk{}, map[Risk]bool{}, map[string]int{}, map[string]int{}
	for _, r := range risks {
		if seen[r] {
			continue
		}
		seen[r] = true
		if count[r.Code]++; count[r.Code] <= maxListed {
			last[r.Code], kept = len(kept), append(kept, r)
		}
	}
	for code, n := range count {
		if n > maxListed {
			kept[last[code]].Reason += fmt.Sprintf(" There are %d more of this kind.", n-maxListed)
		}
	}
	return kept
}

// NewRisk returns a risk with a formatted reason.
func NewRisk(level, code, format string, args ...any) Risk {
	return Risk{Level: level, Code: code, Reason: fmt.Sprintf(format, args...)}
}

// Risks judges one approval.
func (a Approval) Risks() []Risk {
	if a.Revoked {
		return nil
	}
	var risks []Risk
	owner := cmp.Or(a.Owner, "whoever signs")
	switch {
	case a.Kind == Operator:
		risks = append(risks, NewRisk(High, RiskOperatorApproval, "Operator approval: %s could take %s from %s, now and later, until it is revoked.", a.Spender, a.Formatted, owner))
	case a.Unlimited && a.Spender == Permit2Address().Hex() && (a.SpenderHasCode == nil || *a.SpenderHasCode):
		risks = append(risks, NewRisk(Medium, RiskUnlimitedApproval, "Unlimited approval: Permit2 (%s) could spend %s, so a signed message alone can move them from then on.", a.Spender, a.Formatted))
	case a.Unlimited:
		risks = append(risks, NewRisk(High, RiskUnlimitedApproval, "Unlimited approval: %s could spend %s from %s, now and later.", a.Spender, a.Formatted, owner))
	}
	if a.SpenderHasCode != nil && !*a.SpenderHasCode {
		risks = append(risks, NewRisk(High, RiskApprovalToAccount, "The spender %s is an account without code, not a contract: whoever has its key could take %s.", a.Spender, a.Formatted))
	}
	if a.Silent {
		risks = append(risks, NewRisk(Medium, RiskHiddenApproval, "No event announces that %s may spend %s, so wallets and explorers will not show it.", a.Spender, a.Formatted))
	}
	if a.LookAlike != "" {
		risks = append(risks, LookAlikeRisk(a.Asset, a.LookAlike))
	}
	return risks
}

// LookAlikeRisk is the risk of a token that imitates another, or the chain's coin.
func LookAlikeRisk(token, genuine string) Risk {
	if genuine == Native {
		return NewRisk(Medium, RiskLookAlike, "%s is a look-alike token: it names itself like the chain's coin, but is not that coin.", token)
	}
	return NewRisk(High, RiskLookAlike, "%s is a look-alike token: it uses the symbol of the listed token %s, but is not that token.", token, genuine)
}

// RecipientRisks judges where a transfer of asset, a token's address or [Native], goes.
func RecipientRisks(asset, recipient, amount string) []Risk {
	switch to := common.HexToAddress(recipient); {
	case recipient == asset && to != common.Address{}:
		return []Risk{NewRisk(High, RiskLostRecipient, "%s would go to the token's own contract, %s, where tokens are usually lost for good.", amount, recipient)}
	case to == common.Address{}:
		return []Risk{NewRisk(High, RiskLostRecipient, "%s would go to the zero address and be lost for good.", amount)}
	case isPrecompile(to):
		return []Risk{NewRisk(High, RiskLostRecipient, "%s would go to %s, a system address for which nobody has a key.", amount, recipient)}
	case isSmall(wordOf(to)):
		return []Risk{NewRisk(Info, RiskLostRecipient, "%s would go to %s, a burn address for which nobody has a key.", amount, recipient)}
	default:
		return nil
	}
}

// DelegatecallRisk is the risk of a Safe running target's code as its own.
func DelegatecallRisk(safe, target common.Address) Risk {
	if IsMultiSend(target) {
		return NewRisk(Info, RiskSafeDelegatecall, "The Safe %s batches its calls by delegatecall to Safe's own MultiSend, %s.", safe.Hex(), target.Hex())
	}
	return NewRisk(High, RiskSafeDelegatecall, "The Safe %s makes a delegatecall to %s, whose code then has full control of the Safe and its assets.", safe.Hex(), target.Hex())
}

type judge struct {
	*Report
	principals map[string]bool
	risks      []Risk
}

func (j *judge) add(level, code, format string, args ...any) {
	j.risks = append(j.risks, NewRisk(level, code, format, args...))
}

// losses finds what leaves an account beyond what its own transfer calls spell out.
func (j *judge) losses(account string) {
	type asset struct{ address, id string }
	stated := map[asset]*big.Int{}
	for _, s := range j.facts.sends {
		if key := (asset{s.Asset, s.TokenID}); s.From == account && s.by.Hex() == account {
			stated[key] = new(big.Int).Add(cmp.Or(stated[key], new(big.Int)), s.amount)
		}
	}
	var unasked []string
	level, gains := Medium, false
	for _, c := range j.AssetChanges {
		if c.Holder != account {
			continue
		}
		delta, due := Integer(c.Delta), cmp.Or(stated[asset{c.Asset, c.TokenID}], new(big.Int))
		switch {
		case delta.Sign() > 0:
			gains = gains || c.LookAlike == ""
		case !fallsShort(delta, new(big.Int).Neg(due), c.Standard):
		case due.Sign() > 0 && c.Asset != Native:
			j.add(High, RiskExtraLoss, "%s would lose %s, which is more than its transfers state.", account, c.Formatted[1:])
		default:
			unasked = append(unasked, c.Formatted[1:])
			// The coin leaves a plain account only as the value that the sender chose to attach.
			if c.Asset != Native {
				level = High
			}
		}
	}
	switch position := j.facts.positions[account]; {
	case len(unasked) == 0 || gains:
	case position != "":
		j.add(Info, RiskNothingBack, "%s would leave %s, and only its position %s changes in return; what that is worth is unknown.", List(unasked), account, position)
	default:
		j.add(level, RiskNothingBack, "%s would leave %s with nothing coming back.", List(unasked), account)
	}
}

func (j *judge) sends() {
	for _, s := range j.facts.sends {
		if !j.principals[s.by.Hex()] || s.amount.Sign() == 0 {
			continue
		}
		j.risks = append(j.risks, RecipientRisks(s.Asset, s.To, s.Formatted)...)
		if s.short != "" {
			j.add(Medium, RiskShortDelivery, "Of %s sent, %s would receive %s: the token takes a fee, or does not move what it is told to.", s.Formatted, s.To, s.short)
		}
	}
}

func (j *judge) tokens() {
	for _, c := range j.AssetChanges {
		if j.principals[c.Holder] && c.LookAlike != "" {
			j.risks = append(j.risks, LookAlikeRisk(c.Asset, c.LookAlike))
		}
	}
	for _, m := range j.facts.misreported {
		switch {
		case !j.principals[m.holder.Hex()]:
		case m.against:
			j.add(Medium, RiskMisreported, "%s", m.sentence)
		case m.void:
			j.add(Info, RiskMisreported, "%s", m.sentence)
		}
	}
}

func (j *judge) control() {
	for _, c := range j.Control {
		level := High
		if c.To == "" && (c.Kind == ControlRole || c.Kind == ControlSafeModule) {
			level = Medium
		}
		if !c.Initial {
			j.add(level, RiskControl, "Control of a contract changes: %s.", c.Formatted)
		}
	}
	for _, d := range j.facts.delegations {
		j.risks = append(j.risks, DelegatecallRisk(d.safe, d.target))
	}
}

func (j *judge) outcome() {
	for _, op := range j.Operations {
		if !op.Success {
			j.add(Medium, RiskFailedOperation, "%s.", strings.TrimSuffix("The transaction succeeds, but the operation of "+op.Account+" inside it fails: "+op.Reason, ": "))
		}
	}
	if j.ReturnedFalse {
		j.add(High, RiskReturnedFalse, "The token %s returns false: it refuses the call without reverting.", j.facts.refuser.Hex())
	}
	if j.NoCode {
		j.add(High, RiskNoCode, "There is no contract at %s on this chain, so the call does nothing, and any value sent stays there.", j.facts.empty.Hex())
	}
	if j.EffectsUnknown {
		level := Medium
		if j.Trace != nil && j.Trace.Source == fork.NodeTrace {
			level = Info
		}
		j.add(level, RiskEffectsUnknown, "Some effects could not be simulated or confirmed, so there may be more than is shown.")
	}
	switch resolve.Confidence(j.Confidence) {
	case resolve.Named:
		j.add(Info, RiskRecoveredABI, "The ABI is recovered from unverified code, so the function's name proves nothing; go by the simulated effects.")
	case resolve.Inferred:
		j.add(Medium, RiskRecoveredABI, "The ABI is recovered from unverified code, and the function's name is unknown; go by the simulated effects.")
	}
}

// funds checks that the sender can pay the fee on top of the value, which a run does not.
func (j *judge) funds(sender common.Address, fee *Fee) {
	if fee == nil || j.Trace == nil || j.Trace.Sender.Balance == nil || len(j.Trace.Txs) == 0 || j.Trace.Txs[0].From != sender {
		return
	}
	if IsContract(j.Trace.Code[sender]) { // whoever submits for a Safe pays its gas
		return
	}
	// Coin that an earlier call brings in pays for a later one, but a call cannot pay its own way.
	balance := new(big.Int).Set(j.Trace.Sender.Balance)
	need := Integer(fee.Total)
	for i, tx := range j.Trace.Txs {
		if tx.Value != nil {
			need.Add(need, tx.Value)
		}
		if tx.GasLimit > tx.GasUsed { // a node takes the whole limit first, and refunds the rest
			need.Add(need, new(big.Int).Mul(Integer(fee.GasPrice), new(big.Int).SetUint64(tx.GasLimit-tx.GasUsed)))
		}
		tx.Root.Walk(func(f *fork.Frame) bool {
			stands := f.Error == "" && i < len(j.Trace.Txs)-1
			if stands && f.To == sender && positive(f.Value) && !delegated(f) {
				need.Sub(need, f.Value)
			}
			return stands
		})
	}
	if balance.Cmp(need) < 0 {
		j.add(High, RiskInsufficientFunds, "The sender has %s, too little for the value and the fee, which need %s.", abi.FormatAmount(balance, j.facts.coin), abi.FormatAmount(need, j.facts.coin))
	}
}
