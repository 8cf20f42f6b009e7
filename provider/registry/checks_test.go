package registry_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/evm/registry/registrytest"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/provider/registry"
)

func (w *world) checks(index int) string {
	var checks []string
	for _, f := range run[registry.ByIndexOutput](w, "get_chaintool_by_index", fields{"toolIndex": index}).Tool.Functions {
		checks = append(checks, string(f.Check))
	}
	return strings.Join(checks, " ")
}

func TestFalseEntryDoesNotDisplaceATrueOne(t *testing.T) {
	w := newWorld(t, registrytest.Extended)
	w.register("Squatter", w.Token, "function decimals(uint256)", "function totalSupply() view returns (bool)",
		"function transferFrom(address to, address from, uint256 amount)")
	w.register("Token", w.Token, "function decimals() view returns (uint8)", "function totalSupply() external view returns (uint256)",
		"function transferFrom(address src, address dst, uint256 wad)")
	for ref, args := range map[string][]any{
		"decimals": nil, "totalSupply": nil, "function totalSupply() view returns (uint)": nil, "transferFrom": {w.Adder, w.Adder, 0},
	} {
		if got := run[registry.UseOutput](w, "use_chaintool", fields{"target": w.Token, "abitype": ref, "toolArgs": args}); got.ToolIndex != 1 {
			t.Errorf("%s is taken from tool %d", ref, got.ToolIndex)
		}
	}
	// Results that were only recovered are no ground for a mark.
	if got := w.checks(0) + ", " + w.checks(1); got != "missing ok differs, ok ok ok" {
		t.Errorf("checks: %s", got)
	}
	listed := run[registry.ToolList](w, "get_chaintools_by_category", fields{"check": true}).Tools
	want := []string{"abitypes [0] are missing from the target's code", "abitypes [2] differ from the code in names or results"}
	if !slices.Equal(listed[0].Problems, want) || listed[1].Problems != nil {
		t.Errorf("listed %+v", listed)
	}

	path := filepath.Join(t.TempDir(), "token.abi")
	if err := os.WriteFile(path, []byte("function totalSupply() view returns (uint256)"), 0o600); err != nil {
		t.Fatal(err)
	}
	w.use(w.deployed.Address, func(cfg *chaintool.Config) { cfg.ABIs = []chaintool.ABIConfig{{Path: path, Address: w.Token.Hex()}} })
	if got := w.checks(0); strings.Fields(got)[1] != "differs" {
		t.Errorf("with declared results, checks: %s", got)
	}
}

func TestDeclaredResultsComeBeforeGuessedOnes(t *testing.T) {
	w := newWorld(t, registrytest.Extended)
	w.register("Silent", w.Adder, "function add(int256,int256)")
	sum := fields{"target": w.Adder, "abitype": "add", "toolArgs": []int{2, -5}}
	if got := run[registry.UseOutput](w, "use_chaintool", sum); !strings.Contains(strings.Join(got.Notes, ""), "a guess") {
		t.Errorf("guessed results have the notes %q", got.Notes)
	}
	w.register("Declared", w.Adder, "function add(int256,int256) pure returns (int256)")
	if got := run[registry.UseOutput](w, "use_chaintool", sum); got.ToolIndex != 1 || got.Values[0].Value != "-3" || got.Notes != nil {
		t.Errorf("sum = %+v", got)
	}
}

func TestOnlyEvidenceMakesAViewALie(t *testing.T) {
	const source = `pragma solidity ^0.8.0;
		contract Views {
			uint256 n;
			event Seen();
			function idle() external pure {}
			function bump() external returns (uint256) { return ++n; }
			function shout() external { emit Seen(); }
			function poke(address a) external { (bool ok,) = a.call(""); require(ok); }
		}`
	w := newWorld(t, registrytest.Extended)
	w.register("Views", w.deployed.Deploy(t, testchain.Compile(t, source)["Views"].Code),
		"function idle() pure", "function bump() view returns (uint256)", "function shout() view", "function poke(address) view")
	if got := w.checks(0); got != "unconfirmed writes writes writes" {
		t.Errorf("checks: %s", got)
	}
}

func TestWritesTakeBeforeAndExpect(t *testing.T) {
	w := newWorld(t, registrytest.Extended)
	w.register("Bank", w.PiggyBank, "function deposit(uint256 amount)")
	run[registry.LoadOutput](w, "load_chaintool", fields{"toolIndex": 0})
	const deposit = "tool_1337_0_deposit"
	fix := run[registry.UseOutput](w, deposit, fields{"amount": 5}).Fix
	if fixed := run[registry.UseOutput](w, deposit, fields{"amount": 5, "before": fix.Before}); !fixed.OK || len(fixed.Before) != 1 {
		t.Errorf("with its fix: %+v", fixed.Result)
	}
	w.refuses(deposit, fields{"amount": 5, "before": []fields{{"too": w.Token}}}, fault.InvalidInput)

	over := run[registry.UseOutput](w, "use_chaintool", fields{
		"target": w.PiggyBank, "abitype": "deposit", "toolArgs": []int{5}, "before": fix.Before,
		"expect": fields{"spendAtMost": []fields{{"asset": w.Token, "amount": "4"}}},
	})
	if over.Refusal == nil || over.Refusal.Code != prepare.BreaksExpect {
		t.Errorf("over the expectation: %+v", over.Result)
	}
}

func TestUpdateKeepsCategoriesAsTheyAre(t *testing.T) {
	w := newWorld(t, registrytest.Extended)
	e := w.entry("Add", w.Adder, "function add(int256,int256)")
	e.Categories = []string{"DeFi", "\xff\xfe"}
	w.deployed.Register(w.Friend.Address, e)
	e.Desc = "new"
	update := run[registry.RegisterOutput](w, "register_chaintool", fields{"toolIndex": 0, "target": w.Adder, "desc": e.Desc, "from": w.Friend.Address})
	if want := hexutil.Encode(w.deployed.UpdateData(0, e)); update.UnsignedTx.Data != want {
		t.Errorf("the update is\n%s, want\n%s", update.UnsignedTx.Data, want)
	}
}
