// Package cdptest is a loopback stand-in for CDP, written from its specification. It verifies both
// tokens of every request, and really signs.
package cdptest

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/chaintool-go/chaintool/wallet/cdp"
)

// Server is one CDP project. Set its fields between requests.
type Server struct {
	// Options reach the server with credentials that it accepts.
	Options cdp.Options
	// APIKey verifies bearer tokens.
	APIKey crypto.PublicKey
	// Faucet answers a faucet request with a hash, or with "" for a spent quota.
	Faucet func(network, token, address string) string
	// Routes lists the last part of each request's route, such as "sign/message".
	Routes []string

	mu        sync.Mutex
	walletKey *ecdsa.PublicKey
	seen      map[any]bool
	keys      map[string]*ecdsa.PrivateKey // by address, name and idempotency key
}

// New starts a project with an Ed25519 API key and no accounts.
func New(t *testing.T) *Server {
	public, private, _ := ed25519.GenerateKey(nil)
	walletKey, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	der, _ := x509.MarshalPKCS8PrivateKey(walletKey)
	s := &Server{APIKey: public, walletKey: &walletKey.PublicKey, seen: map[any]bool{}, keys: map[string]*ecdsa.PrivateKey{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.Options = cdp.Options{
		KeyID: "key-id", KeySecret: base64.StdEncoding.EncodeToString(private), WalletSecret: base64.StdEncoding.EncodeToString(der),
		URL: server.URL + "/platform",
	}
	return s
}

type object = map[string]any

func problem(kind string, detail any) object {
	return object{"errorType": kind, "errorMessage": fmt.Sprint(detail)}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	var status int
	var reply object
	if err := s.verify(r, body); err != nil {
		status, reply = http.StatusUnauthorized, problem("unauthorized", err)
	} else {
		status, reply = s.answer(r, body)
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

func (s *Server) verify(r *http.Request, body []byte) error {
	parse := func(token string, key crypto.PublicKey, opts ...jwt.ParserOption) (header object, claims jwt.MapClaims, err error) {
		claims = jwt.MapClaims{}
		parsed, err := jwt.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return key, nil }, append(opts, jwt.WithIssuedAt())...)
		if err != nil {
			return nil, nil, err
		}
		if fmt.Sprint(claims["uris"]) != fmt.Sprintf("[%s %s%s]", r.Method, r.Host, r.URL.Path) {
			return nil, nil, errors.New("the token is for another route")
		}
		return parsed.Header, claims, nil
	}
	header, _, err := parse(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), s.APIKey,
		jwt.WithValidMethods([]string{"EdDSA", "ES256"}), jwt.WithIssuer("cdp"), jwt.WithSubject("key-id"), jwt.WithExpirationRequired())
	if err != nil {
		return err
	}
	if header["kid"] != "key-id" || !s.fresh(header["nonce"]) {
		return errors.New("wrong kid, or a nonce used twice")
	}
	if r.Method != http.MethodPost || !strings.Contains(r.URL.Path, "/accounts") {
		return nil
	}
	_, claims, err := parse(r.Header.Get("X-Wallet-Auth"), s.walletKey, jwt.WithValidMethods([]string{"ES256"}))
	if err != nil {
		return err
	}
	// The request must pass whether the server hashes the bytes sent or the TypeScript SDK's form of them.
	if !s.fresh(claims["jti"]) || claims["reqHash"] != hashOf(body) || claims["reqHash"] != hashOf(canonical(body)) {
		return errors.New("the wallet token is used twice, or is for another body")
	}
	return nil
}

func (s *Server) fresh(nonce any) bool {
	defer func() { s.seen[nonce] = true }()
	return nonce != nil && !s.seen[nonce]
}

func canonical(body []byte) []byte {
	var value any
	_ = json.Unmarshal(body, &value)
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(b.Bytes())
}

func hashOf(body []byte) any {
	if string(body) == "{}" {
		return nil
	}
	return fmt.Sprintf("%x", sha256.Sum256(body))
}
