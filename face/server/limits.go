package server

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"runtime"
	"strconv"
	"time"

	"github.com/chaintool-go/chaintool/fault"
)

// Defaults of [Limits].
const (
	DefaultRate     = 100
	DefaultInFlight = 2048
	DefaultTimeout  = time.Minute
)

const (
	// maxHeaderBytes covers the request line, and so the query of a GET.
	maxHeaderBytes = 64 << 10
	// burstSeconds is how many seconds' worth of requests a client may send at once.
	burstSeconds = 5
)

// Limits bound what clients can ask of a server. A zero field takes its default.
type Limits struct {
	// Rate is the requests a second of each key, and of each address without one. A private
	// server has no rate limit. A negative rate turns it off.
	Rate float64
	// InFlight is the most calls at once, for reads and again for heavy calls. One client may
	// have half of either.
	InFlight int
	// Heavy is how many heavy calls of one action run at once for one client. Its others wait.
	// All clients together run four times as many.
	Heavy int
	// Timeout is the time that one call may take.
	Timeout time.Duration
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Rate:     cmp.Or(l.Rate, DefaultRate),
		InFlight: cmp.Or(max(l.InFlight, 0), DefaultInFlight),
		Heavy:    cmp.Or(max(l.Heavy, 0), 4*runtime.GOMAXPROCS(0)),
		Timeout:  cmp.Or(max(l.Timeout, 0), DefaultTimeout),
	}
}

// takeToken counts one request, or refuses it and says in header when to come back.
func (s *Server) takeToken(ctx context.Context, header http.Header, c client) error {
	rate := s.opts.Limits.Rate
	if c.name == "" || rate < 0 {
		return nil
	}
	burst := int(math.Ceil(min(rate*burstSeconds, math.MaxInt32)))
	wait, err := s.opts.Store.Allow(ctx, c.name, rate, burst)
	if err != nil || wait == 0 {
		return err
	}
	seconds := strconv.Itoa(int(math.Ceil(wait.Seconds())))
	header.Set("Retry-After", seconds)
	return fault.New(fault.RateLimited, "Wait "+seconds+" s and try again.", "the limit is %v requests a second", rate)
}
