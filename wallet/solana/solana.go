// Package solana is a [wallet.Provider] for a Solana keypair: its address, its balance, and
// transfers of SOL under the same policy file, ledger and idempotency keys as an EVM wallet's.
//
// Start with [New]. No other package of this module imports it, so a program that keeps to the EVM
// does not link it.
package solana

import (
	"cmp"
	"context"
	"math/big"
	"os"
	"strings"
	"sync/atomic"
	"time"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/wallet"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// The fee caps of a policy that sets none. A transfer's fee is 0.000005 SOL.
const (
	defaultFeePerTx  = "0.001 SOL"
	defaultFeePerDay = "0.05 SOL"
)

// Options describe a wallet. All but Network, RPC and Wait must be given.
type Options struct {
	// Key is the 64-byte secret key in base58, or the JSON array that solana-keygen writes.
	Key string
	// Network is solana-mainnet, solana-devnet (the default), solana-testnet or solana-local.
	Network string
	// RPC replaces the network's public node.
	RPC string
	// Policy is the path of the spending policy, and Home the folder that keeps the ledger.
	Policy, Home string
	// Wait is how long a transfer is followed before it is reported as pending; 90 s by default.
	Wait time.Duration
}

// OptionsFromEnv reads AgentKit's SOLANA_PRIVATE_KEY, SOLANA_RPC_URL and NETWORK_ID.
func OptionsFromEnv() Options {
	env := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	return Options{Key: env("SOLANA_PRIVATE_KEY"), RPC: env("SOLANA_RPC_URL"), Network: env("NETWORK_ID")}
}

// Wallet signs with one keypair on one network. It is safe for concurrent use.
type Wallet struct {
	// key is a function so that printing a Wallet cannot show it.
	key     func() sol.PrivateKey
	account sol.PublicKey
	network network
	node    *rpc.Client
	genesis atomic.Pointer[sol.Hash]
	wait    time.Duration

	policy *policy.Policy
	// caps holds the limit on SOL and that on fees, or nothing if the policy lists no SOL here.
	caps   []policy.Cap
	ledger *ledger.Ledger
}

// New reads the key and the policy. It makes no request.
func New(opts Options) (*Wallet, error) {
	key, err := parseKey(opts.Key)
	if err != nil {
		return nil, err
	}
	w := &Wallet{key: func() sol.PrivateKey { return key }, account: key.PublicKey(), wait: cmp.Or(opts.Wait, 90*time.Second)}
	if w.network, err = findNetwork(cmp.Or(opts.Network, "solana-devnet")); err != nil {
		return nil, err
	}
	if err := w.loadPolicy(opts.Policy); err != nil {
		return nil, err
	}
	if w.ledger, err = ledger.New(opts.Home); err != nil {
		return nil, err
	}
	w.node = rpc.NewWithTimeout(cmp.Or(opts.RPC, w.network.rpc), 30*time.Second)
	return w, nil
}

// parseKey drops the parsers' errors, which may quote the key.
func parseKey(secret string) (key sol.PrivateKey, err error) {
	if secret = strings.TrimSpace(secret); strings.HasPrefix(secret, "[") {
		key, err = sol.PrivateKeyFromSolanaKeygenFileBytes([]byte(secret))
	} else {
		key, err = sol.PrivateKeyFromBase58(secret)
	}
	if err != nil || !key.IsValid() {
		return nil, fault.New(fault.InvalidConfig, "Set SOLANA_PRIVATE_KEY to the 64-byte secret key in base58, or to the content of a solana-keygen file.",
			"the Solana key is missing or is not a keypair")
	}
	return key, nil
}

func (w *Wallet) loadPolicy(path string) (err error) {
	if path == "" {
		return fault.New(fault.InvalidConfig, "Write one as docs/solana.md describes.", "a signing wallet needs a policy file")
	}
	w.policy, err = policy.Load(path, policy.Family{
		Chain: func(ref string) (string, error) {
			n, err := findNetwork(ref)
			return n.name, err
		},
		Address: func(input string) (string, error) {
			address, err := parseAddress(input)
			return address.String(), err
		},
	})
	if err != nil {
		return err
	}
	rules := w.policy.On(w.network.name)
	if rules == nil {
		return nil
	}
	limit, listed := rules.Limit(policy.Native)
	if !listed || len(rules.Limits) > 1 {
		return fault.New(fault.InvalidConfig, `Keep only the limit with asset = "native".`, "%s lists a token, and this wallet sends only SOL", path)
	}
	for _, l := range []policy.Limit{limit, rules.Fees.Or(defaultFeePerTx, defaultFeePerDay)} {
		c, err := l.Cap(coin(), parseAmount)
		if err != nil {
			return err
		}
		w.caps = append(w.caps, c)
	}
	return nil
}

func coin() abi.Unit { return abi.Unit{Symbol: "SOL", Decimals: 9} }

func lamports(n uint64) *big.Int { return new(big.Int).SetUint64(n) }

func parseAmount(input string) (*big.Int, error) {
	const advice = `Write it as "0.1 SOL" or "5000 lamports".`
	if abi.AmountSymbol(input) == "" {
		return nil, fault.New(fault.InvalidInput, advice, "%s is not a number with a unit", text.Quote(input, 90))
	}
	n, err := abi.ParseAmount(input, func(symbol string) (abi.Unit, error) {
		switch strings.ToLower(symbol) {
		case "sol":
			return coin(), nil
		case "lamport", "lamports":
			return abi.Unit{}, nil
		default:
			return abi.Unit{}, fault.New(fault.InvalidInput, advice, "%s is not a unit of SOL", text.Quote(symbol, 40))
		}
	})
	if err == nil && !n.IsUint64() {
		return nil, fault.New(fault.InvalidInput, "Give a smaller amount.", "%s is more SOL than there can be", text.Quote(input, 90))
	}
	return n, err
}

// parseAddress does not quote what it refuses: a secret key looks much like an address.
func parseAddress(input string) (sol.PublicKey, error) {
	const longest = 44
	if input = strings.TrimSpace(input); len(input) <= longest {
		if address, err := sol.PublicKeyFromBase58(input); err == nil {
			return address, nil
		}
	}
	return sol.PublicKey{}, fault.New(fault.InvalidInput, "Give the account's public address.", "it is not a Solana address, which is 32 bytes in base58")
}

// Name is "solana".
func (*Wallet) Name() string { return "solana" }

// Address is the keypair's, in base58.
func (w *Wallet) Address() string { return w.account.String() }

// Signs is true.
func (*Wallet) Signs() bool { return true }

// Network is for [action.Options]. A local network has no ChainID here; [Wallet.Details] asks the node for it.
func (w *Wallet) Network() action.Network {
	return action.Network{Family: "svm", ID: w.network.name, ChainID: w.network.genesis}
}

// Close releases the ledger and the connections.
func (w *Wallet) Close() error { return cmp.Or(w.ledger.Close(), w.node.Close()) }

// Details returns the network, the balance, and what the policy has left.
func (w *Wallet) Details(ctx context.Context, chain string) (*wallet.Details, error) {
	genesis, err := w.checkNetwork(ctx, chain)
	if err != nil {
		return nil, err
	}
	book, err := w.ledger.Lock(ctx, w.network.name, w.Address())
	if err != nil {
		return nil, err
	}
	defer book.Unlock()
	used, err := w.used(ctx, book)
	if err != nil {
		return nil, err
	}
	balance, err := w.node.GetBalance(ctx, w.account, rpc.CommitmentConfirmed)
	if err != nil || balance == nil {
		return nil, nodeFailed(ctx, err)
	}
	network := w.Network()
	network.ChainID = genesis.String()
	return &wallet.Details{
		Provider: w.Name(), Address: w.Address(), Signs: true, Network: network,
		Balance: lamports(balance.Value).String(), Formatted: abi.FormatAmount(lamports(balance.Value), coin()),
		Limits: wallet.Budgets(w.caps, used), Recipients: w.policy.Recipients,
	}, nil
}
