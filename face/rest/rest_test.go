package rest_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/face/internal/toy"
	"github.com/chaintool-go/chaintool/face/rest"
)

func send(h http.Handler, method, target, body string, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestRequests(t *testing.T) {
	h := rest.NewHandler(toy.New(t).Kit, rest.Options{})
	for _, c := range []struct {
		method, target, body string
		status               int
		want                 string
	}{
		{"POST", "/v1/echo", `{"text":"<&>","args":[1,[2]]}`, 200, `{"text":"<&>","args":["1","[2]"]}`},
		{"POST", "/v1/echo", "", 200, `{}`},
		{"POST", "/v1/echo", "\ufeff{\"text\":\"a\"}\r\n", 200, `{"text":"a"}`},
		{"GET", "/v1/echo?text=007&args=1&args=[2]", "", 200, `{"text":"007","args":["1","[2]"]}`},
		{"GET", "/v1/echo?args=[1,[2]]", "", 200, `{"args":["1","[2]"]}`},
		{"GET", "/v1/echo?args=9007199254740993", "", 200, `{"args":["9007199254740993"]}`},
		{"GET", "/v1/echo?txt=a", "", 400, "did you mean text"},
		{"GET", "/v1/echo?text=%zz", "", 400, "the query cannot be read"},
		{"POST", "/v1/echo", `{"args":[9007199254740993]}`, 400, "past 2^53"},
		{"POST", "/v1/echo", `{"args":[{"to":"a","to":"b"}]}`, 400, "duplicate object member name"},
		{"POST", "/v1/echo", `{"text":"\ud83d!"}`, 400, "surrogate"},
		{"GET", "/v1/echo?args=a&args=caf%e9", "", 400, "not UTF-8"},
		{"POST", "/v1/echo", "{\"text\":\"caf\xe9\"}", 400, "not UTF-8"},
		{"POST", "/v1/echo", `{"text":`, 400, "not valid JSON"},
		{"POST", "/v1/echo", strings.Repeat(" ", action.MaxInputBytes+1), 413, "LIMIT_EXCEEDED"},
		{"POST", "/v1/ecko", `{}`, 404, "Did you mean echo?"},
		{"GET", "/v1/pay", "", 405, "pay does not take GET"},
		{"GET", "/v1/load", "", 405, "load does not take GET"},
		{"DELETE", "/v1/echo", "", 405, "INVALID_INPUT"},
		{"POST", "/v1/load", `{"text":"fresh"}`, 422, "requests share no session"},
		{"POST", "/v1/fail", `{"text":"NO_CONTRACT"}`, 404, `{"error":{"code":"NO_CONTRACT","message":"it failed","next":"Do <this>."}}`},
		{"POST", "/v1/fail", `{"text":"POLICY_DENIED"}`, 403, "POLICY_DENIED"},
		{"POST", "/v1/fail", `{"text":"NODE_UNAVAILABLE"}`, 502, "NODE_UNAVAILABLE"},
		{"POST", "/v1/fail", `{"text":"TIMEOUT"}`, 504, "TIMEOUT"},
		{"POST", "/v1/fail", `{}`, 500, "INTERNAL"},
	} {
		w := send(h, c.method, c.target, c.body)
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.want) || w.Header().Get("Cache-Control") != "no-store" {
			t.Errorf("%s %s %.40q gave %d %s %v, want %d %s", c.method, c.target, c.body, w.Code, w.Body, w.Header(), c.status, c.want)
		}
	}
}

func TestLifetimesAndETags(t *testing.T) {
	kit := toy.New(t).Kit
	h := rest.NewHandler(kit, rest.Options{})
	const target = "/v1/echo?seconds=90"
	first := send(h, "GET", target, "")
	if got := first.Header().Get("Cache-Control"); got != "public, max-age=90" {
		t.Errorf("lifetime %q", got)
	}
	tag := first.Header().Get("ETag")
	if w := send(h, "GET", target, "", "If-None-Match", `"other", W/`+tag); w.Code != http.StatusNotModified || w.Body.Len() > 0 {
		t.Errorf("the same reply gave %d %s", w.Code, w.Body)
	}
	if w := send(h, "GET", target+"&text=new", "", "If-None-Match", tag); w.Code != http.StatusOK || w.Header().Get("ETag") == tag {
		t.Errorf("another reply gave %d %v", w.Code, w.Header())
	}
	if got := send(h, "POST", "/v1/echo", `{"seconds":90}`).Header().Get("Cache-Control"); got != "no-store" {
		t.Errorf("a POST has the lifetime %q", got)
	}
	if got := send(rest.NewHandler(kit, rest.Options{Keyed: true}), "GET", target, "").Header().Get("Cache-Control"); got != "private, max-age=90" {
		t.Errorf("a keyed reply has the lifetime %q", got)
	}
}

func TestOpenAPI(t *testing.T) {
	body := send(rest.NewHandler(toy.New(t).Kit, rest.Options{}), "GET", "/openapi.json", "").Body.String()
	var doc struct {
		OpenAPI string
		Paths   map[string]map[string]struct {
			OperationID string
			Effect      string `json:"x-effect"`
			RequestBody struct {
				Content map[string]struct{ Example map[string]any }
			}
		}
		Components struct{ Schemas map[string]json.RawMessage }
	}
	if err := json.Unmarshal([]byte(body), &doc); err != nil || doc.OpenAPI != "3.1.0" {
		t.Fatalf("%v in %s", err, body)
	}
	echo := doc.Paths["/v1/echo"]
	if echo["post"].OperationID != "echo" || echo["post"].RequestBody.Content["application/json"].Example["text"] != "a&b" || len(echo) != 2 {
		t.Errorf("echo is %+v", echo)
	}
	if pay := doc.Paths["/v1/pay"]; len(pay) != 1 || pay["post"].Effect != "sign" {
		t.Errorf("pay is %+v", pay)
	}
	for _, name := range []string{"ReviewHandoffInput", "TreeOutput", "Tree", "ErrorEnvelope", "Error"} {
		if !strings.Contains(body, `"#/components/schemas/`+name+`"`) {
			t.Errorf("nothing refers to %s", name)
		}
	}
	for _, ref := range regexp.MustCompile(`#/components/schemas/(\w+)`).FindAllStringSubmatch(body, -1) {
		if doc.Components.Schemas[ref[1]] == nil {
			t.Errorf("%s is not defined", ref[0])
		}
	}
}

func TestDocuments(t *testing.T) {
	h := rest.NewHandler(toy.New(t).Kit, rest.Options{})
	page := send(h, "GET", "/docs", "").Body.String()
	if !strings.Contains(page, "Returns &lt;its&gt; input.") || !strings.Contains(page, "text=a%26b") {
		t.Errorf("the page lacks the escaped description or the example:\n%s", page)
	}
	if outside := regexp.MustCompile(`<script|(src|href)="(https?:)?//`).FindString(page); outside != "" {
		t.Errorf("the page has %s", outside)
	}
	if text := send(h, "GET", "/llms.txt", "").Body.String(); !strings.HasPrefix(text, "# chaintool\n\n> ") || !strings.Contains(text, "- args (string[])") {
		t.Errorf("llms.txt is\n%s", text)
	}
}
