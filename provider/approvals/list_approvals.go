// Package approvals provides list_approvals: who can move an account's tokens.
//
// Events only say where to look. Each approval is then read from its contract, since most tokens
// log nothing when an allowance is spent.
package approvals

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

const (
	// maxLogs is how many events one call looks at, and maxGrants how many different approvals it reads.
	maxLogs   = 2000
	maxGrants = 200
)

// Input is the input of list_approvals.
type Input struct {
	onchain.On
	Address      string `json:"address,omitempty" jsonschema:"the owner; the wallet by default"`
	TokenAddress string `json:"tokenAddress,omitempty" jsonschema:"only this token or collection"`
	FromBlock    string `json:"fromBlock,omitempty" jsonschema:"search forward from here; by default, back from the latest"`
	Cursor       string `json:"cursor,omitempty" jsonschema:"from the last reply, to search on"`
}

// Output is the output of list_approvals.
type Output struct {
	Owner     string     `json:"owner"`
	Approvals []Approval `json:"approvals"`
	// FromBlock and ToBlock are the blocks whose events were searched; Block is where the approvals were read.
	FromBlock uint64 `json:"fromBlock"`
	ToBlock   uint64 `json:"toBlock"`
	Block     uint64 `json:"block"`
	// Complete is set when this one reply covers the whole chain.
	Complete bool   `json:"complete"`
	Cursor   string `json:"cursor,omitempty"`
	Note     string `json:"note"`
}

// Approval is a right that stands, with the call that ends it.
type Approval struct {
	explain.Approval
	Revoke Call `json:"revoke"`
}

// Call holds fields of prepare_tx's input.
type Call struct {
	Address string   `json:"address"`
	Fn      string   `json:"fn"`
	Args    []string `json:"args"`
}

// New returns the provider "approvals".
func New(e onchain.Engine) action.Provider {
	return onchain.Provider("approvals", "The approvals that an account has given.", onchain.Read(e, action.Spec{
		Name:  "list_approvals",
		Title: "List who can move an account's tokens",
		Description: `Use to find the ERC-20, NFT and Permit2 approvals of an account that still stand. Example: address "alice.eth". ` +
			`Unless complete is true, follow cursor, or tell the user which blocks were searched. Ask before passing a revoke to prepare_tx.`,
		Example: `{"chain":"base","address":"0x70997970C51812dc3A010C7d01b50e0d17dc79C8"}`,
		Heavy:   true,
	}, list))
}

func list(ctx context.Context, s *onchain.Session, in Input) (*Output, error) {
	owner, err := s.Holder(ctx, "address", in.Address)
	if err != nil {
		return nil, err
	}
	query := inspect.LogQuery{Topics: [][]common.Hash{topics(), {common.BytesToHash(owner[:])}}, Cursor: in.Cursor, Limit: maxLogs}
	if in.TokenAddress != "" {
		if query.Address, err = s.Contract(ctx, "tokenAddress", in.TokenAddress); err != nil {
			return nil, err
		}
		if _, err := s.Resolver.Resolve(ctx, s.Client, query.Address, chain.BlockRef{}); err != nil {
			return nil, err // or a wrong address would have no approvals
		}
	}
	if in.FromBlock != "" {
		from, err := chain.ParseBlock(in.FromBlock)
		if err != nil {
			return nil, fault.Within("fromBlock", err)
		}
		query.From = &from
	}
	grants, page, err := search(ctx, s.Client, query)
	if err != nil {
		return nil, err
	}
	out := &Output{Owner: owner.Hex(), FromBlock: page.FromBlock, ToBlock: page.ToBlock, Cursor: page.Cursor}
	out.Complete = in.Cursor == "" && page.Cursor == "" && page.FromBlock == 0
	out.Note = note(out, page, in)
	out.Approvals, out.Block, err = confirm(ctx, s, owner, grants)
	return out, err
}

func search(ctx context.Context, client *chain.Client, query inspect.LogQuery) ([]grant, *inspect.Page, error) {
	logs, page, err := inspect.Logs(ctx, client, query)
	if err != nil {
		if query.Address == (common.Address{}) && (chain.Rejected(err) || chain.Unsupported(err) || chain.TooLarge(err)) {
			problem := *fault.From(err)
			problem.Next = "Some nodes search only one contract's logs: give tokenAddress, or use another node."
			err = &problem
		}
		return nil, nil, err
	}
	grants, used := grantsIn(logs, maxGrants)
	if used < len(logs) {
		// Only the search can make a cursor that goes on from that log.
		query.Limit = used
		return search(ctx, client, query)
	}
	return grants, page, nil
}

func note(out *Output, page *inspect.Page, in Input) string {
	note := "An approval that logged no event, and a permit that is signed but not yet used, cannot be found."
	if in.TokenAddress != "" {
		note = "Allowances kept by Permit2 are listed only without tokenAddress. " + note
	}
	if page.Note != "" {
		note = page.Note + " " + note
	}
	if !out.Complete {
		note = fmt.Sprintf("Only approvals given in blocks %d to %d are listed; others may stand. %s", out.FromBlock, out.ToBlock, note)
	}
	return note
}
