// Package cdp provides AgentKit's action for the test-network faucet of the Coinbase Developer Platform.
package cdp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/provider/onchain"
	"github.com/chaintool-go/chaintool/wallet/cdp"
)

// FaucetInput is the input of cdp_request_faucet_funds.
type FaucetInput struct {
	onchain.On
	AssetID string `json:"assetId,omitempty" jsonschema:"eth (the default), usdc, eurc or cbbtc"`
	Address string `json:"address,omitempty" jsonschema:"who gets the funds; the wallet by default"`
}

// Funded is the output of cdp_request_faucet_funds.
type Funded struct {
	Address  string `json:"address"`
	AssetID  string `json:"assetId"`
	Hash     string `json:"hash"`
	Explorer string `json:"explorer,omitempty"`
}

// faucet returns CDP's name for a chain and the assets that it gives there.
func faucet(chainID uint64) (network string, assets []string) {
	all := []string{"eth", "usdc", "eurc", "cbbtc"}
	switch chainID {
	case 84532:
		return "base-sepolia", all
	case 11155111:
		return "ethereum-sepolia", all
	case 560048:
		return "ethereum-hoodi", all[:1]
	default:
		return "", nil
	}
}

// New returns the provider "cdp". It needs CDP's API key, and works with any EVM wallet.
func New(e onchain.Engine, opts cdp.Options) action.Provider {
	return onchain.Provider("cdp", "Test funds from Coinbase's faucet.", onchain.Read(e, action.Spec{
		Name:  "cdp_request_faucet_funds",
		Title: "Get test funds",
		Description: `Use when an account on Base Sepolia, Sepolia or Hoodi needs test funds. Example: chain "base-sepolia", assetId "usdc". ` +
			`Follow the hash with tx_status. On any other chain, ask the user for funds.`,
		// It signs nothing, but uses up the operator's quota.
		Effect:  action.Stores,
		Example: `{"chain":"base-sepolia","assetId":"eth","address":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8"}`,
	}, func(ctx context.Context, s *onchain.Session, in FaucetInput) (*Funded, error) {
		if action.Caller(ctx) == action.Anonymous {
			return nil, fault.New(fault.Unauthorized, "Send an API key.", "the faucet's quota is the operator's")
		}
		on, err := s.Client.Chain(ctx)
		if err != nil {
			return nil, err
		}
		network, assets := faucet(on.ID)
		asset := cmp.Or(strings.ToLower(strings.TrimSpace(in.AssetID)), "eth")
		if network == "" {
			return nil, fault.New(fault.Unsupported, "Use base-sepolia, sepolia or Hoodi (560048), or ask the user for funds.", "CDP has no faucet on %s", on.Name)
		}
		if !slices.Contains(assets, asset) {
			return nil, fault.New(fault.InvalidInput, "Choose from: "+strings.Join(assets, ", ")+".", "the faucet on %s does not give %s", on.Name, text.Quote(in.AssetID, 40))
		}
		to, err := s.Holder(ctx, "address", in.Address)
		if err != nil {
			return nil, err
		}
		hash, err := cdp.Faucet(ctx, opts, network, asset, to)
		return &Funded{Address: to.Hex(), AssetID: asset, Hash: hash.Hex(), Explorer: on.TxURL(hash)}, err
	}))
}
