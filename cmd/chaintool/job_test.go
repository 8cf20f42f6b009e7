package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"net/http"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// face makes calls that must succeed, and returns their answers.
type face func(calls ...call) [][]byte

func eachCall(t *testing.T, do func(call) (answer []byte, failed bool)) face {
	return func(calls ...call) (answers [][]byte) {
		for _, c := range calls {
			answer, failed := do(c)
			if failed {
				t.Fatalf("%s %s gave %s", c.Name, c.Input, answer)
			}
			answers = append(answers, answer)
		}
		return answers
	}
}

func cliFace(u user) face {
	return eachCall(u.t, func(c call) ([]byte, bool) { return u.run(c.Name, string(c.Input)) })
}

func restFace(u user) face {
	url := u.serve()
	return eachCall(u.t, func(c call) ([]byte, bool) {
		status, _, body := request(u.t, "POST", url+"/v1/"+c.Name, string(c.Input))
		return body, status != http.StatusOK
	})
}

func mcpFace(u user) face {
	return func(calls ...call) (answers [][]byte) {
		for i, result := range u.mcp("", calls...).Results {
			if result.Failed {
				u.t.Fatalf("%s %s gave %s", calls[i].Name, calls[i].Input, result.Text)
			}
			answers = append(answers, result.Structured)
		}
		return answers
	}
}

// TestTheMainJob goes from bare addresses to mined transactions, on a plain node, with no verified
// source and no token list. Anvil is the judge of every figure.
func TestTheMainJob(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(user) face{"CLI": cliFace, "REST": restFace, "MCP": mcpFace} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			world := testchain.DeFi(t)
			plain := testchain.Slow(t, world.URL, "--plain", "--delay-ms", "0")
			s := setting{world, []string{"--offline", "--rpc", plain.URL}}
			ask := open(s.user(t))
			s.checkResolves(t, ask)
			quote := s.checkReads(t, ask)

			if moved := s.prepareAndMine(t, ask, `"address":"$USD6","fn":"transfer","args":["$bob","1.5 USD6"]`); moved[s.holding("bob", "USD6")] != "1500000" {
				t.Errorf("the transfer moved %v", moved)
			}
			v2 := `"address":"$v2Router","fn":"swapExactTokensForTokens","args":["1 WETH","1 GOV",["$WETH","$USD6","$DAI","$GOV"],"$alice",9999999999]`
			if moved := s.prepareAndMine(t, ask, v2); moved[s.holding("alice", "GOV")] != quote {
				t.Errorf("the swap moved %v, and the quote was %s", moved, quote)
			}
			for _, c := range s.Calls {
				if c.Name == "v3-3hop" {
					s.prepareAndMine(t, ask, fmt.Sprintf(`"address":"$v3Router","calldata":%q`, c.Data))
				}
			}
		})
	}
}

func (s setting) checkResolves(t *testing.T, ask face) {
	answers := ask(s.call("resolve_abi", `{"address":"$USD6"}`), s.call("resolve_abi", `{"address":"$v2Router"}`), s.call("resolve_abi", `{"address":"$v3Router"}`))
	for i, want := range []struct{ selector, name string }{{"0xa9059cbb", "transfer"}, {"0x38ed1739", "swapExactTokensForTokens"}, {"0xc04b8d59", "exactInput"}} {
		got := decode[struct {
			Provenance struct{ Source string }
			Proxy      []struct{ Kind, Target string }
			Token      struct {
				Symbol   string
				Decimals int
			}
			Functions []struct{ Selector, Signature, Confidence string }
		}](t, answers[i])
		found := false
		for _, f := range got.Functions {
			found = found || f.Selector == want.selector && f.Confidence == "named" && strings.HasPrefix(f.Signature, "function "+want.name+"(")
		}
		proxyAndToken := map[bool]string{true: s.expand("[{eip1967 $tokenLogic}] {USD6 6}"), false: "[] { 0}"}[i == 0]
		if !found || got.Provenance.Source != "bytecode" || fmt.Sprint(got.Proxy, got.Token) != proxyAndToken {
			t.Errorf("looking for %s: %s", want.name, answers[i])
		}
	}
}

// checkReads reads a balance, and returns the quote for a three-hop swap.
func (s setting) checkReads(t *testing.T, ask face) string {
	answers := ask(s.call("read_contract", `{"address":"$USD6","fn":"balanceOf","args":["$alice"]}`),
		s.call("read_contract", `{"address":"$v2Router","fn":"getAmountsOut","args":["1 WETH",["$WETH","$USD6","$DAI","$GOV"]]}`))
	balance := decode[struct{ Values []struct{ Value string } }](t, answers[0]).Values[0].Value
	if want := s.balances(t)[s.holding("alice", "USD6")].String(); balance != want {
		t.Errorf("the balance is %s, want %s", balance, want)
	}
	return decode[struct{ Values []struct{ Value []string } }](t, answers[1]).Values[0].Value[3]
}

// prepareAndMine sends unsignedTx as it is, checks the simulation against the receipt, and returns what moved.
func (s setting) prepareAndMine(t *testing.T, ask face, fields string) map[holding]string {
	got := decode[struct {
		UnsignedTx json.RawMessage
		Simulation struct {
			GasUsed      uint64
			AssetChanges []struct {
				Holder, Asset common.Address
				Delta         string
			}
		}
	}](t, ask(s.call("prepare_tx", `{"from":"$alice",`+fields+`}`))[0])
	before := s.balances(t)
	receipt := s.Send(t, got.UnsignedTx)
	mined, simulated := map[holding]string{}, map[holding]string{}
	for h, after := range s.balances(t) {
		if after.Cmp(before[h]) != 0 {
			mined[h] = after.Sub(after, before[h]).String()
		}
	}
	for _, change := range got.Simulation.AssetChanges {
		simulated[holding{change.Holder, change.Asset}] = change.Delta
	}
	if receipt.Status != 1 || uint64(receipt.GasUsed) != got.Simulation.GasUsed || len(mined) == 0 || !maps.Equal(mined, simulated) {
		t.Errorf("%s\nmined with status %d, %d gas and %v\nsimulated with %d gas and %v", fields, receipt.Status, receipt.GasUsed, mined, got.Simulation.GasUsed, simulated)
	}
	return mined
}

type holding struct{ holder, asset common.Address }

func (s setting) holding(account, token string) holding {
	return holding{s.Accounts[account], s.Addresses[token]}
}

// balances asks anvil what the users, routers and pools hold of the tokens on the swaps' path.
func (s setting) balances(t *testing.T) map[holding]*big.Int {
	holders := []common.Address{s.Accounts["alice"], s.Accounts["bob"]}
	for name, address := range s.Addresses {
		if strings.HasSuffix(name, "Router") || strings.Contains(name, "_") {
			holders = append(holders, address)
		}
	}
	all := map[holding]*big.Int{}
	for _, name := range []string{"WETH", "USD6", "DAI", "GOV"} {
		token := s.Addresses[name]
		for _, holder := range holders {
			var word hexutil.Bytes
			s.Call(t, &word, "eth_call", testchain.Tx{To: &token, Data: append(common.FromHex("0x70a08231"), common.LeftPadBytes(holder[:], 32)...)}, "latest")
			all[holding{holder, token}] = new(big.Int).SetBytes(word)
		}
	}
	return all
}
