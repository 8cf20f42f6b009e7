//go:build unix

package acceptance

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

const (
	apiKey = "0123456789abcdef0123"
	// patient keeps a loaded test machine from looking like an outage of the store.
	patient = "?read_timeout=30s&dial_timeout=30s&pool_timeout=30s"
)

// deployment is two replicas that share a store and nothing else.
type deployment struct {
	*testing.T
	world         *World
	answers       []Answer
	valkey        *testchain.Valkey
	first, second *Server
}

func TestReplicas(t *testing.T) {
	t.Parallel()
	world := NewWorld(t)
	answers := world.Answers(t, binary, true)
	run := func(name string, test func(deployment), flags ...string) {
		t.Run(name, func(t *testing.T) {
			d := deployment{T: t, world: world, answers: answers, valkey: testchain.StartValkey(t)}
			launch := world.Upstream(t, NodeKind{Plain: true}).Launch(binary, append(flags, "--store", "redis://"+d.valkey.Address+patient)...)
			launch.Env = append(launch.Env, "CHAINTOOL_API_KEYS=team:"+apiKey+",other:x"+apiKey)
			d.second = Start(t, launch)
			launch.Flags = append(launch.Flags, "--listen", testchain.QuietAddress(t)) // it is called after it is killed
			d.first = Start(t, launch)
			d.first.Key, d.second.Key = apiKey, apiKey
			test(d)
		})
	}
	run("one resolves and the other answers from cache", deployment.shareCache)
	run("rate limits are shared", deployment.shareRate, "--rate", "0.001")
	run("one is killed under load", deployment.loseReplica, "--rate", "-1")
	run("the store goes away and returns", deployment.loseStore, "--rate", "100000")
	run("hand-off status is shared", deployment.shareHandoff) // last, since it mines a block
}

func (d deployment) expectRight(i int, reply Reply) {
	if verdict, difference := d.answers[i].Judge(reply); verdict != Same {
		d.Errorf("%s\n\t%s", d.world.Mix[i], difference)
	}
}

func (d deployment) shareCache() {
	// Each replica counts for itself. The sources cannot tell them apart, and may get a question
	// that the first asked ahead, and then had no need of, after the second has begun.
	resolveAll := func(s *Server) (asked float64) {
		for i, call := range d.world.Mix {
			if call.Action == "resolve_abi" {
				d.expectRight(i, s.Call(call))
			}
		}
		for name, count := range s.Metrics() {
			if strings.HasPrefix(name, "chaintool_source_requests_total") {
				asked += count
			}
		}
		return asked
	}
	if first, second := resolveAll(d.first), resolveAll(d.second); first == 0 || second != 0 {
		d.Errorf("the first replica asked sources %v times, and the second %v", first, second)
	}
}

func (d deployment) shareRate() {
	call := NewCall("list_chains", Input{})
	if reply := d.first.Call(call); reply.Status != http.StatusOK {
		d.Fatalf("the one request allowed got %s", reply)
	}
	if reply := d.second.Call(call); reply.Code() != "RATE_LIMITED" || reply.Header.Get("Retry-After") == "" {
		d.Errorf("the other replica answered %s", reply)
	}
	d.second.Key = "x" + apiKey
	if reply := d.second.Call(call); reply.Status != http.StatusOK {
		d.Errorf("another key got %s", reply)
	}

	d.valkey.Stop()
	if alone, again := d.first.Call(call), d.first.Call(call); alone.Status != http.StatusOK || again.Code() != "RATE_LIMITED" {
		d.Errorf("without the store, a replica should count alone; it answered %d, then %d", alone.Status, again.Status)
	}
}

// underLoad sends the mix twice, once to each replica, and calls midway when a third is answered.
// As a load balancer would, it asks the second replica when the first does not answer.
func (d deployment) underLoad(midway func()) (failedOver int64) {
	var answered, moved atomic.Int64
	Each(2*len(d.world.Mix), 16, func(n int) {
		call := d.world.Mix[n/2]
		reply := []*Server{d.first, d.second}[n%2].Call(call)
		if reply.Status == 0 {
			moved.Add(1)
			reply = d.second.Call(call)
		}
		d.expectRight(n/2, reply)
		if answered.Add(1) == int64(2*len(d.world.Mix)/3) {
			midway()
		}
	})
	return moved.Load()
}

func (d deployment) loseReplica() {
	if d.underLoad(d.first.Kill) == 0 {
		d.Error("no call met the dead replica")
	}
}

func (d deployment) loseStore() {
	if n := d.underLoad(d.valkey.Stop); n > 0 {
		d.Errorf("%d calls got no reply", n)
	}
	link := d.prepare(d.first)
	d.second.Key = "" // the user has only the link
	if reply := d.second.Call(NewCall("tx_status", Input{"handoff": link})); reply.Field("status") != "unsigned" {
		d.Errorf("without the store, the link's status is %s", reply)
	}
	report := NewCall("report_handoff", Input{"handoff": link, "hash": d.world.Transactions[0].Hash})
	if reply := d.second.Call(report); reply.Code() != "SOURCE_UNAVAILABLE" {
		d.Errorf("without the store, a report got %s", reply)
	}

	d.valkey.Start()
	testchain.Eventually(d.T, "reports are kept again", func() bool { return d.second.Call(report).Status == http.StatusOK })
}

func (d deployment) prepare(s *Server) any {
	reply := s.Call(NewCall("prepare_tx", Input{
		"from": d.world.Accounts["alice"], "address": d.world.Addresses["USD6"], "calldata": transfer(d.world.Accounts["bob"], 7),
	}))
	if reply.Field("ok") != true {
		d.Fatalf("prepare_tx: %s", reply)
	}
	return reply.Field("handoff", "url")
}

func (d deployment) shareHandoff() {
	link := d.prepare(d.first)
	d.second.Key = "" // the user has only the link
	review := d.second.Call(NewCall("review_handoff", Input{"handoff": link}))
	if review.Field("ok") != true {
		d.Fatalf("the other replica reviews the link as %s", review)
	}

	// Nothing on the chain leads from a link to a pending transaction, so only the store can.
	d.world.Call(d, nil, "evm_setAutomine", false)
	var hash string
	d.world.Call(d, &hash, "eth_sendTransaction", review.Field("unsignedTx"))
	d.world.ahead.answers.Purge()
	if reply := d.second.Call(NewCall("report_handoff", Input{"handoff": link, "hash": hash})); reply.Status != http.StatusOK {
		d.Fatalf("report_handoff: %s", reply)
	}
	d.second.Kill()
	if reply := d.first.Call(NewCall("tx_status", Input{"handoff": link})); reply.Field("status") != "pending" || reply.Field("hash") != hash {
		d.Errorf("before the block: %s", reply)
	}
	d.world.Call(d, nil, "evm_mine")
	d.world.ahead.answers.Purge()
	if reply := d.first.Call(NewCall("tx_status", Input{"hash": hash})); reply.Field("status") != "mined" || reply.Field("matchesPrepared") != true {
		d.Errorf("after the block: %s", reply)
	}
}
