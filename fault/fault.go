// Package fault is chaintool's one error type: a code for programs, a message that names the
// cause, and the next step for whoever has to act.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Code is the stable, machine-readable kind of a failure.
type Code string

// The codes that every face reports.
const (
	InvalidInput      Code = "INVALID_INPUT"
	InvalidConfig     Code = "INVALID_CONFIG"
	UnknownAction     Code = "UNKNOWN_ACTION"
	UnknownChain      Code = "UNKNOWN_CHAIN"
	UnknownFunction   Code = "UNKNOWN_FUNCTION"
	Ambiguous         Code = "AMBIGUOUS"
	NoContract        Code = "NO_CONTRACT"
	NotFound          Code = "NOT_FOUND"
	Reverted          Code = "REVERTED"
	Unsupported       Code = "UNSUPPORTED"
	LimitExceeded     Code = "LIMIT_EXCEEDED"
	Conflict          Code = "CONFLICT"
	Unauthorized      Code = "UNAUTHORIZED"
	Forbidden         Code = "FORBIDDEN"
	PolicyDenied      Code = "POLICY_DENIED"
	RateLimited       Code = "RATE_LIMITED"
	Overloaded        Code = "OVERLOADED"
	NodeUnavailable   Code = "NODE_UNAVAILABLE"
	SourceUnavailable Code = "SOURCE_UNAVAILABLE"
	Timeout           Code = "TIMEOUT"
	Canceled          Code = "CANCELED"
	Internal          Code = "INTERNAL"
)

// Outage reports whether the same request may succeed later, unchanged.
func (c Code) Outage() bool {
	switch c {
	case RateLimited, Overloaded, NodeUnavailable, SourceUnavailable, Timeout:
		return true
	default:
		return false
	}
}

// Error is a failure as every face shows it.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Next    string `json:"next"`
	// Handoff lets the user sign what a policy refused.
	Handoff any `json:"handoff,omitempty"`
	// Details is data that the message sums up, such as candidates or a decoded revert.
	Details any `json:"details,omitempty"`

	cause error
}

// Envelope is the JSON form of a failure.
type Envelope struct {
	Error *Error `json:"error"`
}

// New returns an error with the given next step and a formatted message.
func New(code Code, next, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Next: next}
}

// Wrap is [New] with a cause for [errors.Is] and [errors.As]. The cause's text is not shown,
// since it may hold a URL with a key.
func Wrap(cause error, code Code, next, format string, args ...any) *Error {
	e := New(code, next, format, args...)
	e.cause = cause
	return e
}

// Error includes the next step, because some clients show a model only this text.
func (e *Error) Error() string {
	return fmt.Sprintf("%s: %s. %s", e.Code, e.Message, e.Next)
}

// Unwrap returns the cause given to [Wrap].
func (e *Error) Unwrap() error { return e.cause }

// From returns the *Error in err's chain, or classifies err as one.
func From(err error) *Error {
	var e *Error
	switch {
	case errors.As(err, &e):
		return e
	case errors.Is(err, context.DeadlineExceeded):
		return Wrap(err, Timeout, "Try again, or use a faster node.", "the request ran out of time")
	case errors.Is(err, context.Canceled):
		return Wrap(err, Canceled, "Send the request again if it is still wanted.", "the request was cancelled")
	default:
		return Wrap(err, Internal, "Try again; if it persists, report it with the input.", "%v", err)
	}
}

// Is reports whether err's chain holds an *Error with this code.
func Is(err error, code Code) bool {
	var e *Error
	return errors.As(err, &e) && e.Code == code
}

// Within says where err arose, as in "before[0]: ...", keeping its code and next step.
func Within(where string, err error) *Error {
	e := *From(err)
	e.Message = where + ": " + e.Message
	return &e
}
