package prepare

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

// sealMark parts a link's request from its seal.
const sealMark = "."

// stretch makes guessing the secret from a link slow, since a person may have chosen it.
func stretch(secret []byte) []byte {
	key, _ := pbkdf2.Key(sha256.New, string(secret), []byte("chaintool link seal 1"), 200_000, sha256.Size) // the lengths are valid
	return key
}

// seal returns the end of the link that is stored under key, which is empty without a secret.
func (p *Preparer) seal(key string) string {
	if len(p.opts.Secret) == 0 {
		return ""
	}
	mac := hmac.New(sha256.New, p.sealKey())
	mac.Write([]byte(key))
	return sealMark + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}

// Issued reports whether a Preparer with this secret, or with this store, made the link.
func (p *Preparer) Issued(ctx context.Context, handoff string) bool {
	var key string
	if m, err := parseMessageLink(handoff); err == nil {
		key = m.issuedKey()
	} else if l, err := parseLink(handoff); err == nil {
		key = issuedKey(l)
	} else {
		return false
	}
	token := fragment(handoff)
	if hmac.Equal([]byte(token[strings.LastIndex(token, sealMark):]), []byte(p.seal(key))) {
		return true
	}
	var stored bool
	return p.load(ctx, key, &stored) && stored
}
