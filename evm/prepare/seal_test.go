package prepare

import (
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/internal/store"
)

func TestASealedLinkIsKnownWithNoStore(t *testing.T) {
	with := func(secret string) *Preparer {
		return New(Options{Store: store.Memory(), Secret: []byte(secret), BaseURL: func() string { return "http://127.0.0.1:1" }})
	}
	issuer, replica, l := with("ours"), with("ours"), sampleLink()
	seal := issuer.seal(issuedKey(l))
	sealed, message := l.token()+seal, issuer.OfferMessage(t.Context(), Message{Text: "hello"}).URL
	if !replica.Issued(t.Context(), sealed) || !replica.Issued(t.Context(), message) || LinkID(sealed) != l.id() {
		t.Error("a replica does not know the links")
	}
	bare := l.token()
	l.Expires++
	for _, crafted := range []string{bare, bare + sealMark, l.token() + seal, strings.Replace(message, message[strings.LastIndex(message, sealMark):], seal, 1)} {
		if replica.Issued(t.Context(), crafted) {
			t.Errorf("%s is taken for ours", crafted)
		}
	}
	if with("theirs").Issued(t.Context(), sealed) || with("").Issued(t.Context(), bare) {
		t.Error("another deployment knows the link")
	}
}
