package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/internal/demo"
)

// TestEveryFaceGivesTheSameAnswers makes calls that must succeed on the test chain, and others that
// may fail: each action's own example, and an unknown field for each.
func TestEveryFaceGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	out, _ := s.user(t).run("prepare_tx", s.expand(transfer))
	link := decode[prepared](t, out).Handoff.URL
	good := []call{
		s.call("resolve_abi", `{"address":"$USD6","detail":"full"}`),
		s.call("read_contract", `{"address":"$v2Router","fn":"getAmountsOut","args":["1000000000000000000",["$WETH","$USD6"]]}`),
		s.call("encode_call", `{"address":"USD6","fn":"transfer","args":["$bob","1.5 USD6"]}`),
		s.call("simulate", `{"from":"$alice","to":"$USD6","fn":"transfer","args":["$frozenAccount",1]}`),
		s.call("prepare_tx", transfer),
		s.call("decode_tx", `{"hash":"$v2_swap","detail":"full"}`),
		s.call("decode_tx", `{"hash":"$safe_exec"}`),
		s.call("explain_request", `{"from":"$alice","to":"$WETH","calldata":"0xd0e30db0"}`),
		s.call("find_token", `{"query":"USD6"}`),
		s.call("get_events", `{"address":"$NFT","event":"Transfer"}`),
		s.call("tx_status", `{"hash":"$v2_swap"}`),
		s.call("review_handoff", `{"handoff":"`+link+`"}`),
		s.call("list_chains", `{}`),
		s.call("remember", `{"note":"a <note> & more"}`),
	}
	var others []call
	for _, a := range chaintool.Catalogue().Actions() {
		if a.Effect == action.Signs {
			continue // absent without a wallet
		}
		example := decode[map[string]json.RawMessage](t, []byte(a.Example))
		delete(example, "chain")
		delete(example, "wait")
		input, _ := json.Marshal(example)
		others = append(others, call{a.Name, input}, s.call(a.Name, `{"noSuchField":1}`))
	}
	compareFaces(t, s, good, others)
}

func TestEveryFaceGivesTheSameRegistry(t *testing.T) {
	t.Parallel()
	node, err := demo.Start(demo.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { node.Close() })
	s := setting{flags: []string{"--offline", "--rpc", node.URL, "--registry", node.Registry.Hex(), "--account", node.User.Address.Hex()}}
	target := `{"target":"` + node.Adder.Hex() + `"`
	compareFaces(t, s, []call{
		{"get_chaintool_categories", []byte(`{}`)},
		{"get_chaintools_by_category", []byte(`{"categories":["math"]}`)},
		{"get_chaintool_by_index", []byte(`{"toolIndex":0}`)},
		{"search_chaintools", []byte(`{"query":"add"}`)},
		{"use_chaintool", []byte(target + `,"abitype":"function add(int256,int256)","toolArgs":[2,-5]}`)},
		{"draft_chaintool", []byte(target + `}`)},
		{"recall_history", []byte(`{}`)},
	}, []call{{"get_chaintool_by_index", []byte(`{"toolIndex":999}`)}})
}

// volatile matches what differs from call to call: links, record ids and times.
var volatile = regexp.MustCompile(`http://127\.0\.0\.1:\d+/sign#[\w.~-]+|"(id|link|time|expires|createdAt|note)":("[^"]*"|\d+),?`)

// canonical sorts an answer's keys and drops what is volatile.
func canonical(t *testing.T, answer []byte) string {
	sorted, _ := json.Marshal(decode[any](t, answer))
	return strings.ReplaceAll(volatile.ReplaceAllString(string(sorted), ""), ",}", "}")
}

// compareFaces gives each face a process and a home of its own.
func compareFaces(t *testing.T, s setting, good, others []call) {
	calls := slices.Concat(good, others)
	url := s.user(t).serve("--history")
	_, _, document := request(t, "GET", url+"/openapi.json", "")
	cli := s.user(t)
	overMCP := s.user(t, "--providers", "all").mcp("", calls...).Results
	overSDK := viaSDK(t, s.user(t).serve("--history"), calls)
	for i, c := range calls {
		status, _, body := request(t, "POST", url+"/v1/"+c.Name, string(c.Input))
		switch {
		case status == http.StatusOK:
			checkSchema(t, document, c.Name, body)
		case i < len(good) || status == http.StatusInternalServerError:
			t.Errorf("%s %s gave %d %s", c.Name, c.Input, status, body)
		}
		printed, failed := cli.run(c.Name, string(c.Input))
		if failed != (status != http.StatusOK) || failed != overMCP[i].Failed {
			t.Errorf("%s %s: REST gave %d, but the CLI failed: %v, and MCP failed: %v", c.Name, c.Input, status, failed, overMCP[i].Failed)
		}
		want := canonical(t, body)
		for face, answer := range map[string][]byte{"the CLI": printed, "MCP's text": []byte(overMCP[i].Text), "MCP": overMCP[i].Structured, "the SDK": overSDK[i]} {
			if got := canonical(t, answer); got != want {
				t.Errorf("%s %s\n%s gave %s\nREST gave %s", c.Name, c.Input, face, got, want)
			}
		}
	}
}

func viaSDK(t *testing.T, url string, calls []call) []json.RawMessage {
	job, _ := json.Marshal(map[string]any{"url": url, "calls": calls})
	cmd := exec.CommandContext(t.Context(), "node", filepath.Join("testdata", "sdk-client.mjs"))
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(job), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("the SDK: %v\n%s", err, &stderr)
	}
	return decode[[]json.RawMessage](t, out)
}

// checkSchema checks an output against the OpenAPI document, allowing no field that it leaves out.
func checkSchema(t *testing.T, document []byte, name string, output []byte) {
	type content map[string]struct{ Schema *jsonschema.Schema }
	doc := decode[struct {
		Paths map[string]struct {
			Post struct {
				Responses map[string]struct{ Content content }
			}
		}
		Components struct{ Schemas map[string]*jsonschema.Schema }
	}](t, bytes.ReplaceAll(document, []byte("#/components/schemas/"), []byte("#/$defs/")))
	schema := doc.Paths["/v1/"+name].Post.Responses["200"].Content["application/json"].Schema
	schema.Defs = doc.Components.Schemas
	for _, component := range schema.Defs {
		if component.Type == "object" && component.AdditionalProperties == nil {
			component.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		}
	}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(decode[any](t, output))
	}
	if err != nil {
		t.Errorf("the output of %s does not fit its schema: %.600v", name, err)
	}
}
