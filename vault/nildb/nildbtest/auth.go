package nildbtest

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/mr-tron/base58"
)

// authorize checks a self-signed NUC invocation, and returns its builder or the refusing status.
func (n *Node) authorize(authorization, command string) (builder string, status int) {
	token, isBearer := strings.CutPrefix(authorization, "Bearer ")
	parts := strings.Split(token, ".")
	var header struct{ Typ, Alg, Ver string }
	var claims struct {
		Iss, Aud, Sub, Cmd string
		Nonce              *string
		Args, Meta         map[string]any
		Nbf, Exp           *int64
		Prf                json.RawMessage
	}
	if !isBearer || len(parts) != 3 || !decodeStrictly(parts[0], &header) || !decodeStrictly(parts[1], &claims) {
		return "", http.StatusUnauthorized
	}
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	now := time.Now().Unix()
	switch {
	case header.Typ != "nuc", header.Alg != "ES256K", header.Ver != "1.0.0",
		claims.Args == nil, claims.Nonce == nil, claims.Prf != nil && string(claims.Prf) != "[]",
		claims.Exp != nil && *claims.Exp <= now, claims.Nbf != nil && *claims.Nbf > now,
		!bytes.Equal(publicKeyOf(claims.Aud), n.publicKey),
		!crypto.VerifySignature(publicKeyOf(claims.Iss), digest[:], signature): // also refuses a high S
		return "", http.StatusUnauthorized
	case claims.Iss != claims.Sub:
		return "", http.StatusPaymentRequired
	case !strings.HasPrefix(command+"/", claims.Cmd+"/"):
		return "", http.StatusForbidden
	}
	return claims.Sub, http.StatusOK
}

func decodeStrictly(part string, out any) bool {
	decoder := json.NewDecoder(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(part)))
	decoder.DisallowUnknownFields()
	return decoder.Decode(out) == nil
}

func publicKeyOf(did string) []byte {
	encoded, isKey := strings.CutPrefix(did, "did:key:z")
	decoded, _ := base58.Decode(encoded)
	key, isSecp256k1 := bytes.CutPrefix(decoded, []byte{0xe7, 0x01})
	if !isKey || !isSecp256k1 {
		return nil
	}
	return key
}
