package chaintool

import (
	"cmp"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/tomlfile"
	"github.com/chaintool-go/chaintool/provider/onchain"
	"github.com/chaintool-go/chaintool/provider/pyth"
	"github.com/chaintool-go/chaintool/vault"
	"github.com/chaintool-go/chaintool/wallet"
	"github.com/chaintool-go/chaintool/wallet/cdp"
)

// Config is everything that [New] can be told. The zero value works: it uses the chains' public
// nodes, keeps its cache in memory and never signs. docs/configuration.md describes the keys.
type Config struct {
	// Home is the folder for cache and history. Without one, nothing is written to disk.
	Home string `toml:"-"`
	// RPC lists nodes whose chain is learned from the node. The first is the default chain.
	RPC []string `toml:"rpc"`
	// DefaultChain is used when RPC is empty and a request names no chain.
	DefaultChain string        `toml:"default_chain"`
	Chains       []ChainConfig `toml:"chain"`
	// Account is the user's address or name, and the default sender.
	Account string `toml:"account"`
	// Offline allows requests only to URLs given in this Config.
	Offline bool `toml:"offline"`
	// StoreURL names a Valkey or Redis server that replicas share in place of the SQLite cache.
	StoreURL string `toml:"store"`

	EtherscanKey  string      `toml:"etherscan_api_key"`
	EtherscanURL  string      `toml:"etherscan_url"`
	EtherscanRate float64     `toml:"etherscan_rate"`
	SignaturesURL string      `toml:"signatures_url"`
	FourByteURL   string      `toml:"fourbyte_url"`
	SourcifyURL   string      `toml:"sourcify_url"`
	BlockscoutKey string      `toml:"blockscout_api_key"`
	ABIs          []ABIConfig `toml:"abi"`
	TokenLists    []string    `toml:"token_lists"`

	Registries []registry.Source `toml:"registry"`
	Vault      vault.Options     `toml:"vault"`

	// Providers names the opt-in providers that models are offered.
	Providers []string `toml:"providers"`
	// Extra holds the program's own providers, served beside ours.
	Extra []action.Provider `toml:"-"`
	// Provide is Extra for providers that need the engine.
	Provide func(onchain.Engine) []action.Provider `toml:"-"`
	Pyth    pyth.Options                           `toml:"pyth"`
	CDP     cdp.Options                            `toml:"-"`

	// Wallet names a signing wallet, which needs Policy, the path of its spending policy.
	// Neither comes from a file or the environment: signing is always asked for outright.
	Wallet string `toml:"-"`
	Policy string `toml:"-"`
	// Signer is the program's own signing wallet, in place of Wallet. It needs Policy too.
	Signer wallet.Signer `toml:"-"`

	// PublicURL returns where the signing page is served. Without it, links point at
	// [DefaultListen] and say how to open them.
	PublicURL              func() string `toml:"-"`
	WalletConnectProjectID string        `toml:"walletconnect_project_id"`

	// LinkSecret seals signing links, so that [App.Issued] knows them with no store.
	LinkSecret []byte `toml:"-"`

	Logger *slog.Logger `toml:"-"`
	// ObserveNode and ObserveSource are told of each request to a node and to an ABI source.
	ObserveNode   func(chain, method, outcome string, d time.Duration) `toml:"-"`
	ObserveSource func(source, outcome string, d time.Duration)        `toml:"-"`
}

// ChainConfig adds a chain, or changes the fields that it sets of the built-in one with its ID.
type ChainConfig struct {
	ID       uint64       `toml:"id"`
	Name     string       `toml:"name"`
	RPC      []string     `toml:"rpc"`
	Coin     string       `toml:"coin"`
	Decimals uint8        `toml:"decimals"`
	Explorer string       `toml:"explorer"`
	Family   chain.Family `toml:"family"`
	// Blockscout is the base URL of an instance to ask for ABIs.
	Blockscout string `toml:"blockscout"`
}

func (c ChainConfig) chain() chain.Chain {
	out := chain.Chain{ID: c.ID, Name: c.Name, RPC: c.RPC, Explorer: c.Explorer, Family: c.Family}
	out.Coin.Symbol, out.Coin.Decimals = c.Coin, c.Decimals
	return out
}

// ABIConfig supplies an ABI: a file for one address, or an artifact or a Foundry or Hardhat output
// folder whose contracts are matched by their code.
type ABIConfig struct {
	Path    string `toml:"path"`
	Chain   uint64 `toml:"chain"`
	Address string `toml:"address"`
}

// LoadConfig reads the config file and then the environment, which wins. An empty path means
// config.toml in CHAINTOOL_HOME, which need not exist.
func LoadConfig(path string) (Config, error) {
	cfg := Config{Home: home()}
	if path == "" && cfg.Home != "" {
		path = filepath.Join(cfg.Home, "config.toml")
		if info, err := os.Stat(cfg.Home); err != nil || !info.IsDir() {
			path = ""
		} else if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			path = ""
		}
	}
	if path != "" {
		if err := tomlfile.Read(path, "docs/configuration.md", &cfg); err != nil {
			return cfg, err
		}
		if err := cfg.anchorPaths(path); err != nil {
			return cfg, err
		}
	}
	cfg.readEnvironment()
	return cfg, nil
}

// home is empty for a process that has no home folder, which then keeps nothing on disk.
func home() string {
	if dir := os.Getenv("CHAINTOOL_HOME"); dir != "" {
		return dir
	}
	if dir, err := os.UserHomeDir(); err == nil {
		return filepath.Join(dir, ".chaintool")
	}
	return ""
}

// anchorPaths makes the file's paths relative to the file, since MCP clients start us anywhere.
func (c *Config) anchorPaths(file string) error {
	paths := make([]*string, 0, len(c.ABIs)+len(c.TokenLists))
	for i := range c.ABIs {
		paths = append(paths, &c.ABIs[i].Path)
	}
	for i := range c.TokenLists {
		paths = append(paths, &c.TokenLists[i])
	}
	for _, path := range paths {
		dir := filepath.Dir(file)
		if rest, ok := strings.CutPrefix(*path, "~/"); ok {
			dir, _ = os.UserHomeDir()
			*path = rest
		}
		if *path == "" {
			return fault.New(fault.InvalidConfig, "Give each [[abi]] and token list its path.", "%s has an empty path", file)
		}
		if !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
	return nil
}

func (c *Config) readEnvironment() {
	c.CDP = cdp.OptionsFromEnv()
	for name, field := range map[string]*string{
		"PYTH_API_KEY":             &c.Pyth.APIKey,
		"CHAINTOOL_PYTH_URL":       &c.Pyth.URL,
		"ETHERSCAN_API_KEY":        &c.EtherscanKey,
		"BLOCKSCOUT_API_KEY":       &c.BlockscoutKey,
		"CHAINTOOL_ETHERSCAN_URL":  &c.EtherscanURL,
		"CHAINTOOL_SOURCIFY_URL":   &c.SourcifyURL,
		"CHAINTOOL_ACCOUNT":        &c.Account,
		"CHAINTOOL_STORE":          &c.StoreURL,
		"CHAINTOOL_IDENTITY":       &c.Vault.Identity,
		"NILLION_SECRET_KEY":       &c.Vault.Nillion.Key,
		"CHAINTOOL_SIGNATURES_URL": &c.SignaturesURL,
		"CHAINTOOL_4BYTE_URL":      &c.FourByteURL,
	} {
		*field = cmp.Or(strings.TrimSpace(os.Getenv(name)), *field)
	}
	if url := strings.TrimSpace(os.Getenv("ETH_RPC_URL")); url != "" {
		c.RPC = append([]string{url}, c.RPC...)
	}
	if address := strings.TrimSpace(os.Getenv("CHAINTOOL_REGISTRY")); address != "" {
		c.Registries = append(c.Registries, registry.Source{Address: address})
	}
}
