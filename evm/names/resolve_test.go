package names

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/faulttest"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

const coinBase, coinOptimism = 2147492101, 2147483658

func TestNameEncodings(t *testing.T) {
	if got := namehash("vitalik.eth").Hex(); got != "0xee6c4522aab0003e8d14cd40a6af439055fd2577951148c14b6cea9a53475835" {
		t.Errorf("namehash %s", got)
	}
	if got := string(dnsEncode("vitalik.eth")); got != "\x07vitalik\x03eth\x00" {
		t.Errorf("DNS encoding %q", got)
	}
	for text, want := range map[string]bool{"a.eth": true, "ensfairy.xyz": true, "0xab.base.eth": true, "USDC": false, "USDC.e": false, "1.50": false, alice.Hex(): false} {
		if IsName(text) != want {
			t.Errorf("IsName(%q) is not %v", text, want)
		}
	}
	_, err := Normalize(strings.Repeat("a", 256) + ".eth")
	faulttest.Want(t, err, fault.LimitExceeded)
	_, err = Normalize("vit\u0430lik.eth")
	faulttest.Want(t, err, fault.InvalidInput, "mixes")
}

func TestENSAgreesWithViem(t *testing.T) {
	w, g := newENS(t), newGateway(t)
	w.setAddress("alice.eth", coinEther, alice[:])
	w.setAddress("alice.eth", coinOptimism, carol[:])
	w.setAddress("\u2764.eth", coinEther, bob[:])
	w.setAddress("zero.eth", coinOptimism, make([]byte, 20))
	w.setWildcard("wild.eth", direct)
	w.setWildcard("example.eth", batched, g.URL+"/down", g.URL+"/get/{sender}/{data}")
	w.setWildcard("post.xyz", direct, g.URL+"/post")
	w.send(w.registry, "claim(bytes,uint256,string)", alice[:], coinEther, "alice.eth")
	w.send(w.registry, "claim(bytes,uint256,string)", carol[:], coinOptimism, "alice.eth")
	w.send(w.registry, "claim(bytes,uint256,string)", bob[:], coinEther, "pay.example.eth")
	w.send(w.registry, "claim(bytes,uint256,string)", dave[:], coinEther, "mismatch.eth")

	type question struct {
		Query string `json:"query"`
		Chain uint64 `json:"chain"`
		found bool
	}
	questions := []question{
		{"Alice.ETH", 1, true}, {"alice.eth", 10, true}, {"alice.eth", 8453, false}, {"\u2764\ufe0f.eth", 1, true},
		{"sub.alice.eth", 1, false}, {"nobody.eth", 1, false}, {"zero.eth", 1, false}, {"zero.eth", 10, false},
		{"a.b.wild.eth", 1, true}, {"a.wild.eth", 10, true},
		{"pay.example.eth", 1, true}, {"other.example.eth", 1, false}, {"pay.post.xyz", 1, true},
		{alice.Hex(), 1, true}, {alice.Hex(), 10, false}, {carol.Hex(), 10, true}, {bob.Hex(), 1, true}, {dave.Hex(), 1, false},
	}
	script, err := os.ReadFile("testdata/viem-oracle.mjs")
	if err != nil {
		t.Fatal(err)
	}
	input, _ := json.Marshal(map[string]any{"node": w.URL, "gateway": g.URL, "plainGateway": g.plain.URL, "questions": questions})
	var want []string
	if err := json.Unmarshal(testchain.NodeJS(t, string(script), input), &want); err != nil {
		t.Fatal(err)
	}
	s := serviceOn(t, g, w)
	for i, q := range questions {
		var got string
		if IsName(q.Query) {
			var address common.Address
			address, err = s.Address(t.Context(), q.Chain, q.Query)
			got = address.Hex()
		} else {
			got, err = s.Name(t.Context(), q.Chain, common.HexToAddress(q.Query))
		}
		if q.found != (want[i] != "") || q.found && !strings.EqualFold(got, want[i]) || !q.found && !fault.Is(err, fault.NotFound) {
			t.Errorf("%v: got %s, %v; viem has %q", q, got, err, want[i])
		}
	}
}

func TestRecordsThatMustNotBeUsed(t *testing.T) {
	w := newENS(t)
	w.setAddress("alice.eth", coinEther, alice[:])
	w.setAddress("short.eth", coinBase, alice[:19])
	w.send(w.registry, "claim(bytes,uint256,string)", bob[:], coinEther, "alice.eth")
	w.send(w.registry, "claim(bytes,uint256,string)", alice[:], coinEther, "ALICE.eth")
	s := serviceOn(t, nil, w)

	address, err := s.Address(t.Context(), baseID, "alice.eth")
	faulttest.Want(t, err, fault.NotFound, "only one for Ethereum")
	if address != (common.Address{}) {
		t.Errorf("the mainnet address stood in: %s", address)
	}
	_, err = s.Address(t.Context(), baseID, "short.eth")
	faulttest.Want(t, err, fault.NotFound)
	for _, claimant := range []common.Address{alice, bob} {
		_, err = s.Name(t.Context(), 1, claimant)
		faulttest.Want(t, err, fault.NotFound)
		if strings.Contains(strings.ToLower(err.Error()), "alice.eth") {
			t.Errorf("the claim is shown: %v", err)
		}
	}
	if _, err = s.Address(t.Context(), baseSepoliaID, "alice.eth"); err == nil || fault.Is(err, fault.NotFound) {
		t.Errorf("a test network did not ask Sepolia, which is out of reach: %v", err)
	}
}

func TestGatewayTroubleIsNotAMissingName(t *testing.T) {
	w, g := newENS(t), newGateway(t)
	s := serviceOn(t, g, w)
	good := g.URL + "/post"
	for i, c := range []struct {
		mode int
		urls []string
		code fault.Code
		want string
	}{
		{batched, []string{g.URL + "/down"}, fault.SourceUnavailable, "503"},
		{direct, []string{g.URL + "/down"}, fault.SourceUnavailable, "503"},
		{direct, []string{g.URL + "/forbidden", good}, fault.SourceUnavailable, "403"},
		{batched, []string{g.URL + "/junk"}, fault.SourceUnavailable, "no data"},
		{batched, []string{g.plain.URL + "/post"}, fault.SourceUnavailable, "HTTPS"},
		{batched, []string{batchGateway}, fault.SourceUnavailable, "malformed"},
		{direct, strings.Fields(strings.Repeat(g.URL+"/down ", 40)), fault.LimitExceeded, "32 requests"},
		{endless, []string{good}, fault.LimitExceeded, "8 off-chain"},
		{impostor, []string{good}, fault.Reverted, "another contract"},
	} {
		name := fmt.Sprintf("case%d.eth", i)
		w.setWildcard(name, c.mode, c.urls...)
		_, err := s.Address(t.Context(), 1, "pay."+name)
		faulttest.Want(t, err, c.code, c.want)
		if strings.Contains(err.Error(), secret) || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("the gateway's text is shown: %v", err)
		}
	}

	w.setWildcard("example.eth", batched, good)
	before := g.hits.Load()
	_, err := serviceOn(t, nil, w).Address(t.Context(), 1, "pay.example.eth")
	faulttest.Want(t, err, fault.SourceUnavailable, "public address")
	s.offline = true
	_, err = s.Address(t.Context(), 1, "pay.example.eth")
	faulttest.Want(t, err, fault.SourceUnavailable, "--offline")
	if g.hits.Load() != before {
		t.Error("a refused gateway was asked")
	}
}

func TestLocalChainWithoutENS(t *testing.T) {
	local := &world{Node: testchain.Anvil(t), id: chain.LocalID}
	_, err := serviceOn(t, nil, local).Address(t.Context(), chain.LocalID, "alice.eth")
	faulttest.Want(t, err, fault.Unsupported, "no ENS")
}

func TestBasenames(t *testing.T) {
	base, _ := basenamesOn(baseID)
	w, ens := newWorld(t, baseID, "Registry", base.registry), newENS(t)
	w.Call(t, nil, "anvil_setCode", base.registrar, w.artifacts["Registry"].Runtime)
	w.Call(t, nil, "anvil_setCode", base.reverseRegistrar, w.artifacts["Registry"].Runtime)
	w.setAddress("alice.base.eth", coinBase, alice[:])
	w.setAddress("alice.base.eth", coinEther, dave[:])
	w.setAddress("gone.base.eth", coinBase, carol[:])
	w.resolver = w.Deploy(t, w.artifacts["Resolver"].Code)
	w.setAddress("bob.base.eth", coinEther, bob[:])
	for label, age := range map[string]time.Duration{"gone": 91 * 24 * time.Hour, "bob": 24 * time.Hour} {
		w.send(base.registrar, "setExpiry(uint256,uint256)", crypto.Keccak256Hash([]byte(label)).Big(), time.Now().Add(-age).Unix())
	}
	w.send(base.reverseRegistrar, "setNameForAddr(address,string)", alice, "alice.base.eth")
	w.send(base.reverseRegistrar, "setNameForAddr(address,string)", bob, "alice.base.eth")
	w.send(base.reverseRegistrar, "setNameForAddr(address,string)", dave, "alice.base.eth")
	reverseRoot := common.HexToHash("0x08d9b0993eb8c4da57c37a4b84a6e384c2623114ff4e9370ed51c9b8935109ba")
	oldNode := crypto.Keccak256Hash(reverseRoot[:], crypto.Keccak256(fmt.Appendf(nil, "%x", bob[:])))
	w.send(w.registry, "setResolver(bytes32,address)", oldNode, w.resolver)
	w.send(w.resolver, "setName(bytes32,string)", oldNode, "bob.base.eth")

	s := serviceOn(t, nil, w)
	for _, want := range []Record{{"alice.base.eth", alice, Basenames, coinBase}, {"bob.base.eth", bob, Basenames, coinEther}} {
		if got, err := s.Resolve(t.Context(), baseID, want.Name); err != nil || got != want {
			t.Errorf("got %v, %v", got, err)
		}
		if got, err := s.Reverse(t.Context(), baseID, want.Address); err != nil || got != want {
			t.Errorf("reverse: got %v, %v", got, err)
		}
	}
	_, err := s.Resolve(t.Context(), baseID, "gone.base.eth")
	faulttest.Want(t, err, fault.NotFound, "expired")
	_, err = s.Resolve(t.Context(), baseID, "nobody.base.eth")
	faulttest.Want(t, err, fault.NotFound)
	_, err = serviceOn(t, nil, w, ens).Reverse(t.Context(), baseID, dave)
	faulttest.Want(t, err, fault.NotFound)

	ens.setAddress("alice.base.eth", coinBase, alice[:])
	if got, err := serviceOn(t, nil, ens).Resolve(t.Context(), baseID, "alice.base.eth"); err != nil || got != (Record{"alice.base.eth", alice, ENS, coinBase}) {
		t.Errorf("with Base out of reach: got %v, %v", got, err)
	}
}
