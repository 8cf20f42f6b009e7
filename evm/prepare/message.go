package prepare

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// MaxMessageBytes is the longest plain text that a link asks to sign.
const MaxMessageBytes = 16 << 10

const messagePrefix = "m1."

// Message is a request for a signature, of typed data or else of plain text.
type Message struct {
	// ChainID is zero for plain text, which is bound to no chain.
	ChainID uint64         `json:"chainId"`
	From    common.Address `json:"from"`
	// TypedData is EIP-712 JSON.
	TypedData string `json:"typedData,omitempty"`
	Text      string `json:"message,omitempty"`
}

// messageLink is packed as a [link] is, after "m1.". Anyone can write one, so its text is only data.
type messageLink struct {
	Message
	// Expires is in Unix seconds.
	Expires int64 `json:"expires"`
}

// SignatureReview is a link's message, explained afresh for the signing page.
type SignatureReview struct {
	From string `json:"from"`
	// Chain is absent for plain text.
	Chain   *ChainInfo `json:"chain,omitempty"`
	Expires string     `json:"expires"`
	Expired bool       `json:"expired"`
	// Request is absent once the link has expired.
	Request     *WalletRequest       `json:"request,omitempty"`
	Explanation *inspect.Explanation `json:"explanation"`
	// Lines is the whole of a plain text, with hidden characters escaped. It is a stranger's.
	Lines []string `json:"lines,omitempty"`
}

// IsMessageLink reports whether a hand-off URL, or its fragment, asks for a signature and not for a transaction.
func IsMessageLink(handoff string) bool { return strings.HasPrefix(fragment(handoff), messagePrefix) }

// OfferMessage returns the link with which the user signs m.
func (p *Preparer) OfferMessage(ctx context.Context, m Message) *Handoff {
	l := &messageLink{m, p.opts.Now().Add(LinkLifetime).Unix()}
	p.save(ctx, l.issuedKey(), true)
	return &Handoff{
		URL:     strings.TrimSuffix(p.opts.BaseURL(), "/") + "/sign#" + packToken(messagePrefix, l.json()) + p.seal(l.issuedKey()),
		Expires: l.expiry(), Request: new(m.request()), Note: p.opts.Note,
	}
}

// ReviewMessage explains what a link asks to sign, as the chain is now.
func (p *Preparer) ReviewMessage(ctx context.Context, inspector *inspect.Inspector, handoff string) (*SignatureReview, error) {
	l, err := parseMessageLink(handoff)
	if err != nil {
		return nil, err
	}
	review := &SignatureReview{From: l.From.Hex(), Expires: l.expiry(), Expired: p.opts.Now().Unix() > l.Expires}
	if !review.Expired {
		review.Request = new(l.request())
	}
	if l.TypedData == "" {
		review.Explanation = inspect.PlainText(l.Text)
		for line := range strings.SplitSeq(l.Text, "\n") {
			review.Lines = append(review.Lines, text.Clean(line, MaxMessageBytes))
		}
		return review, nil
	}
	typed, err := inspect.ParseTypedData([]byte(l.TypedData))
	if err != nil {
		return nil, err
	}
	client, err := p.opts.Pool.Client(ctx, strconv.FormatUint(l.ChainID, 10))
	if err != nil {
		return nil, err
	}
	if review.Explanation, err = inspector.TypedData(ctx, inspect.Scope{Client: client, From: &l.From, Full: true}, typed); err != nil {
		return nil, err
	}
	on, err := client.Chain(ctx)
	if err != nil {
		return nil, err
	}
	review.Chain = new(Describe(on))
	return review, nil
}

func (m Message) request() WalletRequest {
	if m.TypedData != "" {
		return WalletRequest{Method: "eth_signTypedData_v4", Params: []any{m.From.Hex(), m.TypedData}}
	}
	return WalletRequest{Method: "personal_sign", Params: []any{hexutil.Encode([]byte(m.Text)), m.From.Hex()}}
}

func (l *messageLink) json() []byte {
	data, _ := json.Marshal(l) // numbers and strings always marshal
	return data
}

func (l *messageLink) issuedKey() string {
	return "handoff/1/issued/" + crypto.Keccak256Hash(l.json()).Hex()
}

func (l *messageLink) expiry() string { return time.Unix(l.Expires, 0).UTC().Format(time.RFC3339) }

func parseMessageLink(handoff string) (*messageLink, error) {
	var l messageLink
	if err := unpackToken(handoff, messagePrefix, &l); err != nil {
		return nil, err
	}
	typed := l.TypedData != ""
	if typed != (l.ChainID != 0) || typed && l.Text != "" || len(l.Text) > MaxMessageBytes || l.Expires <= 0 || l.Expires >= 1<<37 {
		return nil, fault.New(fault.InvalidInput, "Use the whole link as it was given, or ask for a new one.", "the hand-off link was changed")
	}
	return &l, nil
}
