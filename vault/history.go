package vault

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"strconv"
	"strings"
	"time"
	"uuid"

	"github.com/chaintool-go/chaintool/fault"
)

// Limits on a record, as JSON, and on a search.
const (
	MaxRecordBytes = 192 << 10
	MaxQueryWords  = 32
)

// History is the records of one agent identity.
type History struct {
	vault *Vault
	owner string
}

// Query selects records. Each field that is set must match.
type Query struct {
	ID string
	// Tool is a tool's index, or part of its name in any case.
	Tool     string
	Contract string
	// Words must each occur somewhere in the record, in any case.
	Words string
	// Since is inclusive, Until exclusive.
	Since, Until time.Time
	// Offset and Limit page a search. A zero Limit means all.
	Offset, Limit int
}

// Found is the answer to a search.
type Found struct {
	// Records are newest first. Total counts all that match.
	Records []Record
	Total   int
	// Incomplete is why records of other machines may be missing, or nil.
	Incomplete error
}

// Erased is the outcome of an erasure, which is always complete on this machine.
type Erased struct {
	Count int
	// Incomplete is why Nillion's nodes may still hold some of the records, or nil.
	Incomplete error
}

// Add stores r and returns it with its id and time. When it returns, the record is on disk.
// It never waits for Nillion.
func (h *History) Add(ctx context.Context, r Record) (Record, error) {
	r.ID, r.Time = uuid.NewV4().String(), time.Now().UTC()
	body, err := json.Marshal(r)
	if err != nil {
		return r, err
	}
	if len(body) > MaxRecordBytes {
		return r, fault.New(fault.LimitExceeded, "Store less in one record.", "the record is larger than %d bytes", MaxRecordBytes)
	}
	db, err := h.vault.open()
	if err != nil {
		return r, err
	}
	if err := insert(ctx, db, h.owner, r, string(body), ""); err != nil {
		return r, err
	}
	if h.vault.mirror != nil {
		h.vault.mirror.added.raise()
	}
	return r, nil
}

// Search returns the records that match q, after reading what other machines have added.
func (h *History) Search(ctx context.Context, q Query) (Found, error) {
	found := Found{Records: []Record{}}
	where, args, err := h.where(q)
	if err != nil {
		return found, err
	}
	db, err := h.vault.open()
	if err != nil {
		return found, err
	}
	if h.vault.mirror != nil {
		found.Incomplete = h.vault.mirror.pull(ctx, h.owner)
	}
	if q.Limit == 0 {
		q.Limit = -1
	}
	rows, err := db.QueryContext(ctx, "SELECT body FROM records WHERE "+where+" ORDER BY time DESC, rowid DESC LIMIT ? OFFSET ?",
		append(args, q.Limit, q.Offset)...)
	if err != nil {
		return found, err
	}
	defer rows.Close()
	for rows.Next() {
		var body []byte
		var r Record
		if err := rows.Scan(&body); err != nil {
			return found, err
		}
		if err := json.Unmarshal(body, &r); err != nil {
			return found, err
		}
		found.Records = append(found.Records, r)
	}
	if err := rows.Err(); err != nil {
		return found, err
	}
	// Counting reads every record again, and a first page with room to spare has already seen them all.
	if found.Total = len(found.Records); q.Offset > 0 || found.Total == q.Limit {
		err = db.QueryRowContext(ctx, "SELECT count(*) FROM records WHERE "+where, args...).Scan(&found.Total)
	}
	return found, err
}

// Erase removes all records that match q, from the file's free pages and from Nillion's nodes too.
func (h *History) Erase(ctx context.Context, q Query) (Erased, error) {
	var erased Erased
	where, args, err := h.where(q)
	if err != nil {
		return erased, err
	}
	db, err := h.vault.open()
	if err != nil {
		return erased, err
	}
	mirror := h.vault.mirror
	if mirror != nil {
		erased.Incomplete = mirror.pull(ctx, h.owner)
	}
	result, err := db.ExecContext(ctx, `UPDATE records SET body = NULL, words = NULL, tool = NULL, tool_index = NULL,
		contract = NULL, subject = NULL, time = 0, copied_to = '' WHERE `+where, args...)
	if err != nil {
		return erased, err
	}
	count, err := result.RowsAffected()
	if err != nil {
		return erased, err
	}
	erased.Count = int(count)
	if mirror != nil {
		if err := mirror.push(ctx); err != nil {
			erased.Incomplete = err
		}
	}
	_, err = db.ExecContext(ctx, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	return erased, err
}

// Sync sends Nillion's nodes what they lack or have lost, and reads what this machine lacks, at once.
// Without Nillion it does nothing.
func (h *History) Sync(ctx context.Context) error {
	if h.vault.mirror == nil {
		return nil
	}
	if _, err := h.vault.open(); err != nil {
		return err
	}
	if err := h.vault.mirror.push(ctx); err != nil {
		return err
	}
	if err := h.vault.mirror.repair(ctx, h.owner); err != nil {
		return err
	}
	return h.vault.mirror.pull(ctx, h.owner)
}

func (h *History) where(q Query) (string, []any, error) {
	clause, args := "owner = ? AND body IS NOT NULL", []any{[]byte(h.owner)}
	and := func(condition string, value any) {
		clause, args = clause+" AND "+condition, append(args, value)
	}
	if q.ID != "" {
		and("id = ?", strings.ToLower(q.ID))
	}
	if index, err := strconv.ParseInt(q.Tool, 10, 64); err == nil {
		and("tool_index = ?", index)
	} else if q.Tool != "" {
		and("instr(tool, ?)", strings.ToLower(q.Tool))
	}
	if q.Contract != "" {
		and("contract = ?", strings.ToLower(q.Contract))
	}
	if !q.Since.IsZero() {
		and("time >= ?", q.Since.UnixMicro())
	}
	if !q.Until.IsZero() {
		and("time < ?", q.Until.UnixMicro())
	}
	words := strings.Fields(strings.ToLower(q.Words))
	if len(words) > MaxQueryWords {
		return "", nil, fault.New(fault.LimitExceeded, "Search for a few telling words.", "the search has more than %d words", MaxQueryWords)
	}
	for _, word := range words {
		and("instr(words, ?)", word)
	}
	return clause, args, nil
}

type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// insert leaves alone a record that is already there, or was erased.
func insert(ctx context.Context, db executor, owner string, r Record, body, copiedTo string) error {
	_, err := db.ExecContext(ctx, "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, '')) ON CONFLICT (id) DO NOTHING",
		r.ID, []byte(owner), r.Time.UnixMicro(), copiedTo, strings.ToLower(r.Tool), r.ToolIndex, strings.ToLower(r.Contract), r.words(), body,
		cmp.Or(r.Link, r.Hash))
	return err
}
