// Package progress carries reports on long work from any layer to the face that shows them.
package progress

import "context"

// Listener receives reports, possibly from several goroutines. total is 0 when unknown.
type Listener func(done, total int, message string)

type key struct{}

// With returns a context whose reports go to listen.
func With(ctx context.Context, listen Listener) context.Context {
	return context.WithValue(ctx, key{}, listen)
}

// Report tells the context's listener, if it has one, how far the work is.
func Report(ctx context.Context, done, total int, message string) {
	if listen, ok := ctx.Value(key{}).(Listener); ok {
		listen(done, total, message)
	}
}
