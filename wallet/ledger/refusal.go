package ledger

import (
	"cmp"
	"database/sql"
)

const (
	// refusalLife is how long the link of a refused request is kept.
	refusalLife = 30 * Day
	maxLinks    = 16
)

// Refuse notes the link by which the user may send a refused request, known by its key and digest.
// Of the links made while the account had one nonce, the first is kept.
func (b *Book) Refuse(r Request, nonce uint64, link string) error {
	return b.Atomically(func() error {
		return cmp.Or(
			b.exec(`DELETE FROM refusals WHERE account = ?1 AND chain = ?2 AND created < ?3`, b.after(-refusalLife)),
			b.exec(`INSERT OR IGNORE INTO refusals (account, chain, request, nonce, link, created) VALUES (?1, ?2, ?3, ?4, ?5, ?6)`,
				Digest(r.Key, r.Digest), nonce, link, b.after(0)),
		)
	})
}

// Links returns the first links that [Book.Refuse] noted for a request.
func (b *Book) Links(r Request) ([]string, error) {
	var links []string
	err := b.query(func(rows *sql.Rows) error {
		links = append(links, "")
		return rows.Scan(&links[len(links)-1])
	}, `SELECT link FROM refusals WHERE account = ?1 AND chain = ?2 AND request = ?3 ORDER BY nonce LIMIT ?4`, Digest(r.Key, r.Digest), maxLinks)
	return links, err
}

// Signed reports whether the book has a transaction with that hash.
func (b *Book) Signed(hash string) (bool, error) {
	txs, err := b.txs(`hash = ?3`, hash)
	return len(txs) > 0, err
}
