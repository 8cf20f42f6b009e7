package cdp

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"strings"
)

// Options are the credentials of a CDP project, and which of its accounts to use.
type Options struct {
	// KeyID and KeySecret are a secret API key: Ed25519 in base64, or P-256 in either form of PEM.
	KeyID, KeySecret string
	// WalletSecret is needed to sign, and not for the faucet.
	WalletSecret string
	// Account is an address, or a name; an account of that name is created if there is none.
	// Without it and IdempotencyKey, the name is [DefaultAccount].
	Account string
	// IdempotencyKey finds the account that AgentKit created with that key.
	IdempotencyKey string
	// URL replaces https://api.cdp.coinbase.com/platform.
	URL string
	// Offline refuses every request, unless URL is given.
	Offline bool
}

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// OptionsFromEnv reads the variables that AgentKit does, and CDP_ACCOUNT and CHAINTOOL_CDP_URL.
func OptionsFromEnv() Options {
	return Options{
		KeyID:          cmp.Or(env("CDP_API_KEY_ID"), env("CDP_API_KEY_NAME")),
		KeySecret:      cmp.Or(env("CDP_API_KEY_SECRET"), env("CDP_API_KEY_PRIVATE_KEY")),
		WalletSecret:   env("CDP_WALLET_SECRET"),
		Account:        env("CDP_ACCOUNT"),
		IdempotencyKey: env("IDEMPOTENCY_KEY"),
		URL:            env("CHAINTOOL_CDP_URL"),
	}
}

// NetworkFromEnv reads AgentKit's NETWORK_ID, as a chain's name or id, and RPC_URL. As there, the
// network defaults to Base Sepolia.
func NetworkFromEnv() (chain, rpcURL string) {
	switch chain = cmp.Or(env("NETWORK_ID"), "base-sepolia"); chain {
	case "ethereum-sepolia":
		chain = "sepolia"
	case "polygon-amoy":
		chain = "80002"
	}
	return strings.TrimSuffix(chain, "-mainnet"), env("RPC_URL")
}

// keyForSDK rewrites a PEM key in the one form that the Go SDK reads, SEC 1. AgentKit's users have
// PKCS #8, and environment files write its line breaks as \n.
func keyForSDK(secret string) string {
	secret = strings.NewReplacer(`\r`, "", `\n`, "\n").Replace(strings.Trim(secret, `"'`))
	block, _ := pem.Decode([]byte(secret))
	if block == nil {
		return secret
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	if key, ok := parsed.(*ecdsa.PrivateKey); ok {
		if der, err := x509.MarshalECPrivateKey(key); err == nil {
			return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
		}
	}
	return secret
}
