package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/wallet"
)

const (
	doctorTime = 20 * time.Second
	// staleHead is the age at which a live chain's latest block means that its node lags.
	staleHead = 10 * time.Minute
)

// finding is the outcome of one check: ok, off, warning or failed.
type finding struct {
	Status string `json:"status"`
	Check  string `json:"check"`
	Detail string `json:"detail"`
	Next   string `json:"next,omitempty"`
	code   fault.Code
}

func failed(check string, err error) finding {
	e := fault.From(err)
	return finding{Status: "failed", Check: check, Detail: e.Message, Next: e.Next, code: e.Code}
}

func doctorCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [CHAIN...]",
		Short: "Check the config, nodes and ABI sources",
		Long: "Check the config, the store, the nodes and the ABI sources, and say what each node offers.\n" +
			"Without CHAIN, it checks the nodes that you configured, or else Ethereum's public ones.",
		Example: "  chaintool doctor\n  chaintool doctor base arbitrum\n  chaintool doctor --rpc http://127.0.0.1:8545 --offline",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return chainNames(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), doctorTime)
			defer cancel()
			ctx, done := showProgress(ctx, env.stderr, "checking")
			findings := env.examine(ctx, args)
			done()
			if err := env.showFindings(findings); err != nil {
				return err
			}
			if i := slices.IndexFunc(findings, func(f finding) bool { return f.code != "" }); i >= 0 {
				return shownFailure{findings[i].code}
			}
			return nil
		},
	}
}

func (env *environment) showFindings(findings []finding) error {
	if env.json {
		return env.show(map[string]any{"checks": findings})
	}
	var rows [][]cell
	for _, f := range findings {
		rows = append(rows, []cell{colored(node{key: "status", text: f.Status}), {f.Check, bold}, {f.Detail, plain}})
		if f.Next != "" {
			rows = append(rows, []cell{{}, {}, {f.Next, dim}})
		}
	}
	newView(env.stdout).table("", rows)
	return nil
}

func (env *environment) examine(ctx context.Context, chains []string) []finding {
	app, err := env.open()
	if err != nil {
		return []finding{failed("config", err)}
	}
	summary := fmt.Sprintf("chaintool %s, %d actions, %d offered to models", chaintool.Version, len(app.Kit.Actions()), len(app.Kit.Tools()))
	findings := []finding{{Status: "ok", Check: "config", Detail: summary}, checkHome(env.cfg.Home), checkStore(ctx, app, env.cfg)}

	nodes := nodesToCheck(env.cfg, chains)
	if len(nodes) == 0 {
		return append(findings, finding{Status: "warning", Check: "node", Detail: "offline, and no node is configured", Next: "Pass --rpc URL."})
	}
	byNode, ids := make([][]finding, len(nodes)), make([]uint64, len(nodes))
	var group errgroup.Group
	for i, n := range nodes {
		group.Go(func() error {
			byNode[i], ids[i] = n.check(ctx, app.Pool)
			return nil
		})
	}
	_ = group.Wait() // failures are findings
	return slices.Concat(findings, slices.Concat(byNode...), checkPolicy(ctx, app), checkSources(ctx, app, cmp.Or(cmp.Or(ids...), 1)))
}

func checkHome(home string) finding {
	if home == "" {
		return finding{Status: "warning", Check: "home", Detail: "there is none, so nothing is kept between runs", Next: "Set CHAINTOOL_HOME."}
	}
	err := os.MkdirAll(home, 0o700)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(home, "doctor"); err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	if err != nil {
		return failed("home", fault.Wrap(err, fault.InvalidConfig, "Set CHAINTOOL_HOME to a folder that you can write to.", "%v", err))
	}
	return finding{Status: "ok", Check: "home", Detail: home}
}

func checkStore(ctx context.Context, app *chaintool.App, cfg chaintool.Config) finding {
	kind, code, next := "local cache", fault.InvalidConfig, "Delete the cache file in CHAINTOOL_HOME; it is rebuilt."
	if cfg.StoreURL != "" {
		kind, code, next = "shared store", fault.SourceUnavailable, "Check the server that --store names."
	}
	if err := app.Store.Set(ctx, "doctor", []byte("1"), time.Minute); err != nil {
		return failed("store", fault.Wrap(err, code, next, "the %s takes no writes: %v", kind, err))
	}
	return finding{Status: "ok", Check: "store", Detail: "the " + kind + " takes writes"}
}

// nodeCheck is one of the user's own nodes, or without a url whichever node serves the chain.
type nodeCheck struct {
	chain, url string
	id         uint64
}

// nodesToCheck lists each configured node on its own, since failover would hide a dead one.
func nodesToCheck(cfg chaintool.Config, chains []string) []nodeCheck {
	var nodes []nodeCheck
	for _, name := range chains {
		nodes = append(nodes, nodeCheck{chain: name})
	}
	if len(nodes) > 0 {
		return nodes
	}
	for _, url := range cfg.RPC {
		nodes = append(nodes, nodeCheck{url: url})
	}
	for _, c := range cfg.Chains {
		for _, url := range c.RPC {
			nodes = append(nodes, nodeCheck{url: url, id: c.ID})
		}
	}
	if len(nodes) == 0 && !cfg.Offline {
		nodes = append(nodes, nodeCheck{chain: cmp.Or(cfg.DefaultChain, "ethereum")})
	}
	return nodes
}

func (n nodeCheck) check(ctx context.Context, pool *chain.Pool) (_ []finding, chainID uint64) {
	c, f, err := n.features(ctx, pool)
	if err != nil {
		return []finding{failed(strings.TrimSpace("node "+n.chain), err)}, 0
	}
	name := "node " + c.Name
	head := finding{Status: "ok", Check: name, Detail: strings.TrimSpace(fmt.Sprintf("%s, chain %d, block %d, %d ms  %s", f.Node, c.ID, f.Head.Number, f.Latency.Milliseconds(), f.Version))}
	if age := time.Since(time.Unix(int64(f.Head.Time), 0)); age > staleHead && c.Explorer != "" {
		head.Status, head.Next = "warning", fmt.Sprintf("Its latest block is %s old: the node lags, or holds a fork.", age.Round(time.Minute))
	}
	batches := "no batch was refused"
	if f.BatchCap > 0 {
		batches = fmt.Sprintf("batches of at most %d", f.BatchCap)
	}
	findings := []finding{head, {Status: "ok", Check: name, Detail: batches}}
	for _, offer := range []struct {
		has    bool
		detail string
	}{
		{f.Archive, "archive state: reads at old blocks, and replay of old transactions"},
		{f.PrestateTracer, "prestateTracer: simulation in the fewest round trips"},
		{f.StateOverrides, "state overrides: storage read in fewer calls"},
		{f.AccessLists, "eth_createAccessList: hints for simulation"},
		{f.SimulateV1, "eth_simulateV1: simulation on the node"},
	} {
		status := "off"
		if offer.has {
			status = "ok"
		}
		findings = append(findings, finding{Status: status, Check: name, Detail: offer.detail})
	}
	return findings, c.ID
}

func (n nodeCheck) features(ctx context.Context, pool *chain.Pool) (c chain.Chain, f chain.Features, err error) {
	if n.url != "" {
		if pool, err = chain.NewPool(chain.Options{RPC: []string{n.url}, Offline: true}); err != nil {
			return c, f, err
		}
		defer pool.Close()
	}
	client, err := pool.Client(ctx, n.chain)
	if err != nil {
		return c, f, err
	}
	if f, err = client.Features(ctx); err != nil {
		return c, f, err
	}
	if c, err = client.Chain(ctx); err == nil && n.id != 0 && c.ID != n.id {
		err = fault.New(fault.InvalidConfig, "Correct the chain's id or rpc in the config file.", "%s serves chain %d, not %d", f.Node, c.ID, n.id)
	}
	return c, f, err
}

// checkPolicy reads each limit against its chain, which a start does not wait for.
func checkPolicy(ctx context.Context, app *chaintool.App) []finding {
	gate, signs := app.Wallet.(*wallet.Gate)
	if !signs {
		return nil
	}
	var findings []finding
	for _, id := range gate.Chains() {
		name := "policy " + id
		if details, err := gate.Details(ctx, id); err != nil {
			findings = append(findings, failed(name, err))
		} else {
			findings = append(findings, finding{Status: "ok", Check: name, Detail: "every limit is in its asset's unit, and the wallet has " + details.Formatted})
		}
	}
	return findings
}

func checkSources(ctx context.Context, app *chaintool.App, chainID uint64) []finding {
	var findings []finding
	for _, s := range app.Resolver.CheckSources(ctx, chainID) {
		name := "source " + s.Name
		switch {
		case !s.Enabled:
			findings = append(findings, finding{Status: "off", Check: name, Detail: "not asked: offline, or it needs a key or a URL"})
		case s.Err != nil:
			findings = append(findings, failed(name, fault.Wrap(s.Err, fault.SourceUnavailable,
				"Check its key and URL. Until it answers, ABIs come from the other sources and from bytecode.", "%s", fault.From(s.Err).Message)))
		default:
			findings = append(findings, finding{Status: "ok", Check: name, Detail: fmt.Sprintf("answered in %d ms", s.Took.Milliseconds())})
		}
	}
	return findings
}
