package wallet

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet/ledger"
)

// order is what the ledger keeps of a write, to go on with it and to answer it again.
type order struct {
	// Calls are in hex, so that no name or unit is read twice.
	Calls  []call.Spec     `json:"calls"`
	Expect *prepare.Expect `json:"expect,omitempty"`
	// Result has no hand-off, since the user would pay a second time by it.
	Result *prepare.Result `json:"result"`
	// Stopped says why the calls that are left will not be sent.
	Stopped string `json:"stopped,omitempty"`
}

func newOrder(w Write, result *prepare.Result) *order {
	kept := *result
	kept.Handoff = nil
	o := &order{Expect: w.Expect, Result: &kept}
	for _, c := range result.Plan.Calls {
		o.Calls = append(o.Calls, specOf(c))
	}
	return o
}

func specOf(c *call.Call) call.Spec {
	spec := call.Spec{Calldata: hexutil.Encode(c.Data), Value: c.Value.String()}
	if c.To != nil {
		spec.To = c.To.Hex()
	}
	return spec
}

// rest is the request for the calls after the first done.
func (o *order) rest(ref string, done int) prepare.Request {
	n := len(o.Calls) - 1
	last := o.Calls[n]
	return prepare.Request{Chain: ref, Before: o.Calls[done:n], Address: last.To, Calldata: last.Calldata, Value: last.Value, Expect: o.Expect}
}

// digest leaves out the chain, which the ledger compares by id.
func digest(w Write) string {
	if w.Intent != "" {
		return ledger.Digest("intent", w.Intent)
	}
	w.Chain = ""
	written, _ := json.Marshal(w.Request) // it holds only strings
	return ledger.Digest("write", string(written))
}

// recall takes up the request that was made with the write's key, if there is one.
func (s *sending) recall(ctx context.Context) error {
	key := s.write.IdempotencyKey
	request, o, err := s.find()
	if err != nil || request == nil {
		return err
	}
	if request.Digest != digest(s.write) {
		if same, err := s.sameCalls(ctx, o); err != nil {
			return err
		} else if !same {
			return ledger.Conflict(key)
		}
	}
	s.request, s.order, s.repeated = request, o, true
	return nil
}

// sameCalls lets a retry spell its request in another way. Calling that a conflict would invite a
// new key, and so a second payment.
func (s *sending) sameCalls(ctx context.Context, o *order) (bool, error) {
	w := s.write
	specs := append(slices.Clone(w.Before), call.Spec{To: w.Address, Fn: w.Fn, Args: w.Args, Calldata: w.Calldata, Value: w.Value})
	if len(specs) != len(o.Calls) {
		return false, nil
	}
	for i, spec := range specs {
		c, err := s.Builder.Build(ctx, s.client, spec, chain.BlockRef{})
		if err != nil {
			return false, err
		}
		if got, want := specOf(c), o.Calls[i]; got.To != want.To || got.Calldata != want.Calldata || got.Value != want.Value {
			return false, nil
		}
	}
	return true, nil
}

func (s *sending) find() (*ledger.Request, *order, error) {
	request, err := s.book.Find(s.write.IdempotencyKey)
	if err != nil || request == nil {
		return nil, nil, err
	}
	if len(request.Txs) == 0 {
		return nil, nil, ledger.Conflict(request.Key) // it signed a message
	}
	o := &order{}
	return request, o, json.Unmarshal(request.Detail, o)
}

// reload reads what this or another process has since done with the request.
func (s *sending) reload() error {
	request, o, err := s.find()
	if err == nil {
		s.request, s.order = request, o
	}
	return err
}

func (s *sending) latest() ledger.Tx { return s.request.Txs[len(s.request.Txs)-1] }

// decisive is the first transaction that came to nothing, or else the latest. After a reorganisation
// it can be any of a sequence.
func (s *sending) decisive() ledger.Tx {
	for _, tx := range s.request.Txs {
		if tx.Status == prepare.Failed || tx.Status == prepare.Replaced {
			return tx
		}
	}
	return s.latest()
}

// status is that of the whole sequence.
func (s *sending) status() string {
	switch status := s.decisive().Status; {
	case status == prepare.Mined && s.order.Stopped != "":
		return Stopped
	case status == prepare.Mined && len(s.request.Txs) < len(s.order.Calls):
		return prepare.Pending
	default:
		return status
	}
}

func (s *sending) ended() bool { return s.status() != prepare.Pending }

func (s *sending) outcome() *Outcome {
	result := *s.order.Result
	out := &Outcome{Result: &result, Status: s.status(), Repeated: s.repeated}
	for _, tx := range s.request.Txs {
		if out.Explorer = s.chain.TxURL(common.HexToHash(tx.Hash)); tx.Step == len(s.order.Calls)-1 {
			out.Hash = tx.Hash
		} else {
			out.BeforeHashes = append(out.BeforeHashes, tx.Hash)
		}
	}
	news := s.news()
	if out.Status == prepare.Unknown {
		out.Status = prepare.Pending
	}
	if s.repeated {
		news = "This idempotencyKey was used before, and nothing is sent twice. " + news
	}
	result.OK = out.Status == prepare.Mined || out.Status == prepare.Pending
	result.HumanSummary = news + " Simulated before sending: " + result.HumanSummary
	return out
}

// news says what became of the request, and what to do next.
func (s *sending) news() string {
	tx, calls := s.decisive(), len(s.order.Calls)
	subject := "Transaction " + tx.Hash
	if tx.Step < calls-1 {
		subject = fmt.Sprintf("Call %d of %d, transaction %s,", tx.Step+1, calls, tx.Hash)
	}
	others := ""
	if tx.Step > 0 {
		others = " The calls before it were mined, and their approvals stand."
	}
	for _, later := range s.request.Txs[tx.Step+1:] {
		others += fmt.Sprintf(" Call %d, transaction %s, was sent after it and is %s.", later.Step+1, later.Hash, later.Status)
	}
	switch s.status() {
	case prepare.Mined:
		return subject + " was mined."
	case prepare.Failed:
		return subject + " was mined but failed, and cost only its fee; decode_tx tells why." + others
	case prepare.Replaced:
		return subject + " will never be mined: another transaction took its nonce. Check what that one did before paying again." + others
	case prepare.Unknown:
		return subject + " has no receipt on this node, though its nonce is used. Look it up on an explorer before paying again."
	case Stopped:
		return fmt.Sprintf("%s was mined, but the rest will not be sent: %s. Approvals that were mined stand.", subject, s.order.Stopped)
	}
	news := subject + " is signed, and the request's outcome is not known yet"
	if s.trouble != nil {
		news += " (" + fault.From(s.trouble).Message + ")"
	}
	return news + ". Repeat the request with the same idempotencyKey; a new key would pay again."
}

// deniedMidway tells what was mined before the policy refused the rest of a sequence.
func (s *sending) deniedMidway(err error) error {
	denial := fault.Within(fmt.Sprintf("after %d of its %d calls were mined", len(s.request.Txs), len(s.order.Calls)), err)
	denial.Details = map[string][]string{"beforeHashes": s.outcome().BeforeHashes}
	return denial
}
