// Package ledger records what signing wallets have signed, reserved and spent, so that limits and
// idempotency keys hold across restarts and across the processes of one machine.
//
// A send takes the account's [Book] with [Ledger.Lock], looks for its key with [Book.Find], checks
// [Book.Used] against the policy, signs, and calls [Book.Reserve] before it broadcasts. It waits
// for the outcome without the book, and then calls [Book.Settle]. The package knows no chain.
package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/store"
)

// Day is how long spending counts.
const Day = 24 * time.Hour

const (
	lockPoll = 10 * time.Millisecond
	lockWait = 2 * time.Minute
)

// Amounts are decimal text, since they outgrow SQLite's integers. A charge with no end is a reservation.
// A transaction has its time of settlement only until its outcome is final.
const schema = `
CREATE TABLE requests (
	account TEXT NOT NULL, key TEXT NOT NULL, chain TEXT NOT NULL, digest TEXT NOT NULL,
	created INTEGER NOT NULL, detail BLOB,
	PRIMARY KEY (account, key));
CREATE TABLE txs (
	account TEXT NOT NULL, key TEXT NOT NULL, step INTEGER NOT NULL, chain TEXT NOT NULL,
	hash TEXT NOT NULL, nonce INTEGER NOT NULL, raw BLOB NOT NULL, status TEXT NOT NULL, detail BLOB, settled INTEGER,
	PRIMARY KEY (account, key, step));
CREATE INDEX txs_provisional ON txs (account, chain, nonce) WHERE settled IS NOT NULL;
CREATE INDEX txs_pending ON txs (account, chain, nonce) WHERE status = 'pending';
CREATE TABLE charges (
	account TEXT NOT NULL, chain TEXT NOT NULL, ref TEXT NOT NULL, asset TEXT NOT NULL,
	amount TEXT NOT NULL, ends INTEGER);
CREATE INDEX charges_ref ON charges (account, chain, ref);
CREATE TABLE refusals (
	account TEXT NOT NULL, chain TEXT NOT NULL, request TEXT NOT NULL, nonce INTEGER NOT NULL,
	link TEXT NOT NULL, created INTEGER NOT NULL,
	PRIMARY KEY (account, chain, request, nonce));
CREATE TABLE grants (
	account TEXT NOT NULL, chain TEXT NOT NULL, id TEXT NOT NULL, asset TEXT NOT NULL,
	amount TEXT NOT NULL, detail BLOB,
	PRIMARY KEY (account, chain, id));`

// Ledger is the record of every wallet that uses one folder. It is safe for concurrent use.
type Ledger struct {
	// Now is the clock. Set it before first use.
	Now func() time.Time

	dir string
	mu  sync.Mutex
	db  *sql.DB
}

// New returns the ledger in the folder "wallet" of home. It is opened on first use.
func New(home string) (*Ledger, error) {
	if home == "" {
		return nil, fault.New(fault.InvalidConfig, "Set CHAINTOOL_HOME to a folder that outlives the process.",
			"a signing wallet needs a home folder, or a restart would reset its limits")
	}
	return &Ledger{Now: time.Now, dir: filepath.Join(home, "wallet")}, nil
}

func (l *Ledger) open() (db *sql.DB, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db == nil {
		l.db, err = store.OpenDB(filepath.Join(l.dir, "ledger.db"), []string{schema})
	}
	return l.db, err
}

// Close releases the database.
func (l *Ledger) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db == nil {
		return nil
	}
	return l.db.Close()
}

// Lock waits until no other goroutine or process holds the book of an account on a chain. The
// system releases the lock of a process that dies.
func (l *Ledger) Lock(ctx context.Context, chain, account string) (*Book, error) {
	db, err := l.open()
	if err != nil {
		return nil, err
	}
	name := sha256.Sum256([]byte(chain + " " + account))
	lock := flock.New(filepath.Join(l.dir, hex.EncodeToString(name[:8])+".lock"), flock.SetPermissions(os.FileMode(0o600)))
	wait, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(wait, lockPoll); err != nil {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case wait.Err() != nil:
			return nil, fault.New(fault.Overloaded, "Repeat the request with the same idempotencyKey.",
				"other sends have kept this wallet busy for %v", lockWait)
		}
		return nil, broken(err)
	}
	return &Book{db: db, sql: db, lock: lock, now: l.Now, chain: chain, account: account}, nil
}

// broken reports a failure of the ledger's own files, and passes nil and faults through.
func broken(err error) error {
	if _, isFault := err.(*fault.Error); err == nil || isFault { //nolint:errorlint // a fault is never wrapped here
		return err
	}
	return fault.Wrap(err, fault.Internal, "Check that CHAINTOOL_HOME is writable and has room, then repeat the request with the same idempotencyKey.",
		"the wallet's ledger failed: %v", err)
}
