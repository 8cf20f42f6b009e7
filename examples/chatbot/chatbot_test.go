package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/internal/scripted"
)

const friend = "0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC"

func talk(t *testing.T, model *scripted.Model, input string, args ...string) (string, error) {
	t.Cleanup(model.Close)
	t.Setenv("OPENAI_API_KEY", "unused")
	var out strings.Builder
	err := run(t.Context(), append(args, "-base-url", model.URL, "-model", "scripted", "-interval", "0"), strings.NewReader(input), &out)
	return out.String(), err
}

func capture(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func TestFindsUsesAndRecallsAToolAndMeetsThePolicy(t *testing.T) {
	var token string
	pay := func(amount string) scripted.Step {
		return scripted.Step{Tool: "use_chaintool", Arguments: fmt.Sprintf(
			`{"target":%q,"abitype":"function transfer(address to, uint256 amount) returns (bool)","toolArgs":[%q,%q],"idempotencyKey":%[3]q}`, token, friend, amount)}
	}
	// Each step checks the result of the one before it, and may use it.
	script := []struct {
		want string
		next func(scripted.Request) scripted.Step
	}{
		{"", func(scripted.Request) scripted.Step {
			return scripted.Step{Tool: "search_chaintools", Arguments: `{"query":"dollar"}`}
		}},
		{"Demo Dollar", func(r scripted.Request) scripted.Step {
			token = capture(`"target":"(0x\w+)"`, r.Result)
			return pay("5 DUSD")
		}},
		{`"status":"mined"`, func(scripted.Request) scripted.Step {
			return scripted.Step{Tool: "load_chaintool", Arguments: `{"toolIndex":1}`}
		}},
		{`"actions"`, func(r scripted.Request) scripted.Step {
			name := capture(`"actions":\[\{"name":"(\w+)"`, r.Result)
			if r.Tools[name] == "" {
				t.Errorf("the loaded tool %q is not offered", name)
			}
			return scripted.Step{Tool: name, Arguments: `{"a":40,"b":2}`}
		}},
		{`"value":"42"`, func(scripted.Request) scripted.Step { return scripted.Step{Text: "Paid.\x1b[2J"} }},
		{"", func(scripted.Request) scripted.Step {
			return scripted.Step{Tool: "recall_history", Arguments: `{"tool":"Demo Dollar"}`}
		}},
		{"5 DUSD", func(scripted.Request) scripted.Step { return pay("50 DUSD") }},
		{`"code":"POLICY_DENIED"`, func(scripted.Request) scripted.Step {
			return scripted.Step{Tool: "erc20_get_balance", Arguments: fmt.Sprintf(`{"tokenAddress":%q}`, token)}
		}},
		{`"995 DUSD"`, func(scripted.Request) scripted.Step { return scripted.Step{Text: "That is over my limit."} }},
	}
	model := scripted.Serve(func(n int, r scripted.Request) (scripted.Step, bool) {
		if n >= len(script) || !strings.Contains(r.Result, script[n].want) {
			t.Errorf("request %d has the result %s", n, r.Result)
			return scripted.Step{}, false
		}
		return script[n].next(r), true
	})
	out, err := talk(t, model, "Pay my friend 5 DUSD.\r\n\nDo that again, with 50.\nexit\n")
	if err != nil || !strings.Contains(out, "Paid.") || strings.Contains(out, "\x1b") || !strings.Contains(out, "over my limit") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestAutonomousModeIsBounded(t *testing.T) {
	always := func(step scripted.Step) *scripted.Model {
		return scripted.Serve(func(int, scripted.Request) (scripted.Step, bool) { return step, true })
	}
	spendthrift := scripted.Serve(func(n int, r scripted.Request) (scripted.Step, bool) {
		return scripted.Step{Tool: "erc20_transfer", Arguments: fmt.Sprintf(`{"tokenAddress":%q,"destinationAddress":%q,"amount":"10 DUSD","idempotencyKey":"%d"}`,
			capture(`the token at (0x\w+)`, r.Body), friend, n)}, true
	})
	for _, c := range []struct {
		model    *scripted.Model
		requests int
		want     string
	}{
		{spendthrift, 3, errDenied.Error()},
		{always(scripted.Step{Text: "Thinking."}), 2, "Stopped after 2 turns"},
		{always(scripted.Step{Tool: "get_chaintool_categories", Arguments: "{}"}), 4, "its 4 steps"},
		{always(scripted.Step{Text: "All well. DONE."}), 1, "All well"},
	} {
		out, err := talk(t, c.model, "", "-mode", "auto", "-turns", "2", "-steps", "4")
		if got := len(c.model.Requests()); got != c.requests || !strings.Contains(fmt.Sprint(out, err), c.want) || errors.Is(err, errDenied) != (c.model == spendthrift) {
			t.Errorf("want %q after %d requests, got %d and %v\n%s", c.want, c.requests, got, err, out)
		}
	}
}
