package inspect

import (
	"regexp"
	"strings"

	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/internal/text"
)

// KindText is the kind of [PlainText]'s explanation.
const KindText = "text"

// PlainText says what can be said of a text to be signed under EIP-191. It makes no request.
func PlainText(message string) *Explanation {
	r := &reading{out: &Explanation{Kind: KindText, Unknown: []string{}}}
	site, _, signsIn := strings.Cut(message, " wants you to sign in with your Ethereum account:")
	switch {
	case signsIn:
		r.say("this text signs in to a site that calls itself %s", text.Quote(site, 80))
		// Wallets compare the domain with the page that asks, which here is ours.
		r.risk(explain.High, RiskUnknownMessage, "Whoever gets the signature can act on that site as you, and use any resources that the text lists.")
	case regexp.MustCompile(`[0-9a-fA-F]{64}`).MatchString(message):
		r.say("this text holds a hash or other data that cannot be read")
		r.risk(explain.High, RiskUnknownMessage, "A hash can stand for any order or transfer, and we cannot tell which.")
	default:
		r.say("this is plain text, so what it authorises is up to whoever receives it")
		r.risk(explain.Medium, RiskUnknownMessage, "A signed text can authorise orders or log-ins. Sign only if you know who asked for it and agree with every line.")
	}
	return r.finish()
}
