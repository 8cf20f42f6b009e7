package simulate

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
)

// Status is how far a transaction has come.
type Status string

// The statuses of a transaction that the node knows.
const (
	Pending   Status = "pending"
	Succeeded Status = "success"
	Failed    Status = "failed"
)

// Mined is what a transaction did. While it is pending, Receipt is nil and the report is a
// prediction: what it would do if it were mined next.
type Mined struct {
	*explain.Report
	Tx      chain.Transaction
	Receipt *chain.Receipt
	Status  Status
	// Method says where the report comes from.
	Method fork.Source
	// Notes tell what the transaction's type does besides its call.
	Notes []string
	// Lasting is set when the block is final and asking again would give no fuller report.
	Lasting bool
}

// Mined explains the transaction with that hash. One that the node does not know is NOT_FOUND.
func (s *Simulator) Mined(ctx context.Context, client *chain.Client, hash common.Hash) (*Mined, error) {
	limited, cancel := context.WithTimeout(ctx, TimeLimit)
	defer cancel()
	replayed, err := fork.Replay(limited, client, hash, fork.Options{Probes: explain.Probes, EventsTellAll: explain.EventsTellAll, Cache: s.cache})
	if err != nil {
		return nil, err
	}
	c, err := client.Chain(ctx)
	if err != nil {
		return nil, err
	}
	m := &Mined{Tx: replayed.Transaction, Receipt: replayed.Receipt, Status: Pending}

	if m.Receipt == nil {
		message := fork.MessageOf(&m.Tx)
		message.Gas = min(message.Gas, fork.MaxGas)
		if m.Report, err = s.Run(ctx, client, []fork.Message{message}, Options{}); err != nil {
			return nil, err
		}
		m.Unknown = append(m.Unknown, "The transaction is pending: its effects are a prediction, and may differ once it is mined.")
		if next := m.Trace.Sender.Nonce; m.Tx.Nonce < next {
			m.EffectsUnknown, m.Unknown = true, append(m.Unknown, fmt.Sprintf(
				"Its nonce, %d, is used: it was replaced, or has just been mined. Ask again.", m.Tx.Nonce))
		} else if m.Tx.Nonce > next {
			m.EffectsUnknown, m.Unknown = true, append(m.Unknown, fmt.Sprintf(
				"It has nonce %d and the sender's next is %d: it waits for the transactions between, which the prediction leaves out.", m.Tx.Nonce, next))
		}
	} else {
		if m.Report, err = s.explain(ctx, client, c, replayed.Result, nil); err != nil {
			return nil, err
		}
		// What is unknown, as for a source that is down or a replay that ran out of time, may yet be learned.
		m.Lasting = replayed.Finalized && replayed.Source == fork.Local && len(m.Unknown) == 0
		m.EffectsUnknown = m.EffectsUnknown || replayed.Unconfirmed
		m.creditMint(c.Coin)
		m.Status, m.Fee = Failed, paidFee(c, replayed.Header, &m.Tx, m.Receipt)
		if m.Success {
			m.Status = Succeeded
		}
	}
	m.Method, m.Notes = m.Trace.Source, typeNotes(c, &m.Tx, m.Trace)
	if m.Tx.Type > types.SetCodeTxType && m.Tx.Type != chain.DepositTxType {
		m.Unknown = append(m.Unknown, fmt.Sprintf("Transaction type %#x is this chain's own; what it does besides its call is unknown.", m.Tx.Type))
	}
	return m, nil
}

// creditMint adds the coins that a deposit brings from L1, which no call shows.
func (m *Mined) creditMint(coin abi.Unit) {
	if m.Tx.Mint == nil || m.Tx.Mint.Sign() == 0 {
		return
	}
	holder, net := m.Tx.From.Hex(), new(big.Int)
	if i := slices.IndexFunc(m.AssetChanges, func(c explain.AssetChange) bool { return c.Holder == holder && c.Asset == explain.Native }); i >= 0 {
		net.SetString(m.AssetChanges[i].Delta, 10)
		m.AssetChanges = slices.Delete(m.AssetChanges, i, i+1)
	}
	if net.Add(net, m.Tx.Mint).Sign() == 0 {
		return
	}
	change := explain.AssetChange{Holder: holder, Asset: explain.Native, Standard: explain.Native, Delta: net.String(), Formatted: abi.FormatAmount(net, coin)}
	if net.Sign() > 0 {
		change.Formatted = "+" + change.Formatted
	}
	m.AssetChanges = slices.Insert(m.AssetChanges, 0, change)
}

// TypeName names a transaction's type.
func TypeName(txType uint64) string {
	names := []string{"legacy", "access list", "dynamic fee", "blob", "set code"}
	switch {
	case txType < uint64(len(names)):
		return names[txType]
	case txType == chain.DepositTxType:
		return "deposit"
	default:
		return fmt.Sprintf("%#x", txType)
	}
}

func typeNotes(c chain.Chain, tx *chain.Transaction, run *fork.Result) []string {
	const maxListed = 8
	var notes []string
	if tx.Mint != nil && tx.Mint.Sign() > 0 {
		notes = append(notes, fmt.Sprintf("This deposit from L1 credits %s to %s whether or not its call succeeds.",
			abi.FormatAmount(tx.Mint, c.Coin), tx.From))
	}
	if tx.FeeToken != nil {
		notes = append(notes, fmt.Sprintf("Its fee is paid in the token %s, and is not shown as a fee.", tx.FeeToken))
	}
	if n := len(tx.BlobHashes); n > 0 {
		notes = append(notes, fmt.Sprintf("Blobs carried: %d. Their content is not read.", n))
	}
	for i, authorization := range tx.Authorizations {
		if i == maxListed {
			return append(notes, fmt.Sprintf("It carries %d more authorizations.", len(tx.Authorizations)-i))
		}
		authority, err := authorization.Authority()
		code, codeKnown := run.Code[authority]
		target, _ := types.ParseDelegation(code)
		switch {
		case err != nil || (!authorization.ChainID.IsZero() && authorization.ChainID.CmpUint64(c.ID) != 0):
			notes = append(notes, "It carries an EIP-7702 authorization that is not valid on this chain.")
		case run.Source == fork.Local && codeKnown && target != authorization.Address:
			notes = append(notes, fmt.Sprintf("It carries an EIP-7702 authorization of %s for the code of %s, which takes no effect.", authority, authorization.Address))
		case authorization.Address == common.Address{}:
			notes = append(notes, fmt.Sprintf("It carries an EIP-7702 authorization that ends the delegation of %s.", authority))
		default:
			notes = append(notes, fmt.Sprintf("It carries an EIP-7702 authorization that gives the code of %s control of %s.", authorization.Address, authority))
		}
	}
	return notes
}
