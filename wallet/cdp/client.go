// Package cdp signs with a server wallet of the Coinbase Developer Platform, and asks its faucet.
//
// Start with [NewSigner]. CDP only signs: the policy, nonces and broadcast stay here. Of Coinbase's
// SDK only the package that makes the two tokens is used, which makes no request of its own.
package cdp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/coinbase/cdp-sdk/go/auth"
	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/internal/webapi"
)

const accountsRoute = "/v2/evm/accounts"

type client struct {
	webapi.Service
	opts Options
}

func newClient(opts Options) (*client, error) {
	if opts.KeyID == "" || opts.KeySecret == "" {
		return nil, misconfigured("CDP_API_KEY_ID and CDP_API_KEY_SECRET are not both set")
	}
	opts.KeySecret = keyForSDK(opts.KeySecret)
	return &client{
		opts: opts, Name: "CDP", Setting: "CHAINTOOL_CDP_URL", URL: opts.URL, Default: "https://api.cdp.coinbase.com/platform", Offline: opts.Offline,
	}, nil
}

func misconfigured(format string, args ...any) error {
	return fault.New(fault.InvalidConfig, "The operator must set CDP's variables as docs/cdp.md describes; never put a secret in a conversation.", format, args...)
}

// request is a POST if it has a body.
type request struct {
	route          string
	body           map[string]any
	idempotencyKey string
}

func (r request) method() string {
	if r.body == nil {
		return http.MethodGet
	}
	return http.MethodPost
}

func (c *client) do(ctx context.Context, r request, out any) error {
	u, err := c.Endpoint(r.route)
	if err != nil {
		return err
	}
	header, err := c.header(r, u)
	if err != nil {
		return err
	}
	var body []byte
	if r.body != nil {
		// These are the bytes that the SDK hashes into the wallet token.
		if body, err = json.Marshal(r.body); err != nil {
			return err
		}
	}
	status, reply, err := c.Do(ctx, r.method(), u, header, bytes.NewReader(body))
	switch {
	case err != nil:
		return err
	case status != http.StatusOK && status != http.StatusCreated:
		return refusal(status, reply)
	case json.Unmarshal(reply, out) != nil:
		return c.Garbled()
	default:
		return nil
	}
}

// header makes the tokens. The SDK's errors are dropped, since a parser's may quote the key.
func (c *client) header(r request, u *url.URL) (http.Header, error) {
	bearer, err := auth.GenerateJWT(auth.JwtOptions{
		KeyID: c.opts.KeyID, KeySecret: c.opts.KeySecret, RequestMethod: r.method(), RequestHost: u.Host, RequestPath: u.Path,
	})
	if err != nil {
		return nil, misconfigured("CDP_API_KEY_SECRET is neither an Ed25519 key in base64 nor a P-256 key in PEM")
	}
	header := http.Header{"Authorization": {"Bearer " + bearer}, "Content-Type": {"application/json"}}
	if r.idempotencyKey != "" {
		header.Set("X-Idempotency-Key", r.idempotencyKey)
	}
	if r.body != nil && strings.HasPrefix(r.route, accountsRoute) {
		token, err := c.walletToken(u, r.body)
		if err != nil {
			return nil, err
		}
		header.Set("X-Wallet-Auth", token)
	}
	return header, nil
}

func (c *client) walletToken(u *url.URL, body map[string]any) (string, error) {
	token, err := auth.GenerateWalletJWT(auth.WalletJwtOptions{
		WalletSecret: c.opts.WalletSecret, RequestMethod: http.MethodPost, RequestHost: u.Host, RequestPath: u.Path, RequestData: body,
	})
	if err != nil {
		return "", misconfigured("CDP_WALLET_SECRET is not set, or is not a P-256 key in base64")
	}
	return token, nil
}

func refusal(status int, reply []byte) error {
	var problem struct{ ErrorType, ErrorMessage string }
	_ = json.Unmarshal(reply, &problem) // some refusals are plain text
	said := fmt.Sprint("HTTP status ", status)
	if problem.ErrorType != "" {
		said = text.Quote(problem.ErrorType+": "+problem.ErrorMessage, 300)
	}
	code, next := fault.SourceUnavailable, "Try again later, with the same idempotencyKey if there is one."
	switch status {
	case http.StatusUnauthorized:
		return misconfigured("CDP refused the API key or the wallet secret, or this machine's clock is wrong: %s", said)
	case http.StatusPaymentRequired, http.StatusForbidden:
		code, next = fault.Forbidden, "Tell the user: the operator must check the project's policies, permissions and billing at CDP."
	case http.StatusNotFound:
		code, next = fault.NotFound, "Check CDP_ACCOUNT, and that the API key belongs to the account's project."
	case http.StatusConflict, http.StatusUnprocessableEntity:
		code, next = fault.Conflict, "Check CDP_ACCOUNT and IDEMPOTENCY_KEY."
	case http.StatusBadRequest:
		code, next = fault.InvalidInput, "Correct what CDP names."
	case http.StatusTooManyRequests:
		code, next = fault.RateLimited, "Wait before trying again; the faucet's limits count 24 hours."
	}
	return fault.New(code, next, "CDP refused the request: %s", said)
}

// Faucet has CDP send test funds, and returns the transaction's hash. network and token are in CDP's spelling.
func Faucet(ctx context.Context, opts Options, network, token string, to common.Address) (common.Hash, error) {
	c, err := newClient(opts)
	if err != nil {
		return common.Hash{}, err
	}
	var reply struct{ TransactionHash common.Hash }
	err = c.do(ctx, request{route: "/v2/evm/faucet", body: map[string]any{"network": network, "token": token, "address": to.Hex()}}, &reply)
	if reply.TransactionHash == (common.Hash{}) {
		err = cmp.Or(err, c.Garbled())
	}
	return reply.TransactionHash, err
}
