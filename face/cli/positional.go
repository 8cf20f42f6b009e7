package cli

import (
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// positional returns the fields that a command takes in order. A chain may always come first.
func positional(a *action.Action) []string {
	if len(a.Positional) == 0 || slices.Contains(a.Positional, "chain") || !slices.Contains(a.Fields(), "chain") {
		return a.Positional
	}
	return append([]string{"chain"}, a.Positional...)
}

// usageWords writes the positional fields as [CHAIN] ADDRESS FN [ARGS...].
func usageWords(a *action.Action) []string {
	var words []string
	for _, name := range positional(a) {
		word := strings.ToUpper(flagName(name))
		if !required(a, strings.TrimSuffix(name, "...")) {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return words
}

// addPositional gives the arguments, in order, to the positional fields that no flag has set.
func (c *actionCommand) addPositional(cmd *cobra.Command, fields map[string]any, args []string) error {
	usage := "Usage: " + cmd.UseLine()
	names := slices.DeleteFunc(slices.Clone(positional(c.action)), func(name string) bool {
		return fields[strings.TrimSuffix(name, "...")] != nil
	})
	if len(names) > 0 && names[0] == "chain" && !c.startsWithChain(names[1:], args) {
		names = names[1:]
	}
	for _, name := range names {
		field, rest := strings.CutSuffix(name, "...")
		switch {
		case len(args) == 0 && required(c.action, field):
			return fault.New(fault.InvalidInput, usage, "%s is missing", strings.ToUpper(flagName(field)))
		case len(args) == 0:
		case rest && c.action.Schema().Properties[field].Type == "string":
			fields[field], args = strings.Join(args, " "), nil
		case rest:
			fields[field], args = args, nil
		default:
			value, err := c.value(field, args[0])
			if err != nil {
				return err
			}
			if field == "hash" && strings.Contains(value, "#") && slices.Contains(c.action.Fields(), "handoff") {
				field = "handoff" // a signing link
			}
			fields[field], args = value, args[1:]
		}
	}
	if len(args) > 0 {
		return fault.New(fault.InvalidInput, usage, "the argument %s is one too many", text.Quote(args[0], 80))
	}
	return nil
}

// startsWithChain decides whether the first argument is the chain, which may be left out. Chain
// names are lower case, so the token OP is not the chain op.
func (c *actionCommand) startsWithChain(others, args []string) bool {
	if len(args) == 0 {
		return false
	}
	first := args[0]
	needed := 0
	for _, name := range others {
		if required(c.action, strings.TrimSuffix(name, "...")) {
			needed++
		}
	}
	open := len(others) > 0 && strings.HasSuffix(others[len(others)-1], "...")
	known := strings.Trim(first, "0123456789") == "" || strings.HasPrefix(first, "eip155:") ||
		slices.ContainsFunc(c.env.app.Pool.Chains(), func(ch chain.Chain) bool { return ch.Name == first || slices.Contains(ch.Aliases, first) })
	switch {
	case known:
		return true
	case isHexValue(first) || strings.Contains(first, ".") || len(args)-1 < max(needed, min(1, len(others))):
		return false
	}
	hasDefault := len(c.env.cfg.RPC) > 0 || c.env.cfg.DefaultChain != ""
	// A mistyped chain should be reported as that, where nothing else makes sense.
	return (!open && len(args) > len(others)) || (common.IsHexAddress(args[1]) && !slices.Contains(others, "calldata")) || !hasDefault
}

// isHexValue reports whether a word is as long as an address, and so no chain id or selector.
func isHexValue(word string) bool { return strings.HasPrefix(word, "0x") && len(word) > 20 }

func (c *actionCommand) complete(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 && len(positional(c.action)) > 0 && positional(c.action)[0] == "chain" {
		return chainNames(), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func chainNames() []string {
	var names []string
	for _, c := range chain.Catalogue() {
		names = append(names, cobra.CompletionWithDesc(c.Name, c.Title))
	}
	return names
}

// shield goes before a negative number, so that it is not read as a flag. No argument can hold it.
const shield = "\x00"

func shieldNegatives(cmd *cobra.Command, args []string) []string {
	shielded := slices.Clone(args)
	for i, arg := range args {
		negative := len(arg) > 1 && arg[0] == '-' && arg[1] >= '0' && arg[1] <= '9'
		if negative && (i == 0 || !takesValue(cmd, args[i-1])) {
			shielded[i] = shield + arg
		}
	}
	return shielded
}

func takesValue(cmd *cobra.Command, arg string) bool {
	name, isFlag := strings.CutPrefix(arg, "--")
	flag := cmd.Flag(name)
	return isFlag && flag != nil && flag.NoOptDefVal == ""
}

func unshield(args []string) []string {
	for i := range args {
		args[i] = strings.TrimPrefix(args[i], shield)
	}
	return args
}
