package policy

import (
	"cmp"
	"math/big"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/fault"
)

// Limit is the most that may be spent of an asset, as the file writes it: with a unit.
type Limit struct {
	// Asset is a token's address, [Native] or [Fees].
	Asset         string
	PerTx, PerDay string

	where string
}

// Or fills the amounts that l leaves out. It is for [Rules.Fees], which has defaults.
func (l Limit) Or(perTx, perDay string) Limit {
	l.PerTx, l.PerDay = cmp.Or(l.PerTx, perTx), cmp.Or(l.PerDay, perDay)
	return l
}

// Cap converts l to base units. parse must refuse any unit that is not the asset's own; unit is
// the one in which amounts are shown.
func (l Limit) Cap(unit abi.Unit, parse func(amount string) (*big.Int, error)) (Cap, error) {
	c := Cap{Asset: l.Asset, Unit: unit}
	var err error
	if c.PerDay, err = parse(l.PerDay); err == nil {
		c.PerTx, err = parse(l.PerTx)
	}
	if err != nil {
		return Cap{}, fault.Wrap(err, fault.InvalidConfig, "Check the asset and the chain, and write the limit in that asset's unit; see "+manual+".",
			"%s: %s", l.where, fault.From(err).Message)
	}
	return c, nil
}

// Cap is a [Limit] in base units.
type Cap struct {
	Asset         string
	Unit          abi.Unit
	PerTx, PerDay *big.Int
}

// Format shows an amount of the asset.
func (c Cap) Format(amount *big.Int) string { return abi.FormatAmount(amount, c.Unit) }

// Check returns POLICY_DENIED if a request of this amount breaks the cap. added is the part of
// the amount that is not yet in used, the ledger's total for the rolling day.
func (c Cap) Check(amount, added, used *big.Int) error {
	what := "it spends or approves"
	if c.Asset == Fees {
		what = "its fee can reach"
	}
	if amount.Cmp(c.PerTx) > 0 {
		return Deny("%s %s, over the per_tx limit of %s", what, c.Format(amount), c.Format(c.PerTx))
	}
	if added.Sign() > 0 && new(big.Int).Add(added, used).Cmp(c.PerDay) > 0 {
		return Deny("%s %s, and %s of the per_day limit of %s is already spent, reserved or approved",
			what, c.Format(added), c.Format(used), c.Format(c.PerDay))
	}
	return nil
}
