package names

import (
	"cmp"
	"context"
	"strings"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/fault"
)

// NameInput is the input of resolve_name.
type NameInput struct {
	Name    string `json:"name,omitempty"`
	Address string `json:"address,omitempty"`
	Chain   string `json:"chain,omitempty" jsonschema:"where the address will be used"`
}

// NameOutput is a name and its address, which holds on ChainID only.
type NameOutput struct {
	// Name is normalised.
	Name    string `json:"name"`
	Address string `json:"address"`
	ChainID uint64 `json:"chainId"`
	// Source is "ens" or "basenames".
	Source string `json:"source"`
	// CoinType is that of the record which answered.
	CoinType uint64 `json:"coinType"`
}

func resolveName(pool *chain.Pool, service *names.Service) *action.Action {
	return action.New(action.Spec{
		Name:  "resolve_name",
		Title: "Resolve an ENS name or Basename, or find an address's name",
		Description: `Use to get the address of an ENS name or Basename, or an address's verified name. Example: {"name":"alice.base.eth","chain":"base"}. ` +
			`An address holds for one chain. Ask the user if the name has none there.`,
		Effect:     action.ReadOnly,
		Example:    `{"name":"alice.base.eth","chain":"base"}`,
		Command:    "name",
		Positional: []string{"name"},
	}, func(ctx context.Context, in NameInput) (*NameOutput, error) {
		if (in.Name == "") == (in.Address == "") {
			return nil, fault.New(fault.InvalidInput, "Give name to get an address, or address to get a name.", "exactly one of name and address is needed")
		}
		query := strings.TrimSpace(cmp.Or(in.Name, in.Address))
		reverse := abi.LooksLikeAddress(query) || in.Address != "" && !names.IsName(query)
		address, err := abi.ParseAddress(query)
		if reverse && err != nil {
			return nil, err
		}
		chainID, err := chainForName(ctx, pool, in.Chain, query)
		if err != nil {
			return nil, err
		}
		var record names.Record
		if reverse {
			record, err = service.Reverse(ctx, chainID, address)
		} else {
			record, err = service.Resolve(ctx, chainID, query)
		}
		if err != nil {
			return nil, err
		}
		return &NameOutput{Name: record.Name, Address: record.Address.Hex(), ChainID: chainID, Source: string(record.Source), CoinType: record.CoinType}, nil
	})
}

// chainForName falls back, when no chain is given and none is the default, on the name's own chain.
func chainForName(ctx context.Context, pool *chain.Pool, ref, name string) (uint64, error) {
	client, err := pool.Client(ctx, ref)
	if strings.TrimSpace(ref) == "" && fault.Is(err, fault.InvalidInput) {
		return names.HomeChain(name), nil
	}
	if err != nil {
		return 0, err
	}
	c, err := client.Current(ctx)
	return c.ID, err
}
