package testchain

import (
	"fmt"
	"math/rand/v2"
	"net"
)

// QuietAddress returns a free loopback HOST:PORT below the ports that systems hand out, so that
// no other test's server or connection takes it while nothing listens there.
func QuietAddress(t TB) string {
	t.Helper()
	for range 100 {
		address := fmt.Sprint("127.0.0.1:", 10_000+rand.IntN(22_000)) //nolint:gosec // only to keep processes apart
		if listener, err := net.Listen("tcp", address); err == nil {
			must(t, listener.Close())
			return address
		}
	}
	t.Fatalf("found no free port")
	return ""
}
