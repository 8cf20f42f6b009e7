package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/pause"
)

const (
	anyLoopbackPort = "127.0.0.1:0"
	statusInterval  = time.Second
	// slowestWallet is how long after mining a wallet may take to give the page the hash.
	slowestWallet = time.Minute
	// lastWord lets the page ask what follows from the outcome before its server goes.
	lastWord = 3 * time.Second
)

func openCommand(env *environment) *cobra.Command {
	var s signing
	cmd := &cobra.Command{
		Use:   "open URL",
		Short: "Serve a signing link on this machine until it is signed",
		Long: "Serve the signing page of a link from prepare on loopback, open it in the browser, and wait until\n" +
			"its transaction is mined or the link expires. Give the --rpc that the link was prepared with.",
		GroupID: groupServe,
		Example: "  chaintool open 'http://" + chaintool.DefaultListen + "/sign#...'",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			link, err := env.readValue(args[0])
			if err != nil {
				return err
			}
			if _, err := env.open(); err != nil {
				return err
			}
			return s.serveUntilSigned(cmd.Context(), env, link)
		},
	}
	s.addFlags(cmd)
	return cmd
}

// signing is the flags of a command that serves one signing link.
type signing struct{ noBrowser bool }

func (s *signing) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.noBrowser, "no-browser", false, "print the signing page's address without opening it")
}

type handoffStatus struct {
	Status string
	Hash   string
	Revoke json.RawMessage
	body   json.RawMessage
}

func settled(status string) bool {
	return status == prepare.Mined || status == prepare.Failed || status == prepare.Replaced || status == prepare.Lapsed
}

func statusOf(ctx context.Context, app *chaintool.App, link string) (status handoffStatus, err error) {
	if status.body, err = app.Kit.Run[json.RawMessage](ctx, "tx_status", map[string]string{"handoff": link}); err == nil {
		err = json.Unmarshal(status.body, &status)
	}
	return status, err
}

func (s *signing) serveUntilSigned(ctx context.Context, env *environment, link string) error {
	if prepare.IsMessageLink(link) {
		return s.serveMessage(ctx, env, link)
	}
	status, err := statusOf(ctx, env.app, link)
	if err != nil {
		return err
	}
	var page *signingPage
	if !settled(status.Status) {
		var local string
		if page, local, err = env.serveLink(link); err != nil {
			return err
		}
		defer page.stop()
		fmt.Fprintf(env.stderr, "Review and sign at %s\nWaiting for the transaction; Ctrl-C stops.\n", local)
		if !s.noBrowser {
			openBrowser(local)
		}
	}
	for !settled(status.Status) {
		if err := pause.For(ctx, statusInterval); err != nil {
			return fault.Wrap(err, fault.Canceled, "Run chaintool open with the same link to go on, before you prepare it again.",
				"stopped waiting; the transaction may still be signed or mined")
		}
		// The user may be about to sign, so an outage must not take the page away.
		if status, err = statusOf(ctx, env.app, link); err != nil && ctx.Err() == nil && !fault.From(err).Code.Outage() {
			return err
		}
	}
	if err := env.show(status.body); err != nil {
		return err
	}
	switch {
	case page != nil && status.Revoke != nil:
		fmt.Fprintln(env.stderr, "An approval still stands. The page offers to revoke it, and stays up until Ctrl-C.")
		<-ctx.Done()
	case page != nil:
		if page.lacks(status.Hash) {
			fmt.Fprintln(env.stderr, "The page stays up until it shows this too, for a minute at most.")
			page.awaitQuestion(ctx, status.Hash)
		}
		_ = pause.For(ctx, lastWord) // the outcome is known, interrupted or not
		page.drain(ctx)
	}
	if status.Status != prepare.Mined {
		return shownFailure{fault.Reverted}
	}
	return nil
}

// serveMessage stays up until it is stopped: a signature leaves no trace on a chain to wait for.
func (s *signing) serveMessage(ctx context.Context, env *environment, link string) error {
	if _, err := env.app.Kit.Run[json.RawMessage](ctx, "review_signature", map[string]string{"handoff": link}); err != nil {
		return err
	}
	page, local, err := env.serveLink(link)
	if err != nil {
		return err
	}
	defer page.stop()
	fmt.Fprintf(env.stderr, "Review and sign at %s\nThe page shows the signature; Ctrl-C stops.\n", local)
	if !s.noBrowser {
		openBrowser(local)
	}
	_ = pause.For(ctx, prepare.LinkLifetime) // being stopped is how it ends
	return nil
}

// serveLink serves a link on its own port if that is a free loopback one, so that the link works
// as it is, and else on any. It returns the link to this page.
func (env *environment) serveLink(link string) (page *signingPage, local string, err error) {
	base, token, found := strings.Cut(link, "#")
	if !found {
		base, token = "", link
	}
	if u, err := url.Parse(base); err == nil && u.Port() != "" && (u.Hostname() == "127.0.0.1" || u.Hostname() == "localhost") {
		page, _ = env.startSigningPage("127.0.0.1:" + u.Port()) // in use: any other will do
	}
	if page == nil {
		if page, err = env.startSigningPage(anyLoopbackPort); err != nil {
			return nil, "", err
		}
	}
	return page, page.url + (&url.URL{Path: "/sign", Fragment: token}).String(), nil
}

// openBrowser tries the user's browser. The link has been printed, so a failure costs nothing.
func openBrowser(link string) {
	command := []string{cmp.Or(os.Getenv("BROWSER"), "xdg-open")}
	switch {
	case os.Getenv("BROWSER") != "":
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	if cmd := exec.Command(command[0], append(command[1:], link)...); cmd.Start() == nil {
		go func() { _ = cmd.Wait() }()
	}
}
