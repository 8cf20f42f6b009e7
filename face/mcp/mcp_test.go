package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/toy"
	"github.com/chaintool-go/chaintool/face/mcp"
)

type connector func(opts *sdk.ClientOptions) *sdk.ClientSession

// onEachTransport runs a test with the official Go client, over stdio and over HTTP.
func onEachTransport(t *testing.T, test func(t *testing.T, kit *toy.Kit, connect connector)) {
	for _, name := range []string{"stdio", "http"} {
		t.Run(name, func(t *testing.T) {
			kit := toy.New(t)
			server := httptest.NewServer(mcp.NewHandler(kit.Kit, mcp.Options{}))
			t.Cleanup(server.Close)
			test(t, kit, func(opts *sdk.ClientOptions) *sdk.ClientSession {
				var transport sdk.Transport = &sdk.StreamableClientTransport{Endpoint: server.URL}
				if name == "stdio" {
					serverIn, clientOut := io.Pipe()
					clientIn, serverOut := io.Pipe()
					go func() {
						serverOut.CloseWithError(mcp.ServeStreams(t.Context(), kit.Kit, mcp.Options{}, serverIn, serverOut))
					}()
					transport = &sdk.IOTransport{Reader: clientIn, Writer: clientOut}
				}
				session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, opts).Connect(t.Context(), transport, nil)
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { session.Close() })
				return session
			})
		})
	}
}

func call(t *testing.T, session *sdk.ClientSession, name, input string) (text string, failed bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(input)})
	if err != nil {
		return err.Error(), true
	}
	if result.StructuredContent == nil {
		t.Errorf("%s gave no structured content", name)
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func tools(t *testing.T, session *sdk.ClientSession) map[string]*sdk.Tool {
	t.Helper()
	byName := map[string]*sdk.Tool{}
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		byName[tool.Name] = tool
	}
	return byName
}

func TestCalls(t *testing.T) {
	onEachTransport(t, func(t *testing.T, _ *toy.Kit, connect connector) {
		session := connect(nil)
		for _, c := range []struct {
			tool, input, want string
			failed            bool
		}{
			{"echo", `{"text":"<&>","args":["9007199254740993",[1,2]]}`, `{"text":"<&>","args":["9007199254740993","[1,2]"]}`, false},
			{"echo", `{"args":[9007199254740993]}`, "the JSON number 9007199254740993 is past 2^53", true},
			{"fail", `{"text":"NO_CONTRACT"}`, `{"error":{"code":"NO_CONTRACT","message":"it failed","next":"Do <this>."}}`, true},
			{"fail", `{}`, `"code":"INTERNAL"`, true},
			{"ecko", `{}`, "Did you mean echo?", true},
			{"review_handoff", `{"text":"unlisted"}`, `{"text":"unlisted"}`, false},
			{"pay_more", `{}`, "unknown tool", true},
		} {
			if got, failed := call(t, session, c.tool, c.input); !strings.Contains(got, c.want) || failed != c.failed {
				t.Errorf("%s %s gave %s (failed: %v), want %s", c.tool, c.input, got, failed, c.want)
			}
		}
	})
}

func TestHints(t *testing.T) {
	onEachTransport(t, func(t *testing.T, _ *toy.Kit, connect connector) {
		listed := tools(t, connect(nil))
		if listed["review_handoff"] != nil {
			t.Error("an opt-in tool is listed")
		}
		for name, want := range map[string][2]bool{"echo": {true, false}, "load": {false, false}, "pay": {false, true}} {
			if hints := listed[name].Annotations; [2]bool{hints.ReadOnlyHint, *hints.DestructiveHint} != want {
				t.Errorf("%s has the hints %+v", name, hints)
			}
		}
	})
}

func TestLoadedToolsBelongToOneConnection(t *testing.T) {
	onEachTransport(t, func(t *testing.T, _ *toy.Kit, connect connector) {
		changed := make(chan struct{}, 8)
		mine := connect(&sdk.ClientOptions{ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { changed <- struct{}{} }})
		other := connect(nil)
		tools(t, mine)
		if text, failed := call(t, mine, "load", `{"text":"fresh"}`); failed {
			t.Fatal(text)
		}
		toy.Await(t, changed)
		if text, _ := call(t, mine, "fresh", `{"text":"hi"}`); text != `{"text":"hi"}` || tools(t, mine)["fresh"] == nil {
			t.Errorf("the loaded tool is unlisted, or gave %s", text)
		}
		if _, failed := call(t, other, "fresh", `{}`); !failed || tools(t, other)["fresh"] != nil {
			t.Error("another connection has the loaded tool")
		}
	})
}

func TestProgressRises(t *testing.T) {
	onEachTransport(t, func(t *testing.T, _ *toy.Kit, connect connector) {
		reports := make(chan [2]float64, 8)
		session := connect(&sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
			reports <- [2]float64{r.Params.Progress, r.Params.Total}
		}})
		params := &sdk.CallToolParams{Name: "steps"}
		params.SetProgressToken("token")
		if _, err := session.CallTool(t.Context(), params); err != nil {
			t.Fatal(err)
		}
		for _, want := range [][2]float64{{1, 2}, {2, 2}, {3, 4}, {4, 4}} {
			if got := toy.Await(t, reports); got != want {
				t.Errorf("progress %v, want %v", got, want)
			}
		}
	})
}

func TestCancellationReachesTheAction(t *testing.T) {
	onEachTransport(t, func(t *testing.T, kit *toy.Kit, connect connector) {
		session := connect(nil)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { _, _ = session.CallTool(ctx, &sdk.CallToolParams{Name: "block"}) }()
		toy.Await(t, kit.Started)
		cancel()
		toy.Await(t, kit.Cancelled)
	})
}

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	callEcho   = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo","arguments":{"text":"last"}}}`
)

func TestPipedRequestsAreAnsweredDespiteBadLines(t *testing.T) {
	lines := []string{"\ufeff" + initialize, "", "not json", `{"a":"` + strings.Repeat("x", 9<<20) + `"}`, callEcho}
	var out bytes.Buffer
	if err := mcp.ServeStreams(t.Context(), toy.New(t).Kit, mcp.Options{}, strings.NewReader(strings.Join(lines, "\r\n")), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"serverInfo"`, `"code":-32700`, "at most 8388608 bytes", `"structuredContent":{"text":"last"}`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %s in\n%s", want, &out)
		}
	}
}

func post(h http.Handler, caller, session, body string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(action.WithCaller(context.Background(), caller), http.MethodPost, "/", strings.NewReader(body))
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session}}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestSessionBelongsToItsCaller(t *testing.T) {
	h := mcp.NewHandler(toy.New(t).Kit, mcp.Options{})
	id := post(h, "alice", "", initialize).Header().Get("Mcp-Session-Id")
	whoami := strings.Replace(callEcho, "echo", "whoami", 1)
	if w := post(h, "alice", id, whoami); !strings.Contains(w.Body.String(), `{"text":"alice"}`) {
		t.Errorf("the owner got %d %s", w.Code, w.Body)
	}
	if w := post(h, "bob", id, whoami); w.Code != http.StatusNotFound {
		t.Errorf("another caller got %d %s", w.Code, w.Body)
	}
}

func TestWithoutASession(t *testing.T) {
	h := mcp.NewHandler(toy.New(t).Kit, mcp.Options{})
	if w := post(h, "", "", callEcho); !strings.Contains(w.Body.String(), `{"text":"last"}`) {
		t.Errorf("a bare call got %d %s", w.Code, w.Body)
	}
	if w := post(h, "", "", strings.Replace(callEcho, "echo", "load", 1)); !strings.Contains(w.Body.String(), "UNSUPPORTED") {
		t.Errorf("loading got %d %s", w.Code, w.Body)
	}
	batch := "[" + strings.Join(slices.Repeat([]string{callEcho}, mcp.MaxBatch+1), ",") + "]"
	if w := post(h, "", "", batch); w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), "at most 16") {
		t.Errorf("a long batch got %d %s", w.Code, w.Body)
	}
	h.Sessionless = true
	if w := post(h, "", "", initialize); w.Code != http.StatusOK || w.Header().Get("Mcp-Session-Id") != "" {
		t.Errorf("initialize got %d %v", w.Code, w.Header())
	}
}
