package prepare

import (
	"context"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
)

// What the store holds about links is a help, never a need: the link and the chain say the rest.
// So a failure to read or write it is passed over.
const (
	recordLifetime = 7 * 24 * time.Hour
	maxReported    = 2 * MaxCalls
)

func issuedKey(l *link) string   { return "handoff/1/issued/" + l.id() }
func reportedKey(l *link) string { return "handoff/1/reported/" + l.id() }

func callKey(chainID uint64, from common.Address, to *common.Address, data []byte, value *big.Int) string {
	return fmt.Sprintf("handoff/1/call/%d/%s/%v/%x", chainID, from, to, crypto.Keccak256(common.BigToHash(value).Bytes(), data))
}

func seenKey(chainID uint64, hash common.Hash) string {
	return fmt.Sprintf("handoff/1/seen/%d/%s", chainID, hash)
}

// remember notes that we made l, and lets a hash alone lead back to it.
func (p *Preparer) remember(ctx context.Context, l *link) {
	last := l.Calls[len(l.Calls)-1]
	p.save(ctx, issuedKey(l), true)
	p.save(ctx, callKey(l.ChainID, l.From, last.To, last.Data, last.Value.ToInt()), l)
}

// Report notes a hash that a wallet gave for one of a link's calls. The claim is checked against
// the chain whenever it is used.
func (p *Preparer) Report(ctx context.Context, handoff, hash string) error {
	l, err := parseLink(handoff)
	if err != nil {
		return err
	}
	sent, err := chain.ParseTxHash(hash)
	if err != nil {
		return err
	}
	client, err := p.clientOf(ctx, l)
	if err != nil {
		return err
	}
	err = p.opts.Store.Update(ctx, reportedKey(l), recordLifetime, func(old []byte) ([]byte, error) {
		var hashes []common.Hash
		_ = json.Unmarshal(old, &hashes)
		if !slices.Contains(hashes, sent) {
			hashes = append(hashes, sent)
		}
		return json.Marshal(hashes[max(0, len(hashes)-maxReported):])
	})
	if err != nil {
		return fault.Wrap(err, fault.SourceUnavailable, "Follow the transaction by its hash.", "the hash could not be stored")
	}
	// Seeing it while it is pending is what later tells a replacement from a stranger's hash.
	_, _ = p.locate(ctx, client, sent)
	return nil
}

func (p *Preparer) save(ctx context.Context, key string, value any) {
	if data, err := json.Marshal(value); err == nil {
		_ = p.opts.Store.Set(ctx, key, data, recordLifetime)
	}
}

func (p *Preparer) load(ctx context.Context, key string, into any) bool {
	data, found, err := p.opts.Store.Get(ctx, key)
	return err == nil && found && json.Unmarshal(data, into) == nil
}
