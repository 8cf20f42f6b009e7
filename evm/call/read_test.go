package call

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func (l *lab) read(b *Builder, spec Spec, opts ReadOptions) *Reading {
	l.t.Helper()
	r, err := b.Read(l.t.Context(), l.client, spec, opts)
	if err != nil {
		l.t.Fatalf("%v: %v", spec, err)
	}
	return r
}

func TestRead(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	reads := l.deploy("Reads")
	var before hexutil.Uint64
	l.Call(t, &before, "eth_blockNumber")
	l.Send(t, testchain.Tx{From: testchain.Accounts[0], To: new(address(reads)), Data: must.Get(abi.MustParse("bump()").Pack())})
	for _, b := range []*Builder{l.declared, l.recovered} {
		for _, c := range []struct {
			spec Spec
			opts ReadOptions
			want string
		}{
			{to("USDC", "balanceOf", alice), ReadOptions{}, "1234567890123.456789 USDC"},
			{to(l.usdc, "balanceOf(address)", alice), ReadOptions{}, "1234567890123.456789 USDC"},
			{to(l.usdc, "balanceOf(address) returns (uint256)", alice), ReadOptions{}, "1234567890123456789"},
			{to(l.usdc, "symbol"), ReadOptions{}, `"USDC"`},
			{to(reads, "qzxvPlus", "1"), ReadOptions{}, "3"},
			{to(reads, "qzxvPlus", "1"), ReadOptions{Block: chain.AtNumber(uint64(before))}, "2"},
			{to(reads, "bump"), ReadOptions{}, "2"},
			{to(reads, "caller() returns (address)"), ReadOptions{From: bob}, bob},
		} {
			if r := l.read(b, c.spec, c.opts); len(r.Values) != 1 || r.Values[0].Text() != c.want {
				t.Errorf("%v: got %+v, want %s", c.spec, r.Values, c.want)
			}
		}
	}
	for _, fn := range []string{"totalSupply", "totalSupply()", "totalSupply() returns (uint256)"} {
		if _, err := l.recovered.Read(t.Context(), l.client, to(bob, fn), ReadOptions{}); !fault.Is(err, fault.NoContract) {
			t.Errorf("%s of an account: %v", fn, err)
		}
	}
	if r := l.read(l.recovered, to(l.deploy("Token", "USDC", 2), "totalSupply"), ReadOptions{}); r.Values[0].Formatted != "" || !strings.Contains(r.Notes[0], "Look-alike") {
		t.Errorf("a look-alike's balance: %+v %q", r.Values, r.Notes)
	}
	for spec, marked := range map[*Spec]bool{{To: reads, Fn: "qzxvPlus", Args: []string{"1"}}: true, {To: l.usdc, Fn: "decimals"}: false} {
		if r := l.read(l.recovered, *spec, ReadOptions{}); strings.Contains(fmt.Sprint(r.Notes), "inferred") != marked {
			t.Errorf("only return types that bytecode alone vouches for are marked: %s has %q", spec.Fn, r.Notes)
		}
	}
	bare := to(l.deploy("NoDecimals"), "approve(address,uint256) returns (bool)", bob, "1")
	if r := l.read(l.recovered, bare, ReadOptions{}); r.Values == nil || len(r.Values) > 0 || !strings.Contains(r.Notes[0], "no data") {
		t.Errorf("no return value: %+v %q", r.Values, r.Notes)
	}
}

func TestDataThatDoesNotFitIsGivenAsBytes(t *testing.T) {
	word := func(n int) string { return fmt.Sprintf("%064x", n) }
	for _, c := range []struct {
		returns, data string
		guessed, fits bool
	}{
		{"uint256", word(1), true, true},
		{"uint256", word(1) + word(2), true, false},
		{"uint256", word(1) + word(0), true, false},
		{"uint256", word(32) + word(1) + word(0), true, false},
		{"uint256", word(1) + strings.Repeat("00", vyperPadding-32), true, true},
		{"uint256", word(1) + word(2), false, true},
		{"bool", word(2), true, false},
		{"address", strings.Repeat("ff", 32), false, false},
		{"string", word(7), true, false},
		{"", word(0), true, false},
		{"", word(0) + word(0), false, false},
		{"uint256", "abcd", false, false},
	} {
		f := &resolve.Entry{Name: "f", Outputs: must.Get(abi.ParseTypes(c.returns)), Guessed: c.guessed}
		r := &Reading{Call: &Call{Function: f}, Output: common.FromHex(c.data)}
		r.decode()
		if r.Undecoded == c.fits || !c.fits && (r.Values[0].Value != "0x"+c.data || len(r.Notes) == 0) {
			t.Errorf("(%s) from %.70s: %.100v %q", c.returns, c.data, r.Values, r.Notes)
		}
	}
}

func TestARevertedReadGivesTheReason(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	reads := l.deploy("Reads")
	for _, c := range []struct {
		b    *Builder
		spec Spec
		want string
	}{
		{l.recovered, to(reads, "say(string)", "rate limit\n\"x"), `say reverted: "rate limit\n'x"`},
		{l.recovered, to(reads, "divide(uint256)", "0"), "panic 0x12: division by zero"},
		{l.declared, to(reads, "refuse"), "Qzxv(who: " + bob + ", much: 7)"},
		{l.declared, to(reads, "refuse() returns (bool)"), "Qzxv(who: " + bob + ", much: 7)"},
		{l.recovered, to(reads, "refuse()"), bob},
		{l.declared, to(reads, "pull", "USDC"), "ERC20InsufficientAllowance(spender: " + reads + ", allowance: 0, needed: 5)"},
		{l.declared, to(reads, "absent()"), "gave no reason"},
	} {
		_, err := c.b.Read(t.Context(), l.client, c.spec, ReadOptions{From: bob})
		if !fault.Is(err, fault.Reverted) || !strings.Contains(err.Error(), c.want) || fault.From(err).Details.(Revert).Data == "" {
			t.Errorf("%v: got %v, want %s", c.spec, err, c.want)
		}
	}
}

func TestAHugeReplyIsPaged(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	reads := l.deploy("Reads")
	r := l.read(l.declared, to(reads, "many", "10000"), ReadOptions{})
	offset := 0
	for page := 0; offset < 10_000; page++ {
		values, omitted := r.Page(offset, 100_000)
		items := values[0].Value.(abi.Record)[1].Value.([]any)
		if len(must.Get(json.Marshal(values))) > 101_000 || items[0] != common.HexToAddress(fmt.Sprintf("%x", offset)).Hex() {
			t.Fatalf("page %d has %d items, from %v", page, len(items), items[0])
		}
		offset += len(items)
		said := strings.Join(omitted, " ")
		if !strings.Contains(said, "10000") || strings.Contains(said, fmt.Sprintf("offset %d ", offset)) != (offset < 10_000) {
			t.Fatalf("page %d says %s", page, said)
		}
	}
	blob := l.read(l.declared, to(reads, "raw", "0x"+strings.Repeat("ab", 20_000)), ReadOptions{})
	if values, omitted := blob.Page(0, 1000); len(values[0].Value.(string)) > 1000 || !strings.Contains(strings.Join(omitted, " "), "of 20000 bytes") {
		t.Errorf("undecoded bytes: %q", omitted)
	}
}

func TestAGuessIsDroppedAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	proxy := l.deploy("Narrow")
	if got := l.read(l.declared, to(proxy, "qzxv", "1"), ReadOptions{}).Values[0].Value; got != "2" {
		t.Fatalf("got %v", got)
	}
	l.Call(t, nil, "anvil_setCode", proxy, l.artifacts["Wide"].Runtime)
	if got := l.read(l.declared, to(proxy, "qzxv", "1"), ReadOptions{}).Values[0].Value; got != "3" {
		t.Errorf("after the upgrade: %v", got)
	}
}

func TestReadMany(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	reads := l.deploy("Reads")
	specs := []Spec{to("USDC", "decimals"), to(reads, "divide", "0"), to(bob, "decimals"), to(reads, "caller"), to(reads, ""), to(l.dai, "decimals")}
	outcomes, block, err := l.declared.ReadMany(t.Context(), l.client, specs, ReadOptions{From: bob})
	var got []any
	for _, o := range outcomes {
		if o.Err != nil {
			got = append(got, fault.From(o.Err).Code)
		} else {
			got = append(got, o.Values[0].Value)
		}
	}
	if want := "[6 REVERTED NO_CONTRACT " + bob + " INVALID_INPUT 18]"; fmt.Sprint(got) != want || block != chain.AtNumber(6) || err != nil {
		t.Errorf("got %v at block %s, %v", got, block, err)
	}
	if _, _, err := l.declared.ReadMany(t.Context(), l.client, make([]Spec, MaxReads+1), ReadOptions{}); !fault.Is(err, fault.LimitExceeded) {
		t.Errorf("too many reads: %v", err)
	}
}
