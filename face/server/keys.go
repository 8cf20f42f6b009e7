package server

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
)

// MinKeyLength is the length of the shortest API key.
const MinKeyLength = 16

// Key is an API key. Only its digest is kept.
type Key struct {
	// Name is the caller's identity in logs, limits and history. Keys that share a name share
	// those, which is how a key is replaced.
	Name   string
	digest [sha256.Size]byte
}

// ParseKeys reads keys written as SECRET or NAME:SECRET, separated by commas or lines.
// A line that starts with # is a comment. Errors never repeat a key.
func ParseKeys(list string) ([]Key, error) {
	var entries []string
	for line := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			entries = append(entries, strings.Split(line, ",")...)
		}
	}
	var keys []Key
	for _, entry := range entries {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		name, secret, named := strings.Cut(entry, ":")
		if !named {
			name, secret = "", entry
		}
		name, secret = strings.TrimSpace(name), strings.TrimSpace(secret)
		key := Key{Name: name, digest: sha256.Sum256([]byte(secret))}
		if name == "" {
			// Hashed again, so that logs hold nothing of what is compared.
			key.Name = fmt.Sprintf("key-%.8x", sha256.Sum256(key.digest[:]))
		}
		problem := ""
		switch {
		case len(secret) < MinKeyLength:
			problem = fmt.Sprintf("is shorter than %d characters", MinKeyLength)
		case strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }):
			problem = "has a space, a quote or a character outside ASCII"
		case key.Name == action.Anonymous:
			problem = "has the name of callers without a key"
		case slices.ContainsFunc(keys, func(other Key) bool { return other.digest == key.digest }):
			problem = "repeats an earlier one"
		}
		if problem != "" {
			return nil, fault.New(fault.InvalidConfig, "Write each key as NAME:SECRET, and make the secret with: openssl rand -hex 24.",
				"API key %d %s", len(keys)+1, problem)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// LinkSecret returns a secret that all servers with these keys share, or nil if there are none.
func LinkSecret(keys []Key) []byte {
	var digests [][]byte
	for _, key := range keys {
		digests = append(digests, key.digest[:])
	}
	slices.SortFunc(digests, bytes.Compare)
	return slices.Concat(digests...)
}

func presentedKey(r *http.Request) string {
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return r.Header.Get("X-Api-Key")
}

// matchKey compares digests of equal length, with every key, in constant time.
func matchKey(keys []Key, presented string) (Key, error) {
	if presented == "" {
		return Key{}, errNoKey()
	}
	digest := sha256.Sum256([]byte(presented))
	match := -1
	for i := range keys {
		match = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(keys[i].digest[:], digest[:]), i, match)
	}
	if match < 0 {
		return Key{}, fault.New(fault.Unauthorized, "Check the key with the server's operator.", "the API key is not known")
	}
	return keys[match], nil
}

func errNoKey() error {
	return fault.New(fault.Unauthorized, `Send it as the header "Authorization: Bearer KEY".`, "this request needs an API key")
}
