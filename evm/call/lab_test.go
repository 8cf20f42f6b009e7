package call

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

//go:embed testdata/Contracts.sol
var source string

var alice, bob = testchain.Accounts[0].Hex(), testchain.Accounts[1].Hex()

// lab is a chain with the listed tokens USDC (6 decimals), DAI and WETH, and two that share the symbol TWIN.
type lab struct {
	*testchain.Node
	t         *testing.T
	artifacts map[string]testchain.Artifact
	pool      *chain.Pool
	client    *chain.Client
	names     *names.Service

	usdc, dai, weth, twin string
	// declared has the contracts' ABIs, and recovered only their bytecode.
	declared, recovered *Builder
}

func newLab(t *testing.T) *lab {
	l := &lab{Node: testchain.Anvil(t), t: t, artifacts: testchain.Compile(t, source)}
	l.pool = must.Get(chain.NewPool(chain.Options{RPC: []string{l.URL}, Offline: true}))
	t.Cleanup(l.pool.Close)
	l.client = must.Get(l.pool.Client(t.Context(), ""))

	var tokens []string
	list := func(symbol string, decimals int) string {
		address := l.deploy("Token", symbol, decimals)
		tokens = append(tokens, fmt.Sprintf(`{"chainId":31337,"address":%q,"symbol":%q,"name":"Listed %d","decimals":%d}`, address, symbol, len(tokens), decimals))
		return address
	}
	l.usdc, l.dai, l.weth, l.twin = list("USDC", 6), list("DAI", 18), list("WETH", 18), list("TWIN", 2)
	list("TWIN", 4)
	dir := t.TempDir()
	write := func(name, content string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	l.names = must.Get(names.New(names.Options{Pool: l.pool, Offline: true, TokenLists: []string{write("list", `{"name":"test","tokens":[`+strings.Join(tokens, ",")+`]}`)}}))
	for name, a := range l.artifacts {
		write(name+".json", fmt.Sprintf(`{"abi":%s,"deployedBytecode":%q}`, a.ABI, a.Runtime))
	}
	l.declared, l.recovered = l.builder(resolve.SuppliedABI{Path: dir}), l.builder()
	return l
}

func (l *lab) builder(supplied ...resolve.SuppliedABI) *Builder {
	return New(must.Get(resolve.New(resolve.Options{Names: l.names, Offline: true, ABIs: supplied})), l.names)
}

func (l *lab) deploy(name string, args ...any) string {
	var params []abi.Param
	for _, e := range must.Get(abi.Parse(l.artifacts[name].ABI)) {
		if e.Kind == abi.Constructor {
			params = e.Inputs
		}
	}
	return l.Deploy(l.t, slices.Concat([]byte(l.artifacts[name].Code), must.Get(abi.Pack(params, args)))).Hex()
}

func address(hex string) common.Address { return common.HexToAddress(hex) }

func to(contract, fn string, args ...string) Spec { return Spec{To: contract, Fn: fn, Args: args} }

// converts checks the values of a call's conversions, in order, and that the calldata holds them.
func (l *lab) converts(b *Builder, spec Spec, want ...string) {
	l.t.Helper()
	c, err := b.Build(l.t.Context(), l.client, spec, chain.BlockRef{})
	if err != nil {
		l.t.Errorf("%v: %v", spec, err)
		return
	}
	var got []string
	decoded := fmt.Sprint(c.To, c.Value)
	if c.Function != nil {
		decoded += fmt.Sprint(must.Get(abi.Unpack(c.Function.Inputs, c.Data[4:])))
	}
	for _, conversion := range c.Conversions {
		if got = append(got, conversion.Value); !strings.Contains(decoded, conversion.Value) {
			l.t.Errorf("%v: %s is not in the call %s", spec, conversion.Value, decoded)
		}
	}
	if !slices.Equal(got, want) {
		l.t.Errorf("%v: converted to %v, want %v", spec, got, want)
	}
}

func (l *lab) refuses(b *Builder, spec Spec, why string) {
	l.t.Helper()
	if _, err := b.Build(l.t.Context(), l.client, spec, chain.BlockRef{}); err == nil || !strings.Contains(err.Error(), why) {
		l.t.Errorf("%v: got %v, want a refusal with %q", spec, err, why)
	}
}

func e18(whole string) string { return whole + strings.Repeat("0", 18) }
