package vault

import (
	"context"
	"database/sql"
	"encoding/json"
	"os"
	"time"
	"uuid"

	"github.com/chaintool-go/chaintool/internal/store"
)

// Settlement is what the chain shows of a transaction that was prepared or sent earlier.
type Settlement struct {
	// Link and Hash find the earlier record. Either may be empty.
	Link, Hash       string
	Outcome, Summary string
}

// Settle adds a record of s to each history that holds the transaction, unless it knows that
// outcome. Records never change, since other machines may have read them.
//
// It takes no caller: a signing page has no identity, and it learns nothing of the histories.
func (v *Vault) Settle(ctx context.Context, s Settlement) error {
	if _, err := os.Stat(v.opts.Path); err != nil || v.opts.Disabled {
		return nil //nolint:nilerr // with no file there is nothing to settle
	}
	db, err := v.open()
	if err != nil {
		return err
	}
	// Most calls find nothing, and need not wait for the lock.
	if open, err := unsettled(ctx, db, s); err != nil || len(open) == 0 {
		return err
	}
	err = store.Transact(ctx, db, func(tx *sql.Tx) error {
		open, err := unsettled(ctx, tx, s)
		if err != nil {
			return err
		}
		for owner, r := range open {
			r.ID, r.Time, r.Outcome, r.Summary, r.Hash = uuid.NewV4().String(), time.Now().UTC(), s.Outcome, s.Summary, s.Hash
			body, _ := json.Marshal(r) // it was JSON a moment ago
			if err := insert(ctx, tx, owner, r, string(body), ""); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && v.mirror != nil {
		v.mirror.added.raise()
	}
	return err
}

// unsettled returns the first record of the transaction for each owner that lacks s.
func unsettled(ctx context.Context, db executor, s Settlement) (map[string]Record, error) {
	rows, err := db.QueryContext(ctx, "SELECT owner, body FROM records WHERE subject IN (?, ?) ORDER BY time DESC", s.Link, s.Hash)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	open, settled := map[string]Record{}, map[string]bool{}
	for rows.Next() {
		var owner string
		var body []byte
		var r Record
		if err := rows.Scan(&owner, &body); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(body, &r); err != nil {
			return nil, err
		}
		settled[owner] = settled[owner] || (r.Outcome == s.Outcome && r.Hash == s.Hash)
		if open[owner] = r; settled[owner] {
			delete(open, owner)
		}
	}
	return open, rows.Err()
}
