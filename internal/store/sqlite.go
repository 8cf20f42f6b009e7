package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"os"
	"sync"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

const (
	defaultMaxBytes = 256 << 20
	cacheLockWait   = 5 * time.Second
	// useResolution is how stale an entry's time of last use may get, so that most reads write nothing.
	useResolution = time.Hour
	// The value is the last column, so that eviction does not read through it.
	cacheSchema = `CREATE TABLE entries (key TEXT PRIMARY KEY, expires INTEGER NOT NULL, used INTEGER NOT NULL, value BLOB);
		CREATE INDEX entries_expires ON entries (expires);
		CREATE INDEX entries_used ON entries (used)`
)

// Options configure [SQLite].
type Options struct {
	// MaxBytes bounds the file's contents. The default is 256 MiB.
	MaxBytes int64
}

// SQLite returns a store in the file at path, which is opened on first use and may be shared by
// many processes. When it is full, what has expired goes first, then what was least recently used.
//
// A corrupt file is replaced. If the file cannot be used at all (read-only, a full disk, a newer
// format), the store carries on in memory.
func SQLite(path string, opts Options) Store {
	return &sqliteStore{path: path, maxBytes: cmp.Or(opts.MaxBytes, defaultMaxBytes), spare: newMemory(memoryBytes)}
}

type sqliteStore struct {
	path     string
	maxBytes int64
	spare    *memory
	writer   sync.Mutex // queues this process's writers; SQLite's own wait polls

	mu        sync.Mutex
	db        *sql.DB
	replaced  bool
	abandoned bool
}

func (s *sqliteStore) Get(ctx context.Context, key string) (value []byte, ok bool, err error) {
	inMemory, err := s.use(func(db *sql.DB) (err error) {
		var used time.Time
		if value, used, err = readEntry(ctx, db, key); value != nil && time.Since(used) > useResolution {
			// A failure only makes the entry look older than it is.
			_, _ = db.ExecContext(ctx, "UPDATE entries SET used = ? WHERE key = ?", time.Now().UnixNano(), key)
		}
		return err
	})
	if inMemory {
		return s.spare.Get(ctx, key)
	}
	return value, value != nil, err
}

func (s *sqliteStore) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	inMemory, err := s.write(ctx, func(tx *sql.Tx) error { return s.put(tx, key, value, ttl) })
	if inMemory {
		return s.spare.Set(ctx, key, value, ttl)
	}
	return err
}

func (s *sqliteStore) Delete(ctx context.Context, key string) error {
	inMemory, err := s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec("DELETE FROM entries WHERE key = ?", key)
		return err
	})
	if inMemory {
		return s.spare.Delete(ctx, key)
	}
	return err
}

func (s *sqliteStore) Update(ctx context.Context, key string, ttl time.Duration, change func([]byte) ([]byte, error)) error {
	var refusal error
	inMemory, err := s.write(ctx, func(tx *sql.Tx) error {
		value, _, err := readEntry(ctx, tx, key)
		if err != nil {
			return err
		}
		if value, refusal = change(value); refusal == nil {
			err = s.put(tx, key, value, ttl)
		}
		return err
	})
	if inMemory {
		return s.spare.Update(ctx, key, ttl, change)
	}
	return cmp.Or(refusal, err)
}

func (s *sqliteStore) Allow(ctx context.Context, key string, perSecond float64, burst int) (time.Duration, error) {
	return allow(ctx, s, key, perSecond, burst)
}

func (s *sqliteStore) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	db := s.db
	s.db, s.abandoned = nil, true
	if db == nil {
		return nil
	}
	return db.Close()
}

func (s *sqliteStore) write(ctx context.Context, work func(*sql.Tx) error) (inMemory bool, err error) {
	s.writer.Lock()
	defer s.writer.Unlock()
	return s.use(func(db *sql.DB) error { return Transact(ctx, db, work) })
}

// use runs work on the database, or reports that the file is given up and memory stands in.
func (s *sqliteStore) use(work func(*sql.DB) error) (inMemory bool, err error) {
	for {
		db, err := s.database()
		if db == nil {
			return err == nil, err
		}
		err = work(db)
		if code := sqliteCode(err); code == 0 || transient(code) {
			return false, err
		}
		s.mu.Lock()
		if s.db == db {
			s.db = nil
			_ = db.Close()
			s.recoverFrom(err)
		}
		s.mu.Unlock()
	}
}

// database opens the file if need be. It returns neither a database nor an error once the file is given up.
func (s *sqliteStore) database() (*sql.DB, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.db == nil && !s.abandoned {
		db, err := open(s.path, []string{cacheSchema}, "NORMAL", cacheLockWait)
		switch {
		case err == nil:
			db.SetMaxOpenConns(4)
			db.SetMaxIdleConns(4)
			s.db = db
		case transient(sqliteCode(err)):
			return nil, err
		default:
			s.recoverFrom(err)
		}
	}
	return s.db, nil
}

// recoverFrom removes a corrupt file, once, and otherwise gives the file up.
func (s *sqliteStore) recoverFrom(err error) {
	code := sqliteCode(err)
	if s.replaced || (code != sqlite3.SQLITE_CORRUPT && code != sqlite3.SQLITE_NOTADB) {
		s.abandoned = true
		return
	}
	s.replaced = true
	for _, suffix := range []string{"-wal", "-shm", ""} {
		_ = os.Remove(s.path + suffix)
	}
}

func transient(code int) bool {
	return code == sqlite3.SQLITE_BUSY || code == sqlite3.SQLITE_LOCKED || code == sqlite3.SQLITE_INTERRUPT
}

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// readEntry returns nil for an entry that is missing or has expired.
func readEntry(ctx context.Context, q rowQuerier, key string) ([]byte, time.Time, error) {
	var value []byte
	var used int64
	err := q.QueryRowContext(ctx, "SELECT value, used FROM entries WHERE key = ? AND expires > ?",
		key, time.Now().UnixNano()).Scan(&value, &used)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, time.Time{}, nil
	case err != nil:
		return nil, time.Time{}, err
	case value == nil:
		value = []byte{}
	}
	return value, time.Unix(0, used), nil
}

func (s *sqliteStore) put(tx *sql.Tx, key string, value []byte, ttl time.Duration) error {
	now := time.Now().UnixNano()
	expires := int64(math.MaxInt64)
	if ttl != 0 && int64(ttl) < expires-now {
		expires = now + int64(ttl)
	}
	if int64(len(value)) > s.maxBytes/2 {
		expires, value = now, nil // keeping it would push everything else out
	}
	if _, err := tx.Exec("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", key, expires, now, value); err != nil {
		return err
	}
	return s.evict(tx, now)
}

func (s *sqliteStore) evict(tx *sql.Tx, now int64) error {
	for {
		var size int64
		err := tx.QueryRow(`SELECT (page_count - freelist_count) * page_size
			FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&size)
		if err != nil || size <= s.maxBytes {
			return err
		}
		removed, err := affected(tx.Exec("DELETE FROM entries WHERE expires <= ?", now))
		if err == nil && removed == 0 {
			removed, err = affected(tx.Exec(`DELETE FROM entries WHERE rowid IN
				(SELECT rowid FROM entries WHERE used != ? ORDER BY used LIMIT 4)`, now))
		}
		if err != nil || removed == 0 {
			return err
		}
	}
}

func affected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
