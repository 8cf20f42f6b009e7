package approvals

import (
	"context"
	"math/big"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/provider/onchain"
)

// The events that announce an approval, in the order of [topics]. The owner is the first indexed parameter of each.
const (
	approval = iota
	approvalForAll
	permit2Approval
	permit2Permit
)

var topics = sync.OnceValue(func() []common.Hash {
	return []common.Hash{
		approval:        abi.MustParse("event Approval(address,address,uint256)").Topic(),
		approvalForAll:  abi.MustParse("event ApprovalForAll(address,address,bool)").Topic(),
		permit2Approval: abi.MustParse("event Approval(address,address,address,uint160,uint48)").Topic(),
		permit2Permit:   abi.MustParse("event Permit(address,address,address,uint160,uint48,uint48)").Topic(),
	}
})

// grant is a place where an approval may be kept. That of one NFT has an id and no spender.
type grant struct {
	kind           string
	token, spender common.Address
	id             common.Hash
}

// grantsIn returns up to limit different grants, and how many logs that took.
func grantsIn(logs []chain.Log, limit int) (grants []grant, used int) {
	seen := map[grant]bool{}
	for i, log := range logs {
		g, ok := grantOf(log)
		if !ok || seen[g] {
			continue
		}
		if len(grants) == limit {
			return grants, i
		}
		seen[g], grants = true, append(grants, g)
	}
	return grants, len(logs)
}

func grantOf(log chain.Log) (grant, bool) {
	if len(log.Topics) < 3 {
		return grant{}, false
	}
	second := common.BytesToAddress(log.Topics[2][:])
	switch event, long := slices.Index(topics(), log.Topics[0]), len(log.Topics) > 3; {
	case event == approval && long:
		return grant{kind: explain.ERC721, token: log.Address, id: log.Topics[3]}, true
	case event == approval:
		return grant{kind: explain.ERC20, token: log.Address, spender: second}, true
	case event == approvalForAll:
		return grant{kind: explain.Operator, token: log.Address, spender: second}, true
	// Any other contract could claim to keep allowances of tokens that it has no hold on.
	case event >= permit2Approval && long && log.Address == explain.Permit2Address():
		return grant{kind: explain.Permit2, token: second, spender: common.BytesToAddress(log.Topics[3][:])}, true
	default:
		return grant{}, false
	}
}

func (g grant) questions(owner common.Address) []onchain.Question {
	switch g.kind {
	case explain.ERC721:
		return []onchain.Question{
			onchain.Query(g.token, "getApproved(uint256) returns (address)", g.id.Big()),
			onchain.Query(g.token, "ownerOf(uint256) returns (address)", g.id.Big()),
		}
	case explain.Operator:
		return []onchain.Question{onchain.Query(g.token, "isApprovedForAll(address,address) returns (bool)", owner, g.spender)}
	case explain.Permit2:
		return []onchain.Question{onchain.Query(explain.Permit2Address(), "allowance(address,address,address) returns (uint160,uint48,uint48)", owner, g.token, g.spender)}
	default:
		return []onchain.Question{onchain.Query(g.token, "allowance(address,address) returns (uint256)", owner, g.spender)}
	}
}

// confirm reads the grants at the latest block, which it returns, and keeps those that stand.
func confirm(ctx context.Context, s *onchain.Session, owner common.Address, grants []grant) ([]Approval, uint64, error) {
	var head chain.Header
	requests := []chain.Request{chain.HeaderRequest(&head, chain.BlockRef{})}
	if err := s.Client.Batch(ctx, requests); err != nil || requests[0].Err != nil {
		return nil, 0, requests[0].Err
	}
	var questions []onchain.Question
	var addresses []common.Address
	starts := make([]int, len(grants))
	for i, g := range grants {
		starts[i], questions = len(questions), append(questions, g.questions(owner)...)
		if !slices.Contains(addresses, g.token) {
			addresses = append(addresses, g.token)
		}
	}
	answers, err := s.Ask(ctx, chain.AtNumber(head.Number), questions...)
	if err != nil {
		return nil, 0, err
	}
	tokens, err := s.Tokens(ctx, addresses...)
	if err != nil {
		return nil, 0, err
	}
	approvals := []Approval{}
	for i, g := range grants {
		if a, stands := g.read(owner, tokens[slices.Index(addresses, g.token)], answers[starts[i]:], head.Time); stands {
			approvals = append(approvals, Approval{Approval: a, Revoke: g.revoke()})
		}
	}
	return approvals, head.Number, nil
}

// read interprets the answers to g's questions. A contract that will not say is not taken to have said no.
func (g grant) read(owner common.Address, token explain.Token, answers []onchain.Answer, now uint64) (a explain.Approval, stands bool) {
	answer := answers[0]
	a = explain.Approval{Kind: g.kind, Owner: owner.Hex(), Spender: g.spender.Hex(), Asset: g.token.Hex(), LookAlike: token.LookAlike}
	switch {
	case g.kind == explain.ERC721: // both questions revert for a token that was burnt
		a.Spender, a.TokenID = answer.Address().Hex(), g.id.Big().String()
		a.Formatted = token.String() + " #" + a.TokenID
		return a, answer.Address() != common.Address{} && answers[1].Address() == owner
	case !answer.OK():
		a.Unconfirmed, a.Formatted = true, "an unknown amount of "+token.String()
		return a, true
	case g.kind == explain.Operator:
		return explain.NewApproval(g.kind, token, owner, g.spender, big.NewInt(1)), answer.True()
	}
	a = explain.NewApproval(g.kind, token, owner, g.spender, answer.Number())
	if g.kind == explain.Permit2 {
		a.Via, a.Expires = explain.Permit2Address().Hex(), answer[1].(*big.Int).Uint64()
		return a, !a.Revoked && a.Expires >= now
	}
	return a, !a.Revoked
}

func (g grant) revoke() Call {
	token, spender := g.token.Hex(), g.spender.Hex()
	switch g.kind {
	case explain.ERC721:
		return Call{Address: token, Fn: "approve(address,uint256)", Args: []string{spender, g.id.Big().String()}}
	case explain.Operator:
		return Call{Address: token, Fn: "setApprovalForAll(address,bool)", Args: []string{spender, "false"}}
	case explain.Permit2:
		return Call{Address: explain.Permit2Address().Hex(), Fn: "approve(address,address,uint160,uint48)", Args: []string{token, spender, "0", "0"}}
	default:
		return Call{Address: token, Fn: "approve(address,uint256)", Args: []string{spender, "0"}}
	}
}
