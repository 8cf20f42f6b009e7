package wallet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/wallet/ledger"
)

// grant is an allowance that the wallet gave, or a permit that it signed and no one has used yet.
// It counts as spent for as long as it stands.
type grant struct {
	// Owner is the wallet, or an account that it made approve.
	Owner common.Address `json:"owner"`
	Token common.Address `json:"token"`
	// Keeper is the contract that holds the allowance: the token, or Permit2.
	Keeper  common.Address `json:"keeper"`
	Spender common.Address `json:"spender"`
	Amount  *big.Int       `json:"amount"`
	Permit  *signedPermit  `json:"permit,omitempty"`
	// Since is the head at which the grant was last known to stand.
	Since moment `json:"since"`
}

type signedPermit struct {
	Kind     inspect.MessageKind `json:"kind"`
	Digest   common.Hash         `json:"digest"`
	Nonce    common.Hash         `json:"nonce"`
	Deadline uint64              `json:"deadline"`
	// R is the signature's first word, by which a call that redeems it is known.
	R common.Hash `json:"r"`
}

// moment is a block's number and time.
type moment struct {
	Block uint64 `json:"block"`
	Time  uint64 `json:"time"`
}

// before tells a node that lags from a development chain that was started again, whose numbers
// are lower but whose times are later.
func (m moment) before(other moment) bool { return m.Block < other.Block && m.Time <= other.Time }

func allowance(owner, token, keeper, spender common.Address, amount *big.Int) grant {
	return grant{Owner: owner, Token: token, Keeper: keeper, Spender: spender, Amount: amount}
}

func (g grant) id() string {
	if g.Permit != nil {
		return "permit " + g.Permit.Digest.Hex()
	}
	return fmt.Sprintf("allowance %x %x %x %x", g.Owner, g.Token, g.Keeper, g.Spender)
}

// left is the call whose answer starts with the allowance that is left.
func (g grant) left() fork.Probe {
	if g.Keeper != g.Token {
		return fork.Probe{To: g.Keeper, Data: abi.MustPack("allowance(address,address,address)", g.Owner, g.Token, g.Spender)}
	}
	return fork.Probe{To: g.Token, Data: abi.MustPack("allowance(address,address)", g.Owner, g.Spender)}
}

// usage is the call whose answer tells whether a permit's nonce is used.
func (g grant) usage() (probe fork.Probe, used func(answer []byte) bool) {
	nonce := g.Permit.Nonce
	passed := func(i int) func([]byte) bool {
		return func(answer []byte) bool { return abi.Word(answer, i).Cmp(nonce) > 0 }
	}
	switch g.Permit.Kind {
	case inspect.Permit2Allowance:
		return g.left(), passed(2)
	case inspect.Permit2Transfer:
		return fork.Probe{To: g.Keeper, Data: abi.MustPack("nonceBitmap(address,uint256)", g.Owner, new(big.Int).Rsh(nonce.Big(), 8))},
			func(answer []byte) bool { return abi.Word(answer, 0).Big().Bit(int(nonce[31])) == 1 }
	case inspect.ERC3009:
		return fork.Probe{To: g.Keeper, Data: abi.MustPack("authorizationState(address,bytes32)", g.Owner, nonce[:])},
			func(answer []byte) bool { return abi.Word(answer, 0) != common.Hash{} }
	default:
		return fork.Probe{To: g.Keeper, Data: abi.MustPack("nonces(address)", g.Owner)}, passed(0)
	}
}

// setsAllowance is false for a permit that moves the tokens at once.
func (p *signedPermit) setsAllowance() bool {
	return p.Kind == inspect.ERC2612 || p.Kind == inspect.Permit2Allowance
}

// grants holds grants by ID. One whose amount has fallen to zero is dropped when it is saved.
type grants map[string]*grant

func (a *account) grants() (grants, error) {
	rows, err := a.book.Grants()
	all := grants{}
	for _, row := range rows {
		all[row.ID] = &grant{}
		err = errors.Join(err, json.Unmarshal(row.Detail, all[row.ID]))
	}
	return all, err
}

func (a *account) saveGrant(g *grant) error {
	detail, err := json.Marshal(g)
	if err != nil {
		return err
	}
	return a.book.SetGrant(ledger.Grant{ID: g.id(), Asset: g.Token.Hex(), Amount: g.Amount, Detail: detail})
}

// of returns the counted allowance that g sets, adding an empty one if there is none.
func (all grants) of(g grant) *grant {
	empty := allowance(g.Owner, g.Token, g.Keeper, g.Spender, new(big.Int))
	if all[empty.id()] == nil {
		all[empty.id()] = &empty
	}
	return all[empty.id()]
}

func (all grants) clone() grants {
	clone := grants{}
	for id, g := range all {
		clone[id] = new(*g)
	}
	return clone
}

// fallSince returns the grants that changed, each with the amount by which it fell.
func (all grants) fallSince(before grants) []grant {
	var changed []grant
	for id, g := range all {
		fall := *g
		if fall.Amount = new(big.Int).Neg(g.Amount); before[id] != nil {
			fall.Amount.Add(fall.Amount, before[id].Amount)
		}
		if fall.Amount.Sign() != 0 {
			changed = append(changed, fall)
		}
	}
	return changed
}

// reconcile brings the grants up to the head, and adds to spent what others have taken by them.
// An allowance that shrank without our setting it was used. One that cannot be read still stands.
func (a *account) reconcile(ctx context.Context, all grants, head moment, spent ledger.Amounts) error {
	var probes []fork.Probe
	for _, g := range all {
		if probes = append(probes, g.left()); g.Permit != nil {
			probe, _ := g.usage()
			probes = append(probes, probe)
		}
	}
	answers, err := a.ask(ctx, probes, chain.AtNumber(head.Block))
	if err != nil {
		return err
	}
	for _, g := range all {
		if g.Permit == nil || head.before(g.Since) {
			continue
		}
		probe, used := g.usage()
		switch answer, answered := answers[probe.Key()]; {
		case !answered:
			continue
		case used(answer) && g.Permit.setsAllowance():
			set := all.of(*g)
			set.Amount, set.Since = new(big.Int).Add(set.Amount, g.Amount), head
		case used(answer):
			spent.Add(g.Token.Hex(), g.Amount)
		case head.Time <= g.Permit.Deadline:
			continue
		}
		g.Amount = new(big.Int)
	}
	for _, g := range all {
		if answer, answered := answers[g.left().Key()]; answered && g.Permit == nil && !head.before(g.Since) {
			left := least(g.Amount, abi.Word(answer, 0).Big())
			spent.Add(g.Token.Hex(), minus(g.Amount, left))
			if g.Amount = left; g.Keeper != g.Token && abi.Word(answer, 1).Big().Cmp(new(big.Int).SetUint64(head.Time)) < 0 {
				g.Amount = new(big.Int) // Permit2 keeps the amount of an allowance that has expired
			}
		}
	}
	return nil
}

// ask makes read-only calls, and leaves out the answers of those that fail.
func (a *account) ask(ctx context.Context, probes []fork.Probe, block chain.BlockRef) (map[fork.ProbeKey][]byte, error) {
	outputs, requests := make([]hexutil.Bytes, len(probes)), make([]chain.Request, len(probes))
	for i, p := range probes {
		requests[i] = chain.NewRequest(&outputs[i], "eth_call", chain.CallArgs{To: &p.To, Data: p.Data}, block)
	}
	if err := a.client.Batch(ctx, requests); err != nil {
		return nil, err
	}
	answers := map[fork.ProbeKey][]byte{}
	for i, p := range probes {
		if requests[i].Err == nil {
			answers[p.Key()] = outputs[i]
		}
	}
	return answers, nil
}
