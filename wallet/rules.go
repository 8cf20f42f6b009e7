package wallet

import (
	"context"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/wallet/policy"
)

// receive is how a policy names a call with no data.
const receive = "receive()"

// Family says how a policy writes EVM chains, addresses and functions. pool knows the chains'
// names, and builder the listed tokens.
func Family(pool *chain.Pool, builder *call.Builder) policy.Family {
	return policy.Family{
		Chain: func(ref string) (string, error) {
			if id, err := strconv.ParseUint(ref, 10, 64); err == nil && id != 0 {
				return chainKey(id), nil
			}
			for _, c := range pool.Chains() {
				if strings.EqualFold(ref, c.Name) || slices.Contains(c.Aliases, strings.ToLower(ref)) {
					return chainKey(c.ID), nil
				}
			}
			return "", fault.New(fault.UnknownChain, "Give the chain's id, as in chain = 8453.", "unknown chain %s", text.Quote(ref, 60))
		},
		// Names and symbols are not taken, since what they stand for can change.
		Address: func(written string) (string, error) {
			address, err := abi.ParseAddress(written)
			return address.Hex(), err
		},
		Function: canonicalFunction,
		Units: func(key string, limit policy.Limit) error {
			on := chain.Chain{}
			on.ID, _ = strconv.ParseUint(key, 10, 64)
			if i := slices.IndexFunc(pool.Chains(), func(c chain.Chain) bool { return c.ID == on.ID }); i >= 0 {
				on = pool.Chains()[i]
			}
			return checkUnits(builder, on, limit)
		},
	}
}

// checkUnits refuses the units that are wrong whatever a node would say.
func checkUnits(builder *call.Builder, on chain.Chain, limit policy.Limit) error {
	asset, known := call.Coin(on), on.Coin.Symbol != ""
	isToken := common.IsHexAddress(limit.Asset)
	if isToken {
		asset, known = builder.Listed(on, common.HexToAddress(limit.Asset))
	}
	var symbols []string
	for _, amount := range []string{limit.PerTx, limit.PerDay} {
		symbol := abi.AmountSymbol(amount)
		_, ofEther := abi.EtherUnit(symbol)
		switch {
		case amount == "":
		case known || symbol == abi.BaseUnits:
			if _, err := parseLimit(asset, amount); err != nil {
				return err
			}
		case isToken && (ofEther || strings.EqualFold(symbol, on.Coin.Symbol)):
			return fault.New(fault.InvalidConfig, `Write the token's own symbol, or "base units".`, "%s is a unit of the coin, not of a token", text.Quote(symbol, 40))
		case isToken && !countsItems(amount):
			symbols = append(symbols, symbol)
		}
	}
	if len(symbols) == 2 && !strings.EqualFold(symbols[0], symbols[1]) {
		return fault.New(fault.InvalidConfig, "Write both in the token's own symbol.", "per_tx is in %s, but per_day in %s", text.Quote(symbols[0], 40), text.Quote(symbols[1], 40))
	}
	return nil
}

func parseLimit(asset call.Asset, amount string) (*big.Int, error) {
	if asset.Unit == nil && countsItems(amount) {
		return abi.ParseAmount(amount, func(string) (abi.Unit, error) { return abi.Unit{}, nil })
	}
	n, err := asset.ParseAmount(amount)
	if err != nil && asset.Unit == nil {
		err = fault.New(fault.InvalidConfig, "", `%s; this asset takes limits such as "100 base units" or "2 NFT"`, fault.From(err).Message)
	}
	return n, err
}

func canonicalFunction(written string) (string, error) {
	if strings.TrimSpace(written) == receive {
		return receive, nil
	}
	entry, err := abi.ParseSignature(written)
	if err != nil || entry.Kind != abi.Function || entry.Name == "" || !strings.Contains(written, "(") {
		return "", fault.New(fault.InvalidConfig, `Write the name with its argument types, as in "deposit()" or "withdraw(uint256)".`,
			"%s is not a function's whole signature", text.Quote(written, 120))
	}
	return entry.Canonical(), nil
}

// allows reports whether the policy names the call's contract and function.
func (a *account) allows(c *call.Call) bool {
	return slices.ContainsFunc(a.rules.Allow[c.To.Hex()], func(signature string) bool {
		if signature == receive {
			return len(c.Data) == 0
		}
		return selects(c.Data, signature)
	})
}

// caps returns every cap on the account's chain, that on fees last.
func (a *account) caps(ctx context.Context) ([]policy.Cap, error) {
	var caps []policy.Cap
	for _, limit := range append(slices.Clone(a.rules.Limits), a.rules.Fees) {
		c, err := a.cap(ctx, limit.Asset)
		if err != nil {
			return nil, err
		}
		caps = append(caps, c)
	}
	return caps, nil
}

// cap returns the cap on an asset in base units, or POLICY_DENIED if the asset is not listed.
func (a *account) cap(ctx context.Context, name string) (policy.Cap, error) {
	if c, ok := a.known[name]; ok {
		return c, nil
	}
	limit, listed := a.rules.Limit(name)
	paidIn := name
	if name == policy.Fees {
		limit, listed, paidIn = a.rules.Fees.Or(defaultFees(a.chain.Coin)), true, policy.Native
	}
	if !listed {
		return policy.Cap{}, a.unlisted(name)
	}
	asset, err := a.Builder.Asset(ctx, a.client, paidIn)
	if fault.Is(err, fault.NoContract) {
		err = fault.Wrap(err, fault.InvalidConfig, "Correct the policy's asset or chain.", "the policy's asset %s has no code on %s", name, a.chain.Name)
	}
	if err != nil {
		return policy.Cap{}, err
	}
	unit := abi.Unit{Symbol: abi.BaseUnits}
	if asset.Unit != nil {
		unit = *asset.Unit
	} else if countsItems(limit.PerDay) {
		unit.Symbol = "NFT"
	}
	c, err := limit.Cap(unit, func(amount string) (*big.Int, error) { return parseLimit(asset, amount) })
	if err == nil {
		a.known[name] = c
	}
	return c, err
}

func countsItems(amount string) bool {
	return strings.TrimSuffix(abi.AmountSymbol(amount), "s") == "NFT"
}

func (a *account) unnamedChain() error {
	return policy.Deny("it has no [[limit]] or [[allow]] for chain %d", a.chain.ID)
}

func (a *account) unlisted(asset string) error {
	if asset == policy.Native {
		asset = a.chain.Coin.Symbol + `, the "native" asset,`
	}
	return policy.Deny("it spends or approves %s and that asset has no [[limit]] on chain %d", asset, a.chain.ID)
}

// defaultFees returns caps per transaction and per day that leave room for a swap on a busy day.
// A coin that we do not know is taken to be as dear as ether.
func defaultFees(coin abi.Unit) (perTx, perDay string) {
	switch perTx, perDay = "0.01", "0.05"; coin.Symbol {
	case "BNB":
		perTx, perDay = "0.02", "0.1"
	case "AVAX", "HYPE":
		perTx, perDay = "0.2", "1"
	case "XDAI":
		perTx, perDay = "1", "5"
	case "POL", "MON", "S", "MNT", "CELO", "XPL", "BERA":
		perTx, perDay = "5", "25"
	}
	return perTx + " " + coin.Symbol, perDay + " " + coin.Symbol
}
