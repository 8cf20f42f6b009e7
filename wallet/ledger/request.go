package ledger

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// MaxKeyLength is the longest idempotency key, in bytes.
const MaxKeyLength = 256

// Pending is the status of a transaction that is signed and not settled.
const Pending = "pending"

// Request is what an idempotency key was used for. Keys belong to an account, on all its chains,
// and are never forgotten.
type Request struct {
	Key string
	// Digest tells one request from another; see [Digest].
	Digest string
	// Detail is the wallet's own, such as the reply to repeat.
	Detail []byte

	// Created and Txs, in order of step, are set by [Book.Find].
	Created time.Time
	Txs     []Tx
}

// Tx is a signed transaction.
type Tx struct {
	// Key is its request's, and Step its place there, from 0.
	Key  string
	Step int
	Hash string
	// Nonce orders [Book.Pending].
	Nonce uint64
	// Raw is what to broadcast.
	Raw []byte
	// Status is [Pending], or what [Book.Settle] was given.
	Status string
	// Detail is the wallet's own.
	Detail []byte
}

func (t Tx) ref() string { return fmt.Sprintf("tx %d %s", t.Step, t.Key) }

// CheckKey refuses an idempotency key that is missing or too long.
func CheckKey(key string) error {
	const advice = "Make up a unique idempotencyKey for each payment, such as a UUID, and repeat it only to retry that payment."
	if strings.TrimSpace(key) == "" {
		return fault.New(fault.InvalidInput, advice, "a signing wallet needs an idempotencyKey")
	}
	if len(key) > MaxKeyLength {
		return fault.New(fault.InvalidInput, advice, "idempotencyKey is longer than %d bytes", MaxKeyLength)
	}
	return nil
}

// Digest sums up the parts of a request.
func Digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])
}

// Conflict is the error for a key that was used for another request.
func Conflict(key string) error {
	return fault.New(fault.Conflict, "Use a new idempotencyKey for a new request; to learn the earlier one's outcome, repeat it unchanged.",
		"idempotencyKey %s was already used for another request", text.Quote(key, 80))
}

// Find returns the request made with key, or nil. One made on another chain is a [Conflict];
// comparing digests is left to the caller.
func (b *Book) Find(key string) (*Request, error) {
	var found *Request
	err := b.query(func(rows *sql.Rows) error {
		var created int64
		var sameChain bool
		found = &Request{Key: key}
		if err := rows.Scan(&sameChain, &found.Digest, &created, &found.Detail); err != nil {
			return err
		}
		if found.Created = time.UnixMilli(created); !sameChain {
			return Conflict(key)
		}
		return nil
	}, `SELECT chain = ?2, digest, created, detail FROM requests WHERE account = ?1 AND key = ?3`, key)
	if err != nil || found == nil {
		return nil, err
	}
	found.Txs, err = b.txs(`key = ?3 ORDER BY step`, key)
	return found, err
}

// Save records a request, or replaces the detail of one with the same key and digest.
func (b *Book) Save(r Request) error {
	return b.Atomically(func() error {
		// The books of the account's other chains are not locked, and share its keys.
		earlier, err := b.Find(r.Key)
		if err != nil {
			return err
		}
		if earlier != nil && earlier.Digest != r.Digest {
			return Conflict(r.Key)
		}
		return b.exec(`INSERT INTO requests (account, chain, key, digest, created, detail) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
			ON CONFLICT DO UPDATE SET detail = ?6`, r.Key, r.Digest, b.now().UnixMilli(), r.Detail)
	})
}

// Reserve saves r and its signed transaction, and counts the most that the transaction can cost
// until it is settled. Broadcast only after it has succeeded.
func (b *Book) Reserve(r Request, tx Tx, most Amounts) error {
	tx.Key = r.Key
	return b.Atomically(func() error {
		if err := b.Save(r); err != nil {
			return err
		}
		if err := b.exec(`INSERT INTO txs (account, chain, key, step, hash, nonce, raw, status, detail) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)`,
			tx.Key, tx.Step, tx.Hash, tx.Nonce, tx.Raw, Pending, tx.Detail); err != nil {
			return err
		}
		return b.replace(tx.ref(), most, nil)
	})
}

// Settle gives a transaction from [Book.Find] or [Book.Pending] its status, saves its hash and
// detail, and replaces its reservation by what it cost, which counts for a [Day] from now.
func (b *Book) Settle(tx Tx, status string, cost Amounts) error {
	tx.Status = status
	return b.rewrite(tx, b.after(0), cost, b.after(Day))
}

// Reopen saves a transaction as pending, because it was signed anew or its outcome was undone, and
// replaces what it counts for by most: for a while, or with 0 until it is settled.
func (b *Book) Reopen(tx Tx, most Amounts, while time.Duration) error {
	tx.Status = Pending
	if while == 0 {
		return b.rewrite(tx, nil, most, nil)
	}
	return b.rewrite(tx, nil, most, b.after(while))
}

func (b *Book) rewrite(tx Tx, settled *int64, amounts Amounts, ends *int64) error {
	return b.Atomically(func() error {
		return cmp.Or(
			b.exec(`UPDATE txs SET status = ?5, hash = ?6, raw = ?7, detail = ?8, settled = ?9 WHERE account = ?1 AND chain = ?2 AND key = ?3 AND step = ?4`,
				tx.Key, tx.Step, tx.Status, tx.Hash, tx.Raw, tx.Detail, settled),
			b.replace(tx.ref(), amounts, ends),
		)
	})
}

// Provisional returns the settled transaction with the highest nonce that is not confirmed, or nil.
func (b *Book) Provisional() (*Tx, error) {
	txs, err := b.txs(`settled IS NOT NULL ORDER BY nonce DESC, rowid DESC LIMIT 1`)
	if len(txs) == 0 {
		return nil, err
	}
	return &txs[0], err
}

// Confirm takes as final the outcomes that were settled at least age ago.
func (b *Book) Confirm(age time.Duration) error {
	return b.exec(`UPDATE txs SET settled = NULL WHERE account = ?1 AND chain = ?2 AND settled IS NOT NULL AND (settled <= ?3 OR ?4)`, b.after(-age), age == 0)
}

// Pending returns the transactions that are not settled, in order of nonce.
func (b *Book) Pending() ([]Tx, error) { return b.txs(`status = 'pending' ORDER BY nonce, rowid`) }

func (b *Book) txs(condition string, args ...any) ([]Tx, error) {
	var txs []Tx
	err := b.query(func(rows *sql.Rows) error {
		var t Tx
		err := rows.Scan(&t.Key, &t.Step, &t.Hash, &t.Nonce, &t.Raw, &t.Status, &t.Detail)
		txs = append(txs, t)
		return err
	}, `SELECT key, step, hash, nonce, raw, status, detail FROM txs WHERE account = ?1 AND chain = ?2 AND `+condition, args...)
	return txs, err
}

// Cancel forgets a transaction that surely was not sent, with its reservation and its request's
// hold. If it was the request's first, the key is free again.
func (b *Book) Cancel(tx Tx) error {
	return b.Atomically(func() error {
		return cmp.Or(
			b.exec(`DELETE FROM txs WHERE account = ?1 AND chain = ?2 AND key = ?3 AND step = ?4`, tx.Key, tx.Step),
			b.exec(`DELETE FROM requests WHERE account = ?1 AND chain = ?2 AND key = ?3 AND ?4 = 0`, tx.Key, tx.Step),
			b.replace(tx.ref(), nil, nil),
			b.Hold(tx.Key, nil, 0),
		)
	})
}
