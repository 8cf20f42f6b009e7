package contract

import (
	"context"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
)

// ResolveInput is the input of resolve_abi.
type ResolveInput struct {
	Chain   string `json:"chain,omitempty" jsonschema:"name or id, such as base or 8453"`
	Address string `json:"address" jsonschema:"address, ENS name or token symbol"`
	Filter  string `json:"filter,omitempty" jsonschema:"parts of names, comma-separated"`
	Detail  string `json:"detail,omitempty" jsonschema:"full: everything, with the JSON ABI"`
}

// ResolveOutput is what a contract offers, and how that is known.
type ResolveOutput struct {
	Chain      string             `json:"chain"`
	ChainID    uint64             `json:"chainId"`
	Address    string             `json:"address"`
	Name       string             `json:"name,omitempty"`
	Doc        string             `json:"doc,omitempty"`
	Compiler   string             `json:"compiler,omitempty"`
	Provenance resolve.Provenance `json:"provenance"`
	Proxy      []Hop              `json:"proxy"`
	Token      *Token             `json:"token,omitempty"`
	Owner      string             `json:"owner,omitempty"`
	Functions  []Entry            `json:"functions"`
	Events     []Entry            `json:"events,omitempty"`
	Errors     []Entry            `json:"errors,omitempty"`
	// ABI is the standard JSON ABI of the entries that have names.
	ABI         []any            `json:"abi,omitzero"`
	Conversions []abi.Conversion `json:"conversions,omitempty"`
	Notes       []string         `json:"notes,omitempty"`
	// Omitted says what was left out, and how to get it.
	Omitted []string `json:"omitted,omitempty"`

	stable bool
}

// Hop is one proxy on the way to the code that serves a call.
type Hop struct {
	Kind    string `json:"kind"`
	Address string `json:"address"`
	Target  string `json:"target"`
	Beacon  string `json:"beacon,omitempty"`
	// Admin can change Target, and AdminOwner owns Admin. Without Fixed, no Admin means an unknown one.
	Admin      string `json:"admin,omitempty"`
	AdminOwner string `json:"adminOwner,omitempty"`
	// Fixed is set when nobody can change Target.
	Fixed bool `json:"fixed,omitempty"`
}

// Token is what the contract says of itself.
type Token struct {
	Symbol   string `json:"symbol"`
	Name     string `json:"name,omitempty"`
	Decimals *uint8 `json:"decimals,omitempty"`
	// Listed is set when a token list vouches for this address.
	Listed bool `json:"listed"`
	// LookAlikeOf is the listed token whose symbol this contract uses.
	LookAlikeOf string `json:"lookAlikeOf,omitempty"`
}

// CacheFor is 0 when anything in the reply can change with the next block, or a source was down.
// Otherwise it is short, since the contract may get verified.
func (o *ResolveOutput) CacheFor() time.Duration {
	if o.stable {
		return time.Minute
	}
	return 0
}

func resolveABI(opts Options) *action.Action {
	return action.New(action.Spec{
		Name:  "resolve_abi",
		Title: "List what a contract offers, verified or not, through any proxies",
		Description: `Use first, to list a contract's functions, verified or not, through proxies. ` +
			`Example: {"chain":"base","address":"USDC","filter":"transfer"}. ` +
			`Confidence named or inferred means recovered from bytecode. Ask the user if the chain or address is unclear.`,
		Effect:     action.ReadOnly,
		Heavy:      true,
		Example:    `{"chain":"base","address":"USDC","filter":"transfer"}`,
		Command:    "abi",
		Positional: []string{"address"},
	}, func(ctx context.Context, in ResolveInput) (*ResolveOutput, error) {
		full, err := detail.Full(in.Detail)
		if err != nil {
			return nil, err
		}
		client, err := opts.Pool.Client(ctx, in.Chain)
		if err != nil {
			return nil, err
		}
		address, conversions, err := opts.Builder.Target(ctx, client, "address", in.Address)
		if err != nil {
			return nil, err
		}
		contract, err := opts.Resolver.Resolve(ctx, client, address, chain.BlockRef{})
		if err != nil {
			return nil, err
		}
		on, err := client.Chain(ctx)
		if err != nil {
			return nil, err
		}
		out := describe(contract, on, conversions)
		if entries := out.selected(contract, in.Filter); full {
			out.listFully(contract, entries)
		} else {
			out.listBriefly(entries)
		}
		return out, nil
	})
}

func describe(c *resolve.Contract, on chain.Chain, conversions []abi.Conversion) *ResolveOutput {
	out := &ResolveOutput{
		Chain: on.Name, ChainID: on.ID, Address: c.Address.Hex(), Name: c.Name, Doc: c.Doc, Provenance: c.Provenance,
		Proxy: []Hop{}, Owner: hexOrNone(c.Owner), Functions: []Entry{}, Conversions: conversions, Notes: slices.Clone(c.Notes),
	}
	out.stable = len(conversions) == 0 && len(c.Provenance.Unavailable) == 0 && out.Owner == "" && !c.Changeable
	for _, hop := range c.Proxy {
		out.Proxy = append(out.Proxy, Hop{
			Kind: hop.Kind, Address: hop.Address.Hex(), Target: hop.Target.Hex(), Fixed: hop.Fixed,
			Beacon: hexOrNone(hop.Beacon), Admin: hexOrNone(hop.Admin), AdminOwner: hexOrNone(hop.AdminOwner),
		})
	}
	if t := c.Token; t != nil {
		out.Token = &Token{Symbol: t.Symbol, Name: t.Name, Decimals: t.Decimals, Listed: t.Listed}
		if t.LookAlike != nil {
			out.Token.LookAlikeOf = t.LookAlike.Hex()
		}
	}
	return out
}

func hexOrNone(address common.Address) string {
	if address == (common.Address{}) {
		return ""
	}
	return address.Hex()
}
