package resolve

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/text/encoding/unicode"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/store"
)

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSuppliedFolder(t *testing.T) {
	t.Parallel()
	l, dir, shared := newLab(t), t.TempDir(), store.Memory()
	owned, user := l.artifacts["OwnedCoin"], l.artifacts["LibraryUser"]
	write(t, dir, "Proxies.sol/OwnedCoin.json", fmt.Sprintf(`{"abi":%s,"deployedBytecode":{"object":%q,"immutableReferences":{}},
		"metadata":{"output":{"userdoc":{"notice":"Has immutables."}}}}`, owned.ABI, owned.Runtime))
	unlinked := strings.ReplaceAll(user.Runtime.String(), "73"+strings.Repeat("0", 40), "73__$"+strings.Repeat("a", 34)+"$__")
	write(t, dir, "contracts/U.sol/U.json", fmt.Sprintf(`{"contractName":"LibraryUser","abi":%s,"deployedBytecode":%q}`, user.ABI, unlinked))
	write(t, dir, "I.sol/I.json", `{"abi":[],"deployedBytecode":{"object":"0x"}}`)
	write(t, dir, "broken.json", `{"abi":`)
	r := offline(Options{Store: shared, ABIs: []SuppliedABI{{Path: dir}}})

	address := l.deploy("OwnedCoin")
	if c := l.resolve(r, l.place(minimal, address)); fmt.Sprint(c.Provenance) != "{supplied supplied []}" || c.Name != "OwnedCoin" || c.Doc != "Has immutables." {
		t.Errorf("a Foundry artifact: %+v", c)
	}
	linked := l.place(strings.ReplaceAll(user.Runtime.String(), "73"+strings.Repeat("0", 40), "73<A>"), address)
	if c := l.resolve(r, linked); c.Provenance.Confidence != Supplied || c.Name != "LibraryUser" || !strings.Contains(unlinked, "__$") {
		t.Errorf("a Hardhat artifact: %+v", c)
	}
	if c := l.resolve(r, l.deploy("UnguardedCoin")); c.Provenance.Source != SourceBytecode {
		t.Errorf("other code was matched: %+v", c.Provenance)
	}
	if c := l.resolve(offline(Options{Store: shared}), address); c.Provenance.Source != SourceBytecode {
		t.Errorf("a supplied ABI reached the shared store: %+v", c.Provenance)
	}
	counter := l.artifacts["Counter"]
	write(t, dir, "Counter.json", fmt.Sprintf(`{"abi":%s,"evm":{"deployedBytecode":{"object":%q}}}`, counter.ABI, common.Bytes2Hex(counter.Runtime)))
	if c := l.resolve(r, l.deploy("Counter")); c.Provenance.Confidence != Supplied {
		t.Errorf("a new build was not seen: %+v", c.Provenance)
	}
}

func TestSuppliedFile(t *testing.T) {
	t.Parallel()
	l, sourcify := newLab(t), newFakeSource(t)
	coin, twin, other := l.deploy("Coin"), l.deploy("Coin"), l.deploy("Synth")
	proxy := l.proxyTo(twin)
	utf16 := must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("function transfer(address mine, uint256 own) returns (bool)\r\n"))
	path := write(t, t.TempDir(), "Mine.txt", utf16)
	sourcify.serve(other, sourcifyFound(l.artifacts["Synth"].ABI, "Synth"))
	r := offline(Options{SourcifyURL: sourcify.URL, ABIs: []SuppliedABI{
		{Path: path, Address: coin.Hex()}, {Path: path, Address: proxy.Hex(), Chain: 31337},
		{Path: path, Address: twin.Hex(), Chain: 1}, {Path: path, Address: other.Hex()},
	}})
	for address, want := range map[common.Address]Confidence{coin: Supplied, proxy: Supplied, twin: Named, other: Verified} {
		c := l.resolve(r, address)
		f := function(c, transfer)
		if c.Provenance.Confidence != want || f.Confidence != want || (f.Inputs[0].Name == "mine") != (want == Supplied) || !offers(c, "symbol()") {
			t.Errorf("want %s: %v, %s", want, c.Provenance, f)
		}
	}
}

func TestBadSuppliedABIs(t *testing.T) {
	dir := t.TempDir()
	good := write(t, dir, "good.json", `["function f()"]`)
	for want, supplied := range map[string]SuppliedABI{
		"missing.json":      {Path: filepath.Join(dir, "missing.json")},
		"not valid JSON":    {Path: write(t, dir, "bad.json", "[{"), Address: somewhere.Hex()},
		"no code by which":  {Path: good},
		"is not an address": {Path: good, Address: "0x12"},
		"takes no address":  {Path: dir, Address: somewhere.Hex()},
	} {
		if _, err := New(Options{ABIs: []SuppliedABI{supplied}}); !fault.Is(err, fault.InvalidConfig) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestVyperAppendsImmutablesAfterItsVersion(t *testing.T) {
	const body, version, other = "6000356020525f", "a165767970657283000307000b", "a165767970657283000306000b"
	a, immutable := &artifact{runtime: common.FromHex(body + version)}, strings.Repeat("11", 32)
	for code, want := range map[string]bool{body + version + immutable: true, body + other + immutable: false, body + version + "11": false} {
		if same, _ := a.matches(common.FromHex(code)); same != want {
			t.Errorf("%s: got %v", code, same)
		}
	}
}

func FuzzArtifactMatch(f *testing.F) {
	f.Add("0x7f0000", []byte{0x7f, 1, 2})
	f.Add("73__$aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa$__00a00001", []byte{0x73})
	f.Fuzz(func(t *testing.T, field string, code []byte) {
		a := &artifact{runtime: codeField(field).bytes()}
		if same, exactly := a.matches(code); exactly && !same || same && len(code) < len(a.runtime) {
			t.Errorf("same %v, exactly %v", same, exactly)
		}
		if _, exactly := a.matches(a.runtime); !exactly && len(withoutMetadata(a.runtime)) > 0 {
			t.Error("code does not match itself")
		}
	})
}
