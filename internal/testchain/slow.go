package testchain

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
)

// Proxy is a running tools/slowrpc.cjs.
type Proxy struct{ URL string }

// Stats counts what a proxy was asked since its last reset.
type Stats struct {
	RPCCalls int
	ByMethod map[string]int
	// Waves is the longest chain of requests in which each waited for the one before.
	Waves int
}

// Slow puts the proxy before a node. Each request takes 50 ms unless flags set --delay-ms.
func Slow(t TB, upstream string, flags ...string) *Proxy {
	t.Helper()
	args := append([]string{filepath.Join(Root(t), "tools", "slowrpc.cjs"), "--listen", "0", "--upstream", upstream}, flags...)
	return &Proxy{URL: serve(t, exec.Command("node", args...))}
}

// Stats returns the counts.
func (p *Proxy) Stats(t TB) Stats {
	t.Helper()
	resp, err := http.Get(p.URL + "/stats")
	must(t, err)
	defer resp.Body.Close()
	var stats Stats
	must(t, json.NewDecoder(resp.Body).Decode(&stats))
	return stats
}

// Reset clears the counts.
func (p *Proxy) Reset(t TB) {
	t.Helper()
	resp, err := http.Post(p.URL+"/reset", "", nil)
	must(t, err)
	must(t, resp.Body.Close())
}
