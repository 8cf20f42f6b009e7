package vault

import (
	"context"
	"strings"
	"time"
)

// Kind says what a record is of.
type Kind string

// The kinds of record.
const (
	// ToolUse is a read or a write through a registry tool.
	ToolUse Kind = "tool"
	// Transaction is any other write that was prepared or signed.
	Transaction Kind = "transaction"
	Note        Kind = "note"
)

// Record is one entry of a history.
type Record struct {
	// ID and Time are set by [History.Add].
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	// Action is the action that was called.
	Action string `json:"action,omitempty"`
	// Chain is a chain id, or what the caller named if the call failed before that was known.
	Chain     string   `json:"chain,omitempty"`
	Tool      string   `json:"tool,omitempty"`
	ToolIndex *uint64  `json:"toolIndex,omitempty"`
	From      string   `json:"from,omitempty"`
	Contract  string   `json:"contract,omitempty"`
	Function  string   `json:"function,omitempty"`
	Args      []string `json:"args,omitempty"`
	Value     string   `json:"value,omitempty"`
	// Outcome is read, prepared, refused, signed, repeated or error, or the status of a link or a sent transaction.
	Outcome string `json:"outcome,omitempty"`
	// Summary is the values read, what a transaction does, or why the call failed.
	Summary string `json:"summary,omitempty"`
	Hash    string `json:"hash,omitempty"`
	// Link is a digest of the signing link. The record of what became of the link has the same one.
	Link string `json:"link,omitempty"`
	Note string `json:"note,omitempty"`
}

// words is the text that a search looks in.
func (r Record) words() string {
	fields := []string{string(r.Kind), r.Action, r.Chain, r.Tool, r.From, r.Contract, r.Function, r.Value, r.Outcome, r.Summary, r.Hash, r.Link, r.Note}
	return strings.ToLower(strings.Join(append(fields, r.Args...), "\n"))
}

type draftKey struct{}

// WithDraft lets the action that runs under the returned context fill in draft.
func WithDraft(ctx context.Context, draft *Record) context.Context {
	return context.WithValue(ctx, draftKey{}, draft)
}

// Draft returns the record of the running action, for what only its handler knows. Setting Kind
// has the call recorded even if it is a read. Where nothing records, the draft is thrown away.
func Draft(ctx context.Context) *Record {
	if draft, ok := ctx.Value(draftKey{}).(*Record); ok {
		return draft
	}
	return &Record{}
}
