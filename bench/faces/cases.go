//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	prepared "github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

type object = map[string]any

// job is one input of one action, and the same work for each peer that can do it.
type job struct {
	action, title string
	input         object
	// want is text that the output holds when the work was done, and not just refused politely.
	want string
	// tenfold marks ten times the input of the job before.
	tenfold bool
	cast    []string
	// script names a function of peers.mjs, and then gives its arguments.
	script []any
}

// cannotRun lists the actions that have no job, and why.
var cannotRun = map[string]string{
	"pyth_fetch_price_feed":    "needs Pyth's Hermes service",
	"pyth_fetch_price":         "needs Pyth's Hermes service",
	"cdp_request_faucet_funds": "needs Coinbase's faucet",
}

// uniqueKey stands in an input for an idempotency key that has not been used.
const uniqueKey = "UNIQUE"

const (
	succeeds = `"success":true`
	linked   = "/sign#"
	balance  = "balanceOf(address)(uint256)"
)

func (d *deployment) jobs() []job {
	return slices.Concat(d.contractJobs(), d.simulationJobs(), d.handoffJobs(), d.lookupJobs(), d.registryJobs(), d.tokenJobs(), d.walletJobs())
}

// scaled returns a job of a size, and one of ten times that size.
func scaled(size int, unit string, build func(size int) job) []job {
	usual, tenfold := build(size), build(10*size)
	usual.title, tenfold.title, tenfold.tenfold = fmt.Sprint(size, " ", unit), fmt.Sprint(10*size, " ", unit), true
	return []job{usual, tenfold}
}

func (w *world) code(address common.Address) string {
	var code string
	w.Call(w, &code, "eth_getCode", address, "latest")
	return code
}

func (w *world) contractJobs() []job {
	usd, positions := w.Addresses["USD6"], w.Addresses["v3Positions"]
	resolve := func(title string, address common.Address) job {
		return job{action: "resolve_abi", title: title, input: object{"address": address}, want: `"selector"`, script: []any{"whatsabi", address}}
	}
	analyze := func(title, code string) job {
		return job{action: "analyze_bytecode", title: title, input: object{"code": code}, want: `"selector"`,
			cast: []string{"selectors", code}, script: []any{"evmole", code}}
	}
	wide := func(size int) testchain.Artifact { return w.artifacts[fmt.Sprint("Wide", size)] }
	return slices.Concat(
		[]job{resolve("token behind a proxy", usd), resolve("Uniswap V3 positions", positions)},
		scaled(40, "functions", func(size int) job { return resolve("", w.Deploy(w, wide(size).Code)) }),
		[]job{analyze("WETH", w.code(w.Addresses["WETH"])), analyze("Uniswap V3 positions", w.code(positions))},
		scaled(40, "functions", func(size int) job { return analyze("", wide(size).Runtime.String()) }),
		[]job{{action: "read_contract", title: "balance behind a proxy", input: object{"address": usd, "fn": "balanceOf", "args": []any{w.alice}}, want: `"values"`,
			cast: []string{"call", usd.Hex(), balance, w.alice.Hex()}, script: []any{"read", usd, "balanceOf(address) view returns (uint256)", w.alice}}},
		scaled(500, "numbers", func(size int) job {
			return job{action: "read_contract", input: object{"address": w.payroll, "fn": "squares(uint256)(uint256[])", "args": []any{size}, "detail": "full"}, want: `"249001"`,
				cast:   []string{"call", w.payroll.Hex(), "squares(uint256)(uint256[])", fmt.Sprint(size)},
				script: []any{"read", w.payroll, "squares(uint256) view returns (uint256[])", size}}
		}),
		scaled(50, "reads", func(size int) job {
			var calls []object
			for _, payment := range payments(size) {
				calls = append(calls, object{"address": usd, "fn": "balanceOf", "args": payment.([]any)[:1]})
			}
			return job{action: "read_many", input: object{"calls": calls}, want: `"0"`, script: []any{"readMany", calls}}
		}),
		[]job{{action: "encode_call", title: "transfer of 1.5 USD6", input: object{"address": usd, "fn": "transfer", "args": []any{w.bob, "1.5 USD6"}}, want: "16e360",
			cast: []string{"calldata", "transfer(address,uint256)", w.bob.Hex(), "1500000"}, script: []any{"encode", "transfer(address,uint256)", w.bob, 1_500_000}}},
		scaled(100, "tuples", func(size int) job {
			list := payments(size)
			literal := strings.NewReplacer(`["`, "(", `"`, "", "],", "),", "]]", ")]").Replace(w.json(list))
			return job{action: "encode_call", input: object{"address": w.payroll, "fn": pay, "args": []any{list}}, want: hexutil.Encode(w.pack(pay, list)),
				cast: []string{"calldata", pay, literal}, script: []any{"encode", pay, list}}
		}),
	)
}

// payout is a call that pays that many accounts.
func (w *world) payout(size int) testchain.ReadyCall {
	return testchain.ReadyCall{From: w.alice, To: w.payroll, Data: w.pack(pay, payments(size))}
}

// onCalls returns the jobs that build makes of a small call, a large one, and two that differ tenfold.
func (w *world) onCalls(build func(testchain.ReadyCall) job) []job {
	small, large := build(w.readyCall("erc20-transfer")), build(w.readyCall("v3-3hop"))
	small.title, large.title = "token transfer", "three-hop swap"
	return append([]job{small, large}, scaled(20, "payments", func(size int) job { return build(w.payout(size)) })...)
}

func (w *world) simulation(c testchain.ReadyCall) job {
	return job{action: "simulate", input: object{"from": c.From, "to": c.To, "calldata": c.Data}, want: succeeds,
		cast: []string{"call", c.To.Hex(), "--data", c.Data.String(), "--from", c.From.Hex(), "--gas-limit", "16000000", "--trace"}}
}

func (w *world) simulationJobs() []job {
	decode := func(title string, hash common.Hash) job {
		return job{action: "decode_tx", title: title, input: object{"hash": hash}, want: succeeds, cast: []string{"run", hash.Hex()}}
	}
	return slices.Concat(
		w.onCalls(w.simulation),
		[]job{decode("three-hop swap", w.minedTx("v2-swap")), decode("last of 40 swaps", w.minedTx("busy-last"))},
		scaled(20, "payments", func(size int) job {
			// Other accounts than those of payout, which must find theirs empty.
			return decode("", w.transact(w.Node, w.alice, w.payroll, pay, payments(size + 1)[1:]))
		}),
		w.onCalls(func(c testchain.ReadyCall) job {
			return job{action: "explain_request", input: object{"from": c.From, "to": c.To, "calldata": c.Data}, want: `"humanSummary"`}
		}),
		scaled(100, "typed items", func(size int) job {
			var items []object
			for _, payment := range payments(size) {
				items = append(items, object{"to": payment.([]any)[0], "amount": payment.([]any)[1]})
			}
			return job{action: "explain_request", want: `"humanSummary"`, input: object{"typedData": object{
				"domain": object{"name": "Payroll", "chainId": w.ChainID, "verifyingContract": w.payroll}, "primaryType": "Batch",
				"types": object{"Batch": fields("Payment[] payments"), "Payment": fields("address to", "uint256 amount")}, "message": object{"payments": items},
			}}}
		}),
	)
}

// fields writes the members of an EIP-712 type.
func fields(members ...string) (list []object) {
	for _, member := range members {
		kind, name, _ := strings.Cut(member, " ")
		list = append(list, object{"name": name, "type": kind})
	}
	return list
}

func (d *deployment) handoffJobs() []job {
	prepare := func(c testchain.ReadyCall) job {
		return job{action: "prepare_tx", input: object{"from": c.From, "address": c.To, "calldata": c.Data}, want: linked}
	}
	link := func(c testchain.ReadyCall) string {
		var prepared struct{ Handoff struct{ URL string } }
		output, err := d.library("prepare_tx", d.json(prepare(c).input))
		d.check(err)
		d.check(json.Unmarshal(output, &prepared))
		return prepared.Handoff.URL
	}
	signed := link(d.payout(1))
	hash := d.transact(d.Node, d.alice, d.payroll, pay, payments(1))
	return slices.Concat(
		d.onCalls(prepare),
		d.onCalls(func(c testchain.ReadyCall) job {
			return job{action: "review_handoff", input: object{"handoff": link(c)}, want: succeeds}
		}),
		[]job{
			{action: "review_signature", input: object{"handoff": d.app.Preparer.OfferMessage(context.Background(), prepared.Message{From: d.alice, Text: "hello"}).URL}, want: "hello"},
			{action: "report_handoff", input: object{"handoff": signed, "hash": hash}},
			{action: "tx_status", title: "by link", input: object{"handoff": signed}, want: `"matchesPrepared":true`},
			{action: "tx_status", title: "by hash", input: object{"hash": d.minedTx("v2-swap")}, want: `"mined"`},
		},
	)
}

func (w *world) lookupJobs() []job {
	return slices.Concat(
		scaled(20, "events", func(size int) job {
			block := w.Wait(w, w.transact(w.Node, w.alice, w.payroll, pay, payments(size + 2)[2:])).BlockNumber
			number := fmt.Sprint(uint64(block))
			return job{action: "get_events", input: object{"address": w.payroll, "event": "Transfer", "fromBlock": number, "toBlock": number, "limit": size}, want: `"1002"`,
				cast:   []string{"logs", "--address", w.payroll.Hex(), "--from-block", number, "--to-block", number, "Transfer(address indexed,address indexed,uint256)"},
				script: []any{"events", w.payroll, number}}
		}),
		scaled(15, "approvals", func(size int) job {
			owner := common.BigToAddress(big.NewInt(int64(size) << 32))
			w.Call(w, nil, "anvil_impersonateAccount", owner)
			w.Call(w, nil, "anvil_setBalance", owner, "0xde0b6b3a7640000")
			w.transact(w.Node, owner, w.payroll, "allow((address,uint256)[])", payments(size))
			return job{action: "list_approvals", input: object{"address": owner}, want: `"spender"`}
		}),
		[]job{
			{action: "resolve_name", input: object{"name": ensName, "chain": "ethereum"}, want: w.alice.Hex(), script: []any{"ens", w.mainnet.URL, w.ens, ensName}},
			{action: "find_token", input: object{"chain": "ethereum", "query": "USDC"}, want: "0xA0b8"},
			{action: "list_chains", input: object{}, want: "ethereum"},
		},
		scaled(2000, "bytes", func(size int) job {
			return job{action: "remember", input: object{"note": strings.Repeat("rent due. ", size/10)}}
		}),
		[]job{{action: "recall_history", input: object{"query": "rent"}, want: "rent due"}},
	)
}

func (w *world) registryJobs() []job {
	title, draft := fmt.Sprint(registryTools, " tools"), object{"target": w.payroll, "categories": []string{"token"}}
	return []job{
		{action: "search_chaintools", title: title, input: object{"query": "stake a token for the reward"}, want: `"idx"`},
		{action: "get_chaintool_categories", title: title, input: object{}, want: "token"},
		{action: "get_chaintools_by_category", title: title, input: object{"categories": []string{"token"}}, want: "payroll"},
		{action: "get_chaintool_by_index", input: object{"toolIndex": 0}, want: "payroll"},
		{action: "use_chaintool", input: object{"target": w.payroll, "abitype": "function balanceOf(address) view returns (uint256)", "toolArgs": []any{w.alice}}},
		{action: "load_chaintool", input: object{"toolIndex": 0}, want: "balanceOf"},
		{action: "draft_chaintool", input: draft, want: "balanceOf"},
		{action: "register_chaintool", input: draft, want: linked},
		{action: "retire_chaintool", input: object{"toolIndex": 0}, want: linked},
		{action: "deploy_registry", input: object{}, want: linked},
	}
}

func (w *world) tokenJobs() []job {
	usd, nft := object{"tokenAddress": "USD6"}, object{"contractAddress": w.Addresses["NFT"]}
	vault := object{"vaultAddress": w.vault}
	return []job{
		{action: "erc20_get_balance", input: usd, want: "USD6", cast: []string{"call", w.Addresses["USD6"].Hex(), balance, w.alice.Hex()}},
		{action: "erc20_get_allowance", input: with(usd, object{"spenderAddress": w.Addresses["v2Router"]})},
		{action: "erc20_get_erc20_token_address", input: object{"symbol": "USD6"}, want: w.Addresses["USD6"].Hex()},
		{action: "erc20_transfer", input: with(usd, object{"destinationAddress": w.bob, "amount": "1.5 USD6"}), want: linked},
		{action: "erc20_approve", input: with(usd, object{"spenderAddress": w.vault, "amount": "1.5 USD6"}), want: linked},
		{action: "erc721_get_balance", input: nft, cast: []string{"call", w.Addresses["NFT"].Hex(), balance, w.alice.Hex()}},
		{action: "erc721_transfer", input: with(nft, object{"tokenId": "0", "destination": w.bob}), want: linked},
		{action: "erc721_mint", input: with(nft, object{"from": w.Accounts["deployer"], "destination": w.bob}), want: linked},
		{action: "weth_wrap_eth", input: object{"amountToWrap": "0.1 ETH"}, want: linked},
		{action: "weth_unwrap_eth", input: object{"amountToUnwrap": "0.1 WETH"}, want: linked},
		{action: "erc4626_get_vault", input: vault, want: "vPAY"},
		{action: "erc4626_deposit", input: with(vault, object{"assets": "0.1 PAY"}), want: linked},
		{action: "erc4626_withdraw", input: with(vault, object{"assets": "0.1 PAY"}), want: linked},
		{action: "erc4626_redeem", input: with(vault, object{"shares": "0.1 vPAY"}), want: linked},
	}
}

// walletJobs come last, since send_tx mines blocks.
func (w *world) walletJobs() []job {
	once := object{"idempotencyKey": uniqueKey}
	signIn := fmt.Sprintf("app.example.org wants you to sign in with your Ethereum account:\n%s\n\n\n"+
		"URI: https://app.example.org\nVersion: 1\nChain ID: %d\nNonce: 8f3k2m9q\nIssued At: %s", w.alice, w.ChainID, time.Now().UTC().Format(time.RFC3339))
	permit := object{
		"domain": object{"name": "Payroll", "version": "1", "chainId": w.ChainID, "verifyingContract": w.payroll}, "primaryType": "Permit",
		"types":   object{"Permit": fields("address owner", "address spender", "uint256 value", "uint256 nonce", "uint256 deadline")},
		"message": object{"owner": w.alice, "spender": w.bob, "value": 1000, "nonce": 0, "deadline": time.Now().Add(time.Hour).Unix()},
	}
	return []job{
		{action: "wallet_get_wallet_details", input: object{}, want: w.alice.Hex()},
		{action: "wallet_get_balance", input: object{}, want: "ETH", cast: []string{"balance", w.alice.Hex()}},
		{action: "wallet_native_transfer", input: object{"to": w.bob, "value": "0.1 ETH"}, want: linked},
		{action: "wallet_sign_message", input: with(once, object{"message": signIn}), want: `"signature"`,
			cast: []string{"wallet", "sign", "--private-key", testchain.Keys[1], signIn}},
		{action: "wallet_sign_typed_data", input: with(once, object{"typedData": permit}), want: `"signature"`},
		{action: "send_tx", input: with(once, object{"address": w.payroll, "fn": "transfer", "args": []any{w.bob, "0.001 PAY"}}), want: `"mined"`},
	}
}

func with(base, more object) object {
	joined := maps.Clone(base)
	maps.Copy(joined, more)
	return joined
}
