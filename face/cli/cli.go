// Package cli is the chaintool command. Its short commands are derived from the actions, so a new
// action needs no change here.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/face/internal/reply"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/footprint"
	"github.com/chaintool-go/chaintool/internal/text"
)

// Exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitOutage      = 3
	exitInterrupted = 130
)

const (
	groupActions = "actions"
	groupServe   = "serve"
)

// Main runs the command that the process was started with, and returns its exit status.
func Main() int {
	footprint.DelayFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills
	return Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run runs one command line, and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	env := &environment{stdin: stdin, stdout: stdout, stderr: stderr, catalogue: chaintool.Catalogue()}
	root := rootCommand(env, args)
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started && !errors.As(err, new(*fault.Error)) {
		err = fault.Wrap(err, fault.InvalidInput, fmt.Sprintf("See: %s --help", cmd.CommandPath()), "%s", strings.Join(strings.Fields(err.Error()), " "))
	}
	if closeErr := env.close(); err == nil {
		err = closeErr
	}
	if err == nil {
		return 0
	}
	if shown, ok := errors.AsType[shownFailure](err); ok {
		return exitStatus(shown.code)
	}
	// A flag before --json may be what failed to parse.
	if cmd.Name() != "mcp" && (cmd.Name() == "run" || env.json || slices.Contains(args, "--json")) {
		env.printJSON(reply.Failure(err))
	} else {
		env.printFailure(fault.From(err))
	}
	return exitStatus(fault.From(err).Code)
}

// shownFailure ends a command whose output already tells what went wrong.
type shownFailure struct{ code fault.Code }

func (f shownFailure) Error() string { return string(f.code) }

func exitStatus(code fault.Code) int {
	switch code {
	case fault.InvalidInput, fault.InvalidConfig, fault.UnknownAction, fault.UnknownChain, fault.UnknownFunction, fault.Ambiguous, fault.LimitExceeded:
		return exitUsage
	case fault.Canceled:
		return exitInterrupted
	}
	if code.Outage() {
		return exitOutage
	}
	return exitFailure
}

func rootCommand(env *environment, args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "chaintool",
		Short: "Use any contract on any EVM chain",
		Long: "chaintool reads, simulates and prepares calls to any contract on any EVM chain, verified or not.\n" +
			"It holds no keys: a write ends in a link that you sign in your own wallet.\n\n" +
			"Exit status: 0 done, 1 failed, 2 wrong usage or input, 3 a node or source is down.",
		Example: `  chaintool demo
  chaintool abi base USDC
  chaintool read base USDC balanceOf alice.base.eth
  chaintool prepare base USDC transfer bob.base.eth "1.5 USDC" --from alice.base.eth --open
  claude mcp add chaintool -- chaintool mcp`,
		Version:       chaintool.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("chaintool {{.Version}}\n")
	root.SetIn(env.stdin)
	root.SetOut(env.stdout)
	root.SetErr(env.stderr)
	root.SetArgs(args)
	env.addFlags(root)
	root.AddGroup(&cobra.Group{ID: groupActions, Title: "Actions:"}, &cobra.Group{ID: groupServe, Title: "Servers:"})
	root.AddCommand(
		demoCommand(env), analyzeCommand(env), registryCommand(env, args), historyCommand(env),
		runCommand(env), actionsCommand(env), openCommand(env), serveCommand(env), mcpCommand(env),
		openAPICommand(env), doctorCommand(env), skillCommand(env),
	)
	addActionCommands(env, root, args)
	return root
}

func (env *environment) printFailure(e *fault.Error) {
	s := styleOf(env.stderr)
	fmt.Fprintf(env.stderr, "%s %s %s\n", s.paint(red, "error:"), text.Clean(e.Message, maxShown), s.paint(dim, "["+string(e.Code)+"]"))
	if e.Next != "" {
		fmt.Fprintf(env.stderr, "%s %s\n", s.paint(bold, "next:"), text.Clean(env.asCommands(e.Next), maxShown))
	}
	if e.Handoff != nil {
		if body, err := reply.Marshal(map[string]any{"handoff": e.Handoff}); err == nil {
			render(env.stderr, env.stderr, body, false)
		}
	}
}
