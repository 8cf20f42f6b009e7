package wallet

import (
	"context"
	"strconv"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

func describe(ctx context.Context, p Provider, client *chain.Client, account common.Address) (*Details, error) {
	var balance chain.Quantity
	if err := client.Call(ctx, &balance, "eth_getBalance", account, chain.BlockRef{}); err != nil {
		return nil, err
	}
	on, err := client.Chain(ctx)
	if err != nil {
		return nil, err
	}
	return &Details{
		Provider: p.Name(), Address: account.Hex(), Signs: p.Signs(),
		Network: action.Network{Family: "evm", ID: on.Name, ChainID: chainKey(on.ID)},
		Balance: balance.Big().String(), Formatted: abi.FormatAmount(balance.Big(), on.Coin),
	}, nil
}

func chainKey(id uint64) string { return strconv.FormatUint(id, 10) }

func transfer(ctx context.Context, s Submitter, t Transfer) (*Transferred, error) {
	// AgentKit reads a bare number as whole coins, and chaintool as base units.
	if abi.AmountSymbol(t.Value) == "" {
		return nil, fault.New(fault.InvalidInput, `Write the amount with its unit, as in "0.1 ETH" or "100 wei".`,
			"value: %s is not an amount with a unit", text.Quote(t.Value, 90))
	}
	out, err := s.Submit(ctx, Write{
		Chain: t.Chain, Address: t.To, Value: t.Value, From: t.From, IdempotencyKey: t.IdempotencyKey,
	})
	if err != nil {
		return nil, err
	}
	return &Transferred{
		OK: out.OK, HumanSummary: out.HumanSummary, Hash: out.Hash, Status: out.Status, Explorer: out.Explorer,
		Repeated: out.Repeated, Refusal: out.Refusal, Risks: out.Risks, Handoff: out.Handoff,
	}, nil
}
