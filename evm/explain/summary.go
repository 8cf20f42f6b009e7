package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/internal/text"
)

// maxListed bounds each list in a summary.
const maxListed = 4

// step names one call of the sequence as a noun phrase.
func (e *explanation) step(tx fork.Tx, root *Call) string {
	switch {
	case tx.To == nil:
		return "the deployment of a contract"
	case root.Function == "" && positive(tx.Value):
		return "the payment of " + abi.FormatAmount(tx.Value, e.chain.Coin) + " to " + root.To
	case root.Function == "":
		return "the call to " + root.To
	default:
		return "the call " + text.Quote(root.Function, maxName) + " to " + root.To
	}
}

// Summary says in plain words what happens to sender's assets and to those of any Safe or smart
// account that acts, with the fee if [Report.Fee] is set. Words that a contract chose are in
// double quotes, but for plain ticker symbols.
func (r *Report) Summary(sender common.Address, tense Tense) string {
	s := summary{Report: r.whole(), sender: sender, tense: tense}
	s.outcome()
	for _, account := range s.principals(sender) {
		s.account(account)
	}
	s.others()
	s.approvals()
	s.control()
	s.caveats(r.Fee)
	return strings.Join(s.sentences, " ")
}

func (r *Report) whole() *Report {
	if r.facts.whole != nil {
		return r.facts.whole
	}
	return r
}

// principals are the accounts on whose behalf the sequence acts.
func (r *Report) principals(sender common.Address) []string {
	var accounts ordered[string, bool]
	accounts.set(sender.Hex(), true)
	for _, op := range r.Operations {
		accounts.set(op.Account, true)
	}
	return accounts.keys
}

type summary struct {
	*Report
	sender    common.Address
	tense     Tense
	sentences []string
	// told counts the accounts whose changes were spelled out; named holds the assets mentioned.
	told  int
	named ordered[string, bool]
}

func (s *summary) say(format string, args ...any) {
	sentence := fmt.Sprintf(format, args...)
	if !strings.HasPrefix(sentence, "0x") {
		sentence = strings.ToUpper(sentence[:1]) + sentence[1:]
	}
	s.sentences = append(s.sentences, sentence+".")
}

func (s *summary) verb(base, past string) string {
	if s.tense == Past {
		return past
	}
	return "would " + base
}

func (s *summary) subject(account string) string {
	if account == s.sender.Hex() {
		return "the sender"
	}
	return account
}

func (s *summary) outcome() {
	steps := s.facts.steps
	if len(steps) == 0 {
		steps = []string{"the transaction"}
	}
	last := steps[len(steps)-1]
	failed := slices.DeleteFunc(slices.Clone(s.Operations), func(op Operation) bool { return op.Success })
	switch {
	case s.Revert != nil && len(steps) > 1:
		s.say("step %d, %s, %s: %s", len(steps), last, s.verb("fail", "failed"), s.Revert)
	case s.Revert != nil:
		s.say("%s %s: %s", last, s.verb("fail", "failed"), s.Revert)
	case s.ReturnedFalse:
		s.say("%s %s, but the token %s %s false, which means that it refuses", List(steps), s.verb("not revert", "did not revert"), s.facts.refuser.Hex(), s.verb("return", "returned"))
	case s.NoCode:
		s.say("%s %s no code: there is no contract at %s", List(steps), s.verb("run", "ran"), s.facts.empty.Hex())
	case len(failed) > 0:
		s.say("%s %s, but %d of %d operations inside it %s", List(steps), s.verb("go through", "went through"), len(failed), len(s.Operations), s.verb("fail", "failed"))
	default:
		s.say("%s %s", List(steps), s.verb("succeed", "succeeded"))
	}
	for _, op := range failed[:min(len(failed), maxListed)] {
		if op.Reason != "" {
			s.say("the operation of %s %s: %s", op.Account, s.verb("fail", "failed"), op.Reason)
		}
	}
	if s.Created != "" {
		s.say("the new contract's address is %s", s.Created)
	}
}

func (s *summary) account(account string) {
	var out, in []string
	var lost []AssetChange
	for _, c := range s.AssetChanges {
		if c.Holder != account || s.told == maxListed {
			continue
		}
		s.named.set(c.Asset, true)
		if amount, loss := strings.CutPrefix(c.Formatted, "-"); loss {
			out, lost = append(out, amount), append(lost, c)
		} else {
			in = append(in, strings.TrimPrefix(amount, "+"))
		}
	}
	who := s.subject(account)
	switch {
	case len(out) > 0 && len(in) > 0:
		s.say("%s %s %s and %s %s", who, s.verb("pay", "paid"), List(out), strings.TrimPrefix(s.verb("receive", "received"), "would "), List(in))
	case len(out) > 0 && s.facts.positions[account] != "":
		s.say("%s %s %s into its position %s", who, s.verb("pay", "paid"), List(out), s.facts.positions[account])
	case len(out) > 0:
		s.say("%s %s %s%s", who, s.verb("send", "sent"), List(out), s.destinations(lost))
	case len(in) > 0:
		s.say("%s %s %s", who, s.verb("receive", "received"), List(in))
	default:
		return
	}
	if len(in) == 0 {
		s.beneficiaries(account)
	}
	s.told++
}

// beneficiaries names who gets what an account paid for, as when a swap's output goes elsewhere:
// those who give nothing and gain an asset that the account did not lose.
func (s *summary) beneficiaries(account string) {
	gives, lost := map[string]bool{}, map[string]bool{}
	for _, c := range s.AssetChanges {
		if strings.HasPrefix(c.Delta, "-") {
			gives[c.Holder] = true
			lost[c.Asset] = lost[c.Asset] || c.Holder == account
		}
	}
	principals := s.principals(s.sender)
	var gains []string
	for _, c := range s.AssetChanges {
		if !gives[c.Holder] && !lost[c.Asset] && !slices.Contains(principals, c.Holder) {
			if gains = append(gains, strings.TrimPrefix(c.Formatted, "+")+" at "+c.Holder); len(gains) <= maxListed {
				s.named.set(c.Asset, true)
			}
		}
	}
	if len(gains) > 0 {
		s.say("what %s for others is %s", s.verb("arrive", "arrived"), List(gains))
	}
}

// destinations says where several assets go, if that is one account.
func (s *summary) destinations(lost []AssetChange) string {
	first := s.destination(lost[0])
	differs := func(c AssetChange) bool { return s.destination(c) != first }
	if len(lost) > maxJudged || slices.ContainsFunc(lost[1:], differs) {
		return ", with nothing in return"
	}
	return first
}

// destination says who ends up with what was lost.
func (s *summary) destination(lost AssetChange) string {
	var gains []AssetChange
	for _, c := range s.AssetChanges {
		if c.Asset == lost.Asset && c.TokenID == lost.TokenID && !strings.HasPrefix(c.Delta, "-") {
			gains = append(gains, c)
		}
	}
	switch {
	case len(gains) == 0:
		return ", which no account " + s.verb("receive", "received")
	case len(gains) == 1 && "-"+gains[0].Delta == lost.Delta:
		return " to " + gains[0].Holder
	}
	var shares []string
	for _, c := range gains {
		shares = append(shares, strings.TrimPrefix(c.Formatted, "+")+" at "+c.Holder)
	}
	return "; what " + s.verb("arrive", "arrived") + " is " + List(shares)
}

// others speaks of third parties when nothing happens to those who act.
func (s *summary) others() {
	if s.told > 0 {
		return
	}
	var changes []string
	for _, c := range s.AssetChanges {
		if len(changes) < maxListed {
			s.named.set(c.Asset, true)
		}
		changes = append(changes, c.Formatted+" for "+c.Holder)
	}
	switch {
	case len(changes) > 0:
		s.say("only the assets of others %s: %s", s.verb("change", "changed"), List(changes))
	case !s.EffectsUnknown:
		s.say("no assets %s", s.verb("move", "moved"))
	}
}

func (s *summary) approvals() {
	principals := s.principals(s.sender)
	own := func(a Approval) bool { return slices.Contains(principals, a.Owner) }
	for _, a := range s.facts.spent[:min(len(s.facts.spent), maxListed)] {
		if own(a) {
			s.say("%s %s %s for %s and all of that %s used", s.subject(a.Owner), s.verb("approve", "approved"), a.Formatted, a.Spender, s.verb("be", "was"))
		}
	}
	// Approvals among contracts, such as a router's to a pool, matter only if nothing else happens.
	approvals := slices.DeleteFunc(slices.Clone(s.sendersFirst(s.Approvals)), func(a Approval) bool { return !own(a) })
	if len(approvals) == 0 && s.told == 0 {
		approvals = s.Approvals
	}
	for _, a := range approvals[:min(len(approvals), maxListed)] {
		s.named.set(a.Asset, true)
		if a.Revoked {
			s.say("%s %s %s", s.subject(a.Owner), s.verb("revoke", "revoked"), a.Phrase())
		} else {
			s.say("%s %s %s", s.subject(a.Owner), s.verb("approve", "approved"), a.Phrase())
		}
	}
	if more := len(approvals) - maxListed; more > 0 {
		s.say("%d more approvals %s", more, s.verb("change", "changed"))
	}
}

// Phrase words the approval to follow "approve" or, if it is revoked, "revoke".
func (a Approval) Phrase() string {
	if a.Revoked {
		return "the approval of " + a.Spender + " for " + strings.TrimPrefix(strings.TrimPrefix(a.Formatted, "0 "), "base units of ")
	}
	phrase := a.Spender + " to spend " + a.Formatted
	if a.Kind == ERC721 || a.Kind == Operator {
		phrase = a.Spender + " to take " + a.Formatted
	}
	if a.Kind == Permit2 {
		phrase += " through Permit2"
	}
	if a.Expires != 0 {
		phrase += ", " + Until(a.Expires)
	}
	return phrase
}

// Until words a deadline in Unix time.
func Until(deadline uint64) string {
	const year3000 = 32503680000
	if deadline >= year3000 {
		return "with no end"
	}
	return "until " + time.Unix(int64(deadline), 0).UTC().Format("2006-01-02 15:04 UTC")
}

func (s *summary) control() {
	var changes []string
	for _, c := range s.Control {
		if !c.Initial {
			changes = append(changes, c.Formatted)
		}
	}
	if len(changes) > 0 {
		s.say("control %s: %s", s.verb("change", "changed"), List(changes))
	}
}

func (s *summary) caveats(fee *Fee) {
	if fee != nil && s.tense == Past {
		s.say("the fee was about %s", fee.Formatted)
	} else if fee != nil && s.Success {
		s.say("the fee would be about %s", fee.Formatted)
	}
	var unlisted []string
	for _, asset := range s.named.keys {
		if t, ok := s.facts.unlisted[asset]; ok {
			unlisted = append(unlisted, t.String()+" is "+asset)
		}
	}
	if len(unlisted) > 0 {
		s.say("unlisted tokens name themselves: %s", List(unlisted))
	}
	if s.EffectsUnknown {
		s.say("some effects are unknown or unconfirmed")
	}
	if s.tense == Future && s.Confidence != "" {
		s.say("%s", Trust(resolve.Confidence(s.Confidence)))
	}
}

// Trust says how sure we are of a function's declaration.
func Trust(confidence resolve.Confidence) string {
	switch confidence {
	case resolve.Verified:
		return "the function's ABI is from verified source"
	case resolve.Supplied:
		return "the function's ABI was supplied, not verified"
	case resolve.Matched:
		return "the function's ABI is that of the same code, verified at another address"
	case resolve.Named:
		return "the function's ABI is not verified: it was recovered, and its name matched by hash"
	default:
		return "the function's ABI is not verified: its name is unknown and its types are inferred"
	}
}

// List joins phrases in English, and counts those beyond the fourth.
func List(items []string) string {
	if more := len(items) - maxListed; more > 0 {
		items = append(slices.Clone(items[:maxListed]), fmt.Sprintf("%d more", more))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
