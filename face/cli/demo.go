package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/demo"
)

func demoCommand(env *environment) *cobra.Command {
	s := serving{history: true} // it is as temporary as the chain
	var serve bool
	var port uint16
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See it work on a built-in chain, with no network, key or config",
		Long: "Start a private chain in this process, and walk from a contract's address to a mined transaction, then through\n" +
			"the tool registry. With --serve, stay up as chain \"demo\" instead. Nothing is left behind.",
		GroupID: groupServe,
		Example: "  chaintool demo\n  chaintool demo --serve",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			scene, err := newScene(int(port))
			if err != nil {
				return err
			}
			// The app's files are in the scene's folder, so it closes first.
			defer func() { err = errors.Join(err, env.close(), scene.close()) }()
			env.configPath = scene.emptyConfig
			if serve || cmd.Flags().Changed("listen") {
				return s.serve(cmd.Context(), env, func(url string) { scene.welcome(newView(env.stdout), url) }, scene.configure)
			}
			return scene.tour(cmd.Context(), env)
		},
	}
	s.addFlags(cmd)
	cmd.Flags().BoolVar(&serve, "serve", false, "serve REST, MCP and the web app for the demo chain until Ctrl-C")
	cmd.Flags().Uint16Var(&port, "node-port", 0, "loopback `port` of the chain's JSON-RPC (default any free one)")
	return cmd
}

// scene is the demo chain, and a temporary folder that stands in for the user's home.
type scene struct {
	*demo.Chain
	home, tokenList, emptyConfig string
}

func newScene(port int) (*scene, error) {
	node, err := demo.Start(demo.Options{Port: port})
	if err != nil {
		return nil, fault.Wrap(err, fault.InvalidConfig, "Choose another --node-port, and check that the temporary folder is writable.", "%v", err)
	}
	s := &scene{Chain: node}
	if err := s.writeFiles(); err != nil {
		_ = s.close() // err says more
		return nil, fault.Wrap(err, fault.InvalidConfig, "Point TMPDIR at a writable folder.", "%v", err)
	}
	return s, nil
}

func (s *scene) writeFiles() (err error) {
	if s.home, err = os.MkdirTemp("", "chaintool-demo"); err != nil {
		return err
	}
	s.tokenList, s.emptyConfig = filepath.Join(s.home, "tokens.json"), filepath.Join(s.home, "config.toml")
	list, err := json.Marshal(map[string]any{"name": "demo", "tokens": []map[string]any{{
		"chainId": demo.ChainID, "address": s.Token.Hex(), "name": demo.TokenName, "symbol": demo.TokenSymbol, "decimals": demo.TokenDecimals,
	}}})
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(s.tokenList, list, 0o600), os.WriteFile(s.emptyConfig, nil, 0o600))
}

func (s *scene) close() error { return errors.Join(s.Close(), os.RemoveAll(s.home)) }

// configure keeps only what flags ask of the server itself. The user's nodes, keys, stores and
// history play no part.
func (s *scene) configure(cfg *chaintool.Config) {
	*cfg = chaintool.Config{
		Home:         s.home,
		Offline:      true,
		DefaultChain: demo.Name,
		Chains:       []chaintool.ChainConfig{{ID: demo.ChainID, Name: demo.Name, RPC: []string{s.URL}, Coin: "ETH", Decimals: 18, Family: chain.Ethereum}},
		Account:      s.User.Address.Hex(),
		TokenLists:   []string{s.tokenList},
		Registries:   []registry.Source{{Chain: demo.ChainID, Address: s.Registry.Hex()}},

		Providers: cfg.Providers, Wallet: cfg.Wallet, Policy: cfg.Policy, PublicURL: cfg.PublicURL, Logger: cfg.Logger,
	}
}

func (s *scene) tour(ctx context.Context, env *environment) error {
	if _, err := env.open(s.configure, func(cfg *chaintool.Config) { cfg.Wallet, cfg.Policy = "", "" }); err != nil {
		return err
	}
	t := &tour{ctx: ctx, env: env, scene: s}
	return t.run()
}

// welcome prints what a newcomer needs to try the server at url.
func (s *scene) welcome(v *view, url string) {
	section := func(title string, rows ...[2]string) {
		fmt.Fprintln(v.w)
		v.line("", cell{title, bold})
		var cells [][]cell
		for _, row := range rows {
			cells = append(cells, []cell{{row[0], dim}, {row[1], plain}})
		}
		v.table("  ", cells)
	}
	section(fmt.Sprintf("Chain %q (id %d), which lasts until Ctrl-C", demo.Name, demo.ChainID),
		[2]string{"node", s.URL},
		[2]string{"token", fmt.Sprintf("%s  %s, behind a proxy", s.Token, demo.TokenSymbol)},
		[2]string{"piggy bank", s.PiggyBank.Hex() + "  unverified; deposit and withdraw " + demo.TokenSymbol},
		[2]string{"registry", s.Registry.Hex() + "  lists the token and an add tool"},
		[2]string{"your account", fmt.Sprintf("%s  has %d %s, and is the default sender", s.User.Address, demo.TokenSupply, demo.TokenSymbol)},
		[2]string{"a friend", s.Friend.Address.Hex()})
	section("Try",
		[2]string{"browser", fmt.Sprintf("%s/contract/%s/%s", url, demo.Name, s.Token)},
		[2]string{"", url + "/registry"},
		[2]string{"REST", fmt.Sprintf(`curl %s/v1/read_contract --json '{"address":"%s","fn":"balanceOf","args":["%s"]}'`, url, demo.TokenSymbol, s.User.Address)},
		[2]string{"MCP", "claude mcp add --transport http chaintool-demo " + url + "/mcp"},
		[2]string{"CLI", fmt.Sprintf("chaintool abi %s --rpc %s --offline", s.PiggyBank, s.URL)})
	section("To sign, add the node to a wallet and import your account. Its key is public: never send it real funds",
		[2]string{"key", hexutil.Encode(crypto.FromECDSA(s.User.Key))})
}
