package vault

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/chaintool-go/chaintool/vault/nildb"
)

// repair sends again the owner's records that some nodes have lost. One that all of them lack
// stays away, since another machine may have erased it.
func (m *mirror) repair(ctx context.Context, owner string) error {
	c, err := m.connect(ctx)
	if err != nil {
		return err
	}
	totals := make([]int, len(c.nodes))
	err = c.each(func(i int) (err error) {
		totals[i], err = c.nodes[i].Find(ctx, c.collection, map[string]any{"owner": c.ownerTag(owner)}, 1, nil)
		return err
	})
	if err != nil || slices.Min(totals) == slices.Max(totals) {
		return err
	}
	var list []byte
	var ids []string
	err = m.db.QueryRowContext(ctx, "SELECT json_group_array(id) FROM records WHERE owner = ? AND body IS NOT NULL", []byte(owner)).Scan(&list)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(list, &ids); err != nil {
		return err
	}
	for some := range slices.Chunk(ids, nildb.MaxPage) {
		held, err := c.documents(ctx, some, nil)
		if err != nil {
			return err
		}
		lost, _ := json.Marshal(slices.DeleteFunc(some, func(id string) bool { return len(held[id]) == 0 || len(held[id]) == len(c.nodes) }))
		if _, err := m.db.ExecContext(ctx, "UPDATE records SET copied_to = '' WHERE id IN (SELECT value FROM json_each(?))", string(lost)); err != nil {
			return err
		}
	}
	return m.push(ctx)
}
