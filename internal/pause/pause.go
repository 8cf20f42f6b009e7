// Package pause is a sleep that a context can end.
package pause

import (
	"context"
	"time"
)

// For waits for d, or returns the context's error if that ends first.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
