//go:build unix

package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// Call is an action and its input.
type Call struct {
	Action string
	Input  json.RawMessage
}

// Input is the fields of a call.
type Input = map[string]any

// NewCall encodes a call.
func NewCall(action string, input Input) Call { return Call{action, encode(input)} }

func (c Call) String() string { return fmt.Sprintf("%s %.300s", c.Action, c.Input) }

// World is the DeFi world on two nodes, of which one lacks the last two blocks.
type World struct {
	*testchain.World
	// Mix holds calls of every kind, whose answers do not change the chain.
	Mix []Call

	ahead, behind *memo
}

// NewWorld starts the nodes.
func NewWorld(t testchain.TB) *World {
	w := &World{World: testchain.DeFi(t)}
	behind := testchain.DeFi(t)
	var last, lastBehind struct{ Hash common.Hash }
	w.Call(t, &last, "eth_getBlockByNumber", "latest", false)
	if behind.Call(t, &lastBehind, "eth_getBlockByNumber", "latest", false); last != lastBehind {
		t.Fatalf("the two nodes hold different chains")
	}
	w.ahead, w.behind = newMemo(w.Node), newMemo(behind.Node)
	w.Mix = w.settled()
	for range 2 {
		sent := w.Send(t, Input{"from": w.Accounts["alice"], "to": w.Addresses["USD6"], "data": transfer(w.Accounts["bob"], 1_000_000)})
		w.Mix = append(w.Mix, NewCall("decode_tx", Input{"hash": sent.TransactionHash}), NewCall("tx_status", Input{"hash": sent.TransactionHash}))
	}
	return w
}

func transfer(to common.Address, amount int) string {
	return fmt.Sprintf("0xa9059cbb%064x%064x", to.Big(), amount)
}

// settled lists the calls that both nodes can answer.
func (w *World) settled() (mix []Call) {
	add := func(action string, input Input) { mix = append(mix, NewCall(action, input)) }
	alice, bob := w.Accounts["alice"], w.Accounts["bob"]
	for _, name := range []string{"WETH", "USD6", "BCN", "CLN", "NFT", "safe", "v2Router", "v2Factory", "v3Router", "v3Positions"} {
		add("resolve_abi", Input{"address": w.Addresses[name]})
	}
	add("resolve_abi", Input{"address": bob})
	var balances []Input
	for _, symbol := range slices.Sorted(maps.Keys(w.Tokens)) {
		token := w.Addresses[symbol]
		balances = append(balances, Input{"address": token, "fn": "balanceOf", "args": []any{alice}})
		add("read_contract", balances[len(balances)-1])
		add("encode_call", Input{"address": token, "fn": "transfer", "args": []any{bob, "1.5 " + symbol}})
		add("get_events", Input{"address": token, "event": "Transfer", "limit": 5})
	}
	add("read_many", Input{"calls": balances})
	add("read_contract", Input{"address": w.Addresses["safe"], "fn": "getOwners"})
	add("read_contract", Input{"address": w.Addresses["NFT"], "fn": "ownerOf", "args": []any{"999"}})
	add("get_events", Input{"address": w.Addresses["USD6"], "fromBlock": fmt.Sprint(w.HeadBlock)})
	for _, c := range w.Calls {
		value, _ := new(big.Int).SetString(c.Value, 0)
		add("simulate", Input{"from": c.From, "to": c.To, "calldata": c.Data, "value": value.String()})
		add("prepare_tx", Input{"from": c.From, "address": c.To, "calldata": c.Data, "value": value.String()})
	}
	add("prepare_tx", Input{"from": alice, "address": w.Addresses["BCN"], "fn": "approve", "args": []any{bob, "2 BCN"}})
	for _, tx := range w.Transactions {
		add("decode_tx", Input{"hash": tx.Hash})
		add("tx_status", Input{"hash": tx.Hash})
	}
	return mix
}
