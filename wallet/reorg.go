package wallet

import (
	"context"
	"encoding/json"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/wallet/ledger"
)

const (
	// finalAfter is the age at which an outcome that still stands is no longer watched.
	finalAfter = time.Hour
	// lagGrace is how long a node that has not reached a block is taken to lag, and not to have lost it.
	lagGrace = 30 * time.Second
	// gethDevID is the chain of geth --dev.
	gethDevID = 1337
)

// ending is what it takes to notice that a transaction's outcome was undone, and to take it back.
type ending struct {
	// Head and HeadHash are the block as of which it was settled.
	Head     uint64      `json:"head"`
	HeadHash common.Hash `json:"headHash"`
	// Genesis tells a development chain that was started again. It is zero if the node has none.
	Genesis common.Hash `json:"genesis"`
	When    time.Time   `json:"when"`
	// Freed holds by how much each grant fell, which is negative for one that rose.
	Freed []grant `json:"freed,omitempty"`
}

// newest returns the settled transaction with the highest nonce that is not yet final, or nil.
func (a *account) newest() (*sent, error) {
	tx, err := a.book.Provisional()
	if err != nil || tx == nil {
		return nil, err
	}
	return sentOf(*tx)
}

// review makes pending again the transactions whose blocks the chain no longer has. Where the
// newest one's block stands, so do all the others. It returns the head and the genesis.
func (a *account) review(ctx context.Context) (head, genesis chain.Header, err error) {
	for {
		tx, err := a.newest()
		if err != nil {
			return head, genesis, err
		}
		var then chain.Header
		requests := []chain.Request{chain.HeaderRequest(&head, chain.BlockRef{}), optional(chain.HeaderRequest(&genesis, chain.AtNumber(0)))}
		if tx != nil {
			requests = append(requests, optional(chain.HeaderRequest(&then, chain.AtNumber(tx.Ended.Head))))
		}
		if err := a.batch(ctx, requests...); err != nil || tx == nil {
			return head, genesis, err
		}
		switch ended := tx.Ended; {
		case differ(genesis.Hash, ended.Genesis):
			return head, genesis, a.book.Confirm(0)
		case then.Hash == ended.HeadHash:
			return head, genesis, a.book.Confirm(finalAfter)
		case differ(then.Hash, ended.HeadHash), head.Number < ended.Head && !a.mayLag(ended):
			if err := a.undo(tx); err != nil {
				return head, genesis, err
			}
		default:
			return head, genesis, nil
		}
	}
}

// differ is false if either hash is not known.
func differ(x, y common.Hash) bool { return x != y && x != common.Hash{} && y != common.Hash{} }

// mayLag reports whether a node that does not show an outcome may only be behind another at the
// same URL. A development chain has one node, and is wound back on purpose.
func (a *account) mayLag(ended *ending) bool {
	return a.chain.ID != chain.LocalID && a.chain.ID != gethDevID && a.Ledger.Now().Sub(ended.When) < lagGrace
}

// undo takes back a settlement. The reservation lasts only a day, since nothing sends the
// transaction again unasked.
func (a *account) undo(tx *sent) error {
	counted, err := a.grants()
	if err != nil {
		return err
	}
	return a.book.Atomically(func() error {
		for _, g := range tx.Ended.Freed {
			if now := counted[g.id()]; now != nil {
				g.Amount = new(big.Int).Add(g.Amount, now.Amount)
			}
			if err := a.saveGrant(&g); err != nil {
				return err
			}
		}
		tx.Hash, tx.Ended, tx.Undone = crypto.Keccak256Hash(tx.Raw).Hex(), nil, a.Ledger.Now()
		return a.reopen(tx, ledger.Day)
	})
}

// revive makes an undone transaction one in flight again, if the limits still have room for it.
func (a *account) revive(ctx context.Context, tx *sent) error {
	if a.Ledger.Now().Sub(tx.Undone) >= ledger.Day {
		if a.rules == nil {
			return a.unnamedChain()
		}
		used, err := a.book.Used()
		if err != nil {
			return err
		}
		if err := a.within(ctx, tx.Reserve, tx.Reserve, used); err != nil {
			return err
		}
	}
	tx.Undone = time.Time{}
	return a.reopen(tx, 0)
}

func (a *account) reopen(tx *sent, while time.Duration) (err error) {
	if tx.Detail, err = json.Marshal(tx.intent); err != nil {
		return err
	}
	return a.book.Reopen(tx.Tx, tx.Reserve, while)
}
