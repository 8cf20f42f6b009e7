package contracts_test

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"pgregory.net/rapid"

	"github.com/chaintool-go/chaintool/contracts"
	"github.com/chaintool-go/chaintool/evm/registry/registrytest"
	"github.com/chaintool-go/chaintool/internal/demo"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

var admin, alice, bob = testchain.Accounts[0], testchain.Accounts[1], testchain.Accounts[2]

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "12", "rapid.steps": "12", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	os.Exit(m.Run())
}

func geth(t *testing.T) *testchain.Node {
	chain, err := demo.Start(demo.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = chain.Close() })
	return &testchain.Node{URL: chain.URL}
}

// try returns what a call returns, or the node's error, which holds the revert data.
func try(r *registrytest.Registry, from common.Address, data []byte) (hexutil.Bytes, string) {
	var out hexutil.Bytes
	if err := r.Try(&out, "eth_call", testchain.Tx{From: from, To: &r.Address, Data: data}, "latest"); err != nil {
		return nil, err.Error()
	}
	return out, ""
}

func refuses(t testchain.TB, r *registrytest.Registry, from common.Address, data []byte, customError string) {
	t.Helper()
	if _, failure := try(r, from, data); !strings.Contains(failure, hexutil.Encode(crypto.Keccak256([]byte(customError))[:4])) {
		t.Fatalf("the call %x gave %q, want %s", data[:4], failure, customError)
	}
}

func TestArtifactsAreOfTheSources(t *testing.T) {
	files, _ := filepath.Glob("*.sol")
	hash := sha256.New()
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		hash.Write(source)
	}
	if got := contracts.Registry.Artifact().SourceHash; got != fmt.Sprintf("%x", hash.Sum(nil)) {
		t.Error("the artifacts are stale: run go generate ./contracts")
	}
}

func TestHasTheDeployedInterface(t *testing.T) {
	parsed, ids := contracts.Registry.Artifact().ABI, ""
	for _, method := range parsed.Methods {
		ids += fmt.Sprintf("%x ", method.ID)
	}
	for _, failure := range parsed.Errors {
		ids += fmt.Sprintf("%x ", failure.ID[:4])
	}
	for _, event := range parsed.Events {
		ids += fmt.Sprintf("%x ", event.ID)
	}
	const deployed = `564e7873 d285af53 932ea7b1 46994919 5e08f94d 7f90e70c afeebefd ef8ee021 887be36d 8da5cb5b f2fde38b 715018a6
		b4120f14 ae7493db 6eb00462 fa93cd2a 118cdaa7 1e4fbdf7
		4ffd586bfa5bafcd529c420c55e3b3ee10c1be5f4e8bfa52cf7e396e9986b116 6d161e1a01700d06f35f468bcfbe1104e92980380656e034e6faaab354c5d207`
	for id := range strings.FieldsSeq(deployed) {
		if !slices.Contains(strings.Fields(ids), id) {
			t.Errorf("%s is missing", id)
		}
	}
}

var categories = []string{"defi", "math", "DeFi", "\xff\x00x"}

func entry(t *rapid.T, wellFormed bool) registrytest.Entry {
	least, abitypes := 1, []string{"function add(int256,int256)", "fffffff!"}
	if !wellFormed {
		least, abitypes = 0, append(abitypes, "f(uint)", "event Added()")
	}
	return registrytest.Entry{
		Name:       rapid.StringN(0, 40, -1).Draw(t, "name"),
		Desc:       rapid.StringN(0, 80, -1).Draw(t, "desc"),
		ABITypes:   rapid.SliceOfN(rapid.SampledFrom(abitypes), least, 3).Draw(t, "abitypes"),
		Categories: rapid.SliceOfNDistinct(rapid.SampledFrom(categories), least, 3, rapid.ID).Draw(t, "categories"),
		Target:     rapid.SampledFrom(testchain.Accounts).Draw(t, "target"),
		Owner:      rapid.SampledFrom([]common.Address{alice, bob}).Draw(t, "owner"),
	}
}

func TestAnswersOldCallersAsTheOriginalDoes(t *testing.T) {
	node := geth(t)
	rapid.Check(t, func(rt *rapid.T) {
		ours, original := registrytest.Extended(t, node), registrytest.Original(t, node)
		same := func(data []byte) (succeeds bool) {
			got, gotFailure := try(ours, alice, data)
			want, wantFailure := try(original, alice, data)
			if !bytes.Equal(got, want) || gotFailure != wantFailure {
				rt.Fatalf("%x gives %s %s, and on the original %s %s", data[:4], got, gotFailure, want, wantFailure)
			}
			return gotFailure == ""
		}
		for range 6 {
			if data := ours.RegisterData(entry(rt, rapid.Bool().Draw(rt, "well formed"))); same(data) {
				got, want := ours.Write(alice, data).Logs, original.Write(alice, data).Logs
				for i := range want {
					want[i].Address = ours.Address
				}
				if !reflect.DeepEqual(got, want) {
					rt.Fatalf("logs %v, and on the original %v", got, want)
				}
			}
		}
		words := registrytest.Words(categories...)
		same(ours.Calldata("getAllTools"))
		same(ours.Calldata("getRegisteredCategories"))
		for name, method := range contracts.Registry.Artifact().ABI.Methods {
			switch method.Sig {
			case "getToolsByCategories(bytes32[])":
				same(ours.Calldata(name, words))
			case "getToolsByCategories(bytes32)", "getToolsByCategory(bytes32)":
				same(ours.Calldata(name, words[0]))
			}
		}
		for i := range int64(7) {
			same(ours.Calldata("getTool", big.NewInt(i)))
			same(ours.Calldata("getDescriptions", []*big.Int{big.NewInt(0), big.NewInt(i)}))
			same(ours.Calldata("toolIdxsByCategory", words[1], big.NewInt(i)))
		}
	})
}

type tool struct {
	Idx           *big.Int
	Name, Desc    string
	Abitypes      []string
	Categories    [][32]byte
	Target, Owner common.Address
}

type record struct {
	Tool               tool
	Registrant, Author common.Address
	Retired            bool
}

func TestKeepsToItsModel(t *testing.T) {
	node, parsed := geth(t), contracts.Registry.Artifact().ABI
	rapid.Check(t, func(rt *rapid.T) {
		r := registrytest.Extended(t, node)
		read := func(function string, args ...any) string {
			out, _ := try(r, admin, r.Calldata(function, args...))
			values, err := parsed.Unpack(function, out)
			if err != nil {
				rt.Fatal(err)
			}
			return fmt.Sprint(values[0])
		}
		var model []record
		asTool := func(i int, e registrytest.Entry) tool {
			return tool{big.NewInt(int64(i)), e.Name, e.Desc, e.ABITypes, registrytest.Words(e.Categories...), e.Target, e.Owner}
		}
		sender := rapid.SampledFrom([]common.Address{admin, alice, bob})
		// change sends data if the model allows it, and otherwise checks that it is refused.
		change := func(rt *rapid.T, i int, from common.Address, data []byte) bool {
			switch {
			case i == len(model):
				refuses(rt, r, from, data, "OutOfBounds()")
			case from != model[i].Tool.Owner:
				refuses(rt, r, from, data, "NotToolOwner(address)")
			case model[i].Retired:
				refuses(rt, r, from, data, "Retired(uint256)")
			default:
				r.Write(from, data)
				return true
			}
			return false
		}
		rt.Repeat(map[string]func(*rapid.T){
			"register": func(rt *rapid.T) {
				e, from := entry(rt, true), sender.Draw(rt, "from")
				r.Register(from, e)
				model = append(model, record{Tool: asTool(len(model), e), Registrant: from, Author: from})
			},
			"update": func(rt *rapid.T) {
				e, i := entry(rt, true), rapid.IntRange(0, len(model)).Draw(rt, "index")
				if change(rt, i, e.Owner, r.UpdateData(i, e)) {
					model[i].Tool, model[i].Author = asTool(i, e), e.Owner
				}
			},
			"retire": func(rt *rapid.T) {
				if i := rapid.IntRange(0, len(model)).Draw(rt, "index"); change(rt, i, sender.Draw(rt, "from"), r.RetireData(i)) {
					model[i].Retired = true
				}
			},
			"": func(rt *rapid.T) {
				offset, limit := rapid.IntRange(0, len(model)+1).Draw(rt, "offset"), rapid.IntRange(0, 4).Draw(rt, "limit")
				page := model[min(offset, len(model)):min(offset+limit, len(model))]
				if got := read("getRecords", big.NewInt(int64(offset)), big.NewInt(int64(limit))); got != fmt.Sprint(page) || read("toolCount") != fmt.Sprint(len(model)) {
					rt.Fatalf("page = %s, want %v", got, page)
				}
				var live []tool
				category := registrytest.Words(rapid.SampledFrom(categories).Draw(rt, "category"))[0]
				listed := read("getToolsByCategory", category)
				for _, m := range model {
					want := 0
					if !m.Retired {
						if live = append(live, m.Tool); slices.Contains(m.Tool.Categories, category) {
							want = 1
						}
					}
					if got := strings.Count(listed, fmt.Sprint(m.Tool)); got != want {
						rt.Fatalf("tool %d is listed %d times, want %d", m.Tool.Idx, got, want)
					}
				}
				if got := read("getAllTools"); got != fmt.Sprint(live) {
					rt.Fatalf("all = %s, want %v", got, live)
				}
			},
		})
	})
}

func TestAllowList(t *testing.T) {
	node := geth(t)
	r, allowList := registrytest.Extended(t, node), contracts.AllowList.Artifact()
	r.Address = node.Deploy(t, contracts.AllowListRegistry.Artifact().Creation([]common.Address{alice}))
	list := *r
	authorizer, _ := try(r, admin, r.Calldata("authorizer"))
	list.Address = common.BytesToAddress(authorizer)
	refuses(t, r, alice, r.Calldata("setAuthorizer", list.Address), "OwnableUnauthorizedAccount(address)")

	e := registrytest.Named("tool", alice)
	refuses(t, r, bob, r.RegisterData(e), "NotAuthorized(address)")
	refuses(t, &list, bob, allowList.Calldata("setAllowed", bob, true), "OwnableUnauthorizedAccount(address)")
	r.Register(alice, e)

	// An owner who is taken off the list can still withdraw a tool, but not rewrite it.
	list.Write(admin, allowList.Calldata("setAllowed", alice, false))
	refuses(t, r, alice, r.UpdateData(0, e), "NotAuthorized(address)")
	r.Write(alice, r.RetireData(0))

	refuses(t, r, admin, r.Calldata("transferOwnership", common.Address{}), "OwnableInvalidOwner(address)")
	r.Write(admin, r.Calldata("transferOwnership", bob))
	r.Write(bob, r.Calldata("setAuthorizer", common.Address{}))
	r.Register(alice, e)
}
