package examples_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chaintool-go/chaintool/internal/scripted"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// build compiles the program in dir from the module cache alone.
func build(t *testing.T, dir, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, ".")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

// offlineHome points the programs that the test starts at a new anvil, and at nothing else.
func offlineHome(t *testing.T) {
	home := t.TempDir()
	write(t, home, "config.toml", "offline = true\n")
	t.Setenv("CHAINTOOL_HOME", home)
	t.Setenv("ETH_RPC_URL", testchain.Anvil(t).URL)
}

var payment = fmt.Sprintf(`{"from":"%s","address":"%s","value":"1.5 ether"}`, testchain.Accounts[0], testchain.Accounts[1])

func TestAnotherModuleServesItsActionBesideOurs(t *testing.T) {
	source := read(t, "own-action/main.go")
	if lines := strings.Count(source, "\n"); lines >= 40 {
		t.Errorf("it takes %d lines", lines)
	}
	// Our own requirements stand in for go mod tidy, which would ask the network.
	dir, ours := t.TempDir(), read(t, "../go.mod")
	write(t, dir, "main.go", source)
	write(t, dir, "go.sum", read(t, "../go.sum"))
	write(t, dir, "go.mod", strings.Replace(read(t, "own-action/go.mod"), "../..", fmt.Sprintf("%q", testchain.Root(t)), 1)+ours[strings.Index(ours, "require"):])
	program := build(t, dir, "own-action")

	offlineHome(t)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(program)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	listed, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ tool, arguments, want string }{
		{"greet", `{"name":"Ada"}`, "gm, Ada"}, {"greet", `{}`, "name is required"}, {"prepare_tx", payment, "1.5 ETH"},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.arguments)})
		if err != nil {
			t.Fatal(err)
		}
		got := result.Content[0].(*mcp.TextContent).Text
		if !strings.Contains(got, c.want) || !slices.ContainsFunc(listed.Tools, func(tool *mcp.Tool) bool { return tool.Name == c.tool }) {
			t.Errorf("%s is not listed, or gave %s", c.tool, got)
		}
	}
}

func TestLangChainUsesTheMCPServer(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(build(t, "../cmd/chaintool", "chaintool"))+string(os.PathListSeparator)+os.Getenv("PATH"))
	offlineHome(t)
	model := scripted.Play(
		scripted.Step{Tool: "chaintool_prepare_tx", Arguments: payment},
		scripted.Step{Tool: "chaintool_resolve_abi", Arguments: fmt.Sprintf(`{"address":"%s"}`, testchain.Accounts[1])},
		scripted.Step{Text: "Here is your link."})
	defer model.Close()
	for name, value := range map[string]string{
		"OPENAI_BASE_URL": model.URL, "OPENAI_API_KEY": "unused", "OPENAI_MODEL": "scripted",
		"LANGSMITH_TRACING": "false", "LANGSMITH_TRACING_V2": "false", "LANGCHAIN_TRACING": "false", "LANGCHAIN_TRACING_V2": "false",
	} {
		t.Setenv(name, value)
	}
	answer := testchain.NodeJS(t, read(t, "langchain/agent.mjs"), []byte("Pay Bob 1.5 ether."))
	requests := model.Requests()
	if string(answer) != "Here is your link.\n" || !strings.Contains(requests[1].Result, "/sign#") || !strings.Contains(requests[2].Result, "NO_CONTRACT") {
		t.Fatalf("%s\n%v\n%s\n%s", answer, slices.Collect(maps.Keys(requests[0].Tools)), requests[1].Result, requests[2].Result)
	}
}

// The manual's code is copied from files that compile and run.
func TestTheManualQuotesTheExamples(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var sources string
	for _, pattern := range []string{"*_test.go", "*/main.go", "*/*.mjs", "../face/*/example_test.go", "../wallet/solana/example_test.go"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			sources += squeeze(read(t, path))
		}
	}
	for _, page := range []string{"library", "frameworks", "solana"} {
		blocks := regexp.MustCompile("(?s)```(?:go|js)\n(.*?)```").FindAllStringSubmatch(read(t, "../docs/"+page+".md"), -1)
		if len(blocks) == 0 {
			t.Errorf("%s.md has no code", page)
		}
		for _, block := range blocks {
			if !strings.Contains(sources, squeeze(block[1])) {
				t.Errorf("%s.md has code that no example has:\n%s", page, block[1])
			}
		}
	}
}
