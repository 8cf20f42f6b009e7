package chain

import (
	"errors"
	"fmt"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
)

// RevertError is a call that the EVM ran and that failed. It is an answer, not an outage.
type RevertError struct {
	// Data is the revert data; a halt, such as running out of gas, has none.
	Data []byte
	// Message is the node's text, cleaned. It may quote the contract.
	Message string
}

func (e *RevertError) Error() string { return e.Message }

// verdict is what a failure means for the next attempt. It is also the outcome that is observed.
type verdict string

const (
	reverted      verdict = "reverted"
	rejected      verdict = "rejected" // the request itself is at fault
	unsupported   verdict = "unsupported"
	pruned        verdict = "pruned"
	lagging       verdict = "lagging" // the node does not have the block, or not yet
	tooLarge      verdict = "too_large"
	batchRefused  verdict = "batch_refused"
	throttled     verdict = "throttled"
	denied        verdict = "denied" // a bad key or a spent quota
	unreachable   verdict = "unreachable"
	silent        verdict = "timeout"
	garbled       verdict = "bad_reply"
	nodeFailed    verdict = "node_error"
	anotherChain  verdict = "wrong_chain"
	maxMessageLen         = 300
)

// NodeError is why a call got no result. It is the cause of the fault that a [Client] returns.
type NodeError struct {
	// Code is the JSON-RPC error code, or 0 when the failure came before any.
	Code int
	// Message is cleaned, and free of anything secret in the node's URL.
	Message string

	verdict verdict
	host    string
	revert  []byte
	// shared is set when the failure is that of a whole request, not of this call.
	shared bool
}

func (e *NodeError) Error() string { return e.Message }

func (e *endpoint) failure(v verdict, format string, args ...any) *NodeError {
	message := text.Clean(e.redact(fmt.Sprintf(format, args...)), maxMessageLen)
	return &NodeError{Message: message, verdict: v, host: e.host}
}

// outage reports whether the node failed, as opposed to answering that it will not or cannot.
func (e *NodeError) outage() bool {
	switch e.verdict {
	case reverted, rejected, unsupported, pruned, lagging, tooLarge:
		return false
	default:
		return true
	}
}

// fault words the failure for the user.
func (e *NodeError) fault(method string) error {
	const otherNode = "give another node with --rpc URL or in the config file."
	wrap := func(code fault.Code, next, what string) error {
		return fault.Wrap(e, code, next, "the node at %s %s: %s", e.host, what, e.Message)
	}
	switch e.verdict {
	case reverted:
		return fault.Wrap(&RevertError{Data: e.revert, Message: e.Message}, fault.Reverted,
			"Simulate the call to see where it fails.", "the call failed: %s", text.Quote(e.Message, maxMessageLen))
	case rejected:
		return wrap(fault.InvalidInput, "Correct the request and send it again.", "rejected "+method)
	case unsupported:
		return wrap(fault.Unsupported, "For this, "+otherNode, "does not offer "+method)
	case pruned:
		return wrap(fault.Unsupported, "Use a recent block, or give an archive node with --rpc URL.", "no longer has that block's data")
	case lagging:
		return wrap(fault.NotFound, "Check the block and the chain; if the block is new, try again, and if it is old, give an archive node.", "does not have that block")
	case tooLarge:
		return wrap(fault.LimitExceeded, "Ask for less at a time.", "found "+method+" too large")
	case throttled:
		return wrap(fault.NodeUnavailable, "Wait and try again, or "+otherNode, "is limiting our requests")
	case denied:
		return wrap(fault.NodeUnavailable, "Check the key and quota of the node's URL, or "+otherNode, "denied access")
	case anotherChain:
		return wrap(fault.InvalidConfig, "Correct the node's URL for this chain.", "serves the wrong chain")
	case unreachable, silent:
		return wrap(fault.NodeUnavailable, "Check that the node is running and its URL is right, or "+otherNode, "cannot be reached")
	default:
		return wrap(fault.NodeUnavailable, "Try again, or "+otherNode, "failed")
	}
}

func verdictOf(err error) verdict {
	if e, ok := errors.AsType[*NodeError](err); ok {
		return e.verdict
	}
	return ""
}

// Unsupported reports whether the node does not offer the method, or a feature of it.
func Unsupported(err error) bool { return verdictOf(err) == unsupported }

// Pruned reports whether the node lacks the block or its state.
func Pruned(err error) bool { return verdictOf(err) == pruned || verdictOf(err) == lagging }

// TooLarge reports whether a smaller request, such as a shorter range of logs, may succeed.
func TooLarge(err error) bool { return verdictOf(err) == tooLarge }

// Rejected reports whether the node understood the request and turned it down, as it does a
// transaction with too low a nonce. After any other failure a write may have taken effect.
func Rejected(err error) bool { return verdictOf(err) == rejected }
