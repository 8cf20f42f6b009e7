package contract

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func functionsOf(w *testchain.World, name string) abi.ABI {
	return slices.DeleteFunc(must.Get(abi.Parse(w.ABIs[name])), func(e abi.Entry) bool { return e.Kind != abi.Function })
}

// sourcifyFor has one of the world's contracts, with a long comment on every function.
func sourcifyFor(t *testing.T, w *testchain.World, name string) string {
	methods := map[string]any{}
	for _, e := range functionsOf(w, name) {
		methods[e.Canonical()] = input{"notice": "Does " + e.Name + ". " + strings.Repeat("More words. ", 25)}
	}
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		reply := input{"match": nil}
		if strings.HasSuffix(r.URL.Path, w.Addresses[name].Hex()) {
			reply = input{"match": "match", "abi": w.ABIs[name], "compilation": input{"name": name}, "userdoc": input{"methods": methods}}
		}
		_ = json.NewEncoder(rw).Encode(reply)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestRealContractsOfferAllTheirFunctions(t *testing.T) {
	t.Parallel()
	w := testchain.DeFi(t)
	kit := newKit(t, w.URL, resolve.Options{})
	kinds := map[string]string{"USD6": resolve.KindEIP1967, "BCN": resolve.KindBeacon, "CLN": resolve.KindEIP1167, "safe": resolve.KindSafe}
	for name, address := range w.Addresses {
		out := run[*ResolveOutput](t, kit, "resolve_abi", input{"address": address.Hex()})
		for _, e := range functionsOf(w, name) {
			i := slices.IndexFunc(out.Functions, func(f Entry) bool { return f.Selector == fmt.Sprintf("%#x", e.Selector()) })
			if i < 0 {
				t.Errorf("%s lacks %s", name, e.Canonical())
			} else if got := abi.MustParse(out.Functions[i].Signature); abi.Types(got.Outputs) != abi.Types(e.Outputs) {
				t.Errorf("%s: %s is listed as %s", name, e, got)
			}
		}
		kind := ""
		for _, hop := range out.Proxy {
			kind += hop.Kind
		}
		if token, isToken := w.Tokens[name]; kind != kinds[name] || isToken && (out.Token.Symbol != name || *out.Token.Decimals != token.Decimals) {
			t.Errorf("%s: proxy %v, token %+v", name, out.Proxy, out.Token)
		}
	}
}

func TestThePositionManagerFitsTheBudget(t *testing.T) {
	t.Parallel()
	w := testchain.DeFi(t)
	in := input{"address": w.Addresses["v3Positions"].Hex()}
	verified := newKit(t, w.URL, resolve.Options{SourcifyURL: sourcifyFor(t, w, "v3Positions")})
	for want, kit := range map[resolve.Confidence]*action.Kit{resolve.Named: newKit(t, w.URL, resolve.Options{}), resolve.Verified: verified} {
		out := run[*ResolveOutput](t, kit, "resolve_abi", in)
		size := len(jsonOf(out))
		if size > 8000 || len(out.Functions) != 38 || out.Provenance.Confidence != want || out.ABI != nil || !strings.Contains(out.Omitted[0], `detail "full"`) {
			t.Errorf("%s: %d characters, %d functions, %v, omitted %q", want, size, len(out.Functions), out.Provenance, out.Omitted)
		}
		t.Logf("%s: %d characters; omitted %q", want, size, out.Omitted)
	}
	in["filter"] = "LIQUIDITY, 0x88316456"
	out := run[*ResolveOutput](t, verified, "resolve_abi", in)
	if len(out.Functions) != 3 || len(out.Events) != 2 || !strings.Contains(out.Functions[0].Doc, "More words") || !strings.Contains(out.Omitted[0], "35 of 38") {
		t.Errorf("filtered: %s", jsonOf(out))
	}
}

func TestBehaviourIsShownAsInferred(t *testing.T) {
	t.Parallel()
	node := testchain.Anvil(t)
	address := node.Deploy(t, testchain.Compile(t, `pragma solidity ^0.8.20; contract C {
		address keeper = msg.sender;
		function qzxvWibble(address to) external { require(msg.sender == keeper, "no\nway"); payable(to).transfer(1); }
	}`)["C"].Code)
	out := run[*ResolveOutput](t, newKit(t, node.URL, resolve.Options{}), "resolve_abi", input{"address": address.Hex()})
	got := jsonOf(out)
	for _, want := range []string{`"inferredBehaviour":["only a stored address may call it"`, "can send ether", `no\\nway`, "are guesses", `"proxy":[]`} {
		if !strings.Contains(got, want) || out.Provenance.Confidence != resolve.Inferred {
			t.Errorf("want %s in %s", want, got)
		}
	}
}

func TestViemTakesTheFullABI(t *testing.T) {
	t.Parallel()
	w := testchain.DeFi(t)
	kit := newKit(t, w.URL, resolve.Options{SourcifyURL: sourcifyFor(t, w, "v3Router")})
	var replies []*ResolveOutput
	named := 0
	for _, name := range []string{"USD6", "v3Positions", "v3Router", "safe", "WETH"} {
		out := run[*ResolveOutput](t, kit, "resolve_abi", input{"address": w.Addresses[name].Hex(), "detail": "full"})
		for _, f := range out.Functions {
			if f.Name != "" {
				named++
			}
			if f.Inputs == nil || f.Outputs == nil || f.Source == "" || f.Guessed == (name == "v3Router" || f.Name == "masterCopy") {
				t.Errorf("%s: %+v", name, f)
			}
		}
		replies = append(replies, out)
	}
	got := testchain.NodeJS(t, `
		import { readFileSync } from 'node:fs';
		import { createPublicClient, http, parseAbiItem, toEventSelector, toFunctionSelector } from 'viem';
		const { url, replies } = JSON.parse(readFileSync(0, 'utf8'));
		let agreed = 0;
		for (const { abi, functions, events } of replies) {
		  for (const item of abi.filter((e) => e.type === 'function')) {
		    const listed = functions.find((f) => f.selector === toFunctionSelector(item));
		    if (toFunctionSelector(parseAbiItem(listed.signature)) === listed.selector) agreed++;
		  }
		  for (const item of abi.filter((e) => e.type === 'event')) {
		    if (!events.some((e) => e.topic === toEventSelector(item))) throw new Error(item.name);
		  }
		}
		const { address, abi } = replies[0];
		console.log(agreed, await createPublicClient({ transport: http(url) }).readContract({ address, abi, functionName: 'symbol' }));
	`, []byte(jsonOf(input{"url": w.URL, "replies": replies})))
	if want := fmt.Sprintln(named, "USD6"); string(got) != want {
		t.Errorf("viem says %s, want %s", got, want)
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	node := testchain.Anvil(t)
	kit, account := newKit(t, node.URL, resolve.Options{}), testchain.Accounts[0].Hex()
	for _, c := range []struct {
		action string
		in     input
		want   fault.Code
	}{
		{"resolve_abi", input{"address": account}, fault.NoContract},
		{"resolve_abi", input{"address": ""}, fault.InvalidInput},
		{"resolve_abi", input{"address": account, "detail": "all"}, fault.InvalidInput},
		{"resolve_abi", input{"address": account, "chain": "nowhere"}, fault.UnknownChain},
		{"encode_call", input{"address": "", "fn": "f()"}, fault.InvalidInput},
		{"encode_call", input{"address": account, "fn": ""}, fault.InvalidInput},
		{"read_contract", input{"address": "", "fn": "f()"}, fault.InvalidInput},
		{"read_contract", input{"address": account, "fn": "f()", "block": "soon"}, fault.InvalidInput},
		{"read_contract", input{"address": account, "fn": "f()", "offset": -1}, fault.InvalidInput},
	} {
		if _, err := kit.Run[any](t.Context(), c.action, c.in); !fault.Is(err, c.want) {
			t.Errorf("%s %v: got %v, want %s", c.action, c.in, err, c.want)
		}
	}
}
