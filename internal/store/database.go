package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/chaintool-go/chaintool/fault"
)

// OpenDB opens the SQLite file at path, creating it and its folder for the user alone. The file is
// in WAL mode, so many processes may use it; a commit is on disk when it returns; and a transaction
// that is not read-only takes the write lock when it begins.
//
// migrations are SQL scripts, oldest first, to which a new release may only append. Those that the
// file lacks run in one transaction. A file from a newer release is refused and left untouched.
func OpenDB(path string, migrations []string) (*sql.DB, error) {
	db, err := open(path, migrations, "FULL", 30*time.Second)
	if err != nil && !fault.Is(err, fault.InvalidConfig) {
		return nil, fault.Wrap(err, fault.InvalidConfig,
			"Check that the file is intact and writable, or point CHAINTOOL_HOME at another folder.",
			"cannot open %s: %v", path, err)
	}
	return db, err
}

func open(path string, migrations []string, synchronous string, lockWait time.Duration) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	query := url.Values{"_txlock": {"immediate"}, "_pragma": {
		fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()),
		"journal_mode(WAL)", "journal_size_limit(4194304)", "synchronous(" + synchronous + ")", "foreign_keys(1)",
	}}
	location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	db, err := sql.Open("sqlite", location.String())
	if err != nil {
		return nil, err
	}
	// The switch to WAL ignores busy_timeout, so processes that create the file together must retry.
	deadline := time.Now().Add(lockWait)
	for {
		err = migrate(db, path, migrations)
		if sqliteCode(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

// createPrivate makes the file before SQLite does, which then gives its journals the same mode.
// It never opens an existing file: closing it would drop the locks that this process holds on it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func migrate(db *sql.DB, path string, migrations []string) error {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == len(migrations) {
		return err
	}
	return Transact(context.Background(), db, func(tx *sql.Tx) error {
		// Another process may have migrated while this one waited for the lock.
		if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if version < 0 || version > len(migrations) {
			return fault.New(fault.InvalidConfig, "Upgrade chaintool, or point CHAINTOOL_HOME at another folder.",
				"%s has format %d, from a newer chaintool; this one reads up to %d", path, version, len(migrations))
		}
		for _, script := range migrations[version:] {
			if _, err := tx.Exec(script); err != nil {
				return err
			}
		}
		_, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(migrations)))
		return err
	})
}

// Transact runs work in one transaction, which is rolled back if work fails.
func Transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// sqliteCode returns the primary result code in err, or 0 if err is not SQLite's.
func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}
