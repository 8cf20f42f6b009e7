package contract

import (
	"encoding/json"
	"testing"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/call"
	"github.com/chaintool-go/chaintool/evm/chain"
	"github.com/chaintool-go/chaintool/evm/names"
	"github.com/chaintool-go/chaintool/evm/resolve"
)

type input = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newKit is a new process: it shares nothing with others but the store in opts.
func newKit(t *testing.T, url string, opts resolve.Options) *action.Kit {
	pool := must(chain.NewPool(chain.Options{RPC: []string{url}, Offline: true}))
	t.Cleanup(pool.Close)
	opts.Names, opts.Offline = must(names.New(names.Options{Pool: pool, Offline: true})), true
	resolver := must(resolve.New(opts))
	deps := Options{Pool: pool, Resolver: resolver, Builder: call.New(resolver, opts.Names)}
	return must(action.NewKit(action.Options{}, New(deps), NewBatch(deps)))
}

func run[Out any](t *testing.T, kit *action.Kit, name string, in input) Out {
	t.Helper()
	out, err := action.Run[Out](t.Context(), kit, name, in)
	if err != nil {
		t.Fatalf("%s %v: %v", name, in, err)
	}
	return out
}

func jsonOf(v any) string { return string(must(json.Marshal(v))) }
