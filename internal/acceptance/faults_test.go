//go:build unix

package acceptance

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

func TestFaultsGiveNoWrongAnswer(t *testing.T) {
	t.Parallel()
	found := Trial{Binary: binary, Seed: 1, Rounds: 2, Calls: 96, AtOnce: 2}.Run(t)
	for _, wrong := range found.Wrong {
		t.Error(wrong)
	}
	refused := 0
	for _, verdicts := range found.Verdicts {
		refused += verdicts[Refused]
	}
	if refused > 20 {
		t.Errorf("%d of 192 calls gave up, though four requests in five were answered", refused)
	}
	if len(found.Faults) != len(nodeFaults)+1 {
		t.Errorf("not every fault was met: %v", found.Faults)
	}
}

// silence returns the URL of a server that never answers.
func silence(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then is a hang-up noticed
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestASilentSourceIsReportedAsUnavailable(t *testing.T) {
	t.Parallel()
	world := testchain.DeFi(t)
	server := Start(t, Launch{Binary: binary, Flags: []string{"--rpc", world.URL}, Env: []string{"CHAINTOOL_SOURCIFY_URL=" + silence(t)}})
	reply := server.Call(NewCall("resolve_abi", Input{"address": world.Addresses["WETH"]}))
	if reply.Field("provenance", "confidence") != "named" || leavesOf(reply)[".provenance.unavailable.0"] != "sourcify" {
		t.Errorf("got %s", reply)
	}
}

func TestJudge(t *testing.T) {
	reply := func(status int, body string) Reply { return Reply{Status: status, Body: []byte(body)} }
	answer := Answer{
		now:     leavesOf(reply(200, `{"block":2,"values":[{"name":"a","value":"5"}]}`)),
		earlier: leavesOf(reply(200, `{"block":1,"values":[{"name":"a","value":"4"}]}`)),
	}
	for _, c := range []struct {
		reply Reply
		want  Verdict
	}{
		{reply(200, `{"block":2,"values":[{"name":"a","value":"5"}]}`), Same},
		{reply(200, `{"block":1,"values":[{"name":"a","value":"4"}]}`), Earlier},
		{reply(200, `{"block":2,"values":[{"name":"a","value":"4"}]}`), Wrong},
		{reply(200, `{"block":2,"values":[{"value":"5"}]}`), Wrong},
		{reply(200, `{"block":2,"values":[{"value":"5"}],"notes":["Sourcify is down."]}`), Lesser},
		{reply(200, `{"block":2,"values":[{"value":"0"}],"notes":["Sourcify is down."]}`), Wrong},
		{reply(502, `{"error":{"code":"NODE_UNAVAILABLE","message":"down","next":"Wait."}}`), Refused},
		{reply(404, `{"error":{"code":"NO_CONTRACT","message":"no code","next":"Check."}}`), Wrong},
		{reply(502, `<html>`), Wrong},
	} {
		if got, _ := answer.Judge(c.reply); got != c.want {
			t.Errorf("%s is judged %q, not %q", c.reply, got, c.want)
		}
	}
}
