package history

import (
	"context"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/vault"
)

// MaxNoteBytes is the length of the longest note.
const MaxNoteBytes = 30_000

// RememberInput is the input of remember.
type RememberInput struct {
	Note string `json:"note"`
}

// RememberOutput identifies the stored note.
type RememberOutput struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
}

func remember(v *vault.Vault) *action.Action {
	return action.New(action.Spec{
		Name:  "remember",
		Title: "Add a note to the history",
		Description: `Keep a note for recall_history to find in later conversations, e.g. {"note":"Rent goes to bob.eth"}. ` +
			"Tool uses and transactions are recorded without it. Never store a key; ask the user before storing personal details.",
		Effect:     action.Stores,
		Example:    `{"note":"Rent goes to bob.eth"}`,
		Positional: []string{"note"},
	}, func(ctx context.Context, in RememberInput) (*RememberOutput, error) {
		switch {
		case strings.TrimSpace(in.Note) == "":
			return nil, fault.New(fault.InvalidInput, "Give the text to keep.", "the note is empty")
		case len(in.Note) > MaxNoteBytes:
			return nil, fault.New(fault.LimitExceeded, "Split it into shorter notes.", "the note is longer than %d bytes", MaxNoteBytes)
		}
		history, err := v.History(action.Caller(ctx))
		if err != nil {
			return nil, err
		}
		record, err := history.Add(ctx, vault.Record{Kind: vault.Note, Note: in.Note})
		if err != nil {
			return nil, err
		}
		return &RememberOutput{ID: record.ID, Time: record.Time}, nil
	})
}
