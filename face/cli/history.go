package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/provider/history"
	"github.com/chaintool-go/chaintool/vault"
)

// maxCallShown keeps raw calldata from filling the screen.
const maxCallShown = 300

// historyFlags are the filters that the history commands share.
type historyFlags struct {
	env    *environment
	filter history.RecallInput
	caller string
}

func historyCommand(env *environment) *cobra.Command {
	h := &historyFlags{env: env}
	cmd := h.listCommand("history [WORDS...]")
	cmd.Short = "List, export or erase the history of tool uses, transactions and notes"
	cmd.Example = `  chaintool history transfer --since 7d
  chaintool history export > history.jsonl
  chaintool history erase --until 2026-12-31`
	f := cmd.PersistentFlags()
	f.StringVar(&h.filter.Tool, "tool", "", "only this registry tool, by `name` or index")
	f.StringVar(&h.filter.Contract, "contract", "", "only this `contract`: an address, a name or a token's symbol")
	f.StringVar(&h.filter.ContractChain, "contract-chain", "", "the `chain` on which to look up that name or symbol")
	f.StringVar(&h.filter.Since, "since", "", "only from this `time` on: a date, an RFC 3339 time, or an age such as 7d")
	f.StringVar(&h.filter.Until, "until", "", "only up to this `time`")
	f.StringVar(&h.filter.ID, "id", "", "only the record with this `id`")
	f.StringVar(&h.caller, "caller", "", "the history that a server kept for the API key of this `name`")
	cmd.AddCommand(h.listCommand("list [WORDS...]"), h.exportCommand(), h.eraseCommand(), h.syncCommand())
	return cmd
}

func (h *historyFlags) open(ctx context.Context, words []string) (*vault.History, vault.Query, error) {
	app, err := h.env.open()
	if err != nil {
		return nil, vault.Query{}, err
	}
	h.filter.Query = strings.Join(words, " ")
	query, conversions, err := h.filter.Selection(ctx, app.Pool, app.Builder)
	if err != nil {
		return nil, query, err
	}
	for _, c := range conversions {
		newView(h.env.stderr).line("", cell{c.Input + " is " + c.Value, dim})
	}
	kept, err := app.Vault.History(h.caller)
	return kept, query, err
}

func (h *historyFlags) listCommand(use string) *cobra.Command {
	var limit uint16
	cmd := &cobra.Command{
		Use:   use,
		Short: "List records, newest first",
		Args:  cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, words []string) error {
			kept, query, err := h.open(cmd.Context(), words)
			if err != nil {
				return err
			}
			query.Limit = int(limit)
			found, err := kept.Search(cmd.Context(), query)
			if err != nil {
				return err
			}
			out := history.RecallOutput{Records: found.Records, Total: found.Total}
			if older := found.Total - len(found.Records); older > 0 {
				out.Omitted = append(out.Omitted, fmt.Sprintf("%d older records: raise --limit", older))
			}
			if found.Incomplete != nil {
				out.Omitted = append(out.Omitted, "records of other machines may be missing: "+fault.From(found.Incomplete).Message)
			}
			return h.print(out)
		},
	}
	cmd.Flags().Uint16Var(&limit, "limit", 20, "the most `records` to show; 0 is all")
	return cmd
}

func (h *historyFlags) print(out history.RecallOutput) error {
	if h.env.json {
		return json.NewEncoder(h.env.stdout).Encode(out)
	}
	v := newView(h.env.stdout)
	for _, r := range out.Records {
		showRecord(v, "", r)
		v.line("  ", cell{"id " + r.ID, dim})
	}
	if out.Total == 0 {
		out.Omitted = append(out.Omitted, "no records")
	}
	for _, note := range out.Omitted {
		newView(h.env.stderr).line("", cell{note, dim})
	}
	return nil
}

func showRecord(v *view, indent string, r vault.Record) {
	when := cell{r.Time.Local().Format(time.DateTime), dim}
	if r.Kind == vault.Note {
		v.line(indent, when, cell{"note", bold}, cell{r.Note, plain})
		return
	}
	name, _, _ := strings.Cut(r.Function, "(")
	subject := r.Action
	if r.ToolIndex != nil {
		subject = fmt.Sprintf("tool %d %q", *r.ToolIndex, r.Tool)
	}
	call := strings.Join(r.Args, ", ")
	if name != "" {
		call = name + "(" + call + ")"
	}
	v.line(indent, when, cell{r.Outcome, bold}, cell{subject, plain}, cell{text.Clean(call, maxCallShown), plain})
	// The first sentences say what happened; --json has the rest.
	if parts := sentences(r.Summary); r.Summary != "" {
		v.line(indent+"  ", cell{strings.Join(parts[:min(len(parts), 2)], " "), plain})
	}
	v.line(indent+"  ", cell{"chain " + r.Chain, dim}, cell{r.Contract, dim}, cell{r.Hash, dim})
}

func (h *historyFlags) exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export [WORDS...]",
		Short: "Print whole records as JSON lines, oldest first",
		RunE: func(cmd *cobra.Command, words []string) error {
			kept, query, err := h.open(cmd.Context(), words)
			if err != nil {
				return err
			}
			found, err := kept.Search(cmd.Context(), query)
			if err != nil {
				return err
			}
			lines := json.NewEncoder(h.env.stdout)
			lines.SetEscapeHTML(false)
			for _, r := range slices.Backward(found.Records) {
				if err := lines.Encode(struct {
					Version int `json:"version"`
					vault.Record
				}{1, r}); err != nil {
					return err
				}
			}
			if found.Incomplete != nil {
				return fault.Within("only this machine's records were exported", found.Incomplete)
			}
			return nil
		},
	}
}

func (h *historyFlags) eraseCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "erase [WORDS...]",
		Short: "Erase records for good, from Nillion's nodes too",
		RunE: func(cmd *cobra.Command, words []string) error {
			kept, query, err := h.open(cmd.Context(), words)
			if err != nil {
				return err
			}
			query.Words = strings.TrimSpace(query.Words)
			if all != (query == vault.Query{}) {
				return fault.New(fault.InvalidInput, "Give --all, or else words or filters; chaintool history shows what they match.", "it is unclear what to erase")
			}
			erased, err := kept.Erase(cmd.Context(), query)
			if err != nil {
				return err
			}
			if erased.Incomplete != nil {
				return fault.Wrap(erased.Incomplete, fault.SourceUnavailable, "Run the same command again when the nodes are back.",
					"%d records were erased here, but Nillion's nodes may hold some: %s", erased.Count, fault.From(erased.Incomplete).Message)
			}
			return h.env.show(map[string]int{"erased": erased.Count})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "erase the whole history")
	return cmd
}

func (h *historyFlags) syncCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sync",
		Short: "Send Nillion's nodes what they lack, and read what this machine lacks",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			kept, _, err := h.open(cmd.Context(), nil)
			if err != nil {
				return err
			}
			if len(h.env.cfg.Vault.Nillion.Nodes) == 0 {
				return fault.New(fault.InvalidConfig, "List nodes under [vault.nillion] in the config file.", "the history is kept only on this machine")
			}
			if err := kept.Sync(cmd.Context()); err != nil {
				return err
			}
			return h.env.show(map[string]bool{"synced": true})
		},
	}
}
