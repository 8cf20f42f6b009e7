package cli

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
	"github.com/chaintool-go/chaintool/face/server"
	"github.com/chaintool-go/chaintool/internal/pause"
)

// signingPage is the web app on loopback, with only the actions that neither sign nor store.
type signingPage struct {
	url     string
	cancel  context.CancelFunc
	stopped chan struct{}

	opened atomic.Bool
	// outcomes has the hashes whose end the page was told.
	outcomes sync.Map
}

// drain takes no more requests, and answers those under way unless ctx ends first.
func (p *signingPage) drain(ctx context.Context) {
	p.cancel()
	select {
	case <-p.stopped:
	case <-ctx.Done():
	}
}

// stop does not let a page that is still waiting for news hold up the exit.
func (p *signingPage) stop() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	p.drain(ctx)
}

func (env *environment) startSigningPage(address string) (*signingPage, error) {
	listener, err := server.Listen(address)
	if err != nil {
		return nil, err
	}
	page := &signingPage{url: server.URL(listener), stopped: make(chan struct{})}
	srv, err := env.newServer(env.app.Kit.With(page.listen), listener, server.Options{Public: true})
	if err != nil {
		_ = listener.Close()
		return nil, err
	}
	var ctx context.Context
	ctx, page.cancel = context.WithCancel(context.Background())
	go func() {
		defer close(page.stopped)
		_ = srv.Serve(ctx) // the page itself says when its server has gone
	}()
	return page, nil
}

// listen notes what the page has been told.
func (p *signingPage) listen(next action.Handler) action.Handler {
	return func(ctx context.Context, a *action.Action, input json.RawMessage) (any, error) {
		p.opened.Store(true)
		output, err := next(ctx, a, input)
		if status, ok := output.(*prepare.Status); ok && err == nil && settled(status.Status) {
			p.outcomes.Store(status.Hash, true)
		}
		return output, err
	}
}

// lacks reports whether a browser shows the page, and has yet to learn what became of a transaction.
func (p *signingPage) lacks(hash string) bool {
	_, told := p.outcomes.Load(hash)
	return p.opened.Load() && hash != "" && !told
}

// awaitQuestion waits for the page to ask about a transaction, which it cannot before the wallet returns the hash.
func (p *signingPage) awaitQuestion(ctx context.Context, hash string) {
	ctx, cancel := context.WithTimeout(ctx, slowestWallet)
	defer cancel()
	for p.lacks(hash) && ctx.Err() == nil {
		_ = pause.For(ctx, statusInterval)
	}
}
