package server_test

import (
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/toy"
	"github.com/chaintool-go/chaintool/face/server"
	"github.com/chaintool-go/chaintool/internal/store"
)

// flood sends n requests at once, and returns the channel of their answers.
func (r *running) flood(n int, path string, header ...string) <-chan answer {
	answers := make(chan answer, n)
	for range n {
		go func() { answers <- r.post(path, "", header...) }()
	}
	return answers
}

func awaitStarts(t *testing.T, kit *toy.Kit, n int) {
	t.Helper()
	for range n {
		toy.Await(t, kit.Started)
	}
}

func expectRetry(t *testing.T, a answer, status int, code string) {
	t.Helper()
	expect(t, a, status, code)
	if a.header.Get("Retry-After") == "" {
		t.Errorf("%s has no Retry-After", code)
	}
}

func TestRateLimit(t *testing.T) {
	// A burst of one, and no second token while the test runs.
	opts := server.Options{Keys: keys(t), Public: true, Limits: server.Limits{Rate: 0.001}, Store: store.Memory()}
	first, replica := start(t, toy.New(t).Kit, listen(t), opts), start(t, toy.New(t).Kit, listen(t), opts)
	expect(t, first.post("/v1/echo", "", asAlice...), 200, "{}")
	expectRetry(t, replica.post("/v1/echo", "", asAlice...), 429, "RATE_LIMITED")
	expectRetry(t, first.post("/mcp", mcpCall("echo"), asAlice...), 429, "RATE_LIMITED")
	expect(t, first.post("/v1/echo", "", asBob...), 200, "{}")
	expect(t, first.post("/v1/echo", ""), 200, "{}")
	expectRetry(t, first.post("/v1/echo", "", "X-Forwarded-For", "192.0.2.1"), 429, "RATE_LIMITED")
}

func TestManyReadsAreNoOverload(t *testing.T) {
	const reads = 400
	kit := toy.New(t)
	answers := start(t, withoutWallet(kit), listen(t), server.Options{}).flood(reads, "/v1/block")
	awaitStarts(t, kit, reads)
	close(kit.Release)
	for range reads {
		expect(t, toy.Await(t, answers), 200, "{}")
	}
}

func TestOverloadIsRefusedAndSparesOthers(t *testing.T) {
	kit := toy.New(t)
	s := start(t, kit.Kit, listen(t), server.Options{Keys: keys(t), Limits: server.Limits{InFlight: 8}})
	answers := s.flood(4, "/v1/block", asAlice...)
	awaitStarts(t, kit, 4)
	expectRetry(t, s.post("/v1/echo", "", asAlice...), 503, "OVERLOADED")
	expect(t, s.post("/mcp", mcpCall("echo"), asAlice...), 200, "OVERLOADED")
	expect(t, s.post("/v1/echo", "", asBob...), 200, "{}")
	close(kit.Release)
	for range 4 {
		expect(t, toy.Await(t, answers), 200, "{}")
	}
	expect(t, s.post("/v1/echo", "", asAlice...), 200, "{}")
}

func TestHeavyCallsDelayOnlyTheirOwnLane(t *testing.T) {
	kit := toy.New(t)
	s := start(t, kit.Kit, listen(t), server.Options{Keys: keys(t), Limits: server.Limits{InFlight: 20, Heavy: 1}})
	answers := s.flood(11, "/v1/heavy", asAlice...)
	expectRetry(t, toy.Await(t, answers), 503, "OVERLOADED") // so the other ten are in
	awaitStarts(t, kit, 1)
	expect(t, s.post("/v1/echo", "", asAlice...), 200, "{}")
	expect(t, s.post("/v1/nested", `{"seconds":6}`, asBob...), 200, "{}")
	if len(kit.Started) > 0 {
		t.Error("a lane of one ran two calls")
	}
	close(kit.Release)
	for range 10 {
		expect(t, toy.Await(t, answers), 200, "{}")
	}
}

func TestSizeAndTimeLimits(t *testing.T) {
	s := start(t, withoutWallet(toy.New(t)), listen(t), server.Options{Limits: server.Limits{Timeout: 50 * time.Millisecond}})
	expect(t, s.post("/v1/block", ""), 504, "TIMEOUT")
	expect(t, s.post("/v1/echo", `{"args":`+strings.Repeat("[", 100)+strings.Repeat("]", 100)+"}"), 413, "nested")
	for _, path := range []string{"/v1/echo", "/mcp"} {
		expect(t, s.post(path, strings.Repeat(" ", action.MaxInputBytes+1)), 413, "4194304 bytes")
	}
	// With no stated length, and often enough to use up the room for large bodies if it were not given back.
	unsized := func(size int) io.Reader {
		return io.MultiReader(strings.NewReader(strings.Repeat(" ", size) + `{"text":"end"}`))
	}
	for _, size := range []int{10, 1 << 20, 1 << 20, 1 << 20} {
		expect(t, s.send("POST", "/v1/echo", unsized(size)), 200, "end")
	}
	expect(t, s.send("POST", "/v1/echo", unsized(action.MaxInputBytes)), 413, "LIMIT_EXCEEDED")
}

func TestShutdownDrains(t *testing.T) {
	kit := toy.New(t)
	s := start(t, withoutWallet(kit), listen(t), server.Options{})
	session := s.post("/mcp", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`)
	stream, err := s.open("GET", "/mcp", nil, "Mcp-Session-Id", session.header.Get("Mcp-Session-Id"))
	if err != nil || stream.StatusCode != 200 {
		t.Fatal(stream, err)
	}
	defer stream.Body.Close()
	answers := s.flood(1, "/v1/block")
	awaitStarts(t, kit, 1)

	s.stop()
	if _, err := io.ReadAll(stream.Body); err != nil {
		t.Errorf("the idle stream ended with %v", err)
	}
	close(kit.Release)
	expect(t, toy.Await(t, answers), 200, "{}")
	if err := toy.Await(t, s.stopped); err != nil {
		t.Error(err)
	}
}

type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestMetricsAndLogs(t *testing.T) {
	lines, metrics := make(logLines, 16), server.NewMetrics()
	logger := slog.New(slog.NewJSONHandler(lines, &slog.HandlerOptions{Level: slog.LevelDebug}))
	s := start(t, toy.New(t).Kit, listen(t), server.Options{Keys: keys(t), Metrics: metrics, Logger: logger})
	metrics.ObserveNode("base", "eth_call", "ok", time.Millisecond)
	metrics.ObserveSource("sourcify", "found", time.Millisecond)
	s.post("/v1/echo", "")
	for _, c := range [][3]string{
		{"/v1/echo", `{"handoff":"secret link"}`, `"level":"DEBUG","msg":"call","action":"echo","outcome":"ok"`},
		{"/v1/pay", `{}`, `"level":"INFO","msg":"call","action":"pay"`},
		{"/v1/fail", `{"text":"NODE_UNAVAILABLE"}`, `"client":"key alice","cause":"it failed"`},
		{"/v1/fail", `{}`, `"level":"ERROR"`},
	} {
		s.post(c[0], c[1], asAlice...)
		if line := toy.Await(t, lines); !strings.Contains(line, c[2]) || strings.Contains(line, aliceKey) || strings.Contains(line, "secret") {
			t.Errorf("logged %s, want %s and no secret", line, c[2])
		}
	}
	shown := s.get("/metrics", asBob...)
	for _, want := range []string{
		`chaintool_action_requests_total{action="echo",outcome="ok"} 1`,
		`chaintool_action_requests_total{action="fail",outcome="INTERNAL"} 1`,
		`chaintool_action_duration_seconds_count{action="fail"} 2`,
		`chaintool_node_requests_total{chain="base",method="eth_call",outcome="ok"} 1`,
		`chaintool_source_requests_total{outcome="found",source="sourcify"} 1`,
		`chaintool_refused_requests_total{code="UNAUTHORIZED"} 1`,
		"chaintool_calls_in_flight 0",
	} {
		expect(t, shown, 200, want)
	}
}
