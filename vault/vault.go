// Package vault keeps an agent's history: the tools it used, the transactions it prepared or sent,
// and its notes.
//
// A private SQLite file always holds the history. With Nillion's SecretVault configured, records
// are also split among its nodes in the background, and those of other machines are read back.
// Start with [New], then [Vault.History].
package vault

import (
	"cmp"
	"database/sql"
	"log/slog"
	"sync"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/store"
)

// Options configure a vault.
type Options struct {
	// Path is the SQLite file. Without one, nothing is kept.
	Path string `toml:"-"`
	// Identity names the agent whose history this is. The default is "default".
	Identity string `toml:"identity"`
	// Disabled keeps no history at all.
	Disabled bool `toml:"disabled"`
	// Shared keeps a history for each named caller of a server.
	Shared bool `toml:"shared"`
	// Unidentified is for a server that cannot tell its callers apart, or from the machine's user.
	// It keeps no history for them, and shows them none.
	Unidentified bool         `toml:"-"`
	Nillion      Nillion      `toml:"nillion"`
	Logger       *slog.Logger `toml:"-"`
}

// Nillion names a SecretVault cluster.
type Nillion struct {
	// Nodes are the URLs of two or more nilDB nodes, in any order.
	Nodes []string `toml:"nodes"`
	// Key is the builder's secp256k1 key, in hex.
	Key string `toml:"-"`
}

// A row whose body is NULL was erased: it stays, so that no copy brings the record back.
// copied_to is the collection whose every node has the row's present state.
// subject is the link, or else the hash, by which a later outcome finds the record.
const schema = `
CREATE TABLE records (
	id TEXT PRIMARY KEY, owner BLOB NOT NULL, time INTEGER NOT NULL, copied_to TEXT NOT NULL,
	tool TEXT, tool_index INTEGER, contract TEXT, words TEXT, body TEXT, subject TEXT);
CREATE INDEX records_by_time ON records (owner, time, contract, tool_index, tool) WHERE body IS NOT NULL;
CREATE INDEX records_to_copy ON records (copied_to);
CREATE INDEX records_by_subject ON records (subject) WHERE subject IS NOT NULL;
CREATE TABLE pulls (collection TEXT, owner BLOB, newest INTEGER NOT NULL, total INTEGER NOT NULL, PRIMARY KEY (collection, owner))`

// Vault holds the histories of one file. It is safe for concurrent use, by many processes too.
type Vault struct {
	opts   Options
	mirror *mirror // nil without Nillion

	mu     sync.Mutex
	db     *sql.DB
	closed bool
}

// New checks opts. It opens no file and makes no request.
func New(opts Options) (*Vault, error) {
	opts.Identity = cmp.Or(opts.Identity, "default")
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	v := &Vault{opts: opts}
	if len(opts.Nillion.Nodes) > 0 && !opts.Disabled {
		var err error
		if v.mirror, err = newMirror(opts.Nillion, opts.Logger); err != nil {
			return nil, err
		}
	}
	return v, nil
}

// History returns the history of caller, as [action.Caller] names it, or says why none is kept.
func (v *Vault) History(caller string) (*History, error) {
	switch {
	case v.opts.Disabled || v.opts.Path == "":
		return nil, fault.New(fault.Unsupported, "The operator can turn it on under [vault] in the config file.", "no history is kept here")
	case caller == action.Anonymous:
		return nil, fault.New(fault.Forbidden, "Use an API key, or run chaintool mcp on your own machine.",
			"this server keeps no history for callers without an API key")
	case v.opts.Unidentified:
		return nil, fault.New(fault.Forbidden, "Use chaintool mcp, or start chaintool serve with --history if you are its only user.",
			"this server has no API keys to tell its callers apart, so it keeps no history")
	case caller != "" && !v.opts.Shared:
		return nil, fault.New(fault.Forbidden, "The operator can pass --history, or set shared = true under [vault] in the config file.",
			"this server keeps no history for its callers")
	}
	// No identity or caller holds a NUL, so no two pairs give one owner.
	return &History{vault: v, owner: v.opts.Identity + "\x00" + caller}, nil
}

// Close gives records that the nodes still lack a moment to reach them, and closes the file.
func (v *Vault) Close() error {
	v.mu.Lock()
	db := v.db
	v.db, v.closed = nil, true
	v.mu.Unlock()
	if db == nil {
		return nil
	}
	if v.mirror != nil {
		v.mirror.stop()
	}
	return db.Close()
}

func (v *Vault) open() (*sql.DB, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closed {
		return nil, fault.New(fault.Canceled, "Start chaintool again.", "the history is closed")
	}
	if v.db == nil {
		db, err := store.OpenDB(v.opts.Path, []string{schema})
		if err != nil {
			return nil, err
		}
		// One connection queues this process's writers, where SQLite's own wait would poll.
		db.SetMaxOpenConns(1)
		v.db = db
		if v.mirror != nil {
			v.mirror.start(db)
		}
	}
	return v.db, nil
}
