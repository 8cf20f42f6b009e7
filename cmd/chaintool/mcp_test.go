package main

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

//go:embed testdata/mcp-client.mjs
var mcpClient string

const charactersPerToken = 4

type call struct {
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

type mcpRun struct {
	Instructions string
	Tools        []tool
	Results      []struct {
		Text       string
		Structured json.RawMessage
		Failed     bool
	}
}

// mcp makes calls with the official TypeScript client, over stdio if url is empty.
func (u user) mcp(url string, calls ...call) mcpRun {
	job, err := json.Marshal(map[string]any{"env": u.env, "args": append([]string{"mcp"}, u.flags...), "url": url, "calls": calls})
	if err != nil {
		u.t.Fatal(err)
	}
	return decode[mcpRun](u.t, testchain.NodeJS(u.t, mcpClient, job))
}

func (s setting) call(name, input string) call { return call{name, json.RawMessage(s.expand(input))} }

func TestDefaultToolsAndBudgets(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	run := s.user(t).mcp("",
		s.call("resolve_abi", `{"address":"$v3Positions"}`),
		s.call("decode_tx", `{"hash":"$v2_swap"}`))

	var names []string
	for _, tool := range run.Tools {
		names = append(names, tool.Name)
		for _, part := range []string{`(?i)\buse\b`, `(?i)example|e\.g\.`, `(?i)\bask\b`} {
			if !regexp.MustCompile(part).MatchString(tool.Description) {
				t.Errorf("the description of %s lacks %s", tool.Name, part)
			}
		}
	}
	want := strings.Fields("decode_tx encode_call explain_request find_token get_events prepare_tx read_contract resolve_abi resolve_name simulate tx_status")
	if slices.Sort(names); !slices.Equal(names, want) {
		t.Errorf("the default tools are %v", names)
	}
	if !strings.Contains(run.Instructions, "prepare_tx") {
		t.Errorf("the instructions are %q", run.Instructions)
	}

	list, _ := json.Marshal(run.Tools)
	for _, budget := range []struct {
		what, text string
		tokens     int
	}{
		{"the tool list", string(list), 2500},
		{"resolve_abi of the position manager", run.Results[0].Text, 2000},
		{"decode_tx of a three-hop swap", run.Results[1].Text, 1500},
	} {
		tokens := (len(budget.text) + charactersPerToken - 1) / charactersPerToken
		t.Logf("%s: %d tokens of %d", budget.what, tokens, budget.tokens)
		if tokens > budget.tokens || strings.HasPrefix(budget.text, `{"error"`) {
			t.Errorf("%s is over its budget, or failed: %s", budget.what, budget.text)
		}
	}
}

// A client sends all tools with every request, so one schema that it rejects breaks them all.
func TestEverySchemaSuitsEveryClient(t *testing.T) {
	var check func(path string, schema map[string]any)
	check = func(path string, schema map[string]any) {
		kind, ok := schema["type"].(string)
		if !ok {
			t.Errorf("%s has the type %v", path, schema["type"])
		}
		for _, keyword := range []string{"$ref", "$defs", "oneOf", "anyOf", "allOf", "not"} {
			if schema[keyword] != nil {
				t.Errorf("%s uses %s", path, keyword)
			}
		}
		if kind == "array" {
			items, _ := schema["items"].(map[string]any)
			check(path+"[]", items)
		}
		properties, _ := schema["properties"].(map[string]any)
		for name, property := range properties {
			if regexp.MustCompile(`(?i)private_?key|seed|mnemonic|secret`).MatchString(name) {
				t.Errorf("%s takes %s", path, name)
			}
			nested, _ := property.(map[string]any)
			check(path+"."+name, nested)
		}
	}
	for _, a := range chaintool.Catalogue().Actions() {
		schema, _ := json.Marshal(a.Schema())
		check(a.Name, decode[map[string]any](t, schema))
		if len("mcp__chaintool__"+a.Name) >= 60 || a.Title == "" || a.Example == "" {
			t.Errorf("%s has a long name, or lacks a title or an example", a.Name)
		}
		if _, err := a.Normalize([]byte(a.Example)); err != nil {
			t.Errorf("the example of %s: %v", a.Name, err)
		}
	}
}

func TestOfficialClientOverHTTP(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	u := s.user(t)
	run := u.mcp(u.serve()+"/mcp",
		s.call("encode_call", `{"address":"$USD6","fn":"transfer","args":["$bob","9007199254740993"]}`),
		s.call("encode_call", `{"address":"$USD6","fn":"transfer","args":["$bob",9007199254740993]}`),
		s.call("read_contract", `{"address":"$DAI","fn":"totalSupply"}`),
		s.call("read_contract", `{"address":"$DAI","fn":"balanceof2","args":["$bob"]}`))
	for i, want := range []string{`0000000020000000000001"`, "past 2^53", `"1000000000000000000000000000"`, "balanceOf"} {
		if r := run.Results[i]; !strings.Contains(string(r.Structured), want) || r.Failed != (i%2 == 1) {
			t.Errorf("call %d gave %s, want %s", i, r.Structured, want)
		}
	}
}
