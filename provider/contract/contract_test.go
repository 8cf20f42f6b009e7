package contract

import (
	"encoding/json"
	"testing"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
	"github.com/chaintool-go/chaintool/internal/must"
)

type input = map[string]any

// newKit is a new process: it shares nothing with others but the store in opts.
func newKit(t *testing.T, url string, opts resolve.Options) *action.Kit {
	pool := must.Get(chain.NewPool(chain.Options{RPC: []string{url}, Offline: true}))
	t.Cleanup(pool.Close)
	opts.Names, opts.Offline = must.Get(names.New(names.Options{Pool: pool, Offline: true})), true
	resolver := must.Get(resolve.New(opts))
	deps := Options{Pool: pool, Resolver: resolver, Builder: call.New(resolver, opts.Names)}
	return must.Get(action.NewKit(action.Options{}, New(deps), NewBatch(deps)))
}

func run[Out any](t *testing.T, kit *action.Kit, name string, in input) Out {
	t.Helper()
	out, err := kit.Run[Out](t.Context(), name, in)
	if err != nil {
		t.Fatalf("%s %v: %v", name, in, err)
	}
	return out
}

func jsonOf(v any) string { return string(must.Get(json.Marshal(v))) }
