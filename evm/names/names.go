// Package names turns what people call things into addresses: ENS names and Basenames, and the
// symbols of listed tokens.
//
// Names are read from the chain on every call and never cached, since money follows them.
// Tokens come from lists alone: what a contract calls itself is no evidence.
package names

//go:generate npm install --prefix generate --ignore-scripts --legacy-peer-deps --no-package-lock
//go:generate node generate/tokens.mjs
//go:generate node generate/ensip15.mjs

import (
	"net/http"
	"sync"

	"github.com/chaintool-go/chaintool/evm/chain"
)

// Options configures a [Service].
type Options struct {
	// Pool reaches the chains that hold names. Token look-ups do not need it.
	Pool *chain.Pool
	// TokenLists are paths of files in the Token Lists format, added to the embedded list.
	TokenLists []string
	// Offline forbids requests to the gateways of off-chain names.
	Offline bool
}

// Service resolves names and token symbols. It is safe for concurrent use.
type Service struct {
	pool    *chain.Pool
	offline bool
	gateway func() *http.Client

	supplied []listedToken
	mu       sync.Mutex
	byChain  map[uint64]*tokenIndex
}

// New reads the user's token lists, so that a bad one is reported at once.
func New(opts Options) (*Service, error) {
	s := &Service{
		pool:    opts.Pool,
		offline: opts.Offline,
		gateway: sync.OnceValue(func() *http.Client { return newGatewayClient(isPublic) }),
		byChain: map[uint64]*tokenIndex{},
	}
	for _, path := range opts.TokenLists {
		tokens, err := readTokenList(path)
		if err != nil {
			return nil, err
		}
		s.supplied = append(s.supplied, tokens...)
	}
	return s, nil
}
