package chain

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/chaintool-go/chaintool/fault"
)

type budgetKey struct{}

// budget is how many more bytes of replies may be read.
type budget struct {
	left  atomic.Int64
	spent func()
}

// WithBudget returns a context that is cancelled, with a LIMIT_EXCEEDED fault as its cause, once
// nodes have sent more than maxBytes under it. The cap on one reply does not bound a large batch,
// which is many replies. next is the fault's advice.
func WithBudget(ctx context.Context, maxBytes int64, next string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	b := &budget{spent: func() {
		cancel(fault.New(fault.LimitExceeded, next, "the node's replies come to more than %d MiB", maxBytes>>20))
	}}
	b.left.Store(maxBytes)
	return context.WithValue(ctx, budgetKey{}, b), func() { cancel(nil) }
}

// metered charges what is read from r to the context's budget, if it has one.
func metered(ctx context.Context, r io.Reader) io.Reader {
	if b, ok := ctx.Value(budgetKey{}).(*budget); ok {
		return io.TeeReader(r, b)
	}
	return r
}

func (b *budget) Write(data []byte) (int, error) {
	if b.left.Add(-int64(len(data))) < 0 {
		b.spent()
		return 0, context.Canceled
	}
	return len(data), nil
}
