package inspect_test

import (
	"encoding/json"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/explain"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/evm/simulate"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
	provider "github.com/chaintool-go/chaintool/provider/inspect"
)

const (
	transfer = "transfer(address,uint256)"
	approve  = "approve(address,uint256)"
	ether    = 1_000_000_000_000_000_000
)

var (
	deployer, alice = testchain.Accounts[0], testchain.Accounts[1]
	stranger        = common.HexToAddress("0xbebebebebebebebebebebebebebebebebebebebe")
	infinite        = common.MaxHash.Big()
	none            common.Address
)

type input = map[string]any

func newKit(t *testing.T, urls ...string) *action.Kit {
	pool := must.Get(chain.NewPool(chain.Options{RPC: urls, Offline: true}))
	t.Cleanup(pool.Close)
	service := must.Get(names.New(names.Options{Pool: pool, Offline: true}))
	resolver := must.Get(resolve.New(resolve.Options{Names: service, Offline: true}))
	explainer := explain.New(resolver, service)
	inspector := inspect.New(resolver, explainer, simulate.New(explainer))
	return must.Get(action.NewKit(action.Options{}, provider.New(pool, call.New(resolver, service), inspector, "")))
}

func encode(signature string, args ...any) []byte {
	return must.Get(abi.MustParse(signature).Pack(args...))
}

func pack(types string, args ...any) []byte {
	return must.Get(abi.Pack(must.Get(abi.ParseTypes(types)), args))
}

func calling(from, to common.Address, data []byte) input {
	in := input{"to": to.Hex(), "calldata": hexutil.Encode(data)}
	if from != none {
		in["from"] = from.Hex()
	}
	return in
}

func packageFile(t *testing.T, path string) []byte {
	return must.Get(os.ReadFile(filepath.Join(testchain.Root(t), "tools/node_modules", path)))
}

// deployArtifact deploys a contract as its own project published it.
func deployArtifact(t *testing.T, node *testchain.Node, path string, args []byte) common.Address {
	var artifact struct{ Bytecode hexutil.Bytes }
	if err := json.Unmarshal(packageFile(t, path), &artifact); err != nil {
		t.Fatal(err)
	}
	return node.Deploy(t, slices.Concat([]byte(artifact.Bytecode), args))
}

func send(t *testing.T, node *testchain.Node, from, to common.Address, data []byte, wei int64) {
	if r := node.Send(t, testchain.Tx{From: from, To: &to, Data: data, Value: (*hexutil.Big)(big.NewInt(wei))}); r.Status != 1 {
		t.Fatalf("the call to %s reverted", to)
	}
}

// signAsAlice returns the 65-byte signature of a hash.
func signAsAlice(hash []byte) []byte {
	signature := must.Get(crypto.Sign(hash, must.Get(crypto.HexToECDSA(testchain.Keys[1][2:]))))
	signature[64] += 27
	return signature
}

type answer struct {
	*inspect.Explanation
	t *testing.T
}

func ask(t *testing.T, kit *action.Kit, in input) answer {
	t.Helper()
	out, err := kit.Run[*inspect.Explanation](t.Context(), "explain_request", in)
	if err != nil {
		t.Fatal(err)
	}
	return answer{out, t}
}

// wantAlarms takes the codes of all risks above info.
func (a answer) wantAlarms(want ...string) answer {
	a.t.Helper()
	var got []string
	for _, r := range a.Risks {
		if r.Level != explain.Info {
			got = append(got, r.Code)
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		a.t.Errorf("alarms %q, want %q\n%s\n%+v", got, want, a.HumanSummary, a.Risks)
	}
	return a
}

func (a answer) wantSummary(parts ...string) answer {
	a.t.Helper()
	for _, part := range parts {
		if !strings.Contains(a.HumanSummary, part) {
			a.t.Errorf("the summary lacks %q: %s", part, a.HumanSummary)
		}
	}
	return a
}

// wantTree takes the calls as "outer(inner inner!)", where ! marks one that fails.
func (a answer) wantTree(want string) answer {
	a.t.Helper()
	var write func(c *inspect.Call) string
	write = func(c *inspect.Call) string {
		s := c.Function
		if c.Success != nil && !*c.Success {
			s += "!"
		}
		var inner []string
		for _, child := range c.Calls {
			inner = append(inner, write(child))
		}
		if len(inner) > 0 {
			s += "(" + strings.Join(inner, " ") + ")"
		}
		return s
	}
	if got := write(a.Call); got != want {
		a.t.Errorf("calls %s, want %s\n%s", got, want, a.HumanSummary)
	}
	return a
}

func asJSON(v any) string { return string(must.Get(json.Marshal(v))) }
