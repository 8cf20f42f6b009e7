package ledger

import (
	"database/sql"
	"time"

	"github.com/gofrs/flock"
)

// Book is one account's part of the ledger on one chain, held by one goroutine until Unlock. Each
// method is atomic and on disk when it returns. None takes a context, since a caller that leaves
// must not stop a record from being written.
type Book struct {
	db *sql.DB
	// sql is db, or the transaction of Atomically.
	sql interface {
		Exec(query string, args ...any) (sql.Result, error)
		Query(query string, args ...any) (*sql.Rows, error)
	}
	lock           *flock.Flock
	now            func() time.Time
	chain, account string
}

// Unlock gives the book up. It may be called twice.
func (b *Book) Unlock() {
	_ = b.lock.Unlock() // it fails only for a file that is already closed
}

// Atomically keeps all the changes that work makes to b, or none. Every other wallet's writes wait
// for it, so work should make no request.
func (b *Book) Atomically(work func() error) error {
	if _, nested := b.sql.(*sql.Tx); nested {
		return work()
	}
	tx, err := b.db.Begin()
	if err != nil {
		return broken(err)
	}
	b.sql = tx
	defer func() {
		b.sql = b.db
		_ = tx.Rollback() // does nothing after a commit
	}()
	if err := work(); err != nil {
		return err
	}
	return broken(tx.Commit())
}

// exec and query bind the account to ?1 and the chain to ?2.
func (b *Book) exec(statement string, args ...any) error {
	_, err := b.sql.Exec(statement, append([]any{b.account, b.chain}, args...)...)
	return broken(err)
}

func (b *Book) query(scan func(*sql.Rows) error, statement string, args ...any) error {
	rows, err := b.sql.Query(statement, append([]any{b.account, b.chain}, args...)...)
	if err != nil {
		return broken(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return broken(err)
		}
	}
	return broken(rows.Err())
}
