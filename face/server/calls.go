package server

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
)

type admittedKey struct{}

var errPanicked = errors.New("the action panicked")

// admit wraps every call, from REST and MCP alike, in the server's limits, metrics and log.
func (s *Server) admit(next action.Handler) action.Handler {
	return func(ctx context.Context, a *action.Action, input json.RawMessage) (output any, err error) {
		// An action that calls another already holds a place, and must not wait for a second.
		if ctx.Value(admittedKey{}) != nil {
			return next(ctx, a, input)
		}
		start := time.Now()
		s.opts.Metrics.inFlight.Inc()
		err = errPanicked // stands only if next never returns
		defer func() {
			s.opts.Metrics.inFlight.Dec()
			s.record(ctx, a, err, time.Since(start))
		}()
		refusal := s.gate.run(ctx, clientOf(ctx), a, func() {
			ctx, cancel := context.WithTimeout(context.WithValue(ctx, admittedKey{}, true), s.opts.Limits.Timeout)
			defer cancel()
			output, err = next(ctx, a, input)
		})
		if refusal != nil {
			return nil, refusal
		}
		return output, err
	}
}

// record counts and logs a call. Inputs and outputs stay out of the log, since a hand-off link
// is a credential; so do messages about bad input, which repeat it.
func (s *Server) record(ctx context.Context, a *action.Action, err error, took time.Duration) {
	level, outcome, cause := slog.LevelDebug, "ok", ""
	if signs(a) {
		level = slog.LevelInfo
	}
	if err != nil {
		e := fault.From(err)
		switch outcome = string(e.Code); {
		case e.Code == fault.Internal:
			level, cause = slog.LevelError, e.Message
		case e.Code.Outage() && e.Code != fault.Overloaded:
			level, cause = slog.LevelWarn, e.Message
		}
	}
	// Strangers name the tools that a session loads, and metrics keep each name for ever.
	name := a.Name
	if !s.declared[name] {
		name = "loaded"
	}
	s.opts.Metrics.actions.observe(took, outcome, name)
	if !s.opts.Logger.Enabled(ctx, level) {
		return
	}
	attrs := []slog.Attr{slog.String("action", a.Name), slog.String("outcome", outcome), slog.Int64("ms", took.Milliseconds())}
	if c := clientOf(ctx); c.name != "" {
		attrs = append(attrs, slog.String("client", c.name))
	}
	if cause != "" {
		attrs = append(attrs, slog.String("cause", cause))
	}
	s.opts.Logger.LogAttrs(ctx, level, "call", attrs...)
}
