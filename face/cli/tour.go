package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/demo"
	"github.com/chaintool-go/chaintool/provider/history"
	"github.com/chaintool-go/chaintool/provider/registry"
)

// tour is the demo's walk-through. All that it shows is an action's real reply, cut to what the step is about.
type tour struct {
	ctx   context.Context
	env   *environment
	scene *scene
	view  *view
	steps int
	// err is the first failure, after which every step does nothing.
	err error
}

type fields = map[string]any

const stepIndent = "   "

func (t *tour) run() error {
	t.view = newView(t.env.stdout)
	if t.env.json {
		t.view = newView(io.Discard)
	}
	t.view.line("", cell{"A private chain is running inside this process. No contract on it has verified source.", plain})
	t.mainJob()
	t.tools()
	if t.err == nil {
		fmt.Fprintln(t.view.w)
		t.view.line("", cell{"Next:", bold}, cell{"chaintool demo --serve", cyan}, cell{"keeps this chain up for your agent, browser or curl.", plain})
	}
	return t.err
}

func (t *tour) mainJob() {
	user, token, bank := t.scene.User.Address.Hex(), t.scene.Token.Hex(), t.scene.PiggyBank.Hex()
	const amount = "25 " + demo.TokenSymbol

	t.step("All we have is an address. What is there?")
	resolved := t.call("resolve_abi", fields{"address": token})
	t.show(resolved, "token", "proxy")
	for _, function := range resolved.get("functions").items {
		t.view.line(stepIndent, cell{function.get("selector").text, dim}, colored(function.get("confidence")), cell{function.get("signature").text, plain})
	}

	t.step("Another address, with only bytecode behind it. A function whose name is unknown still gets its types.")
	t.show(t.call("resolve_abi", fields{"address": bank}), "functions")

	t.step("Read the user's balance.")
	t.show(t.call("read_contract", fields{"address": token, "fn": "balanceOf", "args": []string{user}}), "values")

	t.step("Simulate a transfer. Nothing is sent.")
	transfer := fields{"to": token, "fn": "transfer", "args": []string{t.scene.Friend.Address.Hex(), "1.5 " + demo.TokenSymbol}}
	t.show(t.call("simulate", transfer), "success", "gasUsed", "assetChanges")

	t.step("Prepare a deposit. It would fail for want of an allowance, so there is no link to sign, but there is a fix.")
	deposit := fields{"address": bank, "fn": "deposit", "args": []string{amount}}
	refused := t.call("prepare_tx", deposit)
	t.show(refused, "humanSummary")
	for _, call := range refused.get("fix").get("before").items {
		t.view.line(stepIndent, cell{"fix.before", dim}, cell{call.get("fn").text, plain}, cell{call.get("args").flat(), plain})
	}

	t.step("Prepare it again with the fix. The agent shows the user this, risks included, and stops: it holds no key.")
	deposit["before"] = json.RawMessage(refused.get("fix").get("before").json())
	prepared := t.call("prepare_tx", deposit)
	t.show(prepared, "humanSummary", "risks")
	t.link(prepared)

	t.step("The user's wallet signs and sends. Here the demo plays that part.")
	hash := t.sign(prepared)

	t.step("Explain the mined transaction.")
	mined := t.call("decode_tx", fields{"hash": hash})
	t.show(mined, "humanSummary", "assetChanges")
	t.view.line(stepIndent, cell{fmt.Sprintf("gas used: %s mined, %s simulated", mined.get("gasUsed").text, prepared.get("simulation").get("gasUsed").text), dim})
}

func (t *tour) tools() {
	bank := t.scene.PiggyBank.Hex()

	t.step("Register that contract as a tool. Its functions are drafted from the address.")
	registration := t.call("register_chaintool", fields{"target": bank, "name": "Piggy bank", "desc": "Keeps your savings.", "categories": []string{"defi"}})
	for _, abitype := range registration.get("entry").get("abitypes").items {
		t.view.line(stepIndent, cell{abitype.text, plain})
	}
	t.sign(registration)

	t.step("An agent that knows only the registry finds it.")
	var found registry.ToolList
	t.decode(t.call("search_chaintools", fields{"query": "savings"}), &found)
	showTools(t.view, stepIndent, found.Tools)

	t.step("Use two tools. A read returns values; a write is prepared like any other.")
	t.show(t.call("use_chaintool", fields{"target": t.scene.Adder.Hex(), "abitype": "add", "toolArgs": []string{"40", "2"}}), "values")
	t.show(t.call("use_chaintool", fields{"target": bank, "abitype": "withdraw", "toolArgs": []string{"10 " + demo.TokenSymbol}}), "humanSummary")

	t.step("Recall them later. They were recorded without the agent asking.")
	var recalled history.RecallOutput
	t.decode(t.call("recall_history", fields{"limit": 2}), &recalled)
	for _, record := range recalled.Records {
		record.Summary = sentences(record.Summary)[0]
		showRecord(t.view, stepIndent, record)
	}
}

func (t *tour) step(title string) {
	if t.steps++; t.err == nil {
		fmt.Fprintln(t.view.w)
		t.view.line("", cell{fmt.Sprintf("%d. %s", t.steps, title), bold})
	}
}

// call runs an action as an agent would, and shows the call. With --json it prints the whole exchange.
func (t *tour) call(name string, input fields) node {
	var raw, body []byte
	if t.err == nil {
		raw, t.err = json.Marshal(input)
	}
	if t.err == nil {
		call := []cell{{"> " + name, cyan}, {parse(raw).without("before").json(), dim}}
		if input["before"] != nil {
			call = append(call, cell{"with fix.before as before", dim})
		}
		t.view.line(stepIndent, call...)
		body, t.err = t.env.call(t.ctx, name, raw)
	}
	if t.err == nil && t.env.json {
		t.err = t.env.show(fields{"action": name, "input": json.RawMessage(raw), "output": json.RawMessage(body)})
	}
	return parse(body)
}

// show prints some fields of a reply, in the layout of the short commands.
func (t *tour) show(reply node, keys ...string) {
	for _, field := range reply.items {
		switch {
		case !slices.Contains(keys, field.key) || field.empty():
		case field.key == "humanSummary":
			for _, sentence := range sentences(field.text) {
				t.view.line(stepIndent, cell{sentence, plain})
			}
		case field.scalar():
			t.view.line(stepIndent, cell{label(field.key), dim}, colored(field))
		case t.view.known(stepIndent, field):
		case field.kind == object:
			t.view.line(stepIndent, cell{label(field.key), dim}, cell{remarks(field), plain})
		default:
			for _, item := range field.items {
				t.view.line(stepIndent, cell{label(field.key), dim}, cell{remarks(item), plain})
			}
		}
	}
}

func (t *tour) link(prepared node) {
	if page, token, ok := strings.Cut(prepared.get("handoff").get("url").text, "#"); ok {
		t.view.line(stepIndent, cell{"link to sign", dim}, cell{fmt.Sprintf("%s#%.24s…", page, token), plain})
	}
}

// sign sends the unsigned transactions of a reply as they are, and returns the last one's hash.
func (t *tour) sign(prepared node) (hash string) {
	if t.err == nil && !prepared.has("handoff") {
		t.err = fault.New(fault.Internal, "Report this.", "the demo's transaction was refused: %s", prepared.get("refusal").get("reason").text)
	}
	for _, unsigned := range append(slices.Clone(prepared.get("before").items), prepared.get("unsignedTx")) {
		var tx demo.Transaction
		if t.decode(unsigned, &tx); t.err != nil {
			return ""
		}
		receipt, err := t.scene.Send(t.ctx, tx)
		if err == nil && receipt.Status == 0 {
			err = fault.New(fault.Internal, "Report this.", "the demo's transaction %s failed", receipt.TxHash)
		}
		if t.err = err; err != nil {
			return ""
		}
		hash = receipt.TxHash.Hex()
		t.view.line(stepIndent, cell{"mined", green}, cell{hash, plain}, cell{"in block " + receipt.BlockNumber.String(), dim})
	}
	return hash
}

func (t *tour) decode(n node, into any) {
	if t.err == nil {
		t.err = json.Unmarshal([]byte(n.json()), into)
	}
}
