package inspect

import (
	"context"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Message is typed data as a reply shows it: only the fields that are signed.
type Message struct {
	PrimaryType string      `json:"primaryType"`
	Standard    string      `json:"standard"`
	Digest      string      `json:"digest"`
	Domain      []abi.Value `json:"domain"`
	Message     []abi.Value `json:"message"`
	// Unsigned names the fields that are present but not signed.
	Unsigned []string `json:"unsigned,omitempty"`
}

// TypedData explains an EIP-712 message. What a message grants is in its own fields, so if the
// node is down it is still read, with a risk that says what went unchecked.
func (in *Inspector) TypedData(ctx context.Context, scope Scope, t *TypedData) (*Explanation, error) {
	out, err := in.begin(KindTypedData, scope).typedData(ctx, t)
	if err == nil || scope.Client == nil || ctx.Err() != nil || !fault.From(err).Code.Outage() {
		return out, err
	}
	scope.Chain, _ = scope.Client.Known()
	scope.Client = nil
	r := in.begin(KindTypedData, scope)
	r.risk(explain.Medium, RiskUnchecked, "The contracts that it names were not checked: %s.", fault.From(err).Message)
	return r.typedData(ctx, t)
}

func (r *reading) typedData(ctx context.Context, t *TypedData) (*Explanation, error) {
	room := 2 << 10
	if r.Full {
		room = 64 << 10
	}
	r.out.TypedData = &Message{
		PrimaryType: t.PrimaryType, Standard: string(t.Kind), Digest: t.Digest.Hex(), Unsigned: t.Unsigned,
		Domain: explain.Bounded(t.Domain, 1<<10), Message: explain.Bounded(t.Message, room),
	}
	if err := r.checkChain(ctx, t.ChainID, "message"); err != nil {
		return nil, err
	}
	var err error
	switch {
	case t.Kind == SafeTx:
		err = r.safeTx(ctx, t)
	case t.Understood:
		err = r.permits(ctx, t)
	default:
		err = r.generic(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	if len(t.Unsigned) > 0 {
		quoted := make([]string, len(t.Unsigned))
		for i, name := range t.Unsigned {
			quoted[i] = text.Quote(name, 48)
		}
		r.risk(explain.Medium, RiskUnsignedFields, "Fields that the types do not declare are not signed and have no effect, though a wallet may show them: %s.", explain.List(quoted))
	}
	return r.finish(), nil
}

func (r *reading) permits(ctx context.Context, t *TypedData) error {
	if err := r.learn(ctx, nil, t.Permits); err != nil {
		return err
	}
	kind := explain.ERC20
	if t.Kind == Permit2Allowance || t.Kind == Permit2Transfer {
		if kind = explain.Permit2; *t.VerifyingContract != explain.Permit2Address() {
			r.risk(explain.Medium, RiskFalsePermit2, "The message has Permit2's form but is for %s, which is not Uniswap's Permit2, so it may mean something else.", t.VerifyingContract.Hex())
		}
	}
	var phrases []string
	for _, p := range t.Permits {
		if p.Owner == (common.Address{}) {
			p.Owner = orZero(r.From)
		} else if r.From != nil && p.Owner != *r.From {
			r.risk(explain.Medium, RiskOtherSigner, "The message is about the tokens of %s, not those of %s.", p.Owner.Hex(), r.From.Hex())
		}
		if r.codeless(p.Token) {
			r.risk(explain.Medium, explain.RiskNoCode, "There is no contract at the token's address, %s, on this chain.", p.Token.Hex())
		}
		phrases = append(phrases, r.permit(t.Kind, grant{p, kind}))
	}
	if len(t.Permits) == 0 {
		r.say("this permit names no token, and grants nothing")
		return nil
	}
	deadline := t.Permits[0].Deadline
	r.say("signing this message %s. No transaction of the signer's is needed: whoever has the signature can use it, %s", explain.List(phrases), explain.Until(deadline))
	r.risk(explain.Info, RiskPermit, "This signature costs no gas, but it has the force of a transaction.")
	if deadline < uint64(r.now.Unix()) {
		r.risk(explain.Info, RiskExpired, "Its deadline has passed.")
	}
	if strings.Contains(t.PrimaryType, "Witness") {
		r.unknown("The message also binds a witness, whose terms only the spender's code enforces.")
	}
	return nil
}

// permit judges one permit, and words it to follow "signing this message".
func (r *reading) permit(kind MessageKind, g grant) string {
	if kind == ERC3009 {
		t := r.token(g.Token)
		r.asked = append(r.asked, explain.RecipientRisks(g.Token.Hex(), g.Spender.Hex(), t.Amount(g.Amount))...)
		if t.LookAlike != "" {
			r.asked = append(r.asked, explain.LookAlikeRisk(g.Token.Hex(), t.LookAlike))
		}
		return "authorises one transfer of " + t.Amount(g.Amount) + " from " + g.Owner.Hex() + " to " + g.Spender.Hex()
	}
	a := r.approval(g)
	r.out.Approvals, r.asked = append(r.out.Approvals, a), append(r.asked, a.Risks()...)
	switch {
	case kind == Permit2Transfer:
		return "lets " + a.Spender + " take " + a.Formatted + " once, through Permit2"
	case a.Revoked:
		return "revokes " + a.Phrase()
	default:
		return "approves " + a.Phrase()
	}
}

// safeTx explains the transaction that an owner consents to, and simulates it as the Safe's own call.
func (r *reading) safeTx(ctx context.Context, t *TypedData) error {
	m, safe := t.message, *t.VerifyingContract
	root := plainCalls(&node{to: safe}, m)[0]
	r.From = &safe
	r.say("signing this message consents to transaction %s of the Safe %s", m.number("nonce"), safe.Hex())
	if m.number("gasPrice").Sign() > 0 {
		r.risk(explain.High, RiskGasRefund, "The Safe would also pay %s base units of %s for each unit of gas to %s, which can drain it.",
			m.number("gasPrice"), addressOr(m.address("gasToken"), "the chain's coin"), addressOr(m.address("refundReceiver"), "whoever submits it"))
	}

	calls := []*node{root}
	if batch, left := *root, maxNodes; root.delegate && explain.IsMultiSend(root.to) {
		unwrap(&batch, 0, &left)
		if len(batch.children) > 0 && batch.unread == "" && batch.match.Name == "multiSend" {
			calls = batch.children
		}
	}
	var messages []fork.Message
	for _, c := range calls {
		if c.delegate || len(calls) > fork.MaxMessages {
			r.notSimulated("it takes a delegatecall or more calls than a simulation does")
			messages = nil
			break
		}
		messages = append(messages, fork.Message{From: safe, To: &c.to, Data: c.data, Value: c.value})
	}
	return r.explainCalls(ctx, root, messages, nil)
}
