package cdp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"math/big"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/rlp"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet"
)

// DefaultAccount is the name of the account that is used when none is given.
const DefaultAccount = "chaintool"

// Signer is a [wallet.Signer] whose key is kept by CDP.
type Signer struct {
	client  *client
	address common.Address
}

// NewSigner checks the credentials and finds the account, which takes a request or two.
func NewSigner(ctx context.Context, opts Options) (*Signer, error) {
	c, err := newClient(opts)
	if err != nil {
		return nil, err
	}
	// A bad wallet secret should stop the start, and not the first payment.
	if _, err := c.walletToken(&url.URL{}, nil); err != nil {
		return nil, err
	}
	var account struct{ Address common.Address }
	if err := c.account(ctx, &account); err != nil {
		return nil, err
	}
	if account.Address == (common.Address{}) {
		return nil, c.Garbled()
	}
	return &Signer{client: c, address: account.Address}, nil
}

func (c *client) account(ctx context.Context, out any) error {
	name := cmp.Or(c.opts.Account, DefaultAccount)
	switch {
	case c.opts.Account == "" && c.opts.IdempotencyKey != "":
		return c.do(ctx, request{route: accountsRoute, body: map[string]any{}, idempotencyKey: c.opts.IdempotencyKey}, out)
	case strings.HasPrefix(name, "0x"):
		address, err := abi.ParseAddress(name)
		if err != nil {
			return misconfigured("CDP_ACCOUNT starts with 0x, but is not an address with a right checksum")
		}
		return c.do(ctx, request{route: accountsRoute + "/" + address.Hex()}, out)
	case !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]{0,34}[A-Za-z0-9]$`).MatchString(name):
		return misconfigured("CDP_ACCOUNT is neither an address nor a name of 2 to 36 letters, digits and inner hyphens")
	}
	find := request{route: accountsRoute + "/by-name/" + name}
	err := c.do(ctx, find, out)
	if fault.Is(err, fault.NotFound) {
		err = c.do(ctx, request{route: accountsRoute, body: map[string]any{"name": name}}, out)
	}
	if fault.Is(err, fault.Conflict) { // another process has just created it
		err = c.do(ctx, find, out)
	}
	return err
}

// Name is "cdp".
func (*Signer) Name() string { return "cdp" }

// Address is the account's.
func (s *Signer) Address() common.Address { return s.address }

func (s *Signer) route(rest string) string { return accountsRoute + "/" + s.address.Hex() + rest }

// SignTx shows CDP the whole transaction, so that the account's own policies there apply. A legacy
// transaction, which that route does not take, is signed by its hash.
func (s *Signer) SignTx(ctx context.Context, tx *types.Transaction, chainID *big.Int) (*types.Transaction, error) {
	if tx.Type() != types.DynamicFeeTxType {
		scheme := types.LatestSignerForChainID(chainID)
		signature, err := s.signHash(ctx, scheme.Hash(tx))
		if err != nil {
			return nil, err
		}
		signature[crypto.RecoveryIDOffset] %= 27
		return tx.WithSignature(scheme, signature)
	}
	unsigned, err := rlp.EncodeToBytes([]any{chainID, tx.Nonce(), tx.GasTipCap(), tx.GasFeeCap(), tx.Gas(), tx.To(), tx.Value(), tx.Data(), tx.AccessList()})
	if err != nil {
		return nil, err
	}
	var reply struct{ SignedTransaction hexutil.Bytes }
	body := map[string]any{"transaction": hexutil.Encode(append([]byte{types.DynamicFeeTxType}, unsigned...))}
	if err := s.client.do(ctx, request{route: s.route("/sign/transaction"), body: body}, &reply); err != nil {
		return nil, err
	}
	signed := new(types.Transaction)
	if signed.UnmarshalBinary(reply.SignedTransaction) != nil {
		return nil, s.client.Garbled()
	}
	return signed, nil
}

// SignMessage signs text under the EIP-191 prefix.
func (s *Signer) SignMessage(ctx context.Context, message string) ([]byte, error) {
	if !portable(message) {
		return s.signHash(ctx, common.Hash(accounts.TextHash([]byte(message))))
	}
	return s.sign(ctx, "/sign/message", map[string]any{"message": message})
}

// SignTypedData signs an EIP-712 request.
func (s *Signer) SignTypedData(ctx context.Context, data wallet.TypedData) ([]byte, error) {
	var body map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data.JSON))
	decoder.UseNumber()
	if err := decoder.Decode(&body); err != nil {
		return nil, err
	}
	declared, _ := body["types"].(map[string]any)
	domain, _ := body["domain"].(map[string]any)
	// The route takes only a declared domain with a numeric chain id.
	if _, textualID := domain["chainId"].(string); textualID || declared["EIP712Domain"] == nil || !portable(body) {
		return s.signHash(ctx, data.Hash)
	}
	return s.sign(ctx, "/sign/typed-data", body)
}

func (s *Signer) signHash(ctx context.Context, hash common.Hash) ([]byte, error) {
	return s.sign(ctx, "/sign", map[string]any{"hash": hash.Hex()})
}

func (s *Signer) sign(ctx context.Context, route string, body map[string]any) ([]byte, error) {
	var reply struct{ Signature hexutil.Bytes }
	if err := s.client.do(ctx, request{route: s.route(route), body: body}, &reply); err != nil {
		return nil, err
	}
	if len(reply.Signature) != crypto.SignatureLength {
		return nil, s.client.Garbled()
	}
	return reply.Signature, nil
}

// portable reports whether Go and JavaScript write value as the same JSON. The wallet token holds a
// hash of that text, Coinbase's two SDKs differ on it, and which the server follows is not documented.
func portable(value any) bool {
	switch v := value.(type) {
	case string:
		return !strings.ContainsAny(v, "<>&\u2028\u2029\ufffd")
	case json.Number:
		_, err := strconv.ParseInt(v.String(), 10, 54) // up to 2^53
		return err == nil
	case []any:
		for _, item := range v {
			if !portable(item) {
				return false
			}
		}
	case map[string]any:
		for key, item := range v {
			if !portable(key) || !portable(item) {
				return false
			}
		}
	}
	return true
}
