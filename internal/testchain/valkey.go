package testchain

import (
	"net"
	"os"
	"os/exec"
	"time"
)

// Valkey is a real Valkey server that keeps nothing on disk.
type Valkey struct {
	// Address is HOST:PORT, and stays the same across restarts.
	Address string

	t       TB
	dir     string
	process *exec.Cmd
}

// StartValkey starts a server, and stops it when the test ends.
func StartValkey(t TB) *Valkey {
	t.Helper()
	dir, err := os.MkdirTemp("", "valkey")
	must(t, err)
	v := &Valkey{t: t, Address: QuietAddress(t), dir: dir}
	t.Cleanup(func() { _ = os.RemoveAll(v.dir) })
	v.Start()
	t.Cleanup(v.Stop)
	return v
}

// Start brings a stopped server back, empty.
func (v *Valkey) Start() {
	v.t.Helper()
	host, port, _ := net.SplitHostPort(v.Address)
	v.process = exec.Command(Tool(v.t, "valkey-server"), "--bind", host, "--port", port, "--save", "", "--dir", v.dir)
	must(v.t, v.process.Start())
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if conn, err := net.Dial("tcp", v.Address); err == nil {
			must(v.t, conn.Close())
			return
		}
	}
	v.Stop()
	v.t.Fatalf("valkey-server does not listen on %s", v.Address)
}

// Stop kills the server.
func (v *Valkey) Stop() {
	_ = v.process.Process.Kill()
	_ = v.process.Wait()
}
