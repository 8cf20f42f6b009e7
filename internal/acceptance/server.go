//go:build unix

// Package acceptance tries chaintool as a service, from outside: the real binary, over HTTP, before
// nodes and sources that misbehave. Its tests, and the faults, soak and limits benchmarks, use it.
package acceptance

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// Launch says how to start a server.
type Launch struct {
	Binary string
	// Home is CHAINTOOL_HOME; without one the server gets a new folder.
	Home       string
	Flags, Env []string
	// MemoryMB, if set, is the most memory that the system lets the process map for its data.
	MemoryMB int
}

// Server is a running "chaintool serve".
type Server struct {
	URL, Home string
	// Key is sent with each request.
	Key string

	process *exec.Cmd
	client  *http.Client
}

// Start runs a server on a free loopback port, until t ends. It reaches only the URLs that it is given.
func Start(t testchain.TB, l Launch) *Server {
	t.Helper()
	s := &Server{
		Home:   cmp.Or(l.Home, tempDir(t)),
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}, Timeout: 2 * time.Minute},
	}
	// The fake Etherscan needs no pacing.
	must(t, os.WriteFile(filepath.Join(s.Home, "config.toml"), []byte("etherscan_rate = 1000\n"), 0o600))
	args := append([]string{l.Binary, "serve", "--offline", "--listen", "127.0.0.1:0"}, l.Flags...)
	if l.MemoryMB > 0 {
		args = append([]string{"sh", "-c", fmt.Sprintf(`ulimit -d %d && exec "$@"`, l.MemoryMB<<10), "sh"}, args...)
	}
	s.process = exec.Command(args[0], args[1:]...) //nolint:gosec,noctx // our own binary, ended by Kill
	s.process.Env = append([]string{"PATH=" + os.Getenv("PATH"), "CHAINTOOL_HOME=" + s.Home}, l.Env...)
	log, err := os.Create(filepath.Join(s.Home, "log"))
	must(t, err)
	defer log.Close()
	s.process.Stderr = log
	out, err := s.process.StdoutPipe()
	must(t, err)
	must(t, s.process.Start())
	t.Cleanup(s.Kill)
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("the server did not start: %s", s.Log())
	}
	s.URL = strings.TrimSpace(line[strings.Index(line, "http://"):])
	return s
}

// Kill ends the process with no warning.
func (s *Server) Kill() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
	s.HangUp()
}

// HangUp closes the connections that no request is using.
func (s *Server) HangUp() { s.client.CloseIdleConnections() }

// Log returns the start of what the server has logged.
func (s *Server) Log() string {
	data, _ := os.ReadFile(filepath.Join(s.Home, "log"))
	return string(data[:min(len(data), 4000)])
}

// Reply is what a request got. Status is 0, and Body the reason, if it got nothing.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

func (r Reply) String() string { return fmt.Sprintf("%d %.600s", r.Status, r.Body) }

// Code returns the error's code if the reply is a clear error, with a message and a next step.
func (r Reply) Code() string {
	var envelope struct {
		Error struct{ Code, Message, Next string }
	}
	if r.Status < 400 || json.Unmarshal(r.Body, &envelope) != nil || envelope.Error.Message == "" || envelope.Error.Next == "" {
		return ""
	}
	return envelope.Error.Code
}

// Field returns the value under a path of keys, or nil.
func (r Reply) Field(path ...string) any {
	var value any
	_ = json.Unmarshal(r.Body, &value)
	for _, key := range path {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// Call runs an action over REST.
func (s *Server) Call(c Call) Reply {
	return s.Do(http.MethodPost, "/v1/"+c.Action, bytes.NewReader(c.Input))
}

// Do makes one request.
func (s *Server) Do(method, path string, body io.Reader) Reply {
	request, err := http.NewRequest(method, s.URL+path, body) //nolint:noctx // the client has a time-out
	if err != nil {
		return Reply{Body: []byte(err.Error())}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if s.Key != "" {
		request.Header.Set("X-Api-Key", s.Key)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return Reply{Body: []byte(err.Error())}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return Reply{Body: []byte(err.Error())}
	}
	return Reply{response.StatusCode, response.Header, data}
}

// Metrics returns the server's metrics by name, labels included.
func (s *Server) Metrics() map[string]float64 {
	metrics := map[string]float64{}
	for line := range strings.Lines(string(s.Do(http.MethodGet, "/metrics", nil).Body)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		metrics[name], _ = strconv.ParseFloat(value, 64)
	}
	return metrics
}

func tempDir(t testchain.TB) string {
	dir, err := os.MkdirTemp("", "chaintool-acceptance")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func must(t testchain.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// encode is json.Marshal for values that cannot fail.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}
