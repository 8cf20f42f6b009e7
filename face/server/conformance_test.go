package server_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/toy"
	"github.com/chaintool-go/chaintool/face/server"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/progress"
	"github.com/chaintool-go/chaintool/internal/testchain"
)

// TestMCPConformance runs the protocol's own suite. Its other scenarios are of resources, prompts,
// logging, sampling, elicitation and media, which the server does not offer.
func TestMCPConformance(t *testing.T) {
	// The suite calls tools by these names.
	fixture := func(name string, run func(context.Context) error) *action.Action {
		return action.New(action.Spec{Name: name, Description: "For the conformance suite."},
			func(ctx context.Context, _ struct{}) (toy.Echo, error) { return toy.Echo{Text: name}, run(ctx) })
	}
	kit, err := action.NewKit(action.Options{}, action.Provider{Name: "suite", Actions: []*action.Action{
		fixture("test_simple_text", func(context.Context) error { return nil }),
		fixture("test_error_handling", func(context.Context) error { return fault.New(fault.NotFound, "Go on.", "as asked") }),
		fixture("test_tool_with_progress", func(ctx context.Context) error {
			for _, done := range []int{0, 50, 100} {
				progress.Report(ctx, done, 100, "working")
			}
			return nil
		}),
	}})
	if err != nil {
		t.Fatal(err)
	}
	s := start(t, kit, listen(t), server.Options{})
	suite := filepath.Join(testchain.Root(t), "tools", "node_modules", "@modelcontextprotocol", "conformance", "dist", "index.js")
	cmd := exec.CommandContext(t.Context(), "node", suite, "server", "--url", s.url+"/mcp")
	cmd.Dir = t.TempDir()
	out, _ := cmd.CombinedOutput() // it fails for the scenarios that do not apply
	for _, scenario := range []string{
		"server-initialize", "ping", "tools-list", "tools-call-simple-text", "tools-call-error", "tools-call-with-progress",
		"server-sse-multiple-streams", "dns-rebinding-protection",
	} {
		if !regexp.MustCompile(` ` + scenario + `: [1-9]\d* passed, 0 failed`).Match(out) {
			t.Fatalf("%s did not pass:\n%s", scenario, out)
		}
	}
}
