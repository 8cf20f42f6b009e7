package wallet

import (
	"context"
	"encoding/json"

	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet/ledger"
)

func withHandoff(err error, handoff *prepare.Handoff) error {
	denial := *fault.From(err)
	denial.Handoff, denial.Next = handoff, denial.Next+" The user can still sign it by error.handoff.url."
	return &denial
}

// refuse returns a denial with its link, and notes the link for [sending.checkLinks].
func (s *sending) refuse(denial error, result *prepare.Result) error {
	if err := s.book.Refuse(s.refused(result.Plan), result.Plan.Report.Trace.Sender.Nonce, result.Handoff.URL); err != nil {
		return err
	}
	return withHandoff(denial, result.Handoff)
}

// refused names a write by its key and its last call, since the approvals before that come and go.
func (s *sending) refused(plan *prepare.Plan) ledger.Request {
	last, _ := json.Marshal(specOf(plan.Calls[len(plan.Calls)-1])) // it holds only strings
	return ledger.Request{Key: s.write.IdempotencyKey, Digest: string(last)}
}

// checkLinks stops a write that was refused before, if the user has sent it by its link. A limit
// frees up in a day, and a retry would then pay a second time.
func (s *sending) checkLinks(ctx context.Context, plan *prepare.Plan) error {
	links, err := s.book.Links(s.refused(plan))
	if err != nil {
		return err
	}
	for _, link := range links {
		status, err := s.Preparer.Status(ctx, prepare.Query{Handoff: link})
		if err != nil {
			return err
		}
		if status.Status != prepare.Mined && status.Status != prepare.Pending {
			continue
		}
		if ours, err := s.book.Signed(status.Hash); err != nil {
			return err
		} else if !ours {
			return fault.New(fault.Conflict, "Do not send it again; tx_status follows that hash.",
				"this request was refused before, and the user has sent it since as %s", status.Hash)
		}
	}
	return nil
}
