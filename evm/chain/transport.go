package chain

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// maxReplyBytes is above any node's own cap on a reply.
const maxReplyBytes = 64 << 20

// timing holds the waits of a pool.
type timing struct {
	// resend is how long a read may go unanswered before a copy is sent; it doubles each time.
	resend time.Duration
	// silence is how long a node may answer nothing at all before it counts as down.
	silence time.Duration
	// deadline bounds one request to a node that does answer others.
	deadline time.Duration
	// backoff is the first wait between attempts; it doubles each time.
	backoff time.Duration
	// patience is how long a call may be throttled with no progress.
	patience time.Duration
}

func defaultTiming() timing {
	return timing{
		resend: time.Second, silence: 6 * time.Second, deadline: 30 * time.Second,
		backoff: 25 * time.Millisecond, patience: 6 * time.Second,
	}
}

// response is an HTTP reply, or the failure to get one.
type response struct {
	status     int
	body       []byte
	retryAfter time.Duration
	err        *NodeError
}

// send posts body and watches over the wait. A reply that is lost must not cost a long time-out,
// and a slow method must not look like a dead node, so it sends copies of a repeatable request
// and asks for a sign of life beside it.
func (p *Pool) send(ctx context.Context, e *endpoint, body []byte, canRepeat, isSlow bool) response {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	first := make(chan response, 1)
	post := func() {
		r := p.post(ctx, e, body)
		select {
		case first <- r:
		default:
		}
	}
	start, answered := time.Now(), e.answered.Load()
	resendAt := p.timing.resend
	if isSlow {
		resendAt *= 4
	}
	go post()
	tick := time.NewTicker(p.timing.resend)
	defer tick.Stop()
	for {
		select {
		case r := <-first:
			return r
		case <-tick.C:
		}
		waited, alive := time.Since(start), e.answered.Load() != answered
		if waited >= p.timing.deadline || (!alive && waited >= p.timing.silence) {
			return response{err: e.failure(silent, "no reply in %s", waited.Round(time.Second))}
		}
		if canRepeat && waited >= resendAt {
			resendAt *= 2
			go post()
		} else if !alive {
			go p.post(ctx, e, []byte(`{"jsonrpc":"2.0","id":0,"method":"eth_chainId","params":[]}`))
		}
	}
}

func (p *Pool) post(ctx context.Context, e *endpoint, body []byte) response {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return response{err: e.failure(unreachable, "its URL cannot be used")}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "chaintool")
	reply, err := p.http.Do(request)
	if err != nil {
		return response{err: e.networkFailure(err)}
	}
	defer reply.Body.Close()

	var buffer bytes.Buffer
	buffer.Grow(int(min(max(reply.ContentLength, 0), 512<<10)) + bytes.MinRead)
	if _, err := buffer.ReadFrom(io.LimitReader(metered(ctx, reply.Body), maxReplyBytes+1)); err != nil {
		return response{err: e.networkFailure(err)}
	}
	e.answered.Add(1)
	if buffer.Len() > maxReplyBytes {
		return response{err: e.failure(tooLarge, "the reply is over %d MB", maxReplyBytes>>20)}
	}
	return response{status: reply.StatusCode, body: buffer.Bytes(), retryAfter: retryAfter(reply.Header.Get("Retry-After"))}
}

// networkFailure tells a request that never left from one whose reply was lost.
func (e *endpoint) networkFailure(err error) *NodeError {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		if op.Timeout() {
			return e.failure(silent, "%v", op.Err)
		}
		return e.failure(unreachable, "%v", op.Err)
	}
	return e.failure(garbled, "%v", err)
}

// retryAfter reads either form of the header: seconds or a date.
func retryAfter(header string) time.Duration {
	if header == "" {
		return 0
	}
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, forgetAfter.Seconds()) * float64(time.Second))
	}
	if when, err := http.ParseTime(header); err == nil {
		return min(max(0, time.Until(when)), forgetAfter)
	}
	return 0
}
