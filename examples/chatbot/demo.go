package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/internal/demo"
	"github.com/chaintool-go/chaintool/wallet"
)

const demoPolicy = `[[limit]]
chain = %d
asset = "%s"
per_tx = "10 DUSD"
per_day = "25 DUSD"
`

// startDemo starts a chain in this process, and describes it for the user and the model. stop is never nil.
func startDemo() (cfg chaintool.Config, scene string, stop func(), err error) {
	home, err := os.MkdirTemp("", "chatbot")
	if err != nil {
		return cfg, "", func() {}, err
	}
	node, err := demo.Start(demo.Options{})
	stop = func() {
		if node != nil {
			_ = node.Close()
		}
		_ = os.RemoveAll(home)
	}
	if err != nil {
		return cfg, "", stop, err
	}
	cfg = chaintool.Config{
		Home:         home,
		Offline:      true,
		DefaultChain: demo.Name,
		Chains:       []chaintool.ChainConfig{{ID: demo.ChainID, Name: demo.Name, RPC: []string{node.URL}, Coin: "ETH", Decimals: 18, Family: chain.Ethereum}},
		Registries:   []registry.Source{{Chain: demo.ChainID, Address: node.Registry.Hex()}},
		Policy:       filepath.Join(home, "policy.toml"),
	}
	if cfg.Signer, err = wallet.ParseKey(hexutil.Encode(crypto.FromECDSA(node.User.Key))); err != nil {
		return cfg, "", stop, err
	}
	scene = fmt.Sprintf("This is a demo chain with a tool registry. The wallet %s holds %d DUSD, the token at %s. A friend's address is %s.",
		node.User.Address, demo.TokenSupply, node.Token, node.Friend.Address)
	return cfg, scene, stop, os.WriteFile(cfg.Policy, fmt.Appendf(nil, demoPolicy, demo.ChainID, node.Token), 0o600)
}
