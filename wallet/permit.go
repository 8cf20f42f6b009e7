package wallet

import (
	"bytes"
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// SignTypedData signs a permit that the policy allows, and counts it until it is used or expires.
// It knows ERC-2612, ERC-3009, and Permit2's PermitSingle and PermitTransferFrom. Any other EIP-712
// message is POLICY_DENIED. An empty ref means the chain that the message names.
func (g *Gate) SignTypedData(ctx context.Context, ref string, data []byte, idempotencyKey string) (*Signature, error) {
	if err := ledger.CheckKey(idempotencyKey); err != nil {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	message, err := inspect.ParseTypedData(data)
	if err != nil {
		return nil, err
	}
	if ref == "" && message.ChainID != nil && g.opts.Policy.On(message.ChainID.String()) != nil {
		ref = message.ChainID.String()
	}
	a, err := g.account(ctx, ref)
	if err != nil {
		return nil, err
	}
	signature, err := a.signOnce(ctx, idempotencyKey, message.Digest, func() (*Signature, *grant, error) {
		return a.signPermit(ctx, message, data)
	})
	return signature, a.offerToUser(ctx, err, prepare.Message{TypedData: string(data)})
}

func (a *account) signPermit(ctx context.Context, message *inspect.TypedData, data []byte) (*Signature, *grant, error) {
	g, err := a.readPermit(message)
	if err != nil {
		return nil, nil, err
	}
	limit, err := a.cap(ctx, g.Token.Hex())
	if err != nil {
		return nil, nil, err
	}
	if err := a.sync(ctx); err != nil {
		return nil, nil, err
	}
	used, err := a.book.Used()
	if err != nil {
		return nil, nil, err
	}
	if err := limit.Check(g.Amount, g.Amount, used.Of(limit.Asset)); err != nil {
		return nil, nil, err
	}
	if err := a.checkLive(ctx, g, message.DomainHash); err != nil {
		return nil, nil, err
	}
	raw, err := a.Signer.SignTypedData(ctx, TypedData{JSON: data, Hash: message.Digest})
	if err != nil {
		return nil, nil, err
	}
	g.Permit.R = abi.Word(raw, 0)
	signature, err := a.verified(raw, message.Digest, fmt.Sprintf(
		"Signed a permit that lets %s take %s. It counts against the daily limit until it is used or expires.", g.Spender, limit.Format(g.Amount)))
	return signature, g, err
}

// readPermit returns what a message grants, if that is all it does and the policy can count it.
func (a *account) readPermit(m *inspect.TypedData) (*grant, error) {
	viaPermit2 := m.Kind == inspect.Permit2Allowance || m.Kind == inspect.Permit2Transfer
	switch {
	case m.Kind != inspect.ERC2612 && m.Kind != inspect.ERC3009 && !viaPermit2,
		viaPermit2 && m.PrimaryType != "PermitSingle" && m.PrimaryType != "PermitTransferFrom":
		return nil, policy.Deny("%s is not a kind of permit that the wallet can count", text.Quote(m.PrimaryType, 64))
	case viaPermit2 && *m.VerifyingContract != explain.Permit2Address():
		return nil, policy.Deny("the message has Permit2's form, but %s is not Permit2", m.VerifyingContract)
	case m.ChainID == nil || m.ChainID.String() != chainKey(a.chain.ID):
		return nil, policy.Deny("the message's domain does not bind it to chain %d", a.chain.ID)
	case len(m.Unsigned) > 0:
		return nil, policy.Deny("the message has a field that its types do not declare, %s, which would not be signed", text.Quote(m.Unsigned[0], 64))
	}
	p := m.Permits[0]
	switch {
	case a.rules == nil:
		return nil, a.unlisted(p.Token.Hex())
	case !viaPermit2 && p.Owner != a.address:
		return nil, policy.Deny("the permit is for the tokens of %s, not the wallet's", p.Owner)
	case explain.IsUnlimited(p.Amount):
		return nil, policy.Deny("it gives %s an unlimited approval of %s", p.Spender, p.Token)
	case !a.trusts(p.Spender) && p.Amount.Sign() > 0, m.Kind == inspect.ERC3009 && !a.pays(p.Spender):
		return nil, strangerGets(p.Spender.Hex(), "a permit")
	}
	g := allowance(a.address, p.Token, *m.VerifyingContract, p.Spender, p.Amount)
	g.Permit = &signedPermit{Kind: m.Kind, Digest: m.Digest, Nonce: nonceOf(m), Deadline: p.Deadline}
	return &g, nil
}

// nonceOf returns the nonce that each of the permits we sign has, at the top or in its details.
func nonceOf(m *inspect.TypedData) common.Hash {
	var written any
	for _, field := range m.Message {
		if details, ok := field.Value.(abi.Record); ok && field.Name == "details" {
			written = details[slices.IndexFunc(details, func(f abi.Field) bool { return f.Name == "nonce" })].Value
		} else if field.Name == "nonce" {
			written = field.Value
		}
	}
	nonce, _ := new(big.Int).SetString(fmt.Sprint(written), 0)
	return common.BigToHash(nonce)
}

// checkLive makes sure that the permit can still be used, and that the chain will tell when it is.
func (a *account) checkLive(ctx context.Context, g *grant, domain common.Hash) error {
	counted, err := a.grants()
	if err != nil {
		return err
	}
	var head chain.Header
	if err := a.batch(ctx, chain.HeaderRequest(&head, chain.BlockRef{})); err != nil {
		return err
	}
	g.Since = moment{head.Number, head.Time}
	probe, used := g.usage()
	separator := fork.Probe{To: g.Keeper, Data: abi.MustPack("DOMAIN_SEPARATOR()")}
	answers, err := a.ask(ctx, []fork.Probe{probe, separator}, chain.AtNumber(head.Number))
	switch answer, own := answers[probe.Key()], answers[separator.Key()]; {
	case err != nil:
		return err
	case len(answer) < common.HashLength:
		return policy.Deny("%s does not tell whether such a permit is used, so it could not be counted", g.Keeper)
	case len(own) == common.HashLength && common.Hash(own) != domain:
		return fault.New(fault.InvalidInput, "Read the domain from the contract: eip712Domain(), or name() and version().",
			"the permit's domain is not that of %s, so it could never be used", g.Keeper)
	case used(answer):
		return fault.New(fault.InvalidInput, "Read the current nonce from the contract.", "the permit's nonce is already used")
	case farAhead(g, counted, answer):
		return fault.New(fault.InvalidInput, "Read the current nonce from the contract.",
			"the permit's nonce is not the next one, so it could be neither used nor cancelled")
	case head.Time > g.Permit.Deadline:
		return fault.New(fault.InvalidInput, "Give a later deadline, in seconds since 1970.", "the permit's deadline has passed")
	}
	return nil
}

// farAhead reports whether a permit's nonce is one that counts up, and is beyond the contract's
// next and those that the wallet has signed. Such a permit would take up the limit until its deadline.
func farAhead(g *grant, counted grants, usage []byte) bool {
	if !g.Permit.setsAllowance() {
		return false
	}
	next := abi.Word(usage, 0).Big()
	if g.Permit.Kind == inspect.Permit2Allowance {
		next = abi.Word(usage, 2).Big()
	}
	for _, other := range counted {
		if other.Permit != nil && other.Permit.Kind == g.Permit.Kind && other.Token == g.Token {
			next.Add(next, big.NewInt(1))
		}
	}
	return g.Permit.Nonce.Big().Cmp(next) > 0
}
