package chaintool

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	walletactions "github.com/chaintool-go/chaintool/provider/wallet"
	"github.com/chaintool-go/chaintool/wallet"
	"github.com/chaintool-go/chaintool/wallet/cdp"
	"github.com/chaintool-go/chaintool/wallet/ledger"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// withSigner returns c with the Signer that Wallet names, whose account is then the default sender.
func (c Config) withSigner() (Config, error) {
	signs := c.Wallet != "" || c.Signer != nil
	switch {
	case !signs && c.Policy != "":
		return c, fault.New(fault.InvalidConfig, "Add --wallet, or leave out --policy.", "a policy applies only to a signing wallet")
	case !signs:
		return c, nil
	case c.Wallet != "" && c.Signer != nil:
		return c, fault.New(fault.InvalidConfig, "Keep one of the two.", "both Wallet and Signer are set")
	case c.Policy == "":
		return c, fault.New(fault.InvalidConfig, "Add --policy FILE; docs/wallet.md describes it.", "a signing wallet needs a spending policy")
	case looksLikeKey(c.Policy):
		return c, fault.New(fault.InvalidConfig, "Give the policy file's path. If that was a private key, treat it as exposed.", "--policy holds 64 hex digits, not a path")
	case c.StoreURL != "":
		return c, fault.New(fault.InvalidConfig, "Run the wallet on one machine, without --store.",
			"a signing wallet cannot run on replicas, since each would have its own limits")
	}
	if c.Wallet == "cdp" && len(c.RPC) == 0 && c.DefaultChain == "" {
		var node string
		if c.DefaultChain, node = cdp.NetworkFromEnv(); node != "" {
			c.RPC = []string{node}
		}
	}
	if c.Signer == nil {
		var err error
		if c.Signer, err = c.namedSigner(); err != nil {
			return c, err
		}
	}
	c.Account = cmp.Or(c.Account, c.Signer.Address().Hex())
	return c, nil
}

// namedSigner never repeats c.Wallet in an error, since a key may have been put there by mistake.
func (c Config) namedSigner() (wallet.Signer, error) {
	kind, path, _ := strings.Cut(c.Wallet, ":")
	switch {
	case c.Wallet == "key":
		key := os.Getenv("PRIVATE_KEY")
		if key == "" {
			return nil, fault.New(fault.InvalidConfig, "The operator must set it in chaintool's environment.", "--wallet key reads PRIVATE_KEY, which is not set")
		}
		signer, err := wallet.ParseKey(key)
		if err != nil {
			return nil, fault.Within("PRIVATE_KEY", err)
		}
		return signer, nil
	case kind == "keystore" && path != "" && !looksLikeKey(path):
		password, err := keystorePassword()
		if err != nil {
			return nil, err
		}
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			home, _ := os.UserHomeDir() // without one, the file is not found
			path = home + "/" + rest
		}
		return wallet.OpenKeystore(path, password)
	case c.Wallet == "cdp":
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		c.CDP.Offline = c.Offline
		return cdp.NewSigner(ctx, c.CDP)
	}
	return nil, fault.New(fault.InvalidConfig, "Use key (with the key in PRIVATE_KEY), keystore:PATH or cdp.", "--wallet names no kind of wallet")
}

// looksLikeKey keeps a misplaced key out of the error about a file that is not found.
func looksLikeKey(path string) bool {
	return regexp.MustCompile(`^(0x)?[0-9a-fA-F]{64}$`).MatchString(path)
}

func keystorePassword() (string, error) {
	if password, set := os.LookupEnv("CHAINTOOL_KEYSTORE_PASSWORD"); set {
		return password, nil
	}
	data, err := text.ReadFile(os.Getenv("ETH_PASSWORD"), 4<<10)
	if err != nil {
		// The variable's value stays out of the message: it may be the password itself.
		return "", fault.New(fault.InvalidConfig, "Set CHAINTOOL_KEYSTORE_PASSWORD, or set ETH_PASSWORD to the path of a file that holds it.",
			"the keystore's password is not given, or its file cannot be read")
	}
	return strings.TrimRight(string(data), "\r\n"), nil
}

// openWallet sets a.Wallet: the hand-off, or the gate before cfg's signer.
func (a *App) openWallet(cfg Config) error {
	if cfg.Signer == nil {
		a.Wallet = wallet.Handoff{Pool: a.Pool, Builder: a.Builder, Preparer: a.Preparer, Account: cfg.Account}
		return nil
	}
	rules, err := policy.Load(cfg.Policy, wallet.Family(a.Pool, a.Builder))
	if err != nil {
		return err
	}
	record, err := ledger.New(cfg.Home)
	if err != nil {
		return err
	}
	a.closers = append(a.closers, record.Close)
	a.Wallet = wallet.NewGate(wallet.Options{
		Signer: cfg.Signer, Policy: rules, Ledger: record,
		Pool: a.Pool, Builder: a.Builder, Simulator: a.Simulator, Preparer: a.Preparer,
	})
	return nil
}

func (a *App) walletProviders() []action.Provider {
	if gate, signs := a.Wallet.(*wallet.Gate); signs {
		return []action.Provider{walletactions.Signing(gate), walletactions.New(gate)}
	}
	return []action.Provider{walletactions.New(a.Wallet)}
}
