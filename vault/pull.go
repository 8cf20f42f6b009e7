package vault

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/vault/nildb"
)

const (
	glance = 50
	// stampSlack covers a record that a node stamped before another but stored after it.
	stampSlack = time.Minute
)

// pulling is one reading of an owner's records. The first node lists them, and the others are asked
// by id, since each node orders its pages in its own way.
type pulling struct {
	*mirror
	ctx     context.Context
	cluster *cluster
	owner   string
	// newest is the first node's latest stamp, and oldestGap its earliest on a record left unread.
	newest, oldestGap time.Time
	unread            map[string]bool
}

// cursor is the stamp, in milliseconds, up to which the first node's records have been read, and
// their number if that was all of them.
type cursor struct {
	newest int64
	total  int
}

// pull copies the owner's records from the nodes to the file.
func (m *mirror) pull(ctx context.Context, owner string) error {
	ctx, cancel := context.WithTimeout(ctx, pullTimeout)
	defer cancel()
	c, err := m.connect(ctx)
	if err != nil {
		return err
	}
	var last cursor
	err = m.db.QueryRowContext(ctx, "SELECT newest, total FROM pulls WHERE collection = ? AND owner = ?",
		c.collection.ID, []byte(owner)).Scan(&last.newest, &last.total)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	p := &pulling{mirror: m, ctx: ctx, cluster: c, owner: owner, newest: time.UnixMilli(last.newest), unread: map[string]bool{}}
	total, err := p.since(last)
	if err != nil {
		return err
	}
	next := cursor{p.newest.UnixMilli(), total}
	if len(p.unread) > 0 {
		next = cursor{newest: p.oldestGap.UnixMilli()}
	}
	if next != last {
		_, err = m.db.ExecContext(ctx, "INSERT OR REPLACE INTO pulls VALUES (?, ?, ?, ?)", c.collection.ID, []byte(owner), next.newest, next.total)
	}
	if err == nil && len(p.unread) > 0 {
		return fault.New(fault.SourceUnavailable, "Run `chaintool history sync` on the machine that wrote them.",
			"%d of the records in the Nillion vault cannot be read: a node lacks its share or has altered it", len(p.unread))
	}
	return err
}

// since reads at least the records that last does not cover, and counts all. Nodes cannot filter by
// their stamps, but they list the newest first.
func (p *pulling) since(last cursor) (total int, err error) {
	then := time.UnixMilli(last.newest).Add(-stampSlack)
	for _, limit := range []int{glance, nildb.MaxPage} {
		var page []document
		if page, total, err = p.page(map[string]any{}, limit); err != nil {
			return 0, err
		}
		unchanged := last == cursor{p.newest.UnixMilli(), total}
		if unchanged || len(page) >= total || (len(page) > 0 && page[len(page)-1].Created.Before(then)) {
			return total, nil
		}
	}
	return total, p.slotRange(0, slots, total)
}

// slotRange reads the records, about count of them, in a range of slots. Paging by offset could
// skip some, because records stored together have no order.
func (p *pulling) slotRange(from, to int64, count int) error {
	pieces := int64(count/(nildb.MaxPage/2) + 1)
	width := (to-from)/pieces + 1
	for low := from; low < to; low += width {
		high := min(low+width, to)
		page, total, err := p.page(map[string]any{"slot": map[string]int64{"$gte": low, "$lt": high}}, nildb.MaxPage)
		if err == nil && total > len(page) {
			if high-low == to-from {
				return fault.New(fault.SourceUnavailable, "Check the nodes in vault.nillion.nodes.", "a nilDB node counts records that it does not list")
			}
			err = p.slotRange(low, high, total)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// page lists records on the first node and stores those that the file lacks.
func (p *pulling) page(filter map[string]any, limit int) (page []document, total int, err error) {
	c := p.cluster
	filter["owner"] = c.ownerTag(p.owner)
	if total, err = c.nodes[0].Find(p.ctx, c.collection, filter, limit, &page); err != nil {
		return nil, 0, err
	}
	var missing []document
	for _, d := range page {
		if d.Created.After(p.newest) {
			p.newest = d.Created
		}
		var erased bool
		err := p.db.QueryRowContext(p.ctx, "SELECT body IS NULL FROM records WHERE id = ?", d.ID).Scan(&erased)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			missing, err = append(missing, d), nil
		case erased: // a write that was slower than the erasure
			_, err = p.db.ExecContext(p.ctx, "UPDATE records SET copied_to = '' WHERE id = ?", d.ID)
			p.added.raise()
		}
		if err != nil {
			return nil, 0, err
		}
	}
	if len(missing) > 0 {
		err = p.fetch(missing)
	}
	return page, total, err
}

func (p *pulling) fetch(firsts []document) error {
	c := p.cluster
	ids := make([]string, len(firsts))
	for i, d := range firsts {
		ids[i] = d.ID
	}
	byID, err := c.documents(p.ctx, ids, firsts)
	if err != nil {
		return err
	}
	return store.Transact(p.ctx, p.db, func(tx *sql.Tx) error {
		for _, first := range firsts {
			var r Record
			body, ok := c.unseal(p.owner, byID[first.ID])
			if !ok || json.Unmarshal([]byte(body), &r) != nil {
				if len(p.unread) == 0 || first.Created.Before(p.oldestGap) {
					p.oldestGap = first.Created
				}
				p.unread[first.ID] = true
			} else if err := insert(p.ctx, tx, p.owner, r, body, c.collection.ID); err != nil {
				return err
			}
		}
		return nil
	})
}
