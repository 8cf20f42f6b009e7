package simulate

import (
	"context"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/provider/internal/detail"
)

// DecodeInput is the input of decode_tx.
type DecodeInput struct {
	Chain  string `json:"chain,omitempty"`
	Hash   string `json:"hash"`
	Detail string `json:"detail,omitempty" jsonschema:"full"`
}

// DecodeOutput is the output of decode_tx.
type DecodeOutput struct {
	HumanSummary string `json:"humanSummary"`
	// Status is success, failed or pending.
	Status string `json:"status"`
	// Success is absent while the transaction is pending.
	Success *bool  `json:"success,omitempty"`
	Hash    string `json:"hash"`
	From    string `json:"from"`
	To      string `json:"to,omitempty"`
	Value   string `json:"value"`
	Nonce   uint64 `json:"nonce"`
	Type    string `json:"type"`
	// Time is the block's Unix time.
	Time uint64 `json:"time,omitempty"`
	// Method says how the effects were found: local, node trace, node logs or node call.
	Method   string `json:"method"`
	Explorer string `json:"explorer,omitempty"`
	explain.Report

	lasting bool
}

// CacheFor is long for a final transaction, but not endless: its contracts may yet be verified.
func (o DecodeOutput) CacheFor() time.Duration {
	if o.lasting {
		return 6 * time.Hour
	}
	return 0
}

func (p *provider) decodeTxAction() *action.Action {
	return action.New(action.Spec{
		Name:  "decode_tx",
		Title: "Explain what a transaction did, or why it failed",
		Description: `Use to learn what a transaction did or why it failed: asset changes, approvals, events, calls. ` +
			`Example: chain "base", hash "0x…". Ask the user for the chain if unknown.`,
		Example: `{"chain":"ethereum","hash":"0x5c504ed432cb51138bcf09aa5e8a410dd4a1e204ef84bfed1be16dfba1b22060"}`,
		Heavy:   true, Command: "tx", Positional: []string{"hash"},
	}, p.decodeTx)
}

func (p *provider) decodeTx(ctx context.Context, in DecodeInput) (*DecodeOutput, error) {
	full, err := detail.Full(in.Detail)
	if err != nil {
		return nil, err
	}
	hash, err := chain.ParseTxHash(in.Hash)
	if err != nil {
		return nil, err
	}
	client, err := p.pool.Client(ctx, in.Chain)
	if err != nil {
		return nil, err
	}
	mined, err := p.simulator.Mined(ctx, client, hash)
	if err != nil {
		return nil, err
	}
	c, err := client.Chain(ctx)
	if err != nil {
		return nil, err
	}

	tx := mined.Tx
	out := &DecodeOutput{
		Status: string(mined.Status), Hash: hash.Hex(), From: tx.From.Hex(), Value: tx.Value.String(), Nonce: tx.Nonce,
		Type: simulate.TypeName(tx.Type), Method: string(mined.Method), Explorer: c.TxURL(hash), Report: *mined.Brief(full),
		lasting: mined.Lasting,
	}
	if tx.To != nil {
		out.To = tx.To.Hex()
	}
	summary := "Pending, not yet mined. If it were mined now: " + mined.Summary(tx.From, explain.Future)
	if mined.Status != simulate.Pending {
		summary, out.Success, out.Time = mined.Summary(tx.From, explain.Past), &mined.Success, mined.Trace.Header.Time
	}
	out.HumanSummary = strings.Join(append([]string{summary}, mined.Notes...), " ")
	return out, nil
}
