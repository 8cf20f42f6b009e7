package nildb

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/mr-tron/base58"
)

// tokenLife leaves room for a clock that is a few minutes behind a node's.
const tokenLife = 5 * time.Minute

// DID returns the did:key form of a compressed secp256k1 public key.
func DID(compressedKey []byte) string {
	return "did:key:z" + base58.Encode(append([]byte{0xe7, 0x01}, compressedKey...))
}

// Token returns a self-signed NUC invocation of command, which only the node audience accepts.
func Token(key *ecdsa.PrivateKey, audience, command string) (string, error) {
	var nonce [16]byte
	rand.Read(nonce[:])
	return signToken(key, audience, command, time.Now().Add(tokenLife), nonce)
}

func signToken(key *ecdsa.PrivateKey, audience, command string, expires time.Time, nonce [16]byte) (string, error) {
	const header = `{"typ":"nuc","alg":"ES256K","ver":"1.0.0"}`
	builder := DID(crypto.CompressPubkey(&key.PublicKey))
	// Nodes refuse any further claim, and null for args or prf.
	payload := fmt.Sprintf(`{"iss":%q,"aud":%q,"sub":%q,"cmd":%q,"args":{},"exp":%d,"nonce":"%x","prf":[]}`,
		builder, audience, builder, command, expires.Unix(), nonce)

	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(header)) + "." + encode([]byte(payload))
	digest := sha256.Sum256([]byte(signed))
	signature, err := crypto.Sign(digest[:], key)
	if err != nil {
		return "", err
	}
	return signed + "." + encode(signature[:64]), nil
}
