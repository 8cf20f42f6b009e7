package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/glossary"
	"github.com/chaintool-go/chaintool/face/rest"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

func runCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:     "run ACTION [JSON | @FILE | -]",
		Short:   "Run any action on JSON input, and print its JSON",
		Long:    "Run any action on JSON input, and print its JSON. A failure is JSON on standard output too.\nchaintool actions lists the actions.",
		GroupID: groupActions,
		Example: `  chaintool run resolve_abi '{"chain":"base","address":"USDC"}'
  chaintool run simulate @call.json
  echo '{"name":"vitalik.eth"}' | chaintool run resolve_name -`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: env.completeActions,
		RunE: func(cmd *cobra.Command, args []string) error {
			input := "{}"
			if len(args) == 2 {
				var err error
				if input, err = env.readValue(args[1]); err != nil {
					return err
				}
			}
			if err := env.openFor(args[0]); err != nil {
				return err
			}
			body, err := env.call(cmd.Context(), args[0], []byte(input))
			if err == nil {
				env.printJSON(body)
			}
			return err
		},
	}
}

// openFor opens the app, and explains an action that exists but is not configured.
func (env *environment) openFor(name string) error {
	app, err := env.open()
	if err != nil {
		return err
	}
	if _, err = app.Kit.Find(name); err == nil {
		return nil
	}
	if a, _ := env.catalogue.Find(name); a != nil && a.Effect == action.Signs {
		return fault.New(fault.UnknownAction, "Use prepare_tx and sign in your own wallet, or pass --wallet and --policy.",
			"%s exists only with a signing wallet", name)
	}
	return err
}

// readValue returns an argument, or what it stands for: @FILE is a file, and - is standard input.
func (env *environment) readValue(arg string) (string, error) {
	var data []byte
	var err error
	switch path, isFile := strings.CutPrefix(arg, "@"); {
	case arg == "-":
		data, err = text.Read(env.stdin, "standard input", action.MaxInputBytes)
	case isFile:
		data, err = text.ReadFile(path, action.MaxInputBytes)
	default:
		return arg, nil
	}
	return strings.TrimSpace(string(data)), err
}

func (env *environment) completeActions(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if len(args) == 0 {
		for _, a := range env.catalogue.Actions() {
			names = append(names, cobra.CompletionWithDesc(a.Name, a.Title))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func actionsCommand(env *environment) *cobra.Command {
	type summary struct {
		Name     string `json:"name"`
		Provider string `json:"provider"`
		Title    string `json:"title"`
	}
	return &cobra.Command{
		Use:               "actions [ACTION]",
		Short:             "List the actions, or describe one",
		GroupID:           groupActions,
		Example:           "  chaintool actions\n  chaintool actions prepare_tx",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: env.completeActions,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				return env.describeAction(args[0])
			}
			app, err := env.open()
			if err != nil {
				return err
			}
			var list []summary
			for _, p := range app.Kit.Providers() {
				for _, a := range p.Actions {
					list = append(list, summary{a.Name, p.Name, a.Title})
				}
			}
			return env.show(list)
		},
	}
}

func (env *environment) describeAction(name string) error {
	a, err := env.catalogue.Find(name)
	if err != nil {
		return err
	}
	if env.json {
		return env.show(map[string]any{"name": a.Name, "description": a.Description, "inputSchema": a.Schema()})
	}
	var rows [][]cell
	for _, field := range a.Fields() {
		s, kind := a.Schema().Properties[field], "optional"
		if required(a, field) {
			kind = "required"
		}
		rows = append(rows, []cell{{field, bold}, {s.Type, dim}, {kind, dim}, {glossary.Meaning(a, field), plain}})
	}
	fmt.Fprintf(env.stdout, "%s\n\n", a.Description)
	newView(env.stdout).table("  ", rows)
	if a.Example != "" {
		fmt.Fprintf(env.stdout, "\nchaintool run %s %s\n", a.Name, shellQuote(a.Example))
	}
	return nil
}

func openAPICommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:     "openapi",
		Short:   "Print the OpenAPI document of every action",
		Long:    "Print the OpenAPI 3.1 document of every action, whatever the configuration.\nA running server's /openapi.json has only those that it serves.",
		Example: "  chaintool openapi > openapi.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			doc, err := rest.OpenAPI(env.catalogue, rest.Options{Version: chaintool.Version})
			if err == nil {
				_, err = fmt.Fprintf(env.stdout, "%s\n", doc)
			}
			return err
		},
	}
}

// asCommands rewrites advice that was written for models, so that it names commands and not actions.
func (env *environment) asCommands(advice string) string {
	pairs := []string{"search_chaintools", "chaintool registry list", "get_chaintool_by_index", "chaintool registry show"}
	for _, a := range env.catalogue.Actions() {
		if a.Command != "" && strings.Contains(a.Name, "_") {
			pairs = append(pairs, a.Name, "chaintool "+a.Command)
		}
	}
	for i := 1; i < len(pairs); i += 2 {
		pairs[i] = "`" + pairs[i] + "`"
	}
	return strings.NewReplacer(pairs...).Replace(advice)
}
