package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	"github.com/chaintool-go/chaintool/provider/registry"
)

// registryCommand takes the command line so that other commands need not derive its schemas.
func registryCommand(env *environment, args []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "registry",
		Short:   "Deploy an on-chain registry of tools, register tools, and find and use them",
		GroupID: groupActions,
		Example: `  chaintool registry list base-sepolia
  chaintool registry show base-sepolia 2
  chaintool registry deploy base --from alice.base.eth --open
  chaintool registry register base USDC --registry ADDRESS --from alice.base.eth --open`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	if !slices.Contains(args, cmd.Use) {
		return cmd
	}
	cmd.AddCommand(
		listToolsCommand(env), showToolCommand(env),
		registryActionCommand(env, "use", "use_chaintool"),
		registryActionCommand(env, "draft", "draft_chaintool"),
		registryActionCommand(env, "register", "register_chaintool"),
		registryActionCommand(env, "retire", "retire_chaintool"),
		registryActionCommand(env, "deploy", "deploy_registry"),
	)
	return cmd
}

func registryActionCommand(env *environment, word, name string) *cobra.Command {
	found, err := env.catalogue.Find(name)
	if err != nil {
		panic(err) // the catalogue has every built-in action
	}
	a := *found
	a.Command = "registry " + word
	cmd := &cobra.Command{Short: a.Title}
	c := &actionCommand{env: env, action: &a}
	c.define(cmd)
	cmd.Use = strings.TrimPrefix(cmd.Use, "registry ")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// A number on its own would be read as a chain id.
		if len(args) == 1 && slices.Contains(a.Positional, "toolIndex") && !cmd.Flags().Changed("tool-index") {
			if err := cmd.Flags().Set("tool-index", args[0]); err != nil {
				return err
			}
			args = nil
		}
		return c.run(cmd, args)
	}
	return cmd
}

// runAndPrint runs an action, and prints its output as JSON or, for people, with print.
func runAndPrint[Out any](ctx context.Context, env *environment, name string, input any, print func(*view, Out)) error {
	app, err := env.open()
	if err != nil {
		return err
	}
	ctx, done := showProgress(ctx, env.stderr, name)
	out, err := app.Kit.Run[Out](ctx, name, input)
	if done(); err != nil {
		return err
	}
	if env.json {
		return env.show(out)
	}
	print(newView(env.stdout), out)
	return nil
}

func listToolsCommand(env *environment) *cobra.Command {
	var in registry.SearchInput
	cmd := &cobra.Command{
		Use:               "list [CHAIN]",
		Short:             "List or search the registry's tools",
		Example:           `  chaintool registry list base-sepolia --category defi --search "wrap ether"`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(chainNames(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				in.Chain = args[0]
			}
			return runAndPrint(cmd.Context(), env, "search_chaintools", in, func(v *view, list *registry.ToolList) {
				showTools(v, "", list.Tools)
				summary := fmt.Sprintf("%d of the %d tools of %s", len(list.Tools), list.Registry.Tools, list.Registry.Address)
				if next := int(in.Offset) + len(list.Tools); next < list.Total {
					summary += fmt.Sprintf("; --offset %d shows more", next)
				}
				newView(env.stderr).line("", cell{summary, dim})
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&in.Chain, "chain", "", "chain `name` or id")
	f.StringVar(&in.Query, "search", "", "`words` to search for")
	f.StringSliceVar(&in.Categories, "category", nil, "only tools in any of these `categories`")
	f.BoolVar(&in.Check, "check", false, "compare each tool's functions with its target's code")
	f.UintVar(&in.Offset, "offset", 0, "`tools` to skip")
	f.UintVar(&in.Limit, "limit", 100, "the most `tools` to show, up to 100")
	return cmd
}

func showTools(v *view, indent string, tools []registry.Tool) {
	var rows [][]cell
	for _, t := range tools {
		rows = append(rows, []cell{
			{strconv.FormatUint(t.Index, 10), dim}, {text.Clean(t.Name, 30), bold}, {t.Target, dim},
			{text.Clean(strings.Join(t.Categories, ", "), 30), cyan}, {text.Quote(t.Desc, 60), plain}, {strings.Join(t.Problems, "; "), yellow},
		})
	}
	v.table(indent, rows)
}

func showToolCommand(env *environment) *cobra.Command {
	var in registry.ByIndexInput
	cmd := &cobra.Command{
		Use:     "show [CHAIN] INDEX",
		Short:   "Show a tool, with each function checked against the target's code",
		Example: "  chaintool registry show base-sepolia 2",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 2 {
				in.Chain, args = args[0], args[1:]
			}
			if in.ToolIndex, err = strconv.ParseUint(args[0], 10, 53); err != nil {
				return fault.New(fault.InvalidInput, "Take an index from chaintool registry list.", "%s is not a tool's index", text.Quote(args[0], 60))
			}
			return runAndPrint(cmd.Context(), env, "get_chaintool_by_index", in, showTool)
		},
	}
	cmd.Flags().StringVar(&in.Chain, "chain", "", "chain `name` or id")
	return cmd
}

func showTool(v *view, out *registry.ByIndexOutput) {
	t := out.Tool
	heading := []cell{{fmt.Sprintf("Tool %d: %s", t.Index, t.Name), bold}}
	if t.Retired {
		heading = append(heading, cell{"retired", red})
	}
	v.line("", heading...)
	v.line("", cell{text.Quote(t.Desc, maxShown), plain})
	var rows [][]cell
	for _, field := range [][2]string{
		{"target", t.Target}, {"categories", strings.Join(t.Categories, ", ")}, {"claimed owner", t.Owner},
		{"registrant", t.Registrant}, {"last updated by", t.Author}, {"hash", t.Hash},
	} {
		if field[1] != "" {
			rows = append(rows, []cell{{field[0], dim}, {field[1], plain}})
		}
	}
	v.table("", rows)
	v.heading("", "functions")
	rows = nil
	for _, f := range t.Functions {
		verdict := cell{string(f.Check), green}
		if f.Note != "" {
			verdict.color = red
		}
		rows = append(rows, []cell{verdict, {f.ABIType, plain}, {f.Note, yellow}})
	}
	v.table("  ", rows)
	for _, problem := range t.Problems {
		v.line("", cell{problem, yellow})
	}
}
