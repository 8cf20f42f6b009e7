package store

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/pause"
)

const (
	redisPrefix  = "chaintool:1:"
	redisTimeout = 500 * time.Millisecond
	// redisRecheck is how often a server that is down is asked whether it is back.
	redisRecheck = 250 * time.Millisecond
	// redisLongest stands in for "until evicted", so that a server with no memory limit stays bounded.
	redisLongest = 30 * 24 * time.Hour

	// takeToken is [allow] in one round trip, in microseconds of the server's clock.
	takeToken = `local time = redis.call('TIME')
		local now = time[1] * 1000000 + time[2]
		local full = math.max(now, tonumber(redis.call('GET', KEYS[1]) or 0)) + ARGV[1]
		if full - now > tonumber(ARGV[2]) then return full - now - ARGV[2] end
		redis.call('SET', KEYS[1], string.format('%.0f', full), 'PX', math.ceil((full - now) / 1000))
		return 0`
)

// Redis returns a store on the Valkey or Redis server at url (redis://, rediss:// or unix://).
// It connects on first use.
//
// While the server is away, calls fail at once with SOURCE_UNAVAILABLE, except Allow, which then
// counts for this process alone. Only the calls under way when it vanishes wait, for half a second.
func Redis(url string) (Store, error) {
	opts, err := redis.ParseURL(url)
	if err != nil {
		// The parser's message quotes the URL, password included.
		return nil, fault.Wrap(err, fault.InvalidConfig, "Write it as redis://[USER:PASSWORD@]HOST:PORT[/DB], or rediss:// for TLS.",
			"the store's URL is not a Valkey or Redis URL")
	}
	opts.DialTimeout = cmp.Or(opts.DialTimeout, redisTimeout)
	opts.ReadTimeout = cmp.Or(opts.ReadTimeout, redisTimeout)
	opts.PoolTimeout = cmp.Or(opts.PoolTimeout, redisTimeout)
	opts.MaxRetries = cmp.Or(opts.MaxRetries, -1)
	opts.DialerRetries = 1
	opts.ContextTimeoutEnabled = true
	opts.DisableIdentity = true
	opts.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	logging.Disable() // the client would print every failed dial to stderr
	life, stop := context.WithCancel(context.Background())
	return &redisStore{
		client: redis.NewClient(opts), takeToken: redis.NewScript(takeToken),
		local: newMemory(memoryBytes), life: life, stop: stop,
	}, nil
}

type redisStore struct {
	client    *redis.Client
	takeToken *redis.Script
	local     *memory
	outage    atomic.Pointer[fault.Error]
	life      context.Context
	stop      context.CancelFunc
}

func (s *redisStore) Get(ctx context.Context, key string) (value []byte, ok bool, err error) {
	err = s.use(ctx, func() (err error) {
		value, err = found(s.client.Get(ctx, redisPrefix+key))
		return err
	})
	return value, value != nil, err
}

func (s *redisStore) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	return s.use(ctx, func() error { return s.client.Set(ctx, redisPrefix+key, value, lifetime(ttl)).Err() })
}

func (s *redisStore) Delete(ctx context.Context, key string) error {
	return s.use(ctx, func() error { return s.client.Del(ctx, redisPrefix+key).Err() })
}

func (s *redisStore) Update(ctx context.Context, key string, ttl time.Duration, change func([]byte) ([]byte, error)) error {
	key = redisPrefix + key
	var refusal error
	attempt := func(tx *redis.Tx) error {
		value, err := found(tx.Get(ctx, key))
		if err != nil {
			return err
		}
		if value, refusal = change(value); refusal == nil {
			_, err = tx.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Set(ctx, key, value, lifetime(ttl)).Err() })
		}
		return err
	}
	err := s.use(ctx, func() error {
		for {
			// An attempt is lost only to another writer's success, so the writers as a whole advance.
			if err := s.client.Watch(ctx, attempt, key); !errors.Is(err, redis.TxFailedErr) {
				return err
			}
		}
	})
	return cmp.Or(refusal, err)
}

func (s *redisStore) Allow(ctx context.Context, key string, perSecond float64, burst int) (time.Duration, error) {
	interval, err := tokenInterval(perSecond, burst)
	if err != nil {
		return 0, err
	}
	var wait int64
	err = s.use(ctx, func() (err error) {
		wait, err = s.takeToken.Run(ctx, s.client, []string{redisPrefix + bucketPrefix + key},
			interval.Microseconds(), interval.Microseconds()*int64(burst)).Int64()
		return err
	})
	if err != nil {
		return s.local.Allow(ctx, key, perSecond, burst)
	}
	return time.Duration(wait) * time.Microsecond, nil
}

func (s *redisStore) Close() error {
	s.stop()
	return s.client.Close()
}

// use runs work unless the server is known to be away.
func (s *redisStore) use(ctx context.Context, work func() error) error {
	if outage := s.outage.Load(); outage != nil {
		return outage
	}
	err := work()
	if err == nil || ctx.Err() != nil {
		return err
	}
	failure := fault.Wrap(err, fault.SourceUnavailable, "Try again; if it persists, check the Valkey or Redis server.",
		"the shared store failed: %v", err)
	var reply redis.Error
	if !errors.As(err, &reply) && s.outage.CompareAndSwap(nil, failure) {
		go s.awaitReturn()
	}
	return failure
}

// awaitReturn asks in the background, so that no caller waits on a server that may still be away.
func (s *redisStore) awaitReturn() {
	for s.client.Ping(s.life).Err() != nil {
		if pause.For(s.life, redisRecheck) != nil {
			return
		}
	}
	s.outage.Store(nil)
}

// found returns nil for a missing key, and never for an empty value.
func found(reply *redis.StringCmd) ([]byte, error) {
	value, err := reply.Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return append([]byte{}, value...), nil
}

func lifetime(ttl time.Duration) time.Duration {
	return max(cmp.Or(ttl, redisLongest), time.Millisecond)
}
