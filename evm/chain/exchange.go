package chain

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// call is a [Request] on its way.
type call struct {
	*Request
	params json.RawMessage
	// After an exchange, one of result and failure is set.
	result  json.RawMessage
	failure *NodeError
	// alone keeps the call out of batches, after one failed as a whole.
	alone bool
	tries map[verdict]int
}

type wireReply struct {
	ID     json.RawMessage `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  *wireError      `json:"error"`
}

func (r *wireReply) id() (uint64, bool) {
	id, err := strconv.ParseUint(string(bytes.Trim(r.ID, `"`)), 10, 64)
	return id, err == nil
}

// exchange sends calls in one HTTP request and gives each its result or failure.
func (c *Client) exchange(ctx context.Context, e *endpoint, calls []*call) {
	firstID := e.lastID.Add(uint64(len(calls))) - uint64(len(calls)) + 1
	canRepeat := !slices.ContainsFunc(calls, func(c *call) bool { return !repeatable(c.Method) })
	isSlow := slices.ContainsFunc(calls, func(c *call) bool { return slow(c.Method) })
	start := time.Now()
	r := c.pool.send(ctx, e, encode(calls, firstID), canRepeat, isSlow)
	if r.retryAfter > 0 {
		e.pause(r.retryAfter)
	}
	whole := r.err
	if whole == nil {
		whole = e.distribute(r, calls, firstID)
	}
	if whole != nil {
		whole.shared = len(calls) > 1
		for _, call := range calls {
			if call.result == nil && call.failure == nil {
				call.failure = whole
			}
		}
	}
	if i := slices.IndexFunc(calls, func(c *call) bool { return c.failure != nil && c.failure.verdict == batchRefused }); i >= 0 {
		e.shrink(len(calls), statedCap(calls[i].failure.Message, len(calls)))
	} else if calls[len(calls)-1].result != nil {
		e.took(len(calls))
	}
	c.observe(ctx, e, calls, time.Since(start))
}

func encode(calls []*call, firstID uint64) []byte {
	body := []byte{'['}
	for i, call := range calls {
		body = append(body, `{"jsonrpc":"2.0","id":`...)
		body = strconv.AppendUint(body, firstID+uint64(i), 10)
		body = strconv.AppendQuote(append(body, `,"method":`...), call.Method)
		body = append(append(body, `,"params":`...), call.params...)
		body = append(body, "},"...)
	}
	if len(calls) == 1 {
		return body[1 : len(body)-1]
	}
	body[len(body)-1] = ']'
	return body
}

// distribute matches replies to calls by id. It returns the failure of those left without one.
func (e *endpoint) distribute(r response, calls []*call, firstID uint64) *NodeError {
	replies, isArray := decode(r.body)
	if len(replies) == 0 {
		return e.httpFailure(r.status, len(calls))
	}
	// One error for many calls is about the request, even if it carries the first call's id.
	if only := replies[0]; len(replies) == 1 && len(calls) > 1 {
		if only.Error != nil {
			whole := e.nodeError("", r.status, only.Error)
			if _, hasID := only.id(); !isArray || !hasID || (whole.verdict == batchRefused && whole.Code != 3) {
				return whole
			}
		} else if !isArray {
			return e.failure(batchRefused, "batches are not supported")
		}
	}
	rest := e.failure(garbled, "its reply left out a call")
	for _, reply := range replies {
		id, hasID := reply.id()
		if !hasID && len(calls) == 1 && len(replies) == 1 {
			id, hasID = firstID, true
		}
		if !hasID || id < firstID || id-firstID >= uint64(len(calls)) {
			if reply.Error != nil {
				rest = e.nodeError("", r.status, reply.Error)
			}
			continue
		}
		switch call := calls[id-firstID]; {
		case call.result != nil || call.failure != nil:
			call.result, call.failure = nil, e.failure(garbled, "it answered one call twice")
		case reply.Error != nil:
			call.failure = e.nodeError(call.Method, r.status, reply.Error)
		default:
			call.result = reply.Result
		}
	}
	return rest
}

// decode returns no replies unless the body is JSON-RPC.
func decode(body []byte) (replies []wireReply, isArray bool) {
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		if json.Unmarshal(body, &replies) != nil {
			return nil, true
		}
		return replies, true
	}
	var reply wireReply
	if json.Unmarshal(body, &reply) != nil || (reply.Result == nil && reply.Error == nil) {
		return nil, false
	}
	return []wireReply{reply}, false
}

func (e *endpoint) nodeError(method string, status int, w *wireError) *NodeError {
	failure := e.failure(classify(method, status, w), "%s", w.Message)
	failure.Code = w.Code
	if failure.verdict == reverted {
		failure.revert = revertData(w.detail())
	}
	return failure
}

// httpFailure judges a reply that is not JSON-RPC, such as a gateway's page, by its status.
func (e *endpoint) httpFailure(status, calls int) *NodeError {
	v := garbled
	switch status {
	case http.StatusTooManyRequests:
		v = throttled
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden:
		v = denied
	case http.StatusRequestEntityTooLarge:
		if v = tooLarge; calls > 1 {
			v = batchRefused
		}
	}
	return e.failure(v, "HTTP %d with no JSON-RPC reply", status)
}

func (c *Client) observe(ctx context.Context, e *endpoint, calls []*call, took time.Duration) {
	options := &c.pool.options
	for _, call := range calls {
		outcome := "ok"
		if call.failure != nil {
			outcome = string(call.failure.verdict)
			options.Logger.DebugContext(ctx, "node call failed",
				"node", e.host, "method", call.Method, "outcome", outcome, "message", call.failure.Message)
		}
		if options.Observe != nil {
			options.Observe(c.label(e), call.Method, outcome, took)
		}
	}
}

// label names the chain for metrics. It goes by the node, so that callers cannot mint labels.
func (c *Client) label(e *endpoint) string {
	if id := e.chainID.Load(); id != 0 {
		return c.pool.describe(id).Name
	}
	if listed, ok := c.pool.chains[c.id]; ok {
		return listed.Name
	}
	return "unidentified"
}
