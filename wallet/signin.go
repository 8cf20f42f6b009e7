package wallet

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// MaxMessageBytes is the longest message that [Gate.SignMessage] reads.
const MaxMessageBytes = prepare.MaxMessageBytes

// signInForm is EIP-4361 without its resources, through which a sign-in can delegate rights.
var signInForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A(?:https?://)?(?P<domain>[!-~]+) wants you to sign in with your Ethereum account:\n` +
		`(?P<address>0x[0-9a-fA-F]{40})\n\n(?:[ -~]+\n)?\n` +
		`URI: (?P<uri>[!-~]+)\nVersion: 1\nChain ID: [1-9][0-9]*\nNonce: [0-9A-Za-z]{8,}\nIssued At: [!-~]+` +
		`(?:\nExpiration Time: [!-~]+)?(?:\nNot Before: [!-~]+)?(?:\nRequest ID: [!-~]*)?\z`)
})

// SignMessage signs an EIP-4361 sign-in to a domain that the policy lists. Any other text, a hash
// included, is POLICY_DENIED: a contract may take it as an order.
func (g *Gate) SignMessage(ctx context.Context, message, idempotencyKey string) (*Signature, error) {
	if err := ledger.CheckKey(idempotencyKey); err != nil {
		return nil, err
	}
	if len(message) > MaxMessageBytes {
		return nil, fault.New(fault.LimitExceeded, "No sign-in is this long; do not sign it.", "the message is longer than %d bytes", MaxMessageBytes)
	}
	// A sign-in needs no node, and is booked under no chain.
	a := &account{Options: g.opts, address: g.opts.Signer.Address()}
	hash := common.BytesToHash(accounts.TextHash([]byte(message)))
	signature, err := a.signOnce(ctx, idempotencyKey, hash, func() (*Signature, *grant, error) {
		domain, err := a.readSignIn(message)
		if err != nil {
			return nil, nil, err
		}
		raw, err := a.Signer.SignMessage(ctx, message)
		if err != nil {
			return nil, nil, err
		}
		signature, err := a.verified(raw, hash, "Signed in to "+domain+". Whoever holds the signature can act there as the wallet.")
		return signature, nil, err
	})
	return signature, a.offerToUser(ctx, err, prepare.Message{Text: message})
}

func (a *account) readSignIn(message string) (domain string, err error) {
	form := signInForm()
	match := form.FindStringSubmatch(message)
	if match == nil {
		return "", policy.Deny("the message is not an EIP-4361 sign-in without resources, so what it authorises is not known")
	}
	domain = strings.ToLower(match[form.SubexpIndex("domain")])
	uri, err := url.Parse(match[form.SubexpIndex("uri")])
	switch {
	case !slices.Contains(a.Policy.SignIn, domain):
		return "", policy.Deny("sign_in does not list %s", text.Quote(domain, 80))
	case err != nil || !strings.EqualFold(uri.Host, domain):
		return "", policy.Deny("the sign-in's URI is not on %s", domain)
	case common.HexToAddress(match[form.SubexpIndex("address")]) != a.address:
		return "", policy.Deny("the sign-in is for another account than %s", a.address)
	}
	return domain, nil
}
