package prepare

import (
	"fmt"

	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	// maxRepeated is the most calldata, in bytes, that a short reply gives a second time.
	maxRepeated = 4 << 10
	// The room for conversions, in bytes of JSON.
	shortConversions, fullConversions = 2 << 10, 128 << 10
)

// bound cuts what a reply can do without. The unsigned transactions and the link stay whole.
func (r *Result) bound(full bool) {
	room, advice := shortConversions, `; detail "full" has more`
	if full {
		room, advice, r.Simulation = fullConversions, "; the calldata holds their values", r.Plan.Report.Brief(true)
	}
	for i, conversion := range r.Conversions {
		if room -= text.JSONSize(conversion); room < 0 {
			r.Omitted = []string{fmt.Sprintf("%d of %d conversions%s", len(r.Conversions)-i, len(r.Conversions), advice)}
			r.Conversions = r.Conversions[:i]
			break
		}
	}
	if h := r.Handoff; h != nil && !full && r.Plan.calldataBytes() > maxRepeated {
		h.Omitted = []string{`request, which repeats the unsigned transactions; detail "full" has it`}
		if h.SafeBatch != nil {
			h.Omitted = append(h.Omitted, `safeBatch; detail "full" has it`)
		}
		h.Request, h.SafeBatch = nil, nil
	}
}

func (plan *Plan) calldataBytes() (size int) {
	for _, c := range plan.Calls {
		size += len(c.Data)
	}
	return size
}
