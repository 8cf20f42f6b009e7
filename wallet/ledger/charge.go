package ledger

import (
	"database/sql"
	"fmt"
	"maps"
	"math/big"
	"time"
)

// Amounts holds base units by asset.
type Amounts map[string]*big.Int

// Of returns the amount of an asset, which is zero if it is absent. Callers must not change it.
func (a Amounts) Of(asset string) *big.Int {
	if amount := a[asset]; amount != nil {
		return amount
	}
	return new(big.Int)
}

// Add adds to the amount of an asset.
func (a Amounts) Add(asset string, amount *big.Int) { a[asset] = new(big.Int).Add(a.Of(asset), amount) }

// Clone returns a copy that can be changed.
func (a Amounts) Clone() Amounts {
	clone := Amounts{}
	maps.Copy(clone, a)
	return clone
}

// Grant is a right that another has to the account's assets, such as an approval. It counts as
// spent for as long as it is in the book.
type Grant struct {
	ID     string
	Asset  string
	Amount *big.Int
	// Detail is the wallet's own.
	Detail []byte
}

// Used returns what counts against the daily limits: spending of the last [Day], reservations,
// holds and grants.
func (b *Book) Used() (Amounts, error) {
	used := Amounts{}
	err := b.query(func(rows *sql.Rows) error {
		var asset string
		var amount decimal
		err := rows.Scan(&asset, &amount)
		used.Add(asset, &amount.Int)
		return err
	}, `SELECT asset, amount FROM charges WHERE account = ?1 AND chain = ?2 AND (ends IS NULL OR ends > ?3)
		UNION ALL SELECT asset, amount FROM grants WHERE account = ?1 AND chain = ?2`, b.now().UnixMilli())
	return used, err
}

// Spend counts amounts that left by no transaction of ours, for a [Day] from now.
func (b *Book) Spend(amounts Amounts) error {
	return b.Atomically(func() error { return b.insert("", amounts, b.after(Day)) })
}

// Hold keeps amounts, for a while, for the steps of a request that are not yet signed. It replaces
// the request's earlier hold, so nil releases that.
func (b *Book) Hold(key string, amounts Amounts, while time.Duration) error {
	return b.Atomically(func() error { return b.replace("hold "+key, amounts, b.after(while)) })
}

func (b *Book) after(d time.Duration) *int64 { return new(b.now().Add(d).UnixMilli()) }

func (b *Book) replace(ref string, amounts Amounts, ends *int64) error {
	// Ended charges are kept for a further week, in case the clock was wrong.
	if err := b.exec(`DELETE FROM charges WHERE account = ?1 AND chain = ?2 AND (ref = ?3 OR ends < ?4)`, ref, b.after(-7*Day)); err != nil {
		return err
	}
	return b.insert(ref, amounts, ends)
}

func (b *Book) insert(ref string, amounts Amounts, ends *int64) error {
	for asset, amount := range amounts {
		if amount.Sign() <= 0 {
			continue
		}
		if err := b.exec(`INSERT INTO charges (account, chain, ref, asset, amount, ends) VALUES (?1, ?2, ?3, ?4, ?5, ?6)`,
			ref, asset, amount.String(), ends); err != nil {
			return err
		}
	}
	return nil
}

// Grants returns the grants that stand, in order of ID.
func (b *Book) Grants() ([]Grant, error) {
	var grants []Grant
	err := b.query(func(rows *sql.Rows) error {
		var amount decimal
		g := Grant{Amount: &amount.Int}
		err := rows.Scan(&g.ID, &g.Asset, &amount, &g.Detail)
		grants = append(grants, g)
		return err
	}, `SELECT id, asset, amount, detail FROM grants WHERE account = ?1 AND chain = ?2 ORDER BY id`)
	return grants, err
}

// SetGrant adds or replaces a grant. One with no amount is removed.
func (b *Book) SetGrant(g Grant) error {
	if g.Amount.Sign() <= 0 {
		return b.exec(`DELETE FROM grants WHERE account = ?1 AND chain = ?2 AND id = ?3`, g.ID)
	}
	return b.exec(`INSERT OR REPLACE INTO grants (account, chain, id, asset, amount, detail) VALUES (?1, ?2, ?3, ?4, ?5, ?6)`,
		g.ID, g.Asset, g.Amount.String(), g.Detail)
}

type decimal struct{ big.Int }

func (d *decimal) Scan(value any) error {
	digits, _ := value.(string)
	if _, ok := d.SetString(digits, 10); !ok {
		return fmt.Errorf("%v is not an amount", value)
	}
	return nil
}
