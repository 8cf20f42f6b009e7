package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/face/mcp"
	"github.com/chaintool-go/chaintool/internal/footprint"
)

// idleAfter is how long after its last reply the MCP server gives memory back.
const idleAfter = time.Second

func mcpCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on standard input and output",
		Long: "Serve the actions as MCP tools on standard input and output.\n" +
			"The first prepared transaction also starts the signing page, on a free loopback port.",
		GroupID: groupServe,
		Example: `  claude mcp add chaintool -- chaintool mcp
  codex mcp add chaintool -- chaintool mcp --account alice.eth
  chaintool mcp --providers all`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var page *signingPage
			startPage := sync.OnceValue(func() string {
				var err error
				if page, err = env.startSigningPage(anyLoopbackPort); err != nil {
					fmt.Fprintf(env.stderr, "The signing page could not start, so links need \"chaintool open URL\": %v\n", err)
					return "http://" + chaintool.DefaultListen
				}
				return page.url
			})
			app, err := env.open(func(cfg *chaintool.Config) {
				if cfg.PublicURL == nil {
					cfg.PublicURL = startPage
				}
			})
			if err != nil {
				return err
			}
			if isTerminal(env.stdin) {
				fmt.Fprintln(env.stderr, "Waiting for an MCP client on standard input. To add chaintool to one, see: chaintool mcp --help")
			}
			out, stop := footprint.ShrinkWhenQuiet(env.stdout, idleAfter)
			defer stop()
			err = mcp.ServeStreams(cmd.Context(), app.Kit, mcp.Options{Version: chaintool.Version}, env.stdin, out)
			if page != nil {
				page.stop()
			}
			return err
		},
	}
}
