package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/glossary"
	"github.com/chaintool-go/chaintool/fault"
)

// addActionCommands adds the short command of each action that has one.
func addActionCommands(env *environment, root *cobra.Command, args []string) {
	for _, a := range env.catalogue.Actions() {
		if a.Command == "" {
			continue
		}
		cmd := &cobra.Command{Use: a.Command, Short: a.Title, GroupID: groupActions, SuggestFor: castNames(a.Command)}
		root.AddCommand(cmd)
		// Deriving a schema takes time, so only a command that may be run gets its details.
		if slices.Contains(args, a.Command) {
			(&actionCommand{env: env, action: a}).define(cmd)
		} else {
			cmd.Run = func(*cobra.Command, []string) {}
		}
	}
	if cmd, _, err := root.Find(args); err == nil && cmd.Annotations[takesNumbers] != "" {
		root.SetArgs(shieldNegatives(cmd, args))
	}
}

// castNames are the commands of Foundry's cast that do a command's job.
func castNames(command string) []string {
	return map[string][]string{
		"read": {"call"}, "encode": {"calldata"}, "abi": {"interface", "selectors"}, "tx": {"receipt"}, "events": {"logs"},
		"simulate": {"estimate"}, "prepare": {"mktx"}, "name": {"resolve-name", "lookup-address"}, "explain": {"4byte-calldata"},
	}[command]
}

// takesNumbers annotates the commands whose arguments may be negative numbers.
const takesNumbers = "takesNumbers"

// actionCommand turns a command line into an action's input.
type actionCommand struct {
	env    *environment
	action *action.Action
	open   bool
	signing
}

func (c *actionCommand) define(cmd *cobra.Command) {
	a := c.action
	cmd.Use = strings.Join(append([]string{a.Command}, usageWords(a)...), " ")
	cmd.Long = fmt.Sprintf("%s.\n\nRuns the action %s; \"chaintool actions %s\" describes it.", strings.TrimSuffix(a.Title, "."), a.Name, a.Name)
	cmd.Example = exampleLine(a)
	cmd.Annotations = map[string]string{takesNumbers: "yes"}
	cmd.ValidArgsFunction = c.complete
	cmd.RunE = c.run
	for _, field := range a.Fields() {
		schema, name := a.Schema().Properties[field], flagName(field)
		help := strings.ReplaceAll(glossary.Meaning(a, field), "`", "'")
		switch {
		case field == "detail":
			cmd.Flags().String(name, "", `"full" adds raw data and every detail; "brief" is what a model gets`)
		case slices.Contains(positional(a), field+"..."):
			cmd.Flags().String(name, "", "all of "+strings.ToUpper(name)+" as one `JSON` array or object")
		case schema.Type == "boolean":
			cmd.Flags().Bool(name, false, help)
		case schema.Type == "array":
			cmd.Flags().StringArray(name, nil, strings.TrimSpace(help+" (one `item`, repeated, or a JSON array)"))
		case schema.Type == "object":
			cmd.Flags().String(name, "", strings.TrimSpace(help+" (`JSON` or @FILE)"))
		default:
			cmd.Flags().String(name, "", help)
		}
	}
	if slices.Contains(a.Fields(), "chain") {
		_ = cmd.RegisterFlagCompletionFunc("chain", cobra.FixedCompletions(chainNames(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	}
	if a.Effect == action.Prepares && cmd.Flags().Lookup("open") == nil {
		cmd.Flags().BoolVar(&c.open, "open", false, "open the signing page, and serve it until the transaction is mined")
		c.addFlags(cmd)
	}
}

func (c *actionCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.env.openFor(c.action.Name); err != nil {
		return err
	}
	fields, err := c.flagFields(cmd)
	if err != nil {
		return err
	}
	if err := c.addPositional(cmd, fields, unshield(args)); err != nil {
		return err
	}
	// Replies are short to save a model's tokens. People want the whole call tree, and scripts the whole value.
	c.env.whole = fields["detail"] == "full"
	if !c.env.json && fields["detail"] == nil && slices.Contains(c.action.Fields(), "detail") {
		fields["detail"] = "full"
	}
	input, err := action.TextInput(fields)
	if err != nil {
		return err
	}
	body, err := c.env.call(cmd.Context(), c.action.Name, input)
	if err != nil {
		return err
	}
	if !c.open {
		return c.env.show(json.RawMessage(body))
	}
	reply := parse(body)
	link := reply.get("handoff").get("url").text
	if !c.env.json {
		reply = reply.without("handoff") // the page's own address follows
	}
	if err := c.env.show(json.RawMessage(reply.json())); err != nil {
		return err
	}
	if link == "" {
		return fault.New(fault.Reverted, "Read the reason above, and change the call.", "there is no link to open")
	}
	return c.serveUntilSigned(cmd.Context(), c.env, link)
}

// flagFields returns the fields given as flags. They stay text, which the action reads by its schema.
func (c *actionCommand) flagFields(cmd *cobra.Command) (map[string]any, error) {
	fields := map[string]any{}
	for _, field := range c.action.Fields() {
		flag := cmd.Flags().Lookup(flagName(field))
		if !flag.Changed {
			continue
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(interface{ GetSlice() []string }); ok {
			values = list.GetSlice()
		}
		for i := range values {
			var err error
			if values[i], err = c.value(field, values[i]); err != nil {
				return nil, err
			}
		}
		if fields[field] = values; len(values) == 1 {
			fields[field] = values[0]
		}
	}
	return fields, nil
}

// value reads @FILE and - for the fields that hold JSON or long hex. In any other, such as a
// string argument or a note, they are the user's own text.
func (c *actionCommand) value(field, arg string) (string, error) {
	t := c.action.Schema().Properties[field].Type
	// explain takes a whole request in the place of its first argument.
	mayBeRequest := field == "to" && slices.Contains(c.action.Fields(), "typedData")
	if t == "object" || t == "array" || mayBeRequest || slices.Contains([]string{"calldata", "typedData", "rawTx", "revertData"}, field) {
		return c.env.readValue(arg)
	}
	return arg, nil
}

func required(a *action.Action, field string) bool {
	return slices.Contains(a.Schema().Required, field)
}

// flagName spells typedData as typed-data.
func flagName(field string) string {
	var b strings.Builder
	for _, r := range field {
		if unicode.IsUpper(r) {
			b.WriteByte('-')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return strings.ReplaceAll(b.String(), "_", "-")
}

// exampleLine writes the action's example as a command line.
func exampleLine(a *action.Action) string {
	example := parse([]byte(a.Example))
	if example.kind != object {
		return ""
	}
	words, placed := []string{"  chaintool", a.Command}, []string{}
	for _, name := range positional(a) {
		field, rest := strings.CutSuffix(name, "...")
		value := example.get(field)
		if value.kind == absent && field == "chain" {
			continue
		} else if value.kind == absent {
			break
		}
		placed = append(placed, field)
		if !rest {
			words = append(words, shellQuote(value.flat()))
			continue
		}
		for _, item := range value.items {
			words = append(words, shellQuote(item.flat()))
		}
	}
	for _, value := range example.items {
		switch {
		case slices.Contains(placed, value.key):
		case a.Schema().Properties[value.key].Type == "boolean":
			words = append(words, "--"+flagName(value.key)+"="+value.text)
		default:
			words = append(words, "--"+flagName(value.key), shellQuote(value.flat()))
		}
	}
	return strings.Join(words, " ")
}

func shellQuote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-:/", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
