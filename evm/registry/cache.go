package registry

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/rlp"
)

// cacheVersion is raised whenever [index] or [Tool] changes.
const cacheVersion = 1

func (r *Registry) cacheKey() string {
	key := fmt.Sprintf("registry/%d/%d/%s", cacheVersion, r.Chain.ID, r.Address)
	if len(r.source.registrants) > 0 {
		// Only then does an index of the original contract name the registrants.
		key += fmt.Sprintf("/registrants/%d", r.source.fromBlock)
	}
	return key
}

// load returns the index that an earlier run saved, or an empty one. It may be of any age or
// branch, since following starts by comparing it with the chain.
func (r *Registry) load(ctx context.Context) *index {
	var saved index
	data, _, err := r.service.opts.Store.Get(ctx, r.cacheKey())
	if err != nil || rlp.DecodeBytes(data, &saved) != nil {
		return &index{}
	}
	for _, tool := range saved.Tools {
		tool.prepare()
	}
	return &saved
}

// save writes the index once catching up would cost a twentieth of reading it anew, so that the
// cost of saving stays in proportion to the changes.
func (r *Registry) save(ctx context.Context, current *index, changed int) {
	if r.unsaved += changed; r.unsaved*20 <= len(current.Tools) {
		return
	}
	if data, err := rlp.EncodeToBytes(current); err == nil && r.service.opts.Store.Set(ctx, r.cacheKey(), data, 0) == nil {
		r.unsaved = 0
	}
}
