package explain_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/fork"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

var (
	deployer = testchain.Accounts[0]
	stranger = common.HexToAddress("0xbebebebebebebebebebebebebebebebebebebebe")
	thief    = common.HexToAddress("0xbadbadbadbadbadbadbadbadbadbadbadbadbad0")
	infinite = common.MaxHash.Big()
)

// lab is the DeFi world with an engine on it. Its token list has GOV, under the symbol LISTED.
type lab struct {
	*testchain.World
	client    *chain.Client
	explainer *explain.Explainer
	simulator *simulate.Simulator
	artifacts map[string]testchain.Artifact
}

func newExplainer(options resolve.Options, tokenLists ...string) *explain.Explainer {
	options.Names, options.Offline = must.Get(names.New(names.Options{TokenLists: tokenLists, Offline: true})), true
	return explain.New(must.Get(resolve.New(options)), options.Names)
}

func newLab(t testing.TB) *lab {
	l := &lab{World: testchain.DeFi(t)}
	list := filepath.Join(t.TempDir(), "tokens.json")
	content := fmt.Sprintf(`{"name":"test","tokens":[{"chainId":31337,"address":%q,"symbol":"LISTED","name":"Listed","decimals":18}]}`, l.Addresses["GOV"])
	if err := os.WriteFile(list, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	pool := must.Get(chain.NewPool(chain.Options{RPC: []string{l.URL}, Offline: true}))
	t.Cleanup(pool.Close)
	l.client, l.explainer = must.Get(pool.Client(t.Context(), "")), newExplainer(resolve.Options{}, list)
	l.simulator = simulate.New(l.explainer)
	l.artifacts = testchain.Compile(t, string(must.Get(os.ReadFile("testdata/Oddities.sol"))))
	return l
}

func (l *lab) deploy(t testing.TB, name string) common.Address {
	return l.Deploy(t, l.artifacts[name].Code)
}

// The faults of the Odd token.
const (
	honest = iota
	takesFee
	lies
	silent
	noReturn
	returnsFalse
	takesAll
	hiddenApproval
)

func (l *lab) odd(t testing.TB, fault int, symbol string) common.Address {
	args := must.Get(abi.Pack(must.Get(abi.ParseTypes("uint8,string")), []any{fault, symbol}))
	return l.Deploy(t, slices.Concat([]byte(l.artifacts["Odd"].Code), args))
}

func message(from, to common.Address, signature string, args ...any) fork.Message {
	return fork.Message{From: from, To: &to, Data: must.Get(abi.MustParse(signature).Pack(args...))}
}

func paying(m fork.Message, wei int64) fork.Message {
	m.Value = big.NewInt(wei)
	return m
}

func (l *lab) mine(t testing.TB, m fork.Message) testchain.Receipt {
	return l.Send(t, testchain.Tx{From: m.From, To: m.To, Data: m.Data})
}

func (l *lab) ready(name string) fork.Message {
	c := l.Calls[slices.IndexFunc(l.Calls, func(c testchain.ReadyCall) bool { return c.Name == name })]
	value, _ := new(big.Int).SetString(c.Value, 10)
	return fork.Message{From: c.From, To: &c.To, Data: c.Data, Value: value, Gas: c.Gas}
}

// outcome is a report with what its sender would be told.
type outcome struct {
	*explain.Report
	t       testing.TB
	summary string
	risks   []explain.Risk
}

func judged(t testing.TB, r *explain.Report, sender common.Address) outcome {
	return outcome{r, t, r.Summary(sender, explain.Future), explain.Risks(r, sender)}
}

func (l *lab) run(t testing.TB, messages ...fork.Message) outcome {
	t.Helper()
	report, err := l.simulator.Run(t.Context(), l.client, messages, simulate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return judged(t, report, messages[0].From)
}

func (o outcome) same(what string, got, want []string) {
	o.t.Helper()
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		o.t.Errorf("%s: got %q, want %q\n%s\n%+v", what, got, want, o.summary, o.risks)
	}
}

func held(holder common.Address, formatted string) string { return holder.Hex() + " " + formatted }

func (o outcome) wantAssets(want ...string) outcome {
	o.t.Helper()
	var got []string
	for _, c := range o.AssetChanges {
		got = append(got, c.Holder+" "+c.Formatted)
	}
	o.same("asset changes", got, want)
	return o
}

// wantApprovals takes "kind spender formatted", with " revoked" or " silent" where that holds.
func (o outcome) wantApprovals(want ...string) outcome {
	o.t.Helper()
	var got []string
	for _, a := range o.Approvals {
		line := a.Kind + " " + a.Spender + " " + a.Formatted
		if a.Revoked {
			line += " revoked"
		}
		if a.Silent {
			line += " silent"
		}
		got = append(got, line)
	}
	o.same("approvals", got, want)
	return o
}

func (o outcome) wantControl(want ...string) outcome {
	o.t.Helper()
	var got []string
	for _, c := range o.Control {
		got = append(got, strings.Join(strings.Fields(c.Kind+" "+c.Role+" "+c.From+" > "+c.To), " "))
	}
	o.same("control", got, want)
	return o
}

// wantAlarms takes the codes of all risks above info, that of an unnamed function apart.
func (o outcome) wantAlarms(want ...string) outcome {
	o.t.Helper()
	var got []string
	for _, r := range o.risks {
		if r.Level != explain.Info && (r.Code != explain.RiskRecoveredABI || len(want) == 0) && !slices.Contains(got, r.Code) {
			got = append(got, r.Code)
		}
	}
	o.same("alarms", got, want)
	return o
}

func (o outcome) wantSummary(parts ...string) outcome {
	o.t.Helper()
	for _, part := range parts {
		if !strings.Contains(o.summary, part) {
			o.t.Errorf("the summary lacks %q: %s", part, o.summary)
		}
	}
	return o
}

func (o outcome) wantDiff(parts ...string) outcome {
	o.t.Helper()
	for _, part := range parts {
		if !slices.ContainsFunc(o.StateDiff, func(c explain.StateChange) bool { return strings.Contains(c.Text, part) }) {
			o.t.Errorf("the state diff lacks %q: %s", part, asJSON(o.StateDiff))
		}
	}
	return o
}

func asJSON(v any) string { return string(must.Get(json.Marshal(v))) }
