package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/fault"
)

type mistake struct {
	call
	code fault.Code
	says string
}

func TestMistakesGetTheSameErrorOnEveryFace(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	overloads := filepath.Join(t.TempDir(), "overloads.json")
	if err := os.WriteFile(overloads, []byte(`["function set(string)", "function set(address)"]`), 0o600); err != nil {
		t.Fatal(err)
	}
	s.flags = append(s.flags, "--abi", s.expand("$GOV=")+overloads)
	transfer := func(args string) call {
		return s.call("prepare_tx", `{"from":"$alice","address":"$USD6","fn":"transfer","args":`+args+`}`)
	}
	s.checkMistakes(t, []mistake{
		{s.call("resolve_abi", `{"address":"0x5fbDB2315678afecb367f032d93F642f64180aa3"}`), fault.InvalidInput, "checksum"},
		{s.call("resolve_abi", `{"chain":"bsae","address":"$USD6"}`), fault.UnknownChain, "base"},
		{s.call("resolve_abi", `{"address":"$alice"}`), fault.NoContract, "which chain"},
		{s.call("read_contract", `{"address":"$USD6","fn":"balanceOff","args":["$bob"]}`), fault.UnknownFunction, "balanceOf"},
		{s.call("encode_call", `{"address":"$v3Positions","fn":"safeTransferFrom"}`), fault.InvalidInput, "safeTransferFrom("},
		{s.call("encode_call", `{"address":"$GOV","fn":"set","args":["$bob"]}`), fault.Ambiguous, "set(string)"},
		{transfer(`["$bob"]`), fault.InvalidInput, "(address to, uint256 amount)"},
		{transfer(`["$bob",-1]`), fault.InvalidInput, "out of range"},
		{transfer(`["$bob",true]`), fault.InvalidInput, "not a number"},
		{transfer(`["$bob",1.5]`), fault.InvalidInput, "no unit"},
		{transfer(`["$bob","1 ether"]`), fault.InvalidInput, "1.5 USD6"},
		{transfer(`["USD6",1]`), fault.InvalidInput, "never stands for"},
	})
}

func TestADeadNodeGetsTheSameErrorOnEveryFace(t *testing.T) {
	t.Parallel()
	dead := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(dead.Close)
	s := setting{flags: []string{"--offline", "--rpc", dead.URL}}
	s.checkMistakes(t, []mistake{
		{call{"resolve_abi", []byte(`{"address":"0x5fbdb2315678afecb367f032d93f642f64180aa3"}`)}, fault.NodeUnavailable, "--rpc"},
	})
}

func (s setting) checkMistakes(t *testing.T, mistakes []mistake) {
	var calls []call
	for _, m := range mistakes {
		calls = append(calls, m.call)
	}
	u := s.user(t)
	url, overMCP := u.serve(), u.mcp("", calls...).Results
	for i, m := range mistakes {
		status, _, body := request(t, "POST", url+"/v1/"+m.Name, string(m.Input))
		got := decode[struct{ Error fault.Error }](t, body).Error
		if status < http.StatusBadRequest || got.Code != m.code || got.Next == "" || !strings.Contains(got.Message+got.Next, m.says) {
			t.Errorf("%s %s gave %d %s, want %s with %q", m.Name, m.Input, status, body, m.code, m.says)
		}
		printed, failed := u.run(m.Name, string(m.Input))
		if want := canonical(t, body); !failed || !overMCP[i].Failed || canonical(t, printed) != want || canonical(t, overMCP[i].Structured) != want {
			t.Errorf("%s %s\nREST gave %s\nthe CLI gave %s\nMCP gave %s", m.Name, m.Input, body, printed, overMCP[i].Structured)
		}
	}
}
