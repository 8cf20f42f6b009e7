package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/face/internal/reply"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// environment is what every command works with: the streams, the global flags and the app.
type environment struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// catalogue describes every action that some configuration offers. It is never called.
	catalogue *action.Kit

	json, verbose, offline              bool
	configPath, account, storeURL       string
	publicURL, wallet, policy, registry string
	rpc, providers, abis, tokenLists    []string

	// whole is set by --detail full.
	whole bool

	// app and the config that it was built from are set by open.
	app *chaintool.App
	cfg chaintool.Config
}

func (env *environment) addFlags(root *cobra.Command) {
	f := root.PersistentFlags()
	f.BoolVar(&env.json, "json", false, "print JSON")
	f.BoolVar(&env.verbose, "verbose", false, "log each request on standard error")
	f.BoolVar(&env.offline, "offline", false, "make no request except to URLs that you gave")
	f.StringVar(&env.configPath, "config", "", "config `file` (default config.toml in CHAINTOOL_HOME)")
	f.StringArrayVarP(&env.rpc, "rpc", "r", nil, "`URL` of a node, whose chain becomes the default; may be repeated")
	f.StringVar(&env.account, "account", "", "default sender: an `address` or a name")
	f.StringArrayVar(&env.abis, "abi", nil, "an ABI `file`, as ADDRESS=FILE, or an artifact or build folder; may be repeated")
	f.StringArrayVar(&env.tokenLists, "token-list", nil, "a token list `file`; may be repeated")
	f.StringVar(&env.registry, "registry", "", "`address` of the default chain's tool registry")
	f.StringSliceVar(&env.providers, "providers", nil, "opt-in providers to offer to models, by `names`, or all")
	f.StringVar(&env.storeURL, "store", "", "redis:// `URL` of a store that replicas share")
	f.StringVar(&env.publicURL, "public-url", "", "`URL` of the server that signing links lead to")
	f.StringVar(&env.wallet, "wallet", "", "`kind` of signing wallet; needs --policy")
	f.StringVar(&env.policy, "policy", "", "the wallet's spending policy `file`")
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "rpc-url" { // as in Foundry
			return "rpc"
		}
		return pflag.NormalizedName(name)
	})
	_ = root.RegisterFlagCompletionFunc("providers", env.completeProviders) // the flag exists
}

// config returns the config file and the environment, with the global flags laid over them.
func (env *environment) config() (chaintool.Config, error) {
	cfg, err := chaintool.LoadConfig(env.configPath)
	if err != nil {
		return cfg, err
	}
	cfg.RPC = slices.Concat(env.rpc, cfg.RPC)
	cfg.Account, cfg.StoreURL = cmp.Or(env.account, cfg.Account), cmp.Or(env.storeURL, cfg.StoreURL)
	cfg.Offline = cfg.Offline || env.offline
	cfg.Wallet, cfg.Policy = env.wallet, env.policy
	cfg.Providers = append(cfg.Providers, env.providers...)
	cfg.TokenLists = append(cfg.TokenLists, env.tokenLists...)
	if env.registry != "" {
		cfg.Registries = slices.Insert(cfg.Registries, 0, registry.Source{Address: env.registry})
	}
	for _, given := range env.abis {
		supplied := chaintool.ABIConfig{Path: given}
		if address, path, ok := strings.Cut(given, "="); ok && strings.HasPrefix(address, "0x") {
			supplied = chaintool.ABIConfig{Address: address, Path: path}
		}
		cfg.ABIs = append(cfg.ABIs, supplied)
	}
	if base := strings.TrimSuffix(cmp.Or(env.publicURL, os.Getenv("CHAINTOOL_PUBLIC_URL")), "/"); base != "" {
		if u, ok := text.WebURL(base); !ok || u.User != nil || strings.ContainsAny(base, "?#") {
			return cfg, fault.New(fault.InvalidConfig, "Write it as https://tools.example.com.", "the public URL must be http or https, with no user, query or fragment")
		}
		cfg.PublicURL = func() string { return base }
	}
	cfg.Logger = slog.New(slog.NewTextHandler(env.stderr, &slog.HandlerOptions{Level: env.logLevel(slog.LevelError)}))
	return cfg, nil
}

func (env *environment) logLevel(usual slog.Level) slog.Level {
	if env.verbose {
		return slog.LevelDebug
	}
	return usual
}

// open builds the app from [environment.config] and any changes to it. It is closed when the
// command ends.
func (env *environment) open(changes ...func(*chaintool.Config)) (*chaintool.App, error) {
	cfg, err := env.config()
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		change(&cfg)
	}
	env.cfg = cfg
	env.app, err = chaintool.New(cfg)
	return env.app, err
}

func (env *environment) close() error {
	if env.app == nil {
		return nil
	}
	return env.app.Close()
}

// call runs an action of the opened app, showing its progress, and returns its output as JSON.
func (env *environment) call(ctx context.Context, name string, input json.RawMessage) ([]byte, error) {
	ctx, done := showProgress(ctx, env.stderr, name)
	defer done()
	_, body, err := reply.Call(ctx, env.app.Kit, name, input)
	return body, err
}

// show prints a value for people, or as JSON with --json.
func (env *environment) show(value any) error {
	body, err := reply.Marshal(value)
	if err != nil {
		return err
	}
	if env.json {
		env.printJSON(body)
	} else {
		render(env.stdout, env.stderr, body, env.whole)
	}
	return nil
}

// printJSON prints one line into a pipe, and indents on a terminal.
func (env *environment) printJSON(body []byte) {
	var indented bytes.Buffer
	if isTerminal(env.stdout) && json.Indent(&indented, body, "", "  ") == nil {
		body = indented.Bytes()
	}
	fmt.Fprintf(env.stdout, "%s\n", body)
}

func (env *environment) completeProviders(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	names := []string{earlier + "all"}
	for _, p := range env.catalogue.Providers() {
		if p.OptIn {
			names = append(names, cobra.CompletionWithDesc(earlier+p.Name, p.Description))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
