package server_test

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/toy"
	"github.com/chaintool-go/chaintool/face/server"
	"github.com/chaintool-go/chaintool/fault"
)

const (
	aliceKey = "alice-0123456789abcdef"
	bobKey   = "bob-0123456789abcdef"
)

var (
	asAlice = []string{"Authorization", "Bearer " + aliceKey}
	asBob   = []string{"X-API-Key", bobKey}
)

func keys(t *testing.T) []server.Key {
	parsed, err := server.ParseKeys("alice:" + aliceKey + ",bob:" + bobKey)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func withoutWallet(kit *toy.Kit) *action.Kit {
	return kit.Only(func(a *action.Action) bool { return a.Effect != action.Signs })
}

func listen(t *testing.T) net.Listener {
	listener, err := server.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// outward is a loopback listener that claims to listen on every interface.
type outward struct{ net.Listener }

func (o outward) Addr() net.Addr {
	return &net.TCPAddr{IP: net.IPv4zero, Port: o.Listener.Addr().(*net.TCPAddr).Port}
}

type running struct {
	t       *testing.T
	url     string
	client  *http.Client
	stop    context.CancelFunc
	stopped chan error
}

func start(t *testing.T, kit *action.Kit, listener net.Listener, opts server.Options) *running {
	t.Helper()
	s, err := server.New(kit, listener, opts)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	r := &running{t: t, url: server.URL(listener), client: &http.Client{Transport: &http.Transport{}}, stop: stop, stopped: make(chan error, 1)}
	t.Cleanup(r.client.CloseIdleConnections)
	go func() { r.stopped <- s.Serve(ctx) }()
	return r
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (r *running) open(method, path string, body io.Reader, header ...string) (*http.Response, error) {
	req, _ := http.NewRequestWithContext(r.t.Context(), method, r.url+path, body)
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	return r.client.Do(req)
}

func (r *running) send(method, path string, body io.Reader, header ...string) answer {
	res, err := r.open(method, path, body, header...)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer res.Body.Close()
	data, _ := io.ReadAll(res.Body)
	return answer{res.StatusCode, res.Header, string(data)}
}

func (r *running) get(path string, header ...string) answer {
	return r.send("GET", path, nil, header...)
}

func (r *running) post(path, body string, header ...string) answer {
	return r.send("POST", path, strings.NewReader(body), header...)
}

func expect(t *testing.T, a answer, status int, part string) {
	t.Helper()
	if a.status != status || !strings.Contains(a.body, part) {
		t.Errorf("got %d %.300s, want %d with %s", a.status, a.body, status, part)
	}
}

func mcpCall(tool string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `"}}`
}

func TestUnsafeServersDoNotStart(t *testing.T) {
	kit := toy.New(t)
	for want, c := range map[string]struct {
		kit      *action.Kit
		listener net.Listener
		opts     server.Options
	}{
		"other machines can reach": {withoutWallet(kit), outward{listen(t)}, server.Options{}},
		"answers to tools.test":    {withoutWallet(kit), listen(t), server.Options{PublicURL: "https://tools.test"}},
		"answers to api.test":      {withoutWallet(kit), listen(t), server.Options{Hosts: []string{"api.test"}}},
		"every web page":           {withoutWallet(kit), listen(t), server.Options{Origins: []string{"*"}}},
		"not an http or https URL": {withoutWallet(kit), listen(t), server.Options{Origins: []string{"app.test"}}},
		"wallet needs an API key":  {kit.Kit, listen(t), server.Options{}},
	} {
		if _, err := server.New(c.kit, c.listener, c.opts); !fault.Is(err, fault.InvalidConfig) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestHostAndOrigin(t *testing.T) {
	s := start(t, withoutWallet(toy.New(t)), listen(t), server.Options{Origins: []string{"https://App.test:443/"}})
	for _, path := range []string{"/v1/echo", "/healthz", "/metrics", "/sign", "/docs", "/llms.txt", "/openapi.json"} {
		expect(t, s.get(path), 200, "")
		expect(t, s.get(path, "Host", "localhost:9"), 200, "")
		expect(t, s.get(path, "Host", "foreign.test"), 403, "does not answer to the host")
	}
	for _, host := range []string{"localhost.foreign.test", "127.0.0.1.foreign.test", "192.0.2.1"} {
		expect(t, s.post("/mcp", mcpCall("echo"), "Host", host), 403, "FORBIDDEN")
	}
	for _, origin := range []string{"https://foreign.test", "null", "http://localhost:1", "http://app.test", "https://app.test.foreign.test"} {
		expect(t, s.post("/v1/echo", "{}", "Origin", origin), 403, "FORBIDDEN")
		expect(t, s.post("/mcp", mcpCall("echo"), "Origin", origin), 403, "FORBIDDEN")
	}
	expect(t, s.post("/v1/echo", "{}", "Origin", s.url), 200, "{}")
	expect(t, s.get("/v1/echo", "Sec-Fetch-Site", "cross-site"), 403, "another site")
	expect(t, s.get("/sign", "Sec-Fetch-Site", "cross-site"), 200, "")

	preflight := s.send("OPTIONS", "/v1/echo", nil, "Origin", "https://app.test", "Access-Control-Request-Headers", "authorization")
	if preflight.status != 204 || preflight.header.Get("Access-Control-Allow-Origin") != "https://app.test" || preflight.header.Get("Access-Control-Allow-Headers") != "authorization" {
		t.Errorf("preflight gave %+v", preflight)
	}
}

func TestKeys(t *testing.T) {
	issued := func(_ context.Context, link string) bool { return link == "ours" }
	s := start(t, toy.New(t).Kit, outward{listen(t)}, server.Options{Keys: keys(t), Issued: issued, PublicURL: "https://tools.test/base"})
	expect(t, s.post("/v1/whoami", "", asAlice...), 200, `"alice"`)
	expect(t, s.post("/mcp", mcpCall("whoami"), asBob...), 200, `{"text":"bob"}`)
	expect(t, s.post("/v1/pay", "", asAlice...), 200, "{}")
	for _, path := range []string{"/v1/echo", "/v1/pay", "/v1/nothing", "/mcp", "/metrics"} {
		expect(t, s.post(path, mcpCall("echo")), 401, "needs an API key")
		expect(t, s.post(path, mcpCall("echo"), "Authorization", "Bearer "+aliceKey+"x"), 401, "not known")
	}
	expect(t, s.get("/healthz", "Host", "tools.test"), 200, "ok")
	expect(t, s.get("/healthz", "Host", "192.0.2.1:80"), 200, "ok")
	expect(t, s.get("/healthz", "Host", "foreign.test"), 403, "FORBIDDEN")

	t.Run("a link stands for a key on the signing page alone", func(t *testing.T) {
		expect(t, s.get("/sign"), 200, "")
		expect(t, s.post("/v1/review_handoff", `{"handoff":"ours"}`), 200, "ours")
		expect(t, s.post("/v1/report_handoff", `{"handoff":"ours"}`), 200, "ours")
		expect(t, s.post("/v1/review_handoff", `{"handoff":"forged"}`), 401, "did not make that link")
		expect(t, s.post("/v1/review_handoff", `{}`), 401, "needs an API key")
		expect(t, s.post("/v1/pay", `{"handoff":"ours"}`), 401, "needs an API key")
		expect(t, s.post("/mcp", mcpCall("review_handoff")), 401, "needs an API key")
	})
}

func TestPublicServerNeitherSignsNorStores(t *testing.T) {
	s := start(t, toy.New(t).Kit, outward{listen(t)}, server.Options{Public: true})
	expect(t, s.post("/v1/whoami", ""), 200, action.Anonymous)
	expect(t, s.post("/v1/report_handoff", `{"handoff":"any"}`), 200, "any")
	for _, name := range []string{"pay", "pay_more", "load"} {
		expect(t, s.post("/v1/"+name, "", asAlice...), 404, "UNKNOWN_ACTION")
		expect(t, s.post("/mcp", mcpCall(name)), 200, "UNKNOWN_ACTION")
		if strings.Contains(s.get("/openapi.json").body, "/v1/"+name) {
			t.Errorf("the OpenAPI document has %s", name)
		}
	}

	both := start(t, toy.New(t).Kit, listen(t), server.Options{Public: true, Keys: keys(t)})
	expect(t, both.post("/v1/echo", ""), 200, "{}")
	expect(t, both.post("/v1/pay", ""), 401, "UNAUTHORIZED")
	expect(t, both.post("/mcp", mcpCall("pay")), 200, "UNKNOWN_ACTION")
	expect(t, both.post("/v1/pay", "", asAlice...), 200, "{}")
	expect(t, both.get("/openapi.json", asAlice...), 200, "/v1/pay")
}

func TestParseKeys(t *testing.T) {
	parsed, err := server.ParseKeys("# team, old\r\nalice : " + aliceKey + "\r\n\r\n" + bobKey + ",")
	if err != nil || len(parsed) != 2 || parsed[0].Name != "alice" || !strings.HasPrefix(parsed[1].Name, "key-") {
		t.Errorf("got %v, %v", parsed, err)
	}
	for _, list := range []string{"0123456789", "alice:", aliceKey + " # old", `"` + aliceKey + `"`, "a:" + aliceKey + ",b:" + aliceKey, "anonymous:" + aliceKey} {
		if _, err := server.ParseKeys(list); !fault.Is(err, fault.InvalidConfig) || strings.Contains(err.Error(), "0123456789") {
			t.Errorf("%q gave %v", list, err)
		}
	}
}
