package registry_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"pgregory.net/rapid"

	"github.com/chaintool-go/chaintool/contracts"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/registry"
	"github.com/chaintool-go/chaintool/evm/registry/registrytest"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/store"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

var alice, mallory = testchain.Accounts[1], testchain.Accounts[2]

var kinds = map[string]func(testchain.TB, *testchain.Node) *registrytest.Registry{
	"extended": registrytest.Extended, "original": registrytest.Original,
}

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "8", "rapid.steps": "20", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	os.Exit(m.Run())
}

func service(t *testing.T, url string, cache store.Store, sources ...registry.Source) *registry.Service {
	pool := must.Get(chain.NewPool(chain.Options{RPC: []string{url}, Offline: true}))
	s := must.Get(registry.New(registry.Options{Pool: pool, Store: cache, Sources: sources}))
	t.Cleanup(s.Close)
	return s
}

func open(t *testing.T, url string, cache store.Store, address common.Address, registrants ...string) *registry.Registry {
	return must.Get(service(t, url, cache, registry.Source{Address: address.Hex(), Registrants: registrants}).Open(t.Context(), ""))
}

func names(tools []*registry.Tool) (names []string) {
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return names
}

func live(t *testing.T, r *registry.Registry) []string {
	return names(must.Get(r.Fresh(t.Context())).Tools(nil))
}

func TestFollowsThroughReorganisations(t *testing.T) {
	node := testchain.Anvil(t)
	for kind, deploy := range kinds {
		t.Run(kind, func(t *testing.T) {
			serial := 0
			rapid.Check(t, func(rt *rapid.T) {
				type branch struct {
					id    string
					model []string
				}
				var model []string // a retired tool has no name
				var branches []branch
				deployed, cache := deploy(t, node), store.Memory()
				client := open(t, node.URL, cache, deployed.Address)
				fresh := func() registrytest.Entry { serial++; return registrytest.Named(fmt.Sprint(serial), alice) }
				pick := func(rt *rapid.T) int {
					i := rapid.IntRange(0, len(model)).Draw(rt, "index")
					if kind == "original" || i == len(model) || model[i] == "" {
						return -1
					}
					return i
				}
				check := func(rt *rapid.T) {
					want := slices.DeleteFunc(slices.Clone(model), func(name string) bool { return name == "" })
					if got := live(t, client); !slices.Equal(got, want) {
						rt.Fatalf("the client has %q, the chain %q", got, want)
					}
				}
				register := func(*rapid.T) {
					e := fresh()
					deployed.Register(alice, e)
					model = append(model, e.Name)
				}
				rt.Repeat(map[string]func(*rapid.T){
					"register": register,
					"update": func(rt *rapid.T) {
						if i, e := pick(rt), fresh(); i >= 0 {
							deployed.Write(alice, deployed.UpdateData(i, e))
							model[i] = e.Name
						}
					},
					"retire": func(rt *rapid.T) {
						if i := pick(rt); i >= 0 {
							deployed.Write(alice, deployed.RetireData(i))
							model[i] = ""
						}
					},
					"branch": func(rt *rapid.T) {
						b := branch{model: slices.Clone(model)}
						node.Call(t, &b.id, "evm_snapshot")
						branches = append(branches, b)
						register(rt)
					},
					"reorganise": func(rt *rapid.T) {
						if len(branches) > 0 {
							check(rt)
							i := rapid.IntRange(0, len(branches)-1).Draw(rt, "branch")
							node.Call(t, nil, "evm_revert", branches[i].id)
							model, branches = branches[i].model, branches[:i]
							for range rapid.IntRange(0, 2).Draw(rt, "replacements") {
								register(rt)
							}
						}
					},
					"restart": func(*rapid.T) { client = open(t, node.URL, cache, deployed.Address) },
					"check":   check,
				})
				check(rt)
			})
		})
	}
}

func TestIndexesOnceThenFollows(t *testing.T) {
	node := testchain.Anvil(t, "--disable-block-gas-limit")
	proxy := testchain.Slow(t, node.URL, "--plain", "--delay-ms", "10")
	entries := registrytest.Sample(300)
	for kind, deploy := range kinds {
		t.Run(kind, func(t *testing.T) {
			deployed, cache := deploy(t, node), store.Memory()
			deployed.RegisterAll(entries[:100])
			var beforeTheRest string
			node.Call(t, &beforeTheRest, "evm_snapshot")
			deployed.RegisterAll(entries[100:])
			client := open(t, proxy.URL, cache, deployed.Address)
			costs := func(step string, tools, mostCalls int) {
				t.Helper()
				proxy.Reset(t)
				got := live(t, client)
				if stats := proxy.Stats(t); len(got) != tools || stats.RPCCalls > mostCalls || stats.ByMethod["eth_getLogs"] > 0 {
					t.Errorf("%s: %d tools, for %+v", step, len(got), stats)
				}
			}
			costs("first index", 300, map[string]int{"extended": 8, "original": 700}[kind])
			costs("no change", 300, 5) // one is the chain id, which rides with every read of the head
			deployed.Register(alice, registrytest.Named("late", alice))
			client = open(t, proxy.URL, cache, deployed.Address)
			costs("a new process, and one more tool", 301, 16)

			node.Call(t, nil, "evm_revert", beforeTheRest)
			deployed.RegisterAll(entries[:250])
			if got := live(t, client); len(got) != 350 || got[99] != entries[99].Name || got[100] != entries[0].Name {
				t.Errorf("after a deep reorganisation: %d tools", len(got))
			}
		})
	}
}

func TestRecentFindsANewToolUnasked(t *testing.T) {
	node := testchain.Anvil(t)
	deployed := registrytest.Extended(t, node)
	client := open(t, testchain.Slow(t, node.URL, "--delay-ms", "20").URL, store.Memory(), deployed.Address)
	must.Get(client.Recent(t.Context()))
	deployed.Register(alice, registrytest.Named("new", alice))
	// No view is older than six seconds, however busy the machine.
	for registered := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		overdue := time.Since(registered) > 6*time.Second
		if len(must.Get(client.Recent(t.Context())).Tools(nil)) == 1 {
			return
		} else if overdue {
			t.Fatal("the tool was not found")
		}
	}
}

func TestChosenRegistrants(t *testing.T) {
	node := testchain.Anvil(t)
	for kind, deploy := range kinds {
		deployed := deploy(t, node)
		deployed.Register(alice, registrytest.Named("genuine", mallory))
		deployed.Register(mallory, registrytest.Named("claims to be Alice's", alice))
		deployed.RegisterAll([]registrytest.Entry{registrytest.Named("relayed for the first account", alice)})
		client := open(t, node.URL, store.Memory(), deployed.Address, alice.Hex(), testchain.Accounts[0].Hex())
		live(t, client)
		deployed.Register(alice, registrytest.Named("later", alice))
		view := must.Get(client.Fresh(t.Context()))
		if got := names(view.Tools(nil)); !slices.Equal(got, []string{"genuine", "later"}) || view.Counts().Hidden != 2 {
			t.Errorf("%s: admitted %q", kind, got)
		}
		if _, err := view.Tool(1); !fault.Is(err, fault.Forbidden) {
			t.Errorf("%s: a hidden tool by index: %v", kind, err)
		}
		if kind == "extended" {
			deployed.Write(mallory, deployed.UpdateData(0, registrytest.Named("rewritten", mallory)))
			if got := live(t, client); !slices.Equal(got, []string{"later"}) {
				t.Errorf("after an update by another account: %q", got)
			}
		}
	}
}

func TestOddEntriesHarmNoOther(t *testing.T) {
	// The node's cap on a call is less than one page of these entries needs, and than a huge one does.
	node := testchain.Anvil(t)
	for kind, deploy := range kinds {
		node.Call(t, nil, "evm_setBlockGasLimit", "0x1c9c380")
		deployed := deploy(t, node)
		odd, huge := registrytest.Named("\xff\xfe", alice), registrytest.Named("huge", alice)
		odd.Categories, odd.ABITypes = []string{"DeFi", "defi", "defi", "\x01\xff", ""}, []string{"fffffffff"}
		huge.Desc = strings.Repeat("x", 20_000)
		// The huge ones fill the first batch that the original is read in.
		for _, e := range append(slices.Repeat([]registrytest.Entry{huge}, 8), odd, registrytest.Named("plain", alice)) {
			deployed.Register(alice, e)
		}
		node.Call(t, nil, "evm_setBlockGasLimit", "0xf4240")
		node.Call(t, nil, "evm_mine")
		view := must.Get(open(t, node.URL, store.Memory(), deployed.Address).Fresh(t.Context()))
		if got := names(view.Tools(nil)); !slices.Equal(got, []string{odd.Name, "plain"}) || view.Counts().Unreadable != 8 {
			t.Errorf("%s: tools %q, %+v", kind, got, view.Counts())
		}
		categories, counts := view.Categories()
		if len(categories) != 4 || counts["defi"] != 1 || !strings.HasPrefix(categories[1], "0x01ff00") || len(view.Tools([]string{"DEFI", categories[1]})) != 1 {
			t.Errorf("%s: categories %v", kind, counts)
		}
	}
}

func TestSources(t *testing.T) {
	node := testchain.Anvil(t, "--chain-id", "84532")
	preset := must.Get(service(t, node.URL, store.Memory()).Open(t.Context(), ""))
	if _, err := preset.Fresh(t.Context()); preset.Address.Hex() != "0x5d29f6180A7a3D02623c1F74e4244C53beAA1c53" || !fault.Is(err, fault.NoContract) {
		t.Errorf("the preset is %s, and where it has no code: %v", preset.Address, err)
	}
	other := open(t, node.URL, store.Memory(), node.Deploy(t, contracts.Adder.Artifact().Creation()))
	if _, err := other.Fresh(t.Context()); !fault.Is(err, fault.NoContract) {
		t.Errorf("a contract that is no registry: %v", err)
	}
	if _, err := service(t, testchain.Anvil(t).URL, store.Memory()).Open(t.Context(), ""); !fault.Is(err, fault.NotFound) {
		t.Errorf("a chain with no registry: %v", err)
	}
	for _, bad := range []registry.Source{{}, {Address: "0x12"}, {Address: registry.Preset, Registrants: []string{"alice"}}} {
		if _, err := registry.New(registry.Options{Sources: []registry.Source{bad}}); !fault.Is(err, fault.InvalidConfig) {
			t.Errorf("%+v: %v", bad, err)
		}
	}
}

func TestSearch(t *testing.T) {
	node := testchain.Anvil(t)
	deployed := registrytest.Extended(t, node)
	deployed.RegisterAll([]registrytest.Entry{
		{Name: "Book", Desc: "The address book of the team", Categories: []string{"misc"}, ABITypes: []string{"function lookUp(string)"}},
		{Name: "Add", Desc: "Sums the two numbers", Categories: []string{"math"}, ABITypes: []string{"function add(int256,int256)"}, Target: alice},
		{Name: "Tea Token", Desc: "茶叶代币, the Überweisung", Categories: []string{"defi"}, ABITypes: []string{"function balanceOf(address)"}},
	})
	view := must.Get(open(t, node.URL, store.Memory(), deployed.Address).Fresh(t.Context()))
	for query, want := range map[string]string{
		"add": "Add,Book", "add the numbers": "Add,Book,Tea Token", "TOKENS": "Tea Token", "balance": "Tea Token", "balanceof": "Tea Token",
		"math": "Add", "summing": "Add", "balancing": "Tea Token", "strings": "", "代币": "Tea Token", "überweisung": "Tea Token", "": "Book,Add,Tea Token", "ken": "", "?!": "", alice.Hex(): "Add",
	} {
		if got := strings.Join(names(must.Get(view.Search(query, nil))), ","); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
	if got := names(must.Get(view.Search("the", []string{"defi"}))); !slices.Equal(got, []string{"Tea Token"}) {
		t.Errorf("within a category: %q", got)
	}
}
