// Command chatbot is an agent on any OpenAI-compatible endpoint.
//
// By default it runs on a demo chain of its own, with a wallet that signs under a small policy:
//
//	OPENAI_API_KEY=... go run ./examples/chatbot -model NAME
//	go run ./examples/chatbot -base-url http://localhost:11434/v1 -model NAME -mode auto
//
// With -live it uses the chains of your chaintool configuration, and signs only with -wallet and -policy.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/chaintool-go/chaintool"
)

type options struct {
	mode, baseURL, model, goal string
	steps, turns               int
	interval                   time.Duration
	live                       bool
	providers, wallet, policy  string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdin, os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) && !errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "chatbot:", err)
		os.Exit(1)
	}
}

func parse(args []string) (o options, err error) {
	flags := flag.NewFlagSet("chatbot", flag.ContinueOnError)
	flags.StringVar(&o.mode, "mode", "chat", "chat, or auto to work towards -goal unattended")
	flags.StringVar(&o.baseURL, "base-url", "", "the endpoint (default OPENAI_BASE_URL, or OpenAI's)")
	flags.StringVar(&o.model, "model", os.Getenv("OPENAI_MODEL"), "the name of a model that calls tools (default OPENAI_MODEL)")
	flags.StringVar(&o.goal, "goal", "Find a tool in the registry, use it, and report what happened.", "what auto mode is to do")
	flags.IntVar(&o.steps, "steps", 20, "most model requests in one turn")
	flags.IntVar(&o.turns, "turns", 5, "most turns in auto mode")
	flags.DurationVar(&o.interval, "interval", 10*time.Second, "pause between turns in auto mode")
	flags.BoolVar(&o.live, "live", false, "use your chaintool configuration in place of the demo chain")
	flags.StringVar(&o.providers, "providers", "wallet,erc20", "opt-in providers to offer")
	flags.StringVar(&o.wallet, "wallet", "", "with -live: key, keystore:PATH or cdp")
	flags.StringVar(&o.policy, "policy", "", "the spending policy's file")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	switch o.baseURL = cmp.Or(o.baseURL, os.Getenv("OPENAI_BASE_URL")); {
	case flags.NArg() > 0 || o.mode != "chat" && o.mode != "auto":
		err = errors.New("give -mode chat or -mode auto, and no other arguments; -h lists the flags")
	case o.steps < 1 || o.turns < 1:
		err = errors.New("-steps and -turns must be at least 1")
	case o.wallet != "" && !o.live:
		err = errors.New("-wallet needs -live: the demo chain has its own wallet")
	case o.baseURL == "" && os.Getenv("OPENAI_API_KEY") == "":
		err = errors.New("there is no endpoint: set OPENAI_API_KEY, or give another with -base-url")
	case o.model == "":
		err = errors.New("name the model with -model or OPENAI_MODEL")
	}
	return o, err
}

func run(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
	o, err := parse(args)
	if err != nil {
		return err
	}
	var cfg chaintool.Config
	var scene string
	if o.live {
		cfg, err = chaintool.LoadConfig("")
	} else {
		var stop func()
		cfg, scene, stop, err = startDemo()
		defer stop()
	}
	if err != nil {
		return err
	}
	cfg.Wallet, cfg.Policy = o.wallet, cmp.Or(o.policy, cfg.Policy)
	cfg.Providers = append(cfg.Providers, strings.Fields(strings.ReplaceAll(o.providers, ",", " "))...)
	app, err := chaintool.New(cfg)
	if err != nil {
		return err
	}
	defer app.Close()

	var endpoint []option.RequestOption
	if o.baseURL != "" {
		endpoint = append(endpoint, option.WithBaseURL(o.baseURL))
	}
	fmt.Fprintln(out, scene)
	a := newAgent(sdk.NewClient(endpoint...), app.Kit, o, scene, out)
	if o.mode == "auto" {
		return a.auto(ctx)
	}
	return a.chat(ctx, in)
}
