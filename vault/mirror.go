package vault

import (
	"context"
	"crypto/ecdsa"
	"database/sql"
	"log/slog"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
	"golang.org/x/sync/semaphore"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/vault/nildb"
)

const (
	// pushBatch records of the largest size fit a node's 16 MiB limit on a request.
	pushBatch             = 50
	firstRetry, lastRetry = time.Second, time.Minute
)

// A process that is ending waits for the nodes until they have been silent for closeGrace, and at most
// closeGraces times that. A search waits pullTimeout, and keeps what it read. Tests lengthen both.
var closeGrace, pullTimeout = 3 * time.Second, 20 * time.Second

const closeGraces = 4

// mirror keeps the file and a SecretVault cluster alike.
type mirror struct {
	urls    []*url.URL
	key     *ecdsa.PrivateKey
	log     *slog.Logger
	cluster atomic.Pointer[cluster]
	// pushing admits one push at a time, or a slow write could undo a later erasure.
	pushing *semaphore.Weighted

	db            *sql.DB
	added, heard  signal
	closing, done chan struct{}
	cancel        context.CancelFunc
}

func newMirror(opts Nillion, log *slog.Logger) (*mirror, error) {
	if len(opts.Nodes) < 2 {
		return nil, fault.New(fault.InvalidConfig, "List two or more nodes in vault.nillion.nodes.", "a single nilDB node would see the whole history")
	}
	key, err := crypto.HexToECDSA(strings.TrimPrefix(strings.TrimSpace(opts.Key), "0x"))
	if err != nil {
		return nil, fault.New(fault.InvalidConfig, "Set NILLION_SECRET_KEY to 64 hex digits, such as those of `openssl rand -hex 32`, and keep them.",
			"the Nillion key is missing or is not a secp256k1 key")
	}
	m := &mirror{
		key: key, log: log, pushing: semaphore.NewWeighted(1),
		added: make(signal, 1), heard: make(signal, 1), closing: make(chan struct{}), done: make(chan struct{}),
	}
	for i, node := range opts.Nodes {
		u, err := url.Parse(strings.TrimSpace(node))
		if err != nil || u.Host == "" || !private(u) {
			return nil, fault.New(fault.InvalidConfig, "Use https, since whoever sees every share can read the history; http is for loopback only.",
				"vault.nillion.nodes[%d] is not an https URL", i)
		}
		m.urls = append(m.urls, u)
	}
	return m, nil
}

func private(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || (u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost"))
}

func (m *mirror) connect(ctx context.Context) (*cluster, error) {
	if c := m.cluster.Load(); c != nil {
		return c, nil
	}
	c, err := dial(ctx, m.urls, m.key)
	if err == nil {
		m.cluster.Store(c)
	}
	return c, err
}

// start pushes in the background: what earlier processes left, then each new record.
func (m *mirror) start(db *sql.DB) {
	var ctx context.Context
	ctx, m.cancel = context.WithCancel(context.Background())
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: m.heard.raise})
	m.db = db
	go func() {
		defer close(m.done)
		for delay, last := firstRetry, false; ; {
			// After a failure only the timer starts the next try, however many records arrive.
			added, retry := m.added, (<-chan time.Time)(nil)
			if err := m.push(ctx); err != nil {
				m.log.Warn("the history is kept locally until Nillion's nodes take it", "cause", fault.From(err).Message)
				added, retry, delay = nil, time.After(delay), min(2*delay, lastRetry)
			} else {
				delay = firstRetry
			}
			if last {
				return
			}
			select {
			case <-added:
			case <-retry:
			case <-m.closing:
				last = true
			}
		}
	}()
}

func (m *mirror) stop() {
	defer m.cancel()
	defer time.AfterFunc(closeGraces*closeGrace, m.cancel).Stop()
	close(m.closing)
	for {
		select {
		case <-m.done:
			return
		case <-m.heard:
		case <-time.After(closeGrace):
			m.cancel()
		}
	}
}

// signal remembers that something happened, however often.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

type change struct {
	id, owner string
	body      sql.NullString // not valid for an erasure
}

// push sends every record and erasure that some node may lack. Sending one twice is harmless.
func (m *mirror) push(ctx context.Context) error {
	if err := m.pushing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer m.pushing.Release(1)
	c, err := m.connect(ctx)
	if err != nil {
		return err
	}
	for {
		changes, err := m.uncopied(ctx, c.collection.ID)
		if err != nil || len(changes) == 0 {
			return err
		}
		if err := c.apply(ctx, changes); err != nil {
			return err
		}
		err = store.Transact(ctx, m.db, func(tx *sql.Tx) error {
			for _, ch := range changes {
				// A record that was erased meanwhile is still to be deleted.
				_, err := tx.Exec("UPDATE records SET copied_to = iif((body IS NOT NULL) = ?, ?, '') WHERE id = ?", ch.body.Valid, c.collection.ID, ch.id)
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

func (m *mirror) uncopied(ctx context.Context, collection string) ([]change, error) {
	// Two ranges can use the index, and != cannot.
	rows, err := m.db.QueryContext(ctx, "SELECT id, owner, body FROM records WHERE copied_to < ?1 OR copied_to > ?1 LIMIT ?2", collection, pushBatch)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var changes []change
	for rows.Next() {
		var ch change
		if err := rows.Scan(&ch.id, &ch.owner, &ch.body); err != nil {
			return nil, err
		}
		changes = append(changes, ch)
	}
	return changes, rows.Err()
}

func (c *cluster) apply(ctx context.Context, changes []change) error {
	var erased []string
	created := make([][]document, len(c.nodes))
	for _, ch := range changes {
		if !ch.body.Valid {
			erased = append(erased, ch.id)
			continue
		}
		documents, err := c.seal(ch.owner, ch.id, ch.body.String)
		if err != nil {
			return err
		}
		for i, d := range documents {
			created[i] = append(created[i], d)
		}
	}
	return c.each(func(i int) error {
		if len(erased) > 0 {
			if err := c.nodes[i].Delete(ctx, c.collection, nildb.ByID(erased)); err != nil {
				return err
			}
		}
		if len(created[i]) == 0 {
			return nil
		}
		return c.nodes[i].Create(ctx, c.collection, created[i])
	})
}
